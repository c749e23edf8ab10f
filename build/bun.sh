#!/bin/sh
# Runs the pinned Bun, first installing the dependencies when they are missing or the lockfile has changed.
set -eu
cd "$(dirname "$0")/.."

# npm leaves the lockfile out of a packed copy, which then goes by the exact versions in package.json.
pins=package-lock.json verb=ci
[ -f "$pins" ] || pins=package.json verb=install

installed=node_modules/.installed-lock.json
if ! cmp -s "$pins" "$installed"; then
  if command -v npm >/dev/null 2>&1; then
    # Under `npm install --global`, the place to install to would be inherited.
    npm "$verb" --prefer-offline --global=false --prefix "$PWD" --no-save --ignore-scripts --include=dev --include=optional --no-audit --no-fund >&2
  else
    bun install --ignore-scripts --no-save >&2
  fi
  cp "$pins" "$installed"
fi

# A package manager may fetch the builds for several C libraries; one of them runs here.
for bun in "$PWD"/node_modules/@oven/bun-*/bin/bun; do
  if "$bun" --version >/dev/null 2>&1; then exec "$bun" "$@"; fi
done
echo "No build of Bun under node_modules/@oven runs on this machine." >&2
exit 1
