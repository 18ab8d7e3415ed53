"""Whether a call can return, wherever its callee is defined. `flow.exits` has the part that one file shows."""

from reviewer.semantics.libraries.control import METHODS_THAT_MAY_NOT_RETURN, NEVER_RETURN, NO_RETURN
from reviewer.semantics.libraries.decorators import KEEP_THE_FUNCTION
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Foreign, Function, Partial, Unknown, Value, present
from reviewer.semantics.values.terms import Term


def never_returns(callee: Term, path: str, evaluator: Evaluator) -> bool:
    """Whether everything that a callee may be raises, ends the process or goes on for ever."""
    callees = present(evaluator.values(callee, path))
    return bool(callees) and all(_never_returns(one, evaluator) for one in callees)


def may_not_return(callee: Term, path: str, evaluator: Evaluator) -> bool:
    """Whether a method of an unknown object has the name of a library's that never returns."""
    is_named_so = callee.kind == "attribute" and callee.text in METHODS_THAT_MAY_NOT_RETURN
    return is_named_so and any(isinstance(one, Unknown) for one in evaluator.values(callee, path))


def _never_returns(callee: Value, evaluator: Evaluator) -> bool:
    if isinstance(callee, Partial):
        return _never_returns(callee.callee, evaluator)
    if not isinstance(callee, Function):
        return isinstance(callee, Foreign) and callee.name in NEVER_RETURN
    body, (path, definition) = evaluator.bodies.of_function(callee.symbol), callee.symbol
    if body is None or definition is None or body.yields:
        return False
    declared = evaluator.values(body.annotation, path)
    if any(isinstance(one, Foreign) and canonical(one.name) in NO_RETURN for one in declared):
        return True
    if body.is_placeholder or not KEEP_THE_FUNCTION.issuperset(map(canonical, definition.decorators)):
        return False
    return all(end.kind in ("after", "unmatched") and not evaluator.values(end, path) for end in body.returns)
