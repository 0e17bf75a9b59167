"""Naming the process that holds a claim, so that its death is noticed before its lease runs out."""

import os
import socket
from functools import cache
from pathlib import Path


@cache
def _machine() -> str:
    # Containers can share a host name and a store, but not the meaning of a process id.
    try:
        return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:
        return socket.gethostname()


def this_worker() -> str:
    return f"{_machine()}:{os.getpid()}"


def is_dead(worker: str) -> bool:
    """Tell whether a worker has certainly ended. In doubt, the lease decides."""
    machine, _, pid = worker.rpartition(":")
    # On Windows, signal 0 is Ctrl-C and no mere probe.
    if os.name != "posix" or machine != _machine() or not pid.isdigit():
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        return False
    return _is_zombie(pid)


def _is_zombie(pid: str) -> bool:
    """A killed process answers signals until it is reaped, which in a container without an init is never."""
    try:
        return Path("/proc", pid, "stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
    except OSError:
        return False
