"""What one file shows about a name for which a linter, reading from top to bottom, finds no definition."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.libraries.hosts import EXCUSING_CODES, OF_PYTHON_2, VERSION_TESTS
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.words import words_in
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements, string_value

Use = tuple[int, str]

_MODULES_OF_GENERICS = ("", "typing", "collections")


class Uses(Struct, frozen=True):
    """Names, each with its line.

    `data` are the words of strings that stand in an annotation and are no types, as in `Float[Tensor, "batch"]`.
    `bound_by_now` are those that a loop, a closure or a handler finds bound. `sure` are read whenever their line runs,
    and those `only_for_types` never.
    """

    data: frozenset[Use]
    bound_by_now: frozenset[Use]
    sure: frozenset[Use]
    only_for_types: frozenset[Use]


def _uses(file: PythonFile) -> Uses:
    read = [name for name in file.find(cst.Name) if not _is_a_label(name, file)]
    deleted = list(_read_before_deletion(file))
    # A module's functions are usually called after it has run to its end, so those remain in doubt.
    closed_over = [(file.line(node), name.value) for name, end in deleted if file.symbol(end) for node in (name, end)]
    doubted = {id(node) for part in (*unevaluated(file), *(name for name, _ in deleted)) for node in file.walk(part)}
    handled = list(_handled_before_deletion(file))
    doubted.update(id(name) for name, _ in handled)
    never_deleted = [(file.line(name), name.value) for name, is_last in handled if is_last]
    excused = {file.line(one) for one in file.find(cst.Comment) if any(code in one.value for code in EXCUSING_CODES)}
    of_python_2 = OF_PYTHON_2 if any(name.value in VERSION_TESTS for name in file.find(cst.Name)) else ()
    if file.mentions("NameError"):
        doubted.update(id(name) for name in read if expects(name, ["NameError"], file))
    sure = (name for name in read if id(name) not in doubted and name.value not in of_python_2)
    return Uses(
        frozenset(_words_of_data(file)) - {(file.line(name), name.value) for name in read},
        frozenset((*_carried(file), *closed_over, *never_deleted)),
        frozenset((file.line(name), name.value) for name in sure if file.line(name) not in excused),
        frozenset(_words_for_types(file)),
    )


def _is_a_label(name: cst.Name, file: PythonFile) -> bool:
    match file.parent(name):
        case cst.Attribute(attr=label) | cst.Arg(keyword=label) | cst.Param(name=label):
            return label is name
    return False


def _words_of_data(file: PythonFile) -> Iterator[Use]:
    """Only the language's own generics surely take types. Any other, such as a re-exported `Literal`, may not."""
    for subscript in file.find(cst.Subscript):
        head = canonical(file.name_of(subscript.value) or "")
        if head in ("", "typing.Literal") or head.rpartition(".")[0] not in _MODULES_OF_GENERICS:
            for string in file.find(cst.SimpleString, subscript):
                yield from ((file.line(string), word) for word in words_in(string_value(string) or ""))


def _words_for_types(file: PythonFile) -> Iterator[Use]:
    for part in unevaluated(file):
        yield from ((file.line(name), name.value) for name in file.find(cst.Name, part))
    for annotation in file.find(cst.Annotation):
        for string in file.find(cst.SimpleString, annotation):
            yield from ((file.line(string), word) for word in words_in(string_value(string) or ""))


def unevaluated(file: PythonFile) -> Iterator[cst.CSTNode]:
    """The parts that only type checkers read."""
    imported = (binding.imported for binding in file.scopes.lookup("annotations", file.module))
    postponed = "__future__.annotations" in imported
    for branch in file.find(cst.If):
        if canonical(file.name_of(branch.test) or "") == "typing.TYPE_CHECKING":
            yield branch.body
    for annotation in file.find(cst.Annotation):
        is_of_variable = isinstance(file.parent(annotation), cst.AnnAssign)
        if postponed or (is_of_variable and isinstance(file.scopes.scope_of(annotation), cst.FunctionDef)):
            yield annotation
    yield from (alias.value for alias in file.find(cst.TypeAlias))
    yield from file.find(cst.TypeParameters)


def _read_before_deletion(file: PythonFile) -> Iterator[tuple[cst.Name, cst.CSTNode]]:
    """Each name that a function or lambda takes from outside, with the `del` or handler that then unbinds it."""
    for statement in file.find(cst.Del):
        scope = file.scopes.scope_of(statement)
        for deleted in file.find(cst.Name, statement):
            reads = (name for name in _closures_over(deleted, scope, file) if file.order(name) < file.order(statement))
            yield from ((name, statement) for name in reads)
    for handler in file.find(cst.ExceptHandler):
        for deleted in file.find(cst.Name, handler.name) if handler.name else ():
            yield from ((name, handler) for name in _closures_over(deleted, handler, file))


def _handled_before_deletion(file: PythonFile) -> Iterator[tuple[cst.Name, bool]]:
    """Each name that a `try` deletes and a handler reads, and whether nothing that could fail follows the `del`."""
    for block in file.find(cst.Try):
        for statement in file.find(cst.Del, block.body):
            deleted, is_last = set(file.tokens(statement)), statement is statements(block.body)[-1]
            for handler in block.handlers:
                yield from ((name, is_last) for name in file.find(cst.Name, handler) if name.value in deleted)


def _closures_over(variable: cst.Name, within: cst.CSTNode, file: PythonFile) -> Iterator[cst.Name]:
    scope = file.scopes.scope_of(variable)
    if bindings := file.scopes.bound_in(scope).get(variable.value):
        for name in file.find(cst.Name, within):
            if (
                name.value == variable.value
                and file.scopes.scope_of(name) is not scope
                and file.scopes.lookup(name.value, name) is bindings
            ):
                yield name


def _carried(file: PythonFile) -> list[Use]:
    """The lines and text of each name that a loop reads under a test and assigns further down."""
    found = []
    for loop in [*file.find(cst.For), *file.find(cst.While)]:
        for branch in file.find(cst.If, loop):
            for name in file.find(cst.Name, branch):
                if file.contains(branch.test, name) or isinstance(file.parent(name), cst.AssignTarget):
                    continue
                for node in (binding.node for binding in file.scopes.lookup(name.value, name)):
                    if (
                        isinstance(node, cst.Assign)
                        and file.contains(loop, node)
                        and file.order(node) > file.order(name)
                    ):
                        found += [(file.line(name), name.value), (file.line(node), name.value)]
    return found


USES: Fact[Uses] = Fact(_uses, Uses)
