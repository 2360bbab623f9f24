"""Compares Tabiya's move probabilities and speed with a peer's, on the same network and positions.

    cargo build --release --workspace --example bench-network
    python tests/bench/network.py maia-1700.pb.gz maia.py

The peer is a Python file that shares no code with Tabiya. Its `Maia(weights).policy(board)` gives moves and their
probabilities. It may leave moves out, such as under-promotions, so Tabiya's are scaled to the moves that it names.
The two take turns game by game, each on one thread, and are timed in CPU seconds.
"""

import argparse
import hashlib
import json
import os
import random
import runpy
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import chess

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")) / "release"
PLIES = 120
TOLERANCE = 1e-4
# Games from these reach what is rare in games from the start: promotions, en passant and a high clock.
SET_UP = (
    "r3k2r/1P4P1/8/2pP4/4pP2/8/1p4p1/R3K2R w KQkq c6 0 30",
    "r3k2r/1P4P1/8/2pP4/4pP2/8/1p4p1/R3K2R b KQkq f3 0 30",
    "8/5k2/2r5/8/8/3R4/4K3/8 w - - 60 90",
)

Policy = dict[str, float]


def kinds(board: chess.Board) -> list[str]:
    """The cases that a position tests."""
    moves = list(board.legal_moves)
    cases = {
        "all": True,
        "white to move": board.turn == chess.WHITE,
        "black to move": board.turn == chess.BLACK,
        "castling": any(map(board.is_castling, moves)),
        "promotion": any(move.promotion for move in moves),
        "en passant": board.has_legal_en_passant(),
        "repetition": board.is_repetition(2),
        "short history": len(board.move_stack) < 7,
    }
    return [name for name, holds in cases.items() if holds]


def play(peer: Any, seed: int) -> tuple[list[chess.Board], list[Policy], float]:
    """A game of the peer against itself: its positions, their policies, and the seconds that those took."""
    rng, boards, policies, seconds = random.Random(seed), [], [], 0.0
    board = chess.Board(SET_UP[seed // 4 % len(SET_UP)] if seed % 4 == 3 else chess.STARTING_FEN)
    while len(board.move_stack) < PLIES and not board.is_game_over():
        start = time.process_time()
        moves, odds = peer.policy(board)
        seconds += time.process_time() - start
        boards.append(board.copy())
        policies.append({move.uci(): float(share) for move, share in zip(moves, odds, strict=True)})
        board.push(rng.choices(moves, odds)[0])
    return boards, policies, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weights", type=Path)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--program", type=Path, default=RELEASE / "examples" / "bench-network")
    args = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    peer = runpy.run_path(str(args.peer))["Maia"](args.weights.read_bytes())

    counts: Counter[str] = Counter()
    largest: dict[str, float] = {}
    our_seconds, peer_seconds, same_favourite, digest = 0.0, 0.0, 0, hashlib.sha256()
    with subprocess.Popen(
        [args.program, args.weights], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as run:
        assert run.stdin and run.stdout
        for seed in range(args.games):
            boards, policies, seconds = play(peer, seed)
            print(f"{boards[0].fen()},", *boards[-1].move_stack, file=run.stdin, flush=True)
            answer = json.loads(run.stdout.readline() or sys.exit(f"{args.program} stopped"))
            peer_seconds += seconds
            our_seconds += answer["seconds"]
            digest.update(json.dumps(answer["policies"]).encode())
            for board, theirs, ours in zip(boards, policies, answer["policies"], strict=True):
                assert set(ours) == {move.uci() for move in board.legal_moves}, board.fen()
                total = sum(ours[move] for move in theirs)
                difference = max(abs(ours[move] / total - share) for move, share in theirs.items())
                same_favourite += max(theirs, key=ours.__getitem__) == max(theirs, key=theirs.__getitem__)
                for kind in kinds(board):
                    counts[kind] += 1
                    largest[kind] = max(largest.get(kind, 0.0), difference)

    print("| positions | how many | largest difference in a probability |\n|---|---|---|")
    for kind, count in counts.most_common():
        print(f"| {kind} | {count} | {largest[kind]:.1e} |")
    positions = counts["all"]
    print(f"\nThe likeliest move is the same in {same_favourite} of {positions}.")
    print(f"Positions a CPU second: Tabiya {positions / our_seconds:.0f}, the peer {positions / peer_seconds:.0f}.")
    print(f"Tabiya is {peer_seconds / our_seconds:.1f} times as fast.")
    print(f"The digest of Tabiya's answers, to compare between CPUs, is {digest.hexdigest()[:16]}.")
    if largest["all"] > TOLERANCE:
        sys.exit(f"A probability differs by more than {TOLERANCE}.")


if __name__ == "__main__":
    main()
