import inspect
import itertools
import random

import pytest

from reviewer.semantics.calls.binding import Argument, bind
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.values.terms import UNKNOWN
from reviewer.syntax.python.outline import Parameter
from tests.support.programs import probed, program_of

NAMES = "abcdef"


def signature(chance):
    names = iter(NAMES)
    only, ordinary, named = ([next(names) for _ in range(chance.randint(0, 2))] for _ in range(3))
    required = chance.randint(0, len(only + ordinary))
    parts = [name if position < required else f"{name}=None" for position, name in enumerate(only + ordinary)]
    parts[len(only) : len(only)] = ["/"] * bool(only)
    parts += ["*rest"] if chance.random() < 0.25 else ["*"] * bool(named)
    parts += [name + chance.choice(["", "=None"]) for name in named]
    return ", ".join(parts + ["**more"] * (chance.random() < 0.25))


def defined(parameters):
    namespace = {}
    exec(f"def f({parameters}): ...", namespace)
    return namespace["f"]


def raises(function, args, kwargs):
    try:
        function(*args, **kwargs)
    except TypeError:
        return True
    return False


@pytest.mark.parametrize("seed", range(3))
def test_the_binder_agrees_with_python(seed, tmp_path, analyser):
    chance, cases, lines = random.Random(seed), [], []
    for number in range(200):
        parameters, args = signature(chance), list(range(chance.randint(0, 4)))
        kwargs = {name: 10 + NAMES.index(name) for name in chance.sample(NAMES[:5], chance.randint(0, 2))}
        written = ", ".join([*map(str, args), *(f"{name}={value}" for name, value in kwargs.items())])
        lines += [f"def f{number}({parameters}): ...", f"probe(f{number}({written}))"]
        cases.append((defined(parameters), args, kwargs))
    program = program_of({"main.py": "\n".join(lines)}, tmp_path, analyser)
    fitting = 0
    for call, (function, args, kwargs) in zip(probed(program), cases, strict=True):
        [reached] = program.tree.shared(Calls).targets(call, "main.py")
        assert bool(reached.binding.misfit) == raises(function, args, kwargs)
        declared = inspect.signature(function)
        only = {name for name, one in declared.parameters.items() if one.kind == one.POSITIONAL_ONLY}
        # `inspect` refuses some calls that Python allows, where `**more` takes a positional-only name.
        if not reached.binding.misfit and only.isdisjoint(kwargs):
            expected = declared.bind(*args, **kwargs).arguments
            rest = [*expected.pop("rest", ()), *expected.pop("more", {}).values()]
            assert {name: int(one.value.text) for name, one in reached.passed.items()} == expected
            assert [int(one.value.text) for one in reached.binding.rest] == rest
            fitting += 1
    assert fitting > 20


def test_a_call_that_unpacks_is_a_misfit_only_if_nothing_could_make_it_fit():
    chance, misfits = random.Random(0), 0
    kinds = ["positional-only", "ordinary", "*", "keyword-only", "**"]
    for _ in range(400):
        function = defined(signature(chance))
        declared = inspect.signature(function).parameters.values()
        parameters = [
            Parameter(one.name, kinds[one.kind], "None" if one.default is None else None, None) for one in declared
        ]
        count, keywords = chance.randint(0, 3), chance.sample(NAMES[:5], chance.randint(0, 2))
        stars = chance.choice([["*"], ["**"], ["*", "**"]])
        arguments = [Argument(UNKNOWN, "", star=star) for star in stars] + [Argument(UNKNOWN, "")] * count
        chance.shuffle(arguments)
        if bind(parameters, arguments + [Argument(UNKNOWN, "", name) for name in keywords]).misfit:
            misfits += 1
            others = [some for size in range(7 if "**" in stars else 1) for some in itertools.combinations(NAMES, size)]
            for more, names in itertools.product(range(5 if "*" in stars else 1), others):
                assert raises(function, [0] * (count + more), dict.fromkeys([*keywords, *names]))
    assert misfits > 50
