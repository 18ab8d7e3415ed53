"""Running ty with our own config and none of the project's dependencies."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from reviewer.analysis.versions import code_version
from reviewer.errors import UnreadableError
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import Snapshot
from reviewer.tools.import_roots import Batch, ImportRoots
from reviewer.tools.import_scan import code_of
from reviewer.tools.interfaces import keeps_interface
from reviewer.tools.programs import CrashError, ToolError, culprits, digest, run, version_of
from reviewer.tools.stubs import STUBS
from reviewer.tree import PYTHON, Tree

_PYTHON_VERSION = "3.14"
_CODE, _ENVIRONMENT = "reviewed_code", "empty-environment"
_NOTEBOOK_AS_MODULE = ".ipynb.py"
_FILES_PER_COMMAND = 4000
_RUNS_AT_ONCE = 2
_ANY_MODULE = "def __getattr__(name): ...\n"

# Only this format names the definition that a call fails to match.
_DIAGNOSTIC = re.compile(r"^(?:error|warning|fatal)\[([\w-]+)\]: (.*)\n((?:.+\n?)*)", re.MULTILINE)
_PLACE = re.compile(rf"^ *--> {_CODE}[/\\](.*):(\d+):(\d+)$", re.MULTILINE)


class Code(StrEnum):
    """The diagnostics that stay true when third-party packages are missing."""

    NO_MODULE = "import-not-found"
    NO_MEMBER = "missing-module-member"
    MISSING_ARGUMENT = "missing-argument"
    UNKNOWN_ARGUMENT = "unknown-argument"
    TOO_MANY_ARGUMENTS = "too-many-positional-arguments"
    REPEATED_ARGUMENT = "parameter-already-assigned"
    POSITIONAL_ONLY = "positional-only-parameter-as-kwarg"
    NO_ATTRIBUTE = "missing-attribute"
    POSSIBLY_UNBOUND = "possibly-unresolved-reference"
    IMPLICIT_RETURN = "invalid-implicit-return"


class Diagnostic(Struct, frozen=True, array_like=True):
    """`row` and `column` count from 1 in the file's code. `definition` is the callee's path and line.

    `of_one_variant` means that the callee is one of several things, and not all of them need fail.
    """

    code: Code
    message: str
    path: str
    row: int
    column: int
    definition: tuple[str, int] | None = None
    of_one_variant: bool = False

    @property
    def names(self) -> list[str]:
        """What the message puts in backticks."""
        return re.findall("`([^`]*)`", self.message)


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
        tree.skip(path, reason)
    return [one for one in outcome.diagnostics if one.code in codes]


class _Scope(NamedTuple):
    """What to check: some files, and all that import the `reaching` ones."""

    paths: list[str]
    reaching: list[str]


def _outcome(tree: Tree) -> Outcome:
    try:
        return tree.shared(_started)()
    except ToolError as error:
        return Outcome(failures=((None, str(error)),))


def _started(tree: Tree) -> Callable[[], Outcome]:
    """Start ty unless its answer is known. The result waits for that answer."""
    if not any(scope := _scope(tree)):
        return Outcome
    key = _key(tree, scope)
    if cached := tree.analyser.cache.get(key):
        return partial(msgspec.json.decode, cached, type=Outcome)
    check = _Check(tree, scope)

    def finish() -> Outcome:
        outcome = check.outcome()
        # JSON cannot hold a file name that is not UTF-8.
        with contextlib.suppress(UnicodeEncodeError):
            tree.analyser.cache.put(key, msgspec.json.encode(outcome))
        return outcome

    return finish


def _scope(tree: Tree) -> _Scope:
    changed = tree.focused(*PYTHON)
    if (change := tree.change) is None:
        return _Scope(changed, [])
    if tree is change.base:
        # The base serves only to tell which of the head's diagnostics are old.
        ours = {part for path in tree.paths(".py") for part in path.removesuffix(".py").split("/")} | {""}
        at_head = change.head.shared(_outcome).diagnostics
        flagged = (one.path for one in at_head if one.code != Code.NO_MODULE or one.names[0].partition(".")[0] in ours)
        return _Scope(sorted({*changed, *flagged}), [])
    reaching = (diff for diff in change.files if not keeps_interface(diff, change))
    paths = {path for diff in reaching for path in (diff.old_path, diff.path) if path}
    return _Scope(changed, sorted(path for path in paths if path.endswith((".py", ".pyi"))))


def _key(tree: Tree, scope: _Scope) -> str:
    blobs = []
    for path in tree.paths(*PYTHON, ".pyi", ".toml", ".cfg", ".txt", ".in"):
        with contextlib.suppress(UnreadableError):
            blobs.append((path, tree.snapshot.blob(path), tree.reports_on(path)))
    return digest(code_version(__name__), version_of("ty"), tree.paths(), blobs, scope, tree.settings.recipes.units)


class _Check:
    """One check of a tree, which starts at once."""

    def __init__(self, tree: Tree, scope: _Scope) -> None:
        roots = tree.shared(ImportRoots)
        reached = {*scope.paths, *(roots.importers_of(scope.reaching) if scope.reaching else ())}
        self._wanted = [path for path in tree.paths(*PYTHON) if path in reached and tree.reports_on(path)]
        # A stub beside a module may be stale or partial, and the module is what runs. Nothing imports a notebook.
        stubs = (path for path in tree.paths(".pyi") if path[:-1] not in tree.snapshot)
        paths = dict.fromkeys([*tree.paths(".py"), *stubs, *self._wanted])
        self._texts = {path: _text(tree, path) for path in paths if path.isprintable()}
        self._batches = roots.batches(path for path in self._wanted if path in self._texts)
        self._runs = _Runs(self._texts, self._batches)
        tree.analyser.resources.callback(self._runs.close)

    def outcome(self) -> Outcome:
        texts = self._texts
        failures = {path: "ty cannot report on a file with this name" for path in self._wanted if path not in texts}
        try:
            found = self._runs.diagnostics()
        except CrashError:
            crashing = culprits(
                list(texts),
                lambda some: _Runs({path: texts[path] for path in some}, [Batch((), tuple(some))]).diagnostics(),
            )
            failures |= {path: "it crashes ty" for path in crashing if path in self._wanted}
            found = _Runs(texts | dict.fromkeys(crashing, _ANY_MODULE), self._batches).diagnostics()
        found.sort(key=lambda one: (one.path, one.row, one.column, one.message))
        return Outcome(tuple(found), tuple(failures.items()))


def _text(tree: Tree, path: str) -> str:
    """A module that we cannot read may define anything."""
    return code_of(tree, path) if tree.source(path) else _ANY_MODULE


class _Runs:
    """ty at work on a scratch copy, in the background."""

    def __init__(self, texts: Mapping[str, str], batches: Sequence[Batch]) -> None:
        commands = [
            Batch(batch.roots, batch.paths[start : start + _FILES_PER_COMMAND])
            for batch in batches
            for start in range(0, len(batch.paths), _FILES_PER_COMMAND)
        ]
        files = _project(texts) if commands else {}
        self._resources = contextlib.ExitStack()
        scratch = self._resources.enter_context(scratch_copy(Snapshot.of(files), files))
        pool = ThreadPoolExecutor(_RUNS_AT_ONCE)
        self._resources.callback(pool.shutdown, cancel_futures=True)
        self._outputs = pool.map(partial(_run, scratch), commands)

    def diagnostics(self) -> list[Diagnostic]:
        with self._resources:
            return [one for output in self._outputs for one in _parse(output)]

    def close(self) -> None:
        self._resources.close()


def _project(texts: Mapping[str, str]) -> dict[str, bytes]:
    packages = f"{_ENVIRONMENT}/lib/python{_PYTHON_VERSION}/site-packages"
    files = {_on_disk(path): text.encode(errors="replace") for path, text in texts.items()}
    files |= {f"{packages}/{path}": text.encode() for path, text in STUBS.items()}
    files["ty.toml"] = "\n".join(["[rules]", 'all = "ignore"', *(f'{code} = "error"' for code in Code)]).encode()
    return files


def _on_disk(path: str) -> str:
    return f"{_CODE}/{re.sub(r'[.]ipynb$', _NOTEBOOK_AS_MODULE, path)}"


def _run(scratch: Path, batch: Batch) -> str:
    # The last root lets relative imports resolve anywhere, and holds no name that code could import by accident.
    roots = [*(f"{_CODE}/{root}" for root in batch.roots), "."]
    arguments = [
        *("check", "--config-file=ty.toml", "--exit-zero", "--output-format=full", "--color=never", "--no-progress"),
        *(f"--python={_ENVIRONMENT}", f"--python-version={_PYTHON_VERSION}", "--python-platform=linux"),
        *("--no-respect-ignore-files", f"--config=environment.root={json.dumps(roots, ensure_ascii=False)}"),
        *map(_on_disk, batch.paths),
    ]
    return run("ty", arguments, scratch)


def _parse(output: str) -> Iterator[Diagnostic]:
    wanted = set(Code)
    for code, message, body in _DIAGNOSTIC.findall(output):
        places = [
            (path.replace(os.sep, "/").replace(_NOTEBOOK_AS_MODULE, ".ipynb"), int(row), int(column))
            for path, row, column in _PLACE.findall(body)
        ]
        if code in wanted and places:
            definition = places[1][:2] if len(places) > 1 else None
            yield Diagnostic(Code(code), message, *places[0], definition, "\ninfo: Union variant" in body)
