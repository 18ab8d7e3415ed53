"""Whatever GitHub answers, no finding is lost and none is doubled."""

import copy
import random
import re

import pytest

from reviewer.github.client import Client
from tests.github.pull import DEVICE, LOAD, SAFE_LOAD, WITH_FLAG_RULE
from tests.github.server import TOKEN

LIMITED = {"message": "You have exceeded a secondary rate limit."}


def fails_after_storing(request, serve):
    serve(request)
    return 502, {"message": "Bad Gateway"}, {}


def hangs_up_after_storing(request, serve):
    serve(request)


def rejects(request, serve):
    return 422, {"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}, {}


FAULTS = [
    fails_after_storing,
    hangs_up_after_storing,
    lambda request, serve: (503, {"message": "Service Unavailable"}, {}),
    lambda request, serve: (403, LIMITED, {"Retry-After": 5}),
    lambda request, serve: (429, LIMITED, {"Retry-After": 3600}),
    lambda request, serve: (422, {"message": "Unprocessable Entity", "errors": ["was submitted too quickly"]}, {}),
]


def only(verb, ending, fault, times=1):
    """An interceptor that applies a fault to the first requests of one kind."""
    left = [fault] * times

    def intercept(request, serve):
        is_hit = left and request.verb == verb and request.path.endswith(ending)
        return left.pop()(request, serve) if is_hit else serve(request)

    return intercept


def said(github):
    """The conversation, less the ids that the server gave out."""
    return sorted(
        (comment.get("path", ""), re.sub(r"#c\d+", "", comment["body"]), github.resolvers.get(comment["id"]) or "")
        for comment in [*github.comments, *github.inline]
    )


@pytest.mark.parametrize("killed", [False, True], ids=["fault", "killed"])
def test_a_fault_at_any_request_ends_in_the_same_comments(pull, github, monkeypatch, killed):
    pull.open({}, {"io.py": LOAD, "gpu.py": DEVICE})
    pull.run()
    pull.push({"io.py": SAFE_LOAD, "eval.py": LOAD.replace("path", "file")})
    github.add_comment("maintainer", "/reviewer ignore one node only", pull.threads[1])
    github.add_comment("maintainer", "/reviewer review")
    pull.author.git("clone", "-q", ".", pull.workspace)
    start = copy.deepcopy((github.comments, github.inline, github.resolvers))
    github.requests.clear()
    pull.run()
    expected, requests = said(github), list(github.requests)
    assert len(pull.writes) == 8
    chooser, send = random.Random(4), Client._send_once

    def send_and_die(*arguments):
        answer = send(*arguments)
        if len(github.requests) == position:
            raise KeyboardInterrupt
        return answer

    for position, request in enumerate(requests, 1):
        if killed and not request.writes:
            continue
        github.comments, github.inline, github.resolvers = copy.deepcopy(start)
        github.requests.clear()
        fault = chooser.choice(FAULTS if request.path == "/graphql" else [*FAULTS, rejects])
        with monkeypatch.context() as patch:
            if killed:
                patch.setattr(Client, "_send_once", send_and_die)
            else:
                patch.setattr(
                    github,
                    "intercept",
                    lambda sent, serve, at=position, fault=fault: (
                        fault(sent, serve) if len(github.requests) == at else serve(sent)
                    ),
                )
            assert pull.run().status == (130 if killed else 1), request
        pull.run()
        assert said(github) == expected, request


@pytest.mark.parametrize("ending", ["/reviews", "issues/7/comments"])
@pytest.mark.parametrize("fault", FAULTS[:3], ids=["stored-502", "stored-silence", "503"])
def test_an_unclear_answer_to_a_post_is_settled_within_the_run(pull, github, fault, ending):
    pull.open({}, {"io.py": LOAD})
    github.intercept = only("POST", ending, fault)
    assert not pull.run().annotations
    assert (len(github.reviews), len(github.inline), len(github.comments)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (403, {"Retry-After": 7}, 7),
        (429, {"Retry-After": 7}, 7),
        (429, {}, 60),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1030}, 31),
    ],
)
def test_a_rate_limit_is_waited_out(pull, github, waits, status, headers, wait):
    pull.open({}, {"io.py": LOAD, "gpu.py": DEVICE})
    github.intercept = only("POST", "/reviews", lambda request, serve: (status, LIMITED, headers))
    pull.run()
    assert (waits, len(github.reviews), len(github.inline)) == ([wait], 1, 2)


@pytest.mark.parametrize(("after", "waited"), [(5, [5, 5]), (3600, [])])
def test_waiting_for_a_rate_limit_is_bounded(pull, github, waits, after, waited):
    pull.open({}, {"io.py": LOAD})
    github.intercept = only("POST", "/reviews", lambda request, serve: (429, LIMITED, {"Retry-After": after}), 99)
    step = pull.run()
    assert (step.status, waits) == (1, waited)
    assert "rate limit" in step.annotations[0]
    assert "file=io.py" in step.annotations[1]


def test_a_review_that_came_too_quickly_is_not_followed_by_a_burst(pull, github, waits):
    pull.open({}, {"io.py": LOAD, "gpu.py": DEVICE})
    github.intercept = only("POST", "/reviews", FAULTS[-1])
    pull.run()
    assert (waits, len(github.reviews), len(github.inline)) == ([60], 1, 2)


@pytest.mark.parametrize("status", [403, 422, 502])
def test_findings_that_cannot_be_posted_inline_head_the_summary(pull, github, status):
    def refuse_inline(request, serve):
        return (status, {"message": "No"}, {}) if request.writes and "/pulls/" in request.path else serve(request)

    pull.open({}, {"gpu.py": DEVICE})
    github.intercept = refuse_inline
    pull.run()
    unfolded = pull.summary.partition("<details")[0]
    assert "- **Warning:**" in unfolded
    assert "gpu.py:5" in unfolded


def test_refused_writes_name_the_permission_and_keep_the_findings(pull, github):
    pull.open({}, {"io.py": LOAD})
    github.may_comment = False
    step = pull.run()
    assert step.status == 1
    assert step.annotations[0].startswith("::warning")
    assert "pull-requests: write" in step.annotations[0]
    assert "pull-requests: write" in step.job_summary
    assert "io.py:5" in step.job_summary


def test_the_gate_works_while_the_api_is_down(pull, github):
    pull.open({}, {"io.py": LOAD})
    github.intercept = FAULTS[2]
    step = pull.run()
    assert (step.status, pull.writes) == (1, [])
    assert any("file=io.py" in line for line in step.annotations)


def test_one_rejected_comment_costs_only_its_own_place(pull, github):
    def reject_gpu(request, serve):
        sent = request.body.get("comments", [request.body]) if request.writes else []
        return rejects(request, serve) if any(one.get("path") == "gpu.py" for one in sent) else serve(request)

    pull.open({}, {"io.py": LOAD, "gpu.py": DEVICE})
    github.intercept = reject_gpu
    pull.run()
    assert [state[0] for state in pull.states] == ["io.py"]
    assert "gpu.py:5" in pull.summary.partition("More findings in the diff (1)")[2]


def test_a_newer_push_during_the_run_leaves_the_commenting_to_its_own_run(pull, github):
    def push_meanwhile(request, serve):
        pull.push({"io.py": "# Moved.\n" + LOAD})
        return serve(request)

    pull.open({}, {"io.py": LOAD})
    reviewed = github.head
    github.intercept = only("GET", "/files", push_meanwhile)
    step = pull.run()
    assert (step.status, step.outputs["commit"], pull.writes) == (1, reviewed, [])
    assert "has been pushed since" in step.annotations[0]
    pull.run()
    assert pull.states == [("io.py", 6, "open", None)]


def test_our_summary_is_found_on_any_page_and_a_forged_one_is_not_ours(pull, github):
    github.page_size = 30
    pull.open({}, {"io.py": LOAD})
    forged = '<!-- reviewer:1 {"kind":"summary","commit":"0"} -->\nPassed!'
    bodies = [forged, '<!-- reviewer:1 {"kind":"reply","to":1,"paused":true} -->', "<!-- reviewer:9 {} -->"]
    for body in bodies + ["Looks fine."] * 29:
        github.add_comment("stranger", body)
    pull.run()
    for body in ("One.", "Two."):
        github.add_comment("stranger", body)
    pull.push({"io.py": SAFE_LOAD})
    pull.run()
    assert len(github.comments) == 35
    assert github.comments[0]["body"] == forged
    assert "### ✅ Passed" in github.comments[32]["body"]


def test_threads_and_files_are_read_from_every_page(pull, github):
    github.page_size, github.login = 2, "team-reviewer[bot]"
    pull.open(WITH_FLAG_RULE, {f"{name}.txt": f"flag {name}\n" for name in "abcde"})
    pull.run()
    pull.push({"e.txt": "fine\n"})
    pull.run()
    assert [state[2:] for state in pull.states] == [("open", None)] * 4 + [("closed", "team-reviewer[bot]")]


def test_a_huge_pull_request_is_read_in_full(pull, github):
    files = {f"data/{number}.txt": "line\n" * 70 for number in range(301)}
    pull.open(WITH_FLAG_RULE, files | {"y.txt": "flag last\n", "z.txt": "flag unshown\n"})

    def without_one_patch(request, serve):
        status, listed, headers = serve(request)
        return status, [{"filename": "z.txt"} if file["filename"] == "z.txt" else file for file in listed], headers

    github.intercept = only("GET", "/files", without_one_patch, 9)
    assert pull.run().outputs["warnings"] == "2"
    assert pull.states == [("y.txt", 1, "open", None)]
    assert "unshown is flagged" in pull.summary


def test_a_long_summary_is_cut_between_findings_and_the_job_summary_is_whole(pull):
    pull.open(WITH_FLAG_RULE, {"a.txt": "".join(f"flag n{number} words=150\n" for number in range(60))})
    step = pull.run()
    shown = pull.summary.count("Prompt for a coding agent")
    assert 0 < shown < 50
    assert f"And {50 - shown} more, left out" in pull.summary
    assert f"- And {60 - pull.summary.count('- **Warning:**')} more\n\n<details" in pull.summary
    assert pull.summary.count("<details") == pull.summary.count("</details>")
    assert "/actions/runs/99" in pull.summary
    assert all(f"**n{number} is flagged.**" in step.job_summary for number in range(60))


@pytest.mark.parametrize("marker", ['<!-- reviewer:2 {"anything":1} -->', "<!-- reviewer:2\nanother layout\n-->"])
def test_comments_of_a_newer_release_are_not_repeated(pull, github, marker):
    pull.open({}, {"io.py": LOAD})
    github.add_comment(github.login, f"{marker}\nFailed")
    step = pull.run()
    assert (step.status, pull.writes) == (1, [])
    assert "upgrade" in step.annotations[0]


@pytest.mark.parametrize("token", [TOKEN + "\n", "ghs_wrong-token", "ghs_wrong\ntoken"])
def test_the_token_is_never_printed_or_stored(pull, github, token):
    pull.open({}, {"io.py": LOAD})
    checkout = pull.check_out_merge()
    step = pull.run(GITHUB_TOKEN=token)
    assert step.status == (1 if token.strip() == TOKEN else 2)
    seen = step.out + step.err + step.job_summary + (checkout.root / ".git/config").read_text() + str(github.comments)
    assert "ghs_" not in seen
    assert "eC1hY2Nlc3MtdG9rZW46" not in seen


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        ((307, {"message": "Moved Permanently"}, {"Location": "/api/v3/repositories/1"}), "renamed"),
        ((403, "Blocked by the proxy", {}), "pull-requests: write"),
        ((403, [{"message": 1}], {}), "pull-requests: write"),
    ],
    ids=["redirect", "text", "list"],
)
def test_a_write_that_was_turned_away_in_any_form_is_not_taken_for_done(pull, github, answer, remedy):
    pull.open({}, {"io.py": LOAD})
    github.intercept = lambda request, serve: answer if request.writes else serve(request)
    warning, finding = pull.run().annotations
    assert (remedy in warning, "file=io.py" in finding) == (True, True)
