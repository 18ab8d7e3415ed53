"""Waivers: `# reviewer: ignore[rule-id] reason`, on a finding's lines or on a line of its own just above."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reviewer.catalogue import family, names
from reviewer.findings import Finding
from reviewer.rule import Rule
from reviewer.tree import PYTHON, Tree

WAIVER = re.compile(r"(?:#|<!--)\s*reviewer:\s*ignore\[(?P<rules>[^\]]+)\][ \t]*(?P<reason>.*?)\s*(?:-->|$)")

_FENCE = re.compile(r"\s*(```|~~~)")
_BETWEEN_WAIVER_AND_CODE = re.compile(r'\s*"?\s*(#|@|<!--)')


class Waiver(NamedTuple):
    """A waiver on `line`, which covers the finding that spans it or starts on `target`."""

    path: str
    line: int
    target: int
    rules: tuple[str, ...]
    reason: str

    def covers(self, finding: Finding) -> bool:
        """Whether this waiver is about that occurrence in its file."""
        place = finding.location
        is_here = place.line <= self.line <= place.end_line or self.line < place.line <= self.target
        return is_here and any(names(pattern, finding.rule) for pattern in self.rules)


def waivers_in(path: str, tree: Tree) -> list[Waiver]:
    """A file's waivers. In Python only real comments count, and in Markdown only HTML comments outside code."""
    source = tree.source(path)
    if source is None or "reviewer:" not in source.text:
        return []
    lines = source.lines
    comments: Iterable[tuple[int, str, bool]]
    if path.endswith(PYTHON) and (outline := tree.outline(path)):
        comments = ((comment.line, comment.text, comment.alone) for comment in outline.comments_to_us)
    else:
        numbered = _markdown_comments(lines) if path.endswith(".md") else enumerate(lines, 1)
        comments = ((number, line, line.lstrip().startswith(("#", "<!--"))) for number, line in numbered)
    return [
        Waiver(
            path,
            number,
            _code_after(number, lines, path) if alone else number,
            tuple(rule.strip() for rule in found["rules"].split(",")),
            found["reason"],
        )
        for number, text, alone in comments
        if (found := WAIVER.search(text))
    ]


def waived(findings: Sequence[Finding], rules: Mapping[str, Rule], tree: Tree) -> dict[Finding, Waiver]:
    """The waiver of each occurrence that has one."""
    by_path = {path: waivers_in(path, tree) for path in {finding.location.path for finding in findings}}
    found, of_copies = {}, {}
    for finding in findings:
        if waiver := next((waiver for waiver in by_path[finding.location.path] if waiver.covers(finding)), None):
            found[finding] = waiver
            if (rule := rules.get(family(finding.rule))) and rule.waiver_covers_copies:
                of_copies[finding.rule, finding.location.subject] = waiver
    for finding in findings:
        if waiver := of_copies.get((finding.rule, finding.location.subject)):
            found.setdefault(finding, waiver)
    return found


def _code_after(number: int, lines: list[str], path: str) -> int:
    while number < len(lines) and (
        not lines[number].strip() if path.endswith(".md") else _BETWEEN_WAIVER_AND_CODE.match(lines[number])
    ):
        number += 1
    return number + 1


def _markdown_comments(lines: list[str]) -> Iterable[tuple[int, str]]:
    in_code = False
    for number, line in enumerate(lines, 1):
        in_code ^= bool(_FENCE.match(line))
        prose = re.sub(r"`[^`]*`", "code", line)
        if not in_code and "<!--" in prose:
            yield number, prose
