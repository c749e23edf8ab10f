#!/usr/bin/env bash
# The action's second step. Its inputs come as variables, so that none is ever read as shell.
set -euo pipefail

if [[ ${TRUST:-} == true ]]; then export RUTTER_TRUST=1; fi
base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}

name_sarif() {
  if [[ -s $SARIF ]]; then echo "sarif=$(realpath "$SARIF")" >>"$GITHUB_OUTPUT"; fi
}

case $COMMAND in
  check)
    rutter check
    ;;
  report)
    if [[ -n ${SARIF:-} ]]; then
      # Written outside the project, or the summary would list it as a changed file.
      rutter report ${base:+--base "$base"} --format sarif --output "$RUNNER_TEMP/rutter-report.sarif"
      trap 'mv "$RUNNER_TEMP/rutter-report.sarif" "$SARIF"; name_sarif' EXIT
    fi
    rutter report ${base:+--base "$base"} --format github-summary ${FAIL_ON:+--fail-on "$FAIL_ON"}
    ;;
  scan)
    # A fresh checkout has nothing uncommitted, so with no base every file is scanned.
    if [[ -n $base ]]; then scope=(--base "$base"); else scope=(.); fi
    if [[ -n ${SARIF:-} ]]; then
      # The scan below gives the verdict, with its findings in the log.
      rutter scan "${scope[@]}" --format sarif >"$RUNNER_TEMP/rutter-scan.sarif" || true
      trap 'mv "$RUNNER_TEMP/rutter-scan.sarif" "$SARIF"; name_sarif' EXIT
    fi
    rutter scan "${scope[@]}" --strict
    ;;
  *)
    echo "The command must be check, report or scan." >&2
    exit 2
    ;;
esac
