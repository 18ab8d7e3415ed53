import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Change, ChangeRule, Finding, PythonFile, dotted_name, statements
from reviewer.tools.ty import Code, Diagnostic, diagnostics

from .sites import ReadsSites, Site, innermost, new_diagnostics

_NEVER_RETURNS = re.compile(r"exit|fail|error|abort|raise|throw|skip|die|never|unreachable|exec", re.IGNORECASE)


class MissingReturn(ReadsSites, ChangeRule):
    """A function can reach its end and return `None`, although its return type does not allow that.

    The caller then fails somewhere else, far from the cause. Add the `return`, raise an error, or correct the type.

    Where the function ends in a loop, a `match` or an `if`/`elif` chain, which may cover every case that occurs,
    the finding is only suspected. Stubs and abstract methods are left alone, and so is a function that ends by
    calling something like `exit` or `fail`. Only what a change brings is reported.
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
        for diagnostic, site in self.sites(change.head, new_diagnostics(change, changed)):
            how = "always returns" if " always " in diagnostic.message else "can return"
            yield self.finding(
                site.location,
                f"`{site.location.symbol}` {how} `None`, although callers are promised `{site.name}`.",
                suspected=site.doubtful,
                evidence=site.evidence,
            )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        function = next(iter(innermost(cst.FunctionDef, offset, file)), None)
        if function is None or function.returns is None:
            return None
        if any("abstract" in file.code(decorator) for decorator in function.decorators):
            return None
        if not (ends := list(_open_ends(function.body))):
            return None
        step = "The function can end after this with no `return`."
        return Site(
            file.locate(function, through=function.returns),
            " ".join(file.code(function.returns.annotation).split()),
            doubtful=" always " not in diagnostic.message and all(map(_may_cover_every_case, ends)),
            evidence=(file.evidence(ends[0], step),),
        )


def _open_ends(block: cst.BaseSuite) -> Iterator[cst.CSTNode]:
    """The last statements of a block after which it may go on."""
    match last := statements(block)[-1]:
        case cst.Return() | cst.Raise() | cst.Assert():
            return
        case cst.Expr(value=cst.Call(func=func)) if _never_returns(dotted_name(func) or ""):
            return
        case cst.With():
            yield from _open_ends(last.body)
        case cst.Try():
            for part in (last.orelse or last, *last.handlers):
                yield from _open_ends(part.body)
        case cst.If():
            branch: cst.If | cst.Else | None = last
            while branch:
                yield from _open_ends(branch.body)
                if isinstance(branch, cst.Else):
                    return
                branch = branch.orelse
            yield last
        case _:
            yield last


def _never_returns(name: str) -> bool:
    return "log" not in name.lower() and _NEVER_RETURNS.search(name.rpartition(".")[2]) is not None


def _may_cover_every_case(end: cst.CSTNode) -> bool:
    return isinstance(end, cst.For | cst.While | cst.Match) or (isinstance(end, cst.If) and end.orelse is not None)
