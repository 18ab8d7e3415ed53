"""A runner obeys `##[` anywhere in a line and `::` at its start, so reviewed text must print as neither."""

import json
import subprocess

import pytest

from tests.support.samples import ONLY_LOADS, UNSAFE

LOUD = {
    "a.py": UNSAFE.replace("load(path)", "load(path)  # ##[error]boom") + 'NOTE = """\n::error::boom\n"""\n',
    "::warning::##[group].py": UNSAFE.replace("path", "file"),
}


@pytest.fixture(autouse=True)
def on_a_runner(monkeypatch, isolated_environment):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")


def commands_in(outcome):
    return [line for line in (outcome.out + outcome.err).splitlines() if "##[" in line or line.lstrip()[:2] == "::"]


@pytest.mark.parametrize("name", ["text", "json", "sarif", "markdown", "html"])
def test_no_format_prints_a_command(project, name):
    project.commit()
    project.write(LOUD)
    for command in ("audit", "diff"):
        outcome = project.run(command, "--format", name, *ONLY_LOADS)
        assert (outcome.status, "boom" in outcome.out, commands_in(outcome)) == (1, True, [])


def test_annotations_hold_only_our_own_commands(project):
    project.write(LOUD)
    printed = project.run("audit", "--format", "github", *ONLY_LOADS).out
    assert [line.partition(" ")[0] for line in printed.splitlines()] == ["::error", "::error"]
    assert "##[" not in printed


def test_json_keeps_its_meaning(project):
    findings = project.audit(LOUD, *ONLY_LOADS).findings
    assert sorted(finding["path"] for finding in findings) == sorted(LOUD)
    assert "##[error]boom" in json.dumps(findings)


def test_a_patch_is_fenced_off_and_still_applies(project):
    project.write(LOUD)
    patch = project.run("audit", "--diff", "--unsafe-fixes", *ONLY_LOADS).out
    first, *_, last = patch.splitlines()
    assert (first.startswith("::stop-commands::"), last) == (True, f"::{first.rpartition(':')[2]}::")
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    assert "weights_only=True)  # ##[error]boom" in (project.root / "a.py").read_text()


def test_errors_and_config_listings_print_no_command(project):
    project.write({"run.yaml": 'name: "##[error]boom"\n'})
    listed = project.run("config", "show", "run.yaml")
    project.write({"reviewer.toml": '"##[error]boom" = 1\n'})
    for outcome in (listed, project.run("audit")):
        assert ("boom" in outcome.out + outcome.err, commands_in(outcome)) == (True, [])
