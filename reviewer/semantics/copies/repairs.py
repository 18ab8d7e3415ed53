"""The small edits in a change that would make as much sense in a copy of the code."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from reviewer.semantics.libraries.messages import WRITE_A_MESSAGE
from reviewer.syntax.python.logical_lines import Line, Scope, is_name, is_string

_MOST_LINES_EDITED = 8
_LEAST_KEPT = 0.6
_LONGEST_SCOPE = 1500
_NO_OPERAND = re.compile(r"\b(not|and|or|is)\b|[-+] 1(?![\w.])|[(,] \w+ = True\b")


class Repair(NamedTuple):
    """`before.lines[start:end]` became `added`, which begins at `after.lines[position]`."""

    before: Scope
    after: Scope
    start: int
    end: int
    position: int
    added: list[Line]

    @property
    def removed(self) -> list[Line]:
        """The old lines."""
        return self.before.lines[self.start : self.end]

    @property
    def needs(self) -> set[str]:
        """The names, own attributes and keys that the edit begins to use, which a copy must have as well."""
        given = set(parameters_of(self.after))
        return _free_names(self.added, given) - _free_names(self.removed, given)

    @property
    def looks_like_a_fix(self) -> bool:
        """Whether it corrects a few tokens in place, or adds a guard."""
        if not self.removed:
            return _is_guard(self.added)
        if len(self.removed) != len(self.added):
            return False
        return all(
            SequenceMatcher(None, old.tokens, new.tokens, autojunk=False).ratio() >= _LEAST_KEPT
            and not _adds_an_option(old, new)
            for old, new in zip(self.removed, self.added, strict=True)
        )

    @property
    def keeps_its_operands(self) -> bool:
        """Whether the old lines keep their names and values, in order. Other choices may suit one place only."""
        return not self.removed or list(map(_operands, self.removed)) == list(map(_operands, self.added))


def repairs(before: Scope, after: Scope) -> Iterator[Repair]:
    """The edits to a function, unless it was reworked, or its parameters changed, or its behaviour did not."""
    if before.texts == after.texts or max(len(before.lines), len(after.lines)) > _LONGEST_SCOPE:
        return
    opcodes = SequenceMatcher(None, before.texts, after.texts, autojunk=False).get_opcodes()
    edits = [Repair(before, after, a, b, c, after.lines[c:d]) for tag, a, b, c, d in opcodes if tag != "equal"]
    edits = [part for edit in edits for part in _line_by_line(edit) if not _is_cosmetic(part)]
    size = sum(max(len(edit.removed), len(edit.added)) for edit in edits)
    if (
        size <= _MOST_LINES_EDITED
        and parameters_of(before) == parameters_of(after)
        and not _only_renames(before, after)
    ):
        yield from edits


def _line_by_line(edit: Repair) -> list[Repair]:
    """Corrections to neighbouring lines are separate repairs: a copy may have only one of those lines."""
    if not edit.removed or not edit.looks_like_a_fix:
        return [edit]
    return [
        edit._replace(start=edit.start + n, end=edit.start + n + 1, position=edit.position + n, added=[line])
        for n, line in enumerate(edit.added)
    ]


def _free_names(lines: list[Line], given: set[str]) -> set[str]:
    """The names that some lines read, with the attributes and keys that they take from what they are `given`."""
    bound, read = set(), set()
    for line in lines:
        owner, indexed, depth = "", "", 0
        tokens = ("", *line.tokens, "")
        for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
            owner = owner if "." in (previous, token) else token
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            if following == "=" and depth:
                continue
            if previous in ("for", "as") or (following == "=" and previous != "."):
                bound.add(token)
            elif is_name(token) and (previous != "." or owner in given):
                read.add(token)
            elif previous == "[" and is_string(token) and indexed in given:
                read.update(re.findall(r"\w+", token.partition('"')[2]))
            indexed = owner if is_name(token) else indexed
    return read - bound


def parameters_of(scope: Scope) -> list[str]:
    """The names in a function's header."""
    tokens = scope.header.tokens if scope.header else ()
    found, depth = [], 0
    for previous, token in pairwise(tokens):
        depth += (previous in ("(", "[", "{")) - (previous in (")", "]", "}"))
        if depth == 1 and previous in ("(", ",", "*", "**") and is_name(token):
            found.append(token)
    return found


def _adds_an_option(old: Line, new: Line) -> bool:
    """A test that accepts one more string is new support for something, which the copy may not want."""
    return new.tokens[0] in ("if", "elif") and set(filter(is_string, old.tokens)) < set(filter(is_string, new.tokens))


def _operands(line: Line) -> list[str]:
    return re.findall(r"\w+", _NO_OPERAND.sub("", " ".join(_behaviour(line))))


def _is_guard(lines: list[Line]) -> bool:
    first, last = lines[0].tokens[0], lines[-1].tokens[0]
    return first == "assert" or (first == "if" and last in ("raise", "return", "continue", "break"))


def _is_cosmetic(edit: Repair) -> bool:
    old, new = ([text for line in lines if (text := _behaviour(line))] for lines in (edit.removed, edit.added))
    return old == new


def _behaviour(line: Line) -> list[str]:
    """The line less its annotation and the wording of its message. Nothing, if it only logs."""
    tokens = list(line.tokens)
    callee = tokens[: tokens.index("(")] if "(" in tokens else []
    if callee and all(map(is_name, callee[::2])) and set(callee[1::2]) <= {"."} and callee[-1] in WRITE_A_MESSAGE:
        return []
    target = re.match(r"\w+( \. \w+)* :", " ".join(tokens)) if is_name(tokens[0]) else None
    if target and "=" in tokens:
        del tokens[tokens.index(":") : tokens.index("=")]
    return [token for token in tokens if not (is_string(token) and " " in token and "->" not in token)]


def _only_renames(before: Scope, after: Scope) -> bool:
    """Whether each name that changed was replaced everywhere by one that is new."""
    old, new = ([token for line in scope.lines for token in _behaviour(line)] for scope in (before, after))
    if len(old) != len(new):
        return False
    swaps = {(one, other) for one, other in zip(old, new, strict=True) if one != other}
    assigned = {token for line in before.lines for token in _targets(line)}
    return all(one in assigned and one not in new and other not in old for one, other in swaps)


def _targets(line: Line) -> tuple[str, ...]:
    """The names that a line may bind."""
    tokens = line.tokens
    after_keyword = tuple(name for word, name in pairwise(tokens) if word in ("for", "as", "def"))
    end = "in" if tokens[0] == "for" else "="
    left = tokens[: tokens.index(end)] if end in tokens else ()
    return after_keyword + (() if "(" in left[1:] and end == "=" else left)
