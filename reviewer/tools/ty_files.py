"""The files that ty may open to check some others. Any root may be meant, so each answer errs towards more."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.layout import split_import, stem_of
from reviewer.semantics.imports.scan import Request, Scans
from reviewer.tree import Tree


class Needed(NamedTuple):
    """The files whose text matters, and those of which it matters only that they exist."""

    read: set[str]
    listed: set[str]


def needed_for(scope: Iterable[str], modules: Iterable[str], tree: Tree) -> Needed:
    """Those among some modules and stubs. A stub's imports are not indexed, so one may need any file."""
    by_stem, by_ending = defaultdict(list), defaultdict(set)
    modules = list(modules)
    for path in modules:
        by_stem[stem_of(path)].append(path)
    for stem in {one for inner in by_stem for one in (inner, *parents(inner))}:
        parts = stem.split("/")
        for start in range(len(parts)):
            by_ending["/".join(parts[start:])].add(stem)
    read, imported = set(scope), set[str]()
    pending = list(read)
    while pending:
        if (path := pending.pop()).endswith(".pyi"):
            return Needed({*read, *modules}, set())
        named = {stem for one in tree.shared(Scans).of(path).requests for stem in _meant_by(one, path, by_ending)}
        imported |= named
        found = {module for stem in (*named, *parents(path)) for module in by_stem.get(stem, ())} - read
        read |= found
        pending += found
    # Whether a package has a submodule decides what ty says of an attribute of that name.
    return Needed(read, {path for path in modules if not imported.isdisjoint(parents(path))} - read)


def _meant_by(request: Request, importer: str, by_ending: dict[str, set[str]]) -> set[str]:
    folder, parts = split_import(request.dotted, importer)
    steps = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
    if not request.module.startswith("."):
        return {stem for step in steps for stem in by_ending.get(step, ())}
    return set() if folder is None else {folder, *(f"{folder}/{step}".lstrip("/") for step in steps)}
