"""A misuse as the finding of whichever rule reports it."""

from reviewer.configs.launches.misuse import Misuse
from reviewer.configs.linked.renames import left_behind, respelling
from reviewer.core.findings import Finding, Location, Severity
from reviewer.tree import Tree


def finding_for(misuse: Misuse, path: str, rule: str, tree: Tree) -> Finding:
    """Equal problems are one comment, and so are all the places that one rename leaves behind."""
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
