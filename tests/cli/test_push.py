"""The pre-push hook, as the real pre-commit and the real prek run it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.samples import CLEAN, UNSAFE

SCRIPTS = Path(sys.executable).parent
CONFIG = """
    repos:
      - repo: local
        hooks:
          - id: reviewer
            name: reviewer
            entry: reviewer hook --select torch-load
            language: system
            always_run: true
            stages: [pre-push]
"""
OUR_LOAD = UNSAFE.replace("path", "file")


@pytest.fixture
def runner():
    return "pre-commit"


@pytest.fixture
def branch(project, runner, tmp_path, monkeypatch):
    """A pushed `topic`, beside a local `main` that has since gained a fault."""
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    for variable in ("PRE_COMMIT_HOME", "PREK_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    project.commit({".pre-commit-config.yaml": CONFIG})
    for remote in ("origin", "upstream"):
        project.git("init", "-q", "--bare", tmp_path / remote)
        project.git("remote", "add", remote, tmp_path / remote)
    project.git("switch", "-qc", "topic")
    project.commit({"ours.py": CLEAN})
    project.git("push", "-q", "origin", "main", "topic")
    project.git("switch", "-q", "main")
    project.commit({"theirs.py": UNSAFE})
    project.git("switch", "-q", "topic")
    subprocess.run([SCRIPTS / runner, "install", "--hook-type", "pre-push"], cwd=project.root, check=True)
    return project


def push(project, *arguments):
    """Whether it went through, and the files that the hook named."""
    command = ["git", "push", "--force", "origin", *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=False)
    said = done.stdout + done.stderr
    assert "reviewer..." in said
    return done.returncode == 0, [name for name in ("ours.py", "theirs.py") if f"{name}:5" in said]


@pytest.mark.parametrize("how", ["rebase", "merge"])
@pytest.mark.parametrize(
    ("runner", "remote"), [("pre-commit", "origin"), ("pre-commit", "upstream"), ("prek", "origin")]
)
def test_what_main_has_is_not_new_and_our_own_fault_is(branch, how, remote):
    branch.git("push", "-q", "--no-verify", remote, "main")
    branch.git("branch", "-qD", "main")
    branch.git(how, "-q", f"{remote}/main")
    branch.commit({"ours.py": OUR_LOAD})
    assert push(branch, "topic") == (False, ["ours.py"])
    branch.commit({"ours.py": CLEAN})
    assert push(branch, "topic") == (True, [])


def test_first_push_of_a_branch_that_merged_main(branch):
    branch.git("push", "-q", "--no-verify", "origin", "main")
    branch.git("switch", "-qc", "other", "main^")
    branch.commit({"ours.py": CLEAN, "more.py": CLEAN})
    branch.git("merge", "-q", "main")
    assert push(branch, "other") == (True, [])


def test_a_merge_does_not_bring_back_what_was_pushed_before(branch):
    branch.commit({"ours.py": OUR_LOAD})
    branch.git("push", "-q", "--no-verify", "origin", "main", "topic")
    branch.git("merge", "-q", "main")
    assert push(branch, "topic") == (True, [])


def test_a_local_main_counts_for_other_branches_but_not_for_itself(branch):
    branch.git("rebase", "-q", "main")
    assert push(branch, "topic") == (True, [])
    assert push(branch, "main") == (False, ["theirs.py"])
    assert push(branch, "topic:main") == (False, ["theirs.py"])


def test_a_range_that_is_given_by_hand_is_reviewed_whole(branch):
    branch.git("push", "-q", "--no-verify", "origin", "main")
    branch.git("switch", "-q", "main")
    command = [SCRIPTS / "pre-commit", "run", "--hook-stage", "pre-push", "--from-ref", "main^", "--to-ref", "main"]
    done = subprocess.run(command, cwd=branch.root, capture_output=True, text=True, check=False)
    assert (done.returncode, "theirs.py:5" in done.stdout) == (1, True)
