"""Snippets, commands and messages that name a module or symbol which is not there."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from reviewer import Evidence, Tree
from reviewer.repo.snapshot import parents
from reviewer.semantics.classes.members import Members
from reviewer.semantics.modules import Gap

from .mentions import Mentions, Reference
from .places import Places
from .stale import Stale, is_placeholder

_SAYS_WHERE = re.compile(r"\bcd \S|sys\.path|PYTHONPATH|\b(from|in|inside|within) [^.\n]{0,60}(directory|folder)")


def stale_names(tree: Tree, page: str, found: Mentions) -> Iterator[Stale]:
    """The first-party names in a page, script or program that do not resolve."""
    programs = [command.program for command in found.commands if command.is_module and command.program]
    named = [(program.text, program.line, "This command fails", True) for program in programs] + [
        (item.text, item.line, "This snippet fails", True)
        if item.kind == "import"
        else (item.text, item.line, "Readers are sent to a name that is not there", False)
        for item in found.references
        if item.kind in ("import", "name")
    ]
    for name, line, outcome, runs in named:
        gap = tree.shared(Members).gap(name, page)
        if gap and not is_placeholder(gap.name) and not _is_defined_by(tree, page, gap.name):
            evidence = explain(gap, tree)
            # In prose, a short dotted name may as well be a config key or a metric.
            sure = runs or "." in gap.prefix
            yield Stale(gap.name, line, f"{outcome}: `{gap.prefix}` has no `{gap.name}`.", evidence, sure)


def explain(gap: Gap, tree: Tree) -> tuple[Evidence, ...]:
    """Where a name was looked for, and what it may have become."""
    path, definition = gap.owner
    if path.endswith(".py"):
        steps = [Evidence(f"`{gap.prefix}` is defined here", path, definition.line if definition else None)]
    else:
        steps = [Evidence(f"`{path}/` holds no module `{gap.name}`")]
    outline = tree.outline(path) if path.endswith(".py") else None
    prefix = f"{definition.name}." if definition else ""
    lines = {item.name: item.line for item in (outline.definitions if outline else ())}
    steps += [
        Evidence(f"the nearest name is `{name}`", path, lines[name])
        for name in get_close_matches(prefix + gap.name, lines, n=1, cutoff=0.8)
    ]
    if len(namesakes := tree.shared(Places).named_like(f"{gap.name}.py")) == 1:
        steps.append(Evidence(f"a module of that name is at `{namesakes[0]}`", namesakes[0]))
    return tuple(steps)


def folder_bound_import(tree: Tree, page: str, found: Mentions) -> tuple[Reference, str] | None:
    """The first import of a loose module beside the page, and that module, unless the page says where to stand."""
    source = tree.source(page)
    for reference in found.references:
        for folder in parents(page)[:-1] if reference.kind == "import" else ():
            module = posixpath.join(folder, f"{reference.text.partition('.')[0]}.py")
            if module in tree.snapshot and not _is_installed(tree, folder):
                return None if source and _SAYS_WHERE.search(source.text) else (reference, module)
    return None


def _is_installed(tree: Tree, folder: str) -> bool:
    return any(posixpath.join(folder, name) in tree.snapshot for name in ("__init__.py", "setup.py", "pyproject.toml"))


def _is_defined_by(tree: Tree, page: str, name: str) -> bool:
    """Whether this is a tutorial in which the reader writes the thing."""
    source = tree.source(page)
    written = rf"\b(class|def) {name}\b|(#|[Cc]reate|[Aa]dd)[^\n]*\b{name}(\.py|/)"
    return bool(source and not page.endswith(".py") and re.search(written, source.text))
