#!/usr/bin/env bash
# The action's first step: installs Rutter once for a job.
set -euo pipefail

prefix=$RUNNER_TEMP/rutter-${VERSION:-source}
if [[ ! -x $prefix/bin/rutter ]]; then
  flags=(--prefix "$prefix")
  if [[ -n ${VERSION:-} ]]; then
    flags+=(--version "$VERSION" --base-url "${BASE_URL:-$SERVER/$REPOSITORY/releases/download}")
  fi
  PATH=$prefix/bin:$PATH sh "$GITHUB_ACTION_PATH/install.sh" "${flags[@]}"
fi
echo "$prefix/bin" >>"$GITHUB_PATH"
