from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import libcst as cst

from reviewer import Change, ChangeRule, Finding, PythonFile, dotted_name, is_test
from reviewer.semantics.flow.branches import LOOPS, on_every_path
from reviewer.semantics.flow.expected import expects
from reviewer.syntax.python.scopes import Binding
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, innermost

from .exits import is_endless, never_returns
from .sites import new_sites

_KEEPS_THE_LENGTH = ("enumerate", "reversed", "sorted", "zip", "list", "tqdm")
_TESTS = (cst.Attribute, cst.Comparison, cst.BooleanOperation, cst.UnaryOperation)
_SAY_NOTHING = {"self", "None", "True", "False", "len", "isinstance", "hasattr", "getattr"}


class PossiblyUnbound(ReadsSites, ChangeRule):
    """A variable is read on a path that never assigned it.

    It is set only in one branch, in a `try` that can fail first, or in a loop that may not run, so the read can
    raise `UnboundLocalError`. The finding is always suspected, since the path may be one that never occurs.

    Left alone: a read under a condition that shares a variable with the assignment's, a chain of `if` and `elif`
    that assigns or exits in every branch, `while` loops, loops over a `range` or a literal, optional imports, and
    tests. Only what a change brings is reported.
    """

    id = "possibly-unbound"
    question = "Is there a real input or setting for which this line runs and none of the assignments does?"
    codes = (Code.POSSIBLY_UNBOUND,)
    ignore_codes = "bound|undefined|unresolved|name"

    flags = [
        "def train(loader):\n    for step, batch in enumerate(loader):\n        print(batch)\n    return step",
        "def load(path, resume):\n    if resume:\n        state = open(path)\n    return state",
    ]
    allows = [
        "def load(path, resume):\n    if resume:\n        state = open(path)\n    if resume:\n        print(state)"
    ]

    def check(self, change: Change) -> Iterator[Finding]:
        found = diagnostics(change.head, self.codes)
        changed = [one for one in found if one.path in change.by_path and not is_test(one.path)]
        for _, site in new_sites(self, change, changed):
            error = "UnboundLocalError" if site.location.symbol else "NameError"
            yield self.finding(
                site.location,
                f"`{site.name}` may not have been assigned by here, and reading it then raises `{error}`.",
                suspected=True,
                evidence=site.evidence,
                # Variables that one branch or loop sets are one problem.
                group=f"{site.location.path}:{site.evidence[0].line}",
            )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        read = next(iter(innermost(cst.Name, offset, file)), None)
        if read is None or expects(read, ["NameError", "UnboundLocalError"], file):
            return None
        bindings = [one for one in file.scopes.lookup(read.value, read) if _assigns_before(one, read, file)]
        guards = _names_in(_guards_of(read, file), file)
        obstacles = [block for binding in bindings if (block := _obstacle(binding, read, guards, file))]
        if not bindings or len(obstacles) < len(bindings) or _are_cases_of_one_test(obstacles, file):
            return None
        how = {cst.For: "if this loop runs", cst.Try: "if nothing fails first"}
        step = f"`{read.value}` is assigned only {how.get(type(obstacles[0]), 'in a branch of this')}."
        return Site(file.locate(read), read.value, evidence=(file.evidence(obstacles[0], step),))


def _assigns_before(binding: Binding, read: cst.Name, file: PythonFile) -> bool:
    """`total += x` and `total = total + x` read first, and `total: int` assigns nothing."""
    if isinstance(binding.node, cst.AnnAssign) and binding.node.value is None:
        return False
    reads_first = isinstance(binding.node, cst.BaseSmallStatement) and file.contains(binding.node, read)
    return file.order(binding.node) < file.order(read) and not reads_first


def _blocks_between(binding: cst.CSTNode, read: cst.CSTNode, file: PythonFile) -> list[cst.CSTNode]:
    """The branches, loops and `try` blocks that may keep a binding from the read, innermost first."""
    return [
        outer
        for outer in (binding, *file.ancestors(binding))
        if isinstance(outer, cst.If | cst.For | cst.While | cst.Try | cst.Match)
        and (not file.contains(outer, read) or (isinstance(outer, cst.Try) and not file.contains(outer.body, read)))
    ]


def _obstacle(binding: Binding, read: cst.Name, guards: set[str], file: PythonFile) -> cst.CSTNode | None:
    """The block that may keep a binding from the read. None if the author had reason to think that nothing does."""
    blocks = _blocks_between(binding.node, read, file)
    if not blocks or binding.imported or isinstance(binding.node, cst.NamedExpr) or "locals" in guards:
        return None
    # A value that a branch left in an earlier iteration is another rule's.
    in_one_loop = any(isinstance(outer, LOOPS) and file.contains(outer, read) for outer in file.ancestors(binding.node))
    if in_one_loop and isinstance(blocks[-1], cst.If):
        return None
    if any(isinstance(block, cst.If) and _names_in([block.test], file) & guards for block in blocks):
        return None
    return next((block for block in reversed(blocks) if not _is_taken(block, read, guards, file)), None)


def _is_taken(block: cst.CSTNode, read: cst.Name, guards: set[str], file: PythonFile) -> bool:
    """Whether a block surely assigns the variable whenever the read is reached."""
    targets = (part for one in file.find(cst.AssignTarget, block) for part in _operands(one.target, file))
    flags = set(map(dotted_name, targets)) - {read.value}
    if not guards.isdisjoint(flags):
        return True
    if isinstance(block, cst.For):
        return _has_items(block.iter, file) or bool(_names_in([block.iter], file) & guards)
    if isinstance(block, cst.While):
        return True
    bindings, arms = file.scopes.lookup(read.value, read), _alternatives(block, file)
    return len(arms) > 1 and all(
        not file.contains(arm, read) and (any(file.contains(arm, one.node) for one in bindings) or _leaves(arm, file))
        for arm in arms
    )


def _has_items(source: cst.BaseExpression, file: PythonFile) -> bool:
    if not isinstance(source, cst.Call):
        return isinstance(source, cst.List | cst.Tuple)
    name = (dotted_name(source.func) or "").rpartition(".")[2]
    if name in _KEEPS_THE_LENGTH and source.args:
        return _has_items(source.args[0].value, file)
    return name in ("range", "trange") or is_endless(source, file)


def _alternatives(block: cst.CSTNode, file: PythonFile) -> list[cst.CSTNode]:
    """The arms of a `match`, of a `try`, or of the whole chain to which an `if` belongs."""
    if isinstance(block, cst.Match):
        return [case.body for case in block.cases]
    if isinstance(block, cst.Try):
        return [block.body, *(handler.body for handler in block.handlers)]
    while isinstance(parent := file.parent(block), cst.If):
        block = parent
    arms: list[cst.CSTNode] = []
    branch: cst.CSTNode | None = block
    while isinstance(branch, cst.If | cst.Else):
        arms.append(branch.body)
        branch = branch.orelse if isinstance(branch, cst.If) else None
    return arms


def _leaves(block: cst.CSTNode, file: PythonFile) -> bool:
    return on_every_path(block, partial(never_returns, file=file), file)


def _are_cases_of_one_test(blocks: Sequence[cst.CSTNode], file: PythonFile) -> bool:
    """Separate `if` statements about one variable are a chain in all but name."""
    tests = [_names_in([block.test], file) for block in set(blocks) if isinstance(block, cst.If)]
    are_siblings = len({file.parent(block) for block in blocks}) == 1
    return are_siblings and len(tests) > 1 and bool(set.intersection(*tests))


def _guards_of(read: cst.CSTNode, file: PythonFile) -> Iterator[cst.CSTNode]:
    """The conditions around a read, and those of the assertions and early exits before it."""
    for outer in file.ancestors(read):
        if isinstance(outer, cst.If | cst.IfExp | cst.While) and not file.contains(outer.test, read):
            yield outer.test
        elif isinstance(outer, cst.BooleanOperation) and file.contains(outer.right, read):
            yield outer.left
        elif isinstance(outer, cst.For) and not file.contains(outer.iter, read):
            yield outer.iter
    scope = file.enclosing(read, cst.FunctionDef) or file.module
    checks: list[cst.If | cst.Assert] = file.find((cst.If, cst.Assert), scope)
    for check in checks:
        if file.order(check) > file.order(read) or file.contains(check, read):
            continue
        # Leaving a loop says nothing about the code after it.
        loop = file.enclosing(check, LOOPS) if file.find((cst.Break, cst.Continue), check) else None
        if isinstance(check, cst.Assert) or (_leaves(check.body, file) and file.contains(loop or scope, read)):
            yield check.test


def _names_in(nodes: Iterable[cst.CSTNode], file: PythonFile) -> set[str]:
    """The variables and whole attribute chains in some expressions, and in the tests for which variables stand."""
    parts = [part for node in nodes for part in _operands(node, file)]
    variables = (file.scopes.lookup(part.value, part) for part in parts if isinstance(part, cst.Name))
    values = [bindings[0].value for bindings in variables if len(bindings) == 1]
    parts += [part for value in values if isinstance(value, _TESTS) for part in _operands(value, file)]
    return set(filter(None, map(dotted_name, parts))) - _SAY_NOTHING


def _operands(expression: cst.CSTNode, file: PythonFile) -> list[cst.CSTNode]:
    return [part for part in file.walk(expression) if not isinstance(file.parent(part), cst.Attribute)]
