from collections import defaultdict
from collections.abc import Iterator

from reviewer import Evidence, Finding, Location, Severity, Tree

from ..calls.dependants import CrossFileRule, focus_and_dependants
from ..calls.references import OF_SEVERAL_TYPES
from ..calls.resolver import Resolver
from .collectives import STEPS, Step

_Route = list[tuple[str, Step]]
"""The calls, each with its file, that lead to a collective. The last one is the collective."""

_LONGEST_ROUTE = 4


class RankGuardedCollective(CrossFileRule):
    """Only some ranks reach a collective, so the job hangs.

    A barrier, reduction, broadcast or sharded checkpoint waits for every rank of its group. Under
    `if rank == 0`, after `if not is_main: return` or in a `@rank_zero_only` function the others never arrive.
    The rule knows the collectives of PyTorch, Lightning, Accelerate, DeepSpeed, Horovod and MPI, and follows
    calls and context managers into other files to find them.

    It is only suspected when the collective has a process group of its own, when a callee makes it under some
    condition, when it communicates only for sharded models, and when the test may let every rank through.

    Left alone: a function or context manager in which the other ranks make a collective call too, a group's
    collective under a test of the rank in some group, sends and receives, and tests.
    """

    id = "rank-guarded-collective"
    severity = Severity.WARNING
    question = "Does every rank of the collective's group make a matching call, here or elsewhere?"
    facts = [STEPS, OF_SEVERAL_TYPES]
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

    def findings(self, tree: Tree) -> Iterator[Finding]:
        routes = _Routes(tree)
        for path, functions in tree.facts(STEPS, tree.shared(focus_and_dependants)).items():
            guarded: defaultdict[str, list[_Route]] = defaultdict(list)
            for function, steps in functions.items():
                # The two halves of a context manager answer each other.
                unit = function.removesuffix(".__enter__").removesuffix(".__exit__")
                found = [route for step in steps if step.guard and (route := routes.of(path, step))]
                guarded[unit] += [route for route in found if not routes.is_met_later(path, route[0][1], steps)]
            for unit, found in guarded.items():
                if len({route[0][1].guard.side for route in found if route[0][1].guard}) == 1:
                    # The other ranks may make the call in a callback that this function defines.
                    inner = (step for name, steps in functions.items() if name.startswith(f"{unit}.") for step in steps)
                    yield from self._unmatched(unit, found, any(step.collective for step in inner))

    def _unmatched(self, function: str, routes: list[_Route], has_callback: bool) -> Iterator[Finding]:
        lines = set()
        for route in sorted(routes, key=_doubt):
            (path, first), (_, last) = route[0], route[-1]
            assert first.guard
            grouped = any(step.grouped for _, step in route)
            if first.line in lines or (grouped and (first.guard.scope == "group" or not first.guard.sure)):
                continue
            if last.if_sharded and any(step.conditional for _, step in route[1:]):
                continue
            lines.add(first.line)
            called = first.callee.dotted if first.callee else first.collective
            evidence = [Evidence(f"{first.guard.code} keeps the other ranks out", path, first.guard.location.line)]
            evidence += [
                Evidence(
                    f"the call reaches `{step.collective}`" if step.collective else "by way of this call", at, step.line
                )
                for at, step in route[1:]
            ]
            yield self.finding(
                Location(path, first.line, first.line, function, called),
                f"The job hangs here: only some ranks reach `{last.collective}`, which waits for all of them. "
                "Make the call on every rank, and keep only the work that one rank does under the test.",
                suspected=has_callback or _doubt(route) or not first.guard.sure or first.guard.scope == "group",
                evidence=evidence,
                group=f"{path}:{first.guard.location.line}",
            )


def _doubt(route: _Route) -> bool:
    """Other conditions at the guarded call do not help; those in a callee may keep the collective from running."""
    return any(step.grouped or step.if_sharded for _, step in route) or any(step.conditional for _, step in route[1:])


class _Routes:
    """The surest way from a call to a collective."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known: dict[tuple[str, str, int], _Route] = {}

    def is_met_later(self, path: str, step: Step, steps: list[Step]) -> bool:
        """Whether ranks that leave the function after this call meet the others at a call further down."""
        later = (other for other in steps if other.line > step.line and not other.guard)
        return bool(step.guard and step.guard.parting) and any(self.of(path, other) for other in later)

    def of(self, path: str, step: Step, depth: int = 1) -> _Route:
        if step.callee is None:
            return [(path, step)]
        callee = self._tree.shared(Resolver).callee(step.callee, path) if depth < _LONGEST_ROUTE else None
        if callee is None:
            return []
        key = (callee.path, callee.definition.name, depth)
        if key not in self._known:
            steps = self._tree.facts(STEPS, [callee.path]).get(callee.path, {}).get(callee.definition.name, [])
            found = filter(None, (self.of(callee.path, inner, depth + 1) for inner in steps))
            self._known[key] = min(
                found, key=lambda route: (_doubt(route) or route[0][1].conditional, len(route)), default=[]
            )
        return [(path, step), *self._known[key]] if self._known[key] else []
