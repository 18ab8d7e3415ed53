from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree
from reviewer.core import subjects
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import FileCopy
from reviewer.semantics.copies.declared import DeclaredCopies, Pair
from reviewer.semantics.copies.drift import Difference, Drift, drift_of

_SETTINGS = '[copies.sources]\n"shared/collate.py" = ["recipes/bert/collate.py"]'
_MOST_DIFFERENCES_SHOWN = 3


class CopyDrift(RepositoryRule):
    """A declared copy differs from its source.

    Recipes that must run on their own keep copies of shared files. Declare them under `[copies]`, as files or as
    folders, and each must stay equal to its source. A notice at the top of a copy ("copied from", "do not edit")
    and line endings do not count. A file that only the copied folder has is a note, unless the change deleted its
    source.

    The fix rewrites the copy, keeps its notice, creates missing files and deletes those that the source folder does
    not have. When a change edits the copy and not the source, the comment says so, because syncing would discard
    that work.
    """

    id = "copy-drift"
    severity = Severity.ERROR

    flags = [{"reviewer.toml": _SETTINGS, "shared/collate.py": "PAD = 1", "recipes/bert/collate.py": "PAD = 0"}]
    allows = [
        {
            "reviewer.toml": _SETTINGS,
            "shared/collate.py": "PAD = 1",
            "recipes/bert/collate.py": "# Copied from shared/collate.py. Do not edit.\n\nPAD = 1",
        }
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        # Each side has its own map here, so a pair that differs on the day that it is declared is new.
        declared = tree.shared(DeclaredCopies)
        if tree.change is None or tree is tree.change.head:
            for path, reason in declared.unread:
                tree.skip(path, reason)
        for pair in declared.pairs:
            try:
                drift = drift_of(pair, tree)
            except UnreadableError as error:
                tree.skip(pair.copy, f"it cannot be compared with {pair.source}: {error}")
                continue
            if drift is None:
                continue
            if drift.kind == "differs":
                yield self._differs(pair, drift, tree)
            elif drift.kind == "no copy":
                yield self._no_copy(pair)
            else:
                yield from self._no_source(pair, pair in declared.declarations, tree)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        edited = (
            Location(step.path, step.line, step.line)
            for step in finding.evidence
            if step.path and step.line and step.path in change.by_path
        )
        return finding if finding.location.path in change.by_path else replace(finding, cause=next(edited, None))

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return f"{occurrences[0].message} The same holds for {len(occurrences) - 1} more of its copies."

    def _differs(self, pair: Pair, drift: Drift, tree: Tree) -> Finding:
        only_copy_edited = tree.in_focus(pair.copy) and not tree.in_focus(pair.source)
        if only_copy_edited:
            message = (
                f"This edit will be lost at the next sync: the file is a copy of `{pair.source}`, which did not "
                "change. Edit the source instead, then sync its copies."
            )
        else:
            message = f"This copy no longer matches its source, `{pair.source}`."
        description = f"{'Discard the edit and restore' if only_copy_edited else 'Sync'} the copy from `{pair.source}`"
        edits = tuple(difference.edit for difference in drift.differences)
        fix = Fix(description, edits, False, () if edits else (FileCopy(pair.copy, pair.source),))
        evidence = [_shown(one, pair) for one in drift.differences[:_MOST_DIFFERENCES_SHOWN]]
        line, end_line = (edits[0].line, edits[0].end_line) if edits else (1, 1)
        if end_line < line:
            line = end_line = max(end_line, 1)
        return self.finding(
            _place(pair.copy, line, end_line, subjects.drifted_copy(pair.source)),
            message,
            evidence=[*(evidence or [Evidence("the source has other bytes", pair.source)]), *_declaration(pair)],
            fix=fix,
        )

    def _no_copy(self, pair: Pair) -> Finding:
        return self.finding(
            _place(pair.source, 1, 1, subjects.missing_copy(pair.copy)),
            f"The declared copy of this file, `{pair.copy}`, is missing.",
            evidence=_declaration(pair),
            fix=Fix(f"Copy `{pair.source}`", (), False, (FileCopy(pair.copy, pair.source),)),
            group=f"copies of {pair.source}",
        )

    def _no_source(self, pair: Pair, is_named: bool, tree: Tree) -> Iterator[Finding]:
        subject = subjects.orphaned_copy(pair.copy)
        if not is_named:
            yield self.finding(
                _place(pair.copy, 1, 1, subject),
                f"This file stands in a copied folder, but there is no `{pair.source}` to copy it from.",
                severity=Severity.ERROR if tree.focus and pair.source in tree.focus else Severity.NOTE,
                evidence=_declaration(pair),
                fix=Fix("Delete the copy", (), False, (FileCopy(pair.copy, None),)),
                group=pair.source,
            )
            return
        place = pair.declared_at or next(
            (Location(path, 1, 1) for path in tree.paths() if f"{path}/".startswith(f"{pair.copy}/")), None
        )
        if place is None:
            tree.skip(None, f"`copies.sources` names {pair.source} and {pair.copy}, and neither exists")
            return
        yield self.finding(
            _place(place.path, place.line, place.line, subject),
            f"The declared source `{pair.source}` does not exist, so its copies cannot be synced. "
            "Restore it, or update the declaration.",
            evidence=_declaration(pair),
            group=pair.source,
        )


def _place(path: str, line: int, end_line: int, subject: str) -> Location:
    """Drift belongs to the whole file: it is the same finding whichever function differs first."""
    return Location(path, line, end_line, "<file>", subject)


def _shown(difference: Difference, pair: Pair) -> Evidence:
    edit = difference.edit
    has, lacks = edit.end_line >= edit.line, edit.text.count("\n")
    if has and lacks:
        text = f"the source differs from line {edit.line} of the copy"
    elif lacks:
        text = f"the copy lacks {'this line' if lacks == 1 else f'{lacks} lines from here'}"
    else:
        text = f"the source has nothing here for line {edit.line} of the copy"
    return Evidence(text, pair.source, difference.source_line)


def _declaration(pair: Pair) -> list[Evidence]:
    if place := pair.declared_at:
        return [Evidence("the copy is declared here", place.path, place.line)]
    return [Evidence("the copy is declared in the settings, under `copies.sources`")]
