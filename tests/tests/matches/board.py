"""Puts a program on a pseudo-terminal, as if it were a board, and writes what it hears to PORT.log.

    board.py PORT plain|appends PROGRAM...

With `appends`, it adds the moves of `position moves` to those that it has, as mcu-max does.
"""

import os
import subprocess
import sys
import tty

link, mode, *program = sys.argv[1:]
wire, port = os.openpty()
tty.setraw(port)
os.environ["PATH"] += ":/usr/games"
engine = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=wire, bufsize=0)
assert engine.stdin
with open(wire, "rb") as lines, open(f"{link}.log", "wb", buffering=0) as log:
    os.symlink(os.ttyname(port), link)
    game: list[bytes] = []
    for line in lines:
        log.write(line)
        words = line.split()
        if mode == "appends" and words[:1] == [b"position"]:
            game = game + words[2:] if words[1] == b"moves" else words[3:]
            words = [b"position startpos moves", *game]
        if words:
            engine.stdin.write(b" ".join(words) + b"\n")
