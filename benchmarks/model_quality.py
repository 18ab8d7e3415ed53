#!/usr/bin/env python3
"""Measure the model's precision, recall and tokens on labelled commits. It needs a key, and spends it.

    ANTHROPIC_API_KEY=... benchmarks/model_quality.py --repos DIR [SUITE...] [--only TEXT] [--limit N]

Each commit is reviewed with --ai in the default profile, on an empty cache. The labels name one or a few bugs
in a commit, not all, so each finding that no label covers is printed for you to judge.
Exit status: 0 if the model finished every review, else 1.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from score import Json, RunFailedError, describe, matches, review

SUITES = [Path(__file__).parent / "cases" / "model.json"]
TOKENS = ("calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def judge(case: Json, report: Json) -> Counter[str]:
    """Count one review, printing what a person should read."""
    # The model may name a bug in its own right, whichever rule a label expects.
    bugs, harmless = (
        [{**label, "rules": [*label.get("rules", ["*"]), "model"], "severity": "note"} for label in case.get(key, [])]
        for key in ("expect", "silent")
    )
    new = [finding for finding in report["findings"] if finding["status"] == "new"]
    by_rules = [finding for finding in new if finding["verdict"] is None]
    refuted = [item for item in report["dismissed"] if item["reason"].startswith("refuted")]
    tally = Counter({name: (report["usage"] or {}).get(name, 0) for name in TOKENS})
    tally.update(cases=1, bugs=len(bugs))
    for label in bugs:
        found = any(matches(finding, label) for finding in new)
        tally["found"] += found
        tally["found_by_rules"] += any(matches(finding, label) for finding in by_rules)
        tally["refuted_bugs"] += not found and any(matches(finding, label) for finding in refuted)
    for finding in (finding for finding in new if finding["verdict"] == "confirmed"):
        is_right, is_wrong = (any(matches(finding, label) for label in labels) for labels in (bugs, harmless))
        kind = "right" if is_right else "wrong" if is_wrong else "unlabelled"
        tally[kind] += 1
        print(f"{kind:11} {case['id']}: {describe(finding)}")
    if unfinished := [item["reason"] for item in report["skipped"] if item["rule"] == "model"]:
        tally["incomplete"] += 1
        print(f"incomplete  {case['id']}: {unfinished[0]}")
    return tally


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "0/0"


def summary(tally: Counter[str]) -> str:
    confirmed = tally["right"] + tally["wrong"] + tally["unlabelled"]
    per_case = ", ".join(f"{tally[name] / max(tally['cases'], 1):,.0f} {name.replace('_', ' ')}" for name in TOKENS)
    return "\n".join(
        [
            f"commits: {tally['cases']} reviewed, {tally['incomplete']} of them in part; {tally['failed']} failed",
            f"recall: {share(tally['found'], tally['bugs'])}; "
            f"by the rules alone {share(tally['found_by_rules'], tally['bugs'])}",
            f"labelled bugs that the model refuted: {tally['refuted_bugs']}",
            f"precision of what the model confirmed: {share(tally['right'], confirmed)} on a labelled bug, "
            f"{tally['wrong']} labelled wrong, {tally['unlabelled']} to judge",
            f"for each commit: {per_case}",
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", type=Path, nargs="*", default=SUITES, help="by default, model.json")
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--reviewer", default="reviewer", help="the executable to run")
    parser.add_argument("--only", default="", help="only cases whose id contains this text")
    parser.add_argument("--limit", type=int, help="review at most this many commits")
    parser.add_argument("--model", help="a model id in place of the default")
    args = parser.parse_args()
    if not os.environ.get("ANTHROPIC_API_KEY"):
        parser.error("set ANTHROPIC_API_KEY")

    cases = [case for suite in args.suites for case in json.loads(suite.read_text())["cases"]]
    tally: Counter[str] = Counter()
    for case in [case for case in cases if "base" in case and args.only in case["id"]][: args.limit]:
        case["profile"] = "chill"
        if "select" in case:
            case["select"].append("model")
        if args.model:
            case["config"] = f"model.id = {json.dumps(args.model)}\n{case.get('config', '')}"
        with tempfile.TemporaryDirectory() as cache:
            os.environ["REVIEWER_CACHE_DIR"] = cache
            try:
                tally += judge(case, review(case, args.reviewer, args.repos, "--ai"))
            except RunFailedError as error:
                tally["failed"] += 1
                print(f"failed      {case['id']}: {error}")
    print(summary(tally))
    return 0 if tally["cases"] and not (tally["failed"] or tally["incomplete"]) else 1


if __name__ == "__main__":
    sys.exit(main())
