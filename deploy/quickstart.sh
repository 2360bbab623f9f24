#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, compiles Tabiya, builds a book in ./book, and plays
# a match of TABIYA_ROUNDS games with it, to say what it is worth to a Micro-Max.
# Arguments go to `tabiya build`. Unless they name games or a strategy, it builds for the first
# games of a Lichess month, or for its built-in model of people's moves if those cannot be had.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tabiya=${CARGO_TARGET_DIR:-$root/target}/release/tabiya

command -v cc >/dev/null || "$root/deploy/install-packages.sh" build-essential
for program in stockfish fairymax; do
    PATH=$PATH:/usr/games command -v $program >/dev/null || "$root/deploy/install-packages.sh" $program
done
cargo build --release --locked --manifest-path "$root/Cargo.toml" --package tabiya --package tabiya-worker

export TABIYA_OUT=${TABIYA_OUT:-book}
if [[ " $* " != *" --games"* && " $* " != *" --strategy"* && " $* " != *" --store"* ]]; then
    "$tabiya" ingest --lichess 2025-05 --max-games 500000 ||
        echo "Going on without Lichess's games." >&2
fi
"$tabiya" build "$@"
echo "The program is $tabiya" >&2

# The match takes those of the build's flags that it shares.
shared=()
while [[ $# -gt 0 ]]; do
    case $1 in
    --out=*) TABIYA_OUT=${1#*=} ;;
    --out) TABIYA_OUT=$2 ;;
    --store=* | --side=* | --workers=* | --config=* | --json) shared+=("$1") ;;
    --store | --side | --workers | --config) shared+=("$1" "$2") ;;
    esac
    shift
done
TABIYA_ROUNDS=${TABIYA_ROUNDS:-500} "$tabiya" match "$TABIYA_OUT/book.bin" --device fairymax "${shared[@]}"
