"""Labels that would suit a change."""

import re
from collections.abc import Sequence

from reviewer.checks.walkthrough.files import ChangedFile, Kind

_BY_OPENING = {
    "breaking-change": r"\w+(\([^)]*\))?!:|breaking\b",
    "bug": r"((bug|hot)?fix(e[sd])?|bug)\b",
    "enhancement": r"(feat|feature)\b|(add|adds|support|implement) (?!.*\b(tests?|docs?|readme)\b)",
    "performance": r"perf\b|speed up\b",
    "refactor": r"refactor\b",
}
_IF_TOUCHED: dict[Kind, str] = {"dependencies": "dependencies", "ci": "ci"}
_IF_NO_SOURCE: dict[Kind, str] = {"docs": "documentation", "test": "tests", "config": "configuration"}


def suggested_labels(files: Sequence[ChangedFile], titles: Sequence[str]) -> tuple[str, ...]:
    """What the titles say that the change is, then what kinds of file it is about."""
    labels = [
        label
        for label, opening in _BY_OPENING.items()
        if any(re.match(rf"(\[[^\]]*\]\s*)*\[?({opening})", title.strip(), re.IGNORECASE) for title in titles)
    ]
    kinds = {file.kind for file in files}
    by_kind = _IF_TOUCHED if "source" in kinds else _IF_TOUCHED | _IF_NO_SOURCE
    return (*labels, *(label for kind, label in by_kind.items() if kind in kinds))
