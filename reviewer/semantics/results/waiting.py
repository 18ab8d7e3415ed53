"""What code does with something that has to be waited for: a coroutine, or the handle of a collective."""

from typing import Literal, NamedTuple

import libcst as cst

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.names import last_name, own_reads, reads
from reviewer.semantics.flow.uses import call_given, error_if_none, reads_of, target_given
from reviewer.semantics.libraries import awaitables as known
from reviewer.semantics.values.reading import term_of
from reviewer.syntax.python.file import PythonFile
from reviewer.tree import Tree

_STORING = ("append", "add", "extend", "insert")
_HOLDERS = (cst.Element, cst.DictElement, cst.ListComp, cst.GeneratorExp, cst.SetComp, cst.DictComp, cst.Lambda)
_TAKE_A_VALUE = (cst.If, cst.While, cst.Assert, cst.UnaryOperation, cst.FormattedStringExpression)


class Neglect(NamedTuple):
    """What is done at `node` in place of waiting. One that is only `handed on` may yet be awaited elsewhere."""

    how: Literal["dropped", "used", "returned", "handed on"]
    node: cst.CSTNode
    error: str = ""


def neglect_of(call: cst.Call, file: PythonFile, tree: Tree) -> Neglect | None:
    """What becomes of a coroutine. None if it is seen to be run."""
    is_named = isinstance(target_given(call, file), cst.Name)
    uses: list[cst.CSTNode] = list(reads_of(call, file)) if is_named else [call]
    frame = frame_of(call, file)
    if isinstance(file.parent(call), cst.Expr) or (not uses and isinstance(frame, cst.FunctionDef)):
        return Neglect("dropped", call)
    if any(_is_run(one, file) or _is_run_by_its_taker(one, file, tree) for one in uses):
        return None
    only = list(reads_of(call, file, only=True)) if is_named else uses
    for use in only:
        if error := error_if_none(use, file):
            return Neglect("used", use, error)
    if used := next((one for one in uses if _is_taken_for_a_value(one, file)), None):
        return Neglect("used", used)
    returned = next((one for one in uses if isinstance(file.parent(one), cst.Return)), None)
    if returned and isinstance(frame, cst.FunctionDef) and frame.asynchronous:
        return Neglect("returned", returned)
    return Neglect("handed on", uses[0]) if uses and not _is_collected(uses, call, file) else None


def is_never_waited_on(call: cst.Call, file: PythonFile) -> bool:
    """Whether a handle is lost, and nothing later in its function waits for the work in another way."""
    frame = frame_of(call, file)
    managers = (one.item for block in file.ancestors(call) if isinstance(block, cst.With) for one in block.items)
    if any(isinstance(one, cst.Call) and last_name(one.func) in known.WAIT_AT_THEIR_END for one in managers):
        return False
    later = (one for one in file.find(cst.Call, frame) if file.order(one) > file.order(call))
    if any(last_name(one.func) in known.WAIT_FOR_EARLIER_WORK for one in later):
        return False
    if isinstance(file.parent(call), cst.Expr):
        return True
    adding = call_given(call, file)
    holder = adding.func.value if adding and _stores(adding) and isinstance(adding.func, cst.Attribute) else None
    name = holder or target_given(call, file)
    if not isinstance(name, cst.Name) or not isinstance(frame, cst.FunctionDef):
        return False
    bindings = file.scopes.bound_in(frame).get(name.value, [])
    is_its_own = bool(bindings) and (not holder or all(isinstance(one.value, cst.List) for one in bindings))
    return is_its_own and all(last_name(file.parent(one)) in _STORING for one in own_reads(name.value, name, file))


def _is_run(use: cst.CSTNode, file: PythonFile) -> bool:
    parent = file.parent(use)
    if isinstance(parent, cst.IfExp | cst.BooleanOperation | cst.NamedExpr):
        return _is_run(parent, file) or any(_is_run(one, file) for one in reads_of(parent, file))
    if isinstance(parent, cst.Attribute):
        return parent.attr.value in known.OF_A_COROUTINE or parent.attr.value.startswith("__")
    # aiohttp's requests are context managers too.
    if isinstance(parent, cst.Await | cst.WithItem | cst.From):
        return True
    taker = call_given(use, file)
    return taker is not None and last_name(taker.func) in known.TAKE_A_COROUTINE


def _is_run_by_its_taker(use: cst.CSTNode, file: PythonFile, tree: Tree) -> bool:
    taker = call_given(use, file)
    term = term_of(taker, file)
    for reached in tree.shared(Calls).reached(term, file.path) if term.kind == "call" else ():
        names = [name for name, one in reached.passed.items() if one.value == term_of(use, file)]
        other = tree.python(reached.callee.path)
        for function in other.find(cst.FunctionDef) if other else ():
            if other and other.line(function) == reached.definition.line:
                return not names or any(_is_run(one, other) for one in reads(names[0], function.body, other))
    return False


def _is_taken_for_a_value(use: cst.CSTNode, file: PythonFile) -> bool:
    parent = file.parent(use)
    if isinstance(parent, cst.Comparison):
        return isinstance(parent.comparisons[0].operator, cst.Equal | cst.NotEqual)
    return isinstance(parent, _TAKE_A_VALUE)


def _is_collected(uses: list[cst.CSTNode], call: cst.Call, file: PythonFile) -> bool:
    """Whether a coroutine goes into a container, in a function that goes on to run some."""
    takers = (call_given(one, file) for one in uses)
    is_stored = any(isinstance(file.parent(one), _HOLDERS) for one in uses) or any(map(_stores, filter(None, takers)))
    is_stored = is_stored or isinstance(target_given(call, file), cst.Subscript)
    frame = frame_of(call, file)
    runs = any(last_name(one.func) in known.TAKE_A_COROUTINE for one in file.find(cst.Call, frame))
    awaits = any(not isinstance(one.expression, cst.Call) for one in file.find(cst.Await, frame))
    return isinstance(frame, cst.Lambda) or (is_stored and (runs or awaits))


def _stores(call: cst.Call) -> bool:
    return isinstance(call.func, cst.Attribute) and call.func.attr.value in _STORING
