"""An old Enterprise Server, a proxy or a stand-in has only part of the API. The bot does what it can."""

import pytest

from tests.github.pull import DEVICE, LOAD, SAFE_LOAD
from tests.github.server import NUMBER

NOT_FOUND = (404, {"message": "Not Found"}, {})


def answering(answer, *endings):
    return lambda request, serve: answer if request.path.endswith(endings) else serve(request)


def play(pull, **how):
    """Open, fix one finding and add another. Nothing is lost, doubled or complained of."""
    pull.open({}, {"io.py": LOAD})
    assert not pull.run(**how).annotations
    pull.push({"io.py": SAFE_LOAD, "gpu.py": DEVICE})
    assert not pull.run(**how).annotations
    assert [state[:3] for state in pull.states] == [("io.py", 5, "closed"), ("gpu.py", 5, "open")]
    assert pull.summary.startswith("### ✅ Passed, ⚠️ with 1 finding to read\n\n1 warning")


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (404, {"message": "Not Found"}),
        (400, {}),
        (502, {}),
        (200, {"errors": ["unknown field"]}),
        (200, {"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": [None]}}}}}),
    ],
)
def test_without_graphql(pull, github, status, body):
    github.login, github.intercept = "team-reviewer[bot]", answering((status, body, {}), "/graphql")
    play(pull)


def test_without_graphql_a_persons_token_knows_its_own_comments(pull, github):
    github.login, github.intercept = "release-account", answering(NOT_FOUND, "/graphql")
    play(pull)


def test_a_server_that_does_not_name_us_does_not_make_a_strangers_marker_ours(pull, github):
    github.intercept = answering(NOT_FOUND, "/graphql", "/user")
    github.add_comment("stranger", '<!-- reviewer:1 {"kind":"reply","to":1,"paused":true} -->')
    play(pull)


@pytest.mark.parametrize(
    ("ending", "answer"),
    [
        ("/files", NOT_FOUND),
        ("/files", (200, [{"filename": "io.py"}], {})),
        (f"/pulls/{NUMBER}", NOT_FOUND),
        (f"/pulls/{NUMBER}", (200, {"number": NUMBER}, {})),
        ("/heads/main", (501, {}, {})),
    ],
)
def test_the_event_and_git_stand_in_for_what_the_server_does_not_say(pull, github, ending, answer):
    github.intercept = answering(answer, ending)
    play(pull)


def test_a_bare_event_is_enough(pull, github):
    pull.open({}, {"io.py": LOAD})
    sides = {"base": {"sha": github.ref("heads/main")}, "head": {"sha": github.head}}
    step = pull.run(event={"number": NUMBER, "pull_request": sides})
    assert (step.status, step.annotations, pull.states) == (1, [], [("io.py", 5, "open", None)])


def test_a_thread_that_cannot_be_edited_holds_up_nothing(pull, github):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    github.intercept = answering(NOT_FOUND, f"/pulls/comments/{pull.threads[0]['id']}")
    pull.push({"io.py": SAFE_LOAD, "gpu.py": DEVICE})
    pull.run()
    assert [state[0] for state in pull.states] == ["io.py", "gpu.py"]


def test_a_push_is_compared_with_the_checkouts_default_branch(pull, github):
    pull.open({}, {"io.py": LOAD})
    pull.author.git("clone", "-q", ".", pull.workspace)
    github.intercept = answering(NOT_FOUND, "/heads/main")
    event = {"ref": "refs/heads/topic", "after": github.head, "repository": {"default_branch": "main"}}
    assert pull.run(name="push", event=event).outputs["errors"] == "1"
