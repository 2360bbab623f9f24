"""Finds the entries of a built book that lose much more than its threshold.

Every entry gets a first search. Those that lose more than --suspect there are searched again at
--nodes, which decides. It shares no code with Tabiya.
"""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import chess
import chess.engine

# A move is a blunder if it loses so many centipawns more than the threshold.
BLUNDER = 60

Entry = dict[str, Any]


def loss(engine: chess.engine.SimpleEngine, entry: Entry, nodes: int) -> int:
    board, move, limit = chess.Board(entry["fen"]), chess.Move.from_uci(entry["uci"]), chess.engine.Limit(nodes=nodes)
    best = engine.analyse(board, limit, game=object())
    own = best if best["pv"][0] == move else engine.analyse(board, limit, game=object(), root_moves=[move])
    best_cp, own_cp = (line["score"].relative.score(mate_score=1000) for line in (best, own))
    return max(0, best_cp - own_cp)


def losses(path: str, entries: list[Entry], nodes: int) -> list[tuple[int, Entry]]:
    waiting = iter(entries)

    def check(_: int) -> list[tuple[int, Entry]]:
        with chess.engine.SimpleEngine.popen_uci(path) as engine:
            return [(loss(engine, entry, nodes), entry) for entry in waiting]

    cores = os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        return [found for part in pool.map(check, range(cores)) for found in part]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="a build's report.json")
    parser.add_argument("--threshold-cp", type=int, default=40, help="the build's")
    parser.add_argument("--first-nodes", type=int, default=150_000)
    parser.add_argument("--suspect", type=int, default=30, help="in centipawns")
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--engine", default="stockfish")
    args = parser.parse_args()

    first = losses(args.engine, json.loads(args.report.read_bytes())["moves"], args.first_nodes)
    mean = sum(cp * entry["reach"] for cp, entry in first) / sum(entry["reach"] for _, entry in first)
    suspects = [entry for cp, entry in first if cp > args.suspect]
    print(f"{len(first)} entries; a move played loses {mean:.1f} cp; {len(suspects)} are searched again.", flush=True)
    found = sorted(losses(args.engine, suspects, args.nodes), key=lambda one: -one[0])
    for limit in (args.threshold_cp, args.threshold_cp + BLUNDER):
        print(f"{sum(cp > limit for cp, _ in found)} lose over {limit} cp.")
    for cp, entry in found[:5]:
        print(f"{cp} cp, in {entry['reach']:.2%} of games: {entry['line']}")


if __name__ == "__main__":
    main()
