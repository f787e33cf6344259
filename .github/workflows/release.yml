name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  cli:
    strategy:
      matrix:
        include:
          # With musl, the Linux binaries are static, so they run on any distribution.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      NAME: perito-${{ github.ref_name }}-${{ matrix.target }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup target add "$TARGET"
      # The static binaries' allocator is written in C.
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - run: cargo install --locked --path crates/perito-cli --target "$TARGET" --root "$NAME" --no-track
      - name: Try it, and pack it with its manual pages and completions
        run: |
          "$NAME/bin/perito" verify examples/refund-fix.proofpack.json --key examples/signer.pub
          "$NAME/bin/perito" man "$NAME/man/man1"
          mkdir "$NAME/completions"
          for shell in bash zsh fish powershell; do
            "$NAME/bin/perito" completions "$shell" > "$NAME/completions/perito.$shell"
          done
          cp LICENSE README.md "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  page:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # The page's bytes depend on the compiler, so it is the one that Cargo.toml names.
      - run: rustup toolchain install --profile minimal 1.95.0
      - run: cargo +1.95.0 xtask page
      - run: cp dist/index.html perito.html
      - uses: actions/upload-artifact@v7
        with:
          name: page
          path: perito.html

  publish:
    needs: [cli, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum perito* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes perito* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
