#!/bin/sh
# Installs this release's perito in $PERITO_INSTALL_DIR, by default ~/.local/bin. Nothing runs until the last line is read.
set -eu

fail() {
  echo "perito: $1" >&2
  exit 1
}

install_perito() {
  # Each archive's name and SHA-256 are written in when the release is made.
  case "$(uname -s)-$(uname -m)" in
    Linux-x86_64) name='%x86_64-unknown-linux-musl%' expected='%x86_64-unknown-linux-musl.sha256%' ;;
    Linux-aarch64 | Linux-arm64) name='%aarch64-unknown-linux-musl%' expected='%aarch64-unknown-linux-musl.sha256%' ;;
    Darwin-arm64) name='%aarch64-apple-darwin%' expected='%aarch64-apple-darwin.sha256%' ;;
    *) fail "there is no binary for $(uname -sm). Build it with cargo." ;;
  esac
  folder=${PERITO_INSTALL_DIR:-$HOME/.local/bin}
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT

  curl --fail --silent --show-error --location --output "$scratch/archive" "%downloads%/$name.tar.gz" ||
    fail "$name.tar.gz could not be downloaded."
  found=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$scratch/archive")
  [ "${found%% *}" = "$expected" ] || fail "$name.tar.gz does not match its checksum."
  tar -xzf "$scratch/archive" -C "$scratch"

  # A rename replaces the binary in one step, even while a hook is running it.
  mkdir -p "$folder"
  cp "$scratch/$name/bin/perito" "$folder/.perito.new"
  mv -f "$folder/.perito.new" "$folder/perito"
  echo "Installed $("$folder/perito" --version) in $folder."
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "Add that folder to your PATH." ;;
  esac
}

install_perito
