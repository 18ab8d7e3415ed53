"""Applying fixes to a snapshot's bytes, leaving every other byte as it was."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from reviewer.core.credentials import holds_a_stand_in
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Edit, Finding, Fix
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source

HOLDS_A_SECRET = "its lines hold a secret"


def writes_a_stand_in(fix: Fix) -> bool:
    """Whether a fix would put a stand-in in a token's place. With the token put back, it could not be shown."""
    return any(holds_a_stand_in(edit.text) for edit in fix.edits)


def whole_fix(finding: Finding) -> Fix | None:
    """One fix for all the places of a finding, leaving out any that overlaps an earlier one."""
    fixes = compatible(item.fix for item in finding.occurrences if item.fix)
    if not fixes:
        return None
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    copies = tuple(dict.fromkeys(copy for fix in fixes for copy in fix.copies))
    return Fix(fixes[0].description, edits, all(fix.safe for fix in fixes), copies)


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Those fixes that overlap no earlier one. Two that make the very same edit do not overlap."""
    chosen = []
    taken: defaultdict[str, defaultdict[int, set[Edit]]] = defaultdict(lambda: defaultdict(set))
    copied: dict[str, str | None] = {}
    for fix in fixes:
        clashes = any(
            edit.path in copied or any(taken[edit.path].get(line, set()) - {edit} for line in _claimed(edit))
            for edit in fix.edits
        )
        if clashes or any(taken[copy.path] or copied.get(copy.path, copy.source) != copy.source for copy in fix.copies):
            continue
        chosen.append(fix)
        copied.update((copy.path, copy.source) for copy in fix.copies)
        for edit in fix.edits:
            for line in _claimed(edit):
                taken[edit.path][line].add(edit)
    return chosen


def fixed_files(snapshot: Snapshot, fixes: Sequence[Fix]) -> dict[str, bytes | None]:
    """The new bytes of each file that compatible fixes touch; None for a deleted one. Raises UnreadableError."""
    if any(map(writes_a_stand_in, fixes)):
        raise UnreadableError(HOLDS_A_SECRET)
    edits = defaultdict(set)
    for edit in (edit for fix in fixes for edit in fix.edits):
        edits[edit.path].add(edit)
    files: dict[str, bytes | None] = {
        path: apply_edits(snapshot.get_exact(path) or b"", path, of_file) for path, of_file in edits.items()
    }
    return files | {
        copy.path: snapshot.exact(copy.source) if copy.source else None for fix in fixes for copy in fix.copies
    }


def apply_edits(data: bytes, path: str, edits: Collection[Edit]) -> bytes:
    """A file with edits that do not overlap, in its own encoding and line endings. Raises UnreadableError."""
    source = Source(data, path)
    *ended, last = source.text.split("\n")
    usual = "\r\n" if ended and ended[0].endswith("\r") else "\n"
    lines = [f"{line}\n" for line in ended] + ([last + usual] if last else [])
    for edit in sorted(edits, key=lambda edit: (edit.line, edit.end_line), reverse=True):
        if not 0 <= edit.line - 1 <= edit.end_line <= len(lines):
            raise UnreadableError(f"it has no lines {edit.line} to {edit.end_line}")
        old = lines[edit.line - 1 : edit.end_line]
        endings = {line.rstrip("\r\n"): "\r\n" if line.endswith("\r\n") else "\n" for line in old}
        ending = next(iter(endings.values()), usual)
        new = edit.text.removesuffix("\n").split("\n") if edit.text else []
        lines[edit.line - 1 : edit.end_line] = [line + endings.get(line, ending) for line in new]
    text = "".join(lines)
    if last and not any(edit.text == f"{last}\n" and edit.line == len(ended) + 1 for edit in edits):
        text = text.removesuffix(usual)
    try:
        if source.encode(source.text) != data:
            raise UnreadableError(f"writing it back as {source.encoding} would change other bytes")
        return source.encode(text)
    except UnicodeError:
        raise UnreadableError(f"the fix cannot be written in {source.encoding}") from None


def _claimed(edit: Edit) -> range:
    """The lines that an edit replaces, or the one before which it inserts."""
    return range(edit.line, max(edit.line, edit.end_line) + 1)
