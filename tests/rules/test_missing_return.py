import textwrap

import pytest

SELECT = ("--select", "missing-return", "--profile", "assertive")


def function(body, returns="int"):
    return {"a.py": f"import torch\ndef f(a) -> {returns}:\n{textwrap.indent(body, '    ')}\n"}


@pytest.mark.parametrize(
    ("body", "returns", "how", "confidence"),
    [
        ("b = a + 1", "torch.Tensor", "always returns", "certain"),
        ("if a:\n    return 1", "int", "can return", "certain"),
        ("try:\n    return a()\nexcept OSError:\n    a.logger.error('bad')", "int", "can return", "certain"),
        ("if a == 1:\n    return 1\nelif a == 2:\n    return 2", "int", "can return", "suspected"),
        ("a.execute_step()", "int", "always returns", "certain"),
        ("b = a + 1\nassert b", "int", "always returns", "certain"),
        ("match a:\n    case 1: a.run()\n    case _: return 1", "int", "can return", "certain"),
        ("if a > 0:\n    return 1\nif a <= 0:\n    return 2", "int", "can return", "suspected"),
        ("for b in a:\n    return b", "int", "can return", "suspected"),
    ],
)
def test_a_function_that_falls_off_its_end(project, body, returns, how, confidence):
    [finding] = project.review({}, function(body, returns), *SELECT).findings
    assert finding["message"] == f"`f` {how} `None`, although callers are promised `{returns}`."
    assert (finding["line"], finding["confidence"]) == (2, confidence)


@pytest.mark.parametrize(
    "body", ["...", "raise NotImplementedError", "if a:\n    return 1\na.parser.error('bad')", "with a:\n    return 1"]
)
def test_stubs_and_exits_are_left_alone(project, body):
    assert project.review({}, function(body), *SELECT).findings == []


@pytest.mark.parametrize(
    "code",
    [
        "def bad(a):\n    raise ValueError(a)\ndef f(a) -> int:\n    if a:\n        return 1\n    bad(a)",
        "async def f(a) -> int:\n    if a:\n        return 1\n    await a.abort()",
        "import itertools\ndef f(a) -> int:\n    for i in itertools.count():\n        if a(i):\n            return i",
        "def f(a) -> int:\n    match a:\n        case 1: return 1\n        case _: a.fail()",
        "from typing import NoReturn\ndef f(a) -> NoReturn:\n    a.serve()",
        "class A:\n    def __exit__(self, *error) -> bool:\n        self.open = False",
        "class A:\n    @property\n    def n(self): ...\n    @n.setter\n    def n(self, n) -> int:\n        self.m = n",
    ],
)
def test_an_end_that_is_never_reached_or_whose_result_is_unused_is_left_alone(project, code):
    assert project.review({}, {"a.py": f"{code}\n"}, *SELECT).findings == []


def test_an_old_one_is_not_reported_when_its_function_is_edited(project):
    assert project.review(function("b = 1"), function("b = 1\nc = 2"), *SELECT).findings == []
