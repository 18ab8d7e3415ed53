import pytest

from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.classes.members import Members
from reviewer.semantics.modules import Modules
from reviewer.semantics.requirements import Requirements
from reviewer.semantics.units import Units
from reviewer.settings.loading import settings_in
from reviewer.tree import Tree

LAB = {
    "lab/__init__.py": "from .nets import MLP\nfrom numpy import array",
    "lab/nets.py": "from x import M\nclass Base:\n  def load(self): ...\nclass MLP(Base): ...\nclass Net(M): ...",
    "lab/bare/ops.py": "def fuse(): ...",
    "lab/stars.py": "from .nets import *",
    "lab/foreign_stars.py": "from torch import *",
    "lab/lazy.py": "def __getattr__(name): ...",
    "lab/aliases/__init__.py": "import sys\nsys.modules['lab.aliases.old'] = None",
    "lab/kernels.pyi": "",
    "evaluate/__init__.py": "",
    "requirements.txt": "evaluate",
    "tests/unit/datasets/__init__.py": "",
    "packages/core/pyproject.toml": "",
    "packages/core/src/space/core/__init__.py": "def run(): ...",
}


@pytest.fixture
def tree_of(analyser):
    def make(files):
        snapshot = Snapshot.of({path: text.encode() for path, text in files.items()})
        return Tree(snapshot, settings_in(snapshot), snapshot, analyser, None)

    return make


@pytest.mark.parametrize(
    ("name", "path", "definition"),
    [
        ("lab.MLP", "lab/nets.py", "MLP"),
        ("lab.nets.Base.load", "lab/nets.py", "Base.load"),
        ("lab.stars.MLP", "lab/nets.py", "MLP"),
        ("lab.bare.ops.fuse", "lab/bare/ops.py", "fuse"),
        ("space.core.run", "packages/core/src/space/core/__init__.py", "run"),
    ],
)
def test_a_name_leads_to_its_definition(tree_of, name, path, definition):
    symbol = Modules(tree_of(LAB)).resolve(name, "conf/run.yaml")
    assert (symbol.path, symbol.definition.name) == (path, definition)


def test_a_name_as_written_follows_the_files_imports(tree_of):
    modules = Modules(tree_of({**LAB, "run.py": "from lab import MLP as Model, nets"}))
    assert [modules.resolve_written(name, "run.py").definition.name for name in ("Model", "nets.Base")] == [
        "MLP",
        "Base",
    ]


def test_a_gap_is_reported_only_where_nothing_unseen_can_fill_it(tree_of):
    members = Members(tree_of(LAB))
    expected = {
        "lab.gone.MLP": ("lab", "gone"),
        "lab.nets.Gone": ("lab.nets", "Gone"),
        "lab.MLP.gone": ("lab.MLP", "gone"),
        "lab.bare.gone": ("lab.bare", "gone"),
        "lab.stars.Gone": ("lab.stars", "Gone"),
        "space.core.gone": ("space.core", "gone"),
        "lab.MLP": None,
        "lab.MLP.load": None,
        "lab.array": None,
        "lab.nets.Net.to": None,
        "lab.foreign_stars.Tensor": None,
        "lab.lazy.anything": None,
        "lab.aliases.old": None,
        "lab.kernels.fuse": None,
        "space.other_distribution": None,
        "datasets.load_dataset": None,
        "evaluate.load": None,
        "torch.optim.AdamW": None,
        "lab.${name}": None,
        "": None,
    }
    gaps = {name: members.gap(name, "conf/run.yaml") for name in expected}
    assert {name: gap and (gap.prefix, gap.name) for name, gap in gaps.items()} == expected


@pytest.mark.parametrize(("name", "is_a_gap"), [("lab.nets.MLP", False), ("lab.nets.load", True)])
def test_only_a_name_in_a_modules_first_column_is_there_without_a_parse(tree_of, monkeypatch, name, is_a_gap):
    tree, parsed = tree_of(LAB), []
    outline = tree.outline
    monkeypatch.setattr(tree, "outline", lambda path: parsed.append(path) or outline(path))
    assert bool(Members(tree).gap(name, "conf/run.yaml")) is is_a_gap
    assert ("lab/nets.py" in parsed) is is_a_gap


def test_cyclic_imports_and_bases_end(tree_of):
    files = {
        "a.py": "from b import *\nfrom b import B\nclass A(B): ...",
        "b.py": "from a import *\nfrom a import A\nclass B(A): ...",
    }
    modules = Modules(tree_of(files))
    assert modules.resolve("a.gone", "run.py") is None
    assert modules.resolve("a.A.gone", "run.py") is None
    assert Members(tree_of(files)).gap("a.gone", "run.py").name == "gone"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("requirements/dev.in", "-e ../own\nFlash-Attn[cuda]>=2  # fast"),
        (
            "pyproject.toml",
            '[project]\nname = "own"\n[project.optional-dependencies]\nall = ["flash-attn", "own[gpu]"]',
        ),
        ("pyproject.toml", '[tool.poetry.group.gpu.dependencies]\nflash-attn = {git = "../flash"}'),
        ("Pipfile", '[packages]\nflash-attn = "*"'),
        ("setup.py", 'setup(\n  packages=["data"],\n  install_requires=[\n    "flash-attn",\n  ],\n)'),
        ("setup.cfg", "[metadata]\nversion = 1.0\n[options]\ninstall_requires =\n  flash-attn\npackages =\n  data"),
        ("environment.yml", "name: own\ndependencies:\n  - pip:\n    - flash-attn==2.0"),
    ],
)
def test_dependencies_are_read_in_every_spelling(tree_of, path, text):
    assert Requirements(tree_of({path: text})).distributions - {"own"} == {"flash_attn"}


def test_units_are_declared_or_guessed(tree_of):
    paths = [
        "recipes/a/x/train.py",
        "recipes/shared/io.py",
        "models/m/net.py",
        "models/m/Dockerfile",
        "docker/Dockerfile",
    ]
    settings = '[recipes]\nunits = ["recipes/*", "!recipes/shared"]'
    units = Units(
        tree_of(
            {
                **dict.fromkeys(paths, ""),
                "recipes/README.md": "",
                "lab/__init__.py": "",
                "lab/gpu/setup.py": "",
                "reviewer.toml": settings,
            }
        )
    )
    assert (units.declared, units.guessed) == ({"recipes/a"}, {"models/m"})
    assert [units.likely_unit(path) for path in paths] == ["recipes/a", None, "models/m", "models/m", None]
    assert units.declared_unit("models/m/net.py") is None
