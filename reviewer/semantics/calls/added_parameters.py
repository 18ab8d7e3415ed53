"""Whether a decorator lets a function take a keyword that its signature lacks."""

from reviewer.semantics.calls.decorators import effects_of
from reviewer.semantics.libraries.decorators import TAKE_NO_KEYWORDS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import words_in


def decorators_may_take(keyword: str, symbol: Symbol, program: Program) -> bool:
    """Whether one of the decorators of a function or class may do so."""
    body = program.bodies.of_function(symbol) or program.bodies.of_class(symbol)
    if body is None or (symbol.definition and symbol.definition.is_accessor):
        return False
    return any(_may_take(keyword, one, symbol.path, program) for one in body.decorators)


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
