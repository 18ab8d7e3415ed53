"""A misuse as the finding of whichever rule reports it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.configs.launches.misuse import Misuse
from reviewer.configs.linked.renames import left_behind, respelling, summary
from reviewer.core.findings import Finding, Location, Severity
from reviewer.core.wording import joined
from reviewer.tree import Tree

_MOST_NAMES_SHOWN = 8


class Misused(NamedTuple):
    """A misuse in the command that starts at `path` and `line`."""

    path: str
    line: int
    misuse: Misuse


def findings_for(misused: Iterable[Misused], rule: str, tree: Tree) -> list[Finding]:
    """One comment holds equal problems, and all that is wrong with one command. A rename has its own."""
    found = [(one, _finding(one.misuse, one.path, rule, tree)) for one in misused]
    joined_to: dict[str, str] = {}

    def first(group: str) -> str:
        while group in joined_to:
            group = joined_to[group]
        return group

    for one, finding in found:
        ours, theirs = first(finding.group), first(f"{one.path}\0{one.line}")
        if ours != theirs and not one.misuse.rename:
            joined_to[theirs] = ours
    return [replace(finding, group=first(finding.group)) for _, finding in found]


def summary_of_misuses(occurrences: Sequence[Finding]) -> str:
    """The first one's message, and the other options that are wrong."""
    if of_a_rename := summary(occurrences):
        return of_a_rename
    first = occurrences[0]
    others = (one.location.subject for one in occurrences if one.message != first.message)
    names = [f"`{name}`" for name in dict.fromkeys(others) if name != first.location.subject]
    shown = names if len(names) <= _MOST_NAMES_SHOWN else [*names[:_MOST_NAMES_SHOWN], "more"]
    return f"{first.message} It is also wrong about {joined(shown)}." if names else first.message


def _finding(misuse: Misuse, path: str, rule: str, tree: Tree) -> Finding:
    place = Location(path, misuse.word.line, misuse.word.line, subject=misuse.subject)
    near = misuse.rename.new if misuse.rename else misuse.near
    meant = misuse.subject.removesuffix(misuse.wrong) + near if near and misuse.subject.endswith(misuse.wrong) else near
    outcome = "fails" if misuse.raises or misuse.is_a_stale_flag else "fails, or ignores a setting"
    finding = Finding(
        rule,
        Severity.ERROR if misuse.raises else Severity.WARNING,
        place,
        f"This command {outcome}: {misuse.problem}." + (f" Did you mean `{meant}`?" if near else ""),
        evidence=misuse.evidence,
        fix=respelling(place, misuse.wrong, near, tree) if near else None,
        group=misuse.problem,
    )
    return left_behind(finding, misuse.rename, tree) if misuse.rename else finding
