#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, compiles Tabiya, builds a small book in ./book, and
# plays a quick match of TABIYA_ROUNDS rounds with it, to say what it is worth to a Micro-Max.
# Arguments go to `tabiya build`. Unless they name games or a strategy, it builds for the first
# games of a Lichess month, or for its built-in model of people's moves if those cannot be had.
# It gives the store Lichess's names of openings, for --ban-opening and --pin-opening.
#
# TABIYA may name an installed program to use, and OPENINGS_MIRROR another URL of those names.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tabiya=${TABIYA:-${CARGO_TARGET_DIR:-$root/target}/release/tabiya}
openings=${OPENINGS_MIRROR:-https://raw.githubusercontent.com/lichess-org/chess-openings/master}

[[ -n ${TABIYA:-} ]] || command -v cc >/dev/null || "$root/deploy/install-packages.sh" gcc libc6-dev
# The engines are installed while Tabiya compiles.
[[ -n ${TABIYA:-} ]] || cargo build --release --locked --manifest-path "$root/Cargo.toml" --package tabiya &
compiling=$!
packages=()
for program in stockfish fairymax; do
    PATH=$PATH:/usr/games command -v $program >/dev/null || packages+=("$program")
done
[[ ${#packages[@]} -eq 0 ]] || "$root/deploy/install-packages.sh" "${packages[@]}" || { wait && exit 1; }
wait "$compiling"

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
has_flag() {
    [[ " ${build[*]}" =~ \ --($1) ]]
}

"$tabiya" ingest "${store[@]}" "$openings"/{a,b,c,d,e}.tsv >&2 || echo "Going on without the names of openings." >&2
if ! has_flag 'games|strategy|store'; then
    "$tabiya" ingest "${store[@]}" --lichess 2025-05 --max-games 100000 >&2 ||
        echo "Going on without Lichess's games." >&2
fi
size=()
has_flag 'budget|flash|config' || [[ -n ${TABIYA_BUDGET:-}${TABIYA_FLASH:-}${TABIYA_CONFIG:-} ]] || size=(--budget 200)
# By default so small a book would search twice as long as a large one.
has_flag 'nodes|depth|strategy|stages' || [[ ${#size[@]} -eq 0 || -n ${TABIYA_NODES:-}${TABIYA_DEPTH:-} ]] || size+=(--nodes 12000)
"$tabiya" build "${size[@]}" "${build[@]}"
TABIYA_ROUNDS=${TABIYA_ROUNDS:-200} "$tabiya" match "$TABIYA_OUT/book.bin" --device fairymax --quick \
    "${store[@]}" "${match[@]}"

echo "The program is $tabiya" >&2
[[ ${#size[@]} -eq 0 ]] || echo "With no --budget, \`tabiya build\` makes a book of 1,500 entries." >&2
