"""Names whose truth is tested, and which of them are functions."""

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Evidence, Location
from reviewer.facts.fact import Fact
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.flow.places import place_of, uses_of
from reviewer.semantics.flow.settled import truth_tests
from reviewer.semantics.libraries.decorators import KEEP_THE_SIGNATURE, PROPERTIES
from reviewer.semantics.libraries.operands import GIVE_A_BOOL, METHODS_THAT_GIVE_A_BOOL
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Function
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term, attribute
from reviewer.semantics.words import Words
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name

_PREDICATES = {
    *GIVE_A_BOOL,
    *(f"{owner}().{name}" for owner in ("str", "pathlib.Path") for name in (*METHODS_THAT_GIVE_A_BOOL, "exists")),
}
_PLAIN_DECORATORS = KEEP_THE_SIGNATURE - PROPERTIES


class TestedName(Struct, frozen=True, array_like=True):
    """A name or attribute, written as `code`, that decides a test."""

    term: Term
    code: str
    location: Location


def tested_names_in(file: PythonFile) -> list[TestedName]:
    """Extract those that may be functions, and that their own function does not go on to call or hand over."""
    tests = set(truth_tests(file))
    found = []
    for test in sorted(tests, key=file.order):
        if type(test) in (cst.Name, cst.Attribute) and not _is_optional(test, file):
            term = term_of(test, file)
            if term.kind in ("attribute", "definition", "import") and not _is_needed(test, tests, file):
                found.append(TestedName(term, dotted_name(test) or last_name(test), file.locate(test)))
    return found


def _is_optional(test: cst.BaseExpression, file: PythonFile) -> bool:
    """A name that is bound twice, as after a failed import, may be None."""
    return type(test) is cst.Name and len(file.scopes.lookup(test.value, test)) != 1


def _is_needed(test: cst.BaseExpression, tests: set[cst.BaseExpression], file: PythonFile) -> bool:
    """Whether the test guards a use of the same thing."""
    owner = file.enclosing(test, (cst.If, cst.IfExp, cst.While, cst.Assert, cst.CompIf))
    guarded = frame_of(test, file) if isinstance(owner, cst.Assert) else owner
    place = place_of(test)
    return bool(place and guarded) and any(one not in tests for one in uses_of(place, guarded or test, file))


TESTED_NAMES: Fact[list[TestedName]] = Fact(tested_names_in, list[TestedName])


def function_named(term: Term, path: str, program: Program) -> Evidence | None:
    """The proof that a term is a function and can be nothing else."""
    if term.kind == "attribute" and not _may_be_a_function(term.text, program):
        return None
    match program.values(term, path):
        case (Foreign(name),) if name in _PREDICATES:
            return Evidence(f"`{name}` is a function that gives a bool")
        case (Function(symbol) as function,) if symbol.definition:
            is_plain = _PLAIN_DECORATORS.issuperset(symbol.definition.decorators)
            if is_plain and not _is_replaced(function, term.name, program):
                return Evidence(f"`{symbol.definition.name}` is a function", symbol.path, symbol.definition.line)
    return None


def _may_be_a_function(name: str, program: Program) -> bool:
    """This spares following the many attributes that are plain data."""
    if any(one.endswith(f".{name}") for one in _PREDICATES):
        return True
    return bool(program.tree.shared(Words).files_defining(name))


def _is_replaced(function: Function, name: str, program: Program) -> bool:
    """Whether outside code sets an attribute of a method's name, or a subclass makes it a value or a property."""
    if function.receiver is None:
        return False
    if any(name in program.bodies.summary(path).set_on_others for path in program.tree.shared(Words).files_with(name)):
        return True
    heirs = subclasses(function.receiver.symbol, program)
    terms = ((attribute(Term("self", one.definition.name), name), one.path) for one in heirs if one.definition)
    return not all(isinstance(value, Function) for term, path in terms for value in program.values(term, path))
