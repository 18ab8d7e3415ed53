"""Snippets, commands and messages that name a module or symbol which is not there."""

import builtins
import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from reviewer.core.findings import Evidence
from reviewer.repo.snapshot import parents
from reviewer.semantics.classes.members import Members
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.places import Places
from reviewer.semantics.modules import Gap
from reviewer.semantics.references.mentions import Reference
from reviewer.semantics.references.stale import Stale, is_placeholder
from reviewer.tree import Tree

_OUTCOMES = {
    "command": "This command fails",
    "import": "This snippet fails",
    "patch": "This patch fails",
    "object": "This setting names something that is not there",
    "name": "Readers are sent to a name that is not there",
}
_SAYS_WHERE = re.compile(r"\bcd \S|sys\.path|PYTHONPATH|\b(from|in|inside|within) [^.\n]{0,60}(directory|folder)")


def stale_names(tree: Tree, page: str, references: Sequence[Reference], commands: Sequence[Command]) -> Iterator[Stale]:
    """The first-party names in a page, script, config or program that do not resolve."""
    modules = [("command", one.program.text, one.line) for one in commands if one.kind == "module"]
    for kind, text, line in [*modules, *((one.kind, one.text, one.line) for one in references)]:
        # A module is often named with its file's suffix.
        name = text.removesuffix(".py") if kind == "name" else text
        gap = tree.shared(Members).gap(name, page) if kind in _OUTCOMES else None
        # What is imported from a module may show that the module is the reader's own.
        if gap is None or is_placeholder(name.removeprefix(gap.prefix)) or _is_defined_by(tree, page, gap.name):
            continue
        # A short dotted name may as well be a config key or a metric.
        sure = kind not in ("name", "object") or "." in gap.prefix
        # `patch` makes a builtin's name in a module, and other patches may have added to a class.
        is_made = kind == "patch" and (hasattr(builtins, gap.name) or gap.owner.definition is not None)
        if (sure or kind == "name") and not is_made:
            message = f"{_OUTCOMES[kind]}: `{gap.prefix}` has no `{gap.name}`."
            yield Stale(gap.name, line, message, _explain(gap, tree), sure)


def _explain(gap: Gap, tree: Tree) -> tuple[Evidence, ...]:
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


def folder_bound_import(tree: Tree, page: str, references: Sequence[Reference]) -> tuple[Reference, str] | None:
    """The first import of a loose module beside the page, and that module, unless the page says where to stand."""
    source = tree.source(page)
    for reference in references:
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
