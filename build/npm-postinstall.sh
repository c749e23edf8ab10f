#!/bin/sh
# Builds the binary for a copy that npm has installed.
set -eu
cd "$(dirname "$0")/.."

# Preparing a git URL under --global, npm puts a link to its temporary clone where it is about to unpack the package.
place=${npm_config_prefix:-}/lib/node_modules/rutter
if [ -n "${_PACOTE_NO_PREPARE_:-}" ] && [ -L "$place" ] && [ "$(readlink -f "$place")" = "$(pwd -P)" ]; then
  rm "$place"
  mkdir "$place"
fi

# A checkout, which has the lockfile, is built only on request.
if [ -f package-lock.json ]; then
  [ "${1:-}" != --now ] || sh build/bun.sh build/compile.ts
  exit
fi

# Bun builds a project, not a folder under node_modules; and the packages are of no use afterwards.
work=$(mktemp -d "${TMPDIR:-/tmp}/rutter-build.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cp -R build src package.json bunfig.toml tsconfig.json "$work"
echo "Building Rutter, once." >&2
sh "$work/build/bun.sh" build/compile.ts "$PWD/dist"
