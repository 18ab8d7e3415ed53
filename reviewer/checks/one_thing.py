"""Whether a change is several unrelated ones, and how to split it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewer.checks.proposal import Failure, Proposal, first_few
from reviewer.checks.walkthrough.definitions import changed_definitions
from reviewer.checks.walkthrough.files import ChangedFile
from reviewer.core.findings import Evidence
from reviewer.core.wording import counted
from reviewer.semantics.modules import Modules
from reviewer.tree import Change

_FEWEST_LINES_OF_A_PART = 20
_SHORTEST_TELLING_LINE = 20
_FILES_NAMED = 5
# Names and lines that unrelated code has in common.
_COMMONPLACE = re.compile(r"__\w+__|main|run|forward|setup|logger|log|utils|config|conftest|readme|.{0,2}", re.I)
_BOILERPLATE = re.compile(r"#|import |from |@|if __name__|def __|super\(\)")

Tie = tuple[str, str]


def check_one_thing(proposal: Proposal) -> Failure | None:
    """No two groups of files, each with real work in source code, are unconnected."""
    groups = related_groups(proposal.change, proposal.files)
    parts = [group for group in groups if _source_lines(group) >= _FEWEST_LINES_OF_A_PART]
    if len(parts) < 2:
        return None
    return Failure(
        f"This looks like {len(parts)} unrelated changes, which would be easier to review and revert apart. "
        "No import, folder, name or repeated edit connects these groups of files.",
        first_few([_described(number, part) for number, part in enumerate(parts, 1)]),
    )


def related_groups(change: Change, files: Sequence[ChangedFile]) -> list[list[ChangedFile]]:
    """The code, tests and configs in groups that have no tie to each other, largest first.

    Docs, requirements and CI files are left out: one changelog would tie everything together.
    """
    members = [file for file in files if file.kind in ("source", "test", "config")]
    defined = defaultdict(set)
    for found in changed_definitions(change, (file.diff for file in members if file.kind == "source")):
        defined[found.path].add(found.name.rpartition(".")[2])
    for file in members:
        defined[file.path].add(re.sub(r"^test_|_tests?$", "", posixpath.basename(file.path).partition(".")[0]))
    names = {name for of_file in defined.values() for name in of_file if not _COMMONPLACE.fullmatch(name)}
    groups: list[tuple[set[Tie], list[ChangedFile]]] = []
    for file in members:
        ties = {*_ties(change, file, names), *(("name", name) for name in defined[file.path] & names)}
        joined = [group for group in groups if not ties.isdisjoint(group[0])]
        groups = [group for group in groups if ties.isdisjoint(group[0])]
        ties.update(*(group[0] for group in joined))
        groups.append((ties, [*(member for group in joined for member in group[1]), file]))
    return sorted((group[1] for group in groups), key=lambda group: -_source_lines(group))


def _ties(change: Change, file: ChangedFile, names: set[str]) -> Iterator[Tie]:
    yield "file", file.path
    if file.kind == "source":
        yield "folder", posixpath.dirname(file.path)
    for line in _changed_lines(change, file):
        yield from (("name", word) for word in re.findall(r"\w+", line) if word in names)
        if len(line) >= _SHORTEST_TELLING_LINE and not _BOILERPLATE.match(line):
            yield "line", line
    outline = change.head.outline(file.path) if file.path.endswith(".py") else None
    for imported in outline.imports.values() if outline else ():
        if (symbol := change.head.shared(Modules).resolve(imported, file.path)) and symbol.path in change.by_path:
            yield "file", symbol.path


def _changed_lines(change: Change, file: ChangedFile) -> Iterator[str]:
    before, after = change.base.source(file.diff.old_path or ""), change.head.source(file.diff.path or "")
    for hunk in file.diff.hunks:
        for source, lines in ((before, hunk.removed), (after, hunk.added)):
            if source:
                yield from map(str.strip, source.lines[lines.start - 1 : lines.stop - 1])


def _source_lines(group: Sequence[ChangedFile]) -> int:
    return sum(file.lines_to_read for file in group if file.kind == "source")


def _described(number: int, part: Sequence[ChangedFile]) -> Evidence:
    paths = [f"`{file.path}`" for file in sorted(part, key=lambda file: (file.kind != "source", -file.lines_to_read))]
    rest = f" and {len(paths) - _FILES_NAMED} more" if len(paths) > _FILES_NAMED else ""
    lines = counted(sum(file.lines_to_read for file in part), "line")
    return Evidence(f"Part {number} ({lines}): {', '.join(paths[:_FILES_NAMED])}{rest}")
