"""Where two rules find one problem, the one that knows more speaks."""

from collections.abc import Sequence

from reviewer.core.findings import Finding

_GIVES_WAY_TO = {"config-undeclared-read": "undefined-attribute"}


def without_overlaps(occurrences: Sequence[Finding]) -> list[Finding]:
    """Leave out an occurrence if the other rule has one for the same name and line that is no milder."""
    sure = {_spot(one.rule, one): one for one in occurrences if not one.suspected}

    def is_said(item: Finding) -> bool:
        other = sure.get(_spot(_GIVES_WAY_TO.get(item.rule, ""), item))
        return other is not None and other.severity.rank >= item.severity.rank

    return [item for item in occurrences if not is_said(item)]


def _spot(rule: str, item: Finding) -> tuple[str, str, int, str, str]:
    place = item.location
    return rule, place.path, place.line, place.subject.rpartition(".")[2], item.status
