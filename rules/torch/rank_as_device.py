from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, PythonFile, Severity, dotted_name
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.distributed.devices import DEVICE_CHOICES, keeps_to_one_machine
from reviewer.semantics.distributed.ranks import Rank, rank_of
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.libraries.ranks import LOCAL_TWINS
from reviewer.semantics.program import Program
from reviewer.semantics.values.containers import is_container
from reviewer.semantics.values.reading import name_given_by
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term, entry


class RankAsDevice(ProgramRule):
    """A global rank is used as a GPU index.

    That works on one node and fails on every other, where the ranks start above the number of GPUs. Use the
    local rank. The rank is followed from `get_rank()`, `RANK` and `SLURM_PROCID`, Lightning's `global_rank`,
    Accelerate's `process_index`, Horovod and MPI, through variables, attributes, containers, helpers' results and
    the arguments of calls within a file. The index may go to `set_device`, `torch.device`, `"cuda:..."`, `.to`,
    `.cuda`, `device_ids`, `device_map` and the like. A bare `rank` counts where a local rank stands beside it.

    It is only suspected in a file that starts its own processes on one machine. Left alone: a rank taken
    modulo the device count, the `rank` that `spawn` passes, and tests.
    """

    id = "rank-as-device"
    severity = Severity.WARNING
    facts = [CALLS, DEVICE_CHOICES, SUMMARY]
    checks_tests = False
    question = "Can this code run on more than one node?"

    flags = [
        """
        import torch

        rank = torch.distributed.get_rank()
        torch.cuda.set_device(rank)
        """
    ]
    allows = [
        """
        import torch

        rank = torch.distributed.get_rank()
        torch.cuda.set_device(rank % torch.cuda.device_count())
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, choices in program.tree.facts(DEVICE_CHOICES, paths).items():
            for choice in choices:
                is_several = any(map(is_container, program.values(choice.term, path)))
                rank = rank_of(entry(choice.term) if is_several else choice.term, path, program)
                if rank and rank.scope in ("global", "unknown") and (file := program.tree.python(path)):
                    index = file.nodes[choice.number]
                    local = None if is_several else _local_rank(index, file, program)
                    if rank.scope == "global" or (local and _is_only_a_name(rank, choice.term)):
                        yield self._report(index, rank, local, file)

    def _report(self, index: cst.CSTNode, rank: Rank, local: str | None, file: PythonFile) -> Finding:
        origin = rank.origin
        proof = file.evidence(index, f"{quoted(index, file)} is the global rank")
        return self.finding(
            file.locate(index),
            "This GPU index is out of range on every node but the first. "
            f"{quoted(index, file)} counts across all nodes; use the local rank.",
            suspected=keeps_to_one_machine(file),
            evidence=[
                Evidence("the global rank is read here", origin.path, origin.term.line) if origin.term.line else proof
            ],
            fix=self.fix("Use the local rank", file.replace(index, local)) if local else None,
            group="rank",
        )


def _is_only_a_name(rank: Rank, index: Term) -> bool:
    """A bare `rank` is the global one where the local one stands beside it, unless it may be that one too."""
    return rank.weak and rank.origin.term == index


def _local_rank(index: cst.CSTNode, file: PythonFile, program: Program) -> str | None:
    """The code for a local rank that is at hand."""
    if isinstance(index, cst.Call) and (file.name_of(index.func) or "").startswith("horovod."):
        return f"{(dotted_name(index.func) or '').removesuffix('rank')}local_rank()"
    if isinstance(index, cst.Attribute) and (name := LOCAL_TWINS.get(index.attr.value)):
        twin = f"{file.code(index.value)}.{name}"
        is_there = index.attr.value == "process_index" or twin in map(dotted_name, file.find(cst.Attribute))
        return twin if is_there else None
    bound = file.scopes.bound_in(file.scopes.scope_of(index)) if isinstance(index, cst.Name) else {}
    earlier = (first for first, *others in bound.values() if not others and file.order(first.node) < file.order(index))
    ranks = ((one.name, rank_of(name_given_by(one, file), file.path, program)) for one in earlier)
    return next((name for name, rank in ranks if rank and rank.scope == "local"), None)
