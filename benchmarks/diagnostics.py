#!/usr/bin/env python3
"""What ty and ruff newly say of merged commits: diagnostics.py --repos DIR --out DIR OWNER/NAME[@REV]...

Every diagnostic of ty is on, and ruff's rules of the categories `correctness` and `suspicious`. Each commit that
changes Python becomes one line of a file in --out, so a second run goes on where the first stopped. It ends with
counts by code.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from score import find_repository

from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot
from reviewer.tools.programs import run
from reviewer.tools.stubs import STUBS

CONCISE = re.compile(r"^code/(.*?):(\d+):\d+: (?:\w+\[)?([\w-]+)[\]:]? (.*)$", re.MULTILINE)
LARGEST_COMMIT = 40


class Said(NamedTuple):
    code: str
    path: str
    line: int
    message: str
    text: str


@cache
def ruff_codes() -> str:
    rules = json.loads(run("ruff", ["rule", "--all", "--output-format=json"], Path()))
    wanted = (
        one for one in rules if one["category"] in ("correctness", "suspicious") and "Removed" not in one["status"]
    )
    return ",".join(one["code"] for one in wanted if one["code"])


class Scratch:
    """The Python files of one commit at a time, beside the stubs that a review gives to ty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.blobs: dict[str, str] = {}
        self.roots: list[str] = []
        for path, text in STUBS.items():
            self.write(f"environment/lib/python3.14/site-packages/{path}", text.encode())

    def write(self, path: str, content: bytes) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)

    def move_to(self, snapshot: Snapshot) -> None:
        blobs = {path: snapshot.blob(path) for path in snapshot.entries if path.endswith(".py")}
        for path in self.blobs.keys() - blobs.keys():
            (self.folder / "code" / path).unlink()
        for path, _ in blobs.items() - self.blobs.items():
            self.write(f"code/{path}", snapshot.read(path))
        self.blobs = blobs
        projects = {Path(path).parent for path in snapshot.entries if path.endswith(("pyproject.toml", "setup.py"))}
        roots = (Path("code", project, inner) for project in sorted({Path(), *projects}) for inner in ("src", ""))
        self.roots = [root.as_posix() for root in roots if (self.folder / root).is_dir()]

    def check(self, paths: Sequence[str]) -> dict[str, list[Said]]:
        if not paths:
            return {}
        common = ["check", "--exit-zero", "--output-format=concise", *(f"code/{path}" for path in paths)]
        ty = ["--error=all", "--python=environment", "--python-version=3.14", "--python-platform=linux"]
        ruff = ["--isolated", "--no-cache", "--preview", "--target-version=py314", f"--select={ruff_codes()}"]
        output = run("ty", [*common, *ty, f"--config=environment.root={json.dumps(self.roots)}"], self.folder)
        lines = {path: (self.folder / "code" / path).read_text(errors="replace").split("\n") for path in paths}
        found: dict[str, list[Said]] = {path: [] for path in paths}
        for tool, printed in (("ty", output), ("ruff", run("ruff", [*common, *ruff], self.folder))):
            for path, line, code, message in CONCISE.findall(printed):
                found[path].append(Said(f"{tool}:{code}", path, int(line), message, lines[path][int(line) - 1].strip()))
        return found


def changes(clone: Path, rev: str) -> Iterator[tuple[str, str, list[str]]]:
    """The first-parent commits that change some Python files, newest first, each with its parent and those files."""
    command = ["git", "-C", clone, "log", "--first-parent", "--format=%x00%H", "--name-only", "--no-renames", rev]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for (commit, *names), (parent, *_) in pairwise(entry.splitlines() for entry in log.split("\0")[1:]):
        if 0 < len(paths := [name for name in names if name.endswith(".py")]) <= LARGEST_COMMIT:
            yield parent, commit, paths


def walk(clone: Path, stretch: Sequence[tuple[str, str, list[str]]], scratch: Scratch) -> Iterator[str]:
    """A file's base is what was said of it when it was last checked. Moved code is not new."""
    repository = Repository.find(clone)
    assert repository
    known: dict[tuple[str, str], list[Said]] = {}

    def said_at(commit: str, paths: list[str]) -> list[Said]:
        scratch.move_to(repository.at(commit))
        keys = [(path, scratch.blobs[path]) for path in paths if path in scratch.blobs]
        fresh = scratch.check([key[0] for key in keys if key not in known])
        known.update({(path, scratch.blobs[path]): found for path, found in fresh.items()})
        return [one for key in keys for one in known[key]]

    for parent, commit, paths in stretch:
        old, new = Counter((one.code, one.text) for one in said_at(parent, paths)), []
        for one in said_at(commit, paths):
            old[one.code, one.text] -= 1
            new += [one._asdict()] if old[one.code, one.text] < 0 else []
        yield json.dumps({"commit": commit, "new": new})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stretches", nargs="*", help="OWNER/NAME, with @REV if the stretch ends before HEAD")
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=100, help="in each stretch")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for stretch in args.stretches:
        name, _, rev = stretch.partition("@")
        clone = find_repository(args.repos, name)
        with tempfile.TemporaryDirectory() as folder, (args.out / f"{name.replace('/', '+')}.jsonl").open("a+") as out:
            out.seek(0)
            done = {json.loads(line)["commit"] for line in out}
            left = [one for one in islice(changes(clone, rev or "HEAD"), args.commits) if one[1] not in done]
            for line in walk(clone, left[::-1], Scratch(Path(folder))):
                print(line, file=out, flush=True)
    commits = [json.loads(line) for path in args.out.glob("*.jsonl") for line in path.read_text().splitlines()]
    print(f"{len(commits)} commits")
    for code, count in sorted(Counter(one["code"] for commit in commits for one in commit["new"]).items()):
        print(f"{count:7} {code}")


if __name__ == "__main__":
    main()
