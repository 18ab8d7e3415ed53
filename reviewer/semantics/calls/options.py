"""Options that a function takes and that a call in it leaves out, although its callee takes them too."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.calls.binding import Argument, Arguments, arguments_of
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.namesakes import is_specific
from reviewer.semantics.calls.parameters import PARAMETER_USES, Use
from reviewer.semantics.calls.reached import Reached, Target
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.names import reads, variables_in
from reviewer.semantics.history import at_base, change_behind
from reviewer.semantics.libraries.decorators import KEEP_THE_SIGNATURE
from reviewer.semantics.libraries.options import HOLD_THROUGHOUT, PROCESS_GROUP, TAKE_A_GROUP
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Written
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.outline import Parameter

_CONSTANTS = ("constant", "number", "string")
_GROUP = Parameter("group", "keyword-only", "None", None)


class Withheld(NamedTuple):
    """The caller's `own` option does not reach the `parameter` of `callee`, which is `reached` if it is first-party.

    `constant_at` is the place of a constant that is passed instead. `twins` are like calls that do pass it.
    """

    site: CallSite
    own: str
    use: Use
    callee: str
    parameter: Parameter
    reached: Reached | None
    constant_at: int | None
    twins: list[CallSite]


def withheld_in(path: str, uses: dict[str, dict[str, Use]], program: Program) -> Iterator[Withheld]:
    """Those in a file that may matter. `uses` is its `PARAMETER_USES`."""
    calls, by_function = program.tree.shared(Calls), defaultdict(list)
    for site in calls.sites(path):
        if uses.get(site.symbol):
            by_function[site.symbol].append(site)
    for symbol, sites in by_function.items():
        any_may_matter = any(
            use in ("unused", "setting") or name in HOLD_THROUGHOUT or name in PROCESS_GROUP
            for name, use in uses[symbol].items()
        )
        counts = Counter(site.term.parts[0] for site in sites)
        for site in (one for one in sites if any_may_matter or counts[one.term.parts[0]] > 1):
            arguments = arguments_of(Written(site.term, path))
            targets = () if any(one.star for one in arguments) else calls.targets(site.term, path)
            for parameter, given in _left_out(targets, arguments):
                if (own := _own_for(parameter.name, uses[symbol], arguments)) is None:
                    continue
                use, reached = uses[symbol][own], targets[0] if isinstance(targets[0], Reached) else None
                twins = [] if given else [one for one in sites if _is_twin(one, site, own, path)]
                if own.startswith("self.") and not reached and parameter is not _GROUP:
                    continue
                if use == "setting" and not (reached and not given and is_specific(own)):
                    continue
                must_hold = own in HOLD_THROUGHOUT or (parameter is _GROUP)
                if use in ("unused", "setting") or twins or (use == "handed on" and must_hold and not given):
                    callee = _name(targets[0]) or site.term.parts[0].name
                    yield Withheld(site, own, use, callee, parameter, reached, given and given.place, twins)


def is_accounted_for(own: str, call: cst.Call, function: cst.FunctionDef, file: PythonFile) -> bool:
    """Whether the value goes into the call in some form, decides whether it is made, or is discarded by name."""
    inputs = variables_in(call, file)
    local = file.scopes.bound_in(function)
    sources = (binding.node for name in inputs for binding in local.get(name, []))
    if own in inputs or any(isinstance(node, cst.Assign) and reads(own, node, file) for node in sources):
        return True
    is_deleted = any(own in file.tokens(deletion) for deletion in file.find(cst.Del, function))
    if is_deleted or reads("locals", function, file):
        return True
    return any(own in variables_in(condition.test, file) for condition in conditions(call, file))


def is_a_new_parameter(option: Withheld, program: Program) -> bool:
    """Whether the change gave the callee the parameter that is left out."""
    change = change_behind(program.tree)
    before = at_base(option.reached.callee, change) if change and option.reached else None
    if before is None or before.definition is None or before.definition.kind != "function":
        return False
    return all(one.name != option.parameter.name for one in before.definition.parameters)


def is_ignored_by_the_callee(option: Withheld, program: Program) -> bool:
    """Whether passing the option on would change nothing, as the callee has a body that never reads it."""
    reached = option.reached
    if reached is None or (body := program.bodies.of_function(reached.callee)) is None or body.is_stub:
        return False
    uses = program.tree.readable_facts(PARAMETER_USES, [reached.callee.path]).get(reached.callee.path, {})
    return uses.get(reached.definition.name, {}).get(option.parameter.name) == "unused"


def is_dictated(function: str, path: str, program: Program) -> bool:
    """Whether a function may have its parameters only because a base class or a decorator asks for them."""
    outline, (owner, _, name) = program.tree.outline(path), function.rpartition(".")
    definition, around = (outline.get(one) if outline else None for one in (function, owner))
    if definition is None or not KEEP_THE_SIGNATURE.issuperset(definition.decorators):
        return True
    if around is None or name == "__init__":
        return False
    if around.kind != "class":
        return True
    symbol = Symbol(path, around)
    foreign = (one for one in program.classes.order(symbol) if not isinstance(one, Symbol))
    # A module's `forward` takes what its author likes.
    is_hidden = any(one != Foreign("torch.nn.Module") for one in foreign)
    return is_hidden or any(program.classes.members(symbol, name, after=symbol))


def _name(target: Target) -> str:
    return target.name if isinstance(target, Reached | Foreign) and "(" not in target.name else ""


def _left_out(targets: tuple[Target, ...], arguments: Arguments) -> Iterator[tuple[Parameter, Argument | None]]:
    """The callee's parameters that get their default or a constant."""
    match targets:
        case (Reached(doubt="") as reached,) if not reached.binding.unpacks:
            for parameter in reached.parameters:
                given = reached.passed.get(parameter.name)
                if _is_constant(given) if given else parameter.default is not None:
                    yield parameter, given
        case (Foreign(name=name),) if name in TAKE_A_GROUP:
            given = next((one for one in arguments if one.keyword == _GROUP.name), None)
            if given is None or _is_constant(given):
                yield _GROUP, given
        case (_, *_):
            keywords = (one for one in arguments if one.keyword and _is_constant(one))
            yield from ((Parameter(one.keyword, "keyword-only", None, None), one) for one in keywords)


def _is_constant(argument: Argument) -> bool:
    return argument.place is not None and argument.value.kind in _CONSTANTS


def _own_for(parameter: str, uses: dict[str, Use], arguments: Arguments) -> str | None:
    """The caller's option that goes by a parameter's name, unless the call passes it somewhere."""
    names = PROCESS_GROUP if parameter in PROCESS_GROUP else (parameter, f"self.{parameter}")
    own = next((name for name in names if name in uses), None)
    if own is None or len(parameter) < 2 or own.startswith("_"):
        return None
    passed = [one.name for one in arguments]
    has_another_group = own in PROCESS_GROUP and any(name.rpartition("_")[2] in PROCESS_GROUP for name in passed)
    return None if own.removeprefix("self.") in passed or has_another_group else own


def _is_twin(other: CallSite, site: CallSite, own: str, path: str) -> bool:
    """Whether another call to the same callee passes an option, and is otherwise like this one."""
    if other.term.parts[0] != site.term.parts[0] or len(other.term.parts) <= len(site.term.parts):
        return False
    theirs, ours = (
        [(one.keyword, _is_constant(one) and one.value) for one in arguments_of(Written(call, path)) if one.name != own]
        for call in (other.term, site.term)
    )
    return theirs == ours
