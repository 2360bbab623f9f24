"""Measures what a store's age costs. It needs Linux.

python3 tests/bench/store.py query target/release/tabiya
python3 tests/bench/store.py nightly target/release/tabiya games.pgn
"""

import argparse
import base64
import json
import os
import random
import re
import statistics
import subprocess
import tarfile
import tempfile
from pathlib import Path

RECIPE = """[recipes.nightly]
games = ["tonight.pgn"]
ignore-edits = true
budget = 4
nodes = 50
tolerance = 1
keep-releases = 7
"""
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"


def run(tabiya: Path, *args: str) -> None:
    subprocess.run([tabiya, *args], check=True, stdout=subprocess.DEVNULL)


def fill(tabiya: Path, store: str, analyses: int) -> None:
    """Makes a store of so many made-up analyses, by way of a backup of format 1."""
    luck = random.Random(1)
    line = {"eval": {"cp": 31}, "moves": [796] * 12}
    analysis = {"depth": 9, "nodes": 4001, "variations": [line] * 2}
    record = {"engine": "Made up", "effort": {"nodes": 4000}, "analysis": analysis}
    value = json.dumps(record | {"checked": True, "epd": START}, separators=(",", ":"))
    with Path("records.jsonl").open("w") as records:
        for _ in range(analyses):
            key = base64.b64encode(luck.randbytes(24)).decode()
            print(json.dumps(["analyses", key, value]), file=records)
    with tarfile.open("backup.tar", "w") as backup:
        Path("format").write_text("1\n")
        backup.add("format")
        backup.add("records.jsonl")
        backup.add("format", "end")
    run(tabiya, "store", "restore", "backup.tar", "--store", store)


def query(tabiya: Path, analyses: int) -> None:
    """Prints the medians of 41 queries of each store, taken in turn."""
    costs: dict[int, list[tuple[float, int]]] = {0: [], analyses: []}
    for count in costs:
        fill(tabiya, f"store-{count}", count)
    for _ in range(41):
        for count, all_costs in costs.items():
            # A child of Python would report Python's own memory as its peak.
            timed = ["time", "-f", "%M", "-o", "peak"]
            command = [*timed, str(tabiya), "query", "--store", f"store-{count}"]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            assert status == 0
            all_costs.append((usage.ru_utime + usage.ru_stime, int(Path("peak").read_text())))
    for count, all_costs in costs.items():
        seconds, peak = (statistics.median(column) for column in zip(*all_costs, strict=True))
        print(f"{count} analyses: {1000 * seconds:.1f} ms of CPU, {peak / 1024:.1f} MB")


def nightly(tabiya: Path, pgn: str, nights: int) -> None:
    """Has one daemon rebuild with 20 more games each night, and prunes its analyses monthly."""
    games = re.split(r"(?m)^(?=\[Event )", pgn)[1:]
    assert len(games) >= 20 * nights, "too few games"
    Path("tabiya.toml").write_text(RECIPE)
    flags = ["--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--workers=1", "--log-level=error"]
    serve = [str(tabiya), "serve", "--json", "--config=tabiya.toml", *flags]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as daemon:
        try:
            assert daemon.stdout and daemon.stdout.readline()
            print("night  daemon MB  store KB, games aside")
            for night in range(1, nights + 1):
                Path("tonight.pgn").write_text("".join(games[: 20 * night]))
                run(tabiya, "releases", "rebuild", "nightly")
                if night % 30 == 0:
                    run(tabiya, "store", "prune", "--analyses")
                if night % 30 == 5:
                    report(night, daemon.pid)
        finally:
            daemon.terminate()


def report(night: int, daemon: int) -> None:
    memory = Path(f"/proc/{daemon}/status").read_text().split("RssAnon:")[1].split()[0]
    files = [path for path in Path("tabiya-store").rglob("*") if path.is_file()]
    size = sum(path.stat().st_size for path in files if path.suffix != ".index")
    print(f"{night:5}  {int(memory) / 1024:9.1f}  {size / 1024:8.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["query", "nightly"])
    parser.add_argument("tabiya", type=lambda path: Path(path).resolve())
    parser.add_argument("games", nargs="?", type=Path, help="plain PGN, for nightly")
    parser.add_argument("--analyses", type=int, default=500_000)
    parser.add_argument("--nights", type=int, default=365)
    args = parser.parse_args()
    pgn = args.games.read_text() if args.games else ""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if args.what == "query":
            query(args.tabiya, args.analyses)
        else:
            nightly(args.tabiya, pgn, args.nights)


if __name__ == "__main__":
    main()
