import pytest

SETTINGS = """
    [recipes]
    units = ["recipes/*"]
    required-files = ["README.md", "Dockerfile*", "tests/"]
    readme-mentions = ["export.py"]
"""
LLAMA = {
    "recipes/llama/data.py": "def load(): ...",
    "recipes/llama/llama_ops/__init__.py": "",
    "recipes/llama/setup.py": "setup(packages=['llama_ops'])",
}


def test_every_way_into_another_recipe_is_an_error(project):
    train = """
        import importlib, json, sys
        from pathlib import Path
        from recipes.llama import data
        from ..llama.data import *
        import llama_ops
        importlib.import_module("recipes.llama.data")
        SIBLING = Path(__file__).parents[1] / "llama"
        sys.path.insert(0, str(SIBLING))
        from data import load
        import own, shared.io
    """
    files = {"recipes/bert/train.py": train, "recipes/bert/own.py": "", "shared/io.py": "", **LLAMA}
    assert project.audit(files, "--select", "recipe-import").findings == []
    outcome = project.audit({"reviewer.toml": SETTINGS}, "--select", "recipe-import")
    assert [line for _, _, line in outcome.places] == [3, 4, 5, 6, 9]
    assert (outcome.status, len(outcome.findings)) == (1, 1)


def test_a_declared_dependency_may_be_imported(project):
    files = {"recipes/bert/train.py": "import llama_ops", "recipes/bert/requirements.txt": "-e ../llama", **LLAMA}
    assert project.audit({**files, "reviewer.toml": SETTINGS}, "--select", "recipe-import").findings == []


def test_a_dependency_is_not_mistaken_for_another_recipe_s_package(project):
    files = {"recipes/bert/train.py": "import llama_ops", "recipes/bert/requirements.txt": "llama-ops>=1", **LLAMA}
    assert project.audit({**files, "reviewer.toml": SETTINGS}, "--select", "recipe-import").findings == []


def test_layout_reports_only_what_the_change_broke(project):
    before = {
        "reviewer.toml": SETTINGS,
        "recipes/a/README.md": "See reexport.py.",
        "recipes/a/Dockerfile.cuda": "FROM a",
        "recipes/a/tests/test_a.py": "x = 1",
        "recipes/old/train.py": "",
    }
    after = {"recipes/a/export.py": "y = 2", "recipes/a/tests/test_a.py": None}
    findings = project.review(before, after, "--select", "recipe-layout").findings
    assert sorted((item["message"], item["cause"] and item["cause"]["path"]) for item in findings) == [
        ("Readers of `recipes/a` will not find `export.py`: the README does not mention it.", "recipes/a/export.py"),
        ("The recipe `recipes/a` is incomplete: it has no `tests/`.", None),
    ]


@pytest.mark.parametrize(
    ("path", "code", "severity"),
    [
        ("train.py", "import recipes.llama.data", "error"),
        ("train.py", "def f():\n    import recipes.llama.data\ntry:\n    f()\nexcept ImportError:\n    pass", "note"),
        ("tests/test_data.py", "import recipes.llama.data", "note"),
        ("train.py", "try:\n    import recipes.llama.data\nexcept ImportError:\n    pass", "note"),
    ],
)
def test_an_import_blocks_only_if_the_recipe_cannot_run_without_it(project, path, code, severity):
    files = {
        "reviewer.toml": '[recipes]\nunits = ["recipes/*"]',
        "recipes/llama/data.py": "# Licence",
        f"recipes/bert/{path}": code,
    }
    [finding] = project.audit(files, "--select", "recipe-import").findings
    assert finding["severity"] == severity
    assert [step.get("line") for step in finding["evidence"]] == [None]


def test_a_package_that_only_its_name_ties_to_another_recipe_does_not_block(project):
    files = {
        "recipes/bert/train.py": "import kernels",
        "recipes/llama/kernels/__init__.py": "",
        "reviewer.toml": SETTINGS,
    }
    assert [one["severity"] for one in project.audit(files, "--select", "recipe-import").findings] == ["warning"]


def test_a_script_that_reaches_into_one_recipe_does_not_change_what_another_imports(project):
    reach = "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).parents[1] / 'bert'))\nimport convert\n"
    files = {f"recipes/{name}/convert.py": "import state" for name in ("bert", "llama")}
    files |= {"recipes/bert/state.py": "", "recipes/llama/state.py": "", "recipes/serve/run.py": reach}
    outcome = project.audit(files | {"reviewer.toml": SETTINGS}, "--select", "recipe-import")
    assert outcome.places == [("recipe-import", "recipes/serve/run.py", 3)]
