"""Ray's way to call: `.remote(...)`, perhaps after `.options(...)`. An actor's handle counts as the object itself."""

from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Unknown, Value, Written, present
from reviewer.semantics.values.terms import Term

REFERENCE = "ray.ObjectRef()"


def owners_lacking(name: str, callee: Value, evaluator: Evaluator) -> list[Value]:
    """What an attribute of this name was read from, if no first-party definition has it."""
    read = callee.origin if isinstance(callee, Unknown) else None
    if read is None or read.term.kind != "attribute" or read.term.text != name:
        return []
    return list(present(evaluator.values(read.term.parts[0], read.path)))


def without_remote(callee: Term) -> Term:
    """`f` for `f.remote` and `f.options(...).remote`. Any other term stays as it is."""
    if callee.kind != "attribute" or callee.text != "remote":
        return callee
    owner = callee.parts[0]
    has_options = owner.kind == "call" and owner.parts[0].kind == "attribute" and owner.parts[0].text == "options"
    return owner.parts[0].parts[0] if has_options else owner


def run_remotely(callee: Value, evaluator: Evaluator, method: str = "remote") -> list[Value]:
    """The functions and classes whose `.remote` is called, with an unknown for each other owner. Empty if none is."""
    owners = owners_lacking(method, callee, evaluator)
    if not any(isinstance(one, Class | Function) for one in owners):
        return []
    return [one if isinstance(one, Class | Function) else Unknown("what is called is not known") for one in owners]


def remote_result(callee: Value, call: Written, evaluator: Evaluator) -> list[Value]:
    """What a call of `.options` or `.remote` gives. Empty for any other call."""
    return run_remotely(callee, evaluator, "options") or [
        Instance(one.symbol, one.exact) if isinstance(one, Class) else Foreign(REFERENCE, call)
        for one in run_remotely(callee, evaluator)
    ]
