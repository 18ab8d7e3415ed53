"""ty works in the background, and ends with the run however the run ends."""

import json
import os
import subprocess
import sys

import pytest

from reviewer.tools import ty_runs

BROKEN_CALL = {"a.py": "def f(x):\n    return x\n\n\nf()\n"}
SETTINGS = 'custom-rules = "ours"'
RULE = '''
import os, pathlib, signal, tempfile
from reviewer import RepositoryRule

class Meanwhile(RepositoryRule):
    """Runs after ty has started, and before its answer is read."""

    id = "meanwhile"

    def check(self, tree):
        assert list(pathlib.Path(tempfile.gettempdir()).glob("reviewer-*/ty.toml"))
        ACTION
        return []
'''


def audit_in_a_group_of_its_own(project, scratch, action):
    project.write(BROKEN_CALL | {"reviewer.toml": SETTINGS, "ours/meanwhile.py": RULE.replace("ACTION", action)})
    scratch.mkdir()
    command = [sys.executable, "-m", "reviewer", "audit", "--trust-repo", "--format=json", "-C", project.root]
    with subprocess.Popen(
        [*command, "--select=call-signature,meanwhile,torch-load"],
        env=os.environ | {"TMPDIR": str(scratch), "REVIEWER_DEBUG": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        out, err = process.communicate()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert (list(scratch.iterdir()), err.strip()) == ([], "")
    return process.returncode, out


@pytest.mark.parametrize("action", ["os.killpg(0, signal.SIGINT)", "os.kill(os.getpid(), signal.SIGINT)"])
def test_ctrl_c_leaves_no_process_no_folder_and_no_wrong_answer(project, tmp_path, action):
    assert audit_in_a_group_of_its_own(project, tmp_path / "scratch", action) == (130, "")
    assert project.audit(None, "--select=call-signature").places == [("call-signature", "a.py", 5)]


@pytest.mark.parametrize(
    ("action", "status"),
    [
        ("os.kill(os.getpid(), signal.SIGTERM)", 143),
        ("os.killpg(0, signal.SIGTERM)", 143),
        ("os.killpg(0, signal.SIGHUP)", 129),
    ],
)
def test_termination_leaves_no_process_and_no_copy_of_the_source(project, tmp_path, action, status):
    assert audit_in_a_group_of_its_own(project, tmp_path / "scratch", action) == (status, "")


def test_another_rules_crash_costs_only_its_own_findings(project, tmp_path):
    report = json.loads(audit_in_a_group_of_its_own(project, tmp_path / "scratch", "1 / 0")[1])
    assert [finding["rule"] for finding in report["findings"]] == ["call-signature"]
    assert ["ZeroDivisionError" in item["reason"] for item in report["skipped"]] == [True]


def test_a_failure_reaches_every_rule_that_asks_and_is_not_remembered(project, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    select = "--select=call-signature,undefined-attribute"
    with monkeypatch.context() as patch:
        patch.delenv("REVIEWER_DEBUG")
        patch.setattr(ty_runs, "run", out_of_memory)
        assert len(project.audit(BROKEN_CALL, select).report["skipped"]) == 2
    assert project.audit(None, select).places == [("call-signature", "a.py", 5)]


def test_the_repository_s_own_ty_config_and_environment_have_no_say(project, monkeypatch):
    monkeypatch.setenv("TY_CONFIG_FILE", str(project.root / "ty.toml"))
    monkeypatch.setenv("TY_OUTPUT_FORMAT", "concise")
    files = BROKEN_CALL | {"ty.toml": '[rules]\nall = "ignore"'}
    assert project.audit(files, "--select=call-signature").places == [("call-signature", "a.py", 5)]


def test_a_file_that_crashes_ty_costs_only_that_file(project):
    outcome = project.audit(BROKEN_CALL | {"deep.py": f"x = {'[' * 5000}{']' * 5000}\n"}, "--select=call-signature")
    assert outcome.places == [("call-signature", "a.py", 5)]
    assert {item["path"] for item in outcome.report["skipped"]} == {"deep.py"}
