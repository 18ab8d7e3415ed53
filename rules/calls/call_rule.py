"""Rules that judge a call first by the signature of its callee, and then by the code around it."""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy

import libcst as cst

from reviewer import Fact, Finding, PythonFile, Tree
from reviewer.semantics.never_run import is_never_run

from .binding import BoundCall, bound_calls
from .dependants import CrossFileRule
from .references import OF_SEVERAL_TYPES
from .sites import CALLERS


class CallRule(CrossFileRule):
    """Only a file with a doubtful call is parsed again, and what is found in it is cached."""

    facts = [CALLERS, OF_SEVERAL_TYPES]
    checks_tests = False

    def doubts(self, bound: BoundCall) -> bool:
        """Whether a call is worth reading as it is written."""
        raise NotImplementedError

    def examine(self, bound: BoundCall, call: cst.Call, file: PythonFile) -> Iterator[Finding]:
        """The findings at a doubtful call."""
        raise NotImplementedError

    def findings(self, tree: Tree) -> Iterator[Finding]:
        doubtful = defaultdict(list)
        for bound in filter(self.doubts, tree.shared(bound_calls)):
            if not is_never_run(bound.path, tree):
                doubtful[bound.path].append(bound)
        for path, calls in doubtful.items():
            examined: Fact[list[Finding]] = Fact(self._examine_all, list[Finding], options=calls)
            yield from tree.facts(examined, [path]).get(path, [])

    def _examine_all(self, file: PythonFile, doubtful: list[BoundCall]) -> list[Finding]:
        # These results are cached by path too. Other facts, which share the file, must not see one.
        file = copy(file)
        file.path = doubtful[0].path
        calls = file.find(cst.Call)
        return [finding for bound in doubtful for finding in self.examine(bound, calls[bound.call.number], file)]
