"""A copy of the product whose messages are reworded gives the identities that the first release gave."""

import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.released.scene import ASSERTIVE, cases_of, tree_with_baseline

ROOT = Path(__file__).parents[2]
SMALL_WORDS = re.compile(r"(?<![^ ])(with|without|and|to|of|has|out|the|its|differs|mentions?)(?=[ :])")


def reword(file):
    tree = ast.parse(file.read_bytes())
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        for node in ast.walk(function):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                node.value = SMALL_WORDS.sub(lambda word: word[0].upper(), node.value)
    file.write_text(ast.unparse(tree), "utf-8")


def statuses(findings):
    return {place["fingerprint"]: one["status"] for one in findings for place in (one, *one["also"])}


@pytest.fixture(scope="module")
def reworded(tmp_path_factory):
    package = tmp_path_factory.mktemp("reworded") / "reviewer"
    for name, target in (("reviewer", package), ("rules", package / "rules"), ("templates", package / "templates")):
        shutil.copytree(ROOT / name, target)
    for file in [*(package / "rules").rglob("*.py"), package / "core/wording.py"]:
        reword(file)
    return package.parent


@pytest.mark.parametrize(
    ("rule", "number"),
    [
        ("call-signature", -1),
        ("copy-drift", 3),
        ("copy-drift", -1),
        ("docstring-signature", 0),
        ("duplicate-helper", -1),
        ("recipe-layout", -1),
        ("unresolved-import", -1),
    ],
)
def test_rewording_voids_no_entry(project, reworded, rule, number):
    project.write(tree_with_baseline(cases_of(rule)[number]))
    flags = ["--select", f"{rule},stale-baseline", *ASSERTIVE]
    command = [sys.executable, "-m", "reviewer", "audit", "-C", project.root, "--format", "json", *flags]
    done = subprocess.run(command, cwd=reworded, capture_output=True, check=False)
    usual, found = project.audit({}, *flags).findings, json.loads(done.stdout)["findings"]
    assert found != usual
    assert statuses(found) == statuses(usual)
    assert "existing" in statuses(found).values()
