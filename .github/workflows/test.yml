name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        part: [lint, native, browser]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.part }}-${{ hashFiles('Cargo.lock', 'Cargo.toml', 'crates/xtask/src/tools.rs') }}
          restore-keys: ${{ matrix.part }}-
      - run: cargo xtask test "$PART"
        env:
          PART: ${{ matrix.part }}
          CARGO_INCREMENTAL: 0

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: perito
        uses: ./action
        with:
          paths: examples/refund-fix.proofpack.json
          allowed-signers: examples/allowed_signers
          require: |
            checks
            approvals
          fail-on: low
      - run: test "$CODE" = 0
        env:
          CODE: ${{ steps.perito.outputs.exit-code }}
