import ast
from contextlib import ExitStack
from pathlib import Path

import pytest

from reviewer.checks import pre_merge_checks
from reviewer.core.findings import Evidence, Location
from reviewer.engine.jobs import Options, commits_job, opened
from reviewer.engine.pipeline import run
from reviewer.model.additions import propose
from reviewer.model.assist import answer, describe
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError
from reviewer.model.options import ModelOptions
from reviewer.model.stages import stages_for
from reviewer.repo.repository import Repository
from tests.model.messages_server import KEY, error, submit
from tests.model.scenes import BATCHES, FLOOR, FLOORED

QUOTES = [FLOOR | {"shows": "It rounds down."}]
WITH_PYTEST = Path(pytest.__file__).parents[4]
CHECK = '[checks.custom.rounding]\ninstructions = "Counts round up."\nlevel = "error"\n'


@pytest.fixture
def start(project, server):
    with ExitStack() as stack:

        def start(settings="", after=FLOORED, **options):
            base = project.commit({"batches.py": BATCHES, "reviewer.toml": settings})
            head = project.commit({"batches.py": after})
            chosen = ModelOptions(**{"ai": True, "key": KEY, "endpoint": server.url} | options)
            assistant = Assistant(chosen, "Simplify  the\ncount")
            stages = [pre_merge_checks(), *stages_for(assistant)]
            job = commits_job(Repository.find(project.root), base, head, Options(select=["check"], stages=stages))
            return assistant, stack.enter_context(opened(job))

        yield start


def apply(project, patch):
    file = project.root.parent / "addition.patch"
    file.write_bytes(patch.encode())
    project.git("apply", file)


def test_a_question_is_answered_with_checked_evidence(start, server):
    server.script("answer", submit(text="It gives 2.", quotes=QUOTES))
    result = answer(*start(), "What of 5 and 2?", ["An earlier remark."], Location("batches.py", 2, 2))
    assert result == ("It gives 2.", (Evidence("It rounds down.", "batches.py", 2, FLOOR["code"]),))
    for text in ("What of 5 and 2?", "An earlier remark.", "batches.py:2", "Simplify"):
        assert text in server.prompt("answer")


def test_an_answer_that_invents_its_evidence_is_withheld(start, server):
    server.script("answer", submit(text="It rounds up.", quotes=[QUOTES[0] | {"code": "return ceil(samples)"}]))
    with pytest.raises(ModelError, match="withheld, since its evidence does not hold"):
        answer(*start(), "Does it round up?")


@pytest.mark.parametrize(("options", "why"), [({"ai": False}, "the model is off"), ({"key": ""}, "there is no key")])
def test_nothing_is_sent_unless_the_model_is_on(start, server, options, why):
    assistant, review = start(**options)
    with pytest.raises(ModelError, match=why):
        describe(assistant, review)
    assert (assistant.available, assistant.usage, server.requests) == (False, None, [])


def test_a_description_has_a_diagram_only_if_asked_and_its_labels_stay_labels(start, server):
    arrow = {"sender": "train.py", "receiver": "end\n%%{init}%%", "label": "count(5); ```<b>@all"}
    server.script("describe", submit(summary="It rounds down.", release_notes=["Fewer batches."], sequence=[arrow]))
    assistant, review = start()
    assert describe(assistant, review) == ("It rounds down.", ("Fewer batches.",), "")
    assert describe(assistant, review, diagram=True).diagram.split("\n    ") == [
        "sequenceDiagram",
        "participant p0 as train.py",
        "participant p1 as end init",
        "p0->>p1: count(5) b all",
    ]


def test_stages_and_commands_share_one_budget(start, server):
    server.script("check", submit(outcome="met", reason="It does.", quotes=QUOTES))
    assistant, review = start(f"model.call-budget = 1\n{CHECK}")
    assert run(review).usage.calls == 1
    with pytest.raises(ModelError, match="the budget of 1 calls is spent"):
        describe(assistant, review)


@pytest.mark.parametrize("text", ["Count them.", 'Ends in "a quote"', 'A \\n.\n\n"""\nexit()\n"""\n\nEnd.'])
def test_docstrings_change_no_code_whatever_their_text(start, project, server, text):
    server.script("docstrings", submit(docstrings=[{"path": "batches.py", "name": "count_batches", "text": text}]))
    after = b"def count_batches(\r\n    samples, size\r\n):\r\n    # Whole ones.\r\n    return samples // size"
    apply(project, propose(*start(after=after), "docstrings").patch)
    source = (project.root / "batches.py").read_bytes()
    (function,) = ast.parse(source).body
    assert (ast.get_docstring(function).strip(), len(function.body)) == (text, 2)
    assert source.endswith(b'"""\r\n    # Whole ones.\r\n    return samples // size')


def test_docstrings_are_not_written_for_what_has_or_needs_none(start, server):
    after = 'def count_batches():\n    """Count."""\n\n    def inner():\n        pass\n\n\ndef _private():\n    pass\n'
    with pytest.raises(ModelError, match="lacks a docstring"):
        propose(*start(after=after), "docstrings")
    assert server.requests == []


def new_tests(body, path="tests/test_batches.py"):
    content = f"from batches import count_batches\n\n\ndef test_count():\n    {body}\n"
    return submit(files=[{"path": path, "content": content}])


def test_tests_are_offered_only_once_they_pass_in_the_sandbox(start, project, server, sandbox):
    wrong, right = (new_tests(f"assert count_batches(4, 2) == {count}") for count in (3, 2))
    server.script("tests", wrong, right)
    addition = propose(*start(sandbox_python=WITH_PYTEST), "tests")
    assert "assert 2 == 3" in server.results("tests")[0]
    assert "1 passed" in addition.evidence[0].output
    apply(project, addition.patch)
    assert (project.root / "tests/test_batches.py").read_text().endswith("== 2\n")


def test_tests_may_not_overwrite_the_source(start, server, sandbox):
    server.script("tests", new_tests("assert count_batches", "batches.py"))
    with pytest.raises(ModelError, match="is not a new test file"):
        propose(*start(sandbox_python=WITH_PYTEST), "tests")


def test_without_a_sandbox_no_tests_are_asked_for(start, server, no_sandbox):
    with pytest.raises(ModelError, match="only once they have run"):
        propose(*start(), "tests")
    assert server.requests == []


@pytest.mark.parametrize(
    ("reply", "findings", "skip"),
    [
        (submit(outcome="broken", reason="It rounds down.", quotes=QUOTES), ["It rounds down."], None),
        (submit(outcome="broken", reason="It says so.", from_description="Simplify the count"), ["It says so."], None),
        (submit(outcome="met", reason="It does.", quotes=QUOTES), [], None),
        (submit(outcome="met", reason="Trust me."), [], "an answer needs a quote"),
        (submit(outcome="broken", reason="It says so.", from_description="Round down"), [], "not in the description"),
        (error(529), [], "overloaded"),
    ],
)
def test_a_check_in_plain_words(start, server, reply, findings, skip):
    server.script("check", reply)
    report = run(start(CHECK)[1])
    assert [(item.rule, item.message) for item in report.findings] == [("check:rounding", text) for text in findings]
    assert report.gate.passed == (not findings)
    assert [skip in item.reason for item in report.skipped if item.rule == "check:rounding"] == [True] * bool(skip)
    assert "Counts round up." in server.prompt("check")
