"""Each event, each reason to stay silent, and the command line."""

import json

import pytest

from reviewer.github.host import take_host
from reviewer.repo.git import Git
from tests.github.pull import DEVICE, LOAD, SAFE_LOAD, WITH_FLAG_RULE
from tests.github.server import NUMBER, REPOSITORY, TOKEN
from tests.support.project import reviewer

NO_COMMIT = "0" * 40


def test_policy_comes_from_the_tip_of_the_base_branch(pull):
    pull.open({}, {"io.py": LOAD, "gpu.py": DEVICE, "reviewer.toml": '[rules]\ntorch-load = "off"\n'})
    pull.move_base({"pyproject.toml": '[tool.reviewer.rules]\nrank-as-device = "off"\n'})
    assert pull.run().status == 1
    assert [state[0] for state in pull.states] == ["io.py"]
    assert "reviewer.toml" in pull.summary.partition("Edits to review policy")[2]


def test_a_pull_requests_own_rules_do_not_run(pull, tmp_path):
    trace = tmp_path / "ran"
    pull.open(WITH_FLAG_RULE, {"house/flag.py": f"open({str(trace)!r}, 'w')\n", "a.txt": "flag one\n"})
    pull.run()
    assert (len(pull.threads), trace.exists()) == (1, False)


@pytest.mark.parametrize(
    ("settings", "state", "reason"),
    [("", {"draft": True}, "draft"), ('mode = "on-request"', {}, "only after"), ("", {"state": "closed"}, "closed")],
)
def test_silence_keeps_the_gate_and_a_command_ends_it(pull, github, settings, state, reason):
    pull.open({"reviewer.toml": f"[github]\n{settings}\n"}, {"io.py": LOAD})
    github.pull |= state
    step = pull.run()
    assert (step.status, pull.writes) == (1, [])
    assert reason in step.annotations[0]
    assert "file=io.py" in step.annotations[1]
    pull.say("/reviewer review")
    assert len(pull.threads) == 1
    assert pull.last_reply.endswith("1 error. The gate fails.\n")


def test_a_required_hook_gates_a_draft_from_a_fork(pull, github):
    pull.open({"reviewer.toml": '[hooks.smoke]\nrun = "false"\nrequired = true\n'}, {"reviewer.toml": None})
    pull.select, github.pull["draft"], github.head_repository = "hook", True, "stranger/trainer"
    step = pull.run()
    assert (step.status, pull.writes) == (1, [])
    assert "hook:smoke" in step.job_summary


def test_drafts_can_be_commented_on(pull, github):
    pull.open({"reviewer.toml": "[github]\ndrafts = true\n"}, {"io.py": LOAD})
    github.pull["draft"] = True
    pull.run()
    assert len(pull.threads) == 1


def test_a_fork_gets_annotations_and_then_a_maintainers_review(pull, github):
    pull.open({}, {"io.py": LOAD})
    github.head_repository, github.may_comment = "stranger/trainer", False
    step = pull.run()
    assert step.status == 1
    assert step.annotations[-1].startswith("::error title=torch-load,file=io.py,line=5,endLine=5::")
    assert "The model step was skipped" in step.job_summary
    assert "/reviewer review" in step.job_summary
    github.may_comment = True
    pull.say("/reviewer review")
    assert pull.states == [("io.py", 5, "open", None)]


def test_a_command_in_a_forks_thread_waits_for_a_run_that_may_write(pull, github):
    pull.open({}, {"io.py": LOAD})
    github.head_repository = "stranger/trainer"
    pull.say("/reviewer review")
    github.may_comment = False
    assert "in the conversation" in pull.say("/reviewer resolve", thread=pull.threads[0]).job_summary
    github.may_comment = True
    pull.say("/reviewer review")
    assert pull.states[0][2] == "silenced"


def test_pre_merge_checks_read_the_current_title(pull, github):
    pull.open({"reviewer.toml": '[checks]\ntitle = "error"\ntitle-pattern = "feat: "\n'}, {"a.py": "A = 1\n"})
    pull.select, old_event = "check", {"pull_request": github.pull_request()}
    assert pull.run().status == 1
    assert "- **Error:**" in pull.summary.partition("<details><summary>About the change as a whole (1)")[0]
    github.pull["title"] = "feat: resume training from a checkpoint"
    assert pull.run(event=old_event).status == 0


def test_a_merge_group_is_gated_without_comments(pull, github):
    pull.open({}, {"io.py": LOAD})
    step = pull.run(
        name="merge_group", event={"merge_group": {"base_sha": github.ref("heads/main"), "head_sha": github.head}}
    )
    assert (step.status, github.requests) == (1, [])
    assert "file=io.py" in step.annotations[0]


@pytest.mark.parametrize(
    ("branch", "before", "after", "errors"),
    [
        ("main", "topic~", "topic", "0"),
        ("topic", "topic~", "topic", "1"),
        ("topic", None, "topic", "1"),
        ("main", None, "topic", "2"),
        ("topic", "topic", None, None),
    ],
    ids=["default-branch", "second-push", "new-branch", "first-push-ever", "deleted"],
)
def test_a_push(pull, branch, before, after, errors):
    pull.open({"old.py": LOAD.replace("path", "file")}, {"io.py": LOAD})
    pull.push({"gpu.py": DEVICE})
    ids = [pull.author.git("rev-parse", name) if name else NO_COMMIT for name in (before, after)]
    event = {"ref": f"refs/heads/{branch}", "before": ids[0], "after": ids[1], "repository": {"default_branch": "main"}}
    step = pull.run(name="push", event=event)
    assert (step.status, step.outputs.get("errors"), pull.writes) == (int(errors in ("1", "2")), errors, [])


def test_a_comment_on_the_diff_cannot_turn_the_check_green(pull):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    assert pull.say("Looks fine to me.", by="stranger", thread=pull.threads[0]).status == 1


def test_json_stays_alone_on_standard_output(pull, github):
    pull.open({}, {"io.py": LOAD})
    github.may_comment = False
    step = pull.run("--format", "json")
    assert step.places == [("torch-load", "io.py", 5)]
    assert step.annotations


def test_a_dry_run_from_a_laptop_prints_and_changes_nothing(pull, github, project, monkeypatch):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    pull.push({"io.py": SAFE_LOAD, "gpu.py": DEVICE})
    github.requests.clear()
    monkeypatch.setenv("GITHUB_SERVER_URL", github.url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    done = project.run("github", "--pr", f"{REPOSITORY}#{NUMBER}", "--dry-run", "--select", pull.select)
    assert (done.status, pull.writes) == (0, [])
    for expected in (
        "would resolve thread",
        "**Fixed**",
        "would POST pulls/7/reviews",
        "on gpu.py:5",
        "- **Warning:**",
    ):
        assert expected in done.out
    assert project.git("count-objects") == "0 objects, 0 kilobytes"


@pytest.mark.parametrize("given", ["GITHUB_SERVER_URL", "GITHUB_API_URL"])
@pytest.mark.parametrize(
    ("server", "api", "graphql"),
    [
        ("https://github.com", "https://api.github.com", "https://api.github.com/graphql"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("https://git.example", "https://git.example/api/v3", "https://git.example/api/graphql"),
    ],
)
def test_one_address_implies_the_others(monkeypatch, given, server, api, graphql):
    monkeypatch.setenv(given, server if given == "GITHUB_SERVER_URL" else api)
    host = take_host(REPOSITORY)
    assert (host.server_url, host.api_url, host.graphql_url) == (server, api, graphql)


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [((), "--pr OWNER/REPO#N"), (("--pr", "7"), "OWNER/REPO#N"), (("--pr", "trainer#7"), "OWNER/REPO")],
)
def test_a_wrong_start_gets_one_line(flags, remedy):
    done = reviewer("github", *flags)
    assert (done.status, len(done.err.splitlines())) == (2, 1)
    assert remedy in done.err


@pytest.mark.parametrize(
    ("name", "event", "remedy"),
    [
        ("schedule", {"schedule": "@daily"}, "run on pull_request"),
        ("pull_request", {"action": "opened"}, "run on pull_request"),
        ("push", {"after": "--upload-pack=x"}, "GITHUB_EVENT_PATH"),
        ("push", [1], "GITHUB_EVENT_PATH"),
    ],
)
def test_an_event_without_a_change_gets_one_line(pull, name, event, remedy):
    step = pull.run(name=name, event=event)
    assert (step.status, len(step.err.splitlines())) == (2, 1)
    assert remedy in step.err


def test_the_report_file_is_an_output(pull, tmp_path):
    pull.open({}, {"io.py": LOAD})
    step = pull.run("--format", "json", "--output", tmp_path / "report.json")
    assert step.outputs["report"] == str(tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["gate"]["passed"] is False


def test_the_temporary_clone_takes_the_servers_kind_of_commit_id(pull, monkeypatch):
    run = Git.run

    def with_another_default(git, *arguments, **more):
        git.environment["GIT_DEFAULT_HASH"] = "sha256"
        return run(git, *arguments, **more)

    monkeypatch.setattr(Git, "run", with_another_default)
    pull.open({}, {"io.py": LOAD})
    assert pull.run().status == 1
