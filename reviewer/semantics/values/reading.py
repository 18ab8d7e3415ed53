"""Syntax turned into terms."""

from collections.abc import Callable
from typing import Any

import libcst as cst

from reviewer.semantics.flow.claims import class_claims_about
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.values.terms import UNKNOWN, Term, attribute, either, entry, item
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value
from reviewer.syntax.python.scopes import Binding

_DEEPEST_ANNOTATION = 12
_LARGEST_OPERATION = 400
_MOST_ELEMENTS = 64
_LONGEST_STRING = 200
_DISPLAYS = {cst.List: "list", cst.Tuple: "tuple", cst.Set: "set", cst.Dict: "dict"}
_COMPREHENSIONS = {cst.ListComp: "list", cst.GeneratorExp: "list", cst.SetComp: "set"}
_MAY_ASSIGN = {
    *(cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.NamedExpr, cst.AsName, cst.For, cst.CompFor),
    *(cst.Element, cst.StarredElement),
}
_SELF_IS_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


def term_of(node: cst.CSTNode | None, file: PythonFile) -> Term:
    """An expression as a term."""
    return file.shared(_Reader).term(node)


def annotation_of(node: cst.Annotation | None, file: PythonFile) -> Term:
    """An annotation as a term, with its quoted parts read as code."""
    return file.shared(_Reader).annotation(node.annotation, node) if node else UNKNOWN


def name_given_by(binding: Binding, file: PythonFile) -> Term:
    """What a name means where this binding is the one that it sees."""
    return file.shared(_Reader).binding(binding)


def value_given_by(binding: Binding, file: PythonFile) -> Term:
    """The value that a binding gives a variable. A parameter's is its annotation with its default."""
    node = binding.node
    if isinstance(node, cst.AugAssign):
        before = term_of(node.target, file)
        return Term("operation", file.code(node.operator).strip()[:-1], (before, term_of(node.value, file)))
    if isinstance(node, cst.Param):
        declaration = (annotation_of(node.annotation, file), term_of(node.default, file))
        return UNKNOWN if node.star or not (node.annotation or node.default) else Term("declared", parts=declaration)
    if isinstance(node, cst.TypeAlias):
        return term_of(node.value, file)
    named = (one for one in _targets(node) for one in file.find(cst.Name, one) if one.value == binding.name)
    return next((value for one in named if (value := assigned_to(one, file))), UNKNOWN)


def assigned_to(target: cst.CSTNode, file: PythonFile) -> Term | None:
    """The value that a name, attribute or subscript is given where it stands. None if it is read there."""
    if type(parent := file.parent(target)) not in _MAY_ASSIGN:
        return None
    holder = file.parent(parent) if parent else None
    if isinstance(parent, cst.AssignTarget) and isinstance(holder, cst.Assign):
        return term_of(holder.value, file)
    if isinstance(parent, cst.AsName):
        return Term("entered", parts=(term_of(holder.item, file),)) if isinstance(holder, cst.WithItem) else UNKNOWN
    if isinstance(parent, cst.Element | cst.StarredElement) and isinstance(holder, cst.Tuple | cst.List):
        whole, position = assigned_to(holder, file), holder.elements.index(parent)
        is_placed = all(type(element) is cst.Element for element in holder.elements[: position + 1])
        return whole and (entry(whole, Term("number", str(position))) if is_placed else UNKNOWN)
    if getattr(parent, "target", None) is not target or isinstance(parent, cst.Del):
        return None
    if isinstance(parent, cst.AnnAssign):
        return Term("declared", parts=(annotation_of(parent.annotation, file), term_of(parent.value, file)))
    if isinstance(parent, cst.For | cst.CompFor):
        return item(term_of(parent.iter, file))
    return term_of(parent.value, file) if isinstance(parent, cst.NamedExpr) else UNKNOWN


def _targets(node: cst.CSTNode) -> list[cst.CSTNode]:
    if isinstance(node, cst.Assign):
        return [one.target for one in node.targets]
    if isinstance(node, cst.WithItem) and node.asname:
        return [node.asname.name]
    return [node.target] if isinstance(node, cst.AnnAssign | cst.NamedExpr | cst.For | cst.CompFor) else []


class _Reader:
    def __init__(self, file: PythonFile) -> None:
        self._file = file
        self._terms: dict[cst.CSTNode | None, Term] = {}
        self._bindings: dict[Binding, Term] = {}

    def term(self, node: cst.CSTNode | None) -> Term:
        if (known := self._terms.get(node)) is None:
            if node is None or (read := _READERS.get(type(node))) is None:
                return UNKNOWN
            known = self._terms[node] = read(self, node)
        return known

    def binding(self, binding: Binding) -> Term:
        if binding not in self._bindings:
            self._bindings[binding] = UNKNOWN
            self._bindings[binding] = self._meaning(binding)
        return self._bindings[binding]

    def annotation(self, node: cst.CSTNode, at: cst.CSTNode, depth: int = 0) -> Term:
        """Parts of a quoted annotation are not in the file, so names are looked up from `at`."""
        if depth > _DEEPEST_ANNOTATION:
            return UNKNOWN
        match node:
            case cst.Name():
                return self._named(node.value, self._file.scopes.lookup(node.value, at))
            case cst.Attribute():
                return attribute(self.annotation(node.value, at, depth + 1), node.attr.value)
            case cst.BinaryOperation(operator=cst.BitOr()):
                return Term("operation", "|", tuple(self.annotation(one, at, depth) for one in (node.left, node.right)))
            case cst.Subscript():
                owner = self.annotation(node.value, at, depth + 1)
                keys = [one.slice.value for one in node.slice if isinstance(one.slice, cst.Index)]
                if owner.text.rpartition(".")[2] == "Literal":
                    return Term("subscript", parts=(owner, *(self._literal(key, at) for key in keys)))
                return Term("subscript", parts=(owner, *(self.annotation(key, at, depth + 1) for key in keys)))
            case cst.SimpleString():
                try:
                    return self.annotation(cst.parse_expression((string_value(node) or "").strip()), at, depth + 1)
                except cst.ParserSyntaxError:
                    return UNKNOWN
        return self._literal(node, at)

    def _literal(self, node: cst.CSTNode, at: cst.CSTNode) -> Term:
        if isinstance(node, cst.Name | cst.Attribute):
            return self.annotation(node, at)
        is_plain = isinstance(node, cst.SimpleString | cst.Integer | cst.Float | cst.Ellipsis)
        is_in_file = self._file.holds(node)
        return self.term(node) if is_plain or is_in_file else UNKNOWN

    def _meaning(self, binding: Binding) -> Term:
        node, file = binding.node, self._file
        if binding.imported:
            return Term("import", binding.imported)
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            return Term("definition", file.symbol(node), line=file.line(node))
        key = f"{file.order(node)}:{binding.name}"
        if isinstance(node, cst.Param):
            return self._receiver(node) or Term("parameter", key)
        return Term("variable", key)

    def _receiver(self, param: cst.Param) -> Term | None:
        """A method's first parameter, whatever it is called."""
        file = self._file
        function = file.enclosing(param, (cst.FunctionDef, cst.Lambda))
        if (
            not isinstance(function, cst.FunctionDef)
            or type(owner := file.scopes.scope_of(function)) is not cst.ClassDef
        ):
            return None
        first = next(iter([*function.params.posonly_params, *function.params.params]), None)
        decorators = [dotted_name(one.decorator) for one in function.decorators]
        is_on_the_class = "classmethod" in decorators or function.name.value in _SELF_IS_THE_CLASS
        if param is not first or ("staticmethod" in decorators and not is_on_the_class):
            return None
        return Term("cls" if is_on_the_class else "self", file.symbol(owner))

    def _named(self, name: str, bindings: list[Binding]) -> Term:
        if not bindings:
            return Term("constant" if name in ("None", "True", "False") else "builtin", name)
        if len(bindings) == 1:
            return self.binding(bindings[0])
        # `torch = None` after a failed import does not change what the name means.
        imports = [binding for binding in bindings if binding.imported]
        return either(self.binding(one) for one in bindings if not (imports and dotted_name(one.value) == "None"))

    def name(self, node: cst.Name) -> Term:
        return self._named(node.value, reaching(node, self._file))

    def attribute(self, node: cst.Attribute) -> Term:
        return attribute(self._narrowed(node.value), node.attr.value)

    def _narrowed(self, owner: cst.BaseExpression) -> Term:
        """Only an attribute's owner is narrowed, so that elsewhere a parameter's term stays the same."""
        term = self.term(owner)
        for claim in class_claims_about(owner, self._file) if term.kind not in ("self", "cls") else ():
            several = claim.classes.elements if isinstance(claim.classes, cst.Tuple) else ()
            classes = filter(None, (one.value for one in several) if several else [claim.classes])
            parts = (term, *(self.annotation(one, one) for one in classes))
            term = Term("narrowed", "" if claim.holds else "not", parts)
        return term

    def call(self, node: cst.Call) -> Term:
        callee = self.term(node.func)
        if callee.text == "super" and callee.kind == "builtin":
            around = self._file.enclosing(node, cst.ClassDef)
            named = self.term(node.args[0].value).text if node.args else ""
            owner = self._file.symbol(around) if around else ""
            return Term("super", owner) if owner and named in ("", owner) else UNKNOWN
        return Term("call", "", (callee, *(self._argument(one) for one in node.args)), self._file.line(node))

    def _argument(self, node: cst.Arg) -> Term:
        value = self.term(node.value)
        if node.keyword:
            return Term("keyword", node.keyword.value, (value,))
        return Term("star", node.star, (value,)) if node.star else value

    def subscript(self, node: cst.Subscript) -> Term:
        keys = (
            self.term(one.slice.value) if isinstance(one.slice, cst.Index) else Term("operation", ":")
            for one in node.slice
        )
        return Term("subscript", "", (self.term(node.value), *keys), self._file.line(node))

    def string(self, node: cst.SimpleString | cst.ConcatenatedString | cst.FormattedString) -> Term:
        text = string_value(node)
        is_kept = text is not None and len(text) <= _LONGEST_STRING and text.isprintable()
        return Term("string", text or "") if is_kept else Term("f-string")

    def number(self, node: cst.Integer | cst.Float) -> Term:
        return Term("number", node.value)

    def display(self, node: cst.List | cst.Tuple | cst.Set | cst.Dict) -> Term:
        parts = [self._element(one) for one in node.elements[:_MOST_ELEMENTS]]
        rest = [Term("star", "*", (UNKNOWN,))] * (len(node.elements) > _MOST_ELEMENTS)
        return Term("display", _DISPLAYS[type(node)], (*parts, *rest))

    def _element(self, node: Any) -> Term:
        value = self.term(node.value)
        if type(node) is cst.DictElement:
            return Term("pair", parts=(self.term(node.key), value))
        return value if type(node) is cst.Element else Term("star", "*", (value,))

    def comprehension(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp) -> Term:
        if isinstance(node, cst.DictComp):
            pair = Term("pair", parts=(self.term(node.key), self.term(node.value)))
            return Term("comprehension", "dict", (pair,))
        return Term("comprehension", _COMPREHENSIONS[type(node)], (self.term(node.elt),))

    def binary(self, node: cst.BinaryOperation | cst.BooleanOperation) -> Term:
        if len(self._file.numbers(node)) > _LARGEST_OPERATION:
            return UNKNOWN
        operator = "".join(self._file.tokens(node.operator))
        return Term("operation", operator, (self.term(node.left), self.term(node.right)))

    def unary(self, node: cst.UnaryOperation) -> Term:
        operator, operand = "".join(self._file.tokens(node.operator)), self.term(node.expression)
        if operator == "-" and operand.kind == "number":
            return Term("number", f"-{operand.text}")
        return Term("operation", operator, (operand,))

    def comparison(self, node: cst.Comparison) -> Term:
        operators = ",".join(" ".join(self._file.code(one.operator).split()) for one in node.comparisons)
        operands = (node.left, *(one.comparator for one in node.comparisons))
        return Term("operation", operators, tuple(self.term(operand) for operand in operands))


_READERS: dict[type, Callable[[_Reader, Any], Term]] = {
    cst.Name: _Reader.name,
    cst.Attribute: _Reader.attribute,
    cst.Call: _Reader.call,
    cst.Subscript: _Reader.subscript,
    **dict.fromkeys((cst.SimpleString, cst.ConcatenatedString, cst.FormattedString), _Reader.string),
    **dict.fromkeys((cst.Integer, cst.Float), _Reader.number),
    **dict.fromkeys(_DISPLAYS, _Reader.display),
    **dict.fromkeys((*_COMPREHENSIONS, cst.DictComp), _Reader.comprehension),
    **dict.fromkeys((cst.BinaryOperation, cst.BooleanOperation), _Reader.binary),
    cst.UnaryOperation: _Reader.unary,
    cst.Comparison: _Reader.comparison,
    cst.IfExp: lambda reader, node: either(reader.term(arm) for arm in (node.body, node.orelse)),
    cst.NamedExpr: lambda reader, node: reader.term(node.value),
    cst.Await: lambda reader, node: Term("awaited", parts=(reader.term(node.expression),)),
    cst.Lambda: lambda reader, node: Term("lambda", parts=(reader.term(node.body),)),
    cst.Ellipsis: lambda reader, node: Term("constant", "..."),
}
