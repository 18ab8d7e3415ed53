import builtins
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from reviewer import Change, ChangeRule, Evidence, Finding, Location, is_test
from reviewer.repo.diff import FileDiff
from reviewer.repo.roles import Origin, is_retired, is_vendored, origins_in
from reviewer.semantics.copies.declared import DeclaredCopies
from reviewer.semantics.copies.literals import KeptLiteral, kept_literals
from reviewer.semantics.copies.porting import same_edit
from reviewer.semantics.copies.repairs import Repair, repairs
from reviewer.semantics.copies.siblings import Footprint, Sibling, siblings
from reviewer.semantics.words import Words, words_in
from reviewer.syntax.python.logical_lines import Scope, scopes_in
from reviewer.syntax.source import Source

_HEADER_LINES = 30
_LINES_ABOVE = 4

_LOADER = """
def restore(loader, folder, rank):
    path = Path(folder) / f"loader_{{rank}}.pt"
    if not path.exists():
        return loader
    state = torch.load(path{options})
    loader.load_state_dict(state["loader"])
    return loader
"""
_OLD, _NEW = _LOADER.format(options=""), _LOADER.format(options=", weights_only=True")


class _Edited(NamedTuple):
    """The repairs to one function, and the file at head that has them."""

    repairs: list[Repair]
    source: Source


class MissedCopy(ChangeRule):
    """A change repairs one copy of some code, and another copy keeps the old text.

    The rule looks for the lines that a small edit replaced, or the gap that it filled, in any near-identical function
    or block, in the same file or another, and in a method of the same name and parameters in another class that shares
    half of the statements. The stale lines are the location, and the fix makes the same edit there.

    It is a warning when the two functions were the same, and the edit adds a guard, corrects an operator or an
    off-by-one, or turns a keyword on. It is suspected when they already differed, when only a part of the edit
    applies, and when it adds, drops or swaps a name or value, since the reason for that often holds in one place only.

    It is a warning too when most calls of a function trade one literal keyword for one setting, such as `args.betas`,
    and a call that has the setting at hand keeps the literal.

    It leaves alone edits to comments, layout, messages, logging, annotations and local names; functions that were
    reworked or given other parameters; edits that need something which the other file does not have; tests; vendored
    and legacy code; and code that calls itself a fork. Declared copies are left to `copy-drift`.
    """

    id = "missed-copy"
    question = "Does the reason for this edit hold in the other place too, or are the two meant to differ?"

    flags = [({"bert/resume.py": _OLD, "llama/resume.py": _OLD}, {"bert/resume.py": _NEW})]
    allows = [({"bert/resume.py": _OLD, "llama/resume.py": _OLD}, {"bert/resume.py": _NEW, "llama/resume.py": _NEW})]

    def check(self, change: Change) -> Iterable[Finding]:
        head, scopes_of = change.head, cache(scopes_in)
        declared = head.shared(DeclaredCopies)
        paths = [path for path in head.paths(".py") if _is_maintained(path) and declared.original(path) == path]
        found: dict[Location, Finding] = {}
        for edited in (edited for diff in change.files for edited in _edited_functions(diff, change)):
            words, its_source = head.shared(Words), declared.original(edited.source.path)
            fitting = {path for repair in edited.repairs for path in Footprint(repair).files_in(words)}
            for source in filter(None, map(head.source, filter(fitting.__contains__, paths))):
                if source is edited.source or source.path != its_source:
                    for scope in scopes_of(source):
                        for finding in self._compare(edited, scope, source, change):
                            found.setdefault(finding.location, finding)
        kept = [self._kept(one) for one in kept_literals(change, _is_maintained)]
        return [*kept, *(one for one in found.values() if not any(_holds(one, other.location) for other in kept))]

    def _kept(self, kept: KeptLiteral) -> Finding:
        literal, edits = kept.literal, kept.edits
        return self.finding(
            kept.place,
            f"This call ignores `{kept.setting}`. The change passes it for `{literal.name}` in {len(edits)} other "
            f"calls of `{literal.callee}`, which had the same literal.",
            evidence=[Evidence("this call now takes the setting", one.path, one.line) for one in edits[:2]],
            cause=edits[0],
            group=f"{literal.callee}:{literal.name}",
        )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        files = len({occurrence.location.path for occurrence in occurrences})
        return occurrences[0].message + (f" In all, {files} files keep the old text." if files > 1 else "")

    def _compare(self, edited: _Edited, scope: Scope, source: Source, change: Change) -> Iterator[Finding]:
        missed = [
            (repair, sibling)
            for repair in edited.repairs
            for sibling in siblings(repair, scope)
            if _was_missed(repair, edited.source, sibling, source, change)
        ]
        if not missed:
            return
        # Half of an edit may make no sense without the other half.
        all_apply = len({repair.start for repair, _ in missed}) == len(edited.repairs)
        # An edit that uses something which the change itself introduces is more likely part of a feature.
        earlier = _at_base(source, change) or source
        all_are_fixes = all(
            repair.looks_like_a_fix and repair.keeps_its_operands and _can_take(earlier, repair)
            for repair in edited.repairs
        )
        for repair, sibling in missed:
            if repair.looks_like_a_fix or (all_apply and sibling.likeness):
                edit = same_edit(repair, edited.source, sibling, source) if all_apply else None
                yield replace(
                    self._missed(repair, edited.source, sibling, source),
                    suspected=not (all_apply and all_are_fixes and sibling.likeness == 1),
                    fix=self.fix("Make the same edit", edit),
                )

    def _missed(self, repair: Repair, edited: Source, sibling: Sibling, source: Source) -> Finding:
        stale, scope, after = sibling.stale, sibling.scope, repair.after
        made = repair.added or after.lines[min(repair.position, len(after.lines) - 1) :][:1]
        cause = Location(edited.path, made[0].line, made[-1].end_line) if made else None
        origin = f"`{after.symbol}`" if after.symbol else "this script"
        twin = f"`{scope.symbol}`" if scope.symbol else "the script"
        where = twin if source is edited else f"its copy in `{source.path}`"
        where = "a copy of the same block" if source is edited and scope.symbol == after.symbol else where
        return self.finding(
            Location(source.path, stale[0].line, stale[-1].end_line, scope.symbol),
            f"The edit to {origin} did not reach {where}. Make it there too, unless the two are meant to differ.",
            evidence=[
                Evidence(f"the edit {_what_it_did(repair)}"),
                Evidence(
                    f"{twin} shares {sibling.shared} statements with the code as it was before the edit",
                    source.path,
                    (scope.header or stale[0]).line,
                ),
            ],
            cause=cause,
            group=f"{edited.path}:{after.symbol}",
        )


def _holds(finding: Finding, place: Location) -> bool:
    return finding.location.path == place.path and finding.location.line <= place.line <= finding.location.end_line


def _what_it_did(repair: Repair) -> str:
    if not repair.removed:
        return f"added lines that are missing just {'above' if repair.end < len(repair.before.lines) else 'below'} here"
    return f"{'rewrote' if repair.added else 'removed'} the same code"


def _is_maintained(path: str) -> bool:
    return not (is_test(path) or is_vendored(path) or is_retired(path))


def _edited_functions(diff: FileDiff, change: Change) -> Iterator[_Edited]:
    if not (diff.old_path and diff.path and diff.hunks and diff.path.endswith(".py") and _is_maintained(diff.path)):
        return
    old, new = change.base.source(diff.old_path), change.head.source(diff.path)
    if old is None or new is None:
        return
    before, after = _by_name(scopes_in(old)), _by_name(scopes_in(new))
    for key in sorted(before.keys() & after.keys()):
        if made := list(repairs(before[key], after[key])):
            yield _Edited(made, new)


def _by_name(scopes: list[Scope]) -> dict[tuple[str, int], Scope]:
    """A property's getter and setter have one name, so each also gets a number."""
    named: dict[tuple[str, int], Scope] = {}
    for scope in scopes:
        named[scope.symbol, next(n for n in range(len(scopes)) if (scope.symbol, n) not in named)] = scope
    return named


def _at_base(source: Source, change: Change) -> Source | None:
    """What a file that the change edited was before."""
    diff = change.by_path.get(source.path)
    return change.base.source(diff.old_path) if diff and diff.old_path else None


def _is_new(scope: Scope, source: Source, change: Change) -> bool:
    """Code that moved into a new function can look untouched in a diff."""
    old = _at_base(source, change)
    return old is not None and all(earlier.symbol != scope.symbol for earlier in scopes_in(old))


def _was_missed(repair: Repair, edited: Source, sibling: Sibling, source: Source, change: Change) -> bool:
    scope, stale = sibling.scope, sibling.stale
    first, last = (scope.header or scope.lines[0]).line, scope.lines[-1].end_line
    if source is edited and scope.header == repair.after.header:
        nearby = range(repair.position - 1, repair.position + len(repair.added) + 1)
        is_done = sibling.likeness > 0 or sibling.start in nearby
    else:
        is_done = bool(repair.added) and all(line.tokens in scope.texts for line in repair.added)
    if is_done or change.adds(Location(source.path, stale[0].line, stale[-1].end_line)):
        return False
    remarks = "\n".join([*source.lines[:_HEADER_LINES], *source.lines[max(first - _LINES_ABOVE, 0) : last]])
    if Origin.FORKED in origins_in(remarks) or _is_new(scope, source, change):
        return False
    return _can_take(source, repair)


def _can_take(source: Source, repair: Repair) -> bool:
    return repair.needs <= {*words_in(source.text), *dir(builtins)}
