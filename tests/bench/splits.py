#!/usr/bin/env python3
"""Build an almanac on one part of some real games, and judge it on the other part.

The games are split by player, so that nobody plays the almanac's side in both parts, and by source.
The judge adds up, for each instruction, its reach times how much better its move scores than its
position does. It shares no code with Tabiya, and finds a position by its line alone.
"""

import argparse
import io
import json
import math
import re
import shlex
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard

POINTS = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
NOT_A_MOVE = re.compile(r"\{[^}]*\}|\d+\.+|[?!+#]|\$\d+")
# Of one game's result.
VARIANCE = 0.23


@dataclass
class Game:
    text: str
    tags: dict[str, str]
    moves: list[str]

    def points(self, side: str, relative: bool) -> float:
        """The side's points, less what the ratings forecast if `relative`."""
        white, black = (self.tags.get(f"{color}Elo", "") for color in ("White", "Black"))
        lead = int(white) - int(black) if relative and white.isdigit() and black.isdigit() else 0
        surplus = POINTS[self.tags["Result"]] - 1 / (1 + math.pow(10, -lead / 400))
        return surplus if side == "white" else -surplus


def sans(text: str) -> list[str]:
    return NOT_A_MOVE.sub(" ", text).split()


def read_games(path: Path) -> Iterator[Game]:
    with open(path, "rb") as packed:
        stream = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        pgn = io.TextIOWrapper(stream, encoding="utf-8").read()
    for text in re.split(r"\n\n(?=\[)", pgn):
        head, _, moves = text.partition("\n\n")
        tags = dict(re.findall(r'\[(\w+) "(.*)"\]', head))
        if tags.get("Result") in POINTS:
            yield Game(text, tags, sans(moves[:400]))


def judge(report: dict[str, Any], games: list[Game], relative: bool) -> tuple[float, float]:
    """The almanac's gain in `games`, and its standard error."""
    gain = variance = 0.0
    for instruction in report["instructions"]:
        line, move = sans(instruction["line"]), sans(instruction["san"])
        there = [game for game in games if game.moves[: len(line)] == line]
        if played := [game for game in there if game.moves[len(line) : len(line) + 1] == move]:
            own, usual = (sum(g.points(report["side"], relative) for g in some) / len(some) for some in (played, there))
            gain += instruction["reach"] * (own - usual)
            variance += instruction["reach"] ** 2 * VARIANCE * (1 / len(played) - 1 / len(there))
    return gain, math.sqrt(variance)


def splits(games: list[Game], side: str, source: str) -> Iterator[tuple[str, list[Game], list[Game]]]:
    """Each split's name, the games to build on and the games to judge on."""
    by_player: tuple[list[Game], list[Game]] = [], []
    by_source: tuple[list[Game], list[Game]] = [], []
    for game in games:
        by_player[zlib.crc32(game.tags.get(side.title(), "").encode()) % 2].append(game)
        by_source[source not in game.text].append(game)
    for name, (first, second) in (("player", by_player), ("source", by_source)):
        yield f"{name}, first part", first, second
        yield f"{name}, second part", second, first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="a .pgn.zst file")
    parser.add_argument("--source", required=True, help="a text that the games of one source hold")
    parser.add_argument("--tabiya", default="target/release/tabiya")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the stores")
    parser.add_argument("--flags", action="append", help="flags for the almanac; may be repeated")
    args = parser.parse_args()
    games = list(read_games(args.games))
    with tempfile.TemporaryDirectory() as folder:
        for flags in args.flags or [""]:
            print(f"\n{flags}\n\n| side | split, and built on | stated | by the judge | by results alone |")
            print("|---|---|---|---|---|")
            gains = []
            for side in ("white", "black"):
                for name, seen, unseen in splits(games, side, args.source):
                    store = Path(args.work or folder, f"{side} {name}")
                    tabiya = [args.tabiya, "--store", str(store)]
                    if not store.exists():
                        pgn = Path(folder, "part.pgn")
                        pgn.write_text("\n\n".join(game.text for game in seen), encoding="utf-8")
                        subprocess.run([*tabiya, "ingest", pgn], check=True, capture_output=True)
                    command = [*tabiya, "almanac", "--json", "--side", side, "--budget", "20", *shlex.split(flags)]
                    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
                    stated = "{:.1f} ({:.1f} to {:.1f})".format(
                        *(100 * report["held_out"][field] for field in ("gain", "low", "high"))
                    )
                    (gain, error), (plain, _) = (judge(report, unseen, relative) for relative in (True, False))
                    gains.append(gain)
                    print(f"| {side} | {name} | {stated} | {100 * gain:.1f} ± {196 * error:.1f} | {100 * plain:.1f} |")
            print(f"\nThe mean gain is {100 * sum(gains) / len(gains):.1f} points.", flush=True)


if __name__ == "__main__":
    main()
