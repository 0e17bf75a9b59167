#!/bin/sh
# Installs the coding tools of package.json, and a Node for them, into the folder that is given.
set -eu
mkdir -p "$1/bin"
cp "$(dirname "$0")/package.json" "$1"
cd "$1"

if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; then
    command -v micromamba >/dev/null || { echo "The coding tools need Node 20 or later, or micromamba to fetch it." >&2; exit 1; }
    micromamba create --yes --quiet --prefix "$PWD/node" --channel conda-forge nodejs=22.22.3
    PATH=$PWD/node/bin:$PATH
fi
ln -sf "$(node -p process.execPath)" bin/node

npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error
# The only two install scripts that are needed. Each links a native program into place.
node node_modules/@anthropic-ai/claude-code/install.cjs
node node_modules/opencode-ai/postinstall.mjs
