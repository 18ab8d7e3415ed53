"""The cases that a `match`, or a run of `if` statements, has dealt with where it is passed."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.exits import leaves
from reviewer.semantics.flow.graph import Condition
from reviewer.semantics.flow.places import place_of
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements


class Cases(NamedTuple):
    """What a subject is not: each of `excluded` is a value, or a class of values."""

    subject: cst.BaseExpression
    excluded: list[cst.BaseExpression]


def tests_failed(last: cst.If, file: PythonFile) -> list[cst.BaseExpression]:
    """The tests that fail on the way past an `if`: its own, its chain's, and those of the exits just before."""
    chain = [last, *takewhile(lambda one: isinstance(one, cst.If), file.ancestors(last))]
    block = file.parent(chain[-1])
    siblings = statements(block) if isinstance(block, cst.IndentedBlock) else []
    before = (one for one in reversed(siblings) if file.order(one) < file.order(chain[-1]))
    exits = takewhile(lambda one: isinstance(one, cst.If) and leaves(one.body, file), before)
    return [one.test for one in (*chain, *exits) if isinstance(one, cst.If)]


def cases_passed(statement: cst.CSTNode, file: PythonFile) -> Cases | None:
    """What holds when no arm of a statement is taken."""
    if isinstance(statement, cst.Match):
        patterns = (case.pattern for case in statement.cases if not case.guard)
        return Cases(statement.subject, [one for pattern in patterns for one in _matched_by(pattern)])
    tests = tests_failed(statement, file) if isinstance(statement, cst.If) and not statement.orelse else []
    parts = (part for test in tests for part in Condition(test, False, statement).parts())
    found = [cases for part in parts if not part.holds and (cases := _tested_by(part.test))]
    same = (cases for cases in found if place_of(cases.subject) == place_of(found[0].subject))
    return Cases(found[0].subject, [one for cases in same for one in cases.excluded]) if found else None


def _matched_by(pattern: cst.MatchPattern) -> Iterator[cst.BaseExpression]:
    match pattern:
        case cst.MatchValue() | cst.MatchSingleton():
            yield pattern.value
        case cst.MatchClass(patterns=[], kwds=[]):
            yield pattern.cls
        case cst.MatchOr():
            yield from (one for element in pattern.patterns for one in _matched_by(element.pattern))
        case cst.MatchAs(pattern=cst.MatchPattern() as inner):
            yield from _matched_by(inner)


def _tested_by(test: cst.BaseExpression) -> Cases | None:
    match test:
        case cst.Comparison(subject, [cst.ComparisonTarget(cst.Equal() | cst.Is() | cst.In(), other)]):
            pass
        case cst.Call(args=[cst.Arg(subject), cst.Arg(other)]) if dotted_name(test.func) == "isinstance":
            pass
        case _:
            return None
    several = [one.value for one in other.elements] if isinstance(other, cst.Tuple | cst.List | cst.Set) else [other]
    return Cases(subject, several) if place_of(subject) else None
