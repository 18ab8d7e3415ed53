"""Which configs a change reaches, and which of its lines did."""

import posixpath
import re
from collections.abc import Iterator

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import moves_hydra
from reviewer.core.findings import Finding, Location
from reviewer.repo.snapshot import parents
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Change, Tree


def reached_configs(tree: Tree) -> list[str]:
    """The YAML files whose findings a change can alter; in an audit, all. Use `tree.shared(reached_configs)`."""
    changed = {path for path in (tree.paths() if tree.focus is None else tree.focus) if path.endswith(YAML_SUFFIXES)}
    if tree.change and moves_hydra(tree.change):
        runs = (run for side in (tree.change.base, tree.change.head) for run in side.shared(Composer).inheriting)
        changed |= {run.path for run in runs if run.dialect == "hydra"}
    if not changed:
        return []
    composer = tree.shared(Composer)
    reached = changed & composer.files.keys()
    if tree.focus is not None:
        reached.update(_composed_with(composer, changed))
    return sorted(path for path in reached if not tree.is_excluded(path))


def _composed_with(composer: Composer, changed: set[str]) -> Iterator[str]:
    """The configs that inherit from changed ones, and the parents whose keys those can make redundant.

    With paths, a parent is composed by itself first, so its children bear only on its variants.
    """
    around_changed = {folder for path in changed for folder in parents(path)}
    folders: set[str] = set()
    inherited: set[str] = set()
    for run in composer.inheriting:
        if changed & (run.files | {problem.wanted for problem in run.problems}):
            yield run.path
            inherited |= run.files
        if not around_changed.isdisjoint(run.search_path):
            folders.update(run.search_path)
    words = composer.tree.edited_words(*YAML_SUFFIXES)
    for path, file in composer.files.items():
        is_parent = path in inherited or set(re.findall(r"\w+", posixpath.basename(path))) <= words
        if not folders.isdisjoint(parents(path)) or (is_parent and composer.variants(file.body)):
            yield path


def changed_cause(finding: Finding, change: Change) -> Location | None:
    """For a finding on an untouched line: its evidence if that changed, else the first edit to a config near it."""
    if change.adds(finding.location):
        return None
    for step in finding.evidence:
        if step.path and step.line and change.adds(place := Location(step.path, step.line, step.line)):
            return place
    composer = change.head.shared(Composer)
    runs = composer.runs_with(finding.location.path) if finding.location.path in composer.files else []
    related = (layer.path for run in runs for layer in reversed(run.layers))
    for path in related:
        if (diff := change.by_path.get(path)) and diff.hunks and (source := change.head.source(path)):
            line = max(1, min(diff.hunks[0].added.start, len(source.lines)))
            return Location(path, line, line)
    return None
