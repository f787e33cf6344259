#!/usr/bin/env bash
# Puts perito on the job's path: the binary of the release that the action was taken from, or a build of
# the action's own source where there is no such binary. It must run on macOS's bash 3.2.
set -euo pipefail

source_folder=$(cd "$(dirname "$0")/.." && pwd)
root=$RUNNER_TEMP/perito
repository=${GITHUB_SERVER_URL:-https://github.com}/${ACTION_REPOSITORY:-}

fail() {
  printf '### ❌ Perito could not be installed\n\n%s\n' "$1" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  echo "::error title=Perito::$1"
  exit 2
}

# The action's own tag, or the tag of the commit that it is pinned to.
release_tag() {
  if [[ -z ${ACTION_REPOSITORY:-} ]]; then return; fi
  case ${ACTION_REF:-} in
    v[0-9]*) echo "$ACTION_REF" ;;
    *)
      { git ls-remote --tags "$repository" 'v*' || true; } |
        awk -v commit="${ACTION_REF:-}" '$1 == commit && !found { found = 1; sub("refs/tags/", "", $2); sub(/\^.*/, "", $2); print $2 }'
      ;;
  esac
}

target() {
  case ${RUNNER_OS:-}-${RUNNER_ARCH:-} in
    Linux-X64) echo x86_64-unknown-linux-musl ;;
    Linux-ARM64) echo aarch64-unknown-linux-musl ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

# Returns 1 if the release has no such file.
download() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --output "$1" --write-out '%{http_code}' \
    "$repository/releases/download/$tag/$1") || fail "$1 could not be downloaded."
  case $status in
    200) return 0 ;;
    404) return 1 ;;
    *) fail "$1 could not be downloaded: the server answered $status." ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi | cut -d ' ' -f 1
}

# Nothing here runs in the checkout, because a pull request could change git's or cargo's settings there.
mkdir -p "$root"
cd "$root"
tag=$(release_tag)
name=perito-$tag-$(target)
if [[ -n $tag && -n $(target) ]] && download "$name.tar.gz"; then
  download SHA256SUMS || fail "The release $tag has no SHA256SUMS, so its binary cannot be checked."
  expected=$(awk -v file="$name.tar.gz" '$2 == file { print $1 }' SHA256SUMS)
  if [[ $(sha256 "$name.tar.gz") != "$expected" ]]; then fail "$name.tar.gz does not match its checksum."; fi
  tar -xzf "$name.tar.gz" --strip-components 1 || fail "$name.tar.gz could not be unpacked."
else
  echo "There is no released binary for this version and platform, so Perito is built from source."
  cd "$source_folder"
  cargo install --locked --path crates/perito-cli --root "$root" || fail "The build failed. It needs Rust on the runner."
fi
echo "$root/bin" >>"$GITHUB_PATH"
