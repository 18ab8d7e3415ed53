"""Whether code can run on to its end, as far as one file shows. `Program.never_returns` follows calls to others."""

import libcst as cst

from reviewer.semantics.flow.graph import Frame, Graph
from reviewer.semantics.libraries.control import METHODS_THAT_MAY_NOT_RETURN, NEVER_RETURN, NO_RETURN
from reviewer.semantics.libraries.typing import canonical
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements
from reviewer.syntax.python.scopes import Binding

_LONGEST_CHAIN_OF_HELPERS = 6


_FRAMES = (cst.FunctionDef, cst.Module, cst.ClassDef, cst.Lambda)


def frame_of(node: cst.CSTNode, file: PythonFile) -> Frame | cst.Lambda:
    """The function, class or module whose run includes a node. A comprehension runs where it stands."""
    scope = file.scopes.scope_of(node)
    while not isinstance(scope, _FRAMES):
        scope = file.scopes.scope_of(scope)
    return scope


def graph_of(frame: Frame, file: PythonFile) -> Graph:
    """The paths through a frame."""
    return file.shared(_Exits).graph(frame)


def leaves(node: cst.CSTNode | None, file: PythonFile) -> bool:
    """Whether no path runs past the end of a statement, block or `else`."""
    frame = frame_of(node, file) if node else None
    return isinstance(frame, Frame) and node in graph_of(frame, file).dead_ends


def open_ends(function: cst.FunctionDef, file: PythonFile) -> list[cst.CSTNode]:
    """The statements after which a function can end with no `return`."""
    if type(statements(function.body)[-1]) in (cst.Return, cst.Raise):
        return []
    graph = graph_of(function, file)
    ends = (edge.condition.owner if edge.condition else graph.parts[edge.source] for edge in graph.ends)
    loops = (file.parent(end) or end if isinstance(end, cst.BaseExpression) else end for end in ends)
    return list(dict.fromkeys(loops))


def own_exits(function: cst.FunctionDef, file: PythonFile) -> list[cst.Return | cst.Yield]:
    """A function's `return` and `yield`, less those of the functions inside it."""
    found: list[cst.Return | cst.Yield] = file.find((cst.Return, cst.Yield), function.body)
    return [one for one in found if file.scopes.scope_of(one) is function]


def called_by(statement: cst.CSTNode) -> cst.Call | None:
    """The call that a statement consists of, awaited or not."""
    if type(statement) is not cst.Expr:
        return None
    value = statement.value.expression if type(statement.value) is cst.Await else statement.value
    return value if type(value) is cst.Call else None


def is_stub(function: cst.FunctionDef) -> bool:
    """Whether a function's body is only a docstring, `pass`, `...` or a `raise`."""
    return all(map(_says_nothing, statements(function.body)))


def _says_nothing(statement: cst.CSTNode) -> bool:
    if isinstance(statement, cst.Expr):
        return isinstance(statement.value, cst.SimpleString | cst.ConcatenatedString | cst.Ellipsis)
    return isinstance(statement, cst.Pass | cst.Raise)


def is_placeholder(function: cst.FunctionDef, file: PythonFile) -> bool:
    """Whether a method is abstract or ends by raising NotImplementedError, so that a call reaches an override."""
    if type(file.scopes.scope_of(function)) is not cst.ClassDef:
        return False
    last = statements(function.body)[-1]
    raised = last.exc if isinstance(last, cst.Raise) else None
    return dotted_name(raised.func if isinstance(raised, cst.Call) else raised) == "NotImplementedError" or any(
        (file.name_of(one.decorator) or "").startswith("abc.abstract") for one in function.decorators
    )


class _Exits:
    def __init__(self, file: PythonFile) -> None:
        self._file = file
        self._graphs: dict[Frame, Graph] = {}
        self._helpers: dict[cst.FunctionDef, bool] = {}
        self._depth = 0

    def graph(self, frame: Frame) -> Graph:
        if frame not in self._graphs:
            self._graphs[frame] = Graph(frame, self._file, self._never_returns)
        return self._graphs[frame]

    def _never_returns(self, statement: cst.CSTNode) -> bool:
        if (call := called_by(statement)) is None:
            return False
        file, callee = self._file, call.func
        if file.name_of(callee) in NEVER_RETURN:
            return True
        if type(callee) is cst.Name:
            return self._are_dead_ends(file.scopes.lookup(callee.value, callee))
        if type(callee) is not cst.Attribute or type(callee.value) is not cst.Name:
            return False
        receivers = file.scopes.lookup(callee.value.value, callee)
        return len(receivers) == 1 and self._method_never_returns(receivers[0], callee.attr.value)

    def _method_never_returns(self, receiver: Binding, method: str) -> bool:
        file, node = self._file, receiver.node
        classes: list[cst.BaseExpression] = []
        if isinstance(receiver.value, cst.Call):
            classes = [receiver.value.func]
        elif isinstance(node, cst.Param) and node.annotation:
            classes = [node.annotation.annotation]
        elif isinstance(node, cst.Param) and (owner := self._class_behind(node)):
            if defined := file.scopes.bound_in(owner).get(method):
                return self._are_dead_ends(defined)
            classes = [base.value for base in owner.bases]
        return method in METHODS_THAT_MAY_NOT_RETURN and any(
            f"{file.name_of(one)}().{method}" in NEVER_RETURN for one in classes
        )

    def _class_behind(self, parameter: cst.Param) -> cst.ClassDef | None:
        function = self._file.enclosing(parameter, (cst.FunctionDef, cst.Lambda))
        if not isinstance(function, cst.FunctionDef) or parameter not in function.params.params[:1]:
            return None
        owner = self._file.scopes.scope_of(function)
        is_static = any(dotted_name(one.decorator) == "staticmethod" for one in function.decorators)
        return owner if isinstance(owner, cst.ClassDef) and not is_static else None

    def _are_dead_ends(self, callees: list[Binding]) -> bool:
        return bool(callees) and all(
            type(one.node) is cst.FunctionDef and self._is_dead_end(one.node) for one in callees
        )

    def _is_dead_end(self, function: cst.FunctionDef) -> bool:
        if function not in self._helpers and self._depth < _LONGEST_CHAIN_OF_HELPERS:
            # A function that calls itself is taken to come back.
            self._helpers[function] = False
            self._depth += 1
            self._helpers[function] = self._has_no_way_back(function)
            self._depth -= 1
        return self._helpers.get(function, False)

    def _has_no_way_back(self, function: cst.FunctionDef) -> bool:
        file = self._file
        if function.returns and canonical(file.name_of(function.returns.annotation) or "") in NO_RETURN:
            return True
        is_wrapped = any(
            dotted_name(one.decorator) not in ("staticmethod", "classmethod") for one in function.decorators
        )
        return not (
            is_wrapped or own_exits(function, file) or is_placeholder(function, file) or open_ends(function, file)
        )
