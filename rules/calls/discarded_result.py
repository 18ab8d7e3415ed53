from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, Fix, PythonFile
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.flow.expected import expected_at, is_unreachable
from reviewer.semantics.flow.names import reads
from reviewer.semantics.libraries.awaitables import GIVE_HANDLES, STARTS_IN_THE_BACKGROUND
from reviewer.semantics.libraries.collectives import FUNCTIONS
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import FATES
from reviewer.semantics.results.purity import Pure, pure_call
from reviewer.semantics.results.returns import RETURNS
from reviewer.semantics.results.runs import fated
from reviewer.semantics.results.waiting import is_never_waited_on
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term


class DiscardedResult(ProgramRule):
    """A call's result is dropped, although giving it is all that the call does.

    `x.reshape(-1)`, `name.strip()` and a tensor's `to` leave their object as it is, so the code goes on with the old
    value. Assign the result. The same holds for a function of this repository that only works out a value.

    A method that only tensors, strings or datasets have counts on any receiver, unless the repository has its own
    version that works in place. One such as `to` or `detach` counts where the receiver is seen to be a tensor.

    A collective with `async_op=True`, and `isend` or `irecv`, give a handle. If that is lost and nothing later in the
    function waits, the tensors may be read or overwritten while they are in flight.

    Left alone: a module's `to`, in-place methods, `out=` and `inplace=`, calls made to see whether they raise,
    notebooks, which show a last value, and tests.
    """

    id = "discarded-result"
    needs_a_run = True
    question = "Does the call leave its inputs unchanged, and does later code need its result?"
    facts = [CALLS, FATES, RETURNS, SUMMARY]
    checks_tests = False

    flags = [
        "def pool(hidden, mask):\n    hidden.masked_fill(mask, 0.0)\n    return hidden.sum(1)",
        "import torch.distributed as dist\n\ndef total(x):\n    dist.all_reduce(x, async_op=True)\n    return x",
    ]
    allows = [
        "def pool(hidden, mask):\n    hidden.masked_fill_(mask, 0.0)\n    return hidden.sum(1)",
        "def place(model, device):\n    model.to(device)\n    return model",
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        for path, site, fate in fated([path for path in paths if not path.endswith(".ipynb")], tree):
            pure = pure_call(site, path, program) if fate.way == "dropped" and not fate.wait else None
            file = tree.python(path) if pure or _gives_a_handle(site.term, path, program) else None
            if file and not is_never_run(path, tree) and not is_unreachable(site.node_in(file), file):
                yield from self._dropped(pure, site, file) if pure else self._lost_handle(site, file)

    def _dropped(self, pure: Pure, site: CallSite, file: PythonFile) -> Iterator[Finding]:
        call, function = site.node_in(file), pure.function
        if not _may_be_a_probe(call, file):
            where = (function.path, function.definition.line) if function and function.definition else ()
            yield self.finding(
                file.locate(call.func),
                f"The result of `{pure.name}` is dropped, so this line has no effect.",
                evidence=[Evidence(pure.because, *where) if where else Evidence(pure.because)],
                fix=self._assigned(call, file) if pure.is_a_method else None,
            )

    def _assigned(self, call: cst.Call, file: PythonFile) -> Fix | None:
        receiver = call.func.value if isinstance(call.func, cst.Attribute) else None
        if not isinstance(receiver, cst.Name):
            return None
        return self.fix("Keep the result", file.replace(call, f"{receiver.value} = {file.code(call)}"))

    def _lost_handle(self, site: CallSite, file: PythonFile) -> Iterator[Finding]:
        if is_never_waited_on(call := site.node_in(file), file):
            yield self.finding(
                file.locate(call.func),
                f"Nothing waits for this `{site.term.parts[0].name}`, so its tensors may be used before it is done. "
                "Call `wait()` on the handle that it returns.",
                evidence=[file.evidence(call, "It returns at once, and its handle is lost.")],
            )


def _gives_a_handle(call: Term, path: str, program: Program) -> bool:
    is_set = call.argument(None, STARTS_IN_THE_BACKGROUND) == Term("constant", "True")
    values = program.values(call.parts[0], path)
    return any(isinstance(one, Foreign) and one.name in (FUNCTIONS if is_set else GIVE_HANDLES) for one in values)


def _may_be_a_probe(call: cst.Call, file: PythonFile) -> bool:
    """Whether errors are caught around a call whose block has no further use for its inputs."""
    block = file.enclosing(call, (cst.Try, cst.TryStar, cst.With))
    if block is None or not expected_at(call, file):
        return False
    names = {one.value for one in file.find(cst.Name, call)} - {"self"}
    end = file.numbers(call).stop
    return not any(file.order(one) >= end for name in names for one in reads(name, block.body, file))
