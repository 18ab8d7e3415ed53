import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.engine.catalogue import built_in_rules
from tests.support.project import reviewer
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("diff", "--base", "nope"), "'nope' is not a commit"),
        (("diff", "--base=--output=x"), "is not a commit"),
        (("diff", "--staged", "--head", "HEAD"), "give one of them"),
        (("audit", "--rev", "HEAD~5"), "fetch it first"),
        (("audit", "missing.py"), "missing.py is not in this tree"),
        (("audit", "--select", "torch"), "did you mean `torch-load`?"),
        (("audit", "--config", "absent.toml"), "check the path given to --config"),
        (("audit", "--baseline", "absent.jsonl"), "check the path given to --baseline"),
        (("audit", "--output", "no/such/folder.json"), "create it first"),
        (("audit", "--format", "xml"), "'xml' is not one of"),
        (("audit", "--rev", "HEAD", "--fix"), "use --diff"),
        (("audit", "--unsafe-fixes"), "add --fix"),
        (("audit", "--colour"), "reviewer audit --help"),
        (("rules", "divisible"), "did you mean `divisibility`?"),
    ],
)
def test_wrong_input_is_exit_2_and_one_line(project, arguments, remedy):
    project.commit({"a.py": CLEAN})
    outcome = project.run(*arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert remedy in outcome.err


def test_outside_git(tmp_path):
    assert "use `reviewer audit`" in reviewer("diff", "-C", tmp_path).err
    assert "drop --rev" in reviewer("audit", "-C", tmp_path, "--rev", "HEAD").err
    assert reviewer("audit", "-C", tmp_path / "absent").status == 2


def test_json_has_the_documented_fields(project):
    report = project.audit({"a.py": UNSAFE}, *ONLY_LOADS).report
    assert report["version"] == 1
    assert set(report) >= {"findings", "dismissed", "skipped", "gate"}
    (finding,) = report["findings"]
    expected = {"rule": "torch-load", "severity": "error", "status": "new", "confidence": "certain", "verdict": None}
    assert finding.items() >= (expected | {"path": "a.py", "line": 5, "end_line": 5, "also": [], "cause": None}).items()
    assert set(finding["evidence"][0]) == {"text", "path", "line"}
    assert finding["fix"]["safe"] is False
    assert finding["fix"]["edits"] == [{"path": "a.py", "line": 5, "end_line": 5, "text": CLEAN.splitlines(True)[4]}]


def test_output_flag_writes_the_file_and_nothing_else_is_written(project, tmp_path):
    project.commit({"a.py": UNSAFE})
    outcome = project.run("audit", "--format", "json", "--output", tmp_path / "report.json")
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err == f"Failed: 1 new error. See {tmp_path / 'report.json'}.\n"
    assert json.loads((tmp_path / "report.json").read_text())["findings"]
    assert project.git("status", "--short", "--ignored") == ""


def test_text_shows_source_proof_and_fix_and_keeps_users_text_inert(project):
    project.write({"a.py": "torch.load('[red]x', '\x1b[2J')\n"})
    out = project.run("diff", *ONLY_LOADS).out
    assert "1 | torch.load('[red]x', '\\x1b[2J')" in out
    assert "proof:" in out
    assert "+ torch.load(" in out
    assert "\x1b" not in out


def test_audit_opens_with_an_overview_and_shows_only_the_worst(project):
    project.write({f"recipes/r{n % 2}/m{n}.py": f"torch.load(file_{n})\n" for n in range(14)})
    out = project.run("audit", *ONLY_LOADS).out
    assert out.startswith("Recipe or folder")
    assert out.splitlines()[1].split() == ["recipes/r0", "7", "-", "-", "7"]
    assert "`--fix --unsafe-fixes` mends 14" in out
    assert (out.count("error torch-load"), "10 of the worst, out of 14" in out) == (10, True)
    assert project.run("audit", *ONLY_LOADS, "--all").out.count("error torch-load") == 14


def test_terminal_gets_colour_and_a_progress_bar(project):
    project.write({"a.py": UNSAFE})
    ours, theirs = pty.openpty()
    at_once = (
        "import sys, reviewer.cli.main as m, reviewer.cli.progress as p; p._SECONDS_BEFORE_BAR = 0; sys.exit(m.main())"
    )
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    command = [sys.executable, "-c", at_once, "audit", "-C", project.root, *ONLY_LOADS]
    subprocess.run(command, stdout=theirs, stderr=theirs, env=environment, check=False)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "Reading files" in shown
    assert "\x1b[1;31merror" in shown


def test_rules_lists_every_rule_and_shows_a_manual():
    ids = [rule.id for rule in built_in_rules()]
    assert [line.split()[0] for line in reviewer("rules").out.splitlines()] == ids
    assert [rule["id"] for rule in json.loads(reviewer("rules", "--format", "json").out)["rules"]] == ids
    assert "weights_only" in reviewer("rules", "torch-load").out


def test_demo_finds_the_examples_faults():
    done = subprocess.run([sys.executable, ROOT / "examples" / "demo.py"], capture_output=True, text=True, check=True)
    headings = {line.split()[1] for line in done.stdout.splitlines() if line.startswith(("error ", "warning "))}
    assert headings == {"torch-load", "divisibility", "call-signature", "redundant-override"}


def test_one_rule_does_not_crowd_the_others_out_of_an_audit(project):
    project.write({f"m{n}.py": f"torch.load(file_{n})\n" for n in range(14)} | {"z.yaml": "a: 1\na: 2\n"})
    assert "error duplicate-key" in project.run("audit", "--select", "torch-load,duplicate-key").out
