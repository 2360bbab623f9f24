#!/usr/bin/env python3
"""Time `tabiya almanac` on real games, and have a judge score its defaults on other games."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

BARE = ["--min-games", "1", "--smoothing", "100", "--no-held-out"]


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def coordinators_share(tabiya: list[str], flags: list[str]) -> None:
    """Runs one almanac on a daemon with no slots of its own, and on a worker with two."""
    serve = [*tabiya, "serve", "--workers", "0", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    daemon = subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    address = next(line.split()[-1] for line in daemon.stdout or [] if line.startswith("gRPC"))
    join = [f"{tabiya[0]}-worker", "--coordinator", address, "--slots", "2"]
    worker = subprocess.Popen(join, stderr=subprocess.DEVNULL)
    try:
        next(line for line in daemon.stderr or [] if "worker joined" in line)
        began = time.perf_counter()
        subprocess.run([*tabiya, "almanac", "--coordinator", address, *flags], check=True, capture_output=True)
        seconds = time.perf_counter() - began
    finally:
        used = []
        for process in (worker, daemon):
            before = cpu_seconds()
            process.terminate()
            process.communicate()
            used.append(cpu_seconds() - before)
    share = 100 * used[1] / sum(used)
    print(f"remote, {' '.join(flags)}: {seconds:.2f} s, {sum(used):.2f} CPU s, {share:.0f}% of it the coordinator's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", help="the games to build on")
    parser.add_argument("--tabiya", default="target/release/tabiya")
    parser.add_argument("--judge", help="a program that takes --games FILE and almanacs as JSON")
    parser.add_argument("--unseen", help="the games to judge on")
    args = parser.parse_args()
    if bool(args.judge) != bool(args.unseen):
        parser.error("--judge and --unseen go together")

    with tempfile.TemporaryDirectory() as folder:
        tabiya = [args.tabiya, "--store", str(Path(folder, "store"))]
        subprocess.run([*tabiya, "ingest", args.games], check=True, capture_output=True)

        def timed(side: str, budget: int, workers: int, *more: str) -> bytes:
            flags = ["--side", side, "--budget", str(budget), "--workers", str(workers), *more]
            began, used = time.perf_counter(), cpu_seconds()
            done = subprocess.run([*tabiya, "almanac", "--json", *flags], check=True, capture_output=True)
            seconds = time.perf_counter() - began
            report = json.loads(done.stdout)
            cells = [" ".join(flags), report["positions"], len(report["instructions"]), f"{seconds:.2f}"]
            cells.append(f"{cpu_seconds() - used:.2f}")
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            return done.stdout

        print("| flags | positions | instructions | seconds | CPU seconds |\n|---|---|---|---|---|")
        almanacs = [Path(folder, "white.json"), Path(folder, "black.json")]
        for path in almanacs:
            path.write_bytes(timed(path.stem, 20, 2))
        timed("black", 20, 1)
        for positions in (10_000, 100_000):
            timed("black", 1_500, 2, *BARE, "--max-positions", str(positions))
        million = [*BARE, "--max-positions", "1000000"]
        for budget in (20, 15_000):
            timed("black", budget, 2, *million)
        if timed("black", 1_500, 2, *million) != timed("black", 1_500, 1, *million):
            raise SystemExit("one worker and two gave different almanacs")
        folds = ["--min-games", "2", "--toward", "parent"]
        timed("black", 1_500, 2, *folds)
        for more in (million, folds):
            coordinators_share(tabiya, ["--side", "black", "--budget", "1500", *more])

        for path in almanacs:
            report = json.loads(path.read_bytes())
            held_out = {name: round(report["held_out"][name], 4) for name in ("gain", "low", "high")}
            print(path.stem, report["smoothing"], f"claimed {report['gain']:.4f}, held out {held_out}")
        if args.judge:
            subprocess.run([args.judge, "--games", args.unseen, *almanacs], check=True)


if __name__ == "__main__":
    main()
