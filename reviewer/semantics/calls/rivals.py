"""Reasons to think that a call runs something other than the definition to which it was followed."""

from collections.abc import Iterator

from reviewer.repo.roles import is_test
from reviewer.semantics.calls.callees import BoundCall, Calls
from reviewer.semantics.calls.objects import call_method, construct
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.classes.members import Members
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Instance
from reviewer.semantics.values.terms import Term

_PATCHING = ("patch", "object", "setattr")
_MOST_LOCALS = 4


def fits_in_a_subclass(call: BoundCall, program: Program) -> bool:
    """Whether the receiver may be of a subclass that takes the call, or that gives an attribute another value."""
    reached, callee = call.reached, call.site.term.parts[0]
    receiver, name = reached.receiver, reached.definition.name.rpartition(".")[2]
    is_super = callee.kind == "attribute" and callee.parts[0].kind == "super"
    for symbol in subclasses(receiver.symbol, program) if receiver and not receiver.exact else ():
        if reached.definition.kind == "class" or (name == "__init__" and callee.name != name):
            targets = construct(Class(symbol), reached.written, program.evaluator)
        else:
            after = receiver.symbol if receiver and is_super else None
            other = Class(symbol) if isinstance(receiver, Class) else Instance(symbol)
            targets = call_method(other, name, reached.written, program.evaluator, after)
        if any(not isinstance(one, Reached) or not one.binding.misfit for one in targets):
            return True
    return any(_is_set_by_a_subclass(one, call.path, program) for one in _steps(callee) if one.name != name)


def is_built_by_an_override(call: BoundCall, program: Program) -> bool:
    """Whether a base sets the attribute from one of its methods, which the caller's class has replaced."""
    reads = (one for one in _steps(call.site.term.parts[0]) if one.kind == "attribute" and one.parts[0].kind == "self")
    members = program.classes.members
    return any(
        next(iter(members(owner.symbol, method)), None) != next(iter(members(member.owner, method)), None)
        for read in reads
        for owner in program.values(read.parts[0], call.path)
        if isinstance(owner, Instance)
        for member in members(owner.symbol, read.text)
        for write in member.writes
        for method in _methods_behind(write.value, member.owner.path, program)
    )


def is_a_swapped_part(call: BoundCall, program: Program) -> bool:
    """Whether another object's part is called, and code outside that object puts something else in its place."""
    callee, receiver = _bound(call.site.term.parts[0], call.path, program), call.reached.receiver
    if callee.kind != "attribute" or callee.parts[0].kind == "self" or not isinstance(receiver, Instance):
        return False
    is_a_part = not call.reached.definition.name.endswith(f".{callee.text}")
    return is_a_part and bool(program.tree.shared(Members).set_outside((), callee.text, call.path))


def is_of_a_protocol(call: BoundCall, program: Program) -> bool:
    """Whether the receiver is known only by a protocol, whose classes need not derive from it."""
    receiver = call.reached.receiver
    return bool(receiver and Foreign("typing.Protocol") in program.classes.bases(receiver.symbol))


def is_overridden(reached: Reached, program: Program) -> bool:
    """Whether the receiver may be of a subclass that has a method of its own by this name."""
    receiver, name = reached.receiver, reached.definition.name.rpartition(".")[2]
    family = subclasses(receiver.symbol, program) if receiver and not receiver.exact else ()
    return any(body and name in body.members for body in map(program.bodies.of_class, family))


def may_be_a_namesake(call: BoundCall, program: Program) -> bool:
    """Whether an import may find another module of the same name."""
    top_level = call.reached.name.partition(".")[0]
    return program.tree.shared(Imports).may_mean_a_namesake(call.reached.callee.path, top_level, call.path)


def is_imported_by_a_guess(call: BoundCall, program: Program) -> bool:
    """Whether an installed package may be what the callee is imported from."""
    *_, root = _steps(call.site.term.parts[0])
    if root.kind != "import" or root.text.startswith(".") or not program.modules.resolve(root.text, call.path):
        return False
    return not program.modules.is_ours(root.text, call.path)


def is_reassigned(call: BoundCall, program: Program) -> bool:
    """Whether the caller's file or the callee's sets, from outside, an attribute of the name that is called."""
    callee = call.site.term.parts[0]
    names = {call.reached.definition.name.rpartition(".")[2], callee.text if callee.kind == "attribute" else ""}
    paths = (call.path, call.reached.callee.path)
    return any(names & program.bodies.summary(path).set_on_others for path in paths)


def rests_on_an_annotation(call: BoundCall) -> bool:
    """Whether an object is called that is only declared to be of its class. Any module may be passed for another."""
    receiver, name = call.reached.receiver, call.reached.definition.name.rpartition(".")[2]
    callee = call.site.term.parts[0]
    is_named = callee.kind == "self" or name in (one.name for one in call.site.term.walk())
    return isinstance(receiver, Instance) and not receiver.exact and name in ("forward", "__call__") and not is_named


def is_patched(call: BoundCall, program: Program) -> bool:
    """Whether a test puts something in the callee's place, or the callee is a method of a test's stand-in."""
    owner, _, name = call.reached.name.rpartition(".")
    if owner and is_test(call.reached.callee.path):
        return True
    if not is_test(call.path):
        return False
    calls = (site.term for site in program.tree.shared(Calls).sites(call.path) if site.term.parts[0].name in _PATCHING)
    patched = {one.text.rpartition(".")[2] for term in calls for one in term.positional[:2] if one.kind == "string"}
    return name in patched or name in program.bodies.summary(call.path).set_on_others


def _steps(callee: Term) -> Iterator[Term]:
    """`a.b[0].c`, `a.b[0]`, `a.b` and `a`."""
    yield callee
    if callee.kind in ("attribute", "subscript", "call"):
        yield from _steps(callee.parts[0])


def _is_set_by_a_subclass(read: Term, path: str, program: Program) -> bool:
    if read.kind != "attribute" or read.parts[0].kind not in ("self", "cls"):
        return False
    owners = (one.symbol for one in program.values(read.parts[0], path) if isinstance(one, Class | Instance))
    bodies = (program.bodies.of_class(one) for owner in owners for one in subclasses(owner, program))
    return any(body and read.text in body.members for body in bodies)


def _methods_behind(term: Term, path: str, program: Program, steps: int = _MOST_LOCALS) -> Iterator[str]:
    """The object's own methods whose results a value is, if need be through locals and further calls."""
    for step in (one for option in (term.parts if term.kind == "either" else [term]) for one in _steps(option)):
        if step.kind == "variable" and steps:
            yield from _methods_behind(_bound(step, path, program), path, program, steps - 1)
        elif step.kind == "call" and step.parts[0].kind == "attribute" and step.parts[0].parts[0].kind == "self":
            yield step.parts[0].text


def _bound(term: Term, path: str, program: Program) -> Term:
    return program.bodies.bound_to(term, path) if term.kind == "variable" else term
