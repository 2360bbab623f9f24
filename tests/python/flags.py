"""Prints docs/flags.md, the reference of flags, from the programs' own --help.

flags.py target/debug/tabiya target/debug/tabiya-worker > docs/flags.md
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

INTRODUCTION = """\
# Commands and flags

This page lists every command and flag. It is generated from `--help`, so do not edit it: change
the help text, and run this from the top of the checkout.

```sh
cargo build --workspace --bins
python3 tests/python/flags.py target/debug/tabiya target/debug/tabiya-worker > docs/flags.md
```

Every long flag can also be set [in a file or by a variable](configuration.md#settings). The flags
listed under "Everywhere" below go with every command of `tabiya`.
"""

# Help is wrapped to COLUMNS when no terminal is attached. Nothing else is passed on, since
# TABIYA_* variables would change the defaults that it shows.
ENVIRONMENT = {"COLUMNS": "10000"}
# What a heading lists is indented by up to six spaces, and a description below it by more.
ITEM = re.compile(r" {2,6}(\S+(?: \S+)*)(?: {2,}(.*))?")


@dataclass(frozen=True)
class Help:
    about: str
    usage: str
    sections: dict[str, dict[str, str]]
    examples: str


def read_help(program: Path, words: list[str]) -> Help:
    text = subprocess.run(
        [program, *words, "--help"],
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    text, _, examples = text.partition("\nExamples:\n")
    about, rest = text.split("Usage: ", 1)
    usage, *lines = rest.splitlines()
    sections: dict[str, dict[str, str]] = {}
    items: dict[str, str] = {}
    name = ""
    for line in filter(str.strip, lines):
        if not line.startswith(" "):
            items = sections.setdefault(line.removesuffix(":"), {})
        elif item := ITEM.fullmatch(line):
            name = item[1]
            items[name] = item[2] or ""
        else:
            items[name] += ("\n" if line.lstrip().startswith(("- ", "Possible values")) else " ") + line.strip()
    return Help(about.strip(), usage, sections, textwrap.dedent(examples).strip())


def cell(text: str) -> str:
    """Text for a table's cell, in which Markdown finds markup only between backticks."""
    parts = re.sub(" +", " ", text.strip()).split("`")
    parts[::2] = [re.sub(r"[<*]", r"\\\g<0>", part) for part in parts[::2]]
    return "`".join(parts).replace("|", r"\|").replace("\n", "<br>")


def table(heading: str, items: dict[str, str]) -> str:
    rows = [f"| {cell(f'`{name}`')} | {cell(text)} |" for name, text in items.items()]
    return "\n".join([f"| {heading} | |", "|---|---|", *rows]) + "\n"


def describe(program: Path, words: list[str], first_seen: dict[str, str]) -> Iterator[str]:
    """A command's part of the page, and its subcommands'. A table that recurs becomes a link."""
    found = read_help(program, words)
    command = " ".join([program.stem, *words])
    yield f"{'###' if words[1:] else '##'} {command}\n"
    yield f"{found.about}.\n\n```\n{found.usage}\n```\n"
    yield f"For example:\n\n```\n{found.examples}\n```\n"
    for heading, items in found.sections.items():
        own = {name: text for name, text in items.items() if name not in ("help", "-h, --help")}
        if not own or (words and heading == "Everywhere"):
            continue
        text = table(heading, own)
        first = first_seen.setdefault(text, command)
        if first == command or heading in ("Arguments", "Options"):
            yield text
        else:
            yield f'It also takes the flags under "{heading}" of [`{first}`](#{first.replace(" ", "-")}).\n'
    for name in found.sections.get("Commands", {}):
        if name != "help":
            yield from describe(program, [*words, name], first_seen)


def main() -> None:
    parts = [part for path in sys.argv[1:] for part in describe(Path(path).resolve(), [], {})]
    sys.stdout.buffer.write("\n".join([INTRODUCTION, *parts]).encode())


if __name__ == "__main__":
    main()
