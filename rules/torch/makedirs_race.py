import re
from collections.abc import Iterator
from functools import cache

import libcst as cst

from reviewer import Finding, Fix, PythonFile, PythonRule, Severity, keyword_argument
from reviewer.semantics.flow.branches import Condition, conditions
from reviewer.semantics.flow.names import last_name, quoted, spelling, values_of, variables_in
from reviewer.syntax.python.keywords import add_keyword

from .ranks import rank_guards, rank_of

_RUNS_ON_EVERY_RANK = re.compile(
    r"torch\.distributed|import distributed|lightning|accelerate|deepspeed|megatron|horovod|mpi4py|torchrun"
    r"|(local|global|get)_rank|world_size|\bTrainer\b|DistributedDataParallel|\bFSDP",
    re.IGNORECASE,
)
_TESTS = ("exists", "isdir", "is_dir", "lexists")
_TOLERANT = re.compile(r"FileExistsError|OSError|Exception|[Ll]ock|main_process_first|zero_first")


class MakedirsRace(PythonRule):
    """Every rank tests for a folder and then creates it, so all but one can crash.

    Two ranks see that the folder is missing, both create it, and the slower one gets `FileExistsError`.
    `exist_ok=True` does the test and the creation in one step.

    Only files that use a distributed framework are checked. Left alone: code under a rank test, a lock or a
    handler for the error, a folder that is named after the rank, Lightning's `prepare_data`, notebooks and tests.
    """

    id = "makedirs-race"
    severity = Severity.NOTE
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

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if file.is_notebook or not file.mentions("makedirs", "mkdir"):
            return
        is_distributed = cache(lambda: _RUNS_ON_EVERY_RANK.search(file.text))
        for call in file.find(cst.Call):
            folder = _subject(call, file) if last_name(call.func) in ("makedirs", "mkdir") else None
            if folder is None or _is_safe(call, folder, file) or not is_distributed():
                continue
            for part in (part for condition in conditions(call, file) for part in condition.parts()):
                other = _found_missing(part, file)
                if other and spelling(other, file) == spelling(folder, file) and not _refuses(part.owner, file):
                    yield self.finding(
                        file.locate(call),
                        f"A rank can crash with `FileExistsError` when another creates {quoted(folder, file)} just "
                        "after the test. Create it with `exist_ok=True`.",
                        evidence=[file.evidence(part.test, "every rank can pass this test before any creates it")],
                        fix=self._tolerant(call, file),
                    )
                    break

    def _tolerant(self, call: cst.Call, file: PythonFile) -> Fix | None:
        if file.name_of(call.func) == "os.mkdir" or keyword_argument(call, "exist_ok"):
            return None
        return self.fix("Add `exist_ok=True`", add_keyword(call, "exist_ok=True", file))


def _subject(call: cst.Call, file: PythonFile) -> cst.BaseExpression | None:
    """The path in `os.makedirs(path)`, `path.mkdir()` or `Path(path).exists()`."""
    if (file.name_of(call.func) or "").startswith("os."):
        path = call.args[0].value if call.args else None
    else:
        is_method = isinstance(call.func, cst.Attribute) and all(arg.keyword for arg in call.args)
        path = getattr(call.func, "value", None) if is_method else None
    if isinstance(path, cst.Call) and last_name(path.func) in ("Path", "str") and len(path.args) == 1:
        return path.args[0].value
    return path


def _found_missing(condition: Condition, file: PythonFile) -> cst.BaseExpression | None:
    """The path that does not exist when the condition is met."""
    test = condition.test
    if isinstance(test, cst.Call) and last_name(test.func) in _TESTS and not condition.holds:
        return _subject(test, file)
    return None


def _refuses(test: cst.CSTNode, file: PythonFile) -> bool:
    """Code that raises when the folder exists wants the error."""
    return isinstance(test, cst.If) and bool(file.find(cst.Raise, test.body))


def _is_safe(call: cst.Call, folder: cst.BaseExpression, file: PythonFile) -> bool:
    tolerance = keyword_argument(call, "exist_ok")
    if (tolerance and spelling(tolerance.value, file) != "False") or any(arg.star for arg in call.args):
        return True
    if rank_guards(call, file) or file.symbol(call).endswith("prepare_data"):
        return True
    for outer in file.ancestors(call):
        heads = [*outer.items] if isinstance(outer, cst.With) else []
        if any(_TOLERANT.search(spelling(head, file)) for head in heads):
            return True
        handlers = outer.handlers if isinstance(outer, cst.Try) else ()
        if any(one.type is None or _TOLERANT.search(spelling(one.type, file)) for one in handlers):
            return True
    parts = [
        node for value in (folder, *values_of(folder, file)) if variables_in(value, file) for node in file.walk(value)
    ]
    return any(isinstance(node, cst.Name | cst.Call) and rank_of(node, file) for node in parts)
