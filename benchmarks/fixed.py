#!/usr/bin/env python3
"""Check that each finding of history.json is gone at the commit that fixed the bug: fixed.py --repos DIR

Lines move between the two commits, so findings are compared by fingerprint. The labelled files are audited at
the fix. For a rule that needs a change, the range from the case's base to the fix is reviewed instead.
"""

import argparse
import json
import sys
from pathlib import Path

from score import Json, RunFailedError, covers, locations, matches, review

from reviewer import ChangeRule
from reviewer.engine.catalogue import built_in_rules

SUITE = Path(__file__).with_name("cases") / "history.json"


def labelled_places(case: Json, report: Json) -> dict[str, str]:
    """The rule of each place that a label names, by fingerprint."""
    return {
        place["fingerprint"]: finding["rule"]
        for label in case["expect"]
        for finding in report["findings"]
        if matches(finding, label)
        for place in locations(finding)
        if covers(place, label)
    }


def findings_at_fix(case: Json, rules: set[str], repos: Path) -> list[Json]:
    fixed = case | {"head": case["fixed_by"], "select": sorted(rules)}
    if not any(isinstance(rule, ChangeRule) and rule.id in rules for rule in built_in_rules()):
        del fixed["base"]
        fixed["paths"] = [label["path"] for label in case["expect"]]
    try:
        findings: list[Json] = review(fixed, "reviewer", repos)["findings"]
    except RunFailedError as error:
        if "is not in this tree" not in str(error):
            raise
        print(f"moved   {case['id']}: the file is no longer at that path", flush=True)
        return []
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--only", default="", help="only cases whose id contains this text")
    args = parser.parse_args()
    found = gone = 0
    for case in json.loads(SUITE.read_text())["cases"]:
        if args.only not in case["id"] or not (before := labelled_places(case, review(case, "reviewer", args.repos))):
            continue
        after = findings_at_fix(case, set(before.values()), args.repos)
        left = [place for finding in after for place in locations(finding) if place["fingerprint"] in before]
        found, gone = found + 1, gone + (not left)
        for place in left:
            print(f"stays   {case['id']}: {before[place['fingerprint']]} {place['path']}:{place['line']}", flush=True)
    print(f"{gone} of the {found} cases found are gone at their fix")
    return 0 if gone == found else 1


if __name__ == "__main__":
    sys.exit(main())
