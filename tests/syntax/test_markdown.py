import random

import pytest

from reviewer.syntax.markdown import parse_markdown
from reviewer.syntax.source import Source

PARTS = [
    *("\n", "\n\n", "\r", "\r\n", "\r\r\n", "\u2028", "\f", "    ", "> ", "- ", "```", "~~~sh", "<div>", "<!--", "-->"),
    *("[a](b.md)", "[r]: c.md", "[r]", "`x/y.py`", '<img src="d.png">', "| a | b |\n| - | - |", "python run.py"),
]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_a_page_holds_each_piece_stands_on_one_of_its_lines(seed):
    rng = random.Random(seed)
    for _ in range(200):
        source = Source("".join(rng.choices(PARTS, k=rng.randrange(25))).encode(), "a.md")
        for piece in (piece for pieces in parse_markdown(source) for piece in pieces if piece.text):
            assert 1 <= piece.line <= piece.line + piece.text.rstrip("\n").count("\n") <= len(source.lines), source.text
