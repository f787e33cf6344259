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
add "" "${PERITO_PATHS:-}"

# The runner acts on lines that look like its own commands, and a report quotes evidence.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
perito verify --format markdown "${arguments[@]}" | tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}" || code=$?
echo "::$token::"

echo "exit-code=$code" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$code"
