"""Check an almanac's PGN, CSV and SVG against its JSON, with none of Tabiya's code."""

import csv
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import chess
import chess.pgn

folder = Path(sys.argv[1])
report = json.loads((folder / "almanac.json").read_text(encoding="utf-8"))
instructions = report["instructions"]

pending: list[chess.pgn.ChildNode] = []
with (folder / "almanac.pgn").open(encoding="utf-8") as file:
    while chapter := chess.pgn.read_game(file):
        assert not chapter.errors
        pending += chapter.variations
advised = set()
while pending:
    node = pending.pop()
    pending += node.variations
    for arrow in node.arrows():
        assert (arrow.tail, arrow.head) == (node.move.from_square, node.move.to_square)
        advised.add((node.parent.board().fen(), node.uci()))
assert advised == {(one["fen"], one["uci"]) for one in instructions}

with (folder / "almanac.csv").open(encoding="utf-8", newline="") as file:
    for row, one in zip(csv.DictReader(file), instructions, strict=True):
        assert all(row[name] == one[name] for name in ("line", "san", "uci", "fen"))
        assert all(float(row[name]) == one[name] for name in ("reach", "gain", "games"))
        assert row["opening"] == ("'" + one["opening"]["name"] if one["opening"] else "")
        assert row["found"] == ""

shapes = [element.tag.split("}")[1] for element in ElementTree.parse(folder / "almanac.svg").getroot()]
assert (shapes.count("polyline"), shapes.count("polygon")) == (2, 1)
