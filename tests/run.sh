#!/usr/bin/env bash
# Installs what the tests need on Debian or Ubuntu, then runs every linter and test.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build-essential stockfish fairymax redis-server gnuchess-book polyglot zstd openssl \
    gcc-arm-none-eabi qemu-system-arm gcc-avr avr-libc simavr libsimavr-dev ethereal-chess python3-venv shellcheck \
    procps curl firefox-esr nginx-light xboard xvfb xauth arduino-builder arduino-core-avr
command -v chromium >/dev/null || deploy/install-packages.sh chromium

# Debian 12 has no MicroPython, so there it comes from conda-forge.
PATH=$PATH:$PWD/target/micropython/bin
command -v micropython >/dev/null || deploy/install-packages.sh micropython ||
    micromamba create --quiet --yes --prefix "$PWD/target/micropython" --channel conda-forge micropython

# The tests are compiled while all else is fetched and linted, which leaves the cores mostly idle.
cargo test --workspace --locked --no-run --quiet &
compiling=$!
trap 'kill "$compiling" 2>/dev/null || true' EXIT

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt
export PYTHON=$PWD/.venv/bin/python

deploy/build-page.sh check-dist lint typecheck

.venv/bin/ruff check tests deploy
.venv/bin/ruff format --check tests deploy
.venv/bin/mypy --strict tests/bench tests/python tests/deployments deploy
shellcheck .ci/run tests/*.sh tests/deployments/*.sh tests/tests/matches/*.sh deploy/*.sh deploy/systemd/*.sh worker/tests/*.sh
cargo fmt --all --check
wait "$compiling"
trap - EXIT
cargo clippy --workspace --all-targets --locked -- -D warnings

cargo build --workspace --bins --locked
if ! "$PYTHON" tests/python/flags.py "${CARGO_TARGET_DIR:-target}"/debug/tabiya{,-worker} | diff docs/flags.md -; then
    echo "docs/flags.md is out of date; its first lines say how to generate it" >&2
    exit 1
fi
cargo test --workspace --locked --no-fail-fast
deploy/build-page.sh test
