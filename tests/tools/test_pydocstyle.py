import pytest

from reviewer.engine.jobs import Options, job_for, opened
from reviewer.repo.snapshot import Snapshot
from reviewer.tools.pydocstyle import adopted_convention

PYDOCSTYLE = ("--select", "pydocstyle")
CODE = 'def load(path, strict):\n    """Load it.\n\n    Args:\n        path: Where.\n    """\n'
GOOGLE = {"reviewer.toml": '[docstrings]\nconvention = "google"'}
HOOK = "repos: [{rev: 6.3.0, hooks: [{id: pydocstyle, args: [--select=D4, '--add-ignore=D407,D413,D406,D401']}]}]"


def codes(outcome):
    return [rule.partition(":")[2] for rule, _, _ in outcome.places]


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ({}, []),
        (GOOGLE, ["D100", "D417"]),
        ({"reviewer.toml": '[docstrings]\nconvention = "google"\n[rules]\n"pydocstyle:D1*" = "off"'}, ["D417"]),
        ({"setup.cfg": "[pydocstyle]\nconvention = google\nadd_ignore = D100,\n  D104"}, ["D417"]),
        ({"pyproject.toml": '[tool.pydocstyle]\nselect = ["D100"]'}, ["D100"]),
        ({".pydocstyle": "[pydocstyle]\nconvention = google", "a/tox.ini": "[pydocstyle]\nadd-ignore = D4"}, ["D100"]),
        ({".pydocstyle": "[pydocstyle]\nmatch-dir = src"}, []),
        ({".pre-commit-config.yaml": HOOK}, ["D417"]),
        (
            {
                ".flake8": "[flake8]\ndocstring-convention = google\nignore = D1",
                "requirements.txt": "flake8-docstrings",
            },
            ["D417"],
        ),
        (GOOGLE | {"ruff.toml": 'lint.select = ["D"]'}, []),
    ],
)
def test_it_runs_only_as_it_is_asked_to(project, setup, expected):
    assert codes(project.audit(setup | {"a/load.py": CODE}, *PYDOCSTYLE)) == expected


def test_the_path_decides_what_is_public(project):
    files = dict.fromkeys(["a/__init__.py", "a/_private.py", "a/public.py", "test_a.py"], "x = 1\n")
    assert project.audit(GOOGLE | files, *PYDOCSTYLE).places == [
        ("pydocstyle:D100", "a/public.py", 1),
        ("pydocstyle:D104", "a/__init__.py", 1),
    ]


@pytest.mark.parametrize("code", ['def f(a):\n    f"""Doc {a}."""\n', "def f(:\n"])
def test_a_file_that_it_cannot_read_costs_only_that_file(project, code):
    outcome = project.audit(GOOGLE | {"bad.py": code, "good.py": "x = 1\n"}, *PYDOCSTYLE)
    assert outcome.places == [("pydocstyle:D100", "good.py", 1)]
    assert {item["path"] for item in outcome.report["skipped"]} == {"bad.py"}


def test_an_unknown_convention_is_disclosed(project):
    outcome = project.audit({"tox.ini": "[pydocstyle]\nconvention = mine", "a.py": CODE}, *PYDOCSTYLE)
    assert "no convention called mine" in outcome.report["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"pyproject.toml": b'[tool.ruff.lint.pydocstyle]\nconvention = "numpy"'}, "numpy"),
        ({"setup.cfg": b"[pydocstyle]\nconvention = pep257"}, "pep257"),
        ({".flake8": b"[flake8]\ndocstring-convention = google"}, "google"),
    ],
)
def test_the_adopted_convention(files, expected):
    snapshot = Snapshot.of(files)
    with opened(job_for(snapshot, None, snapshot, Options())) as review:
        assert adopted_convention(review.head) == expected
