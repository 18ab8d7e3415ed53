"""action.yml itself, and the workflows that use it."""

import importlib.metadata
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.github.pull import DEVICE, LOAD
from tests.github.server import NUMBER, TOKEN

ROOT = Path(__file__).parents[2]
ACTION = ROOT / "action.yml"
ALERTS = ROOT / "examples/workflows/reviewer-alerts.yml"
WORKFLOWS = sorted((ROOT / "examples/workflows").glob("*.yml"))

WORKFLOW = """
on: [pull_request, issue_comment]
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - run: cp -R "$CHECKOUT/." .
      - id: reviewer
        uses: OWNER/reviewer@v1
        with: {python: "%(python)s", install: false, config: "%(config)s", token-ceiling: 9, sandbox-python: /usr}
      - if: always()
        run: echo "passed=${{ steps.reviewer.outputs.passed }} errors=${{ steps.reviewer.outputs.errors }}"
"""
CACHE_STAND_IN = """
inputs: {path: {}, key: {}, restore-keys: {}}
runs:
  using: composite
  steps:
    - {shell: bash, run: "echo cache-%s-ran"}
"""


@pytest.fixture
def act(pull, github, tmp_path):
    """Runs the workflow on this machine, with no network: the cache action is a stand-in."""
    if not shutil.which("act"):
        pytest.skip("act is not on PATH; .ci/run installs it")
    config = tmp_path / "shared settings.toml"
    files = {
        "project/.github/workflows/review.yml": WORKFLOW % {"python": sys.executable, "config": config},
        config.name: '[rules]\n"*" = "off"\ntorch-load = "error"\nrank-as-device = "warning"\n',
        "action/action.yml": ACTION.read_text(),
        **{f"cache/{step}/action.yml": CACHE_STAND_IN % step for step in ("restore", "save")},
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (pin,) = set(re.findall(r"actions/cache/\w+@(\w+)", ACTION.read_text()))

    def run(name, event):
        (tmp_path / "event.json").write_text(json.dumps(event))
        variables = pull.variables() | {"CHECKOUT": pull.workspace}
        command = [
            *("act", name, "-e", tmp_path / "event.json", "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
            *("--no-cache-server", "--container-daemon-socket", "-", "-s", f"GITHUB_TOKEN={TOKEN}"),
            *("--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
            *("--local-repository", f"OWNER/reviewer@v1={tmp_path / 'action'}"),
            *("--local-repository", f"actions/cache@{pin}={tmp_path / 'cache'}"),
            *(f"--env={variable}={value}" for variable, value in variables.items()),
        ]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        environment |= {"HOME": str(tmp_path), "ACT_DISABLE_VERSION_CHECK": "1"}
        done = subprocess.run(
            command, cwd=tmp_path / "project", env=environment, capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_action_comments_on_the_right_lines_and_imports_nothing_of_the_checkout(act, pull, github):
    traps = dict.fromkeys(("reviewer/__init__.py", "click.py"), "raise SystemExit('imported from the checkout')\n")
    pull.open({"io.py": "import torch\n"}, {"io.py": LOAD, "gpu.py": "\n# Devices.\n" + DEVICE, **traps})
    pull.move_base({"README.md": "Moved on\n"})
    pull.check_out_merge()

    status, log = act("pull_request", {"number": NUMBER, "pull_request": github.pull_request()})

    assert pull.states == [("io.py", 5, "open", None), ("gpu.py", 6, "open", None)], log
    assert status != 0
    for expected in ("| passed=false errors=1", "| cache-restore-ran", "| cache-save-ran"):
        assert expected in log


def test_a_run_that_a_comment_started_never_saves_the_cache(act, pull, github):
    pull.open({}, {"io.py": LOAD})
    comment = github.add_comment("maintainer", "/reviewer review")

    status, log = act("issue_comment", {"comment": comment, "issue": {"number": NUMBER, "pull_request": {}}})

    assert (status, len(pull.threads)) == (0, 1), log
    assert "| cache-restore-ran" in log
    assert "| cache-save-ran" not in log


def test_the_action_does_not_rely_on_input_variables():
    """act sets INPUT_* in composite steps, and GitHub does not."""
    action = yaml.safe_load(ACTION.read_text())
    assert "INPUT_" not in ACTION.read_text()
    assert set(re.findall(r"inputs\.([\w-]+)", ACTION.read_text())) == set(action["inputs"])


@pytest.mark.parametrize(("schema", "files"), [("github-actions", [ACTION]), ("github-workflows", WORKFLOWS)])
def test_schemas(schema, files):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", *files]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_zizmor(tmp_path):
    # Each user pins the actions to commit ids.
    for workflow in WORKFLOWS:
        (tmp_path / workflow.name).write_text(
            re.sub(r"(uses: \S+)@(v\d+)", rf"\1@{'1' * 40} # \2", workflow.read_text())
        )
    command = [
        Path(sys.executable).with_name("zizmor"),
        "--offline",
        "--strict-collection",
        ACTION,
        *tmp_path.glob("*.yml"),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("workflow", [path for path in WORKFLOWS if path != ALERTS], ids=lambda path: path.name)
def test_the_examples_take_turns_and_cannot_push(workflow):
    (job,) = yaml.safe_load(workflow.read_text())["jobs"].values()
    assert job["permissions"] == {"contents": "read", "pull-requests": "write"}
    assert job["concurrency"]["group"].startswith("reviewer-${{ github.event.pull_request.number ||")


def test_the_upload_to_code_scanning_holds_old_findings_too(project, tmp_path):
    (job,) = yaml.safe_load(ALERTS.read_text())["jobs"].values()
    checkout, _, audit, upload = job["steps"]
    assert (checkout["uses"].partition("@")[0], job["permissions"]["security-events"]) == ("actions/checkout", "write")
    project.commit({"old.py": LOAD})
    project.commit({"new.py": "STEPS = 1\n"})
    command = shlex.split(audit["run"].replace("$RUNNER_TEMP", tmp_path.as_posix()))
    assert project.run(*command[1:]).status == 0
    sarif = json.loads(Path(upload["with"]["sarif_file"].replace("${{ runner.temp }}", str(tmp_path))).read_text())
    assert [result["ruleId"] for result in sarif["runs"][0]["results"]] == ["torch-load"]


@pytest.mark.parametrize(
    ("files", "left_out"),
    [(["requirements.txt"], ("anthropic", "httpx2")), (["requirements.txt", "requirements-model.txt"], ())],
)
def test_every_dependency_is_pinned(files, left_out):
    lines = [line for name in files for line in (ROOT / name).read_text().splitlines()]
    pins = {
        canonicalize_name(pin.name): pin for pin in (Requirement(line) for line in lines if not line.startswith("#"))
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    installed = {canonicalize_name(one.name): one for one in importlib.metadata.distributions()}
    wanted += [
        line for name in pins.keys() & installed.keys() - {"setuptools"} for line in installed[name].requires or ()
    ]
    for requirement in map(Requirement, wanted):
        if requirement.name not in left_out and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            (pin,) = pins[canonicalize_name(requirement.name)].specifier
            assert pin.operator == "=="
            assert pin.version in requirement.specifier, requirement
