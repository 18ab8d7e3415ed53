import random

import libcst as cst
import pytest

from reviewer.semantics.values.arithmetic import computed, spelt_out, unknowns_in
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import summary_of
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source


def worked_out(body, **numbers):
    file = parse_python(Source(f"import math\ndef f(a, b):\n    {body}\n".encode()))
    term = spelt_out(term_of(file.find(cst.Return)[0].value, file), summary_of(file))
    return computed(term, {one: numbers[one.name] for one in unknowns_in(term) if one.name in numbers})


def expression(choose, depth):
    if not depth:
        return choose(["a", "b", "0", "2", "-3"])
    left, right = expression(choose, depth - 1), expression(choose, depth - 1)
    operator = choose(["+", "-", "*", "/", "//", "%", "<", "==", "and", "or", "<= a <"])
    return choose(["({})", "(not ({}))", "(-({}))", "int({})", "min({}, b)"]).format(f"{left} {operator} {right}")


def test_it_agrees_with_python():
    choose = random.Random(0).choice
    for _ in range(150):
        code, numbers = expression(choose, 2), {"a": choose(range(6)), "b": choose(range(6))}
        try:
            expected = eval(code, dict(numbers))
        except ZeroDivisionError:
            expected = None
        assert worked_out(f"return {code}", **numbers) == expected, code


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("size: int = a // b; size += 1; return size", 4),
        ("whole, rest = divmod(a, b); return whole * 10 + rest", 31),
        ("return math.ceil(a / b) in (3, 4)", True),
        ("return a > b or other", True),
        ("return a < b or other", None),
        ("return (1, 2) * a", None),
    ],
)
def test_variables_are_filled_in_and_nothing_is_guessed(body, expected):
    assert worked_out(body, a=7, b=2) == expected
