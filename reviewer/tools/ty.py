"""What ty says of a tree: which files it checks, when it starts, and the cache of its answers."""

import contextlib
from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from msgspec import Struct

from reviewer.core.errors import UnreadableError
from reviewer.facts.versions import code_version
from reviewer.semantics.dependants import affected_code
from reviewer.semantics.imports.scan import code_of
from reviewer.semantics.requirements import may_declare_requirements
from reviewer.tools.batches import Batch, Batches
from reviewer.tools.programs import CrashError, ToolError, culprits, digest, version_of
from reviewer.tools.ty_files import needed_for
from reviewer.tools.ty_runs import Code, Diagnostic, Runs
from reviewer.tree import PYTHON, Tree

_SHAPING_IMPORTS = (".pyi", ".toml", ".cfg", ".ini", ".gitignore")
_ANY_MODULE = "def __getattr__(name): ...\n"


class Outcome(Struct, frozen=True):
    """What ty found, and what it could not check as (path, reason)."""

    diagnostics: tuple[Diagnostic, ...] = ()
    failures: tuple[tuple[str | None, str], ...] = ()


def begin(tree: Tree) -> None:
    """Let ty work while other rules do. If it cannot start, `diagnostics` says so."""
    with contextlib.suppress(ToolError):
        tree.shared(_started)


def diagnostics(tree: Tree, codes: Sequence[Code]) -> list[Diagnostic]:
    """The diagnostics of some kinds in the files that a change can affect. ty runs once for all who ask."""
    outcome = tree.shared(_outcome)
    for path, reason in outcome.failures:
        tree.fail(path, reason)
    return [one for one in outcome.diagnostics if one.code in codes]


def _outcome(tree: Tree) -> Outcome:
    try:
        return tree.shared(_started)()
    except ToolError as error:
        return Outcome(failures=((None, str(error)),))


def _started(tree: Tree) -> Callable[[], Outcome]:
    """Start ty unless its answer is known. The result waits for that answer."""
    if not (scope := _scope(tree)):
        return Outcome
    key = _key(tree, scope)
    if cached := tree.analyser.cache.get(key):
        return partial(msgspec.json.decode, cached, type=Outcome)
    check = _Check(tree, scope)

    def finish() -> Outcome:
        outcome = check.outcome()
        saw_everything = not tree.snapshot.unavailable and not tree.analyser.unfinished[tree.snapshot]
        if saw_everything and not outcome.failures:
            tree.analyser.cache.put(key, msgspec.json.encode(outcome))
        return outcome

    return finish


def _scope(tree: Tree) -> list[str]:
    """The files to check."""
    if tree.change is None or tree is tree.change.head:
        return sorted(affected_code(tree))
    # The base serves only to tell which of the head's diagnostics are old.
    flagged = (one.path for one in tree.change.head.shared(_outcome).diagnostics)
    return sorted({*tree.focused(*PYTHON), *(path for path in flagged if path in tree.snapshot)})


def _key(tree: Tree, scope: list[str]) -> str:
    # Ids that git already has cost nothing. Of the other files, only text that can bear on imports is read.
    blobs = {path: entry.blob for path, entry in tree.snapshot.entries.items()}
    for path in (*tree.paths(*PYTHON, *_SHAPING_IMPORTS), *filter(may_declare_requirements, tree.paths())):
        with contextlib.suppress(UnreadableError):
            blobs[path] = tree.snapshot.blob(path)
    reported = [path for path in tree.paths(*PYTHON) if tree.reports_on(path)]
    return digest(code_version(__name__), version_of("ty"), sorted(blobs.items()), reported, scope, tree.settings)


class _Check:
    """One check of a tree, which starts at once."""

    def __init__(self, tree: Tree, scope: list[str]) -> None:
        self._wanted = scope
        # A stub beside a module may be stale or partial, and the module is what runs. Nothing imports a notebook.
        stubs = (path for path in tree.paths(".pyi") if path[:-1] not in tree.snapshot)
        read, listed = needed_for(scope, [*tree.paths(".py"), *stubs], tree)
        paths = filter(str.isprintable, sorted(read | listed))
        self._texts = {path: _text(tree, path) if path in read else "" for path in paths}
        self._batches = tree.shared(Batches).of(path for path in self._wanted if path in self._texts)
        self._runs = Runs(self._texts, self._batches)
        tree.analyser.resources.callback(self._runs.close)

    def outcome(self) -> Outcome:
        texts = self._texts
        failures = {path: "ty cannot report on a file with this name" for path in self._wanted if path not in texts}
        try:
            found = self._runs.diagnostics()
        except CrashError:
            # If ty cannot check an empty file either, no file is to blame.
            Runs({"empty.py": ""}, [Batch((), ("empty.py",))]).diagnostics()
            crashing = culprits(
                list(texts),
                lambda some: Runs({path: texts[path] for path in some}, [Batch((), tuple(some))]).diagnostics(),
            )
            failures |= dict.fromkeys(crashing, "it crashes ty")
            found = Runs(texts | dict.fromkeys(crashing, _ANY_MODULE), self._batches).diagnostics()
        found.sort(key=lambda one: (one.path, one.row, one.column, one.message))
        return Outcome(tuple(found), tuple(failures.items()))


def _text(tree: Tree, path: str) -> str:
    """A module that we cannot read may define anything."""
    return code_of(tree, path) if tree.source(path) else _ANY_MODULE
