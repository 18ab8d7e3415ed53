import pytest

SELECT = ("--select", "syntax-error,ruff")


def test_a_new_syntax_error_is_one_error_on_its_line(project):
    outcome = project.review({"a.py": "a = 1\n"}, {"a.py": "a = 1\nb = = 2\nc = 3\n"}, *SELECT)
    assert outcome.places == [("syntax-error", "a.py", 2)]
    assert (outcome.status, outcome.findings[0]["severity"]) == (1, "error")


def test_an_old_syntax_error_is_not_new(project):
    assert project.review({"a.py": "b = = 2\n"}, {"a.py": "a = 1\nb = = 2\n"}, *SELECT).places == []


def test_a_file_that_ruff_excludes_must_still_parse(project):
    outcome = project.audit({"ruff.toml": 'exclude = ["*"]', "dist/a.py": "b = = 2\n"}, *SELECT)
    assert outcome.places == [("syntax-error", "dist/a.py", 1)]


def test_bytes_that_do_not_decode_are_an_error(project):
    [finding] = project.audit({"a.py": b"a = 1\nb = '\xe9'\n"}, *SELECT).findings
    assert (finding["rule"], finding["line"]) == ("syntax-error", 2)
    assert "UTF-8" in finding["evidence"][0]["text"]


def test_valid_code_that_only_libcst_rejects_is_skipped(project):
    outcome = project.review({}, {"a.py": "if True:\n  b = 1\n  \\\n  c = 2\n"}, *SELECT)
    assert outcome.findings == []
    assert [item["path"] for item in outcome.report["skipped"]] == ["a.py"]


PROJECT = '[project]\nname = "trainer"\nversion = "1.0"\n'
NOTEBOOK = '{\n"cells": [],\n"metadata": {},\n"nbformat": 4,\n"nbformat_minor": 4\n}\n'


def reported(outcome):
    return [(one["severity"], one["path"], one["line"]) for one in outcome.findings if one["status"] == "new"]


@pytest.mark.parametrize(
    ("path", "before", "after", "line"),
    [
        ("a.yaml", 'a: "x"\nb: 1\n', 'a: "x\nb: 1\n', 1),
        ("a.YML", "a:\n  b: 1\n", "a:\n  b: 1\n c: 2\n", 3),
        ("a.yaml", "a:\n  b: 1\n", "a:\n\tb: 1\n", 2),
        ("a.yaml", "a: &x 1\nb: *x\n", "a: 1\nb: *x\n", 2),
        ("a.yaml", "a: 1\n", "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> other\n", 2),
        ("a.yaml", "a: 1\n", 'p: "{{ q }}"\nt: |\n  {% if x %}\na: 1\nb: c: d\n', 5),
        ("a.yaml", "a: 1\n", "a: 1\nb: [${a}]\n", 2),
        ("a.toml", "a = 1\n", "a = 1\nb = word\n", 2),
        ("a.toml", "a = 1\n", "a = 1\na = 2\n", 2),
        ("a.json", '{"a": 1}', '{\n"url": "https://x"\n"b": 2}', 3),
        ("a.json", '{"a": 1}', '{"a": 1,}', 1),
        ("a.json", '{"a": 1}', '{"a": 1}\n}', 2),
        ("a.json", '{"a": 1}', "", 1),
        ("a.ipynb", NOTEBOOK, NOTEBOOK.replace("[],", "[]"), 3),
        ("a.ipynb", NOTEBOOK, NOTEBOOK.replace("cells", "sells"), 1),
        ("requirements.txt", "numpy\ntorch==2.1\n", "numpy\ntorch=2.1\n", 2),
        ("requirements/dev.in", "numpy\n", "numpy \\\n  >=1\nscipy pandas\n", 3),
        ("pyproject.toml", PROJECT, f'{PROJECT}dependencies = [\n  "numpy",\n  "torch>=2.1 <3",\n]\n', 6),
        ("pyproject.toml", PROJECT, f'{PROJECT}[dependency-groups]\ndev = ["pytest=8"]\n', 5),
        ("pyproject.toml", PROJECT, f'{PROJECT}requires-python = "3.11"\n', 4),
        ("pyproject.toml", PROJECT, f'{PROJECT}authors = ["A"]\n', 4),
        ("pyproject.toml", PROJECT, f'{PROJECT}dynamic = ["version"]\n', 3),
        ("pyproject.toml", PROJECT, f'{PROJECT}dependencies = "torch"\n', 4),
        ("pyproject.toml", PROJECT, f"{PROJECT}dynamic = 1\n", 4),
        ("pyproject.toml", PROJECT, f'{PROJECT}[project.urls]\ndependencies = ["torch"]\n', 4),
        ("pyproject.toml", PROJECT, PROJECT.replace('version = "1.0"\n', ""), 1),
    ],
)
def test_a_change_that_makes_a_file_invalid_is_an_error(project, path, before, after, line):
    outcome = project.review({path: before}, {path: after}, "--select=syntax-error")
    assert reported(outcome) == [("error", path, line)]


def test_a_file_that_never_parsed_is_a_warning_and_is_not_new_twice(project):
    assert reported(project.review({}, {"a.yaml": "a: b: c\n"}, *SELECT)) == [("warning", "a.yaml", 1)]
    assert reported(project.review({}, {"a.yaml": "z: 1\nd: e: f\n"}, *SELECT)) == []


def test_a_template_that_is_edited_is_not_said_to_have_been_valid(project):
    outcome = project.review({"a.yaml": "{% if a %}\nb: c: d\n"}, {"a.yaml": "b: c: d\n"}, *SELECT)
    assert reported(outcome) == [("warning", "a.yaml", 1)]


def test_what_only_looks_invalid_is_left_alone(project):
    files = {
        "chart/job.yaml": "{{- if .Values.on }}\n\nkind: Job\n{{- end }}\n",
        "image.yaml": 'image: "{{ .Values.tag | default "x" }}"\n',
        "tags.yaml": "a: !include b.yaml\n---\nc: !!python/name:os.getcwd\n",
        "job.template.yaml": "a: b: c\n",
        "tests/bad.yaml": "a: b: c\n",
        "pkg/fixtures/bad.json": "{",
        "comments.json": '{\n"a": 1, // why\n}\n',
        "late.json": '{\n"a": [1,],\n// why\n"b": 2}\n',
        ".vscode/settings.json": '{"a": 1,}',
        "lines.json": '{"a": 1}\n{"a": 2}\n',
        "numbers.json": '{"a": NaN, "b": %s}' % ("9" * 5000),
        "filled.json": '{"batch": ${BATCH}}',
        "marked.json": b'\xef\xbb\xbf{"a": 1}\r\n',
        "new.toml": "a = {\n  b = 1,\n}\n",
        "filled.toml": "a = {{ value }}\n",
        "old.ipynb": '{"worksheets": [], "nbformat": 3}',
        "requirements.txt": (
            "-r base.txt\n--extra-index-url https://example.invalid\n-e .[dev]\n.\nlibs/core\nx-1-py3-none-any.whl\n"
            "git+https://example.invalid/a.git#egg=a\na==1 \\\n  --hash=sha256:00\nb ; python_version<'3.12'  # why\n"
            "c==${VERSION}\nd @ git+https://example.invalid/d.git; os_name == 'posix'\n"
        ),
        "conda-requirements.txt": "numpy=1.26=py311\nscipy\npandas\n",
        "a/pyproject.toml": f'{PROJECT}readme = "gone.md"\ndependencies = ["b @ {{root:uri}}/b"]\n',
        "b/pyproject.toml": '[project]\nname = "b"\n[tool.poetry]\nversion = "1"\n',
        "c/pyproject.toml": "[tool.black]\nline-length = 99\n",
    }
    outcome = project.review({}, files, "--select=syntax-error")
    assert outcome.findings == []
    assert [item["path"] for item in outcome.report["skipped"]] == ["old.ipynb"]


def test_a_stray_brace_makes_no_template(project):
    outcome = project.review({"a.yaml": "betas: {low: 1}\n"}, {"a.yaml": "betas: {{low: 1}\n"}, *SELECT)
    assert reported(outcome) == [("error", "a.yaml", 1)]
