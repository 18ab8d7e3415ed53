"""The imports of a tree that fail: by resolution or, where that gives out, because they worked before the change."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.semantics.imports.answers import Answer, Missing, Verdict
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.injections import Injections
from reviewer.semantics.imports.layout import Layout, has_submodules
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.imports.roots import Standing
from reviewer.semantics.imports.scan import Request, Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.imports.statements import STATEMENTS, Statement
from reviewer.semantics.imports.supply import Supply
from reviewer.semantics.requirements import Requirements
from reviewer.tree import Change, Tree


class Failure(NamedTuple):
    """An import that finds something `missing`.

    `guess` is what the answer assumes about the import path, and `doubt` what in the tree may make the import work
    after all, or lets it fail. Where both are empty, it must raise.
    """

    statement: Statement
    missing: Missing
    guess: str
    doubt: str


def statements_of(path: str, tree: Tree) -> list[Statement]:
    """A file's imports, with their paths."""
    found = tree.facts(STATEMENTS, [path]).get(path)
    return [
        replace(one, place=replace(one.place, path=path), alias=replace(one.alias, path=path))
        for one in (found.imports if found else ())
    ]


def catching_caller(statement: Statement, tree: Tree) -> str | None:
    """A file that calls the function around an import under `except ImportError`."""
    if not (name := statement.place.symbol.removesuffix(".__init__").rpartition(".")[2]):
        return None
    path = statement.place.path
    callers = tree.mentioning([name], sorted({path, *tree.shared(Importers).through_reexports([path])}))
    found = tree.readable_facts(STATEMENTS, tree.mentioning(["ImportError", "ModuleNotFoundError"], callers))
    return next((caller for caller, statements in found.items() if name in statements.tried_calls), None)


class Failures:
    """Get one with `tree.shared(Failures)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._imports = tree.shared(Imports)
        self._change = tree.change if tree.change and tree is tree.change.head else None

    def of(self, path: str) -> Iterator[Failure]:
        """Those of a file, less the guarded and the ignored. It is parsed only if the scan finds one."""
        answers = ((one, self._answer(one, path)) for one in self._tree.shared(Scans).of(path).requests)
        failing = {request: answer for request, answer in answers if answer.verdict is Verdict.NO}
        for statement in statements_of(path, self._tree) if failing else ():
            answer = failing.get(statement.request)
            if answer and answer.missing and not (statement.is_guarded or statement.is_ignored):
                guess = "" if answer.is_certain else answer.reason
                yield Failure(statement, answer.missing, guess, self._doubt(statement, answer.missing) or "")

    def _answer(self, request: Request, path: str) -> Answer:
        answer = self._imports.answer(request, path)
        if answer.is_certain or answer.verdict is Verdict.YES or self._change is None:
            return answer
        return self._by_history(answer, request, path, self._change) or answer

    def _by_history(self, now: Answer, request: Request, path: str, change: Change) -> Answer | None:
        old_path = self._old_paths.get(path, path)
        before = change.base.shared(Imports).answer(request, old_path)
        if before.verdict is not Verdict.YES:
            return None
        search = change.base.shared(ImportPath).search(request.module, old_path)
        if all(root.standing is Standing.GUESSED for root in search.roots):
            return None
        name = request.module.partition(".")[0]
        if self._tree.shared(ImportPath).search(request.module, path).roots:
            is_shared = now.missing and self._tree.shared(Layout).is_namespace(now.missing.owner)
            if now.missing is None or (is_shared and name and self._is_installed(name)):
                return None
            return self._taken_away(now.missing, now.reason if search.is_contested else "")
        if not name or search.is_contested or self._is_installed(name):
            return None
        folder = next(root.folder for root in search.roots if root.standing > Standing.GUESSED)
        if self._tree.shared(Layout).module_at(folder, name):
            guess = f"nothing says that `{folder or '.'}` is still on this file's import path"
            return self._taken_away(Missing(posixpath.dirname(path), name, True), guess)
        missing = Missing(folder, name, True)
        return None if self._tree.shared(Supply).unread_source(missing.stem) else self._taken_away(missing, "")

    def _taken_away(self, missing: Missing, guess: str) -> Answer:
        guess = guess or self._tree.shared(Supply).ignored_file(missing.stem) or ""
        return Answer(Verdict.NO, not guess, guess, missing=missing)

    def _is_installed(self, name: str) -> bool:
        """Whether a module that left the tree has become a dependency or a submodule."""
        requirements, entries = self._tree.shared(Requirements), self._tree.snapshot.entries
        return (
            self._tree.shared(ImportPath).is_dependency(name)
            or requirements.may_provide(name)
            or any(name.lower() in path.lower() for path, entry in entries.items() if entry.kind == "submodule")
        )

    def _doubt(self, statement: Statement, missing: Missing) -> str | None:
        tree, path = self._tree, statement.place.path
        if not missing.is_module and (giver := tree.shared(Injections).giver(missing.name, missing.owner, path)):
            return f"`{giver}` may set this name"
        if caller := catching_caller(statement, tree):
            return f"`{caller}` calls this function under `except ImportError`"
        was_tracked = self._change is not None and self._change.base.shared(Layout).module_at(missing.stem)
        may_be_ignored = has_submodules(missing.owner) and not was_tracked
        if may_be_ignored and (ignored := tree.shared(Supply).ignored_package(missing.stem)):
            return ignored
        return self._imports.rival(statement.request, path)

    @cached_property
    def _old_paths(self) -> dict[str, str]:
        return {new: old for old, new in self._change.renames.items()} if self._change else {}
