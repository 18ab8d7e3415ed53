import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Change, ChangeRule, Finding, PythonFile, statements
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, innermost

from .exits import is_endless, never_returns
from .sites import new_sites

_RESULT_IS_UNUSED = re.compile(r"__(init|post_init|del|a?exit|(set|del)(item|attr)|setstate)__")


class MissingReturn(ReadsSites, ChangeRule):
    """A function can reach its end and return `None`, although its return type does not allow that.

    The caller then fails somewhere else, far from the cause. Add the `return`, raise an error, or correct the type.

    Where the function ends in a loop, a `match`, an assertion or several tests in a row, which may cover every case
    that occurs, the finding is only suspected. Left alone: stubs, abstract methods, methods whose result Python does
    not need, such as setters, and a function that ends by calling something like `exit` or `fail`. Only what a change
    brings is reported.
    """

    id = "missing-return"
    question = "Can any input that the callers really pass reach the end of this function?"
    codes = (Code.IMPLICIT_RETURN,)
    ignore_codes = "return|body"

    flags = ["def last_rank(world_size: int) -> int:\n    rank = world_size - 1"]
    allows = [
        "def last_rank(world_size: int) -> int | None:\n    if world_size:\n        return world_size - 1",
        'class Dataset:\n    def size(self) -> int:\n        """The number of samples."""',
    ]

    def check(self, change: Change) -> Iterator[Finding]:
        changed = [one for one in diagnostics(change.head, self.codes) if one.path in change.by_path]
        for diagnostic, site in new_sites(self, change, changed):
            how = "always returns" if " always " in diagnostic.message else "can return"
            yield self.finding(
                site.location,
                f"`{site.location.symbol}` {how} `None`, although callers are promised `{site.name}`.",
                suspected=site.doubtful,
                evidence=site.evidence,
            )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        function = next(iter(innermost(cst.FunctionDef, offset, file)), None)
        if function is None or function.returns is None or _owes_no_result(function, file):
            return None
        promised = " ".join(file.code(function.returns.annotation).split())
        if promised.endswith(("NoReturn", "Never")) or not (ends := list(_open_ends(function.body, file))):
            return None
        sure = [end for end in ends if " always " in diagnostic.message or not _may_cover_every_case(end, file)]
        step = "The function can end after this with no `return`."
        return Site(
            file.locate(function, through=function.returns),
            promised,
            doubtful=not sure,
            evidence=(file.evidence((sure or ends)[0], step),),
        )


def _owes_no_result(function: cst.FunctionDef, file: PythonFile) -> bool:
    decorators = (file.code(one.decorator) for one in function.decorators)
    return _RESULT_IS_UNUSED.fullmatch(function.name.value) is not None or any(
        "abstract" in name or name.endswith((".setter", ".deleter")) for name in decorators
    )


def _open_ends(block: cst.BaseSuite, file: PythonFile) -> Iterator[cst.CSTNode]:
    """The last statements of a block after which it may go on."""
    last = statements(block)[-1]
    if isinstance(last, cst.Return | cst.Raise) or never_returns(last, file):
        return
    arms, may_be_passed = _arms(last, file)
    for arm in arms:
        yield from _open_ends(arm, file)
    if may_be_passed:
        yield last


def _arms(statement: cst.CSTNode | None, file: PythonFile) -> tuple[list[cst.BaseSuite], bool]:
    """The blocks in which a statement can end, and whether it can also end in none of them."""
    match statement:
        case cst.With() | cst.Else():
            return [statement.body], False
        case cst.Try() | cst.TryStar():
            return [(statement.orelse or statement).body, *(handler.body for handler in statement.handlers)], False
        case cst.If():
            later, may_be_passed = _arms(statement.orelse, file)
            return [statement.body, *later], may_be_passed
        case cst.Match():
            last = statement.cases[-1]
            takes_the_rest = isinstance(last.pattern, cst.MatchAs) and not last.pattern.pattern and not last.guard
            return [case.body for case in statement.cases], not takes_the_rest
        case cst.For() if is_endless(statement.iter, file):
            return [], bool(file.find(cst.Break, statement))
    return [], True


def _may_cover_every_case(end: cst.CSTNode, file: PythonFile) -> bool:
    if not isinstance(end, cst.If):
        return isinstance(end, cst.For | cst.While | cst.Match | cst.Assert)
    block = file.parent(end)
    before = statements(block)[-2:-1] if isinstance(block, cst.IndentedBlock) else []
    return end.orelse is not None or any(isinstance(one, cst.If) and file.find(cst.Return, one) for one in before)
