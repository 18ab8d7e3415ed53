"""Reviewed text stays text, as judged by a real Markdown parser."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from reviewer.core.findings import Location
from reviewer.report.escaping import code, fenced, first_sentence, for_log, paragraphs, prose
from reviewer.report.github import annotation

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`*_~\\[]()<>!|&#@:-+=$ \n\r\tax1.",
    *("``", "```", "~~~", "\n```\n", "@octocat", "@org/team", "#12", "GH-3", "&#64;x", "https://a.test", "www.a.test"),
    *("<!--", "-->", "</details>", "<img src=x>", "![a](b)", "    ", "1. ", "\n::error::x", "##[group]", "suggestion"),
]  # fmt: skip
ACTIVE = re.compile(r"@\w|#\d|GH-\d|://|\bwww\.")


def nasty_texts():
    chooser = random.Random(7)
    return ["".join(chooser.choices(PIECES, k=chooser.randint(1, 9))) for _ in range(1500)]


def leaves(markdown):
    return [leaf for token in MARKDOWN.parse(markdown) for leaf in token.children or [token]]


def test_prose_has_no_markup_mention_or_link():
    for text in nasty_texts():
        found = leaves(f"{prose(text)} end")
        assert {leaf.type for leaf in found} <= {"paragraph_open", "paragraph_close", "text", "code_inline"}, text
        assert not any(ACTIVE.search(leaf.content) for leaf in found if leaf.type == "text"), text


def test_paragraphs_cannot_swallow_what_follows_or_suggest_code():
    for text in nasty_texts():
        found = leaves(f"{paragraphs(text)}\n\n**after**")
        assert [leaf.content for leaf in found if leaf.content][-1] == "after", text
        assert not {leaf.type for leaf in found} & {
            "html_block",
            "html_inline",
            "image",
            "link_open",
            "heading_open",
        }, text
        assert not any(
            leaf.info == "suggestion" or (leaf.type == "text" and ACTIVE.search(leaf.content)) for leaf in found
        ), text


def test_code_cannot_be_ended_from_inside():
    for text in nasty_texts():
        assert [leaf.type for leaf in leaves(code(text))][1:-1] == ["code_inline"], text
        (block,) = MARKDOWN.parse(fenced(text))
        assert block.content == text.replace("\r", "\\r").removesuffix("\n") + "\n", text


def test_a_log_holds_no_workflow_command():
    for text in nasty_texts():
        assert "##[" not in for_log(text), text
        assert not any(line.lstrip().startswith("::") for line in for_log(text).splitlines()), text
        assert len(annotation("error", text, text, Location(text, 1, 1)).splitlines()) == 1


@pytest.mark.parametrize(
    "text", ["`seq_len` is 5, so max_len * 2 < 3 & a|b.", "-1 is not 1. Nor is __init__ ~ $x$!", "3) a [b](c) \\n"]
)
def test_prose_reads_as_it_was_written(text):
    shown = "".join(f"`{leaf.content}`" if leaf.type == "code_inline" else leaf.content for leaf in leaves(prose(text)))
    assert shown == text


def test_a_headline_ends_at_the_first_full_stop_outside_code():
    assert first_sentence("`a. b` fails, e.g. in 2.6 too. Use `c`.") == ("`a. b` fails, e.g. in 2.6 too.", "Use `c`.")


def test_an_annotation_encodes_its_separators():
    line = annotation("warning", "50%\nsure: yes, no", "ruff:F1", Location("a,b.py", 2, 3))
    assert line == "::warning title=ruff%3AF1,file=a%2Cb.py,line=2,endLine=3::50%25%0Asure: yes, no"
