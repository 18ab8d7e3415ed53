from collections.abc import Iterator

import libcst as cst

from reviewer import Evidence, Finding, Location, PythonFile, Severity
from reviewer.semantics.flow.branches import conditions, exclusive
from reviewer.semantics.flow.names import attribute_writes, reads, variables_in, words_of
from reviewer.syntax.python.keywords import add_keyword
from reviewer.syntax.python.outline import Parameter

from .binding import BoundCall
from .call_rule import CallRule
from .sites import Call

_GENERIC = {
    *("args", "kwargs", "config", "cfg", "name", "path", "value", "key", "data", "input", "inputs", "output", "model"),
    *("index", "idx", "size", "dim", "mode", "type", "default", "prefix", "msg", "message", "verbose", "batch"),
}
_GROUP_NAMES = ("group", "process_group", "pg")
_NEEDED_THROUGHOUT = {
    *("seed", "generator", "rng", "rng_generator", "dtype", "torch_dtype", "ignore_index", "timeout", "dry_run"),
    *("trust_remote_code", "revision", "cache_dir", "local_files_only", "hf_token"),
}


class ArgumentNotForwarded(CallRule):
    """A function takes an option that its callee takes too, and does not pass it on.

    The caller's setting is ignored, and the callee runs with its default or with a constant. This includes a
    process group that does not reach a `torch.distributed` collective.

    Always suspected. It is reported when the function does nothing else with the parameter, when its class stores
    the option and never reads it, when a like call in another branch passes it, or when the option has to hold
    throughout, as `seed`, `dtype` and `trust_remote_code` do, and the function hands it to other calls.

    Left alone: generic names such as `name` or `config`, logging, calls with `*args` or `**kwargs`, a value that
    goes into the call in another form, a call that stands under a test of that value, and tests.
    """

    id = "argument-not-forwarded"
    severity = Severity.WARNING
    question = "Should the caller's value reach this callee, or is the default or constant meant here?"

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

    def doubts(self, bound: BoundCall) -> bool:
        if not bound.caller.parameters or bound.call.unpacks:
            return False
        is_withheld = any(_withheld(parameter, bound) for parameter in bound.callee.parameters)
        return is_withheld and "log" not in words_of(bound.callee.name)

    def examine(self, bound: BoundCall, call: cst.Call, file: PythonFile) -> Iterator[Finding]:
        for parameter in bound.callee.parameters:
            if own := _withheld(parameter, bound):
                yield from self._report(own, parameter, bound, file, call)

    def _report(
        self, own: str, parameter: Parameter, bound: BoundCall, file: PythonFile, call: cst.Call
    ) -> Iterator[Finding]:
        function = file.enclosing(call, cst.FunctionDef)
        if function is None or _is_accounted_for(own, call, function, file):
            return
        given = bound.passed.get(parameter.name)
        proof = _proof(own, bound, call, function, file)
        if proof is None:
            return
        can_add = not given and parameter.kind != "positional-only"
        place = file.locate(call.func, through=call)
        instead = f"`{given.literal}`" if given else f"its default, `{' '.join((parameter.default or '').split())}`"
        yield self.finding(
            Location(place.path, place.line, place.end_line, place.symbol, f"{place.subject}:{own}"),
            f"The caller's `{own}` does not reach `{bound.callee.name}`, which runs with {instead}.",
            suspected=True,
            evidence=[proof, bound.about_callee(f"`{bound.callee.name}` takes `{parameter.name}`")],
            fix=self.fix(f"Pass `{own}` on", add_keyword(call, f"{parameter.name}={own}", file)) if can_add else None,
            group=f"{bound.path}:{bound.caller.name}:{own}",
        )


def _withheld(parameter: Parameter, bound: BoundCall) -> str | None:
    """The caller's parameter that matches this one, if the call leaves it out and that may matter."""
    names = _GROUP_NAMES if parameter.name in _GROUP_NAMES else (parameter.name, f"self.{parameter.name}")
    own = next((name for name in names if name in bound.caller.parameters), None)
    if (
        own is None
        or parameter.name in _GENERIC
        or len(parameter.name) < 2
        or own.startswith("_")
        or parameter.kind in ("*", "**")
    ):
        return None
    given = bound.passed.get(parameter.name)
    left_out = given.literal if given else parameter.default is not None
    passed = [argument.name for argument in bound.call.arguments]
    if (
        not left_out
        or own.removeprefix("self.") in passed
        or (own in _GROUP_NAMES and any("group" in name for name in passed))
    ):
        return None
    if bound.caller.parameters[own] == "unused":
        return own
    return own if not given and (_must_reach_all(own, bound) or _siblings(own, bound)) else None


def _must_reach_all(own: str, bound: BoundCall) -> bool:
    of_collective = own in _GROUP_NAMES and not bound.callee.path
    return bound.caller.parameters[own] == "used" and (own in _NEEDED_THROUGHOUT or of_collective)


def _siblings(own: str, bound: BoundCall) -> list[int]:
    """The function's other calls to this callee that pass the value, and are otherwise like this one."""

    def rest(call: Call) -> list[tuple[str, str]]:
        return [(argument.keyword, argument.literal) for argument in call.arguments if argument.name != own]

    alike = (call for call in bound.caller.calls if call.callee == bound.call.callee and rest(call) == rest(bound.call))
    return [call.number for call in alike if len(call.arguments) > len(bound.call.arguments)]


def _is_accounted_for(own: str, call: cst.Call, function: cst.FunctionDef, file: PythonFile) -> bool:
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


def _picks_by_type(call: cst.Call, file: PythonFile) -> bool:
    return any("isinstance" in file.tokens(condition.test) for condition in conditions(call, file))


def _proof(own: str, bound: BoundCall, call: cst.Call, function: cst.FunctionDef, file: PythonFile) -> Evidence | None:
    if own.startswith("self."):
        stored = file.shared(attribute_writes)[file.enclosing(function, cst.ClassDef), own][0]
        return file.evidence(stored, f"`{own}` is set here and never read")
    if bound.caller.parameters[own] == "unused":
        return file.evidence(function, f"`{function.name.value}` takes `{own}` and never uses it")
    if siblings := [file.find(cst.Call)[number] for number in _siblings(own, bound)]:
        twin = next((sibling for sibling in siblings if exclusive(sibling, call, file)), None)
        return (
            file.evidence(twin, f"the call in the other branch passes `{own}`")
            if twin and not _picks_by_type(call, file)
            else None
        )
    if all(isinstance(file.parent(read), cst.Arg) for read in reads(own, function.body, file)):
        return file.evidence(function, f"`{function.name.value}` takes `{own}` and only hands it to other calls")
    return None
