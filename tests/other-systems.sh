#!/usr/bin/env bash
# Checks the code for macOS, compiles it for Windows, and tests it under Wine. Run it on Debian or
# Ubuntu. docs/systems.md says what it covers.
#
# Usage: tests/other-systems.sh [STOCKFISH.EXE]
#
# With no argument, a small Windows program relays each search to Linux's own Stockfish.
set -euo pipefail
engine=${1:+$(realpath -e "$1")}
cd "$(dirname "$0")/.."

windows=x86_64-pc-windows-gnu
macos=aarch64-apple-darwin
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

deploy/install-packages.sh build-essential gcc-mingw-w64-x86-64-posix wine wine64 stockfish socat python3-venv \
    firefox-esr nginx-light openssl
command -v chromium >/dev/null || deploy/install-packages.sh chromium
rustup target add "$windows" "$macos"

echo "== macOS"
# Zig has the C headers of macOS, which three dependencies need. Linking would take Apple's SDK.
[[ -x .venv/bin/pip ]] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check cargo-zigbuild==0.24.1 ziglang==0.17.1
PATH=$PWD/.venv/bin:$PATH cargo-zigbuild clippy --workspace --all-targets --locked --target "$macos" -- -D warnings

echo "== Windows"
cargo clippy --workspace --all-targets --locked --target "$windows" -- -D warnings
cargo build --workspace --bins --locked --target "$windows"
cargo build --workspace --bins --locked

scratch=$(mktemp -d)
export WINEPREFIX=$scratch/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
socat -d -d TCP-LISTEN:0,bind=127.0.0.1,fork,nodelay,backlog=64 EXEC:/usr/games/stockfish 2>"$scratch/socat.log" &
listener=$!
trap 'kill "$listener"; wineserver --kill || true; rm -rf "$scratch"' EXIT

echo "== $(wine --version 2>/dev/null)"
wine winecfg -v win10 2>/dev/null
wineserver --wait
wineserver --persistent 2>/dev/null
wine wineboot
mingw() { x86_64-w64-mingw32-gcc -O2 -Wall -Wextra -Werror "$@"; }
system=$WINEPREFIX/drive_c/windows/system32
[[ -e $system/bcryptprimitives.dll ]] || mingw -shared tests/wine/bcryptprimitives.c -o "$system/bcryptprimitives.dll"
mkdir "$scratch/engine"
mingw tests/wine/relay.c -o "$scratch/relay.exe" -lws2_32
cp "${engine:-$scratch/relay.exe}" "$scratch/engine/stockfish.exe"
RELAY_PORT=$(sed -n 's/.*listening on .*:\([0-9]*\)$/\1/p;T;q' "$scratch/socat.log")
export RELAY_PORT WINEPATH=Z:$scratch/engine CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine

# The tests that are left out start Redis, Fairy-Max or a shell, which are Linux's programs here.
cargo test --workspace --locked --target "$windows" --no-fail-fast --lib --test systems -- \
    --skip jobs::dispatcher --skip jobs::queue::contract
BINARY=$target/$windows/debug/tabiya.exe deploy/build-page.sh test-windows

echo "== Each system restores the other's backup, and both build the same book"
cp tests/fixtures/store/games.pgn "$scratch"
cd "$scratch"
linux() { "$target/debug/tabiya" "$@"; }
windows() { wine "$target/$windows/debug/tabiya.exe" "$@"; }
build=(build --budget 50 --nodes 3000)
linux "${build[@]}" --games games.pgn --store linux --out "linux book" --engine /usr/games/stockfish
windows "${build[@]}" --games games.pgn --store windows --out "windows book" --engine relay.exe
for pair in "linux windows" "windows linux"; do
    read -r one other <<<"$pair"
    "$one" store backup "$one.tar" --store "$one"
    "$other" store restore "$one.tar" --store "from $one"
    "$other" store check --store "from $one"
    diff <("$one" query --json --store "$one") <("$other" query --json --store "from $one")
done
diff --recursive --exclude='report.*' --exclude=.tabiya-files.json "linux book" "windows book"
echo "All checks for macOS and Windows passed."
