import textwrap

import pytest

from tests.rules.marked import check, found

RULE = "missing-return"
SELECT = ("--select", RULE, "--profile", "assertive")


def function(body, returns="int"):
    return {"a.py": f"import torch\ndef f(a) -> {returns}:\n{textwrap.indent(body, '    ')}\n"}


@pytest.mark.parametrize(
    ("body", "returns", "how", "confidence"),
    [
        ("b = a + 1", "torch.Tensor", "always returns", "certain"),
        ("if a:\n    return 1", "int", "can return", "certain"),
        ("try:\n    return a()\nexcept OSError:\n    a.log('bad')", "int", "can return", "certain"),
        ("if a == 1:\n    return 1\nelif a == 2:\n    return 2", "int", "can return", "suspected"),
        ("a.execute_step()", "int", "always returns", "certain"),
        ("b = a + 1\nassert b", "int", "always returns", "certain"),
        ("match a:\n    case 1: a.run()\n    case _: return 1", "int", "can return", "certain"),
        ("if a > 0:\n    return 1\nif a <= 0:\n    return 2", "int", "can return", "suspected"),
        ("if a:\n    return 1\na.parser.error('bad')", "int", "can return", "suspected"),
        ("for b in a:\n    return b", "int", "can return", "suspected"),
    ],
)
def test_a_function_that_falls_off_its_end(project, body, returns, how, confidence):
    [finding] = project.review({}, function(body, returns), *SELECT).findings
    assert finding["message"] == f"`f` {how} `None`, although callers are promised `{returns}`."
    assert (finding["line"], finding["confidence"]) == (2, confidence)


@pytest.mark.parametrize("body", ["...", "raise NotImplementedError", "with a:\n    return 1"])
def test_stubs_and_exits_are_left_alone(project, body):
    assert project.review({}, function(body), *SELECT).findings == []


@pytest.mark.parametrize(
    "code",
    [
        "def bad(a):\n    raise ValueError(a)\ndef f(a) -> int:\n    if a:\n        return 1\n    bad(a)",
        "import argparse\ndef f(a: argparse.ArgumentParser) -> int:\n    if a:\n        return 1\n    a.error('bad')",
        "import itertools\ndef f(a) -> int:\n    for i in itertools.count():\n        if a(i):\n            return i",
        "import sys\ndef f(a) -> int:\n    match a:\n        case 1: return 1\n        case _: sys.exit()",
        "def f(a: bool) -> int:\n    match a:\n        case True: return 1\n        case False: return 0",
        "import typing as t\ndef f(a: t.Literal[1, 2]) -> int:\n    if a == 1: return 1\n    if a in (2,): return 0",
        "import enum\nclass E(enum.Enum):\n    A = 1\n    B = 2\n"
        "def f(a: E) -> int:\n    if a is E.A: return 1\n    elif a == E.B: return 0",
        "def f(a: int | str) -> int:\n    match a:\n        case int(): return a\n        case str(): return 0",
        "from typing import NoReturn\ndef f(a) -> NoReturn:\n    a.serve()",
        "class A:\n    def __exit__(self, *error) -> bool:\n        self.open = False",
        "class A:\n    @property\n    def n(self): ...\n    @n.setter\n    def n(self, n) -> int:\n        self.m = n",
    ],
)
def test_an_end_that_is_never_reached_or_whose_result_is_unused_is_left_alone(project, code):
    assert project.review({}, {"a.py": f"{code}\n"}, *SELECT).findings == []


def test_an_old_one_is_not_reported_when_its_function_is_edited(project):
    findings = project.review(function("b = 1"), function("b = 1\nc = 2"), *SELECT).findings
    assert [one["status"] for one in findings] == ["existing"]


def test_an_enum_member_that_no_case_takes():
    code = """
        import enum

        class Size(enum.Enum):
            SMALL, LARGE, HUGE = range(3)

        def width(size: Size) -> int:  # <- suspected
            match size:
                case Size.SMALL | Size.LARGE:
                    return 1
        """
    check(RULE, code)


def test_a_helper_elsewhere_that_starts_to_return():
    before = {
        "errors.py": "def refuse(name):\n    raise ValueError(name)\n",
        "sizes.py": "import errors\ndef f(a) -> int:  # <- warning\n    if a: return 1\n    errors.refuse(a)\n",
    }
    assert not found(RULE, before)
    check(RULE, {"errors.py": "def refuse(name):\n    print(name)\n"}, before)


def test_results_that_callers_need():
    code = """
        import sys

        def load(path):
            read(path)

        def describe(path):
            print(path)

        async def fetch(path):
            await read(path)

        async def flush(path):
            await write(path)

        class Base:
            def hook(self):
                print("nothing to do")

            def run(self):
                return self.hook().size

        class Child(Base):
            def hook(self):
                return make()

        async def use(path):
            first, second = load(path)  # <- error
            rows = load(path)  # <- error
            print(len(rows))
            (await fetch(path)).close()  # <- error
            start(flush(path))
            save(load(path))
            save(describe(path))  # <- warning
            unread = describe(path)
            optional = describe(path)
            if optional is not None:
                optional.close()
            start(lambda: describe(path))
            path and describe(path)
            case.assertIsNone(describe(path))
            reply = ask(path)
            if path.is_remote:
                reply = describe(path)
            send(reply)
            sys.exit(describe(path))
            return describe(path)
        """
    check(RULE, code)


SPLITTER = "class Splitter:\n    def split_batch(self, batch):\n        {}batch.chunk(2)\n"
USERS = {
    "known.py": "from lib import Splitter\ndef f(b):\n    return Splitter().split_batch(b)  # <- warning\n",
    "unknown.py": "def f(splitter, b):\n    x, y = splitter.split_batch(b)  # <- warning\n",
}


def test_a_change_that_takes_a_result_is_one_problem_at_the_function():
    findings = check(RULE, {"lib.py": SPLITTER.format("")}, {"lib.py": SPLITTER.format("return "), **USERS})
    assert {(one.cause.path, one.cause.line, one.group) for one in findings} == {("lib.py", 3, findings[0].group)}


def test_a_namesake_leaves_an_unknown_receiver_in_doubt():
    before = {"lib.py": SPLITTER.format("return "), "other.py": SPLITTER.format("return "), **USERS}
    assert [one.location.path for one in found(RULE, {"lib.py": SPLITTER.format("")}, before)] == ["known.py"]


def test_pydantic_takes_a_validator_s_result():
    code = """
    from pydantic import BaseModel, field_validator, model_validator

    class Run(BaseModel):
        @model_validator(mode="after")
        def warns(self):  # <- warning
            if self.steps < 10:
                print("short")

        @model_validator(mode="before")
        @classmethod
        def migrates(cls, data):  # <- warning
            if "epochs" in data:
                return {"steps": data["epochs"]}

        @model_validator(mode="after")
        def refuses(self):
            if self.steps > 0:
                return self
            raise ValueError

        @field_validator("steps")
        def positive(cls, value):  # <- warning
            if value < 0:
                raise ValueError

        @field_validator("name")
        def none_if_empty(cls, value):
            if value:
                return value
    """
    check(RULE, code)


@pytest.mark.parametrize(
    ("use", "level"), [("show(1)", "note"), ("show(1)\nprint(show(2))", "warning"), ("", "warning")]
)
def test_a_return_type_that_no_caller_relies_on_is_a_note(project, use, level):
    files = {"a.py": f"def show(row) -> str:\n    print(row)\n{use}\n"}
    select = ("--select", "missing-return")
    assert {one["severity"] for one in project.review({"a.py": ""}, files, *select).findings} == {level}
    before = {"a.py": files["a.py"].replace("print(row)", "return row")}
    assert "warning" in {one["severity"] for one in project.review(before, files, *select).findings}
    assert {one["severity"] for one in project.audit({}, *select).findings} == {level}


def test_an_old_handler_that_gives_none_and_a_tests_helper_are_notes():
    code = """
        def read(path) -> str:  # <- {}
            try:
                return open(path).read()
            except OSError:
                print("unreadable")
    """
    check(RULE, code.format("warning"), before={})
    check(RULE, {"a.py": code.format("note"), "tests/a.py": "def compare(a) -> bool:  # <- note\n    assert a"})
