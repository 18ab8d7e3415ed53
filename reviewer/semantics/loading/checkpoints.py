"""Which `torch.load` reads what a `torch.save` writes, and what in it a restricted load refuses."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.calls.library_calls import LibraryCall, library_calls, plain_value
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import last_name, own_reads
from reviewer.semantics.libraries.checkpoints import PLAIN_AT_RUN_TIME, REFUSED, TORCH_LOADS, TORCH_SAVES
from reviewer.semantics.loading.ingredients import ingredients
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.containers import is_container
from reviewer.semantics.values.kinds import Foreign, Instance, Unknown, Value, Written, present
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile

_DEEPEST = 5
_NAME_A_PATH = ("variable", "parameter", "attribute")


class Save(Struct, frozen=True):
    """`target` is the path or stream that gets the `content`."""

    place: Location
    content: Term
    target: Term


class Load(Struct, frozen=True):
    """`weights_only` is as it is written, `None` if it is not, and empty if it is unknown or its failure is caught.

    `keys` are those that are read from the result.
    """

    place: Location
    source: Term
    weights_only: str
    keys: frozenset[str]
    is_returned: bool


class Checkpoints(Struct, frozen=True):
    """What one file saves and loads."""

    saves: list[Save]
    loads: list[Load]


class Refused(NamedTuple):
    """An object by its class's last name, and the outermost key above it."""

    kind: str
    key: str


def refused_in(term: Term, path: str, program: Program, depth: int = 0) -> Iterator[Refused]:
    """The objects in a saved value that are neither tensors nor plain data."""
    values = present(program.values(term, path)) if depth < _DEEPEST else ()
    if values and all(kinds := [_refused_kind(value, program) for value in values]):
        yield Refused(kinds[0], "")
    for key, inner in _entries(values):
        yield from (Refused(one.kind, key or one.key) for one in refused_in(inner.term, inner.path, program, depth + 1))


def link(save: Save, saver: str, load: Load, loader: str, program: Program) -> str | None:
    """Why a load in the file `loader` is taken to read what a save in `saver` writes."""
    written, read = _file_names(save.target, saver, program), _file_names(load.source, loader, program)
    if written and read:
        return f"both name `{min(written & read)}`" if written & read else None
    in_one_function = saver == loader and save.place.symbol == load.place.symbol
    if in_one_function and load.place.line < save.place.line and save.target != load.source:
        return None
    if saver == loader and save.target == load.source and save.target.kind in _NAME_A_PATH:
        return "both use the same path"
    keys = {key for key, _ in _entries(program.values(save.content, saver))}
    if len(load.keys) > (saver != loader) and load.keys <= keys:
        return f"it reads `{min(load.keys)}`, and no key that is not saved here"
    own = program.tree.facts(CHECKPOINTS, [saver])[saver]
    is_only_pair = saver == loader and len(own.saves) == len(own.loads) == 1 and not (written or read or load.keys)
    return "they are this module's only save and load" if is_only_pair and load.is_returned else None


def _entries(values: tuple[Value, ...]) -> Iterator[tuple[str, Written]]:
    """What containers are written with, each with its key if that is a string."""
    for value in values:
        if isinstance(value, Written) and is_container(value):
            for part in value.term.parts:
                if part.kind == "display":
                    yield from _entries((Written(part, value.path),))
                    continue
                key = part.parts[0].text if part.kind == "pair" and part.parts[0].kind == "string" else ""
                yield key, Written(part.parts[-1] if part.kind in ("pair", "star") else part, value.path)


def _refused_kind(value: Value, program: Program) -> str:
    if isinstance(value, Foreign):
        return next((kind for kind, routes in REFUSED.items() if value.name in routes), "")
    if not isinstance(value, Instance) or value.symbol.definition is None:
        return ""
    for base in program.classes.order(value.symbol):
        if isinstance(base, Unknown) or (isinstance(base, Foreign) and base.name.endswith(PLAIN_AT_RUN_TIME)):
            return ""
    return "" if _pickles_itself(value.symbol, program) else value.symbol.definition.name.rpartition(".")[2]


def _pickles_itself(symbol: Symbol, program: Program) -> bool:
    return any(any(program.classes.members(symbol, name)) for name in ("__reduce__", "__reduce_ex__"))


def _file_names(term: Term, path: str, program: Program) -> set[str]:
    texts = (one.term.text for one in ingredients(term, path, program) if one.term.kind == "string")
    return {posixpath.basename(text) for text in texts if posixpath.splitext(text)[1]}


def _checkpoints_in(file: PythonFile) -> Checkpoints:
    if not (file.mentions("torch") and file.mentions("save", "load")):
        return Checkpoints([], [])
    calls = (call for call in file.find(cst.Call) if file.name_of(call.func) in TORCH_SAVES)
    saves = [
        Save(file.locate(call.func, call), term.argument(0, "obj") or UNKNOWN, term.argument(1, "f") or UNKNOWN)
        for call in calls
        if (term := term_of(call, file))
    ]
    loads = library_calls(TORCH_LOADS, "weights_only", file)
    return Checkpoints(saves, [_load(one, file) for one in loads if file.name_of(one.call.func) in TORCH_LOADS])


def _load(load: LibraryCall, file: PythonFile) -> Load:
    call, given = load.call, load.keywords.get("weights_only")
    written = file.code(plain_value(given, file)) if given else "" if load.is_open else "None"
    is_open = "pickle_module" in load.keywords or expects(call, ("UnpicklingError",), file)
    uses: list[cst.CSTNode] = [call]
    if isinstance(parent := file.parent(call), cst.Assign) and isinstance(name := parent.targets[0].target, cst.Name):
        uses += own_reads(name.value, name, file)
    return Load(
        file.locate(call),
        term_of(call, file).argument(0, "f") or UNKNOWN,
        "" if is_open else written,
        frozenset(last_name(outer) for use in uses if isinstance(outer := file.parent(use), cst.Subscript)) - {""},
        any(isinstance(file.parent(use), cst.Return) for use in uses),
    )


CHECKPOINTS: Fact[Checkpoints] = Fact(_checkpoints_in, Checkpoints)
