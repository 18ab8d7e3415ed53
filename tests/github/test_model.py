"""The bot with a scripted model: who may spend the key, and what becomes of the model's words."""

import re
import signal
import threading

import pytest

from reviewer.model import client, providers
from tests.github.pull import LOAD
from tests.github.server import BOT
from tests.model.messages_server import KEY, Http, MessagesServer, call, error, submit
from tests.model.scenes import BATCHES, DROPS_A_BATCH, FLOOR, FLOORED, WAS, verdict
from tests.rules.test_leaked_secret import LEAKY, SECRET, TOKEN, leaks


@pytest.fixture
def model(pull, monkeypatch):
    with MessagesServer() as model:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        monkeypatch.setattr(providers, "ANTHROPIC", model.url)
        monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.0)
        model.script("review", submit(problems=[DROPS_A_BATCH]))
        model.script("verify", verdict("confirmed", WAS))
        arrow = {"sender": "train", "receiver": "batches", "label": "count"}
        model.script(
            "describe", submit(summary="Ask @octocat.", release_notes=["Counts round down."], sequence=[arrow])
        )
        pull.open({"batches.py": BATCHES, "reviewer.toml": "[github]\ndiagram = true\n"}, {"batches.py": FLOORED})
        pull.select = "model"
        yield model
    assert not model.rejected


def test_the_summary_gains_prose_a_diagram_and_the_cost(pull, model):
    pull.run("--ai")
    assert "confirmed by the model" in pull.threads[0]["body"]
    for expected in (
        "Ask @&#8203;octocat.",
        "- Counts round down.",
        "```mermaid\nsequenceDiagram",
        "3 calls, 3,000 tokens in",
    ):
        assert expected in pull.summary
    assert "Resume training" in model.prompt("review")


def test_no_comment_log_or_prompt_holds_a_committed_token(github, pull, model):
    pull.select = "leaked-secret,torch-load,model"
    model.script("review", call("read_file", path="train.py"), submit(problems=[]))
    model.script("verify", verdict("unsure"))
    github.pull["body"] = f"Log in with {TOKEN}"
    pull.push(LEAKY)
    run = pull.run("--ai")
    posted, asked = repr([request.body for request in pull.writes]), repr(model.requests)
    assert all(rule in posted for rule in ("leaked-secret", "torch-load"))
    assert "Log in with hf_REDACTED" in asked
    assert "hf_REDACTED" in repr(model.results("review"))
    assert not any(leaks(SECRET, text) for text in (posted, asked, repr(run)))


def test_a_finding_keeps_its_thread_in_other_words_and_with_a_longer_quote(pull, model):
    pull.run("--ai")
    longer = {"path": "batches.py", "line": 2, "code": FLOORED.strip()}
    model.script("review", submit(problems=[DROPS_A_BATCH | {"message": "Samples are lost.", "place": longer}]))
    model.script("verify", verdict("confirmed", WAS))
    pull.push({"batches.py": "# Batching." + FLOORED})
    pull.run("--ai")
    assert "Samples are lost." in pull.summary
    assert pull.states == [("batches.py", 2, "open", None)]


def test_its_thread_closes_only_once_the_model_has_read_a_changed_file(pull, model):
    pull.run("--ai")
    model.script("review", submit(problems=[]))
    pull.push({"other.py": "A = 1\n"})
    pull.run("--ai")
    pull.push({"batches.py": BATCHES + "# Rounds up.\n"})
    pull.run()
    assert pull.states == [("batches.py", 2, "open", None)]
    pull.run("--ai")
    assert pull.states == [("batches.py", 2, "closed", BOT)]


def test_a_model_failure_is_incomplete_names_the_commit_and_closes_nothing(pull, github, model):
    pull.run("--ai")
    pull.push({"batches.py": FLOORED + "# Edited.\n"})
    model.faults += [error(402, "quota")] * 9
    step = pull.run("--ai")
    assert (step.status, step.outputs["complete"], pull.states[0][2]) == (0, "false", "open")
    assert pull.summary.startswith(f"### ⚠️ Passed, but incomplete\n\nNo new findings at [`{github.head[:7]}`]")


@pytest.mark.parametrize("why", ["fork", "draft"])
def test_only_a_maintainer_spends_the_key_on_a_fork_or_a_draft(pull, github, model, why):
    if why == "fork":
        github.head_repository = "stranger/trainer"
    else:
        github.pull["draft"] = True
    pull.run("--ai", name="pull_request_target")
    pull.say("/reviewer review", "--ai", by="stranger")
    pull.say("/reviewer help", "--ai")
    assert model.requests == []
    pull.say("/reviewer review", "--ai")
    assert len(pull.threads) == 1


def test_a_question_is_answered_in_its_thread(pull, github, model):
    pull.run("--ai")
    model.script("answer", submit(text="It gives 2.\n/reviewer pause", quotes=[FLOOR | {"shows": "It rounds down."}]))
    pull.say("/reviewer what of 5 and 2?", "--ai", thread=pull.threads[0])
    pull.run("--ai")
    assert [comment.get("in_reply_to_id") for comment in github.inline] == [None, *[pull.threads[0]["id"]] * 2]
    assert pull.last_reply.startswith("It gives 2.")
    assert "It rounds down." in pull.last_reply.partition("<summary>Evidence")[2]
    assert "partial batch" in model.prompt("answer")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_docstrings_come_as_a_patch_that_applies(pull, model, tmp_path, ending):
    pull.push({"batches.py": FLOORED.replace("\n", ending).encode()})
    docstring = {"path": "batches.py", "name": "count_batches", "text": "Count them, as in ```x```."}
    model.script("docstrings", submit(docstrings=[docstring]))
    pull.say("/reviewer docstrings", "--ai")
    (tmp_path / "patch").write_text(re.search(r"^````diff\n(.*)^````$", pull.last_reply, re.DOTALL | re.MULTILINE)[1])
    pull.author.git(*re.search(r"`git (apply.*?)`", pull.last_reply)[1].split(), tmp_path / "patch")
    assert '    """Count them, as in ```x```."""' in (pull.author.root / "batches.py").read_text()


def test_tests_that_could_not_run_are_not_offered(pull, model):
    model.script(
        "tests", submit(files=[{"path": "tests/test_batches.py", "content": "def test_it():\n    assert False\n"}])
    )
    pull.say("/reviewer tests", "--ai")
    assert pull.last_reply.startswith("That could not be done: ")
    assert "```" not in pull.last_reply


def test_the_rules_findings_are_posted_before_the_model_starts_and_the_gate_outlives_a_cancel(pull, model):
    seen = []

    def cancel(request):
        seen.extend([pull.summary, len(pull.threads)])
        signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        return Http(200, hang=True)

    model.script("review", cancel)
    pull.select = "model,torch-load"
    pull.push({"io.py": LOAD})
    step = pull.run("--ai")
    assert (seen[0].startswith("### ❌ Failed"), "it is still at work" in seen[0], seen[1]) == (True, True, 1)
    assert (step.status, step.outputs["passed"], step.outputs["complete"]) == (143, "false", "false")
    assert ("the run was cancelled" in pull.summary, len(pull.threads), len(model.requests)) == (True, 1, 1)


def test_a_comment_says_it_once_with_its_code_and_the_worst_comes_first(pull, model):
    first = {"path": "a.py", "line": 1, "code": "from batches import count_batches"}
    model.script(
        "review", submit(problems=[{"message": "It may be slow.", "kind": "risks", "place": first}, DROPS_A_BATCH])
    )
    model.script("verify", verdict("confirmed", assumptions=["Imports are slow."]))
    model.script("verify", verdict("confirmed", FLOOR, WAS, first, reason="So it is lost."), when="partial batch")
    pull.push({"a.py": first["code"] + "\n"})
    pull.run("--ai")
    assert pull.summary.startswith("### ✅ Passed, ⚠️ with 2 findings to read\n")
    assert pull.summary.index("partial batch") < pull.summary.index("It may be slow.")
    worst, lesser = (thread["body"].partition("<details>")[0] for thread in pull.threads)
    assert "confirmed by the model: shown in the code" in worst
    assert f"  ```python\n  {first['code']}\n  ```" in worst and WAS["code"] in worst
    assert (FLOOR["code"] in worst, "So it is lost." in worst) == (False, False)
    assert "rests on an assumption" in lesser and "- Assumed, not checked: Imports are slow." in lesser
