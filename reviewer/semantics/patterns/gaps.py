"""Lists that lack just one member of a family of fields, or of a parallel list."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.facts.fact import OUTLINE
from reviewer.repo.roles import is_test
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.history import change_behind, path_at_base
from reviewer.semantics.modules import Symbol
from reviewer.semantics.patterns.enumerations import ENUMERATIONS, POSSIBLE_MEMBERS, Enumeration
from reviewer.semantics.patterns.families import Fields, annotated_fields, differ_by_number, left_out
from reviewer.semantics.program import Program
from reviewer.semantics.words import Words, words_in
from reviewer.syntax.python.nodes import string_value
from reviewer.tree import PYTHON, Tree

_FEWEST_FIELDS = 3
_FEWEST_TO_BE_NO_CHANCE = 4
_MAY_BE_ESCAPED = re.compile(r"""[^ -~]|["'\\]""")
_Listed = list[tuple[str, Enumeration]]


class Gap(NamedTuple):
    """The list in the file at `path` lacks what stands at the other place: a field of `owner`, or else a value."""

    path: str
    listed: Enumeration
    missing: str
    other_path: str
    other_line: int
    is_sure: bool
    owner: str = ""


def gaps_in(tree: Tree) -> Iterator[Gap]:
    """All of them in an audit, and in a review those that the change can have made."""
    paths = _with_related(tree)
    listed = [(path, one) for path, found in tree.facts(ENUMERATIONS, paths).items() for one in found]
    gaps = (*_among_fields(listed, paths, tree), *_among_values(listed, tree))
    return (gap for gap in gaps if not _is_named_nearby(gap, tree))


def _among_fields(listed: _Listed, paths: list[str], tree: Tree) -> Iterator[Gap]:
    owners: defaultdict[str, list[tuple[Symbol, str, Fields]]] = defaultdict(list)
    for path, outline in tree.facts(OUTLINE, paths).items():
        for owner, fields in annotated_fields(outline).items():
            symbol = Symbol(path, outline.get(owner))
            for name in fields:
                owners[name].append((symbol, owner, fields))
    for path, one in listed:
        if len(one.members) < _FEWEST_FIELDS:
            continue
        classes = [each for each in owners.get(one.members[0], []) if each[2].keys() >= set(one.members)]
        found = [left_out(one.members, fields, symbol, tree.shared(Program)) for symbol, _, fields in classes]
        if found and all(others == found[0][0] and len(others) == 1 for others, _ in found):
            ([missing], telling), (symbol, owner, fields) = found[0], classes[0]
            if _is_edited((*one.members, missing), tree):
                yield Gap(path, one, missing, symbol.path, fields[missing].line, telling, owner)


def _among_values(listed: _Listed, tree: Tree) -> Iterator[Gap]:
    replaced = {(path, one.members[0]) for path, one in listed if one.role == "replaces"}
    # Each list is filed under every set that is one member short of it.
    fuller = defaultdict(list)
    for path, one in listed:
        for member in one.members:
            fuller[frozenset(one.members) - {member}].append((path, one, member))
    for path, one in listed:
        for where, other, missing in fuller.get(frozenset(one.members), []):
            is_meant = not replaced.isdisjoint({(path, missing), (where, missing)})
            are_parallel = _are_parallel(one, other, where == path) or (
                where == path and _were_equal(one, other, path, tree)
            )
            if not is_meant and are_parallel and _is_edited(other.members, tree):
                is_sure = one.role == "declares" and one.about == other.about and differ_by_number(other.members)
                yield Gap(path, one, missing, where, other.location.line, is_sure)
                break


def _are_parallel(short: Enumeration, long: Enumeration, same_file: bool) -> bool:
    """Whether two lists are about the same thing, and the shorter one is meant to be complete."""
    ours, theirs = ({word.removesuffix("s") for word in words_of(one.about)} for one in (short, long))
    # A table such as `VALID_MODES` says more in its name than the `mode` that it is for.
    is_a_table_for = (short.role == "lists" and theirs < ours) or (long.role == "lists" and ours < theirs)
    if not (ours and theirs and (ours == theirs or is_a_table_for)) or short.role == "replaces":
        return False
    if differ_by_number(long.members):
        return short.role != "handles"
    if short.role == "declares":
        return len(short.members) > 2 or long.role in ("checks", "handles")
    if short.role == "checks":
        return len(short.members) > 2 and (same_file or long.role == "declares")
    return short.role == "lists" and len(short.members) > 2 and (long.role == "declares" or same_file)


def _were_equal(short: Enumeration, long: Enumeration, path: str, tree: Tree) -> bool:
    """Whether two named tables of a file had the same members until the change, whatever they are called."""
    change = change_behind(tree)
    old_path = path_at_base(path, change) if change and short.role == long.role == "lists" else None
    if not change or not old_path or len(short.members) < _FEWEST_TO_BE_NO_CHANCE or short.about == long.about:
        return False
    before = change.base.readable_facts(ENUMERATIONS, [old_path]).get(old_path, [])
    return {short.about, long.about} <= {one.about for one in before if set(one.members) == set(short.members)} - {""}


def _is_named_nearby(gap: Gap, tree: Tree) -> bool:
    """Whether the function or statement around a list deals with the missing member apart."""
    place, outline = gap.listed.location, tree.outline(gap.path)
    if outline is None or (source := tree.source(gap.path)) is None:
        return False
    functions = [around for around in outline.around(place.line) if around.kind == "function"]
    span = functions[-1] if functions else place
    is_written = any(gap.missing in line for line in source.lines[max(span.line - 2, 0) : span.end_line])
    if not is_written or (file := tree.python(gap.path)) is None:
        return False
    mentions: list[cst.CSTNode] = [node for node in file.find(cst.Attribute) if node.attr.value == gap.missing]
    mentions += [node for node in file.find(cst.SimpleString) if string_value(node) == gap.missing]
    return any(span.line - 1 <= file.line(node) <= span.end_line for node in mentions)


def _is_edited(members: Iterable[str], tree: Tree) -> bool:
    """Whether a changed line has one of the members. Only then can a gap among them be new."""
    return tree.focus is None or any(words_in(member) <= tree.edited_words(*PYTHON) for member in members)


def _with_related(tree: Tree) -> list[str]:
    """The files in focus, and those with the words to share a list or a family of fields with one of them."""
    if tree.focus is None:
        return [path for path in tree.paths(*PYTHON) if not is_test(path)]
    paths = [path for path in tree.focused(*PYTHON) if not is_test(path)]
    wanted = {
        (frozenset(one.members), len(one.members) - (len(one.members) > 2))
        for found in tree.facts(ENUMERATIONS, paths).values()
        for one in found
        if (len(one.members) > 2 or one.role == "declares") and _is_edited(one.members, tree)
    }
    classes = [
        fields.keys()
        for outline in tree.facts(OUTLINE, paths).values()
        for fields in annotated_fields(outline).values()
        if len(fields) > _FEWEST_FIELDS and _is_edited(fields, tree)
    ]
    searches = (*wanted, *((frozenset(names), _FEWEST_FIELDS) for names in classes))
    return sorted({*paths, *(path for search in searches for path in _may_list(*search, tree))})


def _may_list(members: frozenset[str], fewest: int, tree: Tree) -> Iterator[str]:
    """The modules in which so many of some members are written alike."""
    words = words_in(" ".join(members))
    holding = tree.shared(Words).files_with_some(words, len(words) - (len(members) - fewest))
    modules = (path for path in holding if path.endswith(".py") and not is_test(path))
    unsure = set(filter(_MAY_BE_ESCAPED.search, members))
    for path, kinds in tree.readable_facts(POSSIBLE_MEMBERS, modules).items():
        if any(len(members & kind | unsure) >= fewest for kind in kinds):
            yield path
