"""Calls that leave a parameter None, where the function cannot get through its body with that."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.calls import rivals
from reviewer.semantics.calls.callees import BoundCall, Calls
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.flow.nones import needed_parameters
from reviewer.semantics.program import Program
from reviewer.semantics.values.terms import NONE
from reviewer.syntax.python.file import PythonFile


class Need(Struct, frozen=True, array_like=True):
    """A None for `parameter` raises `error` at `line`."""

    parameter: str
    error: str
    line: int


class NoneArgument(NamedTuple):
    """A call that fails a need, with a None that it writes out or else with the default."""

    call: BoundCall
    need: Need
    is_default: bool


def _needs(file: PythonFile) -> dict[int, list[Need]]:
    found = {
        file.line(function): [
            Need(param.name.value, error, file.line(use)) for param, use, error in needed_parameters(function, file)
        ]
        for function in file.find(cst.FunctionDef)
    }
    return {line: needs for line, needs in found.items() if needs}


NEEDS: Fact[dict[int, list[Need]]] = Fact(_needs, dict[int, list[Need]])
"""By the line of the function."""


def none_arguments(path: str, program: Program) -> Iterator[NoneArgument]:
    """Those of a file's calls that can reach nothing else."""
    calls = program.tree.shared(Calls)
    for site in calls.sites(path):
        match calls.targets(site.term, path):
            case (Reached(doubt="") as reached,) if nones := _left_none(reached):
                call, callee = BoundCall(path, site, reached), reached.callee.path
                needs = program.tree.readable_facts(NEEDS, [callee]).get(callee, {}).get(reached.definition.line, [])
                need = next((one for one in needs if one.parameter in nones), None)
                if need and not _may_reach_another(call, program):
                    yield NoneArgument(call, need, need.parameter not in reached.passed)


def _left_none(reached: Reached) -> set[str]:
    if reached.binding.misfit:
        return set()
    written = {name for name, one in reached.passed.items() if one.value == NONE and one.place is not None}
    defaults = {one.name for one in reached.parameters if one.default == "None" and one.name not in reached.passed}
    return written if reached.binding.unpacks else written | defaults


def _may_reach_another(call: BoundCall, program: Program) -> bool:
    doubts = (
        *(rivals.is_of_a_protocol, rivals.may_be_a_namesake, rivals.is_imported_by_a_guess),
        *(rivals.is_reassigned, rivals.is_patched),
    )
    return rivals.is_overridden(call.reached, program) or any(holds(call, program) for holds in doubts)
