"""Whether an expression's class follows from how its value is made, with no annotation to take on trust."""

from reviewer.semantics.calls.decorators import effects_of
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.libraries.standard import GIVE_ONE_TYPE, METHODS_THAT_GIVE_ONE_TYPE, READ_THE_ENVIRONMENT
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Function, Module
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term

_LITERALS = ("string", "f-string", "number", "constant", "display", "comprehension", "lambda")
_DEEPEST = 12


def is_evident(term: Term, path: str, program: Program) -> bool:
    """Whether it is a literal, a result of Python's own library, a module, a function or a plain class's object."""
    made = _behind(term, path, program)
    match program.values(made.parts[0] if made.kind == "call" else made, path):
        case (Class(symbol, exact=True),) if made.kind == "call":
            return _is_plain(symbol, program)
        case (Module(),) if made.kind == "import":
            return True
        case (Foreign(origin=None),) if made.kind == "import":
            return True
    function = function_behind(term, path, program)
    return bool(function and function.receiver is None) or _is_pythons(term, path, program, 0)


def function_behind(term: Term, path: str, program: Program) -> Function | None:
    """The one function or method that it names, if no decorator, subclass or assignment puts another in its place."""
    made = _behind(term, path, program)
    match program.values(made, path) if made.kind in ("definition", "import", "attribute") else ():
        case (Function(symbol, receiver) as function,) if body := program.bodies.of_function(symbol):
            family = subclasses(receiver.symbol, program) if receiver and not receiver.exact else ()
            is_replaced = any(one and made.name in one.members for one in map(program.bodies.of_class, family))
            is_set = any(made.name in program.bodies.summary(one).set_on_others for one in (path, symbol.path))
            is_wrapped = not all(effects_of(one, symbol.path, program.evaluator) for one in body.decorators)
            return None if is_replaced or is_set or is_wrapped or (receiver and body.is_stub) else function
    return None


def _behind(term: Term, path: str, program: Program) -> Term:
    """What a variable with one assignment holds."""
    for _ in range(_DEEPEST):
        if term.kind not in ("variable", "filled"):
            return term
        term = term.parts[0] if term.parts else program.bodies.bound_to(term, path)
    return UNKNOWN


def _is_pythons(term: Term, path: str, program: Program, depth: int) -> bool:
    def are(*parts: Term) -> bool:
        return depth < _DEEPEST and all(_is_pythons(one, path, program, depth + 1) for one in parts)

    term = _behind(term, path, program)
    if term.kind in ("operation", "entered"):
        return term.text not in ("and", "or") and are(*term.parts)
    if term.kind == "subscript":
        return _library_name(term.parts[0], path, program) == "os.environ"
    if term.kind != "call":
        return term.kind in _LITERALS and term != NONE
    callee = term.parts[0]
    if (name := _library_name(callee, path, program)) in READ_THE_ENVIRONMENT:
        return are(*term.parts[2:])
    return name in GIVE_ONE_TYPE or (
        callee.kind == "attribute" and callee.text in METHODS_THAT_GIVE_ONE_TYPE and are(callee.parts[0])
    )


def _library_name(term: Term, path: str, program: Program) -> str:
    match program.values(term, path):
        case (Foreign(name, origin=None),):
            return name
    return ""


def _is_plain(symbol: Symbol, program: Program) -> bool:
    """Whether all that a class's objects can do is written in its own body and its bases'."""
    order = [one for one in program.classes.order(symbol) if one not in (Foreign("object"), Foreign("abc.ABC"))]
    bodies = [program.bodies.of_class(one) if isinstance(one, Symbol) else None for one in order]
    return all(
        body
        and not body.keywords
        and "__new__" not in body.members
        and all((one.parts[0] if one.kind == "call" else one).name == "dataclass" for one in body.decorators)
        for body in bodies
    )
