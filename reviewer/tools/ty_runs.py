"""Running ty with our own config and none of the project's dependencies, and reading what it prints."""

import contextlib
import json
import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import Snapshot
from reviewer.tools.batches import Batch
from reviewer.tools.programs import ToolError, run
from reviewer.tools.stubs import STUBS
from reviewer.tools.ty_types import BLAME_A_TYPE, blamed_types

_PYTHON_VERSION = "3.14"
_CODE, _ENVIRONMENT = "reviewed_code", "empty-environment"
_NOTEBOOK_AS_MODULE = ".ipynb.py"
_FILES_PER_COMMAND = 4000
_RUNS_AT_ONCE = 2

# Only this format names the definition that a call fails to match.
_DIAGNOSTIC = re.compile(r"^(?:error|warning|fatal|info)\[([\w-]+)\]: (.*)\n((?:.+\n?)*)", re.MULTILINE)
_SUMMARY = re.compile(r"^(?:All checks passed!|Found (\d+) diagnostics?)\s*\Z", re.MULTILINE)
# No setting switches these off, and we have no use for them.
_UNASKED = ("invalid-syntax", "revealed-type")
_PLACE = re.compile(rf"^ *--> {_CODE}[/\\](.*):(\d+):(\d+)$", re.MULTILINE)
_UNDERLINE = re.compile(r"^ +\| +([-^]+)", re.MULTILINE)


class Code(StrEnum):
    """The diagnostics that stay true when third-party packages are missing."""

    MISSING_ARGUMENT = "missing-argument"
    UNKNOWN_ARGUMENT = "unknown-argument"
    TOO_MANY_ARGUMENTS = "too-many-positional-arguments"
    REPEATED_ARGUMENT = "parameter-already-assigned"
    POSITIONAL_ONLY = "positional-only-parameter-as-kwarg"
    NO_ATTRIBUTE = "missing-attribute"
    NOT_CALLABLE = "not-callable"
    NOT_SUBSCRIPTABLE = "not-subscriptable"
    NOT_ITERABLE = "not-iterable"
    NO_CONTEXT_MANAGER = "invalid-context-manager"
    WRONG_OPERANDS = "unsupported-operator"
    WRONG_ARGUMENT = "invalid-argument-type"
    WRONG_ASSIGNMENT = "invalid-assignment"
    FIELD_ORDER = "invalid-dataclass-field-order"
    FROZEN_MISMATCH = "invalid-frozen-dataclass-subclass"
    NO_CLASS_ORDER = "inconsistent-mro"
    WRONG_NAMED_TUPLE = "invalid-named-tuple"
    TYPED_DICT_BODY = "invalid-typed-dict-statement"


class Diagnostic(Struct, frozen=True, array_like=True):
    """`row` and `column` count from 1 in the file's code. `definition` is the callee's path and line.

    `of_one_variant` means that the callee is one of several things, and not all of them need fail. `types` are
    the classes that are to blame, and `width` is how much is underlined, if that is on one line.
    """

    code: Code
    message: str
    path: str
    row: int
    column: int
    definition: tuple[str, int] | None = None
    of_one_variant: bool = False
    types: tuple[str, ...] = ()
    width: int = 0

    @property
    def names(self) -> list[str]:
        """What the message puts in backticks."""
        return re.findall("`([^`]*)`", self.message)

    @property
    def parameters(self) -> list[str]:
        """The parameters or keywords that a call gets wrong."""
        return re.findall("`([^`]*)`", re.sub(r" of [^`]*`[^`]*`$", "", self.message))


class Runs:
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
        # ty refuses a root that is not there, even if nothing is imported from it.
        for root in {root for batch in commands for root in batch.roots}:
            (scratch / _CODE / root).mkdir(parents=True, exist_ok=True)
        pool = ThreadPoolExecutor(_RUNS_AT_ONCE)
        self._resources.callback(pool.shutdown, cancel_futures=True)
        stop = threading.Event()
        self._resources.callback(stop.set)
        # Not `pool.map`, whose iterator raises for the first to ask and is empty for the next.
        self._outputs = [pool.submit(_run, scratch, command, stop) for command in commands]

    def diagnostics(self) -> list[Diagnostic]:
        """Wait for the answer. Raises ToolError."""
        with self._resources:
            return [one for output in self._outputs for one in _parse(output.result())]

    def close(self) -> None:
        """Stop ty, and remove the copy."""
        self._resources.close()


def _project(texts: Mapping[str, str]) -> dict[str, bytes]:
    library = "Lib" if os.name == "nt" else f"lib/python{_PYTHON_VERSION}"
    packages = f"{_ENVIRONMENT}/{library}/site-packages"
    files = {_on_disk(path): text.encode(errors="replace") for path, text in texts.items()}
    files |= {f"{packages}/{path}": text.encode() for path, text in STUBS.items()}
    files["ty.toml"] = "\n".join(["[rules]", 'all = "ignore"', *(f'{code} = "error"' for code in Code)]).encode()
    return files


def _on_disk(path: str) -> str:
    return f"{_CODE}/{re.sub(r'[.]ipynb$', _NOTEBOOK_AS_MODULE, path)}"


def _run(scratch: Path, batch: Batch, stop: threading.Event) -> str:
    # The last root lets relative imports resolve anywhere, and holds no name that code could import by accident.
    roots = [*(f"{_CODE}/{root}" for root in batch.roots), "."]
    arguments = [
        *("check", "--config-file=ty.toml", "--exit-zero", "--output-format=full", "--color=never", "--no-progress"),
        *(f"--python={_ENVIRONMENT}", f"--python-version={_PYTHON_VERSION}", "--python-platform=linux"),
        *("--no-respect-ignore-files", f"--config=environment.root={json.dumps(roots, ensure_ascii=False)}"),
        *map(_on_disk, batch.paths),
    ]
    return run("ty", arguments, scratch, stop)


def _parse(output: str) -> Iterator[Diagnostic]:
    """Raises ToolError unless all of the output is understood, since what is not may be an error."""
    wanted, blocks, summary = set(Code), _DIAGNOSTIC.findall(output), _SUMMARY.search(output)
    if not summary or int(summary[1] or 0) != len(blocks):
        raise ToolError("ty's output cannot be decoded: it does not end with a count of its diagnostics")
    for code, message, body in blocks:
        places = [
            (path.replace(os.sep, "/").replace(_NOTEBOOK_AS_MODULE, ".ipynb"), int(row), int(column))
            for path, row, column in _PLACE.findall(body)
        ]
        if code in wanted and places:
            definition = places[1][:2] if len(places) > 1 else None
            types, underline = blamed_types(code, message, body), _UNDERLINE.search(body)
            # The base is checked wherever the head has a diagnostic, so those that no rule can use are dropped here.
            if types or code not in BLAME_A_TYPE or code == Code.NO_ATTRIBUTE:
                is_partial, width = "\ninfo: Union variant" in body, len(underline[1]) if underline else 0
                yield Diagnostic(Code(code), message, *places[0], definition, is_partial, types, width)
        elif code not in _UNASKED:
            raise ToolError(f"ty's output cannot be decoded: {code}: {message[:200]}")
