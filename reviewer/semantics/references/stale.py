"""A reference that leads nowhere."""

import re
from typing import NamedTuple

from reviewer.core.findings import Evidence

_PLACEHOLDER = re.compile(
    r"[<>{}$*\[\]~…]|\.\.\.|path[/_-]?to|(?<![a-z])(my|your|some|foo|bar|xxx+|xyz|new|custom|dummy|fake|made_up)(?![a-z])",
    re.IGNORECASE,
)
_SAYS_IT_IS_GONE = re.compile(
    r"\b(deprecated|removed|renamed|no longer|formerly|previously|legacy|moved|replaced|upstream)\b", re.IGNORECASE
)


class Stale(NamedTuple):
    """`sure` is false where `text` may be an example or someone else's. `replacement` is what it became."""

    text: str
    line: int
    message: str
    evidence: tuple[Evidence, ...]
    sure: bool = True
    replacement: str | None = None


def is_placeholder(text: str) -> bool:
    """Whether the reader is meant to put something of their own here."""
    return _PLACEHOLDER.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)) is not None


def says_it_is_gone(line: str) -> bool:
    """Whether a sentence names a thing in order to say that it is not there."""
    return _SAYS_IT_IS_GONE.search(line) is not None
