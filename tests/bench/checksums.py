"""Compares the CPU time that two builds of Tabiya take to ingest games and to answer queries.

The builds take turns, in alternating order, so that both meet the same noise. Each ratio is the
median of the rounds' own ratios, and the range after it holds the middle half of them.
"""

import argparse
import http.client
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit


@dataclass
class Server:
    process: int
    connection: http.client.HTTPConnection

    def ask(self, path: str) -> Any:
        self.connection.request("GET", path)
        response = self.connection.getresponse()
        if response.status != 200:
            raise SystemExit(f"{path}: {response.read()!r}")
        return json.load(response)

    def cpu(self) -> float:
        """CPU seconds so far. This is how Linux numbers the clock of another process."""
        return time.clock_gettime(~self.process << 3 | 2)

    def cost(self, paths: Sequence[str]) -> float:
        """CPU seconds for each of the requests."""
        self.connection.close()  # The daemon drops one that has lain idle; a request opens another.
        before = self.cpu()
        for path in paths:
            self.ask(path)
        return (self.cpu() - before) / len(paths)


@dataclass
class Build:
    program: Path
    store: Path

    def run(self, *args: str | Path) -> float:
        """The command's CPU seconds."""
        command = [self.program, *args, "--store", self.store]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"failed: {command}")
        return usage.ru_utime + usage.ru_stime

    def ingest(self, games: Path) -> float:
        shutil.rmtree(self.store, ignore_errors=True)
        return self.run("ingest", games)

    def query(self, lines: Sequence[list[str]]) -> float:
        return statistics.mean(self.run("query", "--moves", " ".join(line)) for line in lines)

    @contextmanager
    def serve(self) -> Iterator[Server]:
        flags = ["--store", str(self.store), "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        command = [str(self.program), "serve", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                address = next(line.split()[-1] for line in server.stdout or [] if line.startswith("HTTP"))
                yield Server(server.pid, http.client.HTTPConnection(urlsplit(address).netloc))
            finally:
                server.terminate()

    def first_pass(self, paths: Sequence[str]) -> float:
        with self.serve() as server:
            return server.cost(paths)


def request(line: list[str], filtered: bool = False) -> str:
    filters = {"ratings": "1600,1800,2000", "speeds": "blitz,rapid"} if filtered else {}
    return "/lichess?" + urlencode({"play": ",".join(line), **filters})


def walk(server: Server, count: int) -> list[list[str]]:
    """The lines along walks from the start, which go as the games do until those run out."""
    rng, lines = random.Random(1), list[list[str]]([[]])
    while len(lines) < count:
        moves = server.ask(request(lines[-1]))["moves"]
        weights = [move["white"] + move["draws"] + move["black"] for move in moves]
        lines.append([*lines[-1], rng.choices(moves, weights)[0]["uci"]] if moves else [])
    return lines


def compare(name: str, rounds: int, measure: Callable[[int], float]) -> None:
    """`measure` takes 0 for the old build and 1 for the new."""
    times: tuple[list[float], list[float]] = [], []
    for number in range(rounds):
        for build in (number % 2, 1 - number % 2):
            times[build].append(measure(build))
    old, new = (1000 * statistics.median(column) for column in times)
    low, middle, high = statistics.quantiles((new / old - 1 for old, new in zip(*times, strict=True)), n=4)
    print(f"{name}: {old:.3f} ms, then {new:.3f} ms of CPU: {middle:+.1%} ({low:+.1%} to {high:+.1%})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the tabiya to compare with")
    parser.add_argument("new", type=Path)
    parser.add_argument("games", type=Path, help="a PGN file, which may be compressed")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--queries", type=int, default=1000, help="over HTTP, in each round")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        builds = [Build(args.old.resolve(), Path(work, "old")), Build(args.new.resolve(), Path(work, "new"))]
        compare("an ingest", args.rounds, lambda build: builds[build].ingest(args.games))
        with builds[0].serve() as old, builds[1].serve() as new:
            lines = walk(old, args.queries)
            paths = [request(line, number % 2 == 1) for number, line in enumerate(lines)]
            for path in paths:
                if old.ask(path)["moves"] != new.ask(path)["moves"]:
                    raise SystemExit(f"the builds differ on {path}")
            compare("a query over HTTP, asked before", args.rounds, lambda build: (old, new)[build].cost(paths))
        compare("a query over HTTP, to a new daemon", args.rounds, lambda build: builds[build].first_pass(paths))
        compare("a query on the command line", args.rounds, lambda build: builds[build].query(lines[:12]))


if __name__ == "__main__":
    main()
