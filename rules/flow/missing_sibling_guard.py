from collections import defaultdict
from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity
from reviewer.semantics.flow.branches import conditions, named_test
from reviewer.semantics.flow.loops import ItemTest, item_tests, own_variables, skips_the_item, source_name
from reviewer.semantics.flow.names import quoted, reads, variables_in
from reviewer.semantics.flow.places import chain_from
from reviewer.semantics.flow.uses import error_if_none

_LEAST_SHARED_WITH_A_LONE_SIBLING = 0.7


class MissingSiblingGuard(PythonRule):
    """Other loops over the same source skip some items, and this one does not.

    Padding batches, frozen parameters and empty entries have to be left out wherever the source is walked,
    and the loop that was written last tends to forget it.

    Loops are siblings when they stand in one class or module and walk the same expression, or the result of the same
    function. It takes two that skip, or one whose body is nearly the same, and at least half of the loops must have
    the guard. A loop that tests the same values in any way is left alone, and so are tests.

    A warning when two loops skip a None on which this one would raise. Otherwise it is suspected.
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
            if source := source_name(loop, file):
                families[id(file.enclosing(loop, cst.ClassDef)), source].append(loop)
        for (_, source), loops in families.items():
            if len(loops) > 1:
                yield from self._compare(loops, source, file)

    def _compare(self, loops: list[cst.For], source: str, file: PythonFile) -> Iterator[Finding]:
        users: defaultdict[ItemTest, dict[cst.For, cst.If]] = defaultdict(dict)
        for loop in loops:
            for guard, branch in item_tests(loop, file):
                users[guard].setdefault(loop, branch)
        reported = set()
        for guard, guarded in users.items():
            if 2 * len(guarded) < len(loops) or not any(map(skips_the_item, guarded.values())):
                continue
            model, branch = next(iter(guarded.items()))
            lacking = [loop for loop in loops if loop not in guarded and _lacks(loop, model, branch, file)]
            for loop in lacking:
                if loop not in reported and (len(guarded) > 1 or _alike(loop, model, branch, file)):
                    reported.add(loop)
                    evidence = [file.evidence(one, "a sibling loop has the guard") for one in guarded.values()]
                    if use := len(guarded) > 1 and _raises_on_none(loop, guard, file):
                        evidence.append(file.evidence(use, f"this raises if {quoted(use, file)} is None"))
                    yield self.finding(
                        file.locate(loop.iter),
                        f"This loop takes items that the other loops over `{source}` leave out. "
                        f"They test {quoted(named_test(branch.test, file), file)}, and this one does not.",
                        suspected=not use,
                        evidence=evidence,
                    )


def _lacks(loop: cst.For, model: cst.For, guard: cst.If, file: PythonFile) -> bool:
    """Whether a loop could make the model's test, uses what it protects, and makes no test like it."""
    theirs, test = own_variables(model, file), named_test(guard.test, file)
    outside = variables_in(test, file) - theirs.keys()
    if any(file.scopes.lookup(name, guard) and not file.scopes.lookup(name, loop) for name in outside):
        return False
    attributes = {node.attr.value for node in file.find(cst.Attribute, test)}
    about = (outside - {"isinstance", "hasattr", "len"}) | attributes
    tests = [named_test(node.test, file) for node in file.find((cst.If, cst.IfExp, cst.CompIf, cst.Assert), loop)]  # type: ignore[attr-defined]
    mine = own_variables(loop, file)
    tested = {name.value for one in tests for name in file.find(cst.Name, one)}
    if about & tested or (not about and mine.keys() & tested):
        return False
    selects = bool(file.find(cst.SimpleString, test))
    return not file.contains(loop, model) and not file.contains(model, loop) and not (selects and mine.keys() & tested)


def _raises_on_none(loop: cst.For, guard: ItemTest, file: PythonFile) -> cst.BaseExpression | None:
    """A use, on every pass, that needs what the guard shows not to be None."""
    for name, number in own_variables(loop, file).items():
        for use in (part for read in reads(name, loop.body, file) for part in chain_from(read, file)):
            is_guarded_elsewhere = guard == (f"{number}{''.join(file.tokens(use)[1:])} is None", False)
            if is_guarded_elsewhere and error_if_none(use, file) and not conditions(use, file, loop):
                return use
    return None


def _alike(loop: cst.For, model: cst.For, guard: cst.If, file: PythonFile) -> bool:
    ours = {name.value for name in file.find(cst.Name, loop.body)}
    theirs = {name.value for name in file.find(cst.Name, model.body) if not file.contains(guard, name)}
    return len(ours) > 4 and len(ours & theirs) >= _LEAST_SHARED_WITH_A_LONE_SIBLING * len(ours | theirs)
