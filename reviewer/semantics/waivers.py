"""Waivers: `# reviewer: ignore[rule-id] reason`, on a finding's lines or on a line of its own just above."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import yaml

from reviewer.core.findings import Finding
from reviewer.core.rule_ids import names
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES, Source
from reviewer.tree import PYTHON, Tree

WAIVER = re.compile(r"(?:#|<!--)\s*reviewer:\s*ignore\[(?P<rules>[^\]]+)\][ \t]*(?P<reason>(?:.*?\S)??)\s*(?:-->|$)")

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
    """A file's waivers. Only real comments count, which in Markdown are HTML comments outside code."""
    source = tree.source(path)
    if source is None or "reviewer:" not in source.text:
        return []
    lines = source.lines
    comments: Iterable[tuple[int, str, bool]]
    if path.endswith(PYTHON) and (outline := tree.outline(path)):
        comments = ((comment.line, comment.text, comment.alone) for comment in outline.comments_to_us)
    else:
        numbered: Iterable[tuple[int, str]] = enumerate(lines, 1)
        if path.endswith(MARKDOWN_SUFFIXES):
            numbered = _markdown_comments(lines)
        elif path.endswith(YAML_SUFFIXES):
            numbered = _yaml_comments(source)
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


def waived(findings: Sequence[Finding], tree: Tree) -> dict[Finding, Waiver]:
    """The waiver of each occurrence that has one."""
    by_path = {path: waivers_in(path, tree) for path in {finding.location.path for finding in findings}}
    return {
        finding: waiver
        for finding in findings
        for waiver in reversed(by_path[finding.location.path])
        if waiver.covers(finding)
    }


def _yaml_comments(source: Source) -> Iterable[tuple[int, str]]:
    """The lines with their scalars blanked out, since a `#` inside one is text."""
    characters = list(source.text)
    with suppress(yaml.YAMLError):
        for token in yaml.scan(source.text, yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken):
                start, end = token.start_mark.index, token.end_mark.index
                if token.style in ("|", ">"):
                    start = source.text.find("\n", start, end) + 1 or end
                characters[start:end] = re.sub(r"\S", "x", source.text[start:end])
    return enumerate("".join(characters).split("\n"), 1)


def _code_after(number: int, lines: list[str], path: str) -> int:
    while number < len(lines) and (
        not lines[number].strip() if path.endswith(MARKDOWN_SUFFIXES) else _BETWEEN_WAIVER_AND_CODE.match(lines[number])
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
