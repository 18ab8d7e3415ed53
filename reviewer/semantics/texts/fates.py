"""What becomes of a string that has fields: something fills them in, or the string is used as it is."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.flow.uses import call_given, reads_of, target_given
from reviewer.semantics.libraries import templates
from reviewer.semantics.program import Program
from reviewer.semantics.texts.fields import Field
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value

_JOINING = (cst.ConcatenatedString, cst.BinaryOperation, cst.IfExp, cst.BooleanOperation)
_HOLDING = (cst.Element, cst.DictElement, cst.List, cst.Tuple, cst.Set, cst.Dict)
_TAKING_IT_LITERALLY = (cst.Expr, cst.Comparison, cst.ComparisonTarget, cst.Param, cst.MatchValue)
_MOST_STEPS = 40


class Fate(NamedTuple):
    """A string is a `template`, is `used` as it is, or is `kept` where we lose sight of it. `call` is given it."""

    kind: Literal["template", "used", "kept"]
    call: cst.Call | None = None


def whole_text(part: cst.CSTNode, file: PythonFile) -> cst.CSTNode:
    """The expression that joins a string to others, or chooses among them."""
    while isinstance(outer := file.parent(part), _JOINING):
        part = outer
    return part


def fates_of(string: cst.SimpleString, fields: list[Field], file: PythonFile) -> list[Fate]:
    """Each end that a string comes to in its own file."""
    whole = whole_text(string, file)
    is_quoted = any(_is_sought(field, string, file) for field in fields)
    if is_quoted or isinstance(file.parent(whole), _TAKING_IT_LITERALLY) or file.enclosing(string, cst.Decorator):
        return [Fate("template")]
    found: list[Fate] = []
    pending = [whole]
    for text in pending:
        for step in _next(text, fields, file) if len(pending) < _MOST_STEPS else [Fate("kept")]:
            if isinstance(step, Fate):
                found.append(step)
            elif (onward := whole_text(step, file)) not in pending:
                pending.append(onward)
    return found


def _next(text: cst.CSTNode, fields: list[Field], file: PythonFile) -> Iterator[Fate | cst.CSTNode]:
    """What happens to a text where it stands, and the expressions that hold it next."""
    parent, target = file.parent(text), target_given(text, file)
    if call := call_given(text, file):
        yield _as_an_argument(text, call, fields, file)
        if file.name_of(call.func) in templates.HAND_ON_THEIR_TEXT or last_name(call.func) == "join":
            yield call
    elif isinstance(parent, cst.Attribute):
        yield Fate("template") if _fills_in(parent, file) else file.parent(parent) or parent
    elif isinstance(parent, _HOLDING):
        is_keyed = isinstance(parent, cst.DictElement) and string_value(parent.key) in templates.TEMPLATE_KEYWORDS
        yield Fate("template") if is_keyed else parent
    elif target:
        is_filled = any(one.name == last_name(target) for one in file.shared(templates_in))
        yield Fate("template" if is_filled and not isinstance(target, cst.Name) else "kept")
        yield from reads_of(text, file)
    else:
        is_shown = (
            isinstance(parent, cst.Return) and file.symbol(text).rpartition(".")[2] in templates.SHOW_THEIR_RESULT
        )
        yield Fate("used" if is_shown or isinstance(parent, cst.Assert | cst.FormattedStringExpression) else "kept")


def _as_an_argument(text: cst.CSTNode, call: cst.Call, fields: list[Field], file: PythonFile) -> Fate:
    keyword = next(last_name(one.keyword) for one in call.args if one.value is text)
    callee = (file.name_of(call.func) or last_name(call.func)).rpartition(".")[2]
    if callee in templates.TAKE_A_TEMPLATE or keyword in templates.TEMPLATE_KEYWORDS or _supplies(call, fields):
        return Fate("template")
    if any(_fills_in(file.parent(result), file) for result in (call, *reads_of(call, file))):
        return Fate("template")
    is_plain = not isinstance(text, _HOLDING) and (not keyword or keyword in templates.TEXT_KEYWORDS)
    return Fate("used" if is_plain else "kept", call)


def _supplies(call: cst.Call, fields: list[Field]) -> bool:
    """Whether a call is also given a value for each field by name, or may be through `**`."""
    if any(one.star == "**" for one in call.args):
        return True
    names = {last_name(one.keyword) for one in call.args}
    for value in (one.value for one in call.args):
        if isinstance(value, cst.Call) and dotted_name(value.func) in ("locals", "vars"):
            return True
        if isinstance(value, cst.Dict):
            names |= {string_value(one.key) or "" for one in value.elements if isinstance(one, cst.DictElement)}
    return all(field.variables and field.variables[0] in names for field in fields)


def _is_sought(field: Field, at: cst.CSTNode, file: PythonFile) -> bool:
    """Whether the code around looks for a field in other text, so that this string may just speak of it."""
    return field.is_bare and (file.scopes.scope_of(at), field.code) in file.shared(_sought_fields)


def _sought_fields(file: PythonFile) -> set[tuple[cst.CSTNode, str]]:
    found = set()
    for string in file.find(cst.SimpleString):
        if string.raw_value.startswith("{"):
            call = call_given(string, file)
            is_searched = call and last_name(call.func) in templates.SEARCH_FOR_THEIR_ARGUMENT
            if is_searched or isinstance(file.parent(string), cst.Comparison | cst.ComparisonTarget):
                found.add((file.scopes.scope_of(string), string.raw_value))
    return found


def templates_in(file: PythonFile) -> list[Term]:
    """The parameters, variables and attributes whose fields a file fills in."""
    methods = (one for one in file.find(cst.Attribute) if _fills_in(one, file))
    return [term for one in methods for term in term_of(one.value, file).walk() if term.name]


def _fills_in(method: cst.CSTNode | None, file: PythonFile) -> bool:
    if type(method) is not cst.Attribute or method.attr.value not in templates.FILL_THEIR_RECEIVER:
        return False
    call = file.parent(method)
    return method.attr.value != "replace" or (
        isinstance(call, cst.Call) and any("{" in file.code(one) for one in call.args[:1])
    )


TEMPLATES: Fact[list[Term]] = Fact(templates_in, list[Term])


def fills_an_argument(call: Term, path: str, program: Program) -> bool:
    """Whether a first-party callee fills in a parameter, or an attribute named after one."""
    reached = program.tree.shared(Calls).reached(call, path)
    for callee in (one.callee for one in reached):
        body = program.bodies.of_function(callee)
        names = {one.name for target in reached for one in target.parameters if one.name in target.passed}
        for term in program.tree.readable_facts(TEMPLATES, [callee.path]).get(callee.path, ()):
            is_kept = term.kind == "attribute" and term.name.lstrip("_") in names
            if is_kept or (body and term.name in names and term in body.parameters.values()):
                return True
    return False
