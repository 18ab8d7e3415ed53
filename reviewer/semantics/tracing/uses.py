"""The lookups, assignments and calls of each function, with the tests under which they run."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import LOOPS, conditions
from reviewer.semantics.flow.exits import called_by, leaves
from reviewer.semantics.flow.expected import expected_at, expects
from reviewer.semantics.values.reading import assigned_to, name_given_by, term_of
from reviewer.semantics.values.terms import UNKNOWN, Term, item
from reviewer.syntax.python.file import PythonFile

MODULE = 0
"""In place of a function's line, for the code outside every function."""

_LOOKUPS = (cst.Attribute, cst.Subscript)
_USED = (*_LOOKUPS, cst.Call, cst.Comparison, cst.For, cst.CompFor, cst.StarredDictElement)
_MAY_NOT_RUN = (cst.Lambda, cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp, cst.ExceptHandler)
_DECIDING = frozenset({*_MAY_NOT_RUN, cst.For, cst.Else, cst.MatchCase, cst.FunctionDef})
_RUN_WHOLE = frozenset(
    {
        *(cst.Call, cst.Arg, cst.Attribute, cst.Subscript, cst.SubscriptElement, cst.Index, cst.BinaryOperation),
        *(cst.Element, cst.List, cst.Tuple, cst.DictElement, cst.Dict, cst.Assign, cst.AssignTarget, cst.Expr),
    }
)
_LOOKUP_ERRORS = ("KeyError", "AttributeError", "LookupError", "ConfigKeyError", "Exception", "BaseException")
_UNLIKE_A_REFUSAL = frozenset({"KeyboardInterrupt", "ImportError", "ModuleNotFoundError", "FileNotFoundError"})
_TRUE = Term("constant", "True")


class Guard(Struct, frozen=True, array_like=True):
    """A test and the outcome that lets code run. One that is `usual`, like a loop's, is met unless it is refuted."""

    test: Term
    holds: bool = True
    usual: bool = False
    loops: bool = False


class Use(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A term that is evaluated or, with a `value`, assigned to.

    `guards` index its scope's, and `exits` counts the scope's that stand before it. Code that `forgives` catches a
    failed lookup. One that `fails` stands for a `raise`, an exit with an error or a false assertion, and where code
    `is_tried` that may be caught.
    """

    term: Term
    line: int
    guards: tuple[int, ...] = ()
    exits: int = 0
    value: Term | None = None
    forgives: bool = False
    fails: bool = False
    is_tried: bool = False


class Scope(Struct, frozen=True):
    """A function, with those inside it. Each of `exits` lists the guards under which it returns or ends the run.

    `assignments` has the guards of each assignment to a variable that has several, by the text of its term.
    """

    name: str
    uses: list[Use]
    guards: list[Guard]
    exits: list[tuple[int, ...]]
    assignments: dict[str, tuple[int, ...]] = {}


def uses_of(file: PythonFile) -> dict[int, Scope]:
    """Each outermost function's scope by its line."""
    by_function: defaultdict[cst.CSTNode, list[cst.CSTNode]] = defaultdict(list)
    owners: list[cst.CSTNode] = [file.module] * len(file.nodes)
    # Outer ones come last, and overwrite those inside them.
    for function in reversed(file.find(cst.FunctionDef)):
        inside = file.numbers(function.body)
        owners[inside.start : inside.stop] = [function] * len(inside)
    for node in file.find((*_USED, cst.Return, cst.Expr, cst.Assert, cst.Raise)):
        by_function[owners[file.order(node)]].append(node)
    return {
        MODULE if owner is file.module else file.line(owner): _Reader(owner, file).scope(nodes)
        for owner, nodes in by_function.items()
    }


class _Reader:
    def __init__(self, owner: cst.CSTNode, file: PythonFile) -> None:
        self._owner = owner
        self._file = file
        self._guards: dict[Guard, int] = {}
        self._numbers: dict[cst.CSTNode, tuple[int, ...]] = {}

    def scope(self, nodes: list[cst.CSTNode]) -> Scope:
        file = self._file
        exits = [node for node in nodes if self._is_exit(node)]
        ends = [file.numbers(node).stop for node in exits]
        uses = [
            Use(
                term,
                line,
                self._numbered(node),
                bisect_left(ends, file.order(node) + 1),
                value,
                self._forgives(node),
                self._fails(node),
                self._is_tried(node),
            )
            for node in nodes
            for term, line, value in self._terms(node)
        ]
        exit_guards = [self._numbered(node) for node in exits]
        assignments = dict(self._assignments())
        return Scope(file.symbol(self._owner), uses, list(self._guards), exit_guards, assignments)

    def _assignments(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        for bindings in self._file.scopes.bound_in(self._owner).values():
            for one in bindings if len(bindings) > 1 else ():
                is_plain = type(one.node) in (cst.Assign, cst.AnnAssign, cst.AugAssign) and not self._is_tried(one.node)
                if is_plain and self._file.scopes.scope_of(one.node) is self._owner:
                    yield name_given_by(one, self._file).text, self._numbered(one.node)

    def _fails(self, node: cst.CSTNode) -> bool:
        file = self._file
        if type(node) not in (cst.Assert, cst.Raise, cst.Expr) or file.scopes.scope_of(node) is not self._owner:
            return False
        if isinstance(node, cst.Raise):
            raised = term_of(node.exc, file)
            is_an_exit = Term("builtin", "SystemExit") in (raised, *raised.parts[:1])
            return not is_an_exit or _is_a_failure(raised)
        call = called_by(node)
        return type(node) is cst.Assert or bool(call and leaves(node, file) and _is_a_failure(term_of(call, file)))

    def _is_tried(self, node: cst.CSTNode) -> bool:
        return not expected_at(node, self._file) <= _UNLIKE_A_REFUSAL

    def _is_exit(self, node: cst.CSTNode) -> bool:
        is_leaving = type(node) is cst.Return or (type(node) is cst.Expr and leaves(node, self._file))
        return is_leaving and self._file.scopes.scope_of(node) is self._owner

    def _forgives(self, node: cst.CSTNode) -> bool:
        return expects(node, _LOOKUP_ERRORS, self._file)

    def _terms(self, node: cst.CSTNode) -> Iterator[tuple[Term, int, Term | None]]:
        """A chain of lookups is one use, and a method's name belongs to its call."""
        file, parent = self._file, self._file.parent(node)
        match node:
            case cst.Call():
                yield term_of(node, file), file.line(node), None
            case cst.Attribute() | cst.Subscript():
                is_called = isinstance(parent, cst.Call) and parent.func is node
                is_inner = isinstance(parent, _LOOKUPS) and parent.value is node
                if is_called or (is_inner and not self._ends_chain(parent)) or not _may_be_traced(term_of(node, file)):
                    return
                line = file.line(node.attr if isinstance(node, cst.Attribute) else node.slice[0])
                value = UNKNOWN if self._is_deleted(node) else assigned_to(node, file)
                if value is None or isinstance(parent, cst.AugAssign):
                    yield term_of(node, file), line, None
                if value is not None:
                    yield term_of(node, file), line, value
            case cst.Comparison(comparisons=[cst.ComparisonTarget(operator=cst.In() | cst.NotIn())]):
                yield term_of(node, file), file.line(node), None
            case cst.For() | cst.CompFor():
                yield item(term_of(node.iter, file)), file.line(node.iter), None
            case cst.Assert() | cst.Raise() | cst.Expr() if self._fails(node):
                yield UNKNOWN, file.line(node), None
            case cst.StarredDictElement():
                yield item(term_of(node.value, file)), file.line(node), None

    def _ends_chain(self, step: cst.CSTNode | None) -> bool:
        """Whether a step is no lookup, but a method or something that is assigned."""
        assert step
        holder = self._file.parent(step)
        is_method = isinstance(holder, cst.Call) and holder.func is step
        return is_method or self._is_deleted(step) or assigned_to(step, self._file) is not None

    def _is_deleted(self, node: cst.CSTNode) -> bool:
        return type(self._file.parent(node)) is cst.Del

    def _numbered(self, node: cst.CSTNode) -> tuple[int, ...]:
        if isinstance(node, cst.Assert):
            return self._numbers_around(node)
        # All the parts of a plain expression run under the same tests.
        while type(parent := self._file.parent(node)) in _RUN_WHOLE and parent:
            node = parent
        if node not in self._numbers:
            self._numbers[node] = self._numbers_around(node)
        return self._numbers[node]

    def _numbers_around(self, node: cst.CSTNode) -> tuple[int, ...]:
        return tuple(self._guards.setdefault(guard, len(self._guards)) for guard in dict.fromkeys(self._around(node)))

    def _around(self, node: cst.CSTNode, nested: bool = False) -> Iterator[Guard]:
        file = self._file
        if isinstance(node, cst.Assert):
            yield Guard(term_of(node.test, file), holds=False)
        for one in conditions(node, file):
            loops = type(one.owner) is cst.While
            yield Guard(term_of(one.test, file), one.holds, one.early or loops, loops)
        for outer in file.ancestors(node):
            if outer is self._owner:
                return
            if type(outer) not in _DECIDING:
                continue
            if isinstance(outer, cst.FunctionDef) and file.contains(outer.body, node):
                calls = (call for call in file.find(cst.Call, self._owner) if not file.contains(outer, call))
                first = next((call for call in calls if file.code(call.func) == outer.name.value), None)
                yield from self._around(first, nested=True) if first and not nested else [Guard(UNKNOWN)]
                return
            if isinstance(outer, cst.For) and file.contains(outer.body, node):
                yield Guard(term_of(outer.iter, file), usual=True, loops=True)
            elif isinstance(outer, cst.MatchCase):
                yield from self._cases_up_to(outer)
            elif isinstance(outer, _MAY_NOT_RUN) or _is_after_a_loop(outer, file):
                yield Guard(UNKNOWN)

    def _cases_up_to(self, chosen: cst.MatchCase) -> Iterator[Guard]:
        statement = self._file.parent(chosen)
        assert isinstance(statement, cst.Match)
        subject = term_of(statement.subject, self._file)
        for case in statement.cases:
            yield Guard(UNKNOWN if case.guard else self._matches(subject, case.pattern), case is chosen)
            if case is chosen:
                return

    def _matches(self, subject: Term, pattern: cst.MatchPattern) -> Term:
        match pattern:
            case cst.MatchValue() | cst.MatchSingleton():
                return Term("operation", "==", (subject, term_of(pattern.value, self._file)))
            case cst.MatchOr():
                tests = (self._matches(subject, one.pattern) for one in pattern.patterns)
                return reduce(lambda left, right: Term("operation", "or", (left, right)), tests)
            case cst.MatchAs(pattern=None):
                return _TRUE
        return UNKNOWN


def _is_after_a_loop(node: cst.CSTNode, file: PythonFile) -> bool:
    return type(node) is cst.Else and isinstance(file.parent(node), LOOPS)


def _is_a_failure(ending: Term) -> bool:
    """Whether a call that ends the run is given a message, or a status other than zero."""
    given = ending.argument(0) or UNKNOWN
    return given.kind in ("string", "f-string") or (given.kind == "number" and given.text != "0")


def _may_be_traced(chain: Term) -> bool:
    while chain.kind in ("attribute", "subscript"):
        chain = chain.parts[0]
    return chain.kind not in ("builtin", "definition", "unknown")


USES: Fact[dict[int, Scope]] = Fact(uses_of, dict[int, Scope])
