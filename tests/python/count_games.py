"""Counts a PGN file with python-chess, and compares every position with a running Tabiya.

count_games.py GAMES.pgn http://127.0.0.1:PORT
"""

import http.client
import json
import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

import chess
import chess.pgn

MAX_PLY = 30
MIN_GAMES = 2
RESULTS = {"1-0": "white", "1/2-1/2": "draws", "0-1": "black"}
BANDS = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500]
SPEEDS = ["ultraBullet", "bullet", "blitz", "rapid", "classical", "correspondence"]
SPEED_LIMITS = [30, 180, 480, 1500, 21600]


@dataclass(frozen=True)
class Game:
    result: str
    white: int
    black: int
    speed: str
    month: str

    def band(self) -> int | None:
        mean = (self.white + self.black) // 2
        return BANDS[bisect_right(BANDS, mean) - 1] if self.white and self.black else None


Visit = tuple[Game, str]
Filter = tuple[dict[str, str], Callable[[Game], bool]]


def describe(tags: chess.pgn.Headers) -> Game:
    white, black = (int(text) if (text := tags.get(name, "")).isdigit() else 0 for name in ("WhiteElo", "BlackElo"))
    clock = tags.get("TimeControl", "?")
    base, _, increment = clock.partition("+")
    speed = "correspondence" if clock == "-" else ""
    if base.isdigit():
        speed = SPEEDS[bisect_right(SPEED_LIMITS, int(base) + 40 * int(increment or 0))]
    month = tags.get("UTCDate", tags["Date"])[:7].replace(".", "-")
    return Game(RESULTS[tags["Result"]], white, black, speed, "" if "?" in month else month)


class Opening(chess.pgn.GameBuilder[chess.pgn.Game]):
    """Spares the time that the later moves would take."""

    def begin_parse_san(self, board: chess.Board, san: str) -> chess.pgn.SkipType | None:
        return chess.pgn.SKIP if board.ply() >= MAX_PLY else None


def read(path: str) -> Iterator[chess.pgn.Game]:
    seen = set()
    with open(path, encoding="utf-8-sig") as file:
        while game := chess.pgn.read_game(file, Visitor=Opening):
            tags = game.headers
            is_repeat = "lichess.org/" in tags["Site"] and tags["Site"] in seen
            is_bot = "BOT" in (tags.get("WhiteTitle"), tags.get("BlackTitle"))
            is_whole = tags["Result"] in RESULTS and game.variations and not game.errors
            if is_whole and not is_repeat and not is_bot and game.board() == chess.Board():
                seen.add(tags["Site"])
                yield game


def count(path: str) -> dict[str, list[Visit]]:
    visits: dict[str, list[Visit]] = defaultdict(list)
    for game in read(path):
        about, board = describe(game.headers), chess.Board()
        first: dict[str, str] = {}
        for move in game.mainline_moves():
            first.setdefault(board.epd(), board.uci(move, chess960=True))
            board.push(move)
        first.setdefault(board.epd(), "")
        for epd, uci in first.items():
            visits[epd].append((about, uci))
    return visits


def expected(epd: str, visits: list[Visit]) -> tuple[Counter[tuple[str, str]], dict[str, int]]:
    results: Counter[tuple[str, str]] = Counter()
    ratings: dict[str, list[int]] = defaultdict(list)
    for game, uci in visits:
        results.update({("", game.result), (uci, game.result)})
        if uci and (rating := game.white if " w " in epd else game.black):
            ratings[uci].append(rating)
    return results, {uci: (sum(all_) + len(all_) // 2) // len(all_) for uci, all_ in ratings.items()}


def main() -> None:
    path, url = sys.argv[1:]
    visits = count(path)
    months = sorted(game.month for game, _ in visits[chess.Board().epd()] if game.month)
    middle = months[len(months) // 2]
    filters: list[Filter] = [
        ({}, lambda game: True),
        (
            {"ratings": "1600,1800", "speeds": "blitz,rapid"},
            lambda game: game.band() in (1600, 1800) and game.speed in ("blitz", "rapid"),
        ),
        ({"since": middle}, lambda game: game.month >= middle),
        ({"until": middle}, lambda game: "" < game.month <= middle),
    ]
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    positions = {epd: here for epd, here in visits.items() if len(here) >= MIN_GAMES}
    for epd, here in positions.items():
        for parameters, passes in filters:
            connection.request("GET", "/lichess?" + urlencode({"fen": epd, "moves": 300, **parameters}))
            answer = json.load(connection.getresponse())
            rows = {"": answer} | {row["uci"]: row for row in answer["moves"]}
            results = Counter({(uci, name): row[name] for uci, row in rows.items() for name in RESULTS.values()})
            ratings = {uci: row["averageRating"] for uci, row in rows.items() if row.get("averageRating")}
            if (results, ratings) != expected(epd, [visit for visit in here if passes(visit[0])]):
                sys.exit(f"{epd} with {parameters} differs: {answer}")
    print(f"{len(positions)} positions agree under {len(filters)} filters")


if __name__ == "__main__":
    main()
