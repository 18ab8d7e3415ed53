import json
import random
import textwrap
from collections import Counter

import pytest

from reviewer.engine.jobs import Options, job_for
from reviewer.engine.pipeline import run
from reviewer.engine.review import Review
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.copies.functions import FUNCTIONS
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

SELECT = ("--select", "duplicate-helper")
PAD = """\
def pad(batch, pad_id):
    longest = max(len(row) for row in batch)
    padded = []
    for row in batch:
        missing = longest - len(row)
        padded.append(row + [pad_id] * missing)
    return torch.tensor(padded, device="cpu")
"""
TRIM = PAD.replace("def pad", "def trim").replace("max", "min").replace("append", "extend")
LONG = PAD.replace("    return", "    check(padded)\n" * 14 + "    return")
BODY = "".join(PAD.splitlines(keepends=True)[1:-1])


def digests(code):
    return [function.digest for function in FUNCTIONS.extract(parse_python(Source(code.encode()))).functions]


def snapshot(files):
    return Snapshot.of({path: text.encode() for path, text in files.items()})


def found(analyser, files, before=None):
    head = snapshot(files)
    options = Options(select=["duplicate-helper"], profile="assertive")
    return run(Review(job_for(head, None if before is None else snapshot(before), head, options), analyser)).findings


def places(findings):
    new = (one for finding in findings for one in finding.occurrences if finding.status == "new")
    return sorted((one.location.path, one.location.symbol, str(one.severity)) for one in new)


@pytest.mark.parametrize(
    "other",
    [
        PAD.replace("def pad", "def collate").replace("row", "tokens").replace("pad_id", "filler"),
        PAD.replace("pad_id):", 'pad_id: int) -> Tensor:\n    """Pad."""\n    # First the length.'),
        PAD.replace('(padded, device="cpu")', "(\n        padded,\n        device='cpu',\n    )"),
        PAD.replace("longest - len(row)", "(\n longest - len(row)\n)"),
        PAD.replace("    padded = []", "    import torch\n    padded: list[int] = []"),
        "class Collator:\n" + textwrap.indent(PAD, "\t"),
    ],
)
def test_names_docstrings_and_layout_are_set_aside(other):
    assert digests(other) == digests(PAD) != []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("max", "min"),
        ("append", "extend"),
        ("device=", "dtype="),
        ('"cpu"', '"cuda"'),
        ('"cpu"', 'b"cpu"'),
        ("longest - len(row)", "longest - len(batch)"),
        ("row + [pad_id] *", "(row + [pad_id]) *"),
        ("(padded,", "(*padded,"),
        ("    return", "        return"),
    ],
)
def test_behaviour_is_not(old, new):
    assert digests(PAD.replace(old, new)) != digests(PAD)


def test_one_finding_for_each_set_of_files(analyser):
    (finding,) = found(analyser, dict.fromkeys(["a.py", "b.py", "c.py"], LONG + TRIM))
    assert (finding.severity, len(finding.occurrences)) == ("warning", 6)
    assert "`pad`, `trim` stand in 3 files" in finding.message


@pytest.mark.parametrize(
    ("paths", "level", "advice"),
    [
        (["recipes/a/train.py", "recipes/a/scripts/run.py", "recipes/a/requirements.txt"], "warning", "Keep one"),
        (["a/x.py", "b/x.py", "a/requirements.txt"], "note", "declare"),
        (["lib/models/llama/x.py", "lib/models/qwen/x.py"], "note", "declare"),
        (["lib/models/llama.py", "lib/models/qwen.py"], "note", "declare"),
        (["scripts/7b.py", "scripts/13b.py"], "note", "declare"),
        (["src/scripts/7b.py", "src/scripts/13b.py", "src/Dockerfile"], "note", "declare"),
        (["qwen/modeling_qwen2.py", "qwen/modeling_qwen3.py"], "note", "declare"),
        (["tests/test_a.py", "tests/test_b.py"], "note", "Keep one"),
    ],
)
def test_level_and_advice(analyser, paths, level, advice):
    (finding,) = found(analyser, dict.fromkeys(paths, LONG))
    assert finding.severity == level
    assert advice in finding.message


@pytest.mark.parametrize(
    ("files", "level", "is_hidden"),
    [
        ({"a.py": PAD, "b.py": PAD}, "note", False),
        ({"scripts/a.py": PAD, "scripts/b.py": PAD}, "note", True),
        ({"a.py": LONG, "b.py": f"# Adapted from another trainer\n{LONG}"}, "note", True),
        ({"a.py": LONG, "b.py": LONG, "AGENTS.md": "Logic is deliberately duplicated across trainers."}, "note", False),
        ({"a.py": LONG, "b.py": LONG, "other/AGENTS.md": "Trainers are self-contained by design."}, "warning", False),
        ({"a.py": LONG, "b.py": LONG, "CONTRIBUTING.md": "A draft avoids duplicated work."}, "warning", False),
    ],
)
def test_size_ownership_and_a_stated_policy_weigh(analyser, files, level, is_hidden):
    (finding,) = found(analyser, files)
    assert (finding.severity, finding.assertive_only) == (level, is_hidden)


def test_old_methods_are_pressing_only_within_one_file(project):
    first, second = (f"class {name}:\n{textwrap.indent(LONG, '    ')}" for name in "AB")
    (new,) = project.review({"a.py": first}, {"b.py": second}, *SELECT).findings
    (apart,) = project.audit(None, *SELECT).findings
    (together,) = project.audit({"a.py": first + second, "b.py": ""}, *SELECT).findings
    assert [one["severity"] for one in (new, apart, together)] == ["warning", "note", "warning"]


OLD = PAD.replace("max", "min")
DOCUMENTED = PAD.replace("    longest =", '    """Pad."""\n    longest =')


@pytest.mark.parametrize(
    ("history", "level", "proof"),
    [
        ([(LONG.replace("max", "min"),) * 2, (LONG, LONG), (LONG, LONG)], "warning", "the same edit in two copies"),
        ([(OLD, OLD), (PAD, PAD)], "note", "had to make the same edit in two copies"),
        ([(OLD, OLD), (PAD, OLD), (PAD, PAD)], "warning", "731 days later"),
        ([(PAD, PAD), (DOCUMENTED, DOCUMENTED)], "note", "has the same 6 statements"),
        ([(OLD, ""), (PAD, ""), (PAD, PAD)], "note", "has the same 6 statements"),
        ([(LONG, LONG), (LONG, LONG)], "note", "no copy has been edited for 730 days"),
    ],
)
def test_history_says_whether_copies_cost_anything(project, monkeypatch, history, level, proof):
    for step, (one, other) in enumerate(history):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{2017 + 2 * step}-01-01T00:00:00Z")
        project.commit({"a.py": one, "b.py": other})
    (finding,) = project.audit(None, *SELECT).findings
    assert finding["severity"] == level
    assert any(proof in step["text"] for step in finding["evidence"])


IMPORTS = "".join(f"    from lib import name{n}\n" for n in range(6))


@pytest.mark.parametrize(
    "code",
    [
        f"if TYPE_CHECKING:\n{IMPORTS}",
        f"def load():\n{IMPORTS}    return name0\n",
        f"from typing import overload\n@overload\n{PAD}",
        f"# Copied from lib.collate\n{PAD}",
        "def short(a):\n    'Doc.'\n    b = f(a)\n    c = g(b)\n    d = h(c)\n    return d\n",
        "def __init__(self, a):\n    super().__init__()\n" + "".join(f"    self.x{n} = f(a)\n" for n in range(6)),
        "def options():\n    p = Parser()\n" + "    p.add_argument('-x')\n" * 6 + "    return p.parse_args()\n",
    ],
)
def test_imports_overloads_and_boilerplate_are_silent(analyser, code):
    assert found(analyser, {"a.py": code, "b.py": code}) == ()


def test_vendored_and_excluded_files_are_no_copies(analyser):
    files = {"a.py": PAD, "third_party/lib/a.py": PAD, "old/a.py": PAD, "reviewer.toml": 'exclude = ["old/"]'}
    assert found(analyser, files) == ()


def test_a_nested_function_is_reported_with_its_parent_only(analyser):
    code = f"def outer():\n{textwrap.indent(PAD, '    ')}    return pad\n"
    assert [symbol for _, symbol, _ in places(found(analyser, {"a.py": code, "b.py": code}))] == ["outer", "outer"]


def test_a_notebook_can_hold_the_copy(analyser):
    notebook = json.dumps({"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": PAD}]})
    before = {"explore.ipynb": notebook}
    assert [path for path, *_ in places(found(analyser, before | {"a.py": PAD}, before))] == ["a.py", "explore.ipynb"]


@pytest.mark.parametrize("waived", ["a.py", "b.py"])
def test_a_waiver_on_either_copy_covers_the_pair(project, waived):
    files = {"a.py": PAD + TRIM, "b.py": PAD.replace("def pad", "def collate") + TRIM}
    files[waived] = f"# reviewer: ignore[duplicate-helper] kept apart on purpose\n{files[waived]}"
    outcome = project.audit(files, *SELECT)
    assert [line for *_, line in outcome.places] == [8 + (waived == "a.py"), 8 + (waived == "b.py")]
    assert [(one["path"], one["line"]) for one in outcome.report["dismissed"]] == [(waived, 2)]


def test_a_copy_is_found_although_only_one_file_is_asked_for(project):
    assert project.audit({"a.py": PAD, "b.py": PAD}, "a.py", *SELECT).places == [("duplicate-helper", "a.py", 1)]


def test_the_map_is_read_at_head_so_a_change_can_declare_its_own_copy(project):
    before = {"reviewer.toml": '[copies]\nmap = "sync.py:COPIES"\n', "sync.py": "COPIES = {}\n", "a.py": PAD}
    assert project.review(before, {"b.py": PAD, "sync.py": 'COPIES = {"a.py": ["b.py"]}\n'}, *SELECT).findings == []
    places = project.review({}, {"c.py": PAD}, *SELECT).places
    assert [path for _, path, _ in places] == ["a.py", "c.py"]


def test_only_the_added_copy_is_new_and_the_same_edit_to_all_is_not(analyser):
    two = {"a.py": PAD, "b.py": PAD}
    assert places(found(analyser, two | {"c.py": PAD}, two)) == [("c.py", "pad", "note")]
    assert places(found(analyser, dict.fromkeys(two, PAD.replace("cpu", "cuda")), two)) == []


@pytest.mark.parametrize(("header", "count"), [("from lib import pad\n", 1), ("import lib\n", 1), (PAD, 1), ("", 0)])
def test_a_block_that_repeats_a_helper_in_scope_is_suspected(analyser, header, count):
    code = f"{header}def step(batch, pad_id):\n    start()\n{BODY.replace('row', 'ids')}    model(padded)\n"
    before = {"lib.py": "" if header == PAD else PAD, "train.py": header}
    findings = found(analyser, before | {"train.py": code}, before)
    assert [(one.suspected, one.location.end_line - one.location.line) for one in findings] == [(True, 4)] * count


def test_a_review_parses_only_the_files_that_can_hold_a_copy(analyser):
    before = {"a.py": PAD} | {f"other{n}.py": TRIM.replace("min", f"min{n}") for n in range(30)}
    parsed = []
    compute = analyser._compute

    def counted(missing):
        parsed.extend(request.path for _, request in missing if any(fact.python for fact in request.facts))
        compute(missing)

    analyser._compute = counted
    assert len(places(found(analyser, before | {"b.py": f"{PAD}# Mine.\n"}, before))) == 2
    assert set(parsed) == {"a.py", "b.py"}


def test_a_review_is_the_difference_of_two_audits(analyser):
    chance = random.Random(0)
    paths = ["a.py", "b.py", "one/c.py", "one/d.py", "two/e.py"]
    bodies = [PAD, TRIM, PAD.replace("max", "sum").replace("def pad", "def total")]
    waiver = "# reviewer: ignore[duplicate-helper] on purpose\n"

    def file():
        return "".join(waiver * (chance.random() < 0.1) + body for body in chance.sample(bodies, chance.randint(0, 2)))

    def by_function(occurrences):
        return Counter(symbol for _, symbol, _ in occurrences)

    said = 0
    for _ in range(40):
        before = {path: file() for path in paths}
        after = before | {path: file() for path in chance.sample(paths, 2)}
        expected = by_function(places(found(analyser, after))) - by_function(places(found(analyser, before)))
        assert by_function(places(found(analyser, after, before))) == expected
        said += bool(expected)
    assert said > 10


def test_merging_two_recipes_raises_their_copies_to_a_warning(analyser):
    after = {"a/x.py": LONG, "b/x.py": LONG}
    assert places(found(analyser, after, after | {"a/requirements.txt": ""})) == places(found(analyser, after))
