#!/bin/sh
# The command that npm links. Hooks do not pass through it: `rutter install` names the binary itself.
set -eu
root=$(dirname "$(dirname "$(readlink -f "$0")")")

# For an install that ran no scripts.
[ -x "$root/dist/rutter" ] || sh "$root/build/npm-postinstall.sh" --now </dev/null >&2
exec "$root/dist/rutter" "$@"
