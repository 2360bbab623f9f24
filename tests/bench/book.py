"""Builds the default books and prints their figures beside two peers'. Needs a release build.

The judge is a Python file with judge.py's interface, and shares no code with Tabiya. Builds and
engine checks are kept in --work, so a run that is stopped goes on where it was.
"""

import argparse
import bisect
import heapq
import importlib.util
import json
import os
import random
import shutil
import struct
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import chess
import chess.engine
import chess.polyglot
import zstandard

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")) / "release"
ENTRIES = 1500
JUDGE_NODES = 1_000_000
JUDGE_SAMPLES = 300

Step = tuple[str, chess.Move]


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.work: Path = args.work
        self.work.mkdir(parents=True, exist_ok=True)
        spec = importlib.util.spec_from_file_location("judge", args.judge)
        assert spec and spec.loader
        self.judge: Any = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.judge)
        self.seen: dict[Any, Any] = defaultdict(self.judge.Seen)
        self.judge.count(list(self.judge.read_games(args.test)), chess.Board(), self.seen)

    def played(self, book: Path, side: str) -> Counter[Step]:
        with chess.polyglot.open_reader(book) as reader:
            walk = self.judge.Walk(reader, self.seen, side == "white")
            walk.visit(chess.Board(), 1.0, 0.5)
        return Counter(walk.played)

    def build(self, name: str, store: str, *flags: str | Path) -> dict[str, Any]:
        """The report of a build, with its wall time. A store named as its build starts empty."""
        record = self.work / f"{name}.json"
        if not record.exists():
            folder = self.work / f"{store}.store"
            if store == name:
                shutil.rmtree(folder, ignore_errors=True)
            command = [self.args.tabiya, "build", "--out", self.work / name, "--store", folder, "--json"]
            began = time.monotonic()
            report = subprocess.check_output([*command, "--engine", self.args.engine, *flags])
            record.write_text(json.dumps({**json.loads(report), "wall": time.monotonic() - began}))
        return dict(json.loads(record.read_text()))

    def old_generator(self) -> tuple[Path, float]:
        if self.args.old_run:
            return Path(self.args.old_run[0]), float(self.args.old_run[1])
        book, began = self.work / "old.bin", time.monotonic()
        command = [sys.executable, self.args.old_generator, "--engine", self.args.engine, "--out", book]
        subprocess.run(command, check=True, stdout=sys.stderr)
        return book, time.monotonic() - began

    def polyglot(self, side: str) -> Path:
        """`polyglot make-book`, cut kindly: one move a position, connected, the heaviest first."""
        pgn, whole, cut = (self.work / name for name in ("train.pgn", "polyglot.bin", f"polyglot-{side}.bin"))
        if not whole.exists():
            with open(self.args.train, "rb") as packed, open(pgn, "wb") as plain:
                shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True), plain)
            make = ["make-book", "-pgn", str(pgn), "-bin", str(whole), "-max-ply", "30", "-min-game", "2"]
            subprocess.run([self.args.polyglot, *make], check=True, stdout=subprocess.DEVNULL)
        kept: dict[int, int] = {}
        heap: list[tuple[int, int, int, str]] = []
        with chess.polyglot.open_reader(whole) as reader:

            def offer(board: chess.Board) -> None:
                if best := max(reader.find_all(board), key=lambda entry: entry.weight, default=None):
                    board.push(best.move)
                    heapq.heappush(heap, (-best.weight, best.key, best.raw_move, board.fen()))

            for board in [chess.Board()] if side == "white" else replies(chess.Board()):
                offer(board)
            while heap and len(kept) < ENTRIES:
                _, key, move, fen = heapq.heappop(heap)
                if key not in kept:
                    kept[key] = move
                    for board in replies(chess.Board(fen)):
                        offer(board)
        cut.write_bytes(b"".join(struct.pack(">QHHI", key, move, 1, 0) for key, move in sorted(kept.items())))
        return cut

    def losses(self, steps: list[Step], deadline: float) -> dict[Step, int]:
        """What each move loses, measured as the judge does, for as many as time allows."""
        record = self.work / "losses.jsonl"
        rows = map(json.loads, record.read_text().splitlines() if record.exists() else [])
        known = {(epd, chess.Move.from_uci(uci)): loss for epd, uci, loss in rows}
        waiting = iter([step for step in dict.fromkeys(steps) if step not in known])

        def check(_: int) -> None:
            with chess.engine.SimpleEngine.popen_uci(self.args.engine) as engine, open(record, "a", 1) as out:
                while time.monotonic() < deadline and (step := next(waiting, None)):
                    known[step] = loss(engine, *step)
                    out.write(json.dumps([step[0], step[1].uci(), known[step]]) + "\n")

        cores = os.cpu_count() or 1
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(check, range(cores)))
        return {step: known[step] for step in steps if step in known}


def replies(board: chess.Board) -> Iterator[chess.Board]:
    for move in board.legal_moves:
        after = board.copy(stack=False)
        after.push(move)
        yield after


def loss(engine: chess.engine.SimpleEngine, epd: str, move: chess.Move) -> int:
    board, limit = chess.Board(epd), chess.engine.Limit(nodes=JUDGE_NODES)
    best = engine.analyse(board, limit, game=object())
    own = best if best["pv"][0] == move else engine.analyse(board, limit, game=object(), root_moves=[move])
    best_cp, own_cp = (line["score"].relative.score(mate_score=1000) for line in (best, own))
    return max(0, best_cp - own_cp)


def row(name: str, figure: object, target: str = "", met: bool | None = None) -> None:
    print(f"| {name} | {figure} | {target} | {'' if met is None else 'met' if met else 'missed'} |", flush=True)


def soundness(bench: Bench, report: dict[str, Any], played: Counter[Step]) -> None:
    """Checks the judge's sample, then the other entries, the sharpest first."""
    drawn = random.Random(1).choices(list(played), list(played.values()), k=JUDGE_SAMPLES)
    entries = sorted(report["moves"], key=lambda one: -abs(one["eval"].get("cp", 0)) / 4 - one["loss_cp"])
    lines = {(chess.Board(one["fen"]).epd(), chess.Move.from_uci(one["uci"])): one["line"] for one in entries}
    found = bench.losses([*drawn, *lines], time.monotonic() + bench.args.check_seconds)
    if sample := [found[step] for step in drawn if step in found]:
        mean, blunders = sum(sample) / len(sample), sum(cp > 100 for cp in sample)
        row(f"mean loss, {len(sample)} of the judge's {JUDGE_SAMPLES} draws", f"{mean:.1f} cp", "at most 8", mean <= 8)
        row("of those, over 100 cp", blunders, "none", not blunders)
        worst, blunders = max(found, key=lambda step: found[step]), sum(cp > 100 for cp in found.values())
        row(f"over 100 cp, {len(found)} of {len(lines)} entries checked", blunders, "none", not blunders)
        row("the worst", f"{found[worst]} cp: {lines[worst]}")


def measure(bench: Bench, side: str) -> None:
    def moves(book: Path) -> float:
        return sum(bench.played(book, side).values())

    def for_black(target: str, met: bool) -> tuple[str, bool | None]:
        return (target, met) if side == "black" else ("", None)

    def at_least(name: str, figure: float, target: float) -> None:
        row(name, f"{figure:.2f}", *for_black(f"at least {target}", figure >= target))

    print(f"\n| for {side} | measured | target | |\n|---|---|---|---|")
    name, games = f"hybrid-{side}", ("--games", bench.args.train, "--side", side)
    hybrid, book = bench.build(name, name, *games), bench.work / name / "book.bin"
    at_least("book moves a game, `hybrid`", moves(book), 6.2)
    bench.build(f"engine-{side}", name, "--strategy", "engine", "--side", side)
    at_least("book moves a game, `engine`", moves(bench.work / f"engine-{side}" / "book.bin"), 4.0)
    row("book moves a game, `polyglot make-book`", f"{moves(bench.polyglot(side)):.2f}")
    nodes = hybrid["nodes"] / 1e6
    row("nodes searched, from an empty store", f"{nodes:.1f} million", *for_black("at most 95", nodes <= 95))
    if side == "black":
        old, seconds = bench.old_generator()
        row("book moves a game, the old generator", f"{(to_match := moves(old)):.2f}")

        def matches(budget: int) -> bool:
            bench.build(f"small-{budget}", name, *games, "--budget", str(budget))
            return moves(bench.work / f"small-{budget}" / "book.bin") >= to_match

        fewest = 1 + bisect.bisect_left(range(1, 80), True, key=matches)
        row("entries to match the old generator", fewest, "at most 40", fewest <= 40)
        ratio = hybrid["wall"] / seconds
        row(
            "wall time against the old generator",
            f"{hybrid['wall']:.0f} s / {seconds:.0f} s = {ratio:.3f}",
            "0.1",
            ratio <= 0.1,
        )
        size = bench.build("packed", name, *games, "--format", "packed")["bytes"] / ENTRIES
        row("bytes an entry, packed", f"{size:.2f}", "at most 4.5", size <= 4.5)
    soundness(bench, hybrid, bench.played(book, side))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", required=True, help="games to build on, as .pgn.zst")
    parser.add_argument("--test", required=True, help="games to judge on, as .pgn.zst")
    parser.add_argument("--judge", required=True)
    old = parser.add_mutually_exclusive_group(required=True)
    old.add_argument("--old-generator", help="staged_builder.py, to run and time")
    old.add_argument("--old-run", nargs=2, metavar=("BOOK", "SECONDS"), help="a run of it on this machine")
    parser.add_argument("--polyglot", default="polyglot")
    parser.add_argument("--engine", default="stockfish")
    parser.add_argument("--tabiya", type=Path, default=RELEASE / "tabiya")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the builds; empty it to start again")
    parser.add_argument("--sides", nargs="+", choices=chess.COLOR_NAMES, default=["black", "white"])
    parser.add_argument("--check-seconds", type=float, default=float("inf"), help="for each side's engine checks")
    bench = Bench(parser.parse_args())
    for side in bench.args.sides:
        measure(bench, side)


if __name__ == "__main__":
    main()
