"""The bot's only state: one versioned marker at the very start of each of its comments.

Markers outlive releases. A field may be added with a default; any other change needs a new version.
"""

import json
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from reviewer.github.client import GitHubError

VERSION = 1
OPENING = "<!-- reviewer:"
_VERSION = re.compile(OPENING + r"([0-9]{1,9})")
_MARKER = re.compile(rf"{OPENING}{VERSION} ([^\r\n]*?) -->\s*")

State = Literal["open", "closed", "silenced"]


class _Marker(Struct, frozen=True, tag_field="kind", omit_defaults=True):
    pass


class SummaryMarker(_Marker, frozen=True, tag="summary"):
    """The summary, and the commit that it is about."""

    commit: str


class FindingMarker(_Marker, frozen=True, tag="finding"):
    """The first comment of a thread, with the path, symbol and subject digest of each occurrence.

    For the model's own findings, `quoted` has a digest of each quoted line and `blob` is the file's id.
    """

    rule: str
    occurrences: Annotated[tuple[tuple[str, str, str], ...], Meta(min_length=1)]
    state: State = "open"
    quoted: tuple[str, ...] = ()
    blob: str = ""


class ReplyMarker(_Marker, frozen=True, tag="reply"):
    """The answer to the command in comment `to`. The latest that sets `paused` holds."""

    to: int
    paused: bool | None = None


Marker = SummaryMarker | FindingMarker | ReplyMarker


def marked(marker: Marker, text: str) -> str:
    """A comment's body."""
    data = json.dumps(msgspec.to_builtins(marker), separators=(",", ":"))
    # A path must not be able to end the HTML comment.
    data = re.sub(r"[<>@]|(?<=-)-", lambda found: f"\\u{ord(found[0]):04x}", data)
    return f"{OPENING}{VERSION} {data} -->\n{text}"


def marker_of(body: str) -> Marker | None:
    """The marker with which a body starts, if it has one that is whole."""
    # Another version may lay out all that follows its number differently.
    if (version := _VERSION.match(body)) and int(version[1]) > VERSION:
        raise GitHubError(
            f"this pull request has comments in format {version[1]}, which this release cannot read; upgrade reviewer"
        )
    found = _MARKER.match(body)
    if found is None:
        return None
    try:
        marker: Marker = msgspec.convert(json.loads(found[1]), Marker)
    except (ValueError, RecursionError, msgspec.ValidationError):
        return None
    return marker


def text_of(body: str) -> str:
    """A body without its marker."""
    found = _MARKER.match(body)
    return body[found.end() :] if found else body
