"""What a formatter would change, in pieces that can be reported and applied one by one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Edit, Evidence, Finding, Fix, Location
from reviewer.syntax.meaning import Language
from reviewer.tools.line_matching import Span, differing

_LINES_SHOWN = 12
# These two keep the cost of a file in proportion to its length.
_MOST_TRIED_ALONE_PER_BLOCK = 12
_MOST_SHARING_A_FIX = 12


class Rewrite(Struct, frozen=True):
    """The lines from `line` on as they are and as the formatter writes them.

    Those with the same `batch` keep the file's meaning if they are made together. `flaw` is why this one is in none.
    """

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    batch: int | None = None
    flaw: str = ""

    @property
    def end_line(self) -> int:
        """The last line that is replaced."""
        return self.line + len(self.old) - 1

    def locate(self, path: str) -> Location:
        """The place, identified by its exact text, since the formatting is what is wrong."""
        return Location(path, self.line, self.end_line, subject="\n".join(self.old) or "\n")

    def evidence(self, path: str, tool: str) -> Evidence:
        """The start of the formatter's diff."""
        removed, added = ([f"{sign}{line}" for line in lines] for sign, lines in (("-", self.old), ("+", self.new)))
        shown = "\n".join([*removed[:_LINES_SHOWN], *added[:_LINES_SHOWN]])
        return Evidence(f"What `{tool}` changes:", path, self.line, shown)


def with_fixes(findings: Sequence[tuple[Finding, Rewrite]], tool: str, *, safe: bool) -> Iterator[Finding]:
    """One file's findings, each with the fix that makes its whole batch."""
    batches = defaultdict(list)
    for finding, rewrite in findings:
        if rewrite.batch is not None:
            batches[rewrite.batch].append((finding, rewrite))
        else:
            yield finding.without_fix(rewrite.flaw) if rewrite.flaw else finding
    for batch in batches.values():
        edits = (Edit(finding.location.path, one.line, one.end_line, _text(one.new)) for finding, one in batch)
        fix = Fix(f"Format as {tool} does", tuple(edits), safe)
        for number, (finding, _) in enumerate(batch):
            yield replace(finding, fix=fix) if number < _MOST_SHARING_A_FIX else finding


def in_batches(found: Sequence[Rewrite], lines: Sequence[str], language: Language) -> list[Rewrite]:
    """Rewrites in batches that keep the meaning: each alone, else with the rest of its block, else of the file."""
    try:
        starts = [1, *language.read(_text(lines)).starts[1:], len(lines) + 1] if found else []
    except UnreadableError as error:
        return [replace(one, flaw=error.reason) for one in found]
    batches: dict[int, int] = {}

    def attempt(some: Sequence[Rewrite]) -> None:
        # The blocks on either side are read too, since an edit can join its block to them.
        first = starts[max(bisect_right(starts, some[0].line) - 2, 0)]
        end = starts[min(bisect_right(starts, some[-1].end_line) + 1, len(starts) - 1)]
        if _keeps_meaning(some, lines[first - 1 : end - 1], first, language):
            batches.update((one.line, some[0].line) for one in some)

    for _, group in groupby(found, key=lambda one: bisect_right(starts, one.line)):
        of_block = list(group)
        for one in of_block if 1 < len(of_block) <= _MOST_TRIED_ALONE_PER_BLOCK else ():
            attempt([one])
        if rest := [one for one in of_block if one.line not in batches]:
            attempt(rest)
    if (rest := [one for one in found if one.line not in batches]) and _keeps_meaning(rest, lines, 1, language):
        batches.update((one.line, rest[0].line) for one in rest)
    flaw = f"it would change the {language.meaning}"
    return [replace(one, batch=batches[one.line]) if one.line in batches else replace(one, flaw=flaw) for one in found]


def _keeps_meaning(some: Sequence[Rewrite], lines: Sequence[str], first: int, language: Language) -> bool:
    rewritten = list(lines)
    for one in reversed(some):
        rewritten[one.line - first : one.end_line - first + 1] = one.new
    try:
        return language.agrees(language.read(_text(lines)), _text(rewritten))
    except UnreadableError:
        return False


def _text(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def rewrites(old: Sequence[str], new: Sequence[str]) -> list[Rewrite]:
    """The runs of lines that differ. None is empty, and none ends inside a bracket or string that it changed."""
    found = []
    for start, end, new_start, new_end in _joined(old, new):
        # An insertion takes in a line beside it, so that it has a place.
        after = int(start == end < len(old))
        before = int(start == end and not after and start > 0)
        lines = tuple(old[start - before : end + after]), tuple(new[new_start - before : new_end + after])
        found.append(Rewrite(start - before + 1, *lines))
    return [rewrite for rewrite in found if rewrite.old]


def _joined(old: Sequence[str], new: Sequence[str]) -> list[Span]:
    spans: list[Span] = []
    opened: tuple[int, ...] = ()
    for start, end, new_start, new_end in differing(old, new):
        change = _nesting(old[start:end]), _nesting(new[new_start:new_end])
        if spans and (_is_open(opened) or start - spans[-1][1] <= 1 or not any(old[spans[-1][1] : start])):
            spans[-1] = spans[-1][0], end, spans[-1][2], new_end
            opened = tuple(sum_ + one - other for sum_, one, other in zip(opened, *change, strict=True))
        else:
            spans.append((start, end, new_start, new_end))
            opened = tuple(one - other for one, other in zip(*change, strict=True))
    return spans


def _nesting(lines: Sequence[str]) -> tuple[int, ...]:
    """How many brackets some lines open, then how many of each kind of long quote and fence they hold."""
    text = "".join(lines)
    depth = sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    return depth, *map(text.count, ('"""', "'''", "```", "~~~"))


def _is_open(nesting: Sequence[int]) -> bool:
    depth, *marks = nesting
    return depth != 0 or any(count % 2 for count in marks)
