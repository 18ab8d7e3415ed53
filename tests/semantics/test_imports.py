import random
import subprocess
import sys

import pytest

from reviewer.semantics.imports.answers import Verdict
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.imports.scan import Request, Scans
from reviewer.tools.batches import Batches
from tests.configs.composing import tree_of

MAIN = "\nif __name__ == '__main__':\n    pass\n"
LOAD = "def load(): ...\n"


def answer(files, importer, analyser):
    """The verdict on the importer's last import, with a question mark if it is a guess."""
    tree = tree_of(files, analyser)
    found = tree.shared(Imports).answer(tree.shared(Scans).of(importer).requests[-1], importer)
    assert found.is_certain or found.reason
    return found.verdict.value + ("" if found.is_certain or found.verdict is Verdict.UNKNOWN else "?")


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["python"]'),
        ("pyproject.toml", '[tool.setuptools]\npackage-dir = {"" = "python"}'),
        ("pyproject.toml", '[tool.setuptools.package-dir]\nlab = "./python/lab"'),
        ("pyproject.toml", '[tool.poetry]\npackages = [{include = "lab", from = "python"}]'),
        ("pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["python/lab/"]'),
        ("pyproject.toml", '\ufeff[tool.maturin]\r\npython-source = "python"\r\n'),
        ("setup.cfg", "\ufeff[options]\r\npackage_dir =\r\n\t= python\r\n"),
        ("setup.cfg", "[options.packages.find]\nwhere = python"),
        ("setup.py", "import setuptools\nWHERE = 'python'\nsetuptools.setup(packages=setuptools.find_packages(WHERE))"),
        ("setup.py", "setup(package_dir={'': 'python'})"),
    ],
)
def test_a_manifest_puts_its_packages_on_every_file_s_path(analyser, manifest, text):
    files = {"libs/a/python/lab/__init__.py": "", "scripts/run.py": "from lab import gone"}
    assert answer(files, "scripts/run.py", analyser) == "unknown"
    assert answer(files | {f"libs/a/{manifest}": text}, "scripts/run.py", analyser) == "no"


@pytest.mark.parametrize(
    "edit",
    [
        "sys.path.insert(0, str(Path(__file__).resolve().parents[2] / 'lib'))",
        "ROOT = Path(__file__).parent.parent.parent\nsys.path.append(ROOT.joinpath('lib').as_posix())",
        "sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), '..', os.pardir, 'lib'))",
        "sys.path += [os.path.dirname(__file__) + '/../../lib']",
        "here = Path(__file__).parent\nsys.path[:0] = [f'{here}/../../lib/']",
        "sys.path = [f'{Path(__file__).parents[2]}/lib', *sys.path]",
        "site.addsitedir(str(Path(__file__).parents[2] / 'lib'))",
    ],
)
def test_an_edit_to_the_path_is_read(analyser, edit):
    start = f"import os, site, sys\nfrom pathlib import Path\n{edit}\n"
    files = {
        "lib/shards.py": LOAD,
        "a/b/good.py": f"{start}from shards import load",
        "a/b/bad.py": f"{start}from shards import x",
    }
    assert [answer(files, path, analyser) for path in ("a/b/good.py", "a/b/bad.py")] == ["yes", "no"]


THUNDER = {"ext/thunder/__init__.py": "", "ext/thunder/fused.py": "from thunder.core import dtypes"}
DATASETS = {"datasets/__init__.py": "", "requirements.txt": "datasets"}
USES = "from datasets import load_dataset"


@pytest.mark.parametrize(
    ("files", "importer", "expected"),
    [
        (THUNDER, "ext/thunder/fused.py", "unknown"),
        (THUNDER | {"requirements.txt": "lightning-thunder"}, "ext/thunder/fused.py", "unknown"),
        (
            THUNDER | {"ext/thunder/__init__.py": "from thunder import jit\nfrom .fused import dtypes"},
            "ext/thunder/fused.py",
            "unknown",
        ),
        (THUNDER | {"ext/run.py": "from thunder import fused"}, "ext/thunder/fused.py", "no?"),
        (
            THUNDER | {"ext/run.py": "from thunder import fused", "Dockerfile": "RUN pip install acme-thunder"},
            "ext/thunder/fused.py",
            "unknown",
        ),
        (THUNDER | {"ext/pyproject.toml": ""}, "ext/thunder/fused.py", "no"),
        (DATASETS | {"train.py": USES}, "train.py", "no"),
        (DATASETS | {"scripts/train.py": USES}, "scripts/train.py", "unknown"),
        (DATASETS | {"datasets/prepare.py": USES + MAIN}, "datasets/prepare.py", "unknown"),
        ({"datasets/prepare.py": "", "train.py": USES}, "train.py", "unknown"),
        ({"tools/datasets.py": "", "tools/count.py": USES + MAIN}, "tools/count.py", "unknown"),
        ({"tests/datasets/__init__.py": "", "tests/test_a.py": USES}, "tests/test_a.py", "unknown"),
        (
            {"src/__init__.py": "", "src/yaml/__init__.py": "", "src/a.py": "from yaml import load"},
            "src/a.py",
            "unknown",
        ),
        ({"examples/acme.py": "from acme import Client" + MAIN}, "examples/acme.py", "unknown"),
        ({"lab/logging.py": "", "lab/a.py": "from logging import getLogger"}, "lab/a.py", "unknown"),
        ({"lab/__init__.py": "", "lab/acme.py": "", "lab/a.py": "from acme import Client"}, "lab/a.py", "unknown"),
        ({"lab/acme.py": "", "lab/a.py": "from acme import Client", "run.py": "import lab.a"}, "lab/a.py", "unknown"),
    ],
)
def test_a_folder_hides_a_dependency_only_where_it_is_on_the_path(analyser, files, importer, expected):
    assert answer(files, importer, analyser) == expected


PACKAGES = {"tests/__init__.py": "", "tests/a/__init__.py": "", "conftest.py": ""}
HELPED = {"tests/helpers.py": LOAD, "tests/unit/test_a.py": "from helpers import gone"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (PACKAGES | {"tests/a/conftest.py": LOAD, "tests/a/test_a.py": "from conftest import load"}, "yes?"),
        (PACKAGES | {"tests/conftest.py": LOAD, "tests/a/test_a.py": "from conftest import load"}, "yes?"),
        (
            {"tests/conftest.py": LOAD, "tests/a/conftest.py": "", "tests/a/test_a.py": "from conftest import load"},
            "yes",
        ),
        ({"tests/conftest.py": LOAD, "tests/a/test_a.py": "from conftest import gone"}, "no"),
        (PACKAGES | {"tests/b/conftest.py": LOAD, "tests/b/test_a.py": "from conftest import load"}, "yes"),
        (HELPED, "unknown"),
        (HELPED | {"tests/conftest.py": ""}, "no"),
        (HELPED | {"tests/unit/__init__.py": ""}, "no"),
        (HELPED | {"pytest.ini": "[pytest]\npythonpath = . tests"}, "no"),
        (HELPED | {"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['tests']"}, "no"),
        (HELPED | {"tests/conftest.py": "", "tox.ini": "[pytest]\naddopts = --import-mode=importlib"}, "unknown"),
    ],
)
def test_a_test_has_the_path_that_pytest_gives_it(analyser, files, expected):
    assert answer(files, next(path for path in files if "test_a" in path), analyser) == expected


NAMESPACE = {
    **{f"libs/{name}/pyproject.toml": "" for name in ("core", "nets")},
    **{f"libs/{name}/src/lab/{name}/__init__.py": LOAD for name in ("core", "nets")},
}
STARS = {"pkg/__init__.py": "from .a import *", "pkg/a.py": "__all__ = ['load']\ndef load(): ...\ndef save(): ..."}


@pytest.mark.parametrize(
    ("files", "code", "expected"),
    [
        (NAMESPACE, "from lab.core import load\nfrom lab.nets import load", "yes"),
        (NAMESPACE, "from lab.nets import gone", "no"),
        (NAMESPACE, "import lab.plugin", "unknown"),
        ({"lib/a.py": LOAD}, "from lib.a import load\nimport lib.gone", "no?"),
        (STARS, "from pkg import load", "yes"),
        (STARS, "from pkg import save", "no"),
        (STARS | {"pkg/a.py": "__all__ = []\n__all__.append('save')\ndef save(): ..."}, "from pkg import save", "yes"),
        (STARS | {"pkg/a.py": "def _hidden(): ..."}, "from pkg import _hidden", "no"),
        ({"pkg/__init__.py": ""}, "from pkg import __file__", "yes"),
        ({"pkg/__init__.py": "if x:\n    a, (b, *c) = y"}, "from pkg import c", "yes"),
        ({"pkg/__init__.py": "", "pkg/assets/a.json": ""}, "from pkg import assets", "yes"),
        ({"pkg/__init__.py": ""}, "if x: from pkg \\\n  import (a as b,  # c, d)\n  gone)", "no"),
    ],
)
def test_names_and_namespaces(analyser, files, code, expected):
    assert answer(files | {"run.py": code}, "run.py", analyser) == expected


def test_a_package_does_not_get_a_name_by_asking_itself(analyser):
    assert answer({"pkg/__init__.py": "from . import gone"}, "pkg/__init__.py", analyser) == "no"


@pytest.mark.parametrize("seed", range(12))
def test_a_certain_answer_is_python_s(analyser, tmp_path, seed):
    chance = random.Random(seed)
    places = [f"app/{stem}" for stem in ("a", "a/__init__", "a/b", "a/b/__init__", "a/b/c", "d", "d/b")]
    codes = ("", "x = 1", "x = y = 1", "from d import *", "__all__ = []\nx = 1")
    files = {f"{stem}.py": chance.choice(codes[:3] if "/d" in stem else codes) for stem in chance.sample(places, 5)}
    files["app/d.py"] = files.get("app/d.py", "y = 1")
    requests = [Request(module, name) for module in ("a", "a.b", "a.b.c", "d", "d.b") for name in ("", "x", "y", "c")]
    files["app/run.py"] = (
        "import sys\nif __name__ == '__main__':\n    for code in sys.argv[1:]:\n        try:\n"
        "            exec(code, {})\n            print('yes')\n        except ImportError:\n            print('no')\n"
    )
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    codes = [f"from {one.module} import {one.name}" if one.name else f"import {one.module}" for one in requests]
    done = subprocess.run(
        [sys.executable, "-ES", tmp_path / "app/run.py", *codes], capture_output=True, text=True, check=True
    )
    imports = tree_of(files, analyser).shared(Imports)
    answers = [imports.answer(request, "app/run.py") for request in requests]
    pairs = [
        (code, one.verdict.value, real)
        for code, one, real in zip(codes, answers, done.stdout.split(), strict=True)
        if one.is_certain
    ]
    assert len(pairs) >= 8
    assert [pair for pair in pairs if pair[1] != pair[2]] == []


def test_ty_is_given_the_same_roots(analyser):
    files = THUNDER | {"a/run.py": "import shards", "a/shards.py": "", "b/run.py": "import shards", "b/shards.py": ""}
    batches = tree_of(files, analyser).shared(Batches).of(["a/run.py", "b/run.py", "ext/thunder/fused.py"])
    assert [batch.roots for batch in batches] == [("a",), ("b",)]


def test_who_imports_a_module(analyser):
    files = {
        "pkg/core.py": "def load(): ...",
        "pkg/__init__.py": "from .core import load as read\nfrom .other import save",
        "pkg/other.py": "def save(): ...",
        "direct.py": "from pkg import core",
        "renamed.py": "from pkg import read",
        "starred.py": "from renamed import *",
        "saver.py": "from pkg import save",
        "further.py": "import saver",
        "recipe/core.py": "",
        "recipe/run.py": "import core",
    }
    importers = tree_of(files, analyser).shared(Importers)
    assert importers.direct("pkg/core.py") == ["direct.py", "pkg/__init__.py"]
    assert importers.through_reexports(["pkg/core.py"]) == {"direct.py", "pkg/__init__.py", "renamed.py", "starred.py"}
    assert set(files) - importers.transitive(["pkg/core.py"]) == {"pkg/other.py", "recipe/core.py", "recipe/run.py"}
