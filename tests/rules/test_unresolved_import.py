import json

import pytest

SELECT = ("--select", "unresolved-import")
PACKAGE = {"pkg/__init__.py": "", "pkg/data.py": "def load(): ...\n"}


def test_a_rename_is_one_error_on_the_change_that_lists_the_importers(project):
    before = {
        "pkg/__init__.py": "",
        "pkg/config.py": "import os\n\n\nclass Float8: ...\n",
        "pkg/job.py": "from .config import Float8\n",
        "scripts/run.py": "from pkg.config import (\n    os,\n    Float8,\n)\n",
    }
    outcome = project.review(before, {"pkg/config.py": "import os\n\n\nclass Float8Linear: ...\n"}, *SELECT)
    [finding] = outcome.findings
    assert outcome.places == [("unresolved-import", "pkg/job.py", 1), ("unresolved-import", "scripts/run.py", 1)]
    assert (finding["severity"], finding["cause"]["path"], finding["cause"]["line"]) == ("error", "pkg/config.py", 4)
    assert finding["evidence"][1]["text"] == "It defines `Float8Linear`."


def test_a_moved_module_has_a_fix(project):
    moved = {"pkg/data.py": None, "pkg/io/loading.py": PACKAGE["pkg/data.py"]}
    [finding] = project.review(PACKAGE | {"run.py": "from pkg.data import load\n"}, moved, *SELECT).findings
    assert finding["message"] == "There is no module `pkg.data`, so importing it fails."
    assert finding["cause"]["path"] == "pkg/io/loading.py"
    assert finding["fix"]["edits"][0]["text"] == "from pkg.io.loading import load\n"


@pytest.mark.parametrize(("after", "expected"), [({}, 1), ({"requirements.txt": "einops>=0.8"}, 0)])
def test_a_deleted_top_level_module_is_missed_unless_it_became_a_dependency(project, after, expected):
    before = {"einops.py": "", "run.py": "import einops\n"}
    assert len(project.review(before, {"einops.py": None} | after, *SELECT).findings) == expected


def test_a_break_through_a_re_export_reaches_the_untouched_importer(project):
    before = PACKAGE | {"pkg/__init__.py": "from .data import *\n", "run.py": "from pkg import load\n"}
    assert project.review(before, {"pkg/data.py": "def read(): ...\n"}, *SELECT).places == [
        ("unresolved-import", "run.py", 1)
    ]


def test_an_old_break_is_not_new(project):
    before = PACKAGE | {"run.py": "from pkg.data import gone\n"}
    assert project.review(before, {"run.py": "import os\nfrom pkg.data import gone, load\n"}, *SELECT).places == []


def test_each_recipe_has_its_own_modules(project):
    files = {
        "utils.py": "def shared(): ...\n",
        **{f"recipes/{name}/utils.py": f"def {name}(): ...\n" for name in ("esm", "llama")},
        **{f"recipes/{name}/tests/test_it.py": "from utils import esm\n" for name in ("esm", "llama")},
        "libs/core/pyproject.toml": "",
        "libs/core/src/core/__init__.py": "",
        "recipes/esm/train.py": "from core import gone\n",
    }
    assert [path for _, path, _ in project.audit(files, *SELECT).places] == [
        "recipes/esm/train.py",
        "recipes/llama/tests/test_it.py",
    ]


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("try:\n    import pkg.fused\nexcept (OSError, ImportError):\n    pass", {}),
        ("import contextlib\nwith contextlib.suppress(ImportError):\n    import pkg.fused", {}),
        ("import pytest\nwith pytest.raises(ImportError):\n    from pkg.data import gone", {}),
        ("import pkg.fused  # type: ignore[import-not-found]", {}),
        ("# pyrefly: ignore [missing-import]\nimport pkg.fused", {}),
        ("from pkg._version import version\nfrom pkg import _C\nimport pkg.service_pb2", {}),
        ("import pkg.fused\nfrom pkg import fused", {"pkg/fused.pyx": ""}),
        ("import pkg.fused", {"setup.py": 'CUDAExtension("pkg.fused")'}),
        ("import pkg.fused", {"csrc/CMakeLists.txt": "pybind11_add_module(fused fused.cpp)"}),
        ("import pkg.fused", {".gitignore": "*.so\npkg/fused.*.so"}),
        ("import pkg.commit", {"setup.py": "Path('pkg', 'commit.py').write_text(sha)"}),
        ("from pkg.protos.service_pb2 import Request", {}),
        ("from pkg import made", {"pkg/__init__.py": "import lib\nlib.register(locals())"}),
        ("import pkg.local", {".gitignore": "/pkg/local.py"}),
        ("import pkg.plugin", {"pkg/__init__.py": "__path__ = extend_path(__path__, __name__)"}),
        ("from pkg import lazy", {"pkg/__init__.py": "def __getattr__(name): ..."}),
        ("from pkg import made", {"pkg/__init__.py": "globals().update(made=1)"}),
        ("from pkg import Linear", {"pkg/__init__.py": "from .layers import *", "pkg/layers.py": "from jax import *"}),
        ("from pkg.data import load", {"pkg/data.py": "def load(:"}),
        ("from pkg.data import load", {"pkg/data.pyi": ""}),
        ("import nvidia.dali\nfrom nvidia import nccl", {"nvidia/ours/__init__.py": ""}),
        ("from datasets import load_dataset", {"datasets/prepare.py": "", "requirements.txt": "datasets[audio]"}),
        ("from datasets import load_dataset", {"examples/a/datasets/__init__.py": ""}),
        ("from torch import zeros\nfrom torch.nn import Linear\nimport torch.fx\nfrom ray import get", {}),
        ("from collections import Mapping", {}),
    ],
)
def test_what_may_exist_at_run_time_is_left_alone(project, code, files):
    assert project.audit(PACKAGE | {"run.py": f"{code}\n"} | files, *SELECT).findings == []


LIBRARY = {"utils.py": "", "lib/utils.py": "def load(): ...\n"}
ADD_LIBRARY = "import sys\nsys.path.insert(0, f'{__file__}/../lib')\n"
ADD_ANY = "import os, sys\nsys.path.insert(0, os.environ['LIB'])\n"
OPTIONAL = "def kernel():\n    import pkg.fused\n"
CALLER = "from pkg.ops import kernel\ntry:\n    kernel()\nexcept {}:\n    pass\n"
READER = {"run.py": "from pkg.data import RANK\n"}


def confidence_of(project, files):
    [finding] = project.audit(PACKAGE | files, *SELECT, "--profile", "assertive").findings
    return finding["confidence"]


@pytest.mark.parametrize(
    "files",
    [
        LIBRARY | {"run.py": f"{ADD_ANY}from utils import load\n"},
        LIBRARY | {"paths.py": ADD_ANY, "run.py": "import paths\nfrom utils import load\n"},
        LIBRARY | {"main.py": f"{ADD_ANY}import run\n", "run.py": "from utils import load\n"},
        LIBRARY | {"conftest.py": ADD_ANY, "tests/test_a.py": "from utils import load\n"},
        READER | {"pkg/boot.py": "from . import data as state\nstate.RANK = 0\n"},
        READER | {"boot.py": "def boot(key):\n    import pkg.data\n    setattr(pkg.data, key, 0)\n"},
        READER | {"boot.py": "from pkg import data\nvars(data).update(RANK=0)\n"},
        {".gitignore": "generated/", "run.py": "from pkg.generated.api import Client\n"},
        {".gitignore": "generated/", "run.py": "from pkg import generated\n"},
        {"pkg/ops.py": OPTIONAL, "run.py": CALLER.format("ImportError")},
    ],
)
def test_what_other_files_may_make_work_is_only_suspected(project, files):
    assert confidence_of(project, files) == "suspected"


@pytest.mark.parametrize(
    "files",
    [
        LIBRARY | {"run.py": ADD_LIBRARY.replace("lib", "pkg") + "from utils import load\n"},
        LIBRARY | {"other.py": ADD_ANY, "run.py": "from utils import load\n"},
        READER | {"boot.py": "import pkg.data\ndef boot(data):\n    data.RANK = 0\n"},
        READER | {"tests/test_a.py": "from pkg import data\ndata.RANK = 0\n"},
        READER | {"pkg/data.py": "def build(name):\n    return globals()[name](**locals())\n"},
        {".gitignore": "*.so", "run.py": "import pkg.fused\n"},
        {"pkg/ops.py": OPTIONAL, "run.py": CALLER.format("Exception")},
        {"tests/data/test_loading.py": "import pkg.gone\n"},
        {"tests/data/shards.py": "import pkg.gone\n", "tests/data/test_loading.py": ""},
        {"tests/data/samples.py": "import pkg.gone\n", "tests/test_a.py": "import tests.data.samples\n"},
    ],
)
def test_what_only_looks_like_an_excuse_is_none(project, files):
    assert confidence_of(project, files) == "certain"


@pytest.mark.parametrize(
    "files",
    [
        LIBRARY | {"run.py": f"{ADD_LIBRARY}from utils import load\n"},
        LIBRARY | {"paths.py": ADD_LIBRARY, "run.py": "import paths\nfrom utils import load\n"},
        LIBRARY | {"main.py": f"{ADD_LIBRARY}import run\n", "run.py": "from utils import load\n"},
        LIBRARY | {"conftest.py": ADD_LIBRARY, "tests/test_a.py": "from utils import load\n"},
        LIBRARY | {"pytest.ini": "[pytest]\npythonpath = lib", "tests/test_a.py": "from utils import load\n"},
    ],
)
def test_an_edit_to_the_path_that_can_be_read_is_followed(project, files):
    assert project.audit(files, *SELECT, "--profile", "assertive").findings == []


def test_a_test_s_data_is_left_alone(project):
    assert project.audit(PACKAGE | {"tests/data/sample.py": "import pkg.gone\n"}, *SELECT).findings == []


@pytest.mark.parametrize(
    ("files", "confidence"),
    [
        ({"run.py": f"{ADD_LIBRARY}from utils import load\n"}, "suspected"),
        ({"run.py": "import sys\nsys.path.append('lib')\nfrom utils import load\n"}, "certain"),
        ({"pkg/__init__.py": ADD_LIBRARY, "run.py": "from pkg import load\n"}, "certain"),
    ],
)
def test_a_submodule_that_a_script_puts_first_may_have_a_namesake(project, files, confidence):
    commit = project.commit({"utils.py": ""} | files)
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    project.git("commit", "-qm", "Add a submodule")
    [finding] = project.audit({}, *SELECT, "--rev", "HEAD", "--profile", "assertive").findings
    assert finding["confidence"] == confidence


def test_a_module_behind_a_link_is_left_alone(project):
    project.write(PACKAGE | {"run.py": "import pkg.alias\n"})
    (project.root / "pkg/alias.py").symlink_to("data.py")
    assert project.audit({}, *SELECT).findings == []


def test_an_import_for_annotations_only_does_not_block(project):
    code = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from pkg.data import Batch\n"
    assert [one["severity"] for one in project.review(PACKAGE, {"run.py": code}, *SELECT).findings] == ["warning"]
    assert [one["severity"] for one in project.audit({}, *SELECT).findings] == ["note"]


@pytest.mark.parametrize(
    ("path", "content", "line"),
    [
        ("a b/é: x.py", "\ufeffx = '😀'; from pkg.data import gone\r\n".encode(), 1),
        ("-run.py", b"# coding: latin-1\rx = '\xe9'\nfrom pkg.data import gone", 2),
        ("build/run.py", b"from pkg.data import gone\n", 1),
        (
            "n.ipynb",
            json.dumps({"cells": [{"cell_type": "code", "source": ["!ls\n", "import pkg.gone"]}]}, indent=1).encode(),
            7,
        ),
    ],
)
def test_any_file_name_encoding_or_notebook(project, path, content, line):
    assert project.audit(PACKAGE | {path: content}, *SELECT).places == [("unresolved-import", path, line)]


def test_a_warm_run_sees_an_edit_to_the_imported_file_alone(project):
    assert project.audit(PACKAGE | {"run.py": "from pkg.data import load\n"}, *SELECT).findings == []
    assert project.audit({"pkg/data.py": ""}, *SELECT).places == [("unresolved-import", "run.py", 1)]


def test_a_file_that_cannot_be_parsed_may_define_anything(project):
    files = {"deep.py": f"x = {'[' * 5000}{']' * 5000}\n", "run.py": "from deep import y\nimport pkg.gone\n"}
    outcome = project.audit(PACKAGE | files, *SELECT)
    assert outcome.places == [("unresolved-import", "run.py", 2)]


def test_an_import_that_is_first_looked_for_is_left_alone(project):
    code = (
        "from importlib.util import find_spec\nif find_spec('pkg.fused'):\n    import pkg.fused\n    import pkg.gone\n"
    )
    assert project.audit({**PACKAGE, "a.py": code}, *SELECT).places == [("unresolved-import", "a.py", 4)]


OURS = PACKAGE | {"scripts/run.py": "from pkg.data import load\n"}


@pytest.mark.parametrize(
    "hiding",
    [
        {"requirements.txt": "pkg\n"},
        {"docs/requirements.txt": "PKG>=1\n"},
        {"pyproject.toml": '[project]\nname = "other"\ndependencies = ["pkg"]\n'},
        {"Dockerfile": "RUN pip install pkg\n"},
    ],
)
@pytest.mark.parametrize("broken", [{"pkg/data.py": "def read(): ...\n"}, {"scripts/new.py": "import pkg.gone\n"}])
def test_listing_our_own_package_as_a_requirement_hides_nothing(project, hiding, broken):
    assert [one["severity"] for one in project.review(OURS, broken | hiding, *SELECT).findings] == ["error"]


DEEP = {"lib/deep/shards.py": "def load(): ...\n", "lib/deep/jobs/run.py": "from shards import load\n"}
BARE = {"tools/a.py": "", "tools/b.py": "", "run.py": "import tools.a\n"}
PORTIONS = {"acme/core/__init__.py": "", "acme/nets/__init__.py": "import acme.core\n"}
SIBLINGS = {"a/run.py": "from shards import load\n", "a/shards.py": "def load(): ...\n"}


@pytest.mark.parametrize(
    ("before", "after", "levels"),
    [
        (DEEP, {"lib/deep/shards.py": "def read(): ...\n"}, ["error"]),
        (DEEP, {"lib/deep/shards.py": None}, ["error"]),
        (DEEP, {"lib/deep/jobs/new.py": "from shards import gone\n"}, ["warning"]),
        (BARE, {"tools/a.py": None}, ["error"]),
        (PACKAGE | {"pkg/version.py": "", "run.py": "import pkg.version\n"}, {"pkg/version.py": None}, ["error"]),
        (OURS, {"pkg/data.py": None, ".gitignore": "pkg/data.py\n"}, ["warning"]),
        (OURS, {"pkg/data.py": None, "pkg/data.pyx": ""}, []),
        (PORTIONS, {"acme/core/__init__.py": None}, ["error"]),
        (PORTIONS, {"acme/core/__init__.py": None, "requirements.txt": "acme-core\n"}, []),
        (SIBLINGS, {"a/run.py": None, "b/run.py": SIBLINGS["a/run.py"]}, ["warning"]),
        (SIBLINGS, {"a/shards.py": None, "install.sh": "pip install py-shards\n"}, []),
    ],
)
def test_what_worked_before_settles_a_guess(project, before, after, levels):
    assert [one["severity"] for one in project.review(before, after, *SELECT).findings] == levels


def test_an_import_by_a_written_name_is_checked_and_one_in_a_string_is_not(project):
    code = '"""\nimport pkg.old\n"""\nimport importlib\nimportlib.import_module("pkg.gone")\n'
    assert project.audit(PACKAGE | {"run.py": code}, *SELECT).places == [("unresolved-import", "run.py", 5)]


@pytest.mark.parametrize("statement", ["import pkg.steps", "from pkg import steps", "from pkg.steps import step"])
def test_a_deleted_module_is_the_cause_in_every_format(project, statement):
    before = {"pkg/__init__.py": "", "pkg/steps.py": "def step(): ...\n", "train.py": statement}
    (finding,) = project.review(before, {"pkg/steps.py": None}, "--select=unresolved-import").findings
    assert finding["cause"]["path"] == "pkg/steps.py"
    for name in ("text", "markdown", "sarif", "github", "html"):
        outcome = project.run("diff", "--base=HEAD~", "--head=HEAD", "--select=unresolved-import", "--format", name)
        assert (outcome.status, "pkg/steps.py" in outcome.out, "steps.py:0" in outcome.out) == (1, True, False)


def test_the_nearest_module_is_offered(project):
    files = PACKAGE | {"run.py": "import pkg.dataa\n", "run.yaml": "loader:\n  _target_: pkg.dataa.load\n"}
    findings = project.audit(files, "--select", "unresolved-import,config-target").findings
    assert [any("`data`" in step["text"] for step in one["evidence"]) for one in findings] == [True, True]
