"""Phrases that messages and reports share."""

import difflib
import json
import re
from collections import Counter
from collections.abc import Iterable

from reviewer.core.findings import Finding, Location, Report, Severity

_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 file`, `2 files`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def listed(names: Iterable[str]) -> str:
    """Names in backticks, as in a sentence."""
    return joined(f"`{name}`" for name in names)


def shortened(text: str, most: int) -> str:
    """At most `most` characters, ending in an ellipsis if some were cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def nearest(word: str, choices: Iterable[str]) -> str:
    """The remedy for a misspelt name."""
    names = sorted(choices)
    close = difflib.get_close_matches(word.lower().replace("_", "-"), names, 1, 0.3)
    return f"did you mean `{close[0]}`?" if close else f"use one of: {', '.join(names)}"


def place(location: Location) -> str:
    """`path:line`, or nothing for a finding about the whole change."""
    return f"{location.path}:{location.line}" if location.line else location.path


def tally(report: Report) -> str:
    """The new findings by severity, as in `1 error, 2 notes`; empty if there are none."""
    counts = Counter(finding.severity for finding in report.findings if finding.status == "new")
    return ", ".join(counted(counts[severity], severity) for severity in reversed(Severity) if counts[severity])


def printable(line: str) -> str:
    """One line with its control characters spelt out, so that reviewed text cannot drive a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), line)


def toml_string(text: str) -> str:
    """JSON's escapes are TOML's too. A byte that is not Unicode becomes `?`, a pattern's wildcard."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False).replace("\x7f", "\\u007f")


def standing(finding: Finding) -> str:
    """How sure a finding is, and on what grounds. Nothing for one that a rule is certain of."""
    if finding.verdict != "confirmed":
        return finding.verdict or "suspected" * finding.suspected
    grounds = {"reproduced": ": reproduced", "shown": ": shown in the code", "assumed": ": rests on an assumption"}
    return f"confirmed by the model{grounds.get(finding.basis or '', '')}"
