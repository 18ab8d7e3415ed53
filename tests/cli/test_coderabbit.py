"""`reviewer init` in a repository that has CodeRabbit's settings."""

import json

import pytest

from reviewer.repo.paths import matches
from reviewer.settings.checks import Checks, CustomCheck
from reviewer.settings.github import GitHub
from reviewer.settings.loading import parse_settings
from reviewer.settings.schema import PathSettings, Settings

THEIRS = '''\
language: de-DE
tone_instructions: ""
reviews:
  profile: assertive
  poem: false
  sequence_diagrams: true
  auto_review: {enabled: false, drafts: true, labels: [ready]}
  path_filters: ["!**/*.{ipynb,lock}", "!@(a|b)/**"]
  path_instructions:
    - path: "recipes/**/*.py"
      instructions: |
        Keep "résumé" \\d and {{ this }}.
        """
        [rules] "
  pre_merge_checks:
    title: {mode: error, requirements: Start with a verb}
    description: {mode: off}
    docstrings: {threshold: 60}
    issue_assessment: {mode: warning}
    custom_checks:
      - {name: No new flags, instructions: Flags are documented., mode: error}
      - {name: Tests, instructions: Tests are seeded.}
  tools:
    shellcheck: {enabled: true}
'''
OURS = Settings(
    profile="assertive",
    exclude=("**/*.ipynb", "**/*.lock"),
    paths=(PathSettings(("recipes/**/*.py",), instructions='Keep "résumé" \\d and {{ this }}.\n"""\n[rules] "'),),
    github=GitHub(mode="on-request", drafts=True, diagram=True),
    checks=Checks(
        title="error",
        docstrings="warning",
        min_docstring_percent=60,
        custom={
            "no-new-flags": CustomCheck("Flags are documented.", "error"),
            "tests-2": CustomCheck("Tests are seeded."),
        },
    ),
)
FILES = ["a.py", "src/a.py", "src/deep/b.py", "src/gen/c.py", "docs/a.py"]


def brought_over(project, files):
    """The settings that were written, and the lines on what was not translated."""
    project.write(files)
    outcome = project.run("init")
    assert outcome.status == 0, outcome.err
    left = outcome.out.partition("not translated\n\n")[2].partition("\n\n")[0]
    settings = parse_settings((project.root / "reviewer.toml").read_bytes(), "reviewer.toml")
    return settings, [line.strip() for line in left.splitlines()]


def test_each_setting_is_translated_or_listed(project):
    settings, left = brought_over(project, {".coderabbit.yaml": THEIRS, ".coderabbit.yml": "reviews: {profile: chill}"})
    assert settings == OURS
    assert [line.split(": ")[:2] for line in left] == [
        ["line 1", "language"],
        ["line 5", "reviews.poem"],
        ["line 7", "reviews.auto_review.labels"],
        ["line 8", "reviews.path_filters.1"],
        ["line 16", "reviews.pre_merge_checks.title.requirements"],
        ["line 19", "reviews.pre_merge_checks.issue_assessment"],
        ["line 23", "reviews.tools"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_gives_the_same_settings(project, encoding):
    assert brought_over(project, {".coderabbit.yml": THEIRS.replace("\n", "\r\n").encode(encoding)})[0] == OURS


@pytest.mark.parametrize(
    ("filters", "reviewed", "listed"),
    [
        (["!src/gen/**", "!./docs"], ["a.py", "src/a.py", "src/deep/b.py"], 0),
        (["!a.py"], FILES[1:], 0),
        (["!src/gen/", "src/**"], ["src/a.py", "src/deep/b.py"], 0),
        (["!**/gen", "{src,docs}"], ["src/a.py", "src/deep/b.py", "docs/a.py"], 0),
        (["**/*.py", "!**/a.py"], ["src/deep/b.py", "src/gen/c.py"], 0),
        (["**/*.lock"], FILES, 1),
        (["src/**", "+(docs|site)/**"], FILES, 2),
        (["!" + "{a,b}" * 30, "!bad\\"], FILES, 2),
    ],
)
def test_path_filters_leave_the_same_files_to_review(project, filters, reviewed, listed):
    theirs = json.dumps({"reviews": {"path_filters": filters}})
    settings, left = brought_over(project, dict.fromkeys(FILES, "") | {".coderabbit.yaml": theirs})
    assert ([path for path in FILES if not matches(settings.exclude, path)], len(left)) == (reviewed, listed)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("reviews: [", "all of it, since it is not valid YAML"),
        ("- profile", "all of it, since it is not one mapping"),
        ("reviews: {profile: loud}", "reviews.profile: reviewer does not know this value"),
        ("reviews:\n  path_filters:\n    - !dist/**\n", "a leading `!` needs quotes"),
        ("reviews: {path_filters: dist}", "reviews.path_filters"),
        ("reviews: {path_instructions: [{path: src}]}", "it needs a path and instructions"),
        ("version: 3\nreviews: {behavior: {profile: assertive}}", "version: reviewer does not know this value"),
    ],
)
def test_what_is_not_understood_is_named_and_changes_nothing(project, text, said):
    settings, left = brought_over(project, {".coderabbit.yaml": text})
    assert (settings, said in left[0]) == (Settings(), True), left


def test_existing_settings_are_kept_and_the_translation_is_shown(project):
    project.write({".coderabbit.yaml": "reviews: {profile: assertive}", "reviewer.toml": 'fail-on = "never"\n'})
    assert 'add by hand any that yours lack\n\n    profile = "assertive"\n' in project.run("init").out
    assert (project.root / "reviewer.toml").read_text() == 'fail-on = "never"\n'
