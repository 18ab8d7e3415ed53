#!/usr/bin/env python3
"""Check that each finding of history.json is gone at the commit that fixed the bug: fixed.py --repos DIR

Lines move between the two commits, so findings are compared by fingerprint. The second review runs from the
case's base to the fix, which lets rules that need a change speak too.
"""

import argparse
import json
import sys
from pathlib import Path

from score import Json, covers, locations, matches, review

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--only", default="", help="only cases whose id contains this text")
    args = parser.parse_args()
    found = gone = 0
    for case in json.loads(SUITE.read_text())["cases"]:
        if args.only not in case["id"] or not (before := labelled_places(case, review(case, "reviewer", args.repos))):
            continue
        fixed = case | {"head": case["fixed_by"], "select": sorted(set(before.values()))}
        after = review(fixed, "reviewer", args.repos)["findings"]
        left = [place for finding in after for place in locations(finding) if place["fingerprint"] in before]
        found, gone = found + 1, gone + (not left)
        for place in left:
            print(f"stays   {case['id']}: {before[place['fingerprint']]} {place['path']}:{place['line']}", flush=True)
    print(f"{gone} of the {found} cases found are gone at their fix")
    return 0 if gone == found else 1


if __name__ == "__main__":
    sys.exit(main())
