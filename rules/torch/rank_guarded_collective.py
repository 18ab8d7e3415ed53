from collections.abc import Iterator, Sequence

from reviewer import Evidence, Finding, Location, PythonFile, Severity, dotted_name
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.distributed.hangs import Hang, hangs_in
from reviewer.semantics.flow.circumstances import CIRCUMSTANCES
from reviewer.semantics.flow.names import last_name, quoted
from reviewer.semantics.libraries.collectives import LOGGING_METHODS, METHODS
from reviewer.semantics.program import Program
from reviewer.semantics.values.arithmetic import spelt_out
from reviewer.semantics.values.summary import SUMMARY, Summary
from reviewer.semantics.values.terms import Term


class RankGuardedCollective(ProgramRule):
    """Only some ranks reach a collective, so the job hangs.

    A barrier, reduction, broadcast or sharded checkpoint waits for every rank of its group. Under
    `if rank == 0`, after `if not is_main: return` or in a `@rank_zero_only` function the others never arrive.
    The rule knows the collectives of PyTorch, Lightning, Accelerate, DeepSpeed, Horovod and MPI, and follows
    calls and context managers into other files to find them. The `state_dict` of a model that is seen to be wrapped
    in FSDP is one. It also reports a `break`, `continue` or `return` by which some ranks skip a collective or a
    distributed `backward`, as in early stopping on rank 0.

    A rank is known by where its value comes from, or where that ends by a framework's name for it, such as
    `global_rank` or `is_main_process`. A bare `rank` counts only when it is compared for equality with 0.

    It is only suspected when the collective has a process group of its own, when a callee makes it under some
    condition, when it communicates only for sharded models, and when the test may let every rank through.

    Left alone: a function or context manager in which the other ranks make a collective call too, a group's
    collective under a test of the rank in some group, a rank that raises or exits, sends and receives, and tests.
    """

    id = "rank-guarded-collective"
    severity = Severity.WARNING
    question = "Does every rank of the collective's group make a matching call, here or elsewhere?"
    facts = [CALLS, CIRCUMSTANCES, SUMMARY]
    checks_tests = False

    flags = [
        """
        import torch.distributed as dist

        def report(loss):
            if dist.get_rank() == 0:
                dist.all_reduce(loss)
                print(loss)
        """
    ]
    allows = [
        """
        import torch.distributed as dist

        def prepare():
            if dist.get_rank() != 0:
                dist.barrier()
            download()
            if dist.get_rank() == 0:
                dist.barrier()
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path in program.tree.facts(CIRCUMSTANCES, paths):
            for hang in hangs_in(path, program):
                if file := program.tree.python(path):
                    yield self._report(hang, file, program.bodies.summary(path))

    def _report(self, hang: Hang, file: PythonFile, summary: Summary) -> Finding:
        site, parting, departure, calls = hang.site, hang.parting, hang.departure, hang.route.calls
        called = _subject(hang, file, summary)
        collective = called if len(calls) == 1 else calls[-1].term.parts[0].name
        test = quoted(file.nodes[parting.test.number], file) if parting.test else "its decorator"
        evidence = [Evidence(f"{test} keeps the other ranks out", file.path, parting.line)]
        for call in calls if departure else calls[1:]:
            text = f"the call reaches `{collective}`" if call is calls[-1] else "by way of this call"
            evidence.append(Evidence(text, call.path, call.term.line))
        line = departure.line if departure else site.term.line
        return self.finding(
            Location(file.path, line, line, site.symbol, departure.keyword if departure else called),
            f"The job hangs: only some ranks take this `{departure.keyword}`, and the others wait for them in "
            f"`{collective}`. Broadcast the decision, so that all ranks leave together."
            if departure
            else f"The job hangs here: only some ranks reach `{collective}`, which waits for all of them. "
            "Make the call on every rank, and keep only the work that one rank does under the test.",
            suspected=not hang.sure,
            evidence=evidence,
            group=f"{file.path}:{parting.line}",
        )


def _subject(hang: Hang, file: PythonFile, summary: Summary) -> str:
    """Baselines know a collective as it is written, and a function of ours by the way to it from an import or class."""
    callee = hang.site.node_in(file).func
    written = dotted_name(callee) or last_name(callee)
    if hang.route.calls[1:] and last_name(callee) not in METHODS:
        hook = hang.route.hook
        return _way_to(hang.site.term.parts[0], summary) + (f".().{hook}" if hook else "")
    return f"{written}(sync_dist=True)" if last_name(callee) in LOGGING_METHODS else written


def _way_to(term: Term, summary: Summary) -> str:
    term = spelt_out(term, summary) if term.kind == "variable" else term
    if term.kind in ("attribute", "call", "narrowed"):
        step = {"attribute": f".{term.text}", "call": ".()"}.get(term.kind, "")
        return _way_to(term.parts[0], summary) + step
    if term.kind == "parameter" and (declared := summary.bindings.get(term.text)):
        classes = (one for one in declared.parts[0].walk() if one.kind in ("import", "definition"))
        return next((f"{one.text}.()" for one in classes if not one.text.startswith("typing.")), term.name)
    suffix = {"self": ".()", "super": ".super()"}.get(term.kind, "")
    return term.name if term.kind in ("variable", "parameter") else term.text + suffix
