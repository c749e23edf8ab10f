#!/bin/sh
# Builds the binary in a copy that npm has installed.
set -eu
cd "$(dirname "$0")/.."

# A checkout, which has the lockfile, keeps its packages and is built only on request.
if [ -f package-lock.json ]; then
  [ "${1:-}" != --now ] || sh build/bun.sh build/compile.ts
  exit
fi

echo "Building Rutter, once." >&2
sh build/bun.sh build/compile.ts
# The binary needs none of them.
rm -rf node_modules .cache
