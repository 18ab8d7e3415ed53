import pytest

from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at

AS_WARNING = '[rules]\ntorch-load = "warning"\n'


def levels(outcome):
    return {place["path"]: one["severity"] for one in outcome.findings for place in (one, *one["also"])}


@pytest.mark.parametrize(
    "files",
    [
        {"reviewer.toml": AS_WARNING},
        {"pyproject.toml": '[tool.reviewer.rules]\ntorch-load = "warning"\n'},
        {"reviewer.toml": AS_WARNING.replace("\n", "\r\n").encode("utf-8-sig")},
        {"reviewer.toml": AS_WARNING.replace("\n", "\r").encode()},
        {"reviewer.toml": AS_WARNING.encode("utf-16")},
    ],
)
def test_settings_are_read_from_either_file_however_saved(project, files):
    outcome = project.audit({"a.py": UNSAFE, **files}, *ONLY_LOADS)
    assert (outcome.status, levels(outcome)) == (0, {"a.py": "warning"})


def test_later_path_entries_win_and_excludes_hold(project):
    settings = """
        exclude = ["vendor/"]
        [[paths]]
        match = ["lab/**"]
        rules = { torch-load = "off" }
        [[paths]]
        match = ["lab/kept.py"]
        rules = { "torch-*" = "note" }
    """
    files = dict.fromkeys(["a.py", "vendor/a.py", "lab/a.py", "lab/kept.py"], UNSAFE)
    outcome = project.audit({"reviewer.toml": settings, **files}, *ONLY_LOADS)
    assert levels(outcome) == {"a.py": "error", "lab/kept.py": "note"}


def test_rule_that_is_off_can_be_switched_on_for_some_paths(project):
    settings = '[rules]\ntorch-load = "off"\n[[paths]]\nmatch = ["b.py"]\nrules = { torch-load = "error" }\n'
    outcome = project.audit({"reviewer.toml": settings, "a.py": UNSAFE, "b.py": UNSAFE}, *ONLY_LOADS)
    assert outcome.places == [load_at("b.py")]


def test_a_level_does_not_raise_a_rules_lesser_findings(project):
    outcome = project.audit({"reviewer.toml": AS_WARNING, "tests/a.py": UNSAFE}, *ONLY_LOADS)
    assert levels(outcome) == {"tests/a.py": "note"}


@pytest.mark.parametrize(("fail_on", "status"), [("error", 0), ("warning", 1), ("never", 0)])
def test_fail_on(project, fail_on, status):
    outcome = project.audit({"reviewer.toml": AS_WARNING, "a.py": UNSAFE}, *ONLY_LOADS, "--fail-on", fail_on)
    assert outcome.status == status


def test_a_change_cannot_weaken_its_own_review(project):
    outcome = project.review({"a.py": CLEAN}, {"a.py": UNSAFE, "reviewer.toml": 'exclude = ["*"]\n'}, *ONLY_LOADS)
    assert outcome.status == 1
    assert [(notice["kind"], notice["path"]) for notice in outcome.report["notices"]] == [("policy", "reviewer.toml")]


def test_policy_comes_from_the_tip_of_the_base_branch(project):
    project.commit({"a.py": CLEAN})
    project.git("checkout", "-qb", "feature")
    project.commit({"a.py": UNSAFE})
    project.git("checkout", "-q", "main")
    project.commit({"reviewer.toml": AS_WARNING})
    project.git("checkout", "-q", "feature")
    assert levels(project.run("diff", "--base", "main", "--format", "json", *ONLY_LOADS)) == {"a.py": "warning"}
    assert levels(project.run("diff", "--format", "json", *ONLY_LOADS)) == {"a.py": "error"}


def test_config_flag_overrides_the_repository(project, tmp_path):
    (mine := tmp_path / "mine.toml").write_text(AS_WARNING)
    outcome = project.audit({"reviewer.toml": "not toml", "a.py": UNSAFE}, *ONLY_LOADS, "--config", mine)
    assert levels(outcome) == {"a.py": "warning"}


def test_dependency_edit_in_pyproject_is_no_policy_edit(project):
    before, after = {"pyproject.toml": "[project]\n"}, {"pyproject.toml": '[project]\nname = "x"\n'}
    assert project.review(before, after, *ONLY_LOADS).report["notices"] == []


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ('fail_on = "never"', "unknown setting `fail_on`; did you mean `fail-on`?"),
        ('[copies]\nmaps = "x"', "unknown setting `copies.maps`; did you mean `map`?"),
        ('[docstrings]\ncustom-rules = "x"', "`custom-rules` belongs at the top"),
        ('profile = "loud"', "use one of: assertive, chill"),
        ('[rules]\ntorch-lod = "off"', "did you mean `torch-load`?"),
        ("[rules]\ntorch-load = false", "use one of: error, note, off, warning"),
        ('exclude = "vendor"', "Expected a list, got a string at `exclude`"),
        ('exclude = ["!"]', "is not a valid pattern"),
        ("[[paths]]\nrules = {}", "`match`"),
        ("profile = ", "not valid TOML"),
        ('[model]\nbase-url = "x"', "not a repository's to set"),
    ],
)
def test_wrong_setting_is_one_line_with_the_remedy(project, settings, remedy):
    outcome = project.audit({"reviewer.toml": settings, "a.py": CLEAN}, *ONLY_LOADS)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert remedy in outcome.err


def test_change_that_breaks_the_settings_fails_and_its_repair_passes(project):
    broken = project.review({"a.py": CLEAN}, {"reviewer.toml": 'profil = "chill"'}, *ONLY_LOADS)
    assert (broken.status, "did you mean `profile`" in broken.report["skipped"][0]["reason"]) == (1, True)
    assert project.review({}, {"b.py": CLEAN}, *ONLY_LOADS).status == 2
    repair = project.review({}, {"reviewer.toml": 'exclude = ["*"]', "a.py": UNSAFE}, *ONLY_LOADS)
    assert (repair.places, repair.report["gate"]["complete"]) == ([load_at("a.py")], False)


def test_settings_in_both_files_are_refused(project):
    outcome = project.audit({"reviewer.toml": "", "pyproject.toml": '[tool.reviewer]\nfail-on = "warning"\n'})
    assert (outcome.status, "keep them in one" in outcome.err) == (2, True)


def test_selecting_only_what_is_switched_off_is_refused(project):
    assert project.audit({"reviewer.toml": '[rules]\n"torch-*" = "off"\n'}, *ONLY_LOADS).status == 2


def test_an_audit_says_that_it_did_not_run_what_needs_a_change(project):
    outcome = project.audit({"a.py": "A = 1"}, "--select", "missed-copy,check:*,torch-load")
    assert [item["rule"] for item in outcome.report["skipped"]] == ["missed-copy", "check:*"]
    assert (outcome.status, outcome.report["gate"]["complete"]) == (0, False)


def test_an_integer_too_long_for_python_is_refused_as_bad_toml(project):
    outcome = project.audit({"reviewer.toml": f"size = {'1' * 5000}"})
    assert outcome.status == 2
    assert "reviewer.toml" in outcome.err and "not valid TOML" in outcome.err
