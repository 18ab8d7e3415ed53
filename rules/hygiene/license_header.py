import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from reviewer import Change, ChangeRule, Edit, Evidence, Finding, Location, Severity, Tree
from reviewer.core import subjects
from reviewer.repo.paths import is_within
from reviewer.repo.roles import MAINTAINED_ELSEWHERE, origins_in
from reviewer.repo.snapshot import parents

_SUFFIXES = (".py", ".pyi", ".sh", ".yaml", ".yml", ".toml", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".rs")
_NOTICE = re.compile(r"copyright|spdx-|licensed under|\blicense\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b(?!\s*-\s*present)", re.IGNORECASE)
_PREAMBLE = re.compile(r"#!|#.*coding[:=]|# @package|# yaml-language-server")
_TOP_LINES = 30
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 3, 20
_CONVENTION = 0.9
_SHARED_BY_A_COPY = 0.7


class LicenseHeader(ChangeRule):
    """A new file lacks the licence header that its neighbours have, or the header's year is past.

    The neighbours are the files of the same type in the nearest folder that has at least three, and nine in ten
    of them must have a header. The year is compared with the date of the commit. The fixes add the neighbours'
    header and bring the year up to date.

    Left alone: empty, generated, copied and moved files, and the year in a copy of an older file or in a notice
    that names someone else than the neighbours' do.
    """

    id = "license-header"
    severity = Severity.NOTE
    question = "Was this file written for this change, rather than generated or taken from somewhere else?"

    flags = [({f"{name}.py": "# Copyright The Authors\nimport os" for name in "abc"}, {"new.py": "import sys"})]
    allows = [({f"{name}.py": "import os" for name in "abc"}, {"new.py": "import sys"})]

    def check(self, change: Change) -> Iterator[Finding]:
        for diff in change.files:
            if diff.old_path or not diff.path or not diff.path.endswith(_SUFFIXES):
                continue
            top = "\n".join(_lines(change.head, diff.path)[:_TOP_LINES])
            if top.strip() and MAINTAINED_ELSEWHERE.isdisjoint(origins_in(top)):
                neighbours = {
                    path: _lines(change.base, path)[:_TOP_LINES] for path in _neighbours(diff.path, change.base)
                }
                headed = {path: lines for path, lines in neighbours.items() if any(map(_NOTICE.search, lines))}
                if _NOTICE.search(top):
                    yield from self._stale_year(diff.path, headed, change)
                elif headed and len(headed) >= _CONVENTION * len(neighbours):
                    yield self._missing(diff.path, headed, len(neighbours), change)

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        if occurrences[0].group == "missing":
            return f"{len(occurrences)} new files lack the licence header that their neighbours have."
        return f"{len(occurrences)} new files have a copyright year that is older than this change."

    def _missing(self, path: str, headed: dict[str, list[str]], neighbours: int, change: Change) -> Finding:
        headers = Counter(_dated(_header(lines), change.date.year) for lines in headed.values())
        header = headers.most_common(1)[0][0]
        line = len(list(takewhile(_PREAMBLE.match, _lines(change.head, path)))) + 1
        example = next((other for other in headed if other in change.head.snapshot), None)
        edit = Edit(path, line, line - 1, f"{header}\n\n") if _NOTICE.search(header) else None
        return self.finding(
            Location(path, 1, 1, subject=subjects.MISSING_HEADER),
            "This new file lacks the licence header that its neighbours have.",
            evidence=[Evidence(f"{len(headed)} of {neighbours} neighbours have one", example, 1 if example else None)],
            fix=self.fix("Add the header", edit),
            group="missing",
        )

    def _stale_year(self, path: str, headed: dict[str, list[str]], change: Change) -> Iterator[Finding]:
        lines, year = _lines(change.head, path), change.date.year
        notices = {n: line for n, line in enumerate(lines[:_TOP_LINES], 1) if "copyright" in line.lower()}
        years = [int(found) for line in notices.values() for found in _YEAR.findall(line)]
        holders = Counter(_holder(line) for top in headed.values() for line in top if "copyright" in line.lower())
        if not years or max(years) >= year or not holders or _is_copy(path, lines, change.base):
            return
        for number, line in notices.items():
            if _YEAR.search(line) and _holder(line) == holders.most_common(1)[0][0]:
                yield self.finding(
                    Location(path, number, number, subject=subjects.HEADER_YEAR),
                    f"This new file says copyright {max(years)}, but it is added in {year}.",
                    evidence=[Evidence(f"the change is dated {change.date}", path, number)],
                    fix=self.fix(f"Say {year}", Edit(path, number, number, f"{_dated(line, year)}\n")),
                    group="year",
                )
                return


def _lines(tree: Tree, path: str) -> list[str]:
    source = tree.source(path)
    return source.lines if source else []


def _neighbours(path: str, base: Tree) -> list[str]:
    alike = base.paths(posixpath.splitext(path)[1])
    for folder in parents(path):
        below = [other for other in alike if is_within(other, folder)]
        beside = [other for other in below if posixpath.dirname(other) == folder]
        nearest = beside if len(beside) >= _FEWEST_NEIGHBOURS else below
        # Files with like names have like headers, so the sample is spread over all of them.
        found = [other for other in nearest[:: len(nearest) // _MOST_NEIGHBOURS + 1] if any(_lines(base, other))]
        if len(found) >= _FEWEST_NEIGHBOURS:
            return found
    return []


def _header(lines: list[str]) -> str:
    """The comment lines with which a file opens."""
    rest = (line for line in lines if not _PREAMBLE.match(line))
    return "\n".join(takewhile(lambda line: line.startswith(("#", "//")) and not line.startswith("#inc"), rest))


def _dated(text: str, year: int) -> str:
    """A notice with the last year of each copyright line brought up to date."""
    return re.sub(r"(?im)^(.*copyright.*)\b(?:19|20)\d\d\b", rf"\g<1>{year}", text)


def _holder(notice: str) -> str:
    words = re.findall(r"[a-z]{2,}", notice.lower().rpartition("copyright")[2])
    return next((word for word in words if word not in ("the", "text")), "")


def _is_copy(path: str, lines: list[str], base: Tree) -> bool:
    """Whether an older file, of the same name or in the same folder, has most of this one's code."""
    code = {line for line in lines if line.strip() and not line.lstrip().startswith(("#", "//"))}
    folder, name = posixpath.split(path)
    alike = base.paths(posixpath.splitext(path)[1])
    originals = (other for other in alike if posixpath.basename(other) == name or posixpath.dirname(other) == folder)
    return bool(code) and any(
        len(code.intersection(_lines(base, other))) >= _SHARED_BY_A_COPY * len(code) for other in originals
    )
