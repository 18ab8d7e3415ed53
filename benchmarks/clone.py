#!/usr/bin/env python3
"""Clone the repositories that the cases name, with their pull requests' commits: clone.py DIR"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

SUITES = Path(__file__).with_name("cases")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--host", default="https://github.com", help="the address or folder under which OWNER/NAME is found"
    )
    args = parser.parse_args()
    cases = (case for suite in SUITES.glob("*.json") for case in json.loads(suite.read_text())["cases"])
    names = {case["repo"] for case in cases if "repo" in case}
    for name in sorted(names):
        clone = args.folder / name.replace("/", "+")
        subprocess.run(["git", "init", "--quiet", "--bare", clone], check=True)
        # Some cases are commits of pull requests that were squashed when merged.
        refs = ["+refs/heads/*:refs/heads/*", "+refs/pull/*/head:refs/pull/*/head"]
        fetch = ["git", "--git-dir", clone, "fetch", "--no-tags", f"{args.host}/{name}", *refs]
        if subprocess.run(fetch, check=False).returncode:
            sys.exit(f"{name} could not be fetched; run this again to go on from there")


if __name__ == "__main__":
    main()
