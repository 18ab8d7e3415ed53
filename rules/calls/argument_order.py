from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, Fix, PythonFile, Severity
from reviewer.semantics.flow.names import quoted, words_of
from reviewer.syntax.python.outline import Parameter

from .binding import BoundCall
from .call_rule import CallRule

_SHORTEST_STEM = 5
_DIRECTIONS = ({"input", "output"}, {"send", "recv"}, {"scatter", "gather"})


class ArgumentOrder(CallRule):
    """A positional argument lands on one parameter while the callee has another of its name.

    Two arguments were swapped, or the signature gained or lost a parameter and the rest moved along. Python
    accepts the call, so the wrong value is used in silence. Callees are followed across files, through
    `self`, `super()`, annotated variables, dataclasses, a module's `forward` and an autograd function's `apply`.
    A review also checks the unchanged callers of a changed function.

    A warning when arguments take each other's places, when one stops short of its own optional parameter, and
    when one that is named like another parameter lands on a boolean flag. Only suspected when it fills a required
    parameter and its own is left at the default, and when a swap such as `send` for `recv` may run an exchange
    backwards. The fix for a swap puts the arguments in order.

    Left alone: one-letter names, a value that is passed in both places, a function that calls itself or makes the
    call both ways round, and tests.
    """

    id = "argument-order"
    severity = Severity.WARNING
    question = "Is the argument meant for the parameter that it lands on, as in a deliberate swap or transpose?"

    flags = [
        """
        def resize(image, height, width): ...

        def thumbnail(image, height, width):
            return resize(image, width, height)
        """
    ]
    allows = [
        """
        def resize(image, height, width): ...

        def square(image, width):
            return resize(image, width, width)
        """
    ]

    def doubts(self, bound: BoundCall) -> bool:
        return bool(_misplaced(bound) or _on_a_flag(bound)) and not _is_deliberate(bound)

    def examine(self, bound: BoundCall, call: cst.Call, file: PythonFile) -> Iterator[Finding]:
        misplaced = _misplaced(bound) or _on_a_flag(bound)
        position, home = next(iter(misplaced.items()))
        landed = bound.callee.positional[position]
        signature = ", ".join(one.name for one in bound.callee.positional)
        yield self.finding(
            file.locate(call.func, through=call),
            f"{quoted(call.args[position].value, file)} is passed as `{landed.name}`, not as `{home}`. "
            "Put the arguments in the callee's order, or pass them by keyword.",
            suspected=(len(misplaced) == 1 and landed.default is None) or _may_run_backwards(landed.name, home),
            evidence=[bound.about_callee(f"`{bound.callee.name}` takes `({signature})`")],
            fix=self._reordered(bound, misplaced, call, file),
        )

    def _reordered(self, bound: BoundCall, misplaced: dict[int, str], call: cst.Call, file: PythonFile) -> Fix | None:
        sources = {home: position for position, home in misplaced.items()}
        names = [one.name for one in bound.callee.positional]
        if sources.keys() != {names[position] for position in misplaced}:
            return None
        start = end = file.span(call.args[min(misplaced)].value)[0]
        code = ""
        for position in misplaced:
            before, after = file.span(call.args[position].value)
            code += file.text[end:before] + file.code(call.args[sources[names[position]]].value)
            end = after
        return self.fix("Put the arguments in the callee's order", file.edit(start, end, code))


def _plain(name: str) -> str:
    return name.strip("_").lower()


def _misplaced(bound: BoundCall) -> dict[int, str]:
    """For each position whose argument is named after another parameter, that parameter."""
    homes = {_plain(one.name): one.name for one in bound.callee.parameters if one.kind not in ("*", "**")}
    strays = {
        position: homes[name]
        for position, (landed, given) in enumerate(zip(bound.callee.positional, bound.call.positional, strict=False))
        if len(name := _plain(given.name)) > 1 and name in homes and name != _plain(landed.name)
    }
    # Where its own parameter gets some unrelated value, as in `Linear(hidden_size, 4 * hidden_size)`, the
    # name is a coincidence. It is not when that value is astray too.
    taken = {bound.callee.positional[position].name for position in strays}
    vacant = {home for home in strays.values() if home not in bound.passed and not bound.call.unpacks}
    rightly_filled = {home for home in strays.values() if home in bound.passed and home not in taken}
    if len(strays) > 1 and len(rightly_filled) <= 1 and not _passed_twice(bound, strays):
        return strays if taken & set(strays.values()) or vacant else {}
    return {position: home for position, home in strays.items() if home in vacant}


def _passed_twice(bound: BoundCall, strays: dict[int, str]) -> bool:
    names = [_plain(given.name) for given in bound.call.arguments]
    return any(names.count(_plain(home)) > 1 for home in strays.values())


def _on_a_flag(bound: BoundCall) -> dict[int, str]:
    """An argument that lands on a boolean while its name resembles a parameter that gets something else."""
    for position, (landed, given) in enumerate(zip(bound.callee.positional, bound.call.positional, strict=False)):
        if _is_flag(landed) and given.name and not _resemble(given.name, landed.name):
            for other in bound.callee.positional[max(position - 1, 0) : position + 2]:
                filled = bound.passed.get(other.name)
                fits = not _is_flag(other) and _resemble(given.name, other.name)
                if fits and not (filled and _resemble(filled.name, other.name)):
                    return {position: other.name}
    return {}


def _is_flag(parameter: Parameter) -> bool:
    return parameter.annotation == "bool" or parameter.default in ("True", "False")


def _resemble(one: str, other: str) -> bool:
    stems = [{word[:_SHORTEST_STEM] for word in words_of(name) if len(word) >= _SHORTEST_STEM} for name in (one, other)]
    return _plain(one) == _plain(other) or bool(stems[0] & stems[1])


def _may_run_backwards(one: str, other: str) -> bool:
    return set(words_of(one)) ^ set(words_of(other)) in _DIRECTIONS


def _is_deliberate(bound: BoundCall) -> bool:
    """A function that calls itself, is the reverse of its callee, or makes the same call both ways round."""
    if bound.caller.name == bound.callee.definition.name and bound.path == bound.callee.path:
        return True
    if {"backward", "inverse", "reverse", "transpose", "swap", "flip"} & set(words_of(bound.caller.name)):
        return True
    names = [given.name for given in bound.call.positional]
    others = ([given.name for given in one.positional] for one in bound.caller.calls if one.callee == bound.call.callee)
    return any(other != names and sorted(other) == sorted(names) for other in others)
