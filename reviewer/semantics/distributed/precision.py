"""The settings that decide in which dtype gradients are summed across ranks."""

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.libraries.devices import BITS, FLOAT32_SWITCHES, PRECISION_POLICIES, REDUCTION_DTYPES
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Value, Written, present
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import keyword_argument, string_value

_SETTINGS = REDUCTION_DTYPES | FLOAT32_SWITCHES


class Reduction(Struct, frozen=True):
    """The `value` of the setting `name`, or with none a policy that leaves it unset.

    `number` is the value's or the policy's place among the file's nodes. `parameters` is the policy's own dtype.
    `arms` are the tests, by place, and the outcomes under which it is set.
    """

    name: str
    value: Term | None
    number: int
    parameters: Term | None
    arms: set[tuple[int, bool]]

    def is_instead_of(self, other: "Reduction") -> bool:
        """Whether two lie on different sides of one test."""
        return any((test, not holds) in other.arms for test, holds in self.arms)


def reductions_in(file: PythonFile) -> list[Reduction]:
    """Extract a file's: keywords, dict entries, assignments and defaults."""
    if not file.mentions(*_SETTINGS, *PRECISION_POLICIES):
        return []
    named: list[tuple[str, cst.BaseExpression | None]] = [
        *((last_name(one.keyword), one.value) for one in file.find(cst.Arg)),
        *((string_value(one.key) or "", one.value) for one in file.find(cst.DictElement)),
        *((last_name(one.targets[0].target), one.value) for one in file.find(cst.Assign)),
        *((last_name(one.target), one.value) for one in file.find(cst.AnnAssign)),
        *((one.name.value, one.default) for one in file.find(cst.Param)),
    ]
    # A value that is handed on under its own name is judged where it is set.
    given = [(name, value) for name, value in named if value and name in _SETTINGS and last_name(value) != name]
    policies = (call for call in file.find(cst.Call) if term_of(call.func, file).name in PRECISION_POLICIES)
    unset = (
        one for one in policies if all(arg.keyword for arg in one.args) and not keyword_argument(one, "reduce_dtype")
    )
    return [
        *(
            _reduction(name, term_of(value, file), value, file.enclosing(value, cst.Call), file)
            for name, value in given
        ),
        *(_reduction("reduce_dtype", None, policy, policy, file) for policy in unset),
    ]


def bits_of(dtype: Term | None, path: str, program: Program) -> int | None:
    """The width of a dtype, if all that it may be have the same."""
    widths = {BITS.get(_spelling(one)) for one in present(program.values(dtype, path))} if dtype else set()
    return widths.pop() if len(widths) == 1 else None


def _spelling(dtype: Value) -> str:
    if isinstance(dtype, Foreign):
        return dtype.name.rpartition(".")[2]
    return dtype.term.text.rpartition(".")[2] if isinstance(dtype, Written) else ""


def _reduction(name: str, value: Term | None, node: cst.CSTNode, call: cst.Call | None, file: PythonFile) -> Reduction:
    parameters = term_of(call, file).argument(None, "param_dtype")
    arms = {(file.order(one.test), one.holds) for one in conditions(node, file)}
    return Reduction(name, value, file.order(node), parameters, arms)


REDUCTIONS: Fact[list[Reduction]] = Fact(reductions_in, list[Reduction])
