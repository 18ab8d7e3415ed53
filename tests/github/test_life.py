"""A pull request from opening to merging."""

import pytest

from reviewer.github.payloads import ChangedFile, Comment, PullRequest
from tests.github.pull import DEVICE, LOAD, SAFE_LOAD, WITH_FLAG_RULE
from tests.github.schemas import check_requests
from tests.github.server import BOT


def play(pull, github):
    pull.open({"README.md": "Trainer\n"}, {"io.py": LOAD, "gpu.py": DEVICE})

    opened = pull.run()
    assert opened.status == 1
    assert pull.states == [("io.py", 5, "open", None), ("gpu.py", 5, "open", None)]
    assert [review["commit_id"] for review in github.reviews] == [github.head]
    assert "```suggestion\n    return torch.load(path, weights_only=True)\n```" in pull.threads[0]["body"]
    assert pull.summary.startswith(f"### ❌ Failed: 1 new error\n\n1 error, 1 warning at [`{github.head[:7]}`]")
    assert pull.threads[0]["html_url"] in pull.summary
    assert not opened.annotations

    written = len(pull.writes)
    assert pull.run().status == 1
    assert len(pull.writes) == written

    pull.push({"io.py": "# Checkpoints.\n\n" + LOAD, "eval.py": LOAD.replace("path", "file")})
    pull.run()
    assert [state[:2] for state in pull.states] == [("io.py", 5), ("gpu.py", 5), ("eval.py", 5)]
    assert "2 errors, 1 warning" in pull.summary

    github.add_comment("author", "Will do.", pull.threads[0])
    pull.push({"io.py": SAFE_LOAD})
    pull.run()
    assert [state[2:] for state in pull.states] == [("closed", BOT), ("open", None), ("open", None)]
    assert "**Fixed**" in pull.threads[0]["body"]
    assert github.inline[-1]["body"] == "Will do."

    before = [dict(comment) for comment in github.inline]
    pull.move_base({"README.md": "Trainer, moved on\n"})
    pull.author.git("rebase", "-q", "main")
    pull.author.git("mv", "gpu.py", "devices.py")
    pull.author.git("commit", "-q", "--amend", "--no-edit")
    pull.push()
    pull.run()
    assert github.inline == before
    assert github.head[:7] in pull.summary

    assert pull.say("/reviewer ignore we wrote this file ourselves", thread=pull.threads[2]).status == 1
    assert pull.states[2][2:] == ("silenced", BOT)
    assert "# reviewer: ignore[torch-load] we wrote this file ourselves" in pull.last_reply
    assert "The gate still fails" in pull.last_reply
    assert pull.run().status == 1
    assert "it blocks until it is fixed or waived" in pull.summary

    assert pull.say("/reviewer pause").status == 0
    summary = pull.summary
    pull.push({"io.py": LOAD})
    paused = pull.run()
    assert (paused.status, pull.summary, pull.states[0][2]) == (1, summary, "closed")
    assert any("file=io.py,line=5" in line for line in paused.annotations)

    pull.say("/reviewer resume")
    assert pull.states[0][2:] == ("open", None)
    assert "Fixed" not in pull.threads[0]["body"]
    assert pull.last_reply.startswith("Resumed")

    pull.say("/reviewer resolve")
    assert [state[2:] for state in pull.states] == [("silenced", BOT)] * 3

    waived = LOAD.replace("path", "file").replace("(file)\n", "(file)  # reviewer: ignore[torch-load] ours\n")
    pull.push({"io.py": SAFE_LOAD, "eval.py": waived, "devices.py": None})
    assert pull.run().status == 0
    assert pull.summary.startswith("### ✅ Passed\n\nNo new findings")
    assert "The change waives torch-load: ours" in pull.summary
    assert (len(pull.threads), len(github.reviews)) == (3, 2)


def test_open_rerun_push_fix_rebase_and_commands(pull, github):
    play(pull, github)


def test_every_request_fits_githubs_published_schemas(pull, github, schemas):
    def reject_the_first_review(request, serve):
        if request.path.endswith("/reviews"):
            github.intercept = None
            return 422, {"message": "Unprocessable Entity"}, {}
        return serve(request)

    play(pull, github)
    github.login, github.intercept = "team-reviewer[bot]", reject_the_first_review
    pull.push({"late.py": LOAD.replace("load(path)", "load(\n        path + '.pt',\n    )")})
    pull.run()
    pull.run()

    assert check_requests(github.requests, schemas) == {
        "repos/get-collaborator-permission-level",
        "git/get-ref",
        "issues/create-comment",
        "issues/list-comments",
        "issues/update-comment",
        "pulls/create-reply-for-review-comment",
        "pulls/create-review",
        "pulls/create-review-comment",
        "pulls/get",
        "pulls/list-files",
        "pulls/list-review-comments",
        "pulls/update-review-comment",
        "repository",
        "resolveReviewThread",
        "unresolveReviewThread",
        "viewer",
    }


@pytest.mark.parametrize(
    ("shape", "component"),
    [(PullRequest, "pull-request"), (Comment, "pull-request-review-comment"), (ChangedFile, "diff-entry")],
)
def test_every_field_that_we_read_is_in_githubs_schema(schemas, shape, component):
    assert set(shape.__struct_fields__) <= set(schemas[0]["components"]["schemas"][component]["properties"])


def test_a_small_clean_change_gets_a_few_lines_and_no_review(pull, github):
    pull.open({"io.py": LOAD}, {"gpu.py": "def pin():\n    pass\n"})
    step = pull.run()
    assert (step.status, github.reviews, github.inline) == (0, [], [])
    assert len([line for line in pull.summary.splitlines() if line]) <= 9
    assert "Added `pin`" in pull.summary
    assert step.outputs == {
        "passed": "true", "complete": "true", "commit": github.head,
        "errors": "0", "warnings": "0", "notes": "0", "report": "",
    }  # fmt: skip


def test_a_violation_in_the_second_push_is_flagged(pull):
    pull.open({}, {"io.py": SAFE_LOAD})
    assert pull.run().status == 0
    pull.push({"io.py": LOAD})
    assert pull.run().status == 1
    assert pull.states == [("io.py", 5, "open", None)]


def test_an_amended_commit_with_the_same_dates_is_reviewed_by_content(pull, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2024-01-01T00:00:00Z")
    pull.open({}, {"io.py": LOAD})
    pull.run()
    pull.author.write({"io.py": SAFE_LOAD, "gpu.py": DEVICE})
    pull.author.git("add", "-A")
    pull.author.git("commit", "-q", "--amend", "--no-edit")
    pull.push()
    pull.run()
    assert pull.states == [("io.py", 5, "closed", BOT), ("gpu.py", 5, "open", None)]


def test_a_fixed_thread_is_marked_where_the_token_cannot_resolve_it(pull, github):
    github.may_resolve = False
    pull.open({}, {"io.py": LOAD})
    pull.run()
    pull.push({"io.py": SAFE_LOAD})
    step = pull.run()
    assert (step.status, step.annotations, pull.states) == (0, [], [("io.py", 5, "closed", None)])
    assert f"**Fixed** as of [`{github.head[:7]}`]" in pull.threads[0]["body"]


def test_a_waived_finding_is_not_called_fixed(pull):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    pull.push({"io.py": LOAD.replace("(path)\n", "(path)  # reviewer: ignore[torch-load] our own file\n")})
    pull.run()
    assert "**Dismissed**" in pull.threads[0]["body"]
    assert "our own file" in pull.threads[0]["body"]


def test_a_thread_that_a_person_resolved_stays_quiet_and_the_gate_does_not(pull, github):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    github.resolvers[pull.threads[0]["id"]] = "author"
    for text in ("\n\n# Moved.\n" + LOAD, SAFE_LOAD, LOAD):
        pull.push({"io.py": text})
        assert pull.run().status == int(text != SAFE_LOAD)
        assert [state[3] for state in pull.states] == ["author"]


def test_a_thread_closes_only_when_all_its_places_are_gone(pull):
    pull.open({}, {"a.py": LOAD, "b.py": LOAD})
    pull.run()
    assert "Also at [`b.py:5`]" in pull.threads[0]["body"]
    pull.push({"a.py": SAFE_LOAD})
    pull.run()
    assert pull.states == [("a.py", 5, "open", None)]
    pull.push({"b.py": SAFE_LOAD})
    pull.run()
    assert pull.states == [("a.py", 5, "closed", BOT)]


def test_a_later_copy_gets_a_comment_that_repeats_nothing(pull):
    pull.open({}, {"a.py": LOAD})
    pull.run()
    pull.push({"b.py": LOAD})
    pull.run()
    assert [state[0] for state in pull.states] == ["a.py", "b.py"]
    assert "a.py" not in pull.threads[1]["body"]


def test_a_thread_stays_open_if_its_rule_did_not_run_on_its_file(pull):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    pull.push({"io.py": LOAD + "def broken(:\n"})
    assert pull.run().outputs["complete"] == "false"
    assert "was not checked" in pull.summary
    pull.push({"io.py": LOAD})
    pull.select = "rank-as-device"
    pull.run()
    assert pull.states == [("io.py", 5, "open", None)]


def test_a_suspicion_that_the_profile_hides_is_not_fixed(pull):
    pull.open(WITH_FLAG_RULE, {"a.txt": "flag one suspected=yes\n"})
    pull.run()
    assert pull.states == []
    pull.say("/reviewer full review")
    assert "unverified" in pull.threads[0]["body"]
    pull.run()
    assert pull.states == [("a.txt", 1, "open", None)]


def test_the_worst_findings_get_the_inline_comments_and_a_rerun_adds_none(pull):
    settings = {"reviewer.toml": WITH_FLAG_RULE["reviewer.toml"] + "[github]\nmax-comments = 2\n"}
    pull.open(
        WITH_FLAG_RULE | settings, {"a.txt": "flag one\nflag two\nflag three level=error\nflag four level=note\n"}
    )
    for _ in range(2):
        pull.run()
        assert [state[1] for state in pull.states] == [3, 1]
    assert "two is flagged" in pull.summary.partition("<details")[0]
    assert "two is flagged" in pull.summary.partition("More findings in the diff (1)")[2]
    assert "four is flagged" in pull.summary.partition("Notes (1)")[2]
    pull.say("/reviewer full review")
    assert [state[1] for state in pull.states] == [3, 1, 2]


def test_a_guard_above_the_flagged_line_resolves_its_thread_on_a_run_with_no_findings(pull, github):
    split = "    size = seq_len // chunks\n    return [tokens[i * size : (i + 1) * size] for i in range(chunks)]\n"
    head, guard = "def split(tokens, seq_len, chunks):\n", "    assert seq_len % chunks == 0\n"
    pull.open({}, {"split.py": head + split})
    pull.select = "divisibility"
    pull.run("--profile", "assertive")
    assert pull.states == [("split.py", 2, "open", None)]
    github.add_comment("author", "Good catch.", pull.threads[0])
    pull.push({"split.py": head + guard + split})
    pull.run("--profile", "assertive")
    assert "No new findings" in pull.summary
    assert (pull.states, github.inline[-1]["body"]) == ([("split.py", 2, "closed", BOT)], "Good catch.")
