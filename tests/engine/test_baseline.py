import pytest

from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at

NAME = ".reviewer-baseline.jsonl"
WITH_DEBT = ("--select", "torch-load,stale-baseline")
# As the first release writes it. Every later one must open this.
VERSION_1 = (
    '{"reviewer-baseline": 1}\n'
    '{"path": "a.py", "rule": "torch-load", "symbol": "restore", '
    '"subject": "c32157684684ec77", "severity": "error"}\n'
)


def write_baseline(project, files=None, *flags):
    return project.audit(files, *ONLY_LOADS, "--write-baseline", project.root / NAME, *flags)


def test_written_baseline_is_version_1_and_passes_the_gate(project):
    assert write_baseline(project, {"a.py": UNSAFE}).status == 0
    assert (project.root / NAME).read_text() == VERSION_1


@pytest.mark.parametrize(
    "data",
    [
        VERSION_1.encode(),
        VERSION_1.replace("\n", "\r\n").encode(),
        VERSION_1.replace("\n", "\r").encode(),
        VERSION_1.replace("\n", "\n\n").rstrip().encode("utf-8-sig"),
        VERSION_1.encode("utf-16"),
        VERSION_1.replace("}", ', "later": 1}').encode(),
    ],
    ids=["plain", "crlf", "cr", "bom-and-blanks", "utf-16", "later-fields"],
)
def test_version_1_opens_however_it_was_saved(project, data):
    outcome = project.audit({"a.py": UNSAFE, NAME: data}, *WITH_DEBT)
    assert (outcome.status, [finding["status"] for finding in outcome.findings]) == (0, ["existing"])


@pytest.mark.parametrize("paths", [(), ("b.py",)])
def test_baseline_holds_a_count_so_a_copy_is_new(project, paths):
    outcome = project.audit({"a.py": UNSAFE, "b.py": UNSAFE, NAME: VERSION_1}, *WITH_DEBT, *paths)
    assert outcome.places == [load_at("b.py")]


def test_copy_is_new_in_a_review_too(project):
    assert project.review({"a.py": UNSAFE, NAME: VERSION_1}, {"b.py": UNSAFE}, *ONLY_LOADS).places == [load_at("b.py")]


def test_moved_finding_stays_accepted(project):
    assert project.audit({"b.py": UNSAFE, NAME: VERSION_1}, *WITH_DEBT).places == []


def test_a_change_cannot_baseline_its_own_finding(project):
    outcome = project.review({"a.py": CLEAN}, {"a.py": UNSAFE, NAME: VERSION_1}, *ONLY_LOADS)
    assert outcome.places == [load_at("a.py")]
    assert [notice["path"] for notice in outcome.report["notices"]] == [NAME]


def test_stale_entry_is_reported_and_fix_removes_it(project):
    assert project.audit({"a.py": CLEAN, NAME: VERSION_1}, *WITH_DEBT).places == [("stale-baseline", NAME, 2)]
    assert project.audit({}, *WITH_DEBT, "--fix").findings == []
    assert (project.root / NAME).read_text() == '{"reviewer-baseline": 1}\n'


def test_fixing_accepted_debt_removes_its_entry_in_the_same_run(project):
    assert project.audit({"a.py": UNSAFE, NAME: VERSION_1}, *WITH_DEBT, "--fix", "--unsafe-fixes").findings == []
    assert "a.py" not in (project.root / NAME).read_text()


def test_entry_of_a_skipped_file_or_unselected_rule_is_not_stale(project):
    assert project.audit({"a.py": "def broken(:\n", NAME: VERSION_1}, *WITH_DEBT).findings == []
    assert project.audit({"a.py": CLEAN}, "--select", "stale-baseline").findings == []


def test_writing_for_one_path_keeps_the_other_entries_and_sorts(project):
    write_baseline(project, {"z.py": UNSAFE})
    write_baseline(project, {"a.py": UNSAFE}, "a.py")
    assert [line.split('"')[3] for line in (project.root / NAME).read_text().splitlines()[1:]] == ["a.py", "z.py"]


def test_two_branches_that_each_pay_debt_merge_cleanly(project):
    names = [f"m{number}.py" for number in range(5)]
    write_baseline(project, dict.fromkeys(names, UNSAFE))
    start = project.commit()
    for branch, name in (("one", names[0]), ("two", names[3])):
        project.git("checkout", "-qb", branch, start)
        project.audit({name: CLEAN}, *WITH_DEBT, "--fix")
        project.commit()
    project.git("merge", "-q", "one", "-m", "Merge")
    assert project.audit({}, *WITH_DEBT).places == []


def test_a_file_that_is_no_baseline_is_not_overwritten(project):
    assert project.audit({"a.py": UNSAFE}, "--write-baseline", project.root / "a.py", *ONLY_LOADS).status == 2
    assert (project.root / "a.py").read_text() == UNSAFE


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('{"reviewer-baseline": 2}\nanother layout\n', "format 2, which this release cannot read; upgrade"),
        ('{"reviewer-baseline": "1"}\n', "damaged version line"),
        (VERSION_1 + "<<<<<<< HEAD\n", ":3: a merge conflict"),
        (VERSION_1 + '{"path": 3}\n', ":3: this is not a baseline entry"),
        (VERSION_1.partition("\n")[2], "lacks its first line"),
    ],
)
def test_damaged_baseline_is_refused_with_a_remedy(project, text, remedy):
    outcome = project.audit({NAME: text}, *ONLY_LOADS)
    assert (outcome.status, remedy in outcome.err) == (2, True)


def test_baseline_written_where_nothing_reads_it_says_so(project, tmp_path):
    assert "where it is read by default" in project.audit({}, *ONLY_LOADS, "--write-baseline", tmp_path / NAME).err


def test_rewriting_keeps_what_another_profile_accepted(project):
    write_baseline(project, {"a.py": UNSAFE, "requirements.txt": "torch>=2.6"}, "--profile", "assertive")
    assert "1 entry" in write_baseline(project).err


def test_a_newer_baseline_is_not_overwritten(project):
    newer = '{"reviewer-baseline": 2}\n'
    assert write_baseline(project, {"a.py": UNSAFE, NAME: newer}).status == 2
    assert (project.root / NAME).read_text() == newer


@pytest.mark.parametrize(("level", "path"), [("note", "a.py"), ("warning", "a.py"), ("warning", "moved.py")])
def test_entry_outlives_a_rise_in_its_rules_level(project, level, path):
    outcome = project.audit({path: UNSAFE, NAME: VERSION_1.replace("error", level)}, *WITH_DEBT)
    assert (outcome.status, [finding["status"] for finding in outcome.findings]) == (0, ["existing"])


def test_entry_of_a_suspicion_holds_once_that_is_certain(project):
    write_baseline(project, {"a.py": UNSAFE, "requirements.txt": "torch>=2.6"}, "--profile", "assertive")
    assert "error" not in (project.root / NAME).read_text()
    assert project.audit({"requirements.txt": "torch==2.1"}, *WITH_DEBT).places == []


def test_note_that_moves_out_of_the_tests_is_new(project):
    write_baseline(project, {"tests/a.py": UNSAFE})
    assert project.audit({"tests/a.py": None, "a.py": UNSAFE}, *ONLY_LOADS).places == [load_at("a.py")]


def test_change_that_makes_an_accepted_finding_graver_is_new(project):
    write_baseline(project, {"a.py": UNSAFE, "requirements.txt": "torch>=2.6"}, "--profile", "assertive")
    assert project.review({}, {"requirements.txt": "torch==2.1"}, *ONLY_LOADS).places == [load_at("a.py")]


def test_entry_at_another_level_than_the_base_does_not_also_excuse_a_copy(project):
    before = {"tests/a.py": UNSAFE, NAME: VERSION_1.replace("a.py", "tests/a.py")}
    after = {"tests/a.py": UNSAFE + "\n", "b.py": UNSAFE}
    assert project.review(before, after, *ONLY_LOADS).places == [load_at("b.py")]
