from collections.abc import Iterable, Iterator

import libcst as cst

from reviewer import Change, ChangeRule, Finding, PythonFile, dotted_name, is_test, statements
from reviewer.syntax.python.scopes import Binding
from reviewer.tools.ty import Code, Diagnostic, diagnostics

from .sites import ReadsSites, Site, expects, innermost, new_diagnostics

_LOOPS = (cst.For, cst.While)
_JUMPS = (cst.Return, cst.Raise, cst.Continue, cst.Break)
_SAY_NOTHING = {"self", "None", "True", "False", "len", "isinstance", "hasattr", "getattr"}


class PossiblyUnbound(ReadsSites, ChangeRule):
    """A variable is read on a path that never assigned it.

    It is set only in one branch, in a `try` that can fail first, or in a loop that may not run, so the read can
    raise `UnboundLocalError`. The finding is always suspected, since the path may be one that never occurs.

    Left alone: a read under a condition that shares a variable with the assignment's, a chain of `if` and `elif`
    that assigns in every branch, loops over a `range` or a literal, optional imports, and tests. Only what a change
    brings is reported.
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
        for _, site in self.sites(change.head, new_diagnostics(change, changed)):
            yield self.finding(
                site.location,
                f"`{site.name}` may not have been assigned by here, and reading it then raises `UnboundLocalError`.",
                suspected=True,
                evidence=site.evidence,
                # Variables that one branch or loop sets are one problem.
                group=f"{site.location.path}:{site.evidence[0].line}",
            )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        read = next(iter(innermost(cst.Name, offset, file)), None)
        if read is None or expects(read, ["NameError", "UnboundLocalError"], file):
            return None
        bindings = [one for one in file.scopes.lookup(read.value, read) if file.order(one.node) < file.order(read)]
        if not bindings or any(_is_surely_reached(binding, read, file) for binding in bindings):
            return None
        block = _blocks_between(bindings[0].node, read, file)[-1]
        how = {cst.For: "if this loop runs", cst.While: "if this loop runs", cst.Try: "if nothing fails first"}
        step = f"`{read.value}` is assigned only {how.get(type(block), 'in a branch of this')}."
        return Site(file.locate(read), read.value, evidence=(file.evidence(block, step),))


def _blocks_between(binding: cst.CSTNode, read: cst.CSTNode, file: PythonFile) -> list[cst.CSTNode]:
    """The branches, loops and `try` blocks that may keep a binding from the read, innermost first."""
    return [
        outer
        for outer in (binding, *file.ancestors(binding))
        if isinstance(outer, cst.If | cst.For | cst.While | cst.Try | cst.Match)
        and (not file.contains(outer, read) or (isinstance(outer, cst.Try) and not file.contains(outer.body, read)))
    ]


def _is_surely_reached(binding: Binding, read: cst.Name, file: PythonFile) -> bool:
    """Whether the author had reason to think that this binding comes before the read."""
    blocks = _blocks_between(binding.node, read, file)
    if not blocks or binding.imported or isinstance(binding.node, cst.NamedExpr):
        return True
    # A value that a branch left in an earlier iteration is another rule's.
    in_one_loop = any(
        isinstance(outer, _LOOPS) and file.contains(outer, read) for outer in file.ancestors(binding.node)
    )
    if in_one_loop and isinstance(blocks[-1], cst.If):
        return True
    if "locals" in (guards := _names_in(_guards_of(read, file), file)):
        return True
    return all(_is_taken(block, read.value, guards, file) for block in blocks) or any(
        isinstance(block, cst.If) and _names_in([block.test], file) & guards for block in blocks
    )


def _is_taken(block: cst.CSTNode, name: str, guards: set[str], file: PythonFile) -> bool:
    assigned = _names_in((target.target for target in file.find(cst.AssignTarget, block)), file)
    if guards & (assigned - {name}):
        return True
    if isinstance(block, cst.For):
        source = block.iter
        if isinstance(source, cst.Call) and dotted_name(source.func) in ("enumerate", "tqdm") and source.args:
            source = source.args[0].value
        is_range = isinstance(source, cst.Call) and dotted_name(source.func) in ("range", "trange")
        return is_range or isinstance(source, cst.List | cst.Tuple) or bool(_names_in([source], file) & guards)
    if isinstance(block, cst.If):
        first = block
        while isinstance(parent := file.parent(first), cst.If):
            first = parent
        return isinstance(first.orelse, cst.If) and _assigns_in_each_branch(first, name, file)
    return isinstance(block, cst.While | cst.Match)


def _assigns_in_each_branch(chain: cst.If, name: str, file: PythonFile) -> bool:
    branch: cst.If | cst.Else | None = chain
    while branch:
        binds = any(file.contains(branch.body, one.node) for one in file.scopes.lookup(name, chain))
        if not binds and not isinstance(statements(branch.body)[-1], _JUMPS):
            return False
        branch = branch.orelse if isinstance(branch, cst.If) else None
    return True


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
        leaves = isinstance(check, cst.Assert) or isinstance(statements(check.body)[-1], _JUMPS)
        if leaves and file.order(check) < file.order(read) and not file.contains(check, read):
            yield check.test


def _names_in(nodes: Iterable[cst.CSTNode], file: PythonFile) -> set[str]:
    """The variables and whole attribute chains in some expressions."""
    parts = (part for node in nodes for part in file.walk(node) if not isinstance(file.parent(part), cst.Attribute))
    return set(filter(None, map(dotted_name, parts))) - _SAY_NOTHING
