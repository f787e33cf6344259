#!/usr/bin/env bash
# The body of the GitHub Action: `perito gate`, or `perito verify` if `paths` is given. The inputs arrive
# as environment variables. Each line of one becomes a single argument, and is never run by the shell.
# It must run on macOS's bash 3.2, where an empty array counts as unset.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

is_given() { [[ -n ${1//[[:space:]]/} ]]; }

# Adds one argument for each line of a value that is not blank, with a prefix in front of it.
add() {
  local prefix=$1 line
  while IFS= read -r line; do
    line=${line%$'\r'}
    if is_given "$line"; then arguments+=("$prefix$line"); fi
  done <<<"$2"
}

refuse() {
  echo "$1" >&2
  return 2
}

gate() {
  if is_given "${PERITO_REQUIRE:-}${PERITO_FAIL_ON:-}${PERITO_WITH:-}"; then
    refuse "The inputs require, fail-on and with go with paths. The gate takes its conditions from .perito/policy.toml."
    return
  fi
  add --evidence= "${PERITO_EVIDENCE:-}"
  add --waive= "${PERITO_WAIVE:-}"
  perito gate --annotations "$scratch/annotations" "${arguments[@]}"
}

verify() {
  if is_given "${PERITO_WAIVE:-}${PERITO_EVIDENCE:-}"; then
    refuse "The inputs waive and evidence go with the gate, which runs where paths is left out."
    return
  fi
  add --require= "${PERITO_REQUIRE:-}"
  add --fail-on= "${PERITO_FAIL_ON:-}"
  add --with= "${PERITO_WITH:-}"
  arguments+=(--)
  local first_path=${#arguments[@]} path
  add "" "$PERITO_PATHS"

  # Keep only the evidence that this branch adds or changes. Older evidence may name commits that a
  # squash merge has since removed.
  if [[ ${PERITO_CHANGED_ONLY:-} == true ]]; then
    is_given "${PERITO_BASE:-}" || refuse "The input changed-only needs base." || return
    # A job's checkout has origin/main and no main.
    local base=$PERITO_BASE
    git rev-parse --verify --quiet --end-of-options "$base" >/dev/null || base=refs/remotes/origin/$base
    git diff --name-only -z --relative --diff-filter=d --end-of-options "$base...HEAD" \
      -- "${arguments[@]:$first_path}" >"$scratch/changed" ||
      refuse "The base is not in this clone, or the clone is too shallow. Check base, and set fetch-depth: 0 in actions/checkout." || return
    [[ -s $scratch/changed ]] || refuse "No evidence was added or changed since the base." || return
    arguments=("${arguments[@]:0:$first_path}")
    while IFS= read -r -d '' path; do arguments+=("$path"); done <"$scratch/changed"
  fi
  perito verify "${arguments[@]}"
}

arguments=(--format=markdown)
add --key= "${PERITO_KEYS:-}"
add --allowed-signers= "${PERITO_ALLOWED_SIGNERS:-}"
add --certificate-identity= "${PERITO_CERTIFICATE_IDENTITY:-}"
add --certificate-oidc-issuer= "${PERITO_CERTIFICATE_OIDC_ISSUER:-}"
add --source-repo= "${PERITO_SOURCE_REPO:-}"
add --trusted-root= "${PERITO_TRUSTED_ROOT:-}"
add --tsa-certs= "${PERITO_TSA_CERTS:-}"
add --repo= "${PERITO_REPO:-}"
add --base= "${PERITO_BASE:-}"
if [[ ${PERITO_ALLOW_UNCONFIRMED:-} == true ]]; then arguments+=(--allow-unconfirmed); fi

code=0
if is_given "${PERITO_PATHS:-}"; then verify; else gate; fi >"$scratch/report" 2>"$scratch/remarks" || code=$?

if [[ ! -s $scratch/report ]]; then echo "### ❌ Perito could not run" >"$scratch/report"; fi
if [[ -s $scratch/remarks ]]; then
  # Indented lines are a code block, which no text inside it can close.
  { printf '\nMessages:\n\n'; sed 's/^/    /' "$scratch/remarks"; } >>"$scratch/report"
fi
cat "$scratch/report" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"

# The runner obeys output lines such as `::add-mask::`, and a report quotes text from evidence. So
# workflow commands are turned off while the report is printed.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
cat "$scratch/report"
echo "::$token::"
if [[ -f $scratch/annotations ]]; then cat "$scratch/annotations"; fi

echo "exit-code=$code" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$code"
