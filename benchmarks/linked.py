#!/usr/bin/env python3
"""Print the share of each repository's configs and commands that are checked against a program."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

KINDS = ("configs", "commands")


def audit(reviewer: str, clone: Path) -> Any:
    command = [reviewer, "audit", "-C", str(clone), "--rev", "HEAD", "--format", "json"]
    done = subprocess.run(
        [*command, "--select", "config-unknown-key,launch-option"], stdout=subprocess.PIPE, check=False
    )
    if not done.stdout:
        sys.exit(f"{clone} could not be audited")
    return json.loads(done.stdout)


def share(checked: int, total: int) -> str:
    return f"{checked} of {total} ({checked / total:.0%})" if total else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="a folder of clones, each named OWNER+NAME")
    parser.add_argument("--only", default="", help="only the clones with this text in their name")
    parser.add_argument("--show", action="store_true", help="also print what was not checked, and why")
    parser.add_argument("--reviewer", default="reviewer")
    args = parser.parse_args()
    sums = {kind: Counter[str]() for kind in KINDS}
    print("| Repository | Configs | Commands |\n| -- | -- | -- |")
    for folder in sorted(one for one in args.repos.glob("*+*") if args.only in one.name):
        report = audit(args.reviewer, folder / "repo" if (folder / "repo").is_dir() else folder)
        cells = (share(**report["coverage"][kind]) for kind in KINDS)
        print(f"| {folder.name.replace('+', '/')} | {' | '.join(cells)} |", flush=True)
        for kind in KINDS:
            sums[kind].update(report["coverage"][kind])
        for recipe in report["recipes"] if args.show else ():
            if recipe["reason"]:
                print(f"    {recipe['kind']} {recipe['path']}: {recipe['reason']}")
    print(f"| All | {' | '.join(share(sums[kind]['checked'], sums[kind]['total']) for kind in KINDS)} |")


if __name__ == "__main__":
    main()
