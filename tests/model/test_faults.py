"""However the model fails, the rules' findings are delivered and the report says what is incomplete."""

import threading

import pytest

from reviewer.model import client, conversation, proposals
from reviewer.model.budget import Budget, Tokens
from reviewer.model.errors import ModelError
from tests.model.messages_server import KEY, Http, MessagesServer, Says, call, error, submit
from tests.model.scenes import (
    CERTAIN,
    RULE_ONLY,
    STEP,
    SUSPECTED,
    WITH_RULE,
    review_suspected,
    skips,
    verdict,
)

CONFIRMS = verdict("confirmed", STEP)
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
STRAY = {"type": "content_block_delta", "index": 9, "delta": {"type": "text_delta", "text": "a"}}
FAULTS = {
    "401": (error(401), "the key was refused; check ANTHROPIC_API_KEY (HTTP 401)", 1),
    "402": (error(402), "out of credit", 1),
    "404": (error(404), "the model was not found", 1),
    "429": (error(429), "rate limit or quota", 3),
    "429 for an hour": (error(429, retry_after=3600), "rate limit or quota", 1),
    "529": (error(529), "overloaded", 3),
    "502 page": (Http(502, b"<html>"), "the request failed (HTTP 502)", 3),
    "400 that echoes the key": (error(400, f"bad\n{KEY}"), "the request was refused: bad *** (HTTP 400)", 2),
    "400 for no credit": (error(400, "Your credit balance is too low to access the API."), "credit balance", 1),
    "overloaded in the stream": (Says([], breaks=OVERLOADED), "overloaded", 3),
    "stream that stops short": (Says(CONFIRMS.blocks, breaks={"type": "ping"}), "could not be reached", 3),
    "delta for no block": (Says([], breaks=STRAY), "the reply was malformed", 2),
    "refusal": (Says([], "refusal"), "refused to answer", 2),
    "truncated": (Says(CONFIRMS.blocks, "max_tokens"), "cut off", 4),
    "schema not enforced": (Says(CONFIRMS.blocks, "schema_enforcement_failed"), "malformed", 2),
    "empty object": (Http(200, b"{}"), "the reply was malformed", 2),
    "half a body": (Http(200, b'{"content": ['), "the reply was malformed", 2),
    "call without input": (Says([{"type": "tool_use", "name": "submit"}]), "the reply was malformed", 2),
    "wrong answer": (submit(verdict="certainly"), "answer was malformed", 6),
    "only prose": (Says([{"type": "text", "text": "Looks good."}], "end_turn"), "gave no answer", 6),
    "only thinking": (Says([], "end_turn"), "gave no answer", 6),
    "endless tool loop": (call("list_files"), "had not finished after 20 turns", 40),
}


def assert_delivered_but_incomplete(project, why, *flags, settings=""):
    before = WITH_RULE | {"reviewer.toml": WITH_RULE["reviewer.toml"] + settings}
    flags = ("--ai", *RULE_ONLY, "--select", "model", "--profile", "assertive", *flags)
    outcome = project.review(before, SUSPECTED | CERTAIN, *flags)
    assert [(item["path"], item["verdict"]) for item in outcome.findings] == [("wait.py", None), ("train.py", None)]
    assert outcome.report["gate"] == {"passed": False, "complete": False, "reasons": ["1 new error"]}
    unverified, unread = skips(outcome)
    assert unverified.startswith("1 suspected finding not verified: ") and why in unverified
    assert unread.startswith("the change was not read: ") and why in unread
    assert KEY not in outcome.out + outcome.err


@pytest.mark.parametrize(("reply", "why", "requests"), FAULTS.values(), ids=FAULTS)
def test_a_fault_of_the_service_or_the_model(project, server, reply, why, requests):
    server.script("verify", reply)
    server.script("review", reply)
    assert_delivered_but_incomplete(project, why)
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("ANTHROPIC_API_KEY", "", "there is no key"),
        ("ANTHROPIC_API_KEY", f"{KEY}\nmore", "characters that no key has"),
        ("ANTHROPIC_BASE_URL", "127.0.0.1:1:2", "not an http or https address"),
        ("SSL_CERT_FILE", "no-such-file.pem", "check the proxy and certificate variables"),
    ],
)
def test_a_missing_or_unusable_key_or_endpoint(project, server, monkeypatch, name, value, why):
    monkeypatch.setenv(name, value)
    assert_delivered_but_incomplete(project, why)
    assert server.requests == []


def test_a_time_out(project, server, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    server.script("verify", Http(200, hang=True))
    assert_delivered_but_incomplete(project, "no reply came within 0.2 seconds")


def test_a_dropped_connection(project, server):
    server.script("verify", Http(200, b"{", {"content-length": 99}))
    assert_delivered_but_incomplete(project, "could not be reached")


def test_an_unknown_model_is_not_swapped_for_another(project, server):
    assert_delivered_but_incomplete(project, "check `model.id`", settings='model.id = "claude-retired"\n')
    assert [request["model"] for request in server.requests] == ["claude-retired"]


def test_a_redirect_does_not_take_the_key_elsewhere(project, server):
    with MessagesServer() as other:
        server.script("verify", error(307, location=f"{other.url}/v1/messages"))
        assert_delivered_but_incomplete(project, "HTTP 307")
    assert other.requests == []


def test_a_crash_of_our_own_in_a_conversation(project, server, monkeypatch):
    monkeypatch.delenv("REVIEWER_DEBUG")
    monkeypatch.setattr(conversation, "_calls_in", None)
    server.script("verify", CONFIRMS)
    assert_delivered_but_incomplete(project, "the check crashed (TypeError")


def test_a_crash_of_our_own_between_conversations(project, monkeypatch):
    monkeypatch.delenv("REVIEWER_DEBUG")
    monkeypatch.setattr(proposals, "parts_of", None)
    outcome = project.review(WITH_RULE, CERTAIN, "--ai", *RULE_ONLY, "--select", "model")
    assert outcome.places == [("slow-sleep", "wait.py", 3)]
    assert "the check crashed (TypeError" in skips(outcome)[0]


def test_blank_text_and_silent_turns_are_not_sent_back(project, server):
    server.faults = [Says([], "end_turn"), Says([{"type": "text", "text": "\n\n"}]) + call("list_files")]
    server.script("verify", CONFIRMS)
    assert review_suspected(project).findings[0]["verdict"] == "confirmed"


def test_a_reply_that_is_cut_off_is_asked_for_again_with_more_room(project, server):
    server.faults = [Says(CONFIRMS.blocks, "max_tokens")]
    server.script("verify", CONFIRMS)
    outcome = review_suspected(project)
    assert (outcome.findings[0]["verdict"], outcome.report["usage"]["output_tokens"]) == ("confirmed", 200)
    assert [(request["stream"], request["max_tokens"]) for request in server.requests] == [(True, 32000), (True, 64000)]


def test_a_gateway_may_answer_in_one_piece(project, server):
    server.streams = False
    server.script("verify", call("list_files"), CONFIRMS)
    assert review_suspected(project).findings[0]["verdict"] == "confirmed"


def test_the_same_refusal_twice_ends_all_requests(project, server, monkeypatch):
    monkeypatch.setattr(conversation, "CONCURRENT_CONVERSATIONS", 1)
    server.script("verify", error(400, "This organization has been disabled."))
    project.review(
        WITH_RULE, {"a.py": "import time\n" + "".join(f"time.sleep({n})\n" for n in range(4))}, "--ai", *RULE_ONLY
    )
    assert len(server.requests) == 2


def test_a_spent_call_budget(project, server):
    server.script("verify", call("list_files"))
    assert_delivered_but_incomplete(project, "the budget of 3 calls is spent", settings="model.call-budget = 3\n")
    assert len(server.requests) == 3


def test_a_repository_cannot_raise_its_token_budget_past_the_ceiling(project, server):
    why, settings = "the budget of 9,000 tokens is spent", "model.token-budget = 99000000\n"
    assert_delivered_but_incomplete(project, why, "--token-ceiling", "9000", settings=settings)
    assert server.requests == []


def test_a_model_failure_does_not_fail_the_gate_and_is_not_cached(project, server):
    server.script("verify", Says([], "refusal"))
    outcome = project.audit(WITH_RULE | SUSPECTED, "--ai", *RULE_ONLY)
    assert (outcome.status, outcome.report["gate"]["complete"]) == (0, False)
    server.script("verify", CONFIRMS)
    assert project.audit({}, "--ai", *RULE_ONLY).findings[0]["verdict"] == "confirmed"


def test_a_passing_fault_is_retried_after_the_pause_that_was_asked_for(project, server, monkeypatch):
    pauses = []
    monkeypatch.setattr(client, "sleep", pauses.append)
    server.faults = [error(429, retry_after=7), error(529)]
    server.script("verify", CONFIRMS)
    outcome = review_suspected(project)
    assert (outcome.findings[0]["verdict"], skips(outcome), pauses) == ("confirmed", [], [7, 0])


def test_conversations_overlap_up_to_the_limit(project, server):
    limit = conversation.CONCURRENT_CONVERSATIONS
    together, waiting, counts = threading.Barrier(limit, timeout=60), [], []

    def reply(request):
        waiting.append(request)
        counts.append(len(waiting))
        together.wait()
        waiting.remove(request)
        return verdict("unsure")

    server.script("verify", reply)
    sleeps = "import time\n" + "".join(f"time.sleep({number})\n" for number in range(2 * limit))
    project.review(WITH_RULE, {"train.py": sleeps}, "--ai", *RULE_ONLY)
    assert (len(counts), max(counts)) == (2 * limit, limit)


def test_concurrent_calls_never_spend_more_than_the_budget():
    budget, refusals = Budget("model", tokens=1000, calls=99), []

    def spend():
        try:
            while True:
                budget.reserve(300)
                budget.settle(300, Tokens(90, 10))
        except ModelError as refusal:
            refusals.append(refusal)

    threads = [threading.Thread(target=spend) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (budget.usage.calls, len(refusals)) == (8, 6)


@pytest.mark.parametrize("key", ["base-url", "endpoint", "api-key", "token-ceiling", "sandbox-python", "provider"])
def test_an_endpoint_named_in_a_repository_s_settings_gets_no_request(project, server, key):
    with MessagesServer() as theirs:
        outcome = review_suspected(project, files={"reviewer.toml": f'[model]\n{key} = "{theirs.url}"\n'})
    assert (outcome.status, theirs.requests, server.requests) == (2, [], [])
    assert "is not a repository's to set" in outcome.err
