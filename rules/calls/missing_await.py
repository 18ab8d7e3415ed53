from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, PythonFile, Severity
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.expected import expected_at, is_unreachable
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.results.coroutines import Coroutines, Unawaited
from reviewer.semantics.results.fates import FATES
from reviewer.semantics.results.runs import fated
from reviewer.semantics.results.waiting import Neglect, neglect_of
from reviewer.semantics.values.summary import SUMMARY

_OUTCOMES = {
    "dropped": "so it never runs",
    "used": "so a coroutine is used in place of its result",
    "returned": "so whoever awaits this function gets a coroutine in place of a result",
    "handed on": "so a coroutine is passed on in place of its result",
}
_PAST = {"was awaited": "The call was awaited before this change.", "was not async": "This change made it async."}


class MissingAwait(ProgramRule):
    """A coroutine is dropped, or used as if it were its result.

    Calling an `async def` runs none of it. Add `await`, or make a task of it. It is an error where the use must raise.

    A coroutine that is only passed on or stored may be awaited elsewhere. It is reported if the change removed the
    `await`, or made the function async and left the caller alone. Where the receiver's type or a decorator is not
    known, every function of that name must be async, and either the change shows the same or other calls await it.

    Left alone: a coroutine that is awaited later, closed, or given to a task, `gather` or a function that runs it;
    one that a plain function returns to its caller; and methods that a subclass overrides with a plain one.
    """

    id = "missing-await"
    needs_a_run = True
    raises_errors = True
    question = "Does this call give a coroutine at run time, and does nothing await it?"
    facts = [CALLS, FATES, SUMMARY]

    flags = [
        "async def flush(): ...\n\nasync def stop():\n    flush()",
        "async def generate(prompt): ...\n\nasync def reply(prompt):\n    return generate(prompt).text",
    ]
    allows = [
        """
        import asyncio

        async def generate(prompt): ...

        async def reply(prompts):
            pending = [generate(prompt) for prompt in prompts]
            return await asyncio.gather(*pending)
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        for path, site, fate in fated(paths, tree):
            given = tree.shared(Coroutines).given_by(site, fate, path)
            if not given or (fate.way == "passed" and given.past != "was not async"):
                continue
            file = None if is_never_run(path, tree) else tree.python(path)
            neglect = neglect_of(site.node_in(file), file, tree) if file else None
            if file and neglect and (given.past or neglect.how != "handed on"):
                yield from self._report(given, neglect, site.node_in(file), file)

    def _report(self, given: Unawaited, neglect: Neglect, call: cst.Call, file: PythonFile) -> Iterator[Finding]:
        if is_unreachable(call, file) or neglect.error in expected_at(neglect.node, file):
            return
        frame, raises = frame_of(call, file), neglect.error and given.is_certain
        outcome = f"so using its result raises `{neglect.error}`" if raises else _OUTCOMES[neglect.how]
        can_await = isinstance(frame, cst.FunctionDef) and frame.asynchronous
        is_whole = isinstance(file.parent(call), cst.Expr | cst.Assign | cst.AnnAssign | cst.Return)
        edit = file.replace(call, f"await {file.code(call)}") if can_await and is_whole else None
        yield self.finding(
            file.locate(call.func),
            f"`{given.name}` is not awaited, {outcome}.",
            severity=Severity.ERROR if raises else None,
            evidence=[
                *_evidence(given),
                *[file.evidence(neglect.node, "It is used here.")] * (neglect.node is not call),
            ],
            fix=self.fix("Await it", edit),
            group=f"{given.function and given.function.path}:{given.name}:{outcome}",
        )


def _evidence(given: Unawaited) -> Iterator[Evidence]:
    if given.function and (definition := given.function.definition):
        yield Evidence(f"`{definition.name}` is an `async def`.", given.function.path, definition.line)
    else:
        yield Evidence(f"`{given.name}` does nothing until it is awaited.")
    if given.past:
        yield Evidence(_PAST[given.past])
    if given.awaited_at:
        yield Evidence("It is awaited here.", *given.awaited_at)
