"""Waivers: `# reviewer: ignore[rule-id] reason`, on a finding's lines or on a line of its own just above."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import yaml

from reviewer.core.findings import Finding
from reviewer.core.rule_ids import names
from reviewer.syntax.markdown import html_comments
from reviewer.syntax.python.outline import Comment
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES, Source
from reviewer.tree import PYTHON, Tree

_WAIVER = re.compile(r"(?:#|<!--)\s*reviewer:\s*ignore\[(?P<rules>[^\]]+)\][ \t]*(?P<reason>(?:.*?\S)??)\s*(?:-->|$)")
# Tools find their directives after any `#` of a comment. One in `see #12` or in a link starts nothing.
_NEXT_REMARK = re.compile(r"(?<!\S)(?=#(?!\d))|(?=#\s*(?:noqa|\w+:))", re.IGNORECASE)
_BETWEEN_WAIVER_AND_CODE = re.compile(r'\s*"?\s*(#|@|<!--)')


class Waiver(NamedTuple):
    """A waiver on `line`, which covers the finding that spans it or starts on `target`.

    `text` is the waiver as it is written, without the other remarks that share its comment.
    """

    path: str
    line: int
    target: int
    rules: tuple[str, ...]
    reason: str
    text: str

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
    return [
        Waiver(
            path,
            comment.line,
            _code_after(comment.line, source.lines, path) if comment.alone else comment.line,
            tuple(rule.strip() for rule in found["rules"].split(",")),
            found["reason"],
            found[0],
        )
        for comment in _comments(source, tree)
        for remark in ([comment.text] if path.endswith(MARKDOWN_SUFFIXES) else remarks_in(comment.text))
        if (found := _WAIVER.search(remark))
    ]


def remarks_in(comment: str) -> list[str]:
    """The parts of a `#` comment that each start with a `#` of their own, such as a waiver and a `noqa`."""
    return [part.rstrip() for part in _NEXT_REMARK.split(comment) if part.strip()]


def is_waiver(remark: str) -> bool:
    """Whether one part of a comment is a waiver."""
    return _WAIVER.match(remark) is not None


def waived(findings: Sequence[Finding], tree: Tree) -> dict[Finding, Waiver]:
    """The waiver of each occurrence that has one."""
    by_path = {path: waivers_in(path, tree) for path in {finding.location.path for finding in findings}}
    return {
        finding: waiver
        for finding in findings
        for waiver in reversed(by_path[finding.location.path])
        if waiver.covers(finding)
    }


def _comments(source: Source, tree: Tree) -> Iterable[Comment]:
    path, lines = source.path, source.lines
    if tree.is_of_kind(path, PYTHON) and (outline := tree.outline(path)):
        return outline.comments_to_us
    numbered: Iterable[tuple[int, str]] = enumerate(lines, 1)
    if path.endswith(MARKDOWN_SUFFIXES):
        numbered = ((piece.line, piece.text.partition("\n")[0]) for piece in html_comments(source))
    elif path.endswith(YAML_SUFFIXES):
        numbered = _yaml_comments(source)
    return (Comment(number, text, lines[number - 1].lstrip().startswith(("#", "<!--"))) for number, text in numbered)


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
    return enumerate("".join(characters).removesuffix("\n").split("\n"), 1)


def _code_after(number: int, lines: list[str], path: str) -> int:
    while number < len(lines) and (
        not lines[number].strip() if path.endswith(MARKDOWN_SUFFIXES) else _BETWEEN_WAIVER_AND_CODE.match(lines[number])
    ):
        number += 1
    return number + 1
