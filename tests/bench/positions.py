"""Times `query --batch` on positions from real games, and an import of synthetic evaluations.

The queries are every position in the first 20 half-moves of some games, so common positions come
as often as people reach them. The evaluations are of kings and scattered pawns.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

PLIES = 20


def positions(games: Path) -> Iterator[str]:
    with games.open(encoding="utf-8") as file:
        while game := chess.pgn.read_game(file):
            board = game.board()
            for move in itertools.islice(game.mainline_moves(), PLIES):
                board.push(move)
                yield board.fen()


def evaluation(rng: random.Random) -> str:
    """Five lines of ten half-moves in a position of kings and pawns, as a line of the dump."""
    ranks = ["".join(rng.choices("Pp1", (1, 1, 3), k=8)) for _ in range(4)]
    board = "/".join(["k7", "8", *ranks, "8", "K7"])
    for empty in range(8, 1, -1):
        board = board.replace("1" * empty, str(empty))
    pvs = [{"cp": rng.randint(-99, 99), "line": " ".join((["a1b1", "a8b8", "b1a1", "b8a8"] * 3)[:10])}]
    evals = [{"pvs": pvs * lines, "knodes": 9000, "depth": 40 - lines} for lines in (1, 4)]
    return json.dumps({"fen": f"{board} w - -", "evals": evals}) + "\n"


def measure(command: list[str | Path]) -> tuple[float, float]:
    """The seconds that a command takes, and its peak memory in megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="a store with games and names of openings")
    parser.add_argument("games", type=Path, help="plain PGN to take the queries from")
    parser.add_argument("--binary", default="target/release/tabiya")
    parser.add_argument("--queries", type=int, default=20_000)
    parser.add_argument("--evaluations", type=int, nargs="*", default=[250_000, 1_000_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fens = list(itertools.islice(positions(args.games), args.queries))
        (folder / "queries").write_text("\n".join(fens))
        seconds, _ = measure([args.binary, "query", "--store", args.store, "--batch", folder / "queries"])
        print(f"{len(fens)} queries: {len(fens) / seconds:.0f} a second")
        for count in args.evaluations:
            rng, dump, store = random.Random(1), folder / "dump", folder / str(count)
            with dump.open("w") as file:
                file.writelines(evaluation(rng) for _ in range(count))
            seconds, memory = measure([args.binary, "analyses", "import", dump, "--store", store])
            size = sum(part.stat().st_size for part in (store / "analyses").iterdir()) / count
            print(f"{count} evaluations: {count / seconds:.0f} a second, {memory:.0f} MB, {size:.0f} bytes each")


if __name__ == "__main__":
    main()
