"""Ruling files out by their words never loses a copy."""

from random import Random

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


def function(lines):
    return scopes_in(Source("".join(["def f(x, y):\n", *lines]).encode()))[1]


def fits(repair, text, analyser):
    files = Snapshot.of({"copy.py": text.encode()})
    return Footprint(repair).files_in(Words(Tree(files, Settings(), files, analyser, None))) == ["copy.py"]


def test_a_file_that_holds_a_sibling_fits(request):
    analyser = Analyser(Cache(None))
    request.addfinalizer(analyser.close)
    random, seen = Random(0), set()
    for _ in range(400):
        old = list(map(statement, range(random.randrange(3, 16))))
        at = random.randrange(len(old))
        edit = random.choice([[statement(at, "-")], ["    assert x\n", old[at]]])
        copy = [line if random.random() < 0.85 else random.choice(["", statement(99)]) for line in old]
        for repair in repairs(function(old), function([*old[:at], *edit, *old[at + 1 :]])):
            seen.add((any(siblings(repair, function(copy))), fits(repair, "".join(copy), analyser)))
    assert {(True, True), (False, False)} <= seen
    assert (True, False) not in seen
