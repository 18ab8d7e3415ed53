"""Ruling files out by their words never loses a copy."""

from random import Random
from textwrap import indent

import pytest

from reviewer.facts.analyser import Analyser
from reviewer.facts.cache import Cache
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.copies.repairs import repairs
from reviewer.semantics.copies.siblings import Footprint, siblings
from reviewer.semantics.words import Words
from reviewer.settings.schema import Settings
from reviewer.syntax.python.logical_lines import scopes_in
from reviewer.syntax.source import Source
from reviewer.tree import Tree


def statement(number, sign="+"):
    return f"    v{number} = step{number}(x, 'k{number}', scale=y {sign} {number})\n"


def text_of(lines, owner):
    text = "".join(["def f(x, y):\n", *lines])
    return f"class {owner}:\n{indent(text, '    ')}" if owner else text


def function(lines, owner):
    return scopes_in(Source(text_of(lines, owner).encode()))[1]


def fits(repair, text, analyser):
    files = Snapshot.of({"copy.py": text.encode()})
    return Footprint(repair).files_in(Words(Tree(files, Settings(), files, analyser, None))) == ["copy.py"]


@pytest.mark.parametrize(("ours", "theirs", "kept"), [("", "", 0.85), ("A", "B", 0.6)])
def test_a_file_that_holds_a_sibling_fits(request, ours, theirs, kept):
    analyser = Analyser(Cache(None))
    request.addfinalizer(analyser.close)
    random, seen = Random(0), set()
    for _ in range(400):
        old = list(map(statement, range(random.randrange(3, 16))))
        at = random.randrange(len(old))
        edit = random.choice([[statement(at, "-")], ["    assert x\n", old[at]]])
        copy = [line if random.random() < kept else random.choice(["", statement(99)]) for line in old]
        for repair in repairs(function(old, ours), function([*old[:at], *edit, *old[at + 1 :]], ours)):
            seen.add((any(siblings(repair, function(copy, theirs))), fits(repair, text_of(copy, theirs), analyser)))
    assert {(True, True), (False, False)} <= seen
    assert (True, False) not in seen
