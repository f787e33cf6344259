#!/usr/bin/env bash
# The body of the GitHub Action. Inputs arrive as variables and are only ever single arguments, so
# nothing in them is run.
set -euo pipefail

arguments=()

# Adds one argument for each line of a value that is not blank, with a prefix in front of it.
add() {
  local prefix=$1 line
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ -n ${line//[[:space:]]/} ]]; then arguments+=("$prefix$line"); fi
  done <<<"$2"
}

add --key= "${PERITO_KEYS:-}"
add --allowed-signers= "${PERITO_ALLOWED_SIGNERS:-}"
add --tsa-certs= "${PERITO_TSA_CERTS:-}"
add --require= "${PERITO_REQUIRE:-}"
add --fail-on= "${PERITO_FAIL_ON:-}"
add --with= "${PERITO_WITH:-}"
add --repo= "${PERITO_REPO:-}"
add --base= "${PERITO_BASE:-}"
if [[ ${PERITO_ALLOW_UNCONFIRMED:-} == true ]]; then arguments+=(--allow-unconfirmed); fi
arguments+=(--)
first_path=${#arguments[@]}
add "" "${PERITO_PATHS:-}"

# Evidence of earlier changes may name commits that were since squashed away.
if [[ ${PERITO_CHANGED_ONLY:-} == true ]]; then
  paths=("${arguments[@]:first_path}")
  arguments=("${arguments[@]:0:first_path}")
  while IFS= read -r -d '' path; do arguments+=("$path"); done < <(
    git diff --name-only -z --relative --diff-filter=d --end-of-options "${PERITO_BASE:?changed-only needs base}...HEAD" -- "${paths[@]}"
  )
  if ((${#arguments[@]} == first_path)); then echo "No evidence was added or changed since the base." >&2; fi
fi

# The runner acts on lines that look like its own commands, and a report quotes evidence.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
perito verify --format markdown "${arguments[@]}" | tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}" || code=$?
echo "::$token::"

echo "exit-code=$code" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$code"
