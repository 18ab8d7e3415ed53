from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Finding, Fix, PythonFile, Severity
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.binding import by_position, name_of
from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.namesakes import Guesses
from reviewer.semantics.calls.positions import (
    Stray,
    are_declared_alike,
    differ_by_a_letter,
    is_an_alias,
    is_exchange,
    is_named_in_part,
    is_the_way_back,
    strays_in,
)
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY


class ArgumentOrder(ProgramRule):
    """A positional argument lands on one parameter while the callee has another of its name.

    Two arguments were swapped, or the signature gained or lost a parameter and the rest moved along. Python
    accepts the call, so the wrong value is used in silence. Callees are followed as for `call-signature`, and where
    one is not certain, only arguments that have taken each other's places are reported.

    A warning when arguments take each other's places, when one stops short of its own optional parameter, and
    when one that is named like another parameter lands on a boolean flag. Only suspected when its own is left at the
    default and it fills a required parameter or one with a longer form of its name, and where a swap may be a
    transposition: in an autograd function's `backward`, between the two sides of an all-to-all, or between names such
    as `block_n` and `block_k`. The fix for a swap puts the arguments in order.

    Left alone: one-letter names, a value that is passed in both places, a parameter that the callee treats as another
    name for the one filled, a call that raises anyway, and tests. So are parameters that are declared alike, where a
    function calls itself or makes the call both ways round.
    """

    id = "argument-order"
    needs_a_run = True
    severity = Severity.WARNING
    question = "Is the argument meant for the parameter that it lands on, as in a deliberate swap or transpose?"
    facts = [CALLS, SUMMARY]
    checks_tests = False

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

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, sites in program.tree.facts(CALLS, paths).items():
            for site in sites:
                found = _misordered(site, path, program)
                is_wrong = found and not _is_deliberate(*found, sites) and not is_never_run(path, program.tree)
                if found and is_wrong and (file := program.tree.python(path)):
                    yield self._report(*found, file, program)

    def _report(self, call: BoundCall, strays: list[Stray], file: PythonFile, program: Program) -> Finding:
        node, reached, (argument, landed, home) = call.site.node_in(file), call.reached, strays[0]
        values = [_value(one, node, call.site) for one in strays]
        may_be_transposed = all(map(differ_by_a_letter, strays)) or call.site.symbol.endswith(".backward")
        may_be_transposed = may_be_transposed or is_the_way_back(strays, reached, program)
        may_be_meant = len(strays) == 1 and (landed.default is None or is_named_in_part(strays[0]))
        signature = ", ".join(one.name for one in by_position(reached.parameters))
        return self.finding(
            file.locate(node.func, through=node),
            f"{quoted(values[0], file) if values[0] else f'`{argument.name}`'} is passed as `{landed.name}`, "
            f"not as `{home}`. Put the arguments in the callee's order, or pass them by keyword.",
            suspected=may_be_meant or may_be_transposed,
            evidence=[reached.evidence(f"`{reached.name}` takes `({signature})`")],
            fix=self._reordered(strays, [one for one in values if one], file),
        )

    def _reordered(self, strays: list[Stray], values: list[cst.BaseExpression], file: PythonFile) -> Fix | None:
        if not is_exchange(strays) or len(values) < len(strays):
            return None
        meant_for = {one.home: value for one, value in zip(strays, values, strict=True)}
        start = end = min(file.span(one)[0] for one in values)
        code = ""
        for stray, value in sorted(zip(strays, values, strict=True), key=lambda pair: file.span(pair[1])):
            code += file.text[end : file.span(value)[0]] + file.code(meant_for[stray.landed.name])
            end = file.span(value)[1]
        return self.fix("Put the arguments in the callee's order", file.edit(start, end, code))


def _misordered(site: CallSite, path: str, program: Program) -> tuple[BoundCall, list[Stray]] | None:
    """A call whose arguments are astray in every first-party definition that can take it."""
    if not any(name_of(one) or one.text == "args" or one.kind == "display" for one in site.term.parts[1:]):
        return None
    targets = program.tree.shared(Guesses).targets(site.term, path)
    reached = [one for one in targets if isinstance(one, Reached) and not one.binding.misfit]
    if not reached or not all(verdicts := [strays_in(one) for one in reached]):
        return None
    first, strays = reached[0], verdicts[0]
    is_sure = len(reached) == len(targets) and not first.doubt and not is_an_alias(strays[0], first, program)
    return (BoundCall(path, site, first), strays) if is_sure or all(map(is_exchange, verdicts)) else None


def _value(stray: Stray, node: cst.Call, site: CallSite) -> cst.BaseExpression | None:
    """An argument as it is written, unless it is packed with others, as a thread's are."""
    place = stray.argument.place
    return node.args[place].value if place is not None and site.term.parts[place + 1] == stray.argument.value else None


def _is_deliberate(call: BoundCall, strays: list[Stray], sites: list[CallSite]) -> bool:
    """A function that calls itself, or makes the same call both ways round, with values that can change places."""
    site = call.site
    if not all(are_declared_alike(one, call.reached) for one in strays):
        return False
    if (call.path, site.symbol) == (call.reached.callee.path, call.reached.definition.name):
        return True
    alike = (one for one in sites if one.symbol == site.symbol and one.term.parts[0] == site.term.parts[0])
    own, *others = ([name_of(given) for given in one.term.positional] for one in (site, *alike))
    return any(other != own and sorted(other) == sorted(own) for other in others)
