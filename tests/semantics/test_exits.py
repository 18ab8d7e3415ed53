import textwrap

import pytest

from tests.support.programs import described, probed, program_of

ERRORS = """
    import functools, sys, typing as t

    def refuse(kind):
        raise ValueError(kind)

    def give_up(kind):
        print(kind)
        refuse(kind)

    def declared() -> t.NoReturn:
        serve()

    def fatal_error(kind):
        print(kind)

    def sometimes(kind):
        if kind:
            refuse(kind)

    stop = functools.partial(sys.exit, 1)

    class Base:
        def hook(self):
            raise NotImplementedError

        def reject(self):
            raise ValueError
"""
HEAD = """
import argparse, contextlib, itertools, errors
from sys import exit as bye
parser = argparse.ArgumentParser()
def local(a):
    print(a)
    bye(1)
"""

NEVER_PASSED = [
    "bye(2)",
    "parser.error('no')",
    "parser.add_subparsers().add_parser('run').error('no')",
    "local(a)",
    "errors.refuse(a)",
    "errors.give_up(a)",
    "errors.declared()",
    "errors.stop()",
    "errors.Base().reject()",
    "assert False",
    "while True:\n    a.serve()",
    "while 1:\n    for b in a:\n        break",
    "for b in itertools.count():\n    a.serve()",
    "for b in a:\n    pass\nelse:\n    raise ValueError",
    "match a:\n    case 1: raise KeyError\n    case other: errors.refuse(other)",
    "try:\n    a.run()\nfinally:\n    bye()",
    "try:\n    bye()\nfinally:\n    a.close()",
    "with a:\n    raise ValueError",
]
PASSED = [
    "errors.fatal_error(a)",
    "errors.sometimes(a)",
    "errors.Base().hook()",
    "a.exit()",
    "while True:\n    if a.done():\n        break",
    "for b in a:\n    break\nelse:\n    raise ValueError",
    "match a:\n    case 1: raise KeyError\n    case other if other: raise KeyError",
    "try:\n    bye()\nexcept SystemExit:\n    pass",
    "with contextlib.suppress(ValueError):\n    raise ValueError",
    "f(a - 1)\nprint(a)",
]


@pytest.mark.parametrize("ending", NEVER_PASSED + PASSED)
def test_a_function_gives_none_only_if_its_end_can_be_reached(ending, tmp_path, analyser):
    code = f"{HEAD}def f(a):\n    if a:\n        return 1\n{textwrap.indent(ending, '    ')}\nprobe(f(0))"
    program = program_of({"errors.py": ERRORS, "main.py": code}, tmp_path, analyser)
    results = set(map(described, program.values(probed(program)[0], "main.py")))
    assert results == ({"1", "None"} if ending in PASSED else {"1"})
