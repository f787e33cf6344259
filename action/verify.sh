#!/usr/bin/env bash
# The body of the GitHub Action. The inputs arrive as environment variables. Each line of one becomes
# a single argument, and is never run by the shell.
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

# Keep only the evidence that this branch adds or changes. Older evidence may name commits that a
# squash merge has since removed.
if [[ ${PERITO_CHANGED_ONLY:-} == true ]]; then
  paths=("${arguments[@]:first_path}")
  arguments=("${arguments[@]:0:first_path}")
  while IFS= read -r -d '' path; do arguments+=("$path"); done < <(
    git diff --name-only -z --relative --diff-filter=d --end-of-options "${PERITO_BASE:?changed-only needs base}...HEAD" -- "${paths[@]}"
  )
  if ((${#arguments[@]} == first_path)); then echo "No evidence was added or changed since the base." >&2; fi
fi

# The runner obeys output lines such as `::add-mask::`, and a report quotes text from evidence. So
# workflow commands are turned off while the report is printed.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
perito verify --format markdown "${arguments[@]}" | tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}" || code=$?
echo "::$token::"

echo "exit-code=$code" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$code"
