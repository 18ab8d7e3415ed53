"""Whether a decorator lets a function take a keyword that its signature lacks."""

from reviewer.semantics.calls.decorators import effects_of
from reviewer.semantics.libraries.decorators import TAKE_NO_KEYWORDS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import words_in


def decorators_may_take(keyword: str, function: Symbol, program: Program) -> bool:
    """Whether one of a function's decorators may do so or, for a constructor, one of its class's."""
    path, definition = function
    if definition is None or definition.is_accessor or (body := program.bodies.of_function(function)) is None:
        return False
    owner, _, name = definition.name.rpartition(".")
    classes = program.bodies.summary(path).classes.get(owner, ()) if name == "__init__" else ()
    decorators = (*body.decorators, *(one for each in classes for one in each.decorators))
    return any(_may_take(keyword, one, path, program) for one in decorators)


def _may_take(keyword: str, decorator: Term, path: str, program: Program) -> bool:
    if any(
        isinstance(one, Foreign) and one.name.startswith(TAKE_NO_KEYWORDS) for one in program.values(decorator, path)
    ):
        return False
    effects = effects_of(decorator, path, program.evaluator)
    if effects is None or any(one.text == keyword for one in decorator.walk()):
        return True
    # A wrapper that takes a keyword for itself must spell it out.
    return any(keyword in _words_of(effect.wrapper, program) for effect in effects if effect.wrapper)


def _words_of(wrapper: Symbol, program: Program) -> frozenset[str]:
    source, definition = program.tree.source(wrapper.path), wrapper.definition
    lines = source.lines[definition.line - 1 : definition.end_line] if source and definition else ()
    return words_in("\n".join(lines))
