#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, compiles Tabiya, and builds a book in ./book.
# Arguments go to `tabiya build`. Unless they name games or a strategy, it builds for the first
# games of a Lichess month, or for its built-in model of people's moves if those cannot be had.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tabiya=${CARGO_TARGET_DIR:-$root/target}/release/tabiya

command -v cc >/dev/null || "$root/deploy/install-packages.sh" build-essential
PATH=$PATH:/usr/games command -v stockfish >/dev/null || "$root/deploy/install-packages.sh" stockfish
cargo build --release --locked --manifest-path "$root/Cargo.toml" --package tabiya --package tabiya-worker

export TABIYA_OUT=${TABIYA_OUT:-book}
if [[ " $* " != *" --games"* && " $* " != *" --strategy"* && " $* " != *" --store"* ]]; then
    "$tabiya" ingest --lichess 2025-05 --max-games 500000 ||
        echo "Going on without Lichess's games." >&2
fi
"$tabiya" build "$@"
echo "The program is $tabiya" >&2
