#!/usr/bin/env python3
"""Plant ordinary mistakes at random places in real repositories, and count how many a default review reports.

    plant.py benchmarks/cases/planted.json --repos DIR [--only REPO] [--kind KIND] [--seed N] [--rounds N] [--show]

A round is one commit with a few bugs of each kind, no two in a file. Every seed gives new places.
Exit status: 0 if the suite's targets hold, else 1.
"""

import argparse
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from corpus import Corpus, git
from kinds import KINDS, Bug
from score import WIDEST_SPAN, Json, find_repository, review

EACH_ROUND = 3
# These fire on any edit to a copied or formatted line, whether or not it is a bug.
BESIDE_THE_POINT = re.compile(
    r"ruff:(format|[EWDIN]\d|UP)|pydocstyle|docstring-|duplicate-helper|missed-copy|copy-drift"
)


def draw(candidates: dict[str, list[Bug]], chance: random.Random) -> list[tuple[str, Bug]]:
    drawn: list[tuple[str, Bug]] = []
    for kind, bugs in sorted(candidates.items(), key=lambda item: len(item[1])):
        taken = 0
        for bug in chance.sample(bugs, len(bugs)):
            if taken < EACH_ROUND and not any(clash(bug, other) for _, other in drawn):
                drawn.append((kind, bug))
                bugs.remove(bug)
                taken += 1
    return drawn


def clash(one: Bug, other: Bug) -> bool:
    return one.file is other.file or bool(one.name and one.name == other.name) or bool({*one.places} & {*other.places})


def commit(repo: Path, base: str, bugs: list[Bug]) -> str:
    env = os.environ | {"GIT_INDEX_FILE": str(repo / "planting")}
    git(repo, "read-tree", base, env=env)
    for bug in bugs:
        data = bug.file.data[: bug.span[0]] + bug.text.encode() + bug.file.data[bug.span[1] :]
        blob = git(repo, "hash-object", "-w", "--stdin", given=data).decode().strip()
        git(repo, "update-index", "--cacheinfo", "100644", blob, bug.file.path, env=env)
    tree = git(repo, "write-tree", "--missing-ok", env=env).decode().strip()
    author = ("-c", "user.name=Planted", "-c", "user.email=planted@example.invalid")
    return git(repo, *author, "commit-tree", tree, "-p", base, "-m", "Edit").decode().strip()


def reports(finding: Json, bug: Bug) -> bool:
    if finding["status"] != "new" or finding["severity"] == "note" or BESIDE_THE_POINT.match(finding["rule"]):
        return False
    spans = [finding, *finding["also"], *filter(None, [finding.get("cause")])]
    places = (*bug.places, bug.file.place_of(bug.span[0]))
    return bool(bug.name and bug.name in finding["message"]) or any(
        span["path"] == place.path
        and span["line"] <= place.last
        and place.first <= min(span.get("end_line") or span["line"], span["line"] + WIDEST_SPAN)
        for span in spans
        for place in places
    )


def describe(bug: Bug) -> str:
    start, end = bug.span
    line = bug.file.place_of(start).first
    before = bug.file.data[bug.file.starts[line - 1] : start].decode().lstrip()
    after = bug.file.data[end:].split(b"\n")[0].decode()
    return f"{bug.file.path}:{line} {before}[{bug.file.data[start:end].decode()} -> {bug.text}]{after}".replace(
        "\n", " "
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--repos", type=Path, default=os.environ.get("CASE_REPOS"), help="or set CASE_REPOS")
    parser.add_argument("--reviewer", default="reviewer", help="the executable to run")
    parser.add_argument("--only", default="", help="only repositories whose name contains this text")
    parser.add_argument("--kind", action="append", choices=KINDS, help="only this kind; may be repeated")
    parser.add_argument("--select", default="", help="run only these rules, with commas between")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--show", action="store_true", help="print the bugs that were found too")
    args = parser.parse_args()
    if args.repos is None:
        parser.error("give --repos or set CASE_REPOS")

    suite = json.loads(args.suite.read_text())
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for case in (case for case in suite["cases"] if args.only in case["repo"]):
        with tempfile.TemporaryDirectory() as scratch:
            repo = Path(scratch, case["repo"].split("/")[1])
            git(find_repository(args.repos, case["repo"]), "clone", "-q", "--bare", "--shared", ".", str(repo))
            corpus, chance = Corpus(repo, case["head"]), random.Random(args.seed + case["repo"])
            candidates = {kind: list(KINDS[kind](corpus)) for kind in args.kind or KINDS}
            for _ in range(args.rounds):
                drawn = draw(candidates, chance)
                head = commit(repo, case["head"], [bug for _, bug in drawn])
                flags = ["--select", args.select] if args.select else []
                report = review({**case, "base": case["head"], "head": head}, args.reviewer, Path(scratch), *flags)
                for kind, bug in drawn:
                    rule = next((one["rule"] for one in report["findings"] if reports(one, bug)), None)
                    planted[kind] += 1
                    found[kind] += bool(rule)
                    if args.show or not rule:
                        print(f"{rule or 'missed'}  {kind} {case['repo']} {describe(bug)}"[:260], flush=True)

    for kind in sorted(planted):
        print(f"{kind:20} {found[kind]:4}/{planted[kind]}")
    targets, recall = suite["targets"], found.total() / max(planted.total(), 1)
    weak = sorted(kind for kind in planted if found[kind] < targets["each_kind"] * planted[kind])
    print(
        f"{args.suite.stem}: found {found.total()}/{planted.total()}; recall {recall:.2f} "
        f"(target {targets['recall']}); "
        f"{len(weak)} of {len(planted)} kinds under {targets['each_kind']}"
    )
    return 0 if recall >= targets["recall"] and not weak else 1


if __name__ == "__main__":
    sys.exit(main())
