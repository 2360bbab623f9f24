#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, compiles Tabiya, builds a book in ./book, and plays
# a match of TABIYA_ROUNDS games with it, to say what it is worth to a Micro-Max.
# It gives the store Lichess's names of openings, for --ban-opening and --pin-opening.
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

# The other commands take those of the build's flags that they share.
export TABIYA_OUT=${TABIYA_OUT:-book}
build=("$@") store=() match=()
while [[ $# -gt 0 ]]; do
    case $1 in
    --out=*) TABIYA_OUT=${1#*=} ;;
    --out) TABIYA_OUT=$2 ;;
    --store=* | --config=*) store+=("$1") ;;
    --store | --config) store+=("$1" "$2") ;;
    --side=* | --workers=* | --json) match+=("$1") ;;
    --side | --workers) match+=("$1" "$2") ;;
    esac
    shift
done

"$tabiya" ingest "${store[@]}" https://raw.githubusercontent.com/lichess-org/chess-openings/master/{a,b,c,d,e}.tsv >&2 ||
    echo "Going on without the names of openings." >&2
if [[ " ${build[*]} " != *" --games"* && " ${build[*]} " != *" --strategy"* && " ${build[*]} " != *" --store"* ]]; then
    "$tabiya" ingest --lichess 2025-05 --max-games 500000 ||
        echo "Going on without Lichess's games." >&2
fi
"$tabiya" build "${build[@]}"
echo "The program is $tabiya" >&2

TABIYA_ROUNDS=${TABIYA_ROUNDS:-500} "$tabiya" match "$TABIYA_OUT/book.bin" --device fairymax "${store[@]}" "${match[@]}"
