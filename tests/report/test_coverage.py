"""What reports say of the configs and commands that were, and were not, checked against a program."""

import pytest

from tests.configs.recipes import PROJECT, SCORE

RULES = "--select", "config-unknown-key,launch-option,stale-reference"
LONELY = {"eval/small.yaml": "shots: 5\n"}
BY_HAND = {
    "raw.py": 'import sys\n\nif __name__ == "__main__":\n    print(sys.argv[2])\n',
    "raw.sh": "python raw.py -n 1",
}


def states(report):
    return {f"{one['path']}:{one['line'] or ''}".rstrip(":"): one["state"] for one in report["recipes"]}


def test_an_audit_counts_them_all_and_says_why_some_were_not_checked(project):
    report = project.audit(PROJECT | LONELY | BY_HAND, *RULES).report
    assert report["coverage"] == {"configs": {"checked": 3, "total": 4}, "commands": {"checked": 5, "total": 6}}
    assert [path for path, state in states(report).items() if state != "launches"] == ["eval/small.yaml", "raw.sh:1"]
    assert (report["recipes"][0]["programs"], report["recipes"][0]["schemas"]) == (["train.py"], ["Training"])
    assert report["gate"] == {"passed": True, "complete": True, "reasons": []}


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_each_page_has_the_counts_the_reason_and_the_setting(project, form):
    project.write(PROJECT | LONELY)
    page = project.run("audit", "--format", form, *RULES).out
    assert "Checked against a program: 3 of 4 configs and 5 of 5 commands." in page
    assert "eval/small.yaml" in page
    assert "no program is seen to load it" in page
    assert '[configs.schemas] "package.module.Schema" = ["eval/*.yaml"]' in page


def test_a_lock_file_is_no_config(project):
    report = project.audit(PROJECT | LONELY | {"eval/pnpm-lock.yaml": "shots: 5\n"}, *RULES).report
    assert report["coverage"]["configs"] == {"checked": 3, "total": 4}


def test_the_setting_that_is_offered_links_the_config(project):
    (recipe,) = (
        one for one in project.audit(PROJECT | {"conf/d.yaml": "seed: 2"}, *RULES).report["recipes"] if one["reason"]
    )
    settings = recipe["setting"].replace("] ", "]\n", 1)
    assert states(project.audit({"reviewer.toml": settings}, *RULES).report)["conf/d.yaml"] == "launches"


def test_a_review_names_a_changed_config_that_is_unlinked_and_passes(project):
    outcome = project.review(PROJECT | {"eval/old.yaml": "shots: 1"}, LONELY, *RULES)
    assert (outcome.status, states(outcome.report)) == (0, {"eval/small.yaml": "unknown"})


def test_a_review_counts_only_the_commands_that_it_wrote(project):
    edited = {"score.sh": "# Scores.\npython score.py --split dev\npython score.py -b 4\n"}
    assert states(project.review(PROJECT, edited, *RULES).report) == {"score.sh:3": "launches"}


def test_a_review_lists_the_script_that_a_rename_breaks(project):
    report = project.review(PROJECT, {"score.py": SCORE.replace("--split", "--part")}, *RULES).report
    assert states(report) == {"score.sh:1": "broken"}


def test_a_broken_config_breaks_its_command_unless_it_is_waived(project):
    found = states(project.audit(PROJECT | {"conf/a.yaml": "steps: 5\nsead: 1\n"}, *RULES).report)
    assert [path for path, state in found.items() if state == "broken"] == ["conf/a.yaml", "train.sh:1"]
    waived = {"conf/a.yaml": "steps: 5\nsead: 1  # reviewer: ignore[config-unknown-key] a plugin reads it\n"}
    assert set(states(project.audit(waived, *RULES).report).values()) == {"launches"}


def test_an_old_fault_in_an_edited_config_still_breaks_it(project):
    files = PROJECT | {"conf/a.yaml": "sead: 1\nsteps: 5\n"}
    assert states(project.review(files, {"conf/a.yaml": "sead: 1\nsteps: 6\n"}, *RULES).report) == {
        "conf/a.yaml": "broken"
    }


def test_a_loop_is_one_command(project):
    files = {"score.py": SCORE, "score.sh": "for size in 1 2 3; do\n  python score.py -b $size\ndone\n"}
    assert states(project.audit(files, *RULES).report) == {"score.sh:2": "launches"}


def test_other_tools_files_and_data_get_no_line(project):
    files = {
        "mkdocs.yml": "site_name: Docs",
        "deploy/job.yaml": "apiVersion: batch/v1\nkind: Job",
        "accelerate/fsdp.yaml": "distributed_type: FSDP",
        "data/vocabulary.json": '{"a": 1}',
        "docs/_toctree.yml": "- title: Start",
        "tests/fixture.yaml": "lr: 1",
        "install.sh": "pip install -e .\npython -m pytest -q",
    }
    project.write(files)
    assert project.run("audit", *RULES).out == "Passed: no new findings.\n"


def test_nothing_is_claimed_for_a_rule_that_did_not_run(project):
    assert project.audit(PROJECT, "--select", "duplicate-key").report["recipes"] == []
    off = {"reviewer.toml": '[[paths]]\nmatch = ["conf/a.yaml"]\nrules = {config-unknown-key = "off"}'}
    assert states(project.audit(off, *RULES).report)["conf/a.yaml"] == "unknown"


def test_a_list_of_arguments_may_hold_a_name_that_is_not_unicode(project):
    files = {"score.py": SCORE, "launch.py": 'COMMAND = ["python", "score.py", "--split=\\udcff"]\n'}
    report = project.audit(files, *RULES).report
    assert (report["skipped"], states(report)) == ([], {"launch.py:1": "launches"})
