from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Finding, PythonFile, Severity, keyword_argument
from reviewer.rule import ProgramRule
from reviewer.semantics.distributed.folders import CREATIONS, Creation
from reviewer.semantics.distributed.guards import guard_of_decorator, guards_in
from reviewer.semantics.distributed.ranks import rank_of
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.libraries.ranks import LEADER_HOOKS
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.syntax.python.keywords import add_keyword


class MakedirsRace(ProgramRule):
    """Every rank tests for a folder and then creates it, so all but one can crash.

    Two ranks see that the folder is missing, both create it, and the slower one gets `FileExistsError`.
    `exist_ok=True` does the test and the creation in one step.

    Only files that use a distributed framework are checked. Left alone: code under a rank test, a handler for the
    error or a `with` that may hold a lock, a folder that is named after the rank, Lightning's `prepare_data`,
    notebooks and tests.
    """

    id = "makedirs-race"
    severity = Severity.NOTE
    facts = [CREATIONS, SUMMARY]
    checks_tests = False
    question = "Do several processes run this line at once, for the same folder?"

    flags = [
        """
        import os
        import torch.distributed

        if not os.path.exists(output):
            os.makedirs(output)
        """
    ]
    allows = [
        """
        import os
        import torch.distributed

        if torch.distributed.get_rank() == 0 and not os.path.exists(output):
            os.makedirs(output)
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, creations in program.tree.facts(CREATIONS, paths).items():
            for creation in creations:
                if not _is_one_rank_s(creation, path, program) and (file := program.tree.python(path)):
                    yield self._report(creation, file)

    def _report(self, creation: Creation, file: PythonFile) -> Finding:
        call, folder, test = (file.nodes[number] for number in (creation.call, creation.folder, creation.test))
        assert isinstance(call, cst.Call)
        can_be_told = file.name_of(call.func) != "os.mkdir" and not keyword_argument(call, "exist_ok")
        return self.finding(
            file.locate(call),
            f"A rank can crash with `FileExistsError` when another creates {quoted(folder, file)} just "
            "after the test. Create it with `exist_ok=True`.",
            evidence=[file.evidence(test, "every rank can pass this test before any creates it")],
            fix=self.fix("Add `exist_ok=True`", add_keyword(call, "exist_ok=True", file)) if can_be_told else None,
        )


def _is_one_rank_s(creation: Creation, path: str, program: Program) -> bool:
    bodies = program.bodies.summary(path).functions.get(creation.symbol, ())
    return (
        creation.symbol.rpartition(".")[2] in LEADER_HOOKS
        or any(guard_of_decorator(one) for body in bodies for one in body.decorators)
        or any(guards_in(test.term, test.holds, path, program) for test in creation.under)
        or any(rank_of(piece, path, program) for piece in creation.named_after)
    )
