import builtins
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from reviewer import Change, ChangeRule, Edit, Evidence, Finding, Location, is_test
from reviewer.copies.declared import DeclaredCopies
from reviewer.repo.diff import FileDiff
from reviewer.syntax.source import Source

from .kinship import is_vendored
from .logical_lines import Line, Scope, scopes_in
from .repairs import Repair, repairs
from .siblings import Sibling, siblings

_FROZEN_PATH = re.compile(r"(?i)(^|[/_])(legacy|deprecated|archived?|frozen|old)([/_]|\.py$)")
_FORK = re.compile(r"(?i)\bfork(ed)? (of|from)\b|\bvendored\b|\b(deliberate|intentional)(ly)? (fork|diverge|differ)")
_HEADER_LINES = 30
_WORDS_SEARCHED = 4
_LONGEST_QUOTE = 160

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
    """A repair, and the file at head that has it."""

    repair: Repair
    source: Source


class MissedCopy(ChangeRule):
    """A change repairs one copy of some code, and another copy keeps the old text.

    The rule looks for the lines that a small edit replaced, or the gap that it filled, in any near-identical function
    or block, in the same file or another. The stale lines are the location, and the fix makes the same edit there.

    It is a warning when the edit corrects a few tokens or adds a guard, and the two functions were all but the same.
    Other edits, and likeness that covers only a block, are suspected.

    It leaves alone edits to comments, layout, messages, logging, annotations and local names; functions that were
    reworked or given other parameters; edits that need something which the other file does not have; tests; vendored
    and legacy code; and code that calls itself a fork. Declared copies are left to `copy-drift`.
    """

    id = "missed-copy"
    question = "Does the reason for this edit hold in the other place too, or are the two meant to differ?"

    flags = [({"bert/resume.py": _OLD, "llama/resume.py": _OLD}, {"bert/resume.py": _NEW})]
    allows = [({"bert/resume.py": _OLD, "llama/resume.py": _OLD}, {"bert/resume.py": _NEW, "llama/resume.py": _NEW})]

    def check(self, change: Change) -> Iterator[Finding]:
        head = change.head
        scopes_at = cache(scopes_in)
        edits = [edited for diff in change.files for edited in _repairs_in(diff, change)]
        declared = head.shared(DeclaredCopies)
        paths = [path for path in head.paths(".py") if _is_maintained(path) and declared.original(path) == path]
        sources = [source for path in (paths if edits else ()) if (source := head.source(path))]
        reported = set()
        for repair, edited in edits:
            words = _words(repair)
            for source in sources:
                is_its_source = source is not edited and source.path == declared.original(edited.path)
                if is_its_source or not all(word in source.text for word in words):
                    continue
                for sibling in (one for scope in scopes_at(source) for one in siblings(repair, scope)):
                    place = source.path, sibling.stale[0].line
                    if place not in reported and _was_missed(repair, edited, sibling, source, change):
                        reported.add(place)
                        yield self._missed(repair, edited, sibling, source)

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return f"{occurrences[0].message} It is missing in {len(occurrences)} places."

    def _missed(self, repair: Repair, edited: Source, sibling: Sibling, source: Source) -> Finding:
        stale, scope = sibling.stale, sibling.scope
        made = repair.added or repair.after.lines[min(repair.position, len(repair.after.lines) - 1) :][:1]
        cause = Location(edited.path, made[0].line, made[-1].end_line) if made else None
        origin = f"`{repair.after.symbol}`" if repair.after.symbol else "the script"
        here = f"`{scope.symbol}`" if scope.symbol else "this script"
        what = f"now has `{_quote(repair.added[0], edited)}`" if repair.added else "no longer has these lines"
        return self.finding(
            Location(source.path, stale[0].line, stale[-1].end_line, scope.symbol),
            f"The edit to {origin} did not reach its copy in `{source.path}`. "
            "Make it there too, unless the two are meant to differ.",
            suspected=not (repair.looks_like_a_fix and sibling.is_whole_function),
            evidence=[
                Evidence(f"{origin} {what}", edited.path, cause.line if cause else 1),
                Evidence(
                    f"{here} has {sibling.shared} of the statements that it had before",
                    source.path,
                    (scope.header or stale[0]).line,
                ),
            ],
            cause=cause,
            fix=self.fix("Make the same edit", _same_edit(repair, edited, sibling, source)),
            group=f"{edited.path}:{repair.after.symbol}",
        )


def _is_maintained(path: str) -> bool:
    return not (is_test(path) or is_vendored(path) or _FROZEN_PATH.search(path))


def _repairs_in(diff: FileDiff, change: Change) -> Iterator[_Edited]:
    if not (diff.old_path and diff.path and diff.hunks and diff.path.endswith(".py") and _is_maintained(diff.path)):
        return
    old, new = change.base.source(diff.old_path), change.head.source(diff.path)
    if old is None or new is None:
        return
    before, after = _by_name(scopes_in(old)), _by_name(scopes_in(new))
    for key in sorted(before.keys() & after.keys()):
        yield from (_Edited(repair, new) for repair in repairs(before[key], after[key]))


def _by_name(scopes: list[Scope]) -> dict[tuple[str, int], Scope]:
    """A property's getter and setter have one name, so each also gets a number."""
    named: dict[tuple[str, int], Scope] = {}
    for scope in scopes:
        named[scope.symbol, next(n for n in range(len(scopes)) if (scope.symbol, n) not in named)] = scope
    return named


def _words(repair: Repair) -> list[str]:
    """Words that any file with the old lines, or with the lines around the gap, must contain."""
    lines = repair.removed or repair.before.lines[max(repair.start - 1, 0) : repair.start + 1]
    words = {word for line in lines for token in line.tokens for word in re.findall(r"\w+", token)}
    return sorted(words, key=lambda word: (-len(word), word))[:_WORDS_SEARCHED]


def _was_missed(repair: Repair, edited: Source, sibling: Sibling, source: Source, change: Change) -> bool:
    scope, stale = sibling.scope, sibling.stale
    first, last = (scope.header or scope.lines[0]).line, scope.lines[-1].end_line
    if source is edited and scope.header == repair.after.header:
        nearby = range(repair.position - 1, repair.position + len(repair.added) + 1)
        is_done = sibling.is_whole_function or sibling.start in nearby
    else:
        is_done = bool(repair.added) and all(line.tokens in scope.texts for line in repair.added)
    if is_done or change.adds(Location(source.path, stale[0].line, stale[-1].end_line)):
        return False
    if _FORK.search("\n".join([*source.lines[:_HEADER_LINES], *source.lines[max(first - 4, 0) : last]])):
        return False
    return repair.needs <= {*re.findall(r"\w+", source.text), *dir(builtins)}


def _quote(line: Line, source: Source) -> str:
    code = " ".join(text.strip() for text in source.lines[line.line - 1 : line.end_line]).replace("`", "'")
    return code if len(code) <= _LONGEST_QUOTE else f"{code[:_LONGEST_QUOTE]}…"


def _same_edit(repair: Repair, edited: Source, sibling: Sibling, source: Source) -> Edit | None:
    """The new lines at the sibling's depth, if the blocks around them are shaped alike and did not move."""
    before, after, lines = repair.before.lines, repair.after.lines, sibling.scope.lines
    added, stale = repair.added, lines[sibling.start : sibling.end]
    old = before[max(repair.start - 1, 0) : repair.end + 1]
    theirs = lines[max(sibling.start - 1, 0) : sibling.end + 1]
    following = zip(before[repair.end : repair.end + 1], after[repair.position + len(added) :], strict=False)
    if not added or len(old) != len(theirs) or any(was.indent != now.indent for was, now in following):
        return None
    shifts = {len(their.indent) - len(our.indent) for our, their in zip(old, theirs, strict=True)}
    text = edited.lines[added[0].line - 1 : added[-1].end_line]
    shift = shifts.pop()
    if shifts or {line.indent[:1] for line in (*old, *theirs)} not in ({" "}, {"\t"}):
        return None
    if shift and any("\n" in token for line in added for token in line.tokens):
        return None
    moved = [(old[0].indent[0] * shift + row if shift >= 0 else row[-shift:]) if row else "" for row in text]
    if any(row[:-shift].strip() for row in text if shift < 0):
        return None
    line = stale[0].line if stale else lines[sibling.start - 1].end_line + 1 if sibling.start else lines[0].line
    return Edit(source.path, line, stale[-1].end_line if stale else line - 1, "".join(f"{row}\n" for row in moved))
