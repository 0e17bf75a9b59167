#!/bin/sh
# Runs a command where the only network is loopback, and where all that it starts ends with it.
set -eu
[ "$(id -u)" = 0 ] || as_root=--map-root-user
# The shell stays as process 1, to reap what the tools leave behind.
exec unshare ${as_root:-} --net --pid --fork --mount-proc --kill-child \
    sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?' sh "$@"
