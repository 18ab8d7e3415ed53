"""The abstract methods that keep a class from being built."""

from reviewer.semantics.calls.remote import without_remote
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.classes.overrides import own_name
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.flow.expected import expects, is_unreachable
from reviewer.semantics.history import at_base, change_behind
from reviewer.semantics.libraries.members import MEMBERS_OF
from reviewer.semantics.libraries.records import RECORD_DECORATORS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign
from reviewer.semantics.words import Words

_CHECKING_BASES = (Foreign("abc.ABC"), Foreign("typing.Protocol"))


def left_abstract(symbol: Symbol, program: Program) -> list[Symbol]:
    """Those that nothing earlier in its order replaces. Empty unless Python checks them, and all is in sight."""
    order = program.classes.order(symbol)
    bodies = {one: body for one in order if isinstance(one, Symbol) and (body := program.bodies.of_class(one))}
    metaclasses = (
        program.values(body.keywords["metaclass"], one.path)
        for one, body in bodies.items()
        if "metaclass" in body.keywords
    )
    if not (any(one in order for one in _CHECKING_BASES) or (Foreign("abc.ABCMeta"),) in metaclasses):
        return []
    found: list[Symbol] = []
    given: set[str] = set()
    for owner in order:
        if isinstance(owner, Foreign) and owner.name in MEMBERS_OF:
            given |= MEMBERS_OF[owner.name]
            continue
        if not isinstance(owner, Symbol) or owner not in bodies or _may_be_filled_in(owner):
            break
        own = {name: [one for one in writes if not one.method] for name, writes in bodies[owner].members.items()}
        for name, writes in own.items():
            methods = [program.bodies.symbol(owner.path, one.value.text, one.value.line) for one in writes]
            if methods and name not in given and all(one and _is_abstract(one) for one in methods):
                found += filter(None, methods[:1])
        given.update(name for name, writes in own.items() if writes)
    return [] if any("__init_subclass__" in body.members for body in bodies.values()) else found


def built_at(symbol: Symbol, program: Program) -> tuple[str, int] | None:
    """The path and line of a call that builds just this class, and does not expect to fail."""
    tree, name = program.tree, own_name(symbol)
    for path, sites in tree.readable_facts(CALLS, sorted(tree.shared(Words).files_with(name))).items():
        for site in sites:
            callee = without_remote(site.term.parts[0])
            if callee.name != name or program.values(callee, path) != (Class(symbol),):
                continue
            file = None if tree.mentioning(["__abstractmethods__"], [path]) else tree.python(path)
            if file is None or is_never_run(path, tree) or is_unreachable(site.node_in(file), file):
                continue
            if not expects(site.node_in(file), ["TypeError", "Exception"], file):
                return path, site.term.line
    return None


def was_complete(symbol: Symbol, lacking: list[Symbol], program: Program) -> bool:
    """Whether the change gave a base an abstract method, or took one from a class that nothing derives from."""
    change = change_behind(program.tree)
    before = at_base(symbol, change) if change else None
    body = program.bodies.of_class(symbol)
    if not change or not before or not body or left_abstract(before, change.base.shared(Program)):
        return False
    is_inherited = not any(own_name(one) in body.members for one in lacking)
    return is_inherited and not subclasses(symbol, program)


def _may_be_filled_in(owner: Symbol) -> bool:
    decorators = owner.definition.decorators if owner.definition else ()
    return not all(one in RECORD_DECORATORS or one in ("ray.remote", "typing.runtime_checkable") for one in decorators)


def _is_abstract(method: Symbol) -> bool:
    return bool(method.definition and any(one.startswith("abc.abstract") for one in method.definition.decorators))
