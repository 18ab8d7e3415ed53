"""The files about which the model may answer differently after a change.

An answer reads other files only through names. So we start from the definitions that were edited, find the
files that hold their names, ask both sides about the definitions there that hold them, and go on from
those whose answers differ.
"""

import re
from collections.abc import Hashable, Iterable, Iterator

from reviewer.facts.fact import OUTLINE
from reviewer.repo.roles import is_test
from reviewer.semantics.answers import answers_about
from reviewer.semantics.calls.namesakes import is_specific
from reviewer.semantics.distributed.changes import callers_of_changed_routes
from reviewer.semantics.history import History
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.method_edits import methods_reached
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY, FunctionBody
from reviewer.semantics.words import Words, words_in
from reviewer.syntax.python.outline import Definition
from reviewer.tree import PYTHON, Change, Tree


def affected_code(tree: Tree, tests: bool = True) -> list[str]:
    """The Python files to check: all that are asked for in an audit, and in a review the same on both sides."""
    paths = tree.focused(*PYTHON)
    if tree.change:
        reach = tree.change.head.shared(Reach)
        paths += [path for path in sorted(reach.files) if path in tree.snapshot and not tree.in_focus(path)]
        tree.analyser.companions.expect_checks(tree.snapshot, paths)
    return [path for path in paths if tree.reports_on(path) and (tests or not is_test(path))]


class Reach:
    """Get one with `change.head.shared(Reach)`.

    `names` are those that may mean something else at head, and `files` are those that may use one in that sense.
    """

    def __init__(self, head: Tree) -> None:
        assert head.change
        self._change: Change = head.change
        self._sides = (head.change.base, head)
        self.files: set[str] = set()
        self.names: set[str] = set()
        edited = sorted(path for path in head.focus or () if path.endswith(".py"))
        self._seen: set[tuple[str, str]] = set()
        self._compared: set[tuple[str, str]] = set()
        self._importers: dict[str, set[str]] = {}
        # For a class whose own answer is the same: the methods of which a user must name one.
        self._only_through: dict[tuple[str, str], set[str]] = {}
        # Names such as `json`, which many files hold in their own right.
        self._only_by_import: set[tuple[str, str]] = set()
        pending = [found for path in edited for found in self._edited_in(path)]
        while pending := [one for one in dict.fromkeys(pending) if one not in self._seen]:
            self._seen.update(pending)
            pending = list(self._spread(pending))
        self._add_readers_of_outside_writes(edited)
        # The model does not read stubs, but ty does.
        stubs = [path[:-1] for path in head.focus or () if path.endswith(".pyi")]
        self.files |= head.shared(Importers).transitive(stubs) if stubs else set()
        self._add_callers_by_name(edited)
        self._add_readers_by_name()
        self.files |= callers_of_changed_routes(head.change, edited)

    def _edited_in(self, path: str) -> Iterator[tuple[str, str]]:
        """Pairs of a file and a name that its importers may now find changed."""
        before, after = (_code_by_name(side, path) for side in self._sides)
        names = {name for name, _ in before ^ after}
        if "*" in names:
            names |= {name for name, _ in before | after} | set(self._starred(path))
        if any(path not in side.snapshot for side in self._sides):
            yield path, module_name(path)
        for name in sorted(names - {"*"}):
            if name == "__all__" or not any(_defines(name, path, side) for side in self._sides):
                self._only_by_import.add((path, name))
            differing = list(self._differing(path, name))
            if (path, name) not in differing and (methods := methods_reached(name, path, self._change)):
                self._only_through[path, name] = methods
            yield from ((path, name), *differing)

    def _starred(self, path: str) -> Iterator[str]:
        for side in self._sides:
            outline = side.outline(path)
            for star in outline.star_imports if outline else ():
                if module := side.shared(Program).modules.resolve(star, path):
                    yield from (name for name, _ in _code_by_name(side, module.path))

    def _spread(self, changed: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        head = self._change.head
        self.names.update(name for _, name in changed)
        users: dict[str, set[str]] = {}
        for owner, name in changed:
            for path in self._users(owner, name):
                users.setdefault(path, set()).add(name)
        self.files.update(users)
        head.analyser.companions.expect_checks(head.snapshot, users)
        head.readable_facts(SUMMARY, [path for path in users if path in head.snapshot])
        for path, names in users.items():
            for name, code in _code_by_name(head, path):
                if not names.isdisjoint(words_in(code)):
                    yield from self._differing(path, name)

    def _users(self, owner: str, name: str) -> Iterable[str]:
        words = self._change.head.shared(Words)
        holding = words.files_with(name)
        if methods := self._only_through.get((owner, name)):
            holding &= words.files_with_any(methods)
        if owner not in self._importers:
            self._importers[owner] = {
                path for side in self._sides for path in side.shared(Importers).transitive([owner])
            }
        users = sorted(holding & self._importers[owner])
        if (owner, name) in self._only_by_import:
            return [path for path in users if path == owner or _may_take(name, path, self._change.head)]
        return users

    def _differing(self, path: str, name: str) -> Iterator[tuple[str, str]]:
        """A top-level name and those of its members about which the two sides answer differently."""
        if (path, name) in self._compared:
            return
        self._compared.add((path, name))
        before, after = (answers_about(name, path, side.shared(Program)) for side in self._sides)
        differing = [key for key in before.keys() | after.keys() if before.get(key) != after.get(key)]
        if not before and differing:
            differing = [name]
        # A member may be read through a base, whose users need not import this file.
        owners = {path, *(one for side in self._sides for one in _ancestors(name, path, side))} if differing else ()
        yield from ((owner, key) for key in sorted(differing) for owner in (owners if key != name else [path]))

    def _add_readers_of_outside_writes(self, edited: list[str]) -> None:
        before, after = (
            {name for path in edited for name in side.shared(Program).bodies.summary(path).set_on_others}
            for side in self._sides
        )
        for name in before - after:
            self.names.add(name)
            self.files.update(self._change.head.shared(Words).files_with(name))

    def _add_readers_by_name(self) -> None:
        """A member whose last definition is gone may be read on an object of unknown class, in any file."""
        head = self._change.head
        history = head.shared(History)
        for name, removals in history.lost.items():
            if any(holder.definition for holder in filter(None, map(history.holder, removals))) and history.removals(
                name
            ):
                self.files.update(head.mentioning([f".{name}"], head.shared(Words).files_with(name)))

    def _add_callers_by_name(self, edited: list[str]) -> None:
        """A call whose receiver is not known goes by its name alone, and its file need import nothing."""
        before, after = (
            {(one.name, one.parameters) for outline in outlines.values() for one in outline.definitions}
            for outlines in (side.facts(OUTLINE, edited) for side in self._sides)
        )
        altered = {name for name, _ in before - after} & {name for name, _ in after - before}
        for path in edited:
            old, new = (side.shared(Program).bodies.summary(path).functions for side in self._sides)
            altered |= {name for name in old.keys() & new.keys() if _gives(old[name][-1]) != _gives(new[name][-1])}
        for name in filter(is_specific, {name.rpartition(".")[2] for name in altered}):
            self.files.update(self._change.head.shared(Words).files_with(name))


def _defines(name: str, path: str, tree: Tree) -> bool:
    outline = tree.outline(path) if path in tree.snapshot else None
    return outline is not None and any(one.name.rpartition(".")[2] == name for one in outline.definitions)


def _may_take(name: str, path: str, tree: Tree) -> bool:
    """Whether a file may get a name out of a module of ours: by an import, or as an attribute."""
    search, source = tree.shared(ImportPath).search, tree.source(path)
    asked = (one.module for one in tree.shared(Scans).of(path).requests if one.name in (name, "*"))
    is_an_attribute = source is not None and re.search(rf"""[."']{re.escape(name)}\b""", source.text) is not None
    return is_an_attribute or any(search(module, path).roots for module in asked)


def _gives(body: FunctionBody) -> Hashable:
    """As much of a result as a caller can rely on without knowing the receiver."""
    sizes = frozenset(len(one.parts) for one in body.returns + body.yields if one.kind == "display")
    return body.ways_out, body.is_async, sizes


def _code_by_name(tree: Tree, path: str) -> set[tuple[str, str]]:
    """The name and code of what a file defines or imports at its top level."""
    outline, source = tree.outline(path) if path in tree.snapshot else None, tree.source(path)
    if outline is None or source is None:
        return set()
    tops = [one for one in outline.definitions if "." not in one.name]
    return {
        *outline.imports.items(),
        *(("*", module) for module in outline.star_imports),
        *((one.name, _code(one, source.lines)) for one in tops),
    }


def _code(definition: Definition, lines: list[str]) -> str:
    return "\n".join([*definition.decorators, *lines[definition.line - 1 : definition.end_line]])


def _ancestors(name: str, path: str, tree: Tree) -> list[str]:
    outline = tree.outline(path) if path in tree.snapshot else None
    definition = outline.get(name) if outline else None
    if definition is None or definition.kind != "class":
        return []
    order = tree.shared(Program).classes.order(Symbol(path, definition))
    return [one.path for one in order if isinstance(one, Symbol)]
