"""A Python file reduced to what decides which config keys it reads, small enough to cache."""

import json
from collections.abc import Iterable, Sequence
from functools import reduce

import libcst as cst
from msgspec import Struct

from reviewer import Fact, PythonFile, dotted_name, statements, string_value

_COMPARISONS = {cst.Equal: "==", cst.Is: "==", cst.In: "in", cst.GreaterThan: ">", cst.LessThan: "<"}
_NEGATED = {cst.NotEqual: "==", cst.IsNot: "==", cst.NotIn: "in", cst.LessThanEqual: ">", cst.GreaterThanEqual: "<"}
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_LOOKUP_ERRORS = ("KeyError", "AttributeError", "LookupError", "Exception", "ConfigKeyError")
_LAZY = (cst.Lambda, cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)


class Node(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A statement or an expression. The methods of `_Sketcher` show what each kind holds."""

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()
    line: int = 0


def sketch_of(file: PythonFile) -> dict[str, Node]:
    """Each function and method by its dotted name, and the module's own code under the empty name."""
    sketcher = _Sketcher(file)
    outermost = [node for node in file.find(cst.FunctionDef) if not file.enclosing(node, cst.FunctionDef)]
    top = [node for node in statements(file.module) if not isinstance(node, cst.FunctionDef)]
    return {file.symbol(node): sketcher.function(node) for node in outermost} | {
        "": Node("function", "", (Node("block", "", tuple(map(sketcher.statement, top))),))
    }


class _Sketcher:
    def __init__(self, file: PythonFile) -> None:
        self._file = file

    def function(self, node: cst.FunctionDef) -> Node:
        """The body, then each parameter with its default and its type."""
        parameters = [
            Node("parameter", item.name.value, (self.expression(item.default), self._type(item.annotation)))
            for item in (*node.params.posonly_params, *node.params.params, *node.params.kwonly_params)
        ]
        return Node("function", node.name.value, (self._block(node.body), *parameters))

    def statement(self, node: cst.CSTNode) -> Node:
        match node:
            case cst.Assign():
                targets = (self.expression(item.target) for item in node.targets)
                return Node("assign", "", (self.expression(node.value), Node("type"), *targets))
            case cst.AnnAssign() if node.value:
                parts = (self.expression(node.value), self._type(node.annotation), self.expression(node.target))
                return Node("assign", "", parts)
            case cst.If():
                otherwise = self.statement(node.orelse) if node.orelse else Node("block")
                return Node("if", "", (self.expression(node.test), self._block(node.body), otherwise))
            case cst.Return():
                return Node("return", "", (self.expression(node.value),))
            case cst.Raise() | cst.Continue() | cst.Break():
                return Node("raise" if isinstance(node, cst.Raise) else "skip")
            case cst.Assert():
                return Node("if", "", (self.expression(node.test), Node("block"), Node("raise")))
            case cst.FunctionDef():
                return self.function(node)
            case cst.AugAssign():
                target = self.expression(node.target)
                return Node(
                    "assign", "", (Node("other", "", (target, self.expression(node.value))), Node("type"), target)
                )
            case cst.Expr():
                return self.expression(node.value)
        return Node("block", "", self._compound(node))

    def _compound(self, node: cst.CSTNode) -> tuple[Node, ...]:
        match node:
            case cst.For():
                items = Node("unpack", "", (self.expression(node.iter),))
                first = Node("assign", "", (items, Node("type"), self.expression(node.target)))
                return first, Node("loop", "", (self.expression(_extent(node.iter)), self._block(node.body)))
            case cst.While():
                return (Node("loop", "", (self.expression(node.test), self._block(node.body))),)
            case cst.With():
                suppresses = any("suppress" in self._file.code(item) for item in node.items)
                body = Node("forgiving" if suppresses else "block", "", (self._block(node.body),))
                return *(self.expression(item.item) for item in node.items), body
            case cst.Try() | cst.TryStar():
                forgives = any(self._forgives(handler) for handler in node.handlers)
                handlers = (Node("maybe", "", (self._block(handler.body),)) for handler in node.handlers)
                after = (self._block(part.body) for part in (node.orelse, node.finalbody) if part)
                return Node("forgiving" if forgives else "block", "", (self._block(node.body),)), *handlers, *after
            case cst.Match():
                return self.expression(node.subject), self._cases(self.expression(node.subject), node.cases)
            case cst.Else():
                return self._block(node.body).parts
        return ()

    def expression(self, node: cst.CSTNode | None) -> Node:
        if (literal := _literal(node)) is not None:
            return Node("constant", literal)
        match node:
            case cst.Name():
                return Node("name", node.value)
            case cst.Attribute():
                return Node("attribute", node.attr.value, (self.expression(node.value),), self._file.line(node.attr))
            case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
                return Node("item", "", self._each([node.value, key]), self._file.line(key))
            case cst.Call():
                arguments = (
                    Node("argument", arg.star or dotted_name(arg.keyword) or "", (self.expression(arg.value),))
                    for arg in node.args
                )
                callee = self._file.name_of(node.func) or ""
                return Node("call", callee, (self.expression(node.func), *arguments), self._file.line(node))
            case cst.Tuple() | cst.List() | cst.Set():
                return Node("tuple", "", self._each(item.value for item in node.elements))
            case cst.NamedExpr():
                return Node("assign", "", (self.expression(node.value), Node("type"), self.expression(node.target)))
            case None:
                return Node("other")
        return self._logic(node) or self._other(node)

    def _logic(self, node: cst.CSTNode) -> Node | None:
        match node:
            case cst.UnaryOperation(operator=cst.Not()):
                return Node("operation", "not", (self.expression(node.expression),))
            case cst.BooleanOperation():
                return Node(
                    "and" if isinstance(node.operator, cst.And) else "or", "", self._each([node.left, node.right])
                )
            case cst.IfExp():
                return Node("choice", "", self._each([node.test, node.body, node.orelse]))
            case cst.Comparison(comparisons=[only]):
                if dotted_name(node.left) == "__name__":
                    return Node("constant", json.dumps(isinstance(only.operator, cst.Equal)))
                kind = type(only.operator)
                test = Node(
                    "operation", _COMPARISONS.get(kind) or _NEGATED[kind], self._each([node.left, only.comparator])
                )
                return Node("operation", "not", (test,)) if kind in _NEGATED else test
        return None

    def _other(self, node: cst.CSTNode) -> Node:
        """Any other expression is only a holder of the lookups, calls and tests in it."""
        wanted = (cst.Attribute, cst.Subscript, cst.Call, cst.BooleanOperation, cst.IfExp, *_LAZY)
        outermost: list[cst.CSTNode] = []
        for inner in self._file.find(wanted, node):
            if inner is not node and not (outermost and self._file.contains(outermost[-1], inner)):
                outermost.append(inner)
        spread = (item.value for item in self._file.find(cst.StarredDictElement, node))
        parts = (*self._each(outermost), *(Node("unpack", "", (part,)) for part in self._each(spread)))
        return Node("maybe" if isinstance(node, _LAZY) else "other", "", parts)

    def _each(self, nodes: Iterable[cst.CSTNode]) -> tuple[Node, ...]:
        return tuple(map(self.expression, nodes))

    def _block(self, body: cst.BaseSuite) -> Node:
        return Node("block", "", tuple(map(self.statement, statements(body))))

    def _cases(self, subject: Node, cases: Sequence[cst.MatchCase]) -> Node:
        """A `match` as a chain of tests."""
        chain = Node("block")
        for case in reversed(cases):
            test = Node("other") if case.guard else self._matches(subject, case.pattern)
            chain = Node("if", "", (test, self._block(case.body), chain))
        return chain

    def _matches(self, subject: Node, pattern: cst.MatchPattern) -> Node:
        match pattern:
            case cst.MatchValue() | cst.MatchSingleton():
                return Node("operation", "==", (subject, self.expression(pattern.value)))
            case cst.MatchOr():
                tests = (self._matches(subject, item.pattern) for item in pattern.patterns)
                return reduce(lambda left, right: Node("or", "", (left, right)), tests)
            case cst.MatchAs(pattern=None):
                return Node("constant", "true")
        return Node("other")

    def _type(self, annotation: cst.Annotation | None) -> Node:
        return Node("type", (annotation and self._file.name_of(annotation.annotation)) or "")

    def _forgives(self, handler: cst.ExceptHandler | cst.ExceptStarHandler) -> bool:
        catches = not handler.type or any(name in self._file.code(handler.type) for name in _LOOKUP_ERRORS)
        body: Sequence[cst.CSTNode] = statements(handler.body)
        return catches and not (body and isinstance(body[-1], cst.Raise))


def _extent(items: cst.BaseExpression) -> cst.BaseExpression | None:
    """What is false if a loop over the items does not run."""
    match items:
        case cst.Call(func=cst.Name(value="range" | "enumerate"), args=[only]):
            return _extent(only.value)
        case cst.Call(func=cst.Attribute(value=mapping, attr=cst.Name(value="items" | "values")), args=[]):
            return _extent(mapping)
    return items if isinstance(items, cst.Name | cst.Attribute | cst.Subscript) else None


def _literal(node: cst.CSTNode | None) -> str | None:
    """A constant as JSON."""
    match node:
        case cst.Name():
            return _CONSTANTS.get(node.value)
        case cst.Integer() | cst.Float() if len(node.value) < 20:
            return json.dumps(node.evaluated_value)
        case cst.Dict(elements=[]):
            return "false"
    text = string_value(node)
    return None if text is None or len(text) > 100 else json.dumps(text)


SKETCH: Fact[dict[str, Node]] = Fact(sketch_of, dict[str, Node])
