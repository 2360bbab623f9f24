"""What a slow network costs a build. It needs root, iproute2, Redis and Stockfish.

    delay.py target/release GAMES

The coordinator, Redis and each worker have a network namespace of their own, whose only link is a
TUN device. This program carries the packets between those, and delays them. The workers are real,
and their engine replays a recorded build, so the machine's cores do not limit their slots.
"""

import argparse
import collections
import contextlib
import fcntl
import json
import os
import select
import shlex
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000
COORDINATOR, REDIS, FIRST_WORKER = 1, 2, 3
SLOTS_A_WORKER = 4
# The default build's --nodes, and the speed of the replayed engine.
NODES, NODES_A_SECOND = 12_000, 400_000


class Network:
    """Hosts 1 to `count`, at 192.0.2.N."""

    def __init__(self, stack: contextlib.ExitStack, count: int) -> None:
        self.round_trip = 0.0
        self.redis_is_near = False
        self.devices: dict[int, int] = {}
        for host in range(1, count + 1):
            name = self.name(host)
            subprocess.run(["ip", "netns", "add", name], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", name])
            self.devices[host] = os.open("/dev/net/tun", os.O_RDWR)
            fcntl.ioctl(self.devices[host], TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
            subprocess.run(["ip", "link", "set", name, "netns", name], check=True)
            for step in [f"address add 192.0.2.{host}/24 dev {name}", f"link set {name} up", "link set lo up"]:
                subprocess.run(["ip", "-netns", name, *step.split()], check=True)
        self.is_open = True
        carrier = threading.Thread(target=self.carry)
        carrier.start()
        stack.callback(carrier.join)
        stack.callback(setattr, self, "is_open", False)

    @staticmethod
    def name(host: int) -> str:
        return f"tb{os.getpid()}-{host}"

    def carry(self) -> None:
        on_the_way: collections.deque[tuple[float, bytes]] = collections.deque()
        while self.is_open:
            wait = max(0, on_the_way[0][0] - time.monotonic()) if on_the_way else 0.1
            for device in select.select(self.devices.values(), [], [], wait)[0]:
                packet = os.read(device, 65536)
                # In an IPv4 header, these bytes end the source and the destination.
                source, destination = packet[15], packet[19]
                if packet[0] >> 4 != 4 or destination not in self.devices:
                    continue
                if self.redis_is_near and REDIS in (source, destination):
                    os.write(self.devices[destination], packet)
                else:
                    on_the_way.append((time.monotonic() + self.round_trip / 2, packet))
            while on_the_way and on_the_way[0][0] <= time.monotonic():
                packet = on_the_way.popleft()[1]
                os.write(self.devices[packet[19]], packet)

    @contextlib.contextmanager
    def running(self, host: int, *command: str | Path) -> Iterator[None]:
        process = subprocess.Popen(["ip", "netns", "exec", self.name(host), *command], stdout=subprocess.DEVNULL)
        try:
            yield
        finally:
            process.terminate()
            process.wait()


def build(options: argparse.Namespace, network: Network, workers: int, pace: str) -> tuple[float, float, bytes]:
    """The seconds that a build takes, the share of them that the slots are busy, and the book."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program, store = options.programs / "tabiya", f"--store={folder}/store"

        def tabiya(*arguments: str | Path) -> Any:
            command = ["ip", "netns", "exec", network.name(COORDINATOR), program, *arguments, store, "--json"]
            done = subprocess.run(command, capture_output=True, check=False)
            if done.returncode and arguments[0] != "status":
                sys.exit(done.stderr.decode())
            return json.loads(done.stdout or "{}")

        tabiya("ingest", options.games)
        engine = folder / "engine"
        replay = [sys.executable, "-S", str(Path(__file__).with_name("replay_engine.py")), str(options.recording)]
        engine.write_text(f"#!/bin/sh\nexec {shlex.join(replay)} {pace}\n")
        engine.chmod(0o755)
        address = f"192.0.2.{COORDINATOR}:7470"
        stack.enter_context(network.running(REDIS, "redis-server", "--save", "", "--protected-mode", "no"))
        serve = ["serve", store, "--workers=0", f"--listen={address}", f"--redis=redis://192.0.2.{REDIS}"]
        stack.enter_context(network.running(COORDINATOR, program, *serve))
        work = [f"--coordinator=http://{address}", f"--slots={SLOTS_A_WORKER}", f"--engine={engine}"]
        for host in range(FIRST_WORKER, FIRST_WORKER + workers):
            stack.enter_context(network.running(host, options.programs / "tabiya-worker", *work))
        for _ in range(120):
            time.sleep(0.5)
            status = tabiya("status")
            if len(status.get("workers", [])) == workers and not status["queue"]["error"]:
                break
        else:
            sys.exit("the workers did not join")

        began = time.monotonic()
        tabiya("build", f"--budget={options.budget}", f"--nodes={options.nodes}", f"--out={folder}/book")
        seconds = time.monotonic() - began
        busy = tabiya("status")["totals"]["busy_seconds"] / (seconds * workers * SLOTS_A_WORKER)
        return seconds, busy, (folder / "book/book.bin").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder of tabiya and tabiya-worker")
    parser.add_argument("games", type=Path)
    parser.add_argument("--budget", type=int, default=1500)
    parser.add_argument("--nodes", type=int, default=NODES, help="fewer record sooner, and are replayed as slowly")
    parser.add_argument("--recording", type=Path, default=Path("searches.sqlite"), help="made if it is missing")
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 4], help=f"each has {SLOTS_A_WORKER} slots")
    parser.add_argument("--round-trip", type=int, nargs="+", default=[0, 50], metavar="MS")
    parser.add_argument("--near-redis", action="store_true", help="delay only the workers' packets")
    options = parser.parse_args()
    os.environ.update({f"TABIYA_{role}_TOKEN": f"{role}-of-the-benchmark" for role in ["READ", "WORK", "ADMIN"]})
    os.environ.update(TABIYA_TOKEN="WORK-of-the-benchmark", TABIYA_TRUSTED_LINK="true", TABIYA_LOG_LEVEL="error")

    with contextlib.ExitStack() as stack:
        network = Network(stack, REDIS + max(options.workers))
        network.redis_is_near = options.near_redis
        books = set() if options.recording.exists() else {build(options, network, 1, "")[2]}
        for workers in options.workers:
            for milliseconds in options.round_trip:
                network.round_trip = milliseconds / 1000
                seconds, busy, book = build(options, network, workers, str(NODES / options.nodes / NODES_A_SECOND))
                books.add(book)
                assert len(books) == 1, "the books differ"
                slots = workers * SLOTS_A_WORKER
                print(f"{slots} slots, round trips of {milliseconds} ms: {seconds:.1f} s, {busy:.1%} busy", flush=True)


if __name__ == "__main__":
    main()
