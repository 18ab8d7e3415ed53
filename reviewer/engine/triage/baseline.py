"""The baseline file: a version line, then one sorted JSON line for each accepted occurrence, so that it merges."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from reviewer.core.errors import ReviewerError, UnreadableError
from reviewer.core.findings import Severity
from reviewer.engine.triage.identity import Identity
from reviewer.engine.triage.matching import Known
from reviewer.syntax.source import NEWLINE, Source

VERSION = 1
_VERSION_KEY = "reviewer-baseline"
_VERSION_LINE = json.dumps({_VERSION_KEY: VERSION})


class _Entry(msgspec.Struct):
    path: str
    rule: str
    symbol: str
    subject: str
    severity: Severity


class Baseline(NamedTuple):
    """Accepted occurrences, by their line in the file. `path` is empty if that file is not in the tree."""

    entries: Mapping[int, Known] = {}
    path: str = ""


def render_baseline(occurrences: Iterable[Known]) -> bytes:
    """The file's bytes."""
    lines = sorted(
        json.dumps(
            {"path": key.path, "rule": key.rule, "symbol": key.symbol, "subject": key.subject, "severity": severity}
        )
        for key, severity, _ in occurrences
    )
    return "".join(f"{line}\n" for line in [_VERSION_LINE, *lines]).encode()


def parse_baseline(data: bytes, name: str) -> dict[int, Known]:
    """The entries by line. `name` is what errors call the file."""
    try:
        lines = NEWLINE.split(Source(data).text)
    except UnreadableError as error:
        raise ReviewerError(f"{name}: {error}") from None
    entries, has_version = {}, False
    for number, line in enumerate(lines, 1):
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise ReviewerError(f"{name}:{number}: a merge conflict is unresolved; keep both sides' lines")
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if isinstance(record, dict) and _VERSION_KEY in record:
                _require_supported(record[_VERSION_KEY], name)
                has_version = True
            else:
                entry = msgspec.convert(record, _Entry)
                entries[number] = Known(Identity(entry.rule, entry.path, entry.symbol, entry.subject), entry.severity)
        except (ValueError, RecursionError):
            raise ReviewerError(f"{name}:{number}: this is not a baseline entry; mend or delete the line") from None
    if entries and not has_version:
        raise ReviewerError(f"{name} lacks its first line; restore {_VERSION_LINE}")
    return entries


def _require_supported(version: object, name: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise ReviewerError(f"{name} has format {version}, which this release cannot read; upgrade reviewer")
    if version != VERSION:
        raise ReviewerError(f"{name} has a damaged version line; restore {_VERSION_LINE}")
