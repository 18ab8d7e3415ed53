"""A review is the findings at head less those at the merge base."""

from msgspec.structs import replace

from reviewer import Finding, Location, Severity
from reviewer.engine.triage.matching import Known, pairs
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at


def statuses(outcome):
    return [(finding["status"], finding["line"]) for finding in outcome.findings]


def test_new_error_fails_the_gate(project):
    outcome = project.review({"a.py": CLEAN}, {"a.py": UNSAFE}, *ONLY_LOADS)
    assert (outcome.status, outcome.places) == (1, [load_at("a.py")])
    assert outcome.report["gate"] == {"passed": False, "complete": True, "reasons": ["1 new error"]}


def test_old_debt_elsewhere_in_the_file_is_not_mentioned(project):
    outcome = project.review({"a.py": UNSAFE}, {"a.py": "# A header.\n" * 9 + UNSAFE}, *ONLY_LOADS)
    assert (outcome.status, outcome.findings) == (0, [])


def test_old_debt_in_a_touched_function_is_existing_and_does_not_block(project):
    touched = UNSAFE.replace("    ret", "    print(path)\n    ret")
    outcome = project.review({"a.py": UNSAFE}, {"a.py": touched}, *ONLY_LOADS)
    assert (outcome.status, statuses(outcome)) == (0, [("existing", 6)])


def test_reformatting_keeps_the_identity(project):
    wrapped = UNSAFE.replace("torch.load(path)", "torch.load(\n        path,  # on disk\n    )")
    assert project.review({"a.py": UNSAFE}, {"a.py": wrapped}, *ONLY_LOADS).places == []


def test_renamed_file_and_function_are_not_new(project):
    moved = {"a.py": None, "pkg/b.py": UNSAFE.replace("restore", "resume")}
    assert project.review({"a.py": UNSAFE}, moved, *ONLY_LOADS).places == []


def test_function_moved_to_another_file_is_not_new(project):
    before = {"a.py": UNSAFE, "b.py": "import torch\n"}
    assert project.review(before, {"a.py": "import torch\n", "b.py": UNSAFE}, *ONLY_LOADS).places == []


def test_copy_is_new(project):
    assert project.review({"a.py": UNSAFE}, {"b.py": UNSAFE}, *ONLY_LOADS).places == [load_at("b.py")]


def test_second_identical_call_is_new_on_the_added_line(project):
    before = "import torch\n\n\ndef f(p):\n    step()\n    torch.load(p)\n"
    after = before.replace("    step()", "    torch.load(p)\n    step()")
    outcome = project.review({"a.py": before}, {"a.py": after}, *ONLY_LOADS)
    assert statuses(outcome) == [("new", 5), ("existing", 7)]
    assert outcome.findings[0]["fingerprint"] != outcome.findings[1]["fingerprint"]


def test_rise_in_severity_is_new(project):
    outcome = project.review({"tests/a.py": UNSAFE}, {"tests/a.py": None, "src/a.py": UNSAFE}, *ONLY_LOADS)
    assert outcome.places == [load_at("src/a.py")]


def test_review_starts_at_the_merge_base(project):
    project.commit({"a.py": UNSAFE})
    project.git("checkout", "-qb", "feature")
    project.commit({"b.py": CLEAN})
    project.git("checkout", "-q", "main")
    project.commit({"a.py": CLEAN})
    assert project.run("diff", "--base", "main", "--head", "feature", "--format", "json", *ONLY_LOADS).findings == []


def test_where_the_base_does_not_parse_only_changed_lines_are_new(project):
    after = UNSAFE + "\n\ndef other(file):\n    return torch.load(file)\n"
    outcome = project.review({"a.py": UNSAFE + "\n\ndef other(:\n"}, {"a.py": after}, *ONLY_LOADS)
    assert outcome.places == [load_at("a.py", 9)]


def test_copies_of_one_fault_are_one_finding(project):
    (finding,) = project.review({}, {"a.py": UNSAFE, "b.py": UNSAFE}, *ONLY_LOADS).findings
    assert [place["path"] for place in (finding, *finding["also"])] == ["a.py", "b.py"]
    assert {edit["path"] for edit in finding["fix"]["edits"]} == {"a.py", "b.py"}


def test_grouping_never_mixes_severities(project):
    findings = project.review({}, {"a.py": UNSAFE, "tests/b.py": UNSAFE}, *ONLY_LOADS).findings
    assert [(finding["severity"], finding["also"]) for finding in findings] == [("error", []), ("note", [])]


def test_fingerprints_never_change_between_releases(project):
    """Posted comments store them."""
    assert project.audit({"a.py": UNSAFE}, *ONLY_LOADS).findings[0]["fingerprint"] == "75e11f7419e41c77"


def test_suspicion_that_becomes_certain_is_new():
    certain = Finding("rule", Severity.WARNING, Location("a.py", 1, 1), "")
    suspected = replace(certain, suspected=True)
    assert pairs([certain], [Known.of(suspected)], {}) == {}
    assert pairs([suspected], [Known.of(certain)], {}) == {0: 0}
