#!/usr/bin/env bash
# Installs what the tests need on Debian or Ubuntu, then runs every linter and test.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build-essential stockfish redis-server gnuchess-book polyglot zstd openssl \
    gcc-arm-none-eabi qemu-system-arm python3-venv shellcheck
command -v chromium >/dev/null || deploy/install-packages.sh chromium
command -v npm >/dev/null || deploy/install-packages.sh npm

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt
export PYTHON=$PWD/.venv/bin/python

# The page comes first, since the binary embeds it.
web() { npm --prefix coordinator/web "$@"; }
web ci --no-audit --no-fund
web run lint
web run typecheck
web run build

.venv/bin/ruff check tests
.venv/bin/ruff format --check tests
.venv/bin/mypy --strict tests/bench
shellcheck .ci/run tests/*.sh deploy/*.sh
cargo fmt --all --check
cargo clippy --workspace --all-targets --locked -- -D warnings

cargo test --workspace --locked --no-fail-fast
web test
