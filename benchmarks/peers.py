#!/usr/bin/env python3
"""ty, ruff, bandit and torchfix on the same commits as the suites: peers.py [SUITE...] --repos DIR

Each tool runs with its default rules on the Python files that a commit changed, at base and at head. A
diagnostic is new if its file has more of that code and source line at head. Where a bug is labelled it also sees
that file, and any new diagnostic on the labelled lines counts, whatever it says. ty can import the rest of the tree,
but none of the project's dependencies.
"""

import argparse
import ast
import json
import re
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from score import Json, covers, find_repository

from reviewer.repo.diff import compare
from reviewer.repo.repository import Repository
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import Snapshot

SUITES = Path(__file__).with_name("cases")
BANDIT_LINE = "{relpath}:{line}:0: {test_id}"
COMMANDS = {
    "ty": ["ty", "check", "--output-format", "concise"],
    "ruff": ["ruff", "check", "--isolated", "--no-cache", "--output-format", "concise", "."],
    "bandit": ["bandit", "--quiet", "--recursive", "--format", "custom", "--msg-template", BANDIT_LINE, "."],
    "torchfix": ["torchfix", "--jobs", "2", "."],
}
DIAGNOSTIC = re.compile(r"^(?:\./)?(?P<path>[^:\n]+\.py):(?P<line>\d+):\d+: (?:\w+\[)?(?P<code>[\w-]+)", re.MULTILINE)


class Diagnostic(NamedTuple):
    path: str
    code: str
    text: bytes
    line: int


def diagnostics(tool: str, snapshot: Snapshot, paths: set[str]) -> list[Diagnostic]:
    command, copied = COMMANDS[tool], paths
    if tool == "ty":
        copied = {path for path in snapshot.entries if path.endswith((".py", ".pyi"))}
        if not paths & copied:
            return []
        command = [*command, *sorted(paths & copied)]
    with scratch_copy(snapshot, copied) as root:
        output = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout
        found = []
        for match in DIAGNOSTIC.finditer(output):
            path, line = (root / match["path"]).relative_to(root).as_posix(), int(match["line"])
            text = b"".join(snapshot.read(path).split(b"\n")[line - 1 : line]).strip()
            found.append(Diagnostic(path, match["code"], text, line))
        return found


def without_shared_functions(side: Snapshot, other: Snapshot, paths: set[str]) -> Snapshot:
    """Blank the functions that both sides have. torchfix is slow, and judges each expression on its own."""
    files = {}
    for path in paths:
        with suppress(SyntaxError, ValueError):
            lines, theirs = side.read(path).split(b"\n") if path in side and path in other else [], other.get(path)
            for node in ast.walk(ast.parse(b"\n".join(lines))):
                if isinstance(node, ast.FunctionDef) and theirs and node.body[0].lineno > node.lineno:
                    span = slice(node.lineno - 1, node.end_lineno)
                    if lines[span][0] and b"\n".join([*lines[span], b"\n"]) in theirs + b"\n":
                        lines[span] = [b" " * node.col_offset + b"def _(): pass", *[b""] * (len(lines[span]) - 1)]
                        files[path] = b"\n".join(lines)
    return side.overlay(files)


def new_diagnostics(tool: str, case: Json, repos: Path) -> list[Diagnostic]:
    repository = Repository.find(find_repository(repos, case["repo"]))
    assert repository
    base, head = repository.at(repository.merge_base(case["base"], case["head"])), repository.at(case["head"])
    diffs = compare(base, head)
    renames = {diff.old_path: diff.path for diff in diffs}
    wanted = {*renames, *(diff.path for diff in diffs), *(one["path"] for one in case.get("expect", []))}
    paths = {path for path in wanted if path and path.endswith(".py")}
    if tool == "torchfix":
        base, head = without_shared_functions(base, head, paths), without_shared_functions(head, base, paths)
    at_head = diagnostics(tool, head, paths) if paths else []
    at_base = diagnostics(tool, base, paths) if at_head else []
    repository.git.close()
    older = Counter((renames.get(one.path, one.path), one.code, one.text) for one in at_base)
    new = []
    for one in at_head:
        older[one[:3]] -= 1
        if older[one[:3]] < 0:
            new.append(one)
    return new


def measure(tool: str, suite: Path, repos: Path) -> str:
    cases = json.loads(suite.read_text())["cases"]
    found = places = kinds = 0
    for case in cases:
        new, labels = new_diagnostics(tool, case, repos), case.get("expect", [])
        places, kinds = places + len(new), kinds + len({one.code for one in new})
        if hits := {one.code for one in new if any(covers(one._asdict(), label) for label in labels)}:
            found += 1
            print(f"found   {tool} {case['id']}: {', '.join(sorted(hits))}", flush=True)
    bugs = sum("expect" in case for case in cases)
    recall = f"on the labelled lines of {found}/{bugs} bugs; " if bugs else ""
    noise = f"{places / len(cases):.2f} new diagnostics, or {kinds / len(cases):.2f} grouped by code"
    return f"{tool}, {suite.stem}: {recall}for each commit {noise}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    defaults = [SUITES / f"{name}.json" for name in ("sampled", "history", "merged")]
    parser.add_argument("suites", type=Path, nargs="*", default=defaults)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--tool", choices=COMMANDS, action="append", help="only this tool")
    args = parser.parse_args()
    for tool in args.tool or COMMANDS:
        for suite in args.suites:
            print(measure(tool, suite, args.repos), flush=True)


if __name__ == "__main__":
    main()
