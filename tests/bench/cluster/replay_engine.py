"""A UCI engine that gives Stockfish's recorded answers, and sleeps where Stockfish would search.

    replay_engine.py RECORDING [SECONDS_A_NODE]

With no time for a node, it asks Stockfish and adds its answers to the recording.
"""

import sqlite3
import subprocess
import sys
import time


def main() -> None:
    recording = sqlite3.connect(sys.argv[1], timeout=60, isolation_level=None)
    recording.execute("PRAGMA synchronous = OFF")
    recording.execute("CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer TEXT)")
    pace = float(sys.argv[2]) if len(sys.argv) > 2 else None
    stockfish = None
    if pace is None:
        stockfish = subprocess.Popen("/usr/games/stockfish", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(commands: str, last_word: str) -> str:
        known = recording.execute("SELECT answer FROM answers WHERE question = ?", [commands]).fetchone()
        if known:
            return str(known[0])
        assert stockfish and stockfish.stdin and stockfish.stdout, f"not in the recording: {commands}"
        print(commands, file=stockfish.stdin, flush=True)
        lines = [stockfish.stdout.readline()]
        while not lines[-1].startswith(last_word):
            lines.append(stockfish.stdout.readline())
        answer = "".join(lines)
        recording.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [commands, answer])
        return answer

    lines_wanted = position = ""
    for line in map(str.strip, sys.stdin):
        if line == "uci":
            # With no Hash on offer, its size is the same for every search.
            answer = ask(line, "uciok").replace("option name Hash", "option name Other")
        elif line == "isready":
            answer = "readyok\n"
        elif line.startswith("go"):
            began = time.monotonic()
            answer = ask(f"setoption name Hash value 1\n{lines_wanted}\nucinewgame\n{position}\n{line}", "bestmove")
            nodes = int(answer.rpartition(" nodes ")[2].split()[0])
            time.sleep(max(0, began + nodes * (pace or 0) - time.monotonic()))
        elif line == "quit":
            return
        else:
            lines_wanted = line if "MultiPV" in line else lines_wanted
            position = line if line.startswith("position") else position
            continue
        print(answer, end="", flush=True)


if __name__ == "__main__":
    main()
