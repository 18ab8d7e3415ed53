"""Whether a call that is not awaited gives a coroutine: by resolution, by history, or by how others call it."""

from functools import cache
from typing import Literal, NamedTuple

from reviewer.semantics.calls.decorators import keeps_its_result
from reviewer.semantics.calls.namesakes import Guesses, is_specific
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.classes.overrides import overrides_reached
from reviewer.semantics.history import at_base, change_behind, is_untouched, path_at_base
from reviewer.semantics.libraries.awaitables import COROUTINES
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import Fate
from reviewer.semantics.results.runs import fated, is_certain, is_replaced, run_by
from reviewer.semantics.results.shapes import gives
from reviewer.semantics.values.kinds import Coroutine, Foreign, Function, Instance, Partial, Unknown, present
from reviewer.semantics.words import Words
from reviewer.tree import Tree

Past = Literal["", "was awaited", "was not async"]


class Unawaited(NamedTuple):
    """`function` is the `async def`, unless it is a library's. `awaited_at` is the path and line of a like call."""

    name: str
    function: Symbol | None
    is_certain: bool
    past: Past = ""
    awaited_at: tuple[str, int] | None = None


class Coroutines:
    """Get one with `tree.shared(Coroutines)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._words = tree.shared(Words)
        self._namesakes = cache(self._find_namesakes)
        self._calls_named = cache(self._find_calls)

    def given_by(self, site: CallSite, fate: Fate, path: str) -> Unawaited | None:
        """The coroutine that a call gives, unless it is awaited on the spot."""
        callee = site.term.parts[0]
        values = () if fate.wait else present(self._program.values(callee, path))
        routes = [one.name.replace(".__enter__()", "") for one in values if isinstance(one, Foreign)]
        if values and len(routes) == len(values) and COROUTINES.issuperset(routes):
            return Unawaited(routes[0].replace("()", ""), None, True, self._past(site, path, []))
        if any(isinstance(one, Function | Instance | Partial) for one in values):
            return self._resolved(site, path)
        is_lost = bool(values) and all(isinstance(one, Unknown | Foreign) for one in values)
        is_named = callee.kind in ("attribute", "import", "parameter")
        return self._by_evidence(site, path, self._namesakes(callee.name)) if is_lost and is_named else None

    def _resolved(self, site: CallSite, path: str) -> Unawaited | None:
        program = self._program
        results = present(program.values(site.term, path))
        functions = [one.function.symbol for one in results if isinstance(one, Coroutine)]
        if not functions or not all(isinstance(one, Coroutine | Unknown) for one in results):
            return None
        calls = run_by(site, path, program, by_name=False)
        overrides = (one.symbol for call in calls for one in overrides_reached(call, program))
        if not calls or is_replaced(calls[0], program) or not all(gives(one, program)[0] for one in overrides):
            return None
        if len(functions) < len(results) or not all(keeps_its_result(one, program.evaluator) for one in functions):
            return self._by_evidence(site, path, functions)
        is_sure = all(is_certain(one, program) for one in calls)
        return Unawaited(calls[0].reached.name, functions[0], is_sure, self._past(site, path, functions))

    def _by_evidence(self, site: CallSite, path: str, functions: list[Symbol]) -> Unawaited | None:
        """A proxy, a decorator or a library's namesake may do the waiting, so `async def` is not enough."""
        if not functions:
            return None
        past = self._past(site, path, functions)
        awaited_at = None if past else self._habit(site, path)
        return Unawaited(site.term.parts[0].name, functions[0], False, past, awaited_at) if past or awaited_at else None

    def _past(self, site: CallSite, path: str, functions: list[Symbol]) -> Past:
        change, name = change_behind(self._tree), site.term.parts[0].name
        if change is None:
            return ""
        if is_untouched(path, site.term.line, site.end_line, change):
            pairs = [(one, before) for one in functions if (before := at_base(one, change))]
            became = any(
                not gives(before, change.base.shared(Program))[0] and _decorators(one) == _decorators(before)
                for one, before in pairs
            )
            is_meant = is_specific(name) or bool(run_by(site, path, self._program, by_name=False))
            return "was not async" if became and is_meant else ""
        old_path = path_at_base(path, change)
        old, new = (
            [
                fate.wait
                for _, one, fate in fated(paths, side)
                if (one.symbol, one.term.parts[0].name) == (site.symbol, name)
            ]
            for side, paths in ((change.base, [old_path] if old_path else []), (change.head, [path]))
        )
        return "was awaited" if "" not in old and new.count("await") < old.count("await") else ""

    def _habit(self, site: CallSite, path: str) -> tuple[str, int] | None:
        """Where the very same callee is awaited or, for a name of several words, where every other call is."""
        callee = site.term.parts[0]
        bodies = self._program.bodies.summary(path).functions.get(site.symbol, ())
        if not any(body.is_async for body in bodies):
            return None
        others = [one for one in self._calls_named(callee.name) if one[:2] != (path, site)]
        awaited = [(other, one) for other, one, fate in others if fate.wait == "await"]
        same = [(other, one) for other, one in awaited if other == path and one.term.parts[0] == callee]
        is_the_rule = all(fate.wait or (fate.way != "dropped" and not fate.demands) for _, _, fate in others)
        # An async method often wraps a library's plain one of the same name.
        is_by_name = is_the_rule and is_specific(callee.name) and site.symbol.rpartition(".")[2] != callee.name
        return next(((other, one.term.line) for other, one in (same or awaited * is_by_name)), None)

    def _find_namesakes(self, name: str) -> list[Symbol]:
        """The functions of a name, if each is an `async def` with no `yield`."""
        holding, guesses = self._words.files_defining(name), self._tree.shared(Guesses)
        if not self._tree.mentioning([f"async def {name}("], holding & self._words.files_with("async")):
            return []
        # One plain function settles it, and spares reading the rest.
        plain = self._tree.mentioning([f"  def {name}(", f"\ndef {name}("], sorted(holding))
        if any(not gives(one, self._program)[0] for path in plain for one in guesses.named_in([path], name)):
            return []
        named = guesses.named(name)
        return named if all(gives(one, self._program)[0] for one in named) else []

    def _find_calls(self, name: str) -> list[tuple[str, CallSite, Fate]]:
        calls = fated(sorted(self._words.files_with(name)), self._tree)
        return [(path, site, fate) for path, site, fate in calls if site.term.parts[0].name == name]


def _decorators(function: Symbol) -> tuple[str, ...]:
    return function.definition.decorators if function.definition else ()
