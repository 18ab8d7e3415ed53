"""How many configs and commands were checked against a program, and why the others were not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.core.findings import Recipe
from reviewer.core.wording import counted, joined


class Share(NamedTuple):
    """Of `total` configs or commands, `checked` were."""

    checked: int
    total: int


class Gap(NamedTuple):
    """Recipes of one kind that were not checked for one reason, and that one setting would link."""

    recipes: list[Recipe]
    reason: str
    setting: str | None


def shares(recipes: Sequence[Recipe]) -> dict[str, Share]:
    """The counts for `config` and for `command`."""
    reasons = {kind: [item.reason for item in recipes if item.kind == kind] for kind in ("config", "command")}
    return {kind: Share(of_kind.count(None), len(of_kind)) for kind, of_kind in reasons.items()}


def coverage_sentence(recipes: Sequence[Recipe], is_review: bool) -> str:
    """The counts in words, or nothing if there are no recipes."""
    parts = [f"{checked:,} of {counted(total, kind)}" for kind, (checked, total) in shares(recipes).items() if total]
    return f"Checked against a program: {joined(parts)}{' that this change touches' * is_review}." if parts else ""


def unchecked(recipes: Sequence[Recipe]) -> list[Gap]:
    """The widest gap first."""
    grouped = defaultdict(list)
    for item in recipes:
        if item.reason:
            grouped[item.kind, item.reason, item.setting].append(item)
    gaps = (Gap(items, reason, setting) for (_, reason, setting), items in grouped.items())
    return sorted(gaps, key=lambda gap: -len(gap.recipes))
