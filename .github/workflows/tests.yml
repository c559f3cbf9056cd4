# A private repository pays for its minutes, so a push runs only the quick tests, on Linux.
# For the slow tests and the other two systems, press "Run workflow" on the Actions tab.
name: tests

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

env:
  UV_LOCKED: "1"

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: ${{ fromJSON(github.event_name == 'push' && '["ubuntu-latest"]' || '["ubuntu-latest", "macos-latest", "windows-latest"]') }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m pip install -q --upgrade --target .uv uv
      - run: .uv/bin/uv run --no-dev rbflab lab my-lessons --copy-only
      - run: .uv/bin/uv run --extra teach ruff check .
      - run: .uv/bin/uv run --extra teach ruff format --check .
      - run: .uv/bin/uv run --extra teach mypy --platform linux
      - run: .uv/bin/uv run --extra teach pytest

  slow:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap dataset-fashion-mnist
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # or Ubuntu stops bubblewrap
          bwrap --unshare-all --ro-bind / / true
      - run: python -m pip install -q --upgrade --target .uv uv
      - run: .uv/bin/uv run --extra teach pytest -m slow
