"""Calls matched with their callees, argument by parameter."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewer import Evidence, Tree
from reviewer.syntax.python.outline import Definition, Parameter

from .dependants import focus_and_dependants
from .resolver import Callee, Resolver
from .sites import CALLERS, Argument, Call, Caller

_TAKE_A_GROUP = (
    *("all_gather", "all_gather_into_tensor", "all_gather_object", "all_reduce", "all_to_all", "all_to_all_single"),
    *("barrier", "broadcast", "broadcast_object_list", "gather", "gather_object", "get_world_size", "reduce"),
    *("reduce_scatter", "reduce_scatter_tensor", "scatter"),
)


class BoundCall(NamedTuple):
    """A call in the file at `path`, with the argument that each parameter gets."""

    path: str
    caller: Caller
    call: Call
    callee: Callee
    passed: dict[str, Argument]

    def about_callee(self, text: str) -> Evidence:
        """A sentence about the callee's definition."""
        return Evidence(text, self.callee.path, self.callee.definition.line) if self.callee.path else Evidence(text)


def bound_calls(tree: Tree) -> list[BoundCall]:
    """The calls that the focus can affect and whose callee is known. Get them with `tree.shared(bound_calls)`."""
    return list(_bound_calls(tree))


def _bound_calls(tree: Tree) -> Iterator[BoundCall]:
    resolver, paths = tree.shared(Resolver), tree.shared(focus_and_dependants)
    changed = _names_in_focus(tree, paths)
    for path, callers in tree.facts(CALLERS, paths).items():
        for caller in callers:
            for call in caller.calls:
                name = call.callee.dotted.rpartition(".")[2]
                if not tree.in_focus(path) and name not in changed:
                    continue
                if callee := _collective(call) or resolver.callee(call.callee, path):
                    passed = {one.name: given for one, given in zip(callee.positional, call.positional, strict=False)}
                    passed |= {given.keyword: given for given in call.arguments if given.keyword}
                    yield BoundCall(path, caller, call, callee, passed)


def _names_in_focus(tree: Tree, paths: list[str]) -> set[str]:
    outlines = (tree.outline(path) for path in paths if tree.focus and path in tree.focus)
    return {"apply"} | {one.name.rpartition(".")[2] for outline in outlines if outline for one in outline.definitions}


def _collective(call: Call) -> Callee | None:
    """One of torch's collectives, as far as its `group` goes."""
    name = call.callee.dotted
    module, _, function = name.rpartition(".")
    if module != "torch.distributed" or function not in _TAKE_A_GROUP:
        return None
    return Callee("", Definition(name, "function", 0, 0), (Parameter("group", "keyword-only", "None", None),))
