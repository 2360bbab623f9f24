"""Measures ingest and queries beside other programs. Needs a release build, zstd and pzstd.

ingest.py peers GAMES.pgn.zst [--polyglot PATH] [--pgn-extract PATH]
ingest.py workers GAMES.pgn.zst [--games 1000000]
ingest.py scale GAMES.pgn.zst [--games 10000000]
ingest.py month GAMES.pgn.zst [--games 90000000]
"""

import argparse
import http.client
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import urlencode, urlsplit

Command = Sequence[str | Path]
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")) / "release"
TABIYA = RELEASE / "tabiya"
NOT_A_MOVE = re.compile(r"\{[^}]*\}|\d+\.+")


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.2f} CPU s, {self.wall:.2f} s, {self.megabytes:.0f} MB"


def run(command: Command, stdin: IO[bytes] | None = None) -> Cost:
    began = time.monotonic()
    child = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss / 1000)


def ingest(source: Path, store: Path, *flags: str) -> Cost:
    shutil.rmtree(store, ignore_errors=True)
    return run([TABIYA, "ingest", source, "--store", store, *flags])


def compare(rounds: int, runs: dict[str, Callable[[], Cost]]) -> list[Cost]:
    """Runs each in turn, so that all meet the same noise, and gives each one's medians."""
    table = [[each() for each in runs.values()] for _ in range(rounds)]
    medians = []
    for name, costs in zip(runs, zip(*table, strict=True), strict=True):
        columns = zip(*((cost.cpu, cost.wall, cost.megabytes) for cost in costs), strict=True)
        medians.append(Cost(*(sorted(column)[rounds // 2] for column in columns)))
        print(f"{name}: {medians[-1]}", flush=True)
    return medians


def add_clocks(plain: Path, out: Path) -> None:
    """Writes the games as a dump has them, with a clock after every move."""
    rng = random.Random(1)
    with open(plain, encoding="utf-8") as lines, open(out, "w", encoding="utf-8") as file:
        for line in lines:
            if not line.startswith("1."):
                file.write(line)
                continue
            *moves, result = NOT_A_MOVE.sub(" ", line).split()
            clocks = [600, 600]
            for ply, move in enumerate(moves):
                left = clocks[ply % 2] = max(0, clocks[ply % 2] - int(rng.expovariate(1 / 8)))
                dots = "..." if ply % 2 else "."
                file.write(f"{ply // 2 + 1}{dots} {move} {{ [%clk 0:{left // 60:02}:{left % 60:02}] }} ")
            file.write(result + "\n")


def peers(args: argparse.Namespace, work: Path) -> None:
    plain, clocks, dump, store = (work / name for name in ("plain.pgn", "clocks.pgn", "clocks.pgn.zst", "store"))
    run(["zstd", "-d", args.file, "-o", plain])
    make_book: Command = [args.polyglot, "make-book", "-pgn", plain, "-bin", work / "book.bin"]
    own, on_plain, polyglot, extract, _ = compare(
        args.rounds,
        {
            "tabiya ingest": lambda: ingest(args.file, store),
            "tabiya ingest, plain text": lambda: ingest(plain, store),
            "polyglot make-book": lambda: run([*make_book, "-max-ply", "30", "-min-game", "2"]),
            "pgn-extract -r": lambda: run([args.pgn_extract, "-r", "-s", plain]),
            "zstd -t": lambda: run(["zstd", "-t", args.file]),
        },
    )
    print(f"=> {polyglot.cpu / own.cpu:.1f} times less CPU than polyglot, {extract.cpu / own.cpu:.1f} than pgn-extract")
    print(f"=> on plain text, {polyglot.cpu / on_plain.cpu:.1f} and {extract.cpu / on_plain.cpu:.1f} times less")
    add_clocks(plain, clocks)
    run(["pzstd", "-9", clocks, "-o", dump])
    own, limit = compare(
        args.rounds,
        {
            "tabiya ingest, dump format": lambda: ingest(dump, store),
            "zstd -t, dump format": lambda: run(["zstd", "-t", dump]),
        },
    )
    print(f"=> {own.cpu / limit.cpu:.2f} times the CPU of zstd -t")


def synthetic(like: Path, games: int, seed: int, *flags: str) -> subprocess.Popen[bytes]:
    command: Command = [RELEASE / "synthetic-games", like, "--games", str(games), "--seed", str(seed), *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def synthetic_file(args: argparse.Namespace, work: Path, games: int, seed: int) -> Path:
    """Kept between runs if --work is given."""
    path = work / f"synthetic-{games}-{seed}.pgn.zst"
    if not path.exists():
        with synthetic(args.file, games, seed) as generator:
            run(["pzstd", "-3", "-f", "-o", path.with_suffix(".part")], generator.stdout)
        path.with_suffix(".part").rename(path)
    return path


def report_store(store: Path) -> None:
    stats = json.loads(subprocess.check_output([TABIYA, "store", "stats", "--store", store, "--json"]))
    print(f"=> {stats['games']} games, {stats['bytes'] / stats['games']:.0f} bytes a game on disk")
    serve: Command = [TABIYA, "serve", "--store", store, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = next(line.split()[-1] for line in server.stdout or [] if line.startswith("HTTP"))
            times = sorted(query_times(address))
        finally:
            server.terminate()
    print(
        f"=> {len(times)} queries: median {times[len(times) // 2]:.2f} ms, p99 {times[len(times) * 99 // 100]:.2f} ms"
    )


def query_times(address: str) -> list[float]:
    """Walks from the start as games do until they run out, every other walk with filters."""
    connection, rng, times = http.client.HTTPConnection(urlsplit(address).netloc), random.Random(1), []
    for walk in range(400):
        filters = {"ratings": "1600,1800,2000", "speeds": "blitz,rapid"} if walk % 2 else {}
        line: list[str] = []
        while True:
            began = time.monotonic()
            connection.request("GET", "/lichess?" + urlencode({"play": ",".join(line), **filters}))
            body = connection.getresponse().read()
            times.append(1000 * (time.monotonic() - began))
            if not (moves := json.loads(body)["moves"]):
                break
            line.append(rng.choices(moves, [move["white"] + move["draws"] + move["black"] for move in moves])[0]["uci"])
    return times


def workers(args: argparse.Namespace, work: Path) -> None:
    """Linux only, since the first run is held to one core."""
    source, store = synthetic_file(args, work, args.games or 1_000_000, 1), work / "store"

    def on_cores(cores: int, slots: int) -> Cost:
        shutil.rmtree(store, ignore_errors=True)
        chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        return run(["taskset", "-c", chosen, TABIYA, "ingest", source, "--store", store, "--workers", str(slots)])

    alone, one, two = compare(
        args.rounds,
        {
            "one worker on one core": lambda: on_cores(1, 1),
            "one worker on two cores": lambda: on_cores(2, 1),
            "two workers on two cores": lambda: on_cores(2, 2),
        },
    )
    print(f"=> two workers are {one.wall / two.wall:.2f} times as fast as one, {alone.wall / two.wall:.2f} as one core")


def scale(args: argparse.Namespace, work: Path) -> None:
    games, store = args.games or 10_000_000, work / "store"
    large, small, extra = (synthetic_file(args, work, games // part, seed) for seed, part in enumerate((1, 10, 100)))
    (two,) = compare(args.rounds, {f"{games // 10} games": lambda: ingest(small, store, "--workers", "2")})
    whole = ingest(large, store, "--workers", "2")
    print(f"{games} games: {whole}\n=> {whole.wall / two.wall:.1f} times the time of a tenth")
    more = run([TABIYA, "ingest", extra, "--store", store, "--workers", "2"])
    print(f"1% more: {more}\n=> {100 * more.wall / whole.wall:.1f}% of the time")
    report_store(store)


def month(args: argparse.Namespace, work: Path) -> None:
    games, store = args.games or 90_000_000, work / "month"
    shutil.rmtree(store, ignore_errors=True)
    with synthetic(args.file, games, 3) as generator:
        print(
            f"{games} games from a pipe: {run([TABIYA, 'ingest', '-', '--store', store], generator.stdout)}", flush=True
        )
    report_store(store)


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (peers, workers, scale, month)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("file", type=Path, help="real games as .pgn.zst, each game's moves on one line")
    parser.add_argument("--polyglot", default="polyglot")
    parser.add_argument("--pgn-extract", default="pgn-extract")
    parser.add_argument("--games", type=int, help="how many synthetic games")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", type=Path, help="a folder in which to keep the synthetic games")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        benchmarks[args.benchmark](args, args.work or Path(temporary))


if __name__ == "__main__":
    main()
