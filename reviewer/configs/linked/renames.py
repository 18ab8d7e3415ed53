"""Options that a change removed or renamed, and the one comment on all that still use the old name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.configs.linked.documents import CONFIG_SUFFIXES
from reviewer.core.findings import ACROSS_RULES, Edit, Finding, Fix, Location
from reviewer.core.wording import counted, joined
from reviewer.semantics.history import History, line_replacing
from reviewer.semantics.modules import Symbol
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.syntax.source import MARKDOWN_SUFFIXES
from reviewer.tree import PYTHON, Change, Tree

_LEAST_LIKENESS = 0.8
_NOUNS = {CONFIG_SUFFIXES: "config", (*MARKDOWN_SUFFIXES, ".rst", ".qmd"): "page", PYTHON: "module"}


class Rename(NamedTuple):
    """An option is gone from the file at `path`, and `new` stands in its place if it was renamed.

    `owner` is its class or function at base, and None for a parser. `cause` is the line at head that did it.
    """

    old: str
    new: str | None
    path: str
    owner: Symbol | None
    cause: Location | None


def renames_of(name: str, tree: Tree) -> list[Rename]:
    """The fields, parameters and flags of this name that the change took away. There are none at base."""
    is_head = tree.change is not None and tree is tree.change.head
    return tree.shared(all_renames).get(name, []) if is_head else []


def all_renames(head: Tree) -> dict[str, list[Rename]]:
    """By the old name, as code reads it. Use `change.head.shared(all_renames)`."""
    assert head.change
    found: dict[str, list[Rename]] = {}
    for rename in (*_of_fields(head.change), *_of_parameters_and_flags(head.change)):
        found.setdefault(rename.old, []).append(rename)
    return found


def left_behind(finding: Finding, rename: Rename, tree: Tree) -> Finding:
    """Make a finding one place of a rename's comment, whichever rule made it, with the fix for its line.

    Its rule's `summarise` gives `summary(occurrences)` where that is not None.
    """
    deed = f"Renaming `{rename.old}` to `{rename.new}`" if rename.new else f"Removing `{rename.old}`"
    fix = respelling(finding.location, rename.old, rename.new, tree) if rename.new else None
    is_its_own = tree.change is not None and tree.change.adds(finding.location)
    cause = None if is_its_own else rename.cause
    return replace(finding, group=ACROSS_RULES + deed, cause=cause, fix=fix or finding.fix, suspected=False)


def summary(occurrences: Sequence[Finding]) -> str | None:
    """The message for the places that one rename left behind. None if they are of another problem."""
    if not occurrences[0].group.startswith(ACROSS_RULES):
        return None
    paths = {one.location.path for one in occurrences}
    counts = Counter(next((noun for ends, noun in _NOUNS.items() if path.endswith(ends)), "script") for path in paths)
    files = joined(counted(counts[noun], noun) for noun in ("config", "script", "page", "module") if counts[noun])
    deed = occurrences[0].group.removeprefix(ACROSS_RULES)
    return f"{deed} leaves {files} with the old name. {occurrences[0].message}"


def respelling(place: Location, old: str, new: str, tree: Tree) -> Fix | None:
    """The fix that replaces a name which stands once on a line. A flag keeps its hyphens."""
    source = tree.source(place.path)
    line = source.lines[place.line - 1] if source and place.line <= len(source.lines) else ""
    for before, after in ((old, new), (old.replace("_", "-"), new.replace("_", "-"))):
        name = rf"(?<!\w)(?<!\w-){re.escape(before)}(?![\w-])"
        # Of several, it is the one that is given a value.
        for pattern in (name, rf"""{name}(?=["']?\s*[:=])"""):
            text, count = re.subn(pattern, after.replace("\\", r"\\"), line)
            if count == 1:
                return Fix(f"Rename it to `{after}`", (Edit(place.path, place.line, place.line, f"{text}\n"),), False)
    return None


def _of_fields(change: Change) -> Iterator[Rename]:
    for name, removals in change.head.shared(History).lost.items():
        for _, (path, definition), place, successor in removals:
            outline = change.base.outline(path)
            owner = outline.get(definition.name.rpartition(".")[0]) if outline and definition else None
            if owner and owner.kind == "class" and definition and definition.kind == "variable":
                heir = _heir(name, Location(path, definition.line, definition.line), successor, place, change)
                yield Rename(name, heir, path, Symbol(path, owner), place)


def _of_parameters_and_flags(change: Change) -> Iterator[Rename]:
    for diff in change.files:
        if diff.old_path and diff.path and diff.path.endswith(".py") and diff.hunks:
            yield from _of_parameters(diff.old_path, diff.path, change)
            yield from _of_flags(diff.old_path, diff.path, change)


def _of_parameters(old_path: str, path: str, change: Change) -> Iterator[Rename]:
    before, after = change.base.outline(old_path), change.head.outline(path)
    functions = {one.name: one for one in (after.definitions if after else ()) if one.kind == "function"}
    for old in before.definitions if before else ():
        new = functions.get(old.name, old)
        had, has = ([one.name for one in side.parameters] for side in (old, new))
        for position, name in enumerate(had):
            if name not in has:
                heir = has[position] if len(has) == len(had) and has[position] not in had else None
                line = _line_with(heir, new.line, new.end_line, path, change.head)
                line = line or change.by_path[path].first_edit(new.line, new.end_line) or new.line
                yield Rename(name, heir, old_path, Symbol(old_path, old), Location(path, line, line))


def _of_flags(old_path: str, path: str, change: Change) -> Iterator[Rename]:
    if change.base.mentioning(["add_argument"], [old_path]) and change.head.outline(path):
        had = change.base.shared(CodeNames).in_file(old_path).flags
        has = change.head.shared(CodeNames).in_file(path).flags
        new_on = {line: name for name, line in has.items() if name not in had}
        for name in sorted(had.keys() - has.keys()):
            place = line_replacing(change, old_path, had[name])
            before, new = Location(old_path, had[name], had[name]), new_on.get(place.line) if place else None
            yield Rename(name, _heir(name, before, new, place, change), old_path, None, place)


def _heir(old: str, before: Location, new: str | None, after: Location | None, change: Change) -> str | None:
    """In a rewrite any option may come to stand where another stood. A renamed one keeps a word, or its line's rest."""
    if not (new and after) or set(old.split("_")) & set(new.split("_")):
        return new
    sources = ((change.base.source(before.path), before.line, old), (change.head.source(after.path), after.line, new))
    rests = [source.lines[line - 1].replace("-", "_").replace(name, "") for source, line, name in sources if source]
    return new if len(rests) == 2 and SequenceMatcher(None, rests[0], rests[1]).ratio() >= _LEAST_LIKENESS else None


def _line_with(word: str | None, first: int, last: int, path: str, tree: Tree) -> int | None:
    source = tree.source(path)
    lines = enumerate(source.lines[first - 1 : last], first) if source and word else ()
    return next((number for number, text in lines if word and word in text), None)
