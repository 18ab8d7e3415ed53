"""Where comments land, and what they suggest."""

import re

import pytest

from tests.github.pull import LOAD, WITH_FLAG_RULE
from tests.github.schemas import check_requests
from tests.github.server import NUMBER, REPOSITORY
from tests.support.project import Project

FILLER = [f"line {number}\n" for number in range(1, 41)]


def edited(**lines):
    return "".join(lines.get(f"n{number}", line) for number, line in enumerate(FILLER, 1))


def suggestion(comment):
    found = re.search(r"^(`{3,})suggestion\n(.*?)^\1$", comment["body"], re.MULTILINE | re.DOTALL)
    return found and found[2]


@pytest.mark.parametrize("stored_credentials", [False, True])
def test_a_depth_1_merge_checkout_whose_base_has_moved_on(pull, github, stored_credentials):
    middle = "\n".join(f"LIMIT_{number} = {number}" for number in range(8))
    before = f"import torch\n\n{middle}\n\n\ndef restore(path):\n    return None\n"
    pull.open({"io.py": before}, {"io.py": before.replace("None", "torch.load(path)")})
    pull.move_base({"io.py": "# A new header.\n" * 10 + before, "old.py": LOAD.replace("path", "file")})
    checkout = pull.check_out_merge()
    if stored_credentials:
        checkout.git("config", f"http.{github.url}/.extraheader", "AUTHORIZATION: basic c3RhbGU=")
    assert (checkout.root / "io.py").read_text().splitlines()[23] == "    return torch.load(path)"

    step = pull.run()

    assert (step.status, step.outputs["errors"]) == (1, "1")
    assert pull.states == [("io.py", 14, "open", None)]
    assert github.reviews[0]["commit_id"] == github.head
    assert checkout.git("status", "--porcelain") == ""


def test_a_sparse_checkout_has_the_commits_but_not_their_files(pull, github):
    pull.open({}, {"io.py": LOAD})
    checkout = Project(pull.workspace)
    checkout.git("remote", "add", "origin", github.bare.as_uri())
    checkout.git("fetch", "-q", "--filter=blob:none", "origin", f"refs/pull/{NUMBER}/head")
    checkout.git("remote", "set-url", "origin", f"{github.url}/{REPOSITORY}")
    assert pull.run().outputs["complete"] == "true"
    assert pull.states == [("io.py", 5, "open", None)]


def test_a_finding_outside_the_diff_is_named_above_the_folds(pull, github):
    pull.open(WITH_FLAG_RULE | {"a.txt": edited()}, {"flags.txt": "flag far at=a.txt:9\n"})
    pull.run()
    assert github.reviews == []
    assert "- **Warning:** far is flagged. [`a.txt:9`](" in pull.summary.partition("<details")[0]


def test_history_is_deepened_until_it_proves_the_merge_base(pull, monkeypatch):
    monkeypatch.setattr("reviewer.github.fetching._DEPTHS", (1, 2, 2**31 - 1))
    pull.open({"old.py": LOAD.replace("path", "file")}, {"io.py": LOAD})
    for number in range(4):
        pull.move_base({"old.py": f"STEP = {number}\n"})
    pull.check_out_merge()
    pull.run()
    assert pull.states == [("io.py", 5, "open", None)]


def test_commits_that_cannot_be_fetched_stop_the_review_with_a_remedy(pull):
    pull.open({}, {"io.py": LOAD})
    pull.check_out_merge()
    step = pull.run(GITHUB_TOKEN="")
    assert (step.status, step.outputs) == (2, {})
    assert "contents: read" in step.err
    assert len(step.err.splitlines()) == 1


def test_what_cannot_be_anchored_goes_to_the_summary(pull):
    flags = [
        "flag inside at=a.txt:5",
        "flag context at=a.txt:8",
        "flag outside at=a.txt:18",
        "flag spanning at=a.txt:6 lines=25 fix=new",
        "flag untouched at=b.txt:1",
        "flag broken at=b.txt:2 cause=yes",
    ]
    base = WITH_FLAG_RULE | {"a.txt": edited(), "b.txt": edited()}
    pull.open(base, {"a.txt": edited(n5="five\n", n30="thirty\n"), "flags.txt": "\n".join(flags)})
    pull.run()
    placed = [(first["path"], first.get("start_line"), first["line"]) for first in pull.threads]
    assert placed == [("a.txt", None, 5), ("a.txt", 6, 8), ("a.txt", None, 8), ("flags.txt", None, 6)]
    assert suggestion(pull.threads[1]) is None
    assert "```diff\n-line 6\n" in pull.threads[1]["body"]
    assert "At [`b.txt:2`]" in pull.threads[3]["body"]
    assert re.findall(r"\*\*(\w+) is flagged", pull.summary.partition("Outside the diff (2)")[2]) == [
        "outside",
        "untouched",
    ]


@pytest.mark.parametrize(
    ("flag", "text", "lines", "expected"),
    [
        ("at=a.txt:1 fix=new", b"old", (None, 1), "new\n"),
        ("at=a.txt:1 fix=old", b"old", (None, 1), None),
        ("at=a.txt:1 fix=old", b"old\r\n", (None, 1), None),
        ("at=a.txt:2 lines=2 fix=x|y|z", b"1\r\n2\r\n3\r\n4\r\n", (2, 3), "x\ny\nz\n"),
        ("at=a.txt:1 fix=```python|x|````", b"old\n", (None, 1), "```python\nx\n````\n"),
    ],
    ids=["no-final-newline", "no-op", "no-op-crlf", "range", "fence-inside"],
)
def test_suggestions(pull, flag, text, lines, expected):
    pull.open(WITH_FLAG_RULE, {"a.txt": text, "flags.txt": f"flag one {flag}\n"})
    pull.run()
    (first,) = pull.threads
    assert ((first.get("start_line"), first["line"]), suggestion(first)) == (lines, expected)


def test_an_awkward_path_is_anchored_linked_and_remembered(pull):
    path = "a --> @team/é `x` (1),#2.py"
    pull.open({}, {path: LOAD})
    for _ in range(2):
        pull.run()
    assert pull.states == [(path, 5, "open", None)]
    assert pull.threads[0]["body"].partition("\n")[0].count("-->") == 1


def test_a_file_that_declares_utf_8_in_any_spelling_gets_its_suggestion(pull):
    pull.open({}, {"io.py": f"# coding: UTF8\n{LOAD}"})
    pull.run()
    assert suggestion(pull.threads[0]) == "    return torch.load(path, weights_only=True)\n"


LIBRARY = "".join(f"def step_{number}(): ...\n" for number in range(20))


def break_importers(pull, renamed):
    importers = {f"runs/run_{number}.py": "from pkg.steps import step_0\n" for number in range(66)}
    pull.open({"pkg/__init__.py": "", "pkg/steps.py": LIBRARY, **importers}, {"pkg/steps.py": None, **renamed})
    pull.select = "unresolved-import"


@pytest.mark.parametrize("lists_files", [True, False])
def test_a_rename_that_breaks_many_places_gets_a_comment_on_the_file(pull, github, lists_files):
    break_importers(pull, {"pkg/stages.py": LIBRARY})
    if not lists_files:
        github.intercept = failing_list_of_files(422)
    assert " on pkg/stages.py\n" in pull.run("--dry-run").out
    for _ in range(2):
        pull.run()
    assert (pull.states, github.reviews) == ([("pkg/stages.py", None, "open", None)], [])
    assert "66 places" in pull.threads[0]["body"]
    assert f"]({pull.threads[0]['html_url']}) (66 places)" in pull.summary
    pull.push({"pkg/steps.py": LIBRARY})
    pull.run()
    assert pull.states[0][2] == "closed"


def test_a_comment_on_a_file_stands_beside_a_review(pull, github, schemas):
    break_importers(pull, {"pkg/stages.py": LIBRARY, "io.py": LOAD})
    pull.select = "unresolved-import,torch-load"
    pull.run()
    assert [state[:2] for state in pull.states] == [("io.py", 5), ("pkg/stages.py", None)]
    assert {"pulls/create-review", "pulls/create-review-comment"} <= check_requests(github.requests, schemas)


@pytest.mark.parametrize("lists_files", [True, False])
def test_a_deletion_that_breaks_many_places_gets_a_comment_on_the_file(pull, github, lists_files):
    break_importers(pull, {})
    if not lists_files:
        github.intercept = failing_list_of_files(422)
    for _ in range(2):
        pull.run()
    assert pull.states == [("pkg/steps.py", None, "open", None)]
    assert "66 places" in pull.threads[0]["body"]
    assert "(66 places)" in pull.summary.partition("<details")[0]


def failing_list_of_files(status):
    def answer(request, serve):
        if request.path.endswith("/files"):
            return status, {"message": "Sorry, this diff is taking too long to generate."}, {}
        return serve(request)

    return answer


@pytest.mark.parametrize("status", [406, 422, 500, 502])
def test_the_local_diff_stands_in_for_a_list_of_files_that_fails(pull, github, status):
    pull.open({}, {"io.py": LOAD})
    github.intercept = failing_list_of_files(status)
    step = pull.run()
    assert (step.status, step.annotations, pull.states) == (1, [], [("io.py", 5, "open", None)])
    assert pull.threads[0]["html_url"] in pull.summary
