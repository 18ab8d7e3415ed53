"""The methods that take another's place, and whether a subclass still runs the code that calls them."""

from collections.abc import Iterator

from reviewer.repo.roles import is_test
from reviewer.semantics.calls.callees import BoundCall, Calls
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Function, Instance
from reviewer.semantics.values.terms import Term


def own_name(symbol: Symbol) -> str:
    """The last part of a definition's name."""
    return symbol.definition.name.rpartition(".")[2] if symbol.definition else ""


def overrides_reached(call: BoundCall, program: Program) -> Iterator[Function]:
    """What a call runs in place of its callee when the receiver is of a subclass. A test's classes serve only tests."""
    receiver, callee, name = call.reached.receiver, call.site.term.parts[0], own_name(call.reached.callee)
    if receiver is None or receiver.exact or (callee.kind == "attribute" and callee.parts[0].kind == "super"):
        return
    seen = {call.reached.callee}
    for heir in subclasses(receiver.symbol, program):
        method = next(program.classes.methods(heir, name), None)
        if method is None or method in seen or receiver.symbol not in program.classes.order(heir):
            continue
        if (is_test(call.path) or not is_test(heir.path)) and is_made_by(heir, call, program):
            seen.add(method)
            yield Function(method, Class(heir) if isinstance(receiver, Class) else Instance(heir, exact=True))


def is_picked_by_name(call: BoundCall, program: Program) -> bool:
    """Whether a call's receiver came from a factory that was given a string, and so is of one subclass, not any."""
    owner = _owner(call)
    made = program.bodies.summary(call.path).bindings.get(owner.text, owner) if owner.kind == "variable" else owner
    return made.kind == "call" and any(one.kind == "string" for one in made.positional[:1])


def is_made_by(heir: Symbol, call: BoundCall, program: Program) -> bool:
    """Whether a subclass can come to a call on `self`. It cannot if it overrides each method that leads there."""
    if not is_on_self(call):
        return True
    owner = _owner(call)
    method = call.site.symbol.removeprefix(f"{owner.text}.").partition(".")[0]
    return _runs(heir, (call.path, owner.text, method), set(), program)


def is_on_self(call: BoundCall) -> bool:
    """Whether a method makes a call on its own object or class."""
    return _owner(call).kind in ("self", "cls")


def _owner(call: BoundCall) -> Term:
    callee = call.site.term.parts[0]
    return callee.parts[0] if callee.kind == "attribute" else callee


def _runs(heir: Symbol, method: tuple[str, str, str], seen: set[tuple[str, str, str]], program: Program) -> bool:
    """`method` is a path, a class and a name."""
    path, owner, name = method
    seen.add(method)
    uses = list(_calls_within(heir, name, program))
    for member in program.classes.members(heir, name):
        holder = (member.owner.path, member.owner.definition.name if member.owner.definition else "")
        if holder == (path, owner):
            break
        if not any(caller[:2] == holder and through.kind != "self" for caller, through in uses):
            return False
    callers = {caller for caller, _ in uses if caller[2] != name}
    return not callers or any(_runs(heir, one, seen, program) for one in sorted(callers) if one not in seen)


def _calls_within(heir: Symbol, name: str, program: Program) -> Iterator[tuple[tuple[str, str, str], Term]]:
    """The methods in a class's order that call a name on themselves or on a base, each with what it is called on."""
    for one in program.classes.order(heir):
        if isinstance(one, Symbol) and one.definition:
            prefix = f"{one.definition.name}."
            for site in program.tree.shared(Calls).sites(one.path):
                callee = site.term.parts[0]
                is_named = callee.kind == "attribute" and callee.text == name and site.symbol.startswith(prefix)
                if is_named and callee.parts[0].kind in ("self", "cls", "super", "import", "definition"):
                    caller = site.symbol.removeprefix(prefix).partition(".")[0]
                    yield (one.path, one.definition.name, caller), callee.parts[0]
