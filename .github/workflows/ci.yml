name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The scripts install Chromium from Debian's packages, as root.
    container: rust:1.95-trixie
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup component add clippy rustfmt
      - run: .ci/run
