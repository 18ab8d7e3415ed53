"""Terms followed to values, across files."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from reviewer.semantics.classes.hierarchy import Hierarchy
from reviewer.semantics.modules import Modules, Symbol
from reviewer.semantics.values.annotations import allowed_by
from reviewer.semantics.values.bodies import Bodies
from reviewer.semantics.values.containers import is_container
from reviewer.semantics.values.kinds import (
    Answer,
    Class,
    Foreign,
    Instance,
    Module,
    Unknown,
    Value,
    Written,
    is_none,
)
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.tree import Tree

Step = Callable[["Evaluator", Term, str], Iterable[Value]]

_DEEPEST = 60
_MOST_STEPS = 4000
_MOST_VALUES = 16
_TOO_FAR = (Unknown("it has too many steps or possibilities to follow"),)


class Evaluator:
    """Get one as `Program.evaluator`. It keeps answers and ends cycles, and `steps` do the rest."""

    def __init__(self, tree: Tree, steps: Mapping[str, Step]) -> None:
        self._step_for = steps
        self.tree = tree
        self.modules = tree.shared(Modules)
        self.bodies = Bodies(tree)
        self.classes = Hierarchy(self.bodies, self.values)
        self._answers: dict[tuple[Term, str], Answer] = {}
        self._open: dict[tuple[Term, str], int] = {}
        # The shallowest open question on which the answer being worked out has leant.
        self._leant_on = _DEEPEST
        self._steps = 0

    def values(self, term: Term, path: str) -> Answer:
        """All that a term of the file at `path` may be. It is empty only for what never gives a value."""
        key = (term, path)
        if (known := self._answers.get(key)) is not None:
            return known
        if key in self._open:
            # `x = x.to(device)` adds nothing to what `x` may be.
            self._leant_on = min(self._leant_on, self._open[key])
            return ()
        depth = len(self._open)
        self._steps = self._steps + 1 if depth else 0
        if depth >= _DEEPEST or self._steps > _MOST_STEPS:
            self._leant_on = 0
            return _TOO_FAR
        outer, self._leant_on, self._open[key] = self._leant_on, _DEEPEST, depth
        try:
            found = tuple(dict.fromkeys(self._step_for.get(term.kind, _as_written)(self, term, path)))
        finally:
            del self._open[key]
        answer = found if len(found) <= _MOST_VALUES else _TOO_FAR
        # A partial answer is not kept, or results would depend on the order of the questions.
        if self._leant_on >= depth:
            self._answers[key] = answer
        self._leant_on = min(outer, self._leant_on)
        return answer

    def declared(self, annotation: Term, given: Callable[[], Iterable[Value]], path: str) -> Iterator[Value]:
        """The values of something annotated. A first-party class in the annotation outranks what it is `given`.

        Otherwise the given values say more, and the annotation stands in for those that are unknown.
        A None that it allows is always possible.
        """
        allowed = list(allowed_by(annotation, path, self.values))
        if any(isinstance(one, Instance | Class) or _has_declared_contents(one) for one in allowed):
            yield from allowed
            return
        is_vague = any(isinstance(one, Unknown) for one in allowed)
        for value in given():
            if isinstance(value, Unknown) and not is_vague:
                yield from (_with_origin(one, value.origin) for one in allowed)
            else:
                yield value
        yield from filter(is_none, allowed)

    def named(self, symbol: Symbol) -> Answer:
        """What a module, or a name at its top level, is."""
        if symbol.definition is None:
            return (Module(symbol.path),)
        variable = self.bodies.summary(symbol.path).variables.get(symbol.definition.name)
        return self.values(variable or UNKNOWN, symbol.path)


def _has_declared_contents(value: Value) -> bool:
    if not (isinstance(value, Foreign) and value.origin and is_container(value)):
        return False
    return any(part.kind in ("definition", "import") for one in value.origin.term.parts[1:] for part in one.walk())


def _with_origin(value: Value, origin: Written | None) -> Value:
    is_plain = isinstance(value, Foreign) and not is_container(value)
    return Foreign(value.name, origin, True) if isinstance(value, Foreign) and is_plain and origin else value


def _as_written(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    return [Written(term, path)]
