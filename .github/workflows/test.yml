name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache@v5
        with:
          path: target/tools
          key: tools-${{ hashFiles('Cargo.lock', 'crates/xtask/src/tools.rs') }}
      - run: cargo xtask test

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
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
