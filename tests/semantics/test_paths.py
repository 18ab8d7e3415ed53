"""The model of paths against Python itself, on generated functions."""

import contextlib
import itertools
import textwrap
from random import Random

import libcst as cst

from reviewer.semantics.flow.claims import claims_about
from reviewer.semantics.flow.exits import open_ends
from reviewer.semantics.flow.reaching import assignments_around, reaching
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

COMPOUND = [
    "if flip():\n{}",
    "if flip():\n{}\nelif x is None:\n{}\nelse:\n{}",
    "if x is not None and flip():\n{}\nelse:\n{}",
    "for _ in range(flip() + flip()):\n{loop}\nelse:\n{}",
    "while flip():\n{loop}",
    "try:\n{}\nexcept KeyError:\n{}\nelse:\n{}",
    "try:\n{}\nfinally:\n{}",
    "match flip():\n    case True:\n{deeper}",
]


def block(chance, numbers, depth, in_loop):
    lines = []
    for _ in range(chance.randint(1, 3)):
        number = next(numbers)
        simple = [f"x = {number}", "x = None", f"see({number}, x)", f"see({number}, x)", "risk()"]
        if depth and chance.random() < 0.5:
            plain = [block(chance, numbers, depth - 1, in_loop) for _ in range(3)]
            loop, deeper = block(chance, numbers, depth - 1, True), textwrap.indent(plain[0], "    ")
            lines.append(chance.choice(COMPOUND).format(*plain, loop=loop, deeper=deeper))
        else:
            lines.append(chance.choice([*simple * 2, "return 1", "raise KeyError", *["break", "continue"] * in_loop]))
    return textwrap.indent("\n".join(lines), "    ")


def runs(code, chance):
    """Each value that a `see` was given, and whether any run fell off the end."""
    seen, fell = set(), False

    def risk():
        if chance.random() < 0.4:
            raise KeyError

    names = {"flip": lambda: chance.random() < 0.5, "see": lambda *pair: seen.add(pair), "risk": risk}
    exec(code, names)
    for _ in range(60):
        with contextlib.suppress(KeyError):
            fell |= names["f"]() is None
    return seen, fell


def test_no_run_does_what_the_model_rules_out():
    chance, narrowed, claimed = Random(0), 0, 0
    for _ in range(120):
        code = f"def f():\n    x = 0\n{block(chance, itertools.count(1), 2, False)}\n"
        file, (seen, fell) = parse_python(Source(code.encode())), runs(code, chance)
        assert not fell or open_ends(file.find(cst.FunctionDef)[0], file), code
        calls = (call for call in file.find(cst.Call) if file.code(call.func) == "see")
        uses = {int(file.code(call.args[0].value)): call.args[1].value for call in calls}
        for number, value in seen:
            bindings, claims = reaching(uses[number], file), claims_about(uses[number], file)
            assert str(value) in [file.code(one.value) for one in bindings], code
            assert all(claim.holds == (value is None) for claim in claims), code
            assert not assignments_around(uses[number], file).may_be_unset(uses[number]), code
            narrowed += len(bindings) < code.count("x = ")
            claimed += bool(claims)
    assert narrowed > 100
    assert claimed > 10
