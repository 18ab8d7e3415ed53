"""A stored case as a pull request. The first release runs this module too, to write what is stored."""

import json
from pathlib import Path

CASES = Path(__file__).parent / "cases"
BASELINE = ".reviewer-baseline.jsonl"
ASSERTIVE = ("--profile", "assertive")
_POLICY = (".toml", ".cfg", ".pre-commit-config.yaml")


def cases_of(rule):
    return json.loads((CASES / f"{rule}.json").read_text())


def as_bytes(files):
    return {path: text if text is None else text.encode() for path, text in files.items()}


def tree_with_baseline(case):
    files = case.get("before", {}) | case["files"] | {BASELINE: "\n".join(case["baseline"]) + "\n"}
    return {path: text.encode() for path, text in files.items() if text is not None}


def open_pull(pull, rule, case):
    """A case with no `before` adds its files to a base that has only their settings."""
    policy = {path: text for path, text in case["files"].items() if path.endswith(_POLICY)}
    pull.open(as_bytes(case.get("before", policy)), as_bytes(case["files"]))
    pull.select = rule
