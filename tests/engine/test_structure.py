import ast
import graphlib
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
MODULES = {
    ".".join([*prefix, *file.relative_to(ROOT).with_suffix("").parts]): file
    for folder, prefix in (("reviewer", []), ("rules", ["reviewer"]))
    for file in (ROOT / folder).rglob("*.py")
}


def imported_by(module):
    """Imports inside functions and for type checking count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for alias in node.names:
                candidates = (f"{origin}.{alias.name}", f"{origin}.{alias.name}.__init__", origin, f"{origin}.__init__")
                yield from [name for name in candidates if name in MODULES][:1]


def test_there_is_no_import_cycle():
    graph = {module: set(imported_by(module)) for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_the_engine_imports_no_rule():
    engine = [module for module in MODULES if not module.startswith("reviewer.rules")]
    assert [name for module in engine for name in imported_by(module) if name.startswith("reviewer.rules")] == []


def test_every_imported_distribution_is_declared_and_pinned():
    imported = set()
    for node in (node for file in MODULES.values() for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    needed = {canonicalize_name(providers[name][0]) for name in imported - sys.stdlib_module_names - {"reviewer"}}
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lines = (line for file in ROOT.glob("requirements*.txt") for line in file.read_text().splitlines())
    pinned = [line for line in lines if not line.startswith("#")]
    for requirements in (declared, pinned):
        assert needed - {canonicalize_name(Requirement(line).name) for line in requirements} == set()


def test_the_hook_runs_serially_and_also_when_files_are_only_deleted():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (hook["require_serial"], hook["always_run"]) == (True, True)
