from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec.structs import replace

from reviewer import Evidence, Finding, PythonFile, Severity, dotted_name
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.namesakes import is_specific
from reviewer.semantics.calls.options import (
    Withheld,
    is_a_new_parameter,
    is_accounted_for,
    is_dictated,
    is_ignored_by_the_callee,
    withheld_in,
)
from reviewer.semantics.calls.parameters import PARAMETER_USES
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.flow.branches import conditions, exclusive
from reviewer.semantics.flow.names import attribute_writes, quoted
from reviewer.semantics.libraries.options import HOLD_THROUGHOUT, PROCESS_GROUP
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.syntax.python.keywords import add_keyword


class ArgumentNotForwarded(ProgramRule):
    """A function takes an option that its callee takes too, and does not pass it on.

    The caller's setting is ignored, and the callee runs with its default or with a constant. This includes a
    process group that does not reach a `torch.distributed` collective.

    A warning when the function never uses the parameter, and either leaves a first-party callee's parameter of that
    name, which has several words, at its default, or passes a constant other than None in its place. So it is for an
    unused option that has to hold throughout, as `seed`, `trust_remote_code` and a process group do, and for one that a
    function drops when it calls itself.

    Otherwise it is suspected: when a base class or a decorator dictates the parameter, when the class stores the option
    and never reads it, when a like call in another branch passes it, when the function hands it to other calls, or
    in an audit when the callee does not use it either.
    A local such as `top_k = config.top_k` that only goes to other calls counts too, and is a warning if the change gave
    the callee that parameter.

    Left alone: one-letter names, calls with `*args` or `**kwargs`, a value that goes into the call in another form,
    a call that stands under a test of that value, and tests.
    """

    id = "argument-not-forwarded"
    needs_a_run = True
    severity = Severity.WARNING
    question = "Should the caller's value reach this callee, or is the default or constant meant here?"
    facts = [CALLS, PARAMETER_USES, SUMMARY]
    checks_tests = False

    flags = [
        """
        def tokenize(text, max_length=512): ...

        def encode(text, max_length=512):
            return tokenize(text)
        """
    ]
    allows = [
        """
        def tokenize(text, max_length=512): ...

        def encode(text, max_length=512):
            return tokenize(text, max_length=max_length)
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, uses in program.tree.facts(PARAMETER_USES, paths).items():
            options = list(withheld_in(path, uses, program))
            if options and not is_never_run(path, program.tree) and (file := program.tree.python(path)):
                yield from filter(None, (self._report(one, file, program) for one in options))

    def _report(self, option: Withheld, file: PythonFile, program: Program) -> Finding | None:
        call, own, parameter = option.site.node_in(file), option.own, option.parameter
        function = file.enclosing(call, cst.FunctionDef)
        if function is None or is_accounted_for(own, call, function, file):
            return None
        if (proof := _proof(option, call, function, file)) is None:
            return None
        place, takes = file.locate(call.func, through=call), f"`{option.callee}` takes `{parameter.name}`"
        if option.constant_at is None:
            instead = f"its default, `{' '.join((parameter.default or '').split())}`"
        else:
            instead = quoted(call.args[option.constant_at].value, file)
        can_add = option.constant_at is None and parameter.kind != "positional-only"
        return self.finding(
            replace(place, subject=f"{place.subject}:{own}"),
            f"The caller's `{own}` does not reach `{option.callee}`, which runs with {instead}.",
            suspected=not _is_certain(option, call, file, program),
            evidence=[proof, option.reached.evidence(takes) if option.reached else Evidence(takes)],
            fix=self.fix(f"Pass `{own}` on", add_keyword(call, f"{parameter.name}={own}", file)) if can_add else None,
            group=f"{file.path}:{option.site.symbol}:{own}",
        )


def _is_certain(option: Withheld, call: cst.Call, file: PythonFile, program: Program) -> bool:
    own, reached = option.own, option.reached
    if own.startswith("self.") or (program.tree.change is None and is_ignored_by_the_callee(option, program)):
        return False
    if option.use == "setting":
        return is_a_new_parameter(option, program)
    if option.use != "unused":
        is_recursive = reached and (reached.callee.path, reached.definition.name) == (file.path, option.site.symbol)
        return bool(is_recursive) and own in HOLD_THROUGHOUT
    if option.constant_at is not None:
        # A None is written to switch something off.
        is_meant = dotted_name(call.args[option.constant_at].value) == "None"
    elif reached and is_specific(own) and own == option.parameter.name:
        return True
    else:
        is_meant = own not in HOLD_THROUGHOUT and own not in PROCESS_GROUP
    return not is_meant and not is_dictated(option.site.symbol, file.path, program)


def _proof(option: Withheld, call: cst.Call, function: cst.FunctionDef, file: PythonFile) -> Evidence | None:
    own, name = option.own, function.name.value
    if own.startswith("self."):
        stored = file.shared(attribute_writes)[file.enclosing(function, cst.ClassDef), own][0]
        return file.evidence(stored, f"`{own}` is set here and never read")
    if option.use == "setting":
        read = file.scopes.bound_in(function)[own][0].node
        is_at_hand = file.order(read) < file.order(call) and not exclusive(read, call, file)
        return file.evidence(read, f"`{own}` is read here, and handed to other calls") if is_at_hand else None
    if option.use == "unused":
        return file.evidence(function, f"`{name}` takes `{own}` and never uses it")
    if not option.twins:
        return file.evidence(function, f"`{name}` takes `{own}` and only hands it to other calls")
    twin = next((node for one in option.twins if exclusive(node := one.node_in(file), call, file)), None)
    picks_by_type = any("isinstance" in file.tokens(condition.test) for condition in conditions(call, file))
    return file.evidence(twin, f"the call in the other branch passes `{own}`") if twin and not picks_by_type else None
