#!/usr/bin/env python3
"""Check on real commits that a review is the difference of two audits: equivalence.py --repos DIR OWNER/NAME

A review reads only what its change can affect. A finding that the audits add and the review lacks is a fault, and
makes the exit status 1. One that only the review has is listed: it must rest on what the change removed.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from score import find_repository

from reviewer import ChangeRule, Finding
from reviewer.engine.jobs import Options, job_for, opened
from reviewer.engine.pipeline import run
from reviewer.engine.triage.identity import Identity, identity
from reviewer.engine.triage.matching import Known, pairs
from reviewer.repo.diff import compare
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import DebtRule


def occurrences(head: Snapshot, base: Snapshot | None, policy: Snapshot, select: Sequence[str]) -> list[Finding]:
    job = job_for(head, base, policy, Options(profile="assertive", select=select))
    rules = [rule for rule in job.rules if not isinstance(rule, ChangeRule | DebtRule)]
    with opened(replace(job, rules=rules)) as review:
        report = run(review)
    return [item for finding in report.findings if finding.status == "new" for item in finding.occurrences]


def added(older: Sequence[Finding], newer: Sequence[Finding], base: Snapshot, head: Snapshot) -> Counter[Identity]:
    renames = {diff.old_path: diff.path for diff in compare(base, head) if diff.old_path and diff.path}
    known = pairs(newer, list(map(Known.of, older)), renames)
    return Counter(identity(item) for position, item in enumerate(newer) if position not in known)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", help="the repository, as OWNER/NAME")
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--rev", default="HEAD", help="the last commit")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--select", default="", help="only these rules, with commas between")
    args = parser.parse_args()
    repository = Repository.find(find_repository(args.repos, args.name))
    assert repository
    listed = repository.git.ask("rev-list", "--first-parent", "--reverse", f"-{args.commits + 1}", args.rev)
    commits, select = (listed or "").split(), list(filter(None, args.select.split(",")))
    # One policy for all, so that each commit is audited once.
    policy = repository.at(commits[0])
    older = occurrences(policy, None, policy, select)
    totals: Counter[str] = Counter()
    for parent, commit in pairwise(commits):
        base, head = repository.at(parent), repository.at(commit)
        newer = occurrences(head, None, policy, select)
        expected, found = (
            added(older, newer, base, head),
            Counter(map(identity, occurrences(head, base, policy, select))),
        )
        totals["in both"] += (expected & found).total()
        for verdict, keys in (("missed by the review", expected - found), ("only in the review", found - expected)):
            totals[verdict] += keys.total()
            for key in keys:
                print(f"{commit[:10]} {verdict}: {key.rule} {key.path} {key.symbol}", flush=True)
        older = newer
    print(f"{args.name}, {len(commits) - 1} commits: {', '.join(f'{count} {name}' for name, count in totals.items())}")
    return 1 if totals["missed by the review"] else 0


if __name__ == "__main__":
    sys.exit(main())
