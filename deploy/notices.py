"""Writes LICENSE-THIRD-PARTY: the licences of the crates and the page's packages that the programs hold.

npm ci --omit=dev --prefix coordinator/web
python3 deploy/notices.py x86_64-unknown-linux-gnu
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
NOTICES = ("licen", "copying", "copyright", "notice", "unlicense")


class Package(NamedTuple):
    name: str
    version: str
    licence: str
    folder: Path


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, encoding="utf-8")


def crates(target: str) -> Iterator[Package]:
    tree = cargo("tree", "--package=tabiya", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(cargo("metadata", "--format-version=1", f"--filter-platform={target}"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            yield Package(crate["name"], crate["version"], crate["license"], Path(crate["manifest_path"]).parent)


def page_packages() -> Iterator[Package]:
    web = ROOT / "coordinator/web"
    for path, package in json.loads((web / "package-lock.json").read_bytes())["packages"].items():
        if path and not package.get("dev"):
            if not (web / path).is_dir():
                sys.exit(f"{path} is missing; run `npm ci` in {web}")
            yield Package(path.rpartition("node_modules/")[2], package["version"], package["license"], web / path)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    parts = ["Tabiya's programs hold Rust's standard library (MIT OR Apache-2.0), and these packages.\n"]
    holders: dict[str, list[str]] = defaultdict(list)
    for package in sorted([*crates(sys.argv[1]), *page_packages()]):
        parts.append(f"{package.name} {package.version}: {package.licence}")
        # Those below the top are of code that the package bundles in turn, such as Zstandard's C.
        for file in sorted(package.folder.rglob("*")):
            if file.is_file() and file.name.lower().startswith(NOTICES):
                holders[file.read_text("utf-8", "replace").strip()].append(package.name)
    for text, names in holders.items():
        parts.append(f"\n{'=' * 80}\n{', '.join(dict.fromkeys(names))}\n\n{text}")
    (ROOT / "LICENSE-THIRD-PARTY").write_text("\n".join(parts) + "\n", "utf-8")


if __name__ == "__main__":
    main()
