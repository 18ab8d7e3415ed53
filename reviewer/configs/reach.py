"""Which configs a change reaches, and which of its lines did."""

from reviewer.configs.composer import Composer
from reviewer.findings import Finding, Location
from reviewer.repo.paths import is_within
from reviewer.syntax.yaml_nodes import YAML_SUFFIXES
from reviewer.tree import Change, Tree


def reached_configs(tree: Tree) -> list[str]:
    """The changed YAML files, all that inherit from them, and all in a Hydra root that holds one; in an audit, all."""
    changed = {path for path in (tree.paths() if tree.focus is None else tree.focus) if path.endswith(YAML_SUFFIXES)}
    if not changed:
        return []
    composer = tree.shared(Composer)
    reached = changed & composer.files.keys()
    if tree.focus is not None:
        for run in composer.inheriting:
            if changed & (run.files | {problem.wanted for problem in run.problems}):
                reached.add(run.path)
        roots = [root for root in composer.roots if any(is_within(path, root) for path in changed)]
        reached.update(path for path in composer.files if any(is_within(path, root) for root in roots))
    return sorted(path for path in reached if not tree.is_excluded(path))


def changed_cause(finding: Finding, change: Change) -> Location | None:
    """For a finding on an untouched line: its evidence if that changed, else the first edit to a config near it."""
    if change.adds(finding.location):
        return None
    for step in finding.evidence:
        if step.path and step.line and change.adds(place := Location(step.path, step.line, step.line)):
            return place
    composer = change.head.shared(Composer)
    related = (layer.path for run in composer.runs_with(finding.location.path) for layer in reversed(run.layers))
    for path in related:
        if (diff := change.by_path.get(path)) and diff.hunks and (source := change.head.source(path)):
            line = max(1, min(diff.hunks[0].added.start, len(source.lines)))
            return Location(path, line, line)
    return None
