#!/bin/sh
# Runs the pinned Bun, first installing the dependencies when they are missing or the lockfile has changed.
set -eu
cd "$(dirname "$0")/.."

installed=node_modules/.installed-lock.json
if ! cmp -s package-lock.json "$installed"; then
  if command -v npm >/dev/null 2>&1; then
    npm ci --ignore-scripts --include=dev --include=optional --no-audit --no-fund >&2
  else
    bun install --ignore-scripts --no-save >&2
  fi
  cp package-lock.json "$installed"
fi

# A package manager may fetch the builds for several C libraries; one of them runs here.
for bun in "$PWD"/node_modules/@oven/bun-*/bin/bun; do
  if "$bun" --version >/dev/null 2>&1; then exec "$bun" "$@"; fi
done
echo "No build of Bun under node_modules/@oven runs on this machine." >&2
exit 1
