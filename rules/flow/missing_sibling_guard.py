from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity, dotted_name, statements
from reviewer.semantics.flow.branches import LOOPS, Condition
from reviewer.semantics.flow.names import last_name, quoted, spelling, variables_in

_WRAPPERS = ("enumerate", "tqdm", "list", "sorted", "reversed", "iter", "tuple")
_BUILDS_ANYTHING = ("range", "zip", "product", "chain", "open", "dict", "set", "get", "getattr")
_OPPOSITES = {">=": "<", ">": "<=", "!=": "==", "isnot": "is", "notin": "in"}
_LEAST_SHARED_WITH_A_LONE_SIBLING = 0.7


class _Guard(NamedTuple):
    """The test that an item must pass, with the loop's own variables numbered so that loops can be compared."""

    test: str
    holds: bool


class MissingSiblingGuard(PythonRule):
    """Other loops over the same source skip some items, and this one does not.

    Padding batches, frozen parameters and empty entries have to be left out wherever the source is walked,
    and the loop that was written last tends to forget it.

    Always suspected. Loops are siblings when they stand in one class or module and walk the same expression,
    or the result of the same function. It takes two that skip, or one whose body is nearly the same, and at
    least half of the loops must have the guard. A loop that tests the same values in any way is left alone,
    and so are tests.
    """

    id = "missing-sibling-guard"
    severity = Severity.WARNING
    checks_tests = False
    question = "Can the items that the other loops skip reach this loop, and do they spoil its result?"

    flags = [
        """
        def scale(model, factor):
            for weight in model.parameters():
                if weight.grad is None:
                    continue
                weight.grad *= factor

        def clip(model, limit):
            for weight in model.parameters():
                if weight.grad is not None:
                    weight.grad.clamp_(-limit, limit)

        def add_noise(model):
            for weight in model.parameters():
                weight.grad += noise_like(weight)
        """
    ]
    allows = [
        """
        def freeze_biases(model):
            for name, weight in model.named_parameters():
                if not name.endswith("bias"):
                    continue
                weight.requires_grad = False

        def describe(model):
            for name, weight in model.named_parameters():
                print(name, weight.shape)
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if not file.find(cst.Continue):
            return
        families = defaultdict(list)
        for loop in file.find(cst.For):
            if source := _source(loop, file):
                families[id(file.enclosing(loop, cst.ClassDef)), source].append(loop)
        for (_, source), loops in families.items():
            if len(loops) > 1:
                yield from self._compare(loops, source, file)

    def _compare(self, loops: list[cst.For], source: str, file: PythonFile) -> Iterator[Finding]:
        users: defaultdict[_Guard, dict[cst.For, cst.If]] = defaultdict(dict)
        for loop in loops:
            for guard, branch in _guards(loop, file):
                users[guard].setdefault(loop, branch)
        reported = set()
        for guarded in users.values():
            if 2 * len(guarded) < len(loops) or not any(map(_skips, guarded.values())):
                continue
            model, branch = next(iter(guarded.items()))
            lacking = [loop for loop in loops if loop not in guarded and _lacks(loop, model, branch, file)]
            for loop in lacking:
                if loop not in reported and (len(guarded) > 1 or _alike(loop, model, branch, file)):
                    reported.add(loop)
                    yield self.finding(
                        file.locate(loop.iter),
                        f"This loop takes items that the other loops over `{source}` leave out. "
                        f"They test {quoted(branch.test, file)}, and this one does not.",
                        suspected=True,
                        evidence=[file.evidence(one, "a sibling loop has the guard") for one in guarded.values()],
                    )


def _source(loop: cst.For, file: PythonFile) -> str | None:
    """What a loop walks: an expression, or the function that made it."""
    source = loop.iter
    while isinstance(source, cst.Call) and last_name(source.func) in _WRAPPERS and source.args:
        source = source.args[0].value
    if isinstance(source, cst.Name):
        values = [binding.value for binding in file.scopes.lookup(source.value, source)]
        source = values[0] if len(values) == 1 and isinstance(values[0], cst.Call) else source
    if isinstance(source, cst.Call):
        name = dotted_name(source.func)
        return f"{name}()" if name and last_name(source.func) not in _BUILDS_ANYTHING else None
    return dotted_name(source)


def _own_variables(loop: cst.For, file: PythonFile) -> dict[str, str]:
    """Numbered from the right, so that `enumerate` does not move the item."""
    return {name.value: f"${number}" for number, name in enumerate(file.find(cst.Name, loop.target)[::-1])}


def _skips(branch: cst.If) -> bool:
    return isinstance(statements(branch.body)[-1], cst.Continue)


def _guards(loop: cst.For, file: PythonFile) -> Iterator[tuple[_Guard, cst.If]]:
    own = _own_variables(loop, file)
    for branch in file.find(cst.If, loop):
        if file.enclosing(branch, LOOPS) is not loop:
            continue
        for part in Condition(branch.test, not _skips(branch), branch).parts():
            if variables_in(part.test, file) & own.keys():
                yield _guard(part, own, file), branch


def _guard(condition: Condition, own: dict[str, str], file: PythonFile) -> _Guard:
    def numbered(node: cst.CSTNode) -> str:
        return "".join(own.get(token, token) for token in file.tokens(node))

    match condition.test:
        case cst.Comparison(left=left, comparisons=[only]):
            operator = spelling(only.operator, file)
            test = f"{numbered(left)} {_OPPOSITES.get(operator, operator)} {numbered(only.comparator)}"
            return _Guard(test, condition.holds != (operator in _OPPOSITES))
    return _Guard(numbered(condition.test), condition.holds)


def _lacks(loop: cst.For, model: cst.For, guard: cst.If, file: PythonFile) -> bool:
    """Whether a loop could make the model's test, uses what it protects, and makes no test like it."""
    theirs = _own_variables(model, file)
    outside = variables_in(guard.test, file) - theirs.keys()
    if any(file.scopes.lookup(name, guard) and not file.scopes.lookup(name, loop) for name in outside):
        return False
    attributes = {node.attr.value for node in file.find(cst.Attribute, guard.test)}
    about = (outside - {"isinstance", "hasattr", "len"}) | attributes
    tests = [node.test for node in file.find((cst.If, cst.IfExp, cst.CompIf, cst.Assert), loop)]  # type: ignore[attr-defined]
    mine = _own_variables(loop, file)
    tested = {name.value for test in tests for name in file.find(cst.Name, test)}
    if about & tested or (not about and mine.keys() & tested):
        return False
    selects = bool(file.find(cst.SimpleString, guard.test))
    return not file.contains(loop, model) and not file.contains(model, loop) and not (selects and mine.keys() & tested)


def _alike(loop: cst.For, model: cst.For, guard: cst.If, file: PythonFile) -> bool:
    ours = {name.value for name in file.find(cst.Name, loop.body)}
    theirs = {name.value for name in file.find(cst.Name, model.body) if not file.contains(guard, name)}
    return len(ours) > 4 and len(ours & theirs) >= _LEAST_SHARED_WITH_A_LONE_SIBLING * len(ours | theirs)
