import re
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[2] / "docs" / "writing-rules.md").read_text()
RULE, OTHER_KINDS = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
SETTINGS = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[0]
FILES = {"reviewer.toml": SETTINGS, "review_rules/fixed_seed.py": RULE}
FAULT = {"train.py": "import torch\n\ntorch.manual_seed(1234)\n"}
ONLY_OURS = ("--select", "our-fixed-seed", "--trust-repo")


def test_the_guides_rule_is_short_and_works(project):
    assert len(RULE.splitlines()) <= 20
    assert project.audit(FILES | FAULT, *ONLY_OURS).places == [("our-fixed-seed", "train.py", 3)]
    assert project.run("rules", "test", "--trust-repo").out == "2 examples of 1 rule: 0 failed.\n"
    assert "our-fixed-seed" in project.run("rules", "--trust-repo").out


def test_the_guides_other_kinds_of_rule_pass_their_examples(project):
    project.write(FILES | {"review_rules/configs.py": OTHER_KINDS})
    assert project.run("rules", "test", "--trust-repo").out == "6 examples of 3 rules: 0 failed.\n"


def test_rules_test_names_the_example_that_fails(project):
    project.write(FILES | {"review_rules/fixed_seed.py": RULE.replace("cst.Integer", "cst.Float")})
    outcome = project.run("rules", "test", "--trust-repo")
    assert (outcome.status, outcome.out.splitlines()[0]) == (1, "our-fixed-seed: flags[0] is not flagged")


def test_editing_a_rule_invalidates_its_cached_findings(project):
    assert project.audit(FILES | FAULT, *ONLY_OURS).places
    assert not project.audit(
        {"review_rules/fixed_seed.py": RULE.replace("cst.Integer", "cst.Float")}, *ONLY_OURS
    ).places


@pytest.mark.parametrize(
    "command", [("audit",), ("audit", "--select=our-fixed-seed"), ("diff",), ("hook",), ("rules",), ("rules", "test")]
)
def test_no_code_of_the_repository_runs_without_trust(project, tmp_path, command):
    project.write(FILES | {"review_rules/fixed_seed.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"})
    outcome = project.run(*command)
    assert not (tmp_path / "ran").exists()
    assert command == ("rules",) or "--trust-repo" in outcome.out + outcome.err


def test_a_change_is_reviewed_by_the_base_branchs_rules(project, tmp_path):
    after = FAULT | {"review_rules/fixed_seed.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"}
    assert project.review(FILES, after, *ONLY_OURS).places == [("our-fixed-seed", "train.py", 3)]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"review_rules/fixed_seed.py": "import absent_module\n"}, "ModuleNotFoundError"),
        ({"review_rules/fixed_seed.py": RULE.replace("our-fixed-seed", "torch-load")}, "give it one of its own"),
        ({"review_rules/fixed_seed.py": RULE.replace("our-fixed-seed", "model")}, "give it one of its own"),
        ({"review_rules/fixed_seed.py": RULE.replace("Severity.WARNING", '"warning"')}, "such as Severity.WARNING"),
        ({"reviewer.toml": 'custom-rules = "../elsewhere"'}, "name a folder in the repository"),
    ],
)
def test_rules_that_cannot_be_loaded_are_a_clear_error(project, files, remedy):
    outcome = project.audit(FILES | files, "--trust-repo")
    assert (outcome.status, remedy in outcome.err) == (2, True)


def test_the_change_that_mends_a_broken_rule_can_be_reviewed(project):
    broken = FILES | {"review_rules/fixed_seed.py": "import absent_module\n"}
    outcome = project.review(broken, FILES, "--trust-repo", "--select", "torch-load")
    assert (outcome.status, outcome.report["skipped"][0]["rule"]) == (0, "custom-rules")


def test_a_rule_may_be_a_dataclass(project):
    rule = RULE.replace("\nclass ", "\nimport dataclasses\n@dataclasses.dataclass\nclass ")
    assert rule != RULE
    outcome = project.audit(FILES | FAULT | {"review_rules/fixed_seed.py": rule}, *ONLY_OURS)
    assert outcome.places == [("our-fixed-seed", "train.py", 3)]
