import subprocess
import sys

import pytest

from tests.model.messages_server import call, submit
from tests.model.scenes import BATCHES, DROPS_A_BATCH, FLOORED, proof, review_floored, skips, verdict

CHECK = "from batches import count_batches\nassert count_batches(5, 2) == 3, 'a batch is lost'\n"


def with_hook(run="python3 check.py", **settings):
    lines = [f"run = {run!r}", 'description = "It counts batches."', *(f"{k} = {v}" for k, v in settings.items())]
    return {"check.py": CHECK, "batches.py": BATCHES, "reviewer.toml": "\n".join(["[hooks.counts]", *lines])}


def review(project, before, *flags, after=None):
    return project.review(before, after or {"batches.py": FLOORED}, "--select", "hook", *flags)


def test_a_required_hook_gates_the_change_with_no_model(project, server, sandbox):
    outcome = review(project, with_hook(required="true"), "--trust-repo")
    (finding,) = outcome.findings
    assert (outcome.status, finding["rule"], finding["path"], server.requests) == (1, "hook:counts", None, [])
    assert finding["message"] == "The required hook `counts` fails. It counts batches."
    assert proof(finding) == ["`python3 check.py` fails with status 1.", "Before this change it passes."]
    assert finding["evidence"][0]["output"].endswith("AssertionError: a batch is lost")


def test_a_change_cannot_rewrite_its_own_hook(project, sandbox):
    after = with_hook("true") | {"batches.py": FLOORED}
    assert review(project, with_hook(required="true"), "--trust-repo", after=after).status == 1


@pytest.mark.parametrize(
    "before",
    [
        with_hook("true", required="true"),
        with_hook(),
        with_hook(required="true", paths='["conf/"]'),
        with_hook(required='true\n[rules]\n"hook:counts" = "off"'),
    ],
    ids=["passes", "not required", "other paths", "switched off"],
)
def test_a_hook_that_has_nothing_to_say(project, sandbox, before):
    assert review(project, before, "--trust-repo").report["gate"] == {"passed": True, "complete": True, "reasons": []}


def test_hooks_do_not_run_without_trust_repo(project, server, sandbox):
    server.script("review", call("run_hook", name="counts"), submit(problems=[]))
    outcome = review(project, with_hook(required="true"), "--ai", "--select", "model")
    assert (outcome.findings, outcome.report["gate"]["reasons"]) == ([], ["hook:counts was not checked"])
    assert skips(outcome, "hook:counts") == ["the repository's hooks run only with --trust-repo"]
    assert server.results("review") == ["there is no tool `run_hook`"]


@pytest.mark.parametrize(
    ("run", "seconds", "why"),
    [
        ("sleep 600", 1, "it was stopped at its limit of 1 s"),
        ("no-such-program", 60, "not found"),
        ("python3 -m no_such_tool", 60, "give --sandbox-python"),
    ],
)
def test_a_required_hook_that_cannot_finish_fails_the_gate(project, sandbox, run, seconds, why):
    outcome = review(project, with_hook(run, required="true", timeout=seconds), "--trust-repo")
    assert (outcome.status, outcome.findings) == (1, [])
    assert why in skips(outcome, "hook:counts")[0]


def test_a_change_that_removes_a_hook_s_program_fails_the_hook(project, sandbox):
    before = with_hook("python3 -m check", required="true")
    before["reviewer.toml"] = f"allow-skipped = true\n{before['reviewer.toml']}"
    outcome = review(project, before, "--trust-repo", after={"check.py": None})
    assert (outcome.status, proof(outcome.findings[0])[-1]) == (1, "Before this change it passes.")


def test_without_a_sandbox_nothing_runs_unconfined(project, no_sandbox, tmp_path):
    outcome = review(project, with_hook(f"touch {tmp_path}/ran", required="true"), "--trust-repo")
    assert (outcome.status, (tmp_path / "ran").exists()) == (1, False)
    assert "the sandbox does not start" in skips(outcome, "hook:counts")[0]


def test_the_model_runs_a_hook_at_base_and_at_head(project, server, sandbox):
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    runs = call("run_hook", name="counts", revision="base") + call("run_hook", name="counts")
    server.script("verify", runs, verdict("confirmed", observations=[1, 2]))
    (finding,) = review_floored(project, "--trust-repo", files=with_hook()).findings
    assert proof(finding) == ["At base the hook `counts` passes.", "At head the hook `counts` fails with status 1."]
    assert "a batch is lost" in server.results("verify")[1]
    assert "`counts` runs `python3 check.py`. It counts batches." in server.requests[0]["system"][0]["text"]


def test_an_audit_runs_required_hooks_without_importing_the_sdk(project, sandbox):
    project.commit(with_hook(required="true") | {"batches.py": FLOORED})
    code = "import sys\nfrom reviewer.cli.main import main\nprint(main(sys.argv[1:]), 'anthropic' in sys.modules)"
    command = [sys.executable, "-c", code, "audit", "--trust-repo", "--select", "hook", "-C", project.root]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith("1 False\n")


@pytest.mark.parametrize(("path", "status"), [("batches.py", 1), ("check.py", 0)])
def test_a_run_limited_to_some_paths_is_gated_by_their_hooks(project, sandbox, path, status):
    files = with_hook(required="true", paths='["batches.py"]') | {"batches.py": FLOORED}
    assert project.audit(files, "--trust-repo", "--select", "hook", project.root / path).status == status
