"""The links and code of a Markdown page, with their lines."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewer.syntax.source import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE_END = re.compile(r"\r{0,2}\n|\r")
_HTML_LINK = re.compile(r"""<(?:a|img|source|video)\s[^<>]*?\b(?:href|src)=["']([^"'<>]+)["']""")
_MDX_COMMENT = re.compile(r"\{/\*(?:(?!\{/\*).)*?\*/\}", re.DOTALL)
_FENCE = re.compile(r"^\s*(```|~~~)", re.MULTILINE)


class Piece(NamedTuple):
    """Text and the line on which it starts. Only a fenced block has a language."""

    text: str
    line: int
    language: str = ""


class Page(NamedTuple):
    """The targets of links and images, the inline code, and the blocks of code."""

    links: list[Piece]
    spans: list[Piece]
    blocks: list[Piece]


def parse_markdown(source: Source) -> Page:
    """Read a page as GitHub does. What is commented out is left out."""
    page = Page([], [], [])
    text = _LINE_END.sub("\n", source.text)
    text = _MDX_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    _collect(text, 1, page, html=True)
    return page if text.count("\n") == source.text.count("\n") else _on_gits_lines(page, source)


def _on_gits_lines(page: Page, source: Source) -> Page:
    """Markdown ends a line at a lone CR and git does not, so each line of a block is placed by itself."""
    lines = [1, *(source.line_at(end.end()) for end in _LINE_END.finditer(source.text))]

    def placed(pieces: list[Piece]) -> list[Piece]:
        return [
            Piece(text, lines[number - 1], piece.language)
            for piece in pieces
            for number, text in enumerate(piece.text.split("\n"), piece.line)
            if text
        ]

    return Page(*map(placed, page))


def _collect(text: str, first_line: int, page: Page, *, html: bool) -> None:
    environment: dict[str, Any] = {}
    tokens = _parser(html).parse(text, environment)
    defined = {item["href"]: first_line + item["map"][0] for item in environment.get("references", {}).values()}
    page.links.extend(Piece(target, line) for target, line in defined.items())
    for token in tokens:
        line = first_line + (token.map[0] if token.map else 0)
        if token.type == "fence":
            page.blocks.append(Piece(token.content, line + 1, token.info.strip().partition(" ")[0].lower()))
        elif token.type == "inline":
            _collect_inline(token, line, page, defined)
        elif token.content.lstrip().startswith("<!--"):
            continue
        elif html and token.type in ("code_block", "html_block") and _FENCE.search(token.content):
            # Documentation generators nest fences in admonitions, tabs and components.
            _collect(token.content, line, page, html=False)
        elif token.type == "code_block":
            page.blocks.append(Piece(token.content, line))
        elif token.type == "html_block":
            page.links.extend(_within(token, line, target) for target in _HTML_LINK.findall(token.content))


def _collect_inline(token: "Token", line: int, page: Page, defined: dict[str, int]) -> None:
    in_link = False
    for child in token.children or ():
        if child.type in ("link_open", "link_close"):
            in_link = child.type == "link_open"
        target = str(child.attrs.get("href") or child.attrs.get("src") or "")
        if target and (target not in defined or target in token.content):
            page.links.append(_within(token, line, target))
        elif child.type == "code_inline" and not in_link:
            page.spans.append(_within(token, line, child.content))
        elif child.type == "html_inline" and not child.content.startswith("<!--"):
            page.links.extend(_within(token, line, target) for target in _HTML_LINK.findall(child.content))


def _within(token: "Token", line: int, text: str) -> Piece:
    return Piece(text, line + token.content.count("\n", 0, max(token.content.find(text), 0)))


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": html}).enable("table")
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser
