"""Positional arguments whose names say that they were meant for other parameters."""

from typing import NamedTuple

from reviewer.semantics.calls.binding import Argument, by_position
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.libraries.collectives import UNDONE_BY_A_SWAP
from reviewer.semantics.program import Program
from reviewer.syntax.python.outline import Parameter

_SHORTEST_STEM = 5


class Stray(NamedTuple):
    """An argument that has `landed` on one parameter, while its `home` is another."""

    argument: Argument
    landed: Parameter
    home: str


def strays_in(reached: Reached) -> list[Stray]:
    """The arguments that are named after another parameter, where that is no coincidence."""
    placed = _placed(reached)
    homes = {_plain(one.name): one.name for one in reached.parameters if "*" not in one.kind}
    strays = [
        Stray(given, landed, homes[name])
        for landed, given in placed
        if (name := _plain(given.name)) in homes and name != _plain(landed.name)
    ]
    # A letter names a role, as in `dot(b, a)`, and roles change from call to call.
    if all(len(_plain(one.home)) == 1 for one in strays):
        return _on_a_flag(placed, reached)
    # Where its own parameter gets some unrelated value, as in `Linear(hidden_size, 4 * hidden_size)`, the
    # name is a coincidence. It is not when that value is astray too.
    taken, wanted = {one.landed.name for one in strays}, {one.home for one in strays}
    vacant = set() if reached.binding.unpacks else wanted - reached.passed.keys()
    names = [_plain(one.name) for one in reached.arguments]
    is_passed_twice = any(names.count(_plain(home)) > 1 for home in wanted)
    if len(strays) > 1 and len(wanted & reached.passed.keys() - taken) <= 1 and not is_passed_twice:
        found = strays if taken & wanted or vacant else []
    else:
        found = [one for one in strays if one.home in vacant and len(_plain(one.home)) > 1]
    return found or _on_a_flag(placed, reached)


def is_exchange(strays: list[Stray]) -> bool:
    """Whether the arguments have only taken each other's places."""
    return bool(strays) and sorted(one.home for one in strays) == sorted(one.landed.name for one in strays)


def are_declared_alike(stray: Stray, reached: Reached) -> bool:
    """Whether the two parameters could take each other's values, going by their annotations and defaults."""
    home = next(one for one in reached.declared if one.name == stray.home)
    return (home.annotation, home.default is None) == (stray.landed.annotation, stray.landed.default is None)


def differ_by_a_letter(stray: Stray) -> bool:
    """Whether the two parameters are told apart only by words of one letter, as `block_n` and `block_k` are."""
    return all(len(word) == 1 for word in set(words_of(stray.landed.name)) ^ set(words_of(stray.home)))


def is_named_in_part(stray: Stray) -> bool:
    """Whether the argument's name is short for the parameter that it fills, as `model` is for `model_name`."""
    return set(words_of(stray.home)) < set(words_of(stray.landed.name))


def is_the_way_back(strays: list[Stray], reached: Reached, program: Program) -> bool:
    """Whether the callee hands the exchanged parameters to a collective that such an exchange reverses."""
    path, homes = reached.callee.path, {one.home for one in strays}
    sites = program.tree.facts(CALLS, [path]).get(path, ()) if is_exchange(strays) else ()
    calls = (one.term for one in sites if one.symbol == reached.definition.name)
    return any(
        call.parts[0].name in UNDONE_BY_A_SWAP and homes <= {part.name for part in call.walk()} for call in calls
    )


def is_an_alias(stray: Stray, reached: Reached, program: Program) -> bool:
    """Whether the callee gives the parameter that was filled the value of the other, as after a renaming."""
    body, bindings = program.bodies.of_function(reached.callee), program.bodies.summary(reached.callee.path).bindings
    home = body.parameters.get(stray.home) if body else None
    values = (value for key, value in bindings.items() if key.partition(":")[2] == stray.landed.name)
    return any(home in (one.parts if one.kind == "either" or one.text == "or" else [one]) for one in values)


def _placed(reached: Reached) -> list[tuple[Parameter, Argument]]:
    pairs = ((one, reached.passed.get(one.name)) for one in by_position(reached.declared))
    return [(one, given) for one, given in pairs if given and given.place is not None and not given.keyword]


def _on_a_flag(placed: list[tuple[Parameter, Argument]], reached: Reached) -> list[Stray]:
    """An argument that lands on a boolean while its name resembles a neighbour's that gets something else."""
    slots = by_position(reached.declared)
    for landed, given in placed:
        if _is_flag(landed) and given.name and not _resemble(given.name, landed.name):
            position = slots.index(landed)
            for other in slots[max(position - 1, 0) : position + 2]:
                filled = reached.passed.get(other.name)
                fits = not _is_flag(other) and _resemble(given.name, other.name)
                if fits and not (filled and _resemble(filled.name, other.name)):
                    return [Stray(given, landed, other.name)]
    return []


def _is_flag(parameter: Parameter) -> bool:
    return parameter.annotation == "bool" or parameter.default in ("True", "False")


def _plain(name: str) -> str:
    return name.strip("_").lower()


def _resemble(one: str, other: str) -> bool:
    stems = [{word[:_SHORTEST_STEM] for word in words_of(name) if len(word) >= _SHORTEST_STEM} for name in (one, other)]
    return _plain(one) == _plain(other) or bool(stems[0] & stems[1])
