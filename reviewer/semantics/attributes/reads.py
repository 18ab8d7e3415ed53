"""The attributes that a file reads, by the object that they are read on."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.classes.setters import CONSTRUCTORS
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.expected import expects, is_type_ignored
from reviewer.semantics.flow.names import is_target, last_name, spelling
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value
from reviewer.tree import Tree

_SPECIAL_OR_MANGLED = re.compile(r"__\w+__|_[^_]\w*__\w+")
_NOT_OURS = ("string", "f-string", "number", "constant", "display", "comprehension")
_NOT_RUN = (cst.ImportAlias, cst.ImportFrom, cst.Annotation)


class Read(Struct, frozen=True, array_like=True):
    """`node` is the number of the node in its file. `is_remote` says that `.remote` is then read on the result."""

    line: int
    node: int
    is_remote: bool = False


class Receiver(Struct, frozen=True, array_like=True):
    """An object, and the reads of each name on it. Through `self`, those that its class's body binds are left out."""

    term: Term
    reads: dict[str, list[Read]]


class EarlyRead(Struct, frozen=True, array_like=True):
    """A constructor reads its object's attribute before any statement of its own has set it.

    `after_calls` says that it has by then run other code with the object.
    """

    receiver: Term
    method: str
    name: str
    read: Read
    after_calls: bool


class Reads(Struct, frozen=True):
    """All that a file reads on objects that may be ours."""

    receivers: list[Receiver]
    early: list[EarlyRead]


class Site(Struct, frozen=True):
    """A read that its code does not allow to fail. It `is_narrowed` if its function tests the object's class.

    It runs only where `hasattr` has found that the object `lacks` these names.
    """

    location: Location
    is_narrowed: bool
    lacks: tuple[str, ...] = ()


def sites_of(reads: Iterable[Read], path: str, tree: Tree) -> dict[Read, Site]:
    """Those of a file's reads that are not under `hasattr`, an `except AttributeError` or a type-ignore comment."""
    asked = sorted(set(reads), key=lambda read: read.node)
    fact: Fact[list[Site | None]] = Fact(_sites, list[Site | None], options=[read.node for read in asked])
    found = zip(asked, tree.facts(fact, [path]).get(path, ()), strict=False)
    return {read: replace(site, location=replace(site.location, path=path)) for read, site in found if site}


def _reads_of(file: PythonFile) -> Reads:
    by_receiver: defaultdict[Term, dict[str, list[Read]]] = defaultdict(dict)
    bound = {file.symbol(one): file.scopes.bound_in(one) for one in file.find(cst.ClassDef)}
    unrun: list[cst.CSTNode] = file.find(_NOT_RUN)
    left_out = {node for one in unrun for node in file.find(cst.Attribute, one)}
    for node in file.find(cst.Attribute):
        name = node.attr.value
        if node in left_out or not _is_read(node, file) or _SPECIAL_OR_MANGLED.fullmatch(name):
            continue
        term = term_of(node.value, file)
        if _may_be_ours(term) and not (term.kind in ("self", "cls") and name in bound[term.text]):
            is_remote = type(outer := file.parent(node)) is cst.Attribute and outer.attr.value == "remote"
            by_receiver[term].setdefault(name, []).append(Read(file.line(node), file.order(node), is_remote))
    constructors = (one for one in file.find(cst.FunctionDef) if one.name.value in CONSTRUCTORS)
    early = [read for one in constructors for read in _early_reads(one, file)]
    return Reads([Receiver(*pair) for pair in by_receiver.items()], early)


def _is_read(node: cst.Attribute, file: PythonFile) -> bool:
    return not is_target(node, file) or type(file.parent(node)) is cst.AugAssign


def _may_be_ours(term: Term) -> bool:
    root = term
    while root.kind == "attribute":
        root = root.parts[0]
    is_standard = root.kind == "import" and root.text.partition(".")[0] in sys.stdlib_module_names
    return not is_standard and term.kind not in _NOT_OURS


def _early_reads(constructor: cst.FunctionDef, file: PythonFile) -> Iterator[EarlyRead]:
    nodes = file.find(cst.Attribute, constructor.body)
    own = [node for node in nodes if type(node.value) is cst.Name and term_of(node.value, file).kind == "self"]
    set_by: dict[str, int] = {}
    for node in own:
        if not _is_read(node, file):
            set_by[node.attr.value] = min(set_by.get(node.attr.value, sys.maxsize), _done_by(node, constructor, file))
    calls = (one for one in file.find(cst.Call, constructor.body) if _runs_with_self(one, file))
    first_call = min((_done_by(one, constructor, file) for one in calls), default=sys.maxsize)
    members = file.scopes.bound_in(file.scopes.scope_of(constructor))
    for node in own:
        name, at = node.attr.value, file.order(node)
        is_a_method = any(isinstance(one.node, cst.FunctionDef) for one in members.get(name, ()))
        if at < set_by.get(name, sys.maxsize) and _is_read(node, file) and not is_a_method:
            is_deferred = frame_of(node, file) is not constructor or file.enclosing(node, cst.GeneratorExp)
            if not is_deferred and not _SPECIAL_OR_MANGLED.fullmatch(name):
                read = Read(file.line(node), at)
                yield EarlyRead(term_of(node.value, file), file.symbol(constructor), name, read, first_call <= at)


def _done_by(node: cst.CSTNode, constructor: cst.FunctionDef, file: PythonFile) -> int:
    """The number of the first node that can run after a write or a call. In a loop, that is the loop's own."""
    around = [one for one in file.ancestors(node) if file.contains(constructor.body, one)]
    loops = [one for one in around if isinstance(one, cst.For | cst.While | cst.CompFor | cst.IfExp)]
    if loops:
        return file.order(loops[-1])
    assignments = (one for one in around if isinstance(one, cst.Assign | cst.AnnAssign))
    return file.numbers(node if isinstance(node, cst.Call) else next(assignments, node)).stop


def _runs_with_self(call: cst.Call, file: PythonFile) -> bool:
    given = [call.func.value] if isinstance(call.func, cst.Attribute) else []
    return any(term_of(one, file).kind in ("self", "super") for one in (*given, *(one.value for one in call.args)))


def _sites(file: PythonFile, numbers: list[int]) -> list[Site | None]:
    nodes = (file.nodes[number] for number in numbers)
    return [_site(node, file) if isinstance(node, cst.Attribute) else None for node in nodes]


def _site(node: cst.Attribute, file: PythonFile) -> Site | None:
    location = file.locate(node)
    if expects(node, ["AttributeError"], file) or is_type_ignored(
        location.line, location.end_line, "attr|member", file
    ):
        return None
    functions = [one for one in file.ancestors(node) if isinstance(one, cst.FunctionDef)]
    scope = functions[-1] if functions else None
    calls = [(last_name(call.func), call.args) for call in file.find(cst.Call, scope) if call.args]
    receiver = spelling(node.value, file)
    probes = [args for callee, args in calls if callee in ("hasattr", "getattr") and args[1:]]
    if any(string_value(args[1].value) == node.attr.value for args in probes):
        return None
    tested = [args[0].value for callee, args in calls if callee in ("isinstance", "issubclass", "type", "hasattr")]
    tested += [one.subject for one in file.find(cst.Match, scope)]
    is_self = term_of(node.value, file).kind in ("self", "cls")
    is_narrowed = not is_self and any(spelling(one, file) == receiver for one in tested)
    return Site(location, is_narrowed, tuple(_found_lacking(node, file)))


def _found_lacking(node: cst.Attribute, file: PythonFile) -> Iterator[str]:
    for condition in (part for whole in conditions(node, file) for part in whole.parts()):
        match condition.test:
            case cst.Call(func=cst.Name(value="hasattr"), args=[owner, asked]) if not condition.holds:
                if spelling(owner.value, file) == spelling(node.value, file) and (name := string_value(asked.value)):
                    yield name


READS: Fact[Reads] = Fact(_reads_of, Reads)
