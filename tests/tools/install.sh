#!/bin/sh
# Installs the coding tools of package.json, and a Node for them, into the folder that is given.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin" "$1/home"
cp "$here/package.json" "$1"
cd "$1"

if command -v micromamba >/dev/null; then
    rm -rf node
    micromamba create --yes --quiet --root-prefix "$PWD/mamba" --prefix "$PWD/node" --channel conda-forge nodejs=22.22.3
    PATH=$PWD/node/bin:$PATH
elif node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; then
    echo "Without micromamba to fetch the pinned Node, the tools run on this machine's, $(node --version)." >&2
else
    echo "The coding tools need micromamba to fetch Node, or else Node 20 or later. Install one of them." >&2
    exit 1
fi
ln -sf "$(node -p process.execPath)" bin/node

npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error
# The only two install scripts that are needed. Each links a native program into place, and may start it.
for script in @anthropic-ai/claude-code/install.cjs opencode-ai/postinstall.mjs; do
    "$here/isolated.sh" env -i HOME="$PWD/home" PATH="$PWD/bin:/usr/bin:/bin" node "node_modules/$script"
done
