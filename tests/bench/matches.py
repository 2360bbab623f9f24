"""Checks `tabiya match` against a peer, against a known truth and against Maia. Needs a release build, and Linux.

The peer is a Python file with arena.py's command line, and shares no code with Tabiya. Games are kept in --work, so
a longer run goes on from a shorter. Only a run in an empty folder says anything of speed.
"""

import argparse
import ctypes
import json
import math
import os
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

import chess
import chess.polyglot

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")) / "release"
PR_SET_CHILD_SUBREAPER = 36

# For each of Black's first moves, the first of these that is legal.
BAD_BOOKS = {
    "knight for a pawn": [["Nf6"], ["Ng4", "Ne4"], ["Nxf2"]],
    "bishop and castling": [["e6"], ["Ba3"], ["Ke7"]],
    "queen": [["e6"], ["Qg5"], ["Qe3", "Qg3"]],
}

# It wins after 1. e4 e5 and 1. d4 d5, in which the opponent resigns, and loses all else.
SCRIPTED_ENGINE = """#!/bin/sh
while read -r command; do
    case $command in
    protover*) echo feature done=1 ;;
    new) line= ;;
    [a-h][1-8]*) line="$line $command" ;;
    go) case $line in " e2e4") echo move e7e5 ;; *" a7a6") echo move a2a3 ;; *) echo resign ;; esac ;;
    esac
done
"""
FIRST_MOVES = {"e4": 0.5, "d4": 0.3, "c4": 0.2}
SCRIPTED_BOOK = [("e4", "e5", 9), ("e4", "a6", 1), ("d4", "d5", 1), ("d4", "a6", 1)]
TRUE_SCORES = (0.5 * 9 / 10 + 0.3 * 1 / 2, 0.5)


def timed(command: list[Any]) -> tuple[str, float, float]:
    """The output, and the CPU seconds of the program and of the engines that it started."""
    before = os.times()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True)
    assert process.stdout
    output = process.stdout.read()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    if process.wait():
        sys.exit(f"{command[0]} failed")
    try:
        while True:
            os.wait()
    except ChildProcessError:
        after = os.times()
    return output, own, sum(after[2:4]) - sum(before[2:4]) - own


def tabiya(args: argparse.Namespace, *flags: Any) -> list[Any]:
    return [args.tabiya, *flags, "--store", args.work / "store", "--json"]


def write_book(path: Path, entries: list[tuple[chess.Board, chess.Move, int]]) -> Path:
    rows = {(chess.polyglot.zobrist_hash(board), m.to_square | m.from_square << 6, w) for board, m, w in entries}
    path.write_bytes(b"".join(struct.pack(">QHHI", *row, 0) for row in sorted(rows)))
    return path


def against_peer(args: argparse.Namespace) -> None:
    # The peer does not wait for its engines, whose time would then be lost.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    flags = ["--device", args.device, "--device-depth", 3, "--opponent", args.weights, "--side", "black"]
    output, *our_time = timed(tabiya(args, "match", args.book, *flags, "--rounds", args.rounds, "--workers", 1))
    report = json.loads(output)
    output, *peer_time = timed([sys.executable, args.peer, args.weights, "none", args.book, "--games", args.rounds])
    peers = map(json.loads, output.splitlines())
    for ours, peer in zip([report["baseline"], report["books"][0]], peers, strict=True):
        variance = (ours["wins"] + ours["draws"] / 4) / args.rounds - ours["score"] ** 2
        our_margin = 1.96 * math.sqrt(variance / args.rounds)
        peer_margin = peer["elo_95"] * math.log(10) / 400 * peer["score"] * (1 - peer["score"])
        print(
            f"{peer['book']}: Tabiya {ours['score']:.1%} ± {our_margin:.1%}, peer {peer['score']:.1%} ± "
            f"{peer_margin:.1%}; book moves {ours.get('book_moves_per_game', 0):.2f} and {peer['book_moves']}"
        )
    for name, (own, device) in (("Tabiya", our_time), ("peer", peer_time)):
        games = 2 * args.rounds
        print(
            f"{name}: {games / (own + device):.2f} games a CPU second; a game takes {1000 * own / games:.0f} ms "
            f"in the program and {1000 * device / games:.0f} ms in the device"
        )
    print(f"ratio: {sum(peer_time) / sum(our_time):.2f}, or {peer_time[0] / our_time[0]:.1f} without the device")


def coverage(args: argparse.Namespace) -> None:
    engine, games = args.work / "scripted", args.work / "first-moves.pgn"
    engine.write_text(SCRIPTED_ENGINE)
    engine.chmod(0o755)
    moves = [move for move, share in FIRST_MOVES.items() for _ in range(round(20_000 * share))]
    games.write_text("".join(f'[White "{n}"]\n[Result "1-0"]\n\n1. {m} h6 1-0\n\n' for n, m in enumerate(moves)))
    subprocess.run(tabiya(args, "ingest", games), check=True, capture_output=True)
    entries = []
    for first, reply, weight in SCRIPTED_BOOK:
        board = chess.Board()
        board.push_san(first)
        entries.append((board, board.parse_san(reply), weight))
    book = write_book(args.work / "scripted.bin", entries)

    with_book, without = (400 * math.log10(score / (1 - score)) for score in TRUE_SCORES)
    flags = ["--device", engine, "--opponent", engine, "--drawn-moves", "1", "--rounds", str(args.rounds)]
    held, elos = 0, []
    for seed in range(args.matches):
        command = tabiya(args, "match", book, *flags, "--seed", str(seed), "--workers", "1")
        result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["books"][0]
        held += result["elo_interval"][0] <= with_book - without <= result["elo_interval"][1]
        elos.append(result["elo"])
    print(f"{held} of {args.matches} intervals hold {with_book - without:+.1f}; mean {sum(elos) / len(elos):+.1f}")


def bad_book(path: Path, plan: list[list[str]]) -> Path:
    entries, boards = [], [chess.Board()]
    for choices in plan:
        reached = {}
        for board in boards:
            for reply in board.legal_moves:
                after = board.copy(stack=False)
                after.push(reply)
                reached[after.epd()] = after
        boards = []
        for board in reached.values():
            for san in choices:
                try:
                    move = board.parse_san(san)
                except ValueError:
                    continue
                entries.append((board.copy(), move, 1))
                board.push(move)
                boards.append(board)
                break
    return write_book(path, entries)


def order(args: argparse.Namespace) -> None:
    books = [args.book] + [bad_book(args.work / f"{name}.bin", plan) for name, plan in BAD_BOOKS.items()]
    subprocess.run(tabiya(args, "ingest", args.games), check=True, capture_output=True)
    flags = ["--device", args.device, "--side", "black", "--rounds", args.rounds]
    for name, opponent in (("network", ["--opponent", args.weights]), ("default", [])):
        report = json.loads(timed(tabiya(args, "match", *books, *flags, *opponent))[0])
        print(f"{name}: {report['baseline']['score']:.1%} with no book")
        for book in sorted(report["books"], key=lambda book: -book["elo"]):
            print(f"  {Path(book['book']).stem}: {book['elo']:+.0f} ± {book['elo_interval'][1] - book['elo']:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the store and the books")
    parser.add_argument("--tabiya", type=os.path.abspath, default=RELEASE / "tabiya")
    parser.add_argument("--device", default="/usr/games/fairymax")
    parser.add_argument("--rounds", type=int, default=500)
    checks = parser.add_subparsers(required=True)
    for name, run, paths in (
        ("peer", against_peer, ["weights", "book", "peer"]),
        ("order", order, ["weights", "book", "games"]),
        ("coverage", coverage, []),
    ):
        check = checks.add_parser(name)
        check.set_defaults(run=run, matches=200)
        for path in paths:
            check.add_argument(path, type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    args.run(args)


if __name__ == "__main__":
    main()
