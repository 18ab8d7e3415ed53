"""Whether a call is one of a library's that waits for the other ranks."""

from typing import Literal, NamedTuple

from reviewer.semantics.calls.callers import values_with_callers
from reviewer.semantics.distributed.ranks import conventional_name
from reviewer.semantics.libraries import collectives as known
from reviewer.semantics.libraries.results import RETURN_THEIR_MODULE
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Function, Unknown, present
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words

_TRUE = Term("constant", "True")
_OF_DRIVERS = {
    name for table in (known.DRIVER_METHODS, known.DRIVER_METHODS_IF_SHARDED) for one in table.values() for name in one
}


class Collective(NamedTuple):
    """It waits `always`, only `if sharded` is how the model is held, or `in training`, as `backward` does."""

    waits: Literal["always", "if sharded", "in training"] = "always"
    group: Term | None = None


def collective_of(call: Term, path: str, program: Program) -> Collective | None:
    """What a call is, if it is a collective itself. One that reaches first-party code is not."""
    callee = call.parts[0]
    callees = present(program.values(callee, path))
    routes = [one.name for one in callees if isinstance(one, Foreign)]
    if any(isinstance(one, Function) for one in callees) or any(_is_set(call, one) for one in known.ALONE):
        return None
    if route := next((one for one in routes if one in known.FUNCTIONS), None):
        return Collective(group=_group(call, known.FUNCTIONS[route]))
    if callee.name in known.METHODS and not any(one.startswith(known.WITHIN_A_MACHINE) for one in routes):
        is_ours = not all(isinstance(one, Foreign | Unknown) for one in callees)
        return (
            None if is_ours else Collective(group=_group(call, known.FUNCTIONS.get(f"torch.distributed.{callee.name}")))
        )
    if callee.kind != "attribute":
        return None
    if callee.name in known.LOGGING_METHODS:
        return Collective() if _is_set(call, "sync_dist") else None
    if callee.name in known.GATHER_THE_WEIGHTS:
        return _of_a_model(call, path, program)
    return _of_a_driver(callee, path, program) if callee.name in _OF_DRIVERS else None


def driver_of(owner: Term, path: str, program: Program) -> str:
    """The kind of framework object that a term is, as the keys of `DRIVER_METHODS` have it."""
    routes = (one.name for one in program.values(owner, path) if isinstance(one, Foreign))
    by_name = conventional_name(owner).rpartition("_")[2]
    return next((known.DRIVERS[route] for route in routes if route in known.DRIVERS), by_name)


def _of_a_driver(method: Term, path: str, program: Program) -> Collective | None:
    driver = driver_of(method.parts[0], path, program)
    is_its_own = method.name in known.DRIVER_METHODS.get(driver, ())
    if method.name == "backward":
        is_wrapped = is_its_own or not known.SYNCHRONISE_GRADIENTS.isdisjoint(_words(path, program))
        return Collective("in training") if is_wrapped else None
    if method.name in known.DRIVER_METHODS_IF_SHARDED.get(driver, ()):
        return Collective("if sharded")
    return Collective() if is_its_own else None


def _of_a_model(call: Term, path: str, program: Program) -> Collective | None:
    if call.argument(None, "state_dict"):
        return None
    models = values_with_callers(call.parts[0].parts[0], path, program)
    if not any(isinstance(one, Foreign) and _is_sharded(one.name) for one in models):
        return None
    return Collective("always" if known.STAY_SHARDED.isdisjoint(_words(path, program)) else "if sharded")


def _is_sharded(route: str) -> bool:
    maker, *methods = route.removesuffix("()").split("().")
    return route.endswith("()") and maker in known.SHARDING_WRAPPERS and RETURN_THEIR_MODULE.issuperset(methods)


def _group(call: Term, position: int | None) -> Term | None:
    return next(filter(None, (call.argument(position, keyword) for keyword in known.GROUP_KEYWORDS)), None)


def _is_set(call: Term, keyword: str) -> bool:
    return call.argument(None, keyword) == _TRUE


def _words(path: str, program: Program) -> frozenset[str]:
    return program.tree.shared(Words).of(path)
