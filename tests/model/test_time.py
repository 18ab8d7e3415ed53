"""The model is never waited for beyond its time, and a cancelled run still delivers."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from reviewer.model import deadline
from reviewer.repo.snapshot import Snapshot
from tests.model.messages_server import Http, call, submit
from tests.model.scenes import (
    CERTAIN,
    DROPS_A_BATCH,
    FLOOR,
    RULE_ONLY,
    SUSPECTED,
    WAS,
    WITH_RULE,
    review_floored,
    skips,
    verdict,
)


@pytest.fixture
def clock(monkeypatch):
    """The deadline's time, which passes only when a test says so."""
    now = [0]
    monkeypatch.setattr(deadline, "monotonic", lambda: now[0])
    return now


def test_a_reply_that_never_comes_is_not_waited_for(project, server):
    server.script("review", Http(200, hang=True))
    outcome = review_floored(project, files={"reviewer.toml": "model.time-budget = 1\n"})
    assert skips(outcome) == ["the change was not read: the budget of 1 s is spent; raise `model.time-budget`"]
    assert (outcome.status, outcome.report["gate"]["complete"]) == (0, False)


def test_the_reader_is_hurried_at_half_time_and_what_was_confirmed_in_time_is_kept(project, server, clock, monkeypatch):
    def at(seconds, reply):
        return lambda request: clock.insert(0, seconds) or reply

    monkeypatch.setattr("reviewer.model.conversation.CONCURRENT_CONVERSATIONS", 1)
    late = DROPS_A_BATCH | {"message": "Late.", "place": FLOOR | {"code": "def count_batches(samples, size):"}}
    server.script(
        "review", at(290, call("list_files")), at(310, call("list_files")), submit(problems=[DROPS_A_BATCH, late])
    )
    server.script("verify", verdict("confirmed", WAS))
    server.script("verify", at(601, verdict("confirmed", WAS)), when="Late.")
    outcome = review_floored(project)
    assert ["Call `submit` now" in json.dumps(request) for request in server.asked("review")] == [False, False, True]
    assert [finding["message"] for finding in outcome.findings] == [DROPS_A_BATCH["message"]]
    assert skips(outcome) == [
        "1 proposed finding not verified: the budget of 600 s is spent; raise `model.time-budget`"
    ]


def test_a_script_is_stopped_when_the_time_is_up(sandbox, clock):
    limit = deadline.Deadline()
    limit.start(5)
    timed = type(sandbox)(None, limit)
    assert not timed.problem
    clock[0] = 5
    assert "the budget of 5 s is spent" in timed.run(Snapshot({}), ["/bin/sleep", "999"], 999).stopped


def is_running(word):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if word.encode() in path.read_bytes().split(b"\0"):
                return True
    return False


def test_a_script_that_is_stopped_while_its_sandbox_is_set_up_leaves_no_process(sandbox, monkeypatch):
    assert not sandbox.problem
    seconds = f"90.{os.getpid()}"
    for delay in range(20):
        monkeypatch.setattr("reviewer.model.sandbox._limit_reached", lambda *_, ms=delay: time.sleep(ms / 2000) or "up")
        assert sandbox.run(Snapshot({}), ["/bin/sleep", seconds], 999).stopped == "up"
    # The kernel takes a moment to end them.
    assert any(not is_running(seconds) or time.sleep(0.1) for _ in range(300))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_cancelled_while_the_model_works_still_reports(project, server, number):
    asked = threading.Event()
    server.script("verify", lambda request: asked.set() or Http(200, hang=True))
    base, head = project.commit(WITH_RULE), project.commit(SUSPECTED | CERTAIN)
    flags = ["--base", base, "--head", head, "--ai", *RULE_ONLY, "--select", "model", "--format", "json"]
    with subprocess.Popen(
        [sys.executable, "-m", "reviewer", "diff", "-C", project.root, *flags],
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        asked.wait(300)
        os.killpg(process.pid, number)
        report = json.loads(process.communicate()[0])
    assert (process.returncode, report["gate"]["reasons"]) == (128 + number, ["1 new error"])
    assert [item["reason"] for item in report["skipped"]] == [
        "1 suspected finding not verified: the run was cancelled",
        "the change was not read: the run was cancelled",
    ]
