"""The links, code and comments of a Markdown page, with their lines."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewer.syntax.source import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE_END = re.compile(r"\r{0,2}\n|\r")
_HTML_LINK = re.compile(r"""<(?:a|img|source|video)\s[^<>]*?\b(?:href|src)=["']([^"'<>]+)["']""")
_MDX_COMMENT = re.compile(r"\{/\*(?:(?!\{/\*).)*?\*/\}", re.DOTALL)
_FENCE = re.compile(r"^\s*(```|~~~)", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n.*?\n(\1|\.\.\.)\n+", re.DOTALL)
_SHOWN_AS_WRITTEN = re.compile(r"<(pre|code|script|style|textarea)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_MAY_HOLD_A_PIECE = re.compile(r"[`\[<]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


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


# Several facts about one page are taken in a row.
@lru_cache(1)
def parse_markdown(source: Source) -> Page:
    """Read a page as GitHub does. What is commented out is left out."""
    page = Page([], [], [])
    text = _LINE_END.sub("\n", source.text) if "\r" in source.text else source.text
    text = _MDX_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    _collect(text, 1, page, html=True)
    return page if text.count("\n") == source.text.count("\n") else _on_gits_lines(page, source)


def front_matter(text: str) -> str:
    """The block of data with which a page opens, and the blank lines after it; empty if there is none."""
    found = _FRONT_MATTER.match(text)
    return found[0] if found else ""


def html_comments(source: Source) -> list[Piece]:
    """The comments that a reader does not see, which leaves out those that are shown in any kind of code."""
    text = "".join(f"{line}\n" for line in source.lines).replace("\r", " ")
    header = front_matter(text)
    return list(_comments(text.removeprefix(header), header.count("\n") + 1, html=True))


def _comments(text: str, first_line: int, *, html: bool) -> Iterator[Piece]:
    for token in markdown_parser(html).parse(text):
        line = first_line + (token.map[0] if token.map else 0)
        if token.type == "html_block" and _FENCE.search(token.content):
            yield from _comments(token.content, line, html=False)
        elif token.type == "html_block":
            hidden = _SHOWN_AS_WRITTEN.sub(lambda shown: "\n" * shown[0].count("\n"), token.content)
            yield from _placed(_COMMENT.findall(hidden), hidden, line)
        elif token.type == "inline" and "<!--" in token.content:
            inline = markdown_parser().parseInline(token.content)[0].children or ()
            parts = [child for child in inline if child.type in ("code_inline", "html_inline")]
            for part, piece in zip(parts, _placed((part.content for part in parts), token.content, line), strict=True):
                if part.type == "html_inline" and piece.text.startswith("<!--"):
                    yield piece


def _placed(parts: Iterable[str], text: str, line: int) -> Iterator[Piece]:
    """Each of some parts, which stand in a text in this order, with its line."""
    counted = end = 0
    for part in parts:
        if (start := text.find(part, end)) >= 0:
            line += text.count("\n", counted, start)
            counted, end = start, start + len(part)
        yield Piece(part, line)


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
    tokens = _block_parser(html).parse(text, environment)
    defined = {item["href"]: first_line + item["map"][0] for item in environment.get("references", {}).values()}
    page.links.extend(Piece(target, line) for target, line in defined.items())
    for token in tokens:
        line = first_line + (token.map[0] if token.map else 0)
        if token.type == "fence":
            page.blocks.append(Piece(token.content, line + 1, token.info.strip().partition(" ")[0].lower()))
        elif token.type == "inline":
            if _MAY_HOLD_A_PIECE.search(token.content):
                (token.children,) = (
                    one.children for one in markdown_parser(html).parseInline(token.content, environment)
                )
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
def markdown_parser(html: bool = True) -> "MarkdownIt":
    """CommonMark with GitHub's tables, which leaves the targets of links as they are written."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": html}).enable("table")
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


@cache
def _block_parser(html: bool) -> "MarkdownIt":
    """It leaves the text of paragraphs unread. Most hold neither a link nor code."""
    return markdown_parser.__wrapped__(html).disable(["inline", "text_join"])
