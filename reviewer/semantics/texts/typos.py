"""Strings with a word that stands nowhere else, a typo away from a string that the code has in the same role."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import libcst as cst

from reviewer.repo.roles import is_test
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.texts.roles import SPELLINGS, Spelling
from reviewer.semantics.vocabulary import Vocabulary
from reviewer.semantics.words import Words, words_in
from reviewer.syntax.python.file import PythonFile
from reviewer.tree import PYTHON, Tree

_FEWEST_USES = 2
_MOST_FILES = 12
_SHORTEST = 5
_SHORTEST_TO_LOSE_A_LETTER = 6
_SHORTEST_VARIABLE = 8
_TOO_LONG_FOR_CHANCE = 12
_NOT_SELECTING = (cst.And, cst.Not, cst.NotEqual, cst.NotIn)


class Typo(NamedTuple):
    """`uses` are all that the repository has of a string. `models` are the path and place of each use of `meant`.

    With no models, `meant` is the name of the variable that takes what the string looks up.
    """

    uses: list[Spelling]
    meant: str
    models: list[tuple[str, Spelling]]


def typos_in(path: str, spellings: Sequence[Spelling], tree: Tree) -> Iterator[Typo]:
    """Those among a file's spellings."""
    vocabulary, by_word = tree.shared(Vocabulary), defaultdict(list)
    for one in spellings:
        for word in sorted(words_in(one.text)):
            by_word[word].append(one)
    for word, uses in by_word.items():
        # What the code both makes and asks for works, however it is spelt.
        if len(uses) > 1 and not all(one.is_asked_for and one.text == uses[0].text for one in uses):
            continue
        nearby = {near: _with_uses(path, uses, word, near, tree) for near in vocabulary.spelt_nearly(word)}
        found = [typo for near, one in nearby.items() if (typo := _established(one, word, near, vocabulary))]
        found = found or [Typo(uses, one.kept_as, []) for one in uses if _differs_from_its_variable(one, tree)]
        if found and not vocabulary.occurs_elsewhere(word, path, {one.line for one in uses}):
            file = tree.python(path)
            if file and not any(_are_alternatives(one, path, file) for one in nearby.values()):
                yield max(found, key=lambda one: len(one.models))


def left_with_a_lone_word(head: Tree) -> list[str]:
    """The unchanged files that alone still quote a word of the edited lines. Get them with `change.head.shared`."""
    holding = {word: head.shared(Words).files_with(word) for word in head.edited_words(*PYTHON)}
    lone = {word: paths for word, paths in holding.items() if len(paths) == 1 and not any(map(head.in_focus, paths))}
    return sorted({path for word, paths in lone.items() for path in head.mentioning([f'"{word}"', f"'{word}'"], paths)})


def _with_uses(path: str, uses: list[Spelling], word: str, near: str, tree: Tree) -> Typo:
    meant = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", near, uses[0].text)
    holding = sorted(tree.shared(Words).files_with(near), key=lambda other: (other != path, is_test(other), other))
    spelling = filter(tree.shared(Words).files_with_all(words_in(meant)).__contains__, holding)
    quoting = islice((one for one in spelling if tree.mentioning([f'"{meant}"', f"'{meant}'"], [one])), _MOST_FILES)
    by_path = tree.readable_facts(SPELLINGS, list(quoting))
    return Typo(uses, meant, [(other, one) for other in holding for one in by_path.get(other, ()) if one.text == meant])


def _established(typo: Typo, word: str, near: str, vocabulary: Vocabulary) -> Typo | None:
    """The typo with the models in its own role, if they are enough. The less a slip it looks, the more it takes."""
    use = typo.uses[0]
    # A loop over a mapping compares its keys, so a comparison may be about either.
    alike = [model for model in typo.models if model[1].is_key == use.is_key or use.role == "compared"]
    same = [model for model in alike if model[1].about == use.about != ""]
    is_produced = any(not one.is_asked_for for _, one in same)
    if use.is_asked_for:
        # With just one use of each, either could be the slip.
        is_no_chance = len(word) >= _TOO_LONG_FOR_CHANCE and any(
            vocabulary.occurs_elsewhere(near, path, {one.line}) for path, one in same
        )
        is_enough = len(alike) >= _FEWEST_USES or is_produced or is_no_chance
    elif use.is_key:
        is_enough = len(alike) > _FEWEST_USES and any(one.is_asked_for for _, one in alike)
    else:
        is_enough = len(same) >= _FEWEST_USES
    if not is_enough or word.lower() == near.lower() or max(len(word), len(near)) < _SHORTEST:
        return None
    is_habitual = use.is_asked_for and len(same) >= _FEWEST_USES and len(word) != len(near)
    is_plain_slip = sorted(word) == sorted(near) or (use.is_asked_for and _has_lost_a_letter(word, near))
    if not is_plain_slip and ((_is_a_variant(word, near) and not is_habitual) or _is_a_word(word, near, vocabulary)):
        return None
    return typo._replace(models=same + [model for model in alike if model not in same])


def _has_lost_a_letter(word: str, near: str) -> bool:
    """A new variant extends a name or changes it. It seldom shortens a long one."""
    return len(word) < len(near) >= _SHORTEST_TO_LOSE_A_LETTER and word.count("_") == near.count("_")


def _is_a_variant(word: str, near: str) -> bool:
    """Names that are meant to differ do so by a prefix or suffix, as `qlora` and `adamw` do, or by a separator."""
    is_affixed = word[1:] in (near, near[1:]) or word[:-1] == near or near[1:] == word
    return is_affixed or word.replace("_", "") == near.replace("_", "")


def _is_a_word(word: str, near: str, vocabulary: Vocabulary) -> bool:
    """Whether other names have the part that differs."""
    parts = {*words_of(word)} - {*words_of(near)}
    return bool(parts) and all(vocabulary.shares_part(word, part) for part in parts)


def _differs_from_its_variable(use: Spelling, tree: Tree) -> bool:
    """As in `target_is_pad = batch.get("target_id_pad")`, where other files have that variable too."""
    key, name = use.text, use.kept_as
    if len(key) != len(name) or len(key) < _SHORTEST_VARIABLE or not key.isidentifier():
        return False
    changed = [one + other for one, other in zip(key, name, strict=True) if one != other]
    is_one_letter = len(changed) == 1 and changed[0].isalpha() and changed[0].islower()
    return (
        is_one_letter and tree.shared(Vocabulary).is_in_one_file(key) and len(tree.shared(Words).files_with(name)) > 1
    )


def _are_alternatives(typo: Typo, path: str, file: PythonFile) -> bool:
    """Whether the code tells the two spellings apart: it lists both, or tests for one where the other has failed."""
    ours = [file.nodes[one.order] for one in typo.uses]
    theirs = [file.nodes[one.order] for other, one in typo.models if other == path]
    return any(
        _are_listed_together(one, other, file) or _follows(one, other, file) or _follows(other, one, file)
        for one in ours
        for other in theirs
    )


def _are_listed_together(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    """As items of one collection, cases of one `match`, or operands of one `or`."""
    shared = next(outer for outer in file.ancestors(one) if file.contains(outer, other))
    if isinstance(shared, cst.BooleanOperation):
        return isinstance(shared.operator, cst.Or) or _is_compared_alike(one, other, file)
    if isinstance(shared, cst.Match):
        return all(type(file.parent(node)) is cst.MatchValue for node in (one, other))
    items = [file.parent(node) or node for node in (one, other)]
    return isinstance(shared, cst.MatchOr) or all(file.parent(item) is shared for item in items)


def _is_compared_alike(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    return all(type(getattr(file.parent(node), "operator", None)) is cst.NotEqual for node in (one, other))


def _follows(later: cst.CSTNode, earlier: cst.CSTNode, file: PythonFile) -> bool:
    failed = (one.test for one in conditions(later, file) if not one.holds)
    is_tested = file.enclosing(later, cst.Comparison) is not None
    return is_tested and any(file.contains(test, earlier) and _selects(test, earlier, file) for test in failed)


def _selects(test: cst.BaseExpression, string: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a test's failure rules the string out. That of `a and mode == "x"` does not."""
    around = (one for one in file.ancestors(string) if file.contains(test, one))
    return not any(isinstance(getattr(one, "operator", None), _NOT_SELECTING) for one in around)
