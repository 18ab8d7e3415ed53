import pytest

SELECT = ("--select", "call-signature")
SEED = "import os\n\n\ndef set_seed(\n    seed,\n{}):\n    return seed\n"


def test_a_new_parameter_is_one_error_on_the_signature_that_lists_the_callers(project):
    before = {
        "pkg/__init__.py": "from .seed import set_seed\n",
        "pkg/seed.py": SEED.format(""),
        "a.py": "import pkg\n\npkg.set_seed(0)\n",
        "b.py": "from pkg.seed import set_seed as seed\n\nprint(seed(\n    1,\n))\n",
    }
    outcome = project.review(before, {"pkg/seed.py": SEED.format("    mesh,\n")}, *SELECT)
    [finding] = outcome.findings
    assert outcome.places == [("call-signature", "a.py", 3), ("call-signature", "b.py", 3)]
    assert finding["message"] == "Calling `set_seed` without `mesh` raises `TypeError`."
    assert (finding["severity"], finding["cause"]["path"], finding["cause"]["line"]) == ("error", "pkg/seed.py", 6)
    assert finding["evidence"][0]["text"] == "It is defined as `set_seed(seed, mesh)`."


def test_a_removed_field_is_the_cause(project):
    config = "from dataclasses import dataclass\n\n@dataclass\nclass Config:\n    a: int\n{}    c: int = 0\n"
    before = {"config.py": config.format("    b: int\n"), "a.py": "from config import Config\nConfig(a=1, b=2)\n"}
    [finding] = project.review(before, {"config.py": config.format("")}, *SELECT).findings
    assert (finding["path"], finding["cause"]["path"], finding["cause"]["line"]) == ("a.py", "config.py", 6)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        ("f(1, 2, 3)", "`f` with too many positional arguments"),
        ("f(1, 2, b=3)", "`f` with two values for `b`"),
        ("f(a=1, b=2)", "`f` with the positional-only `a` by name"),
        ("f(1, c=2)", "`f` without `b` and with the unknown `c`"),
        ("Model(1).step()", "`Model.step` without `batch`"),
        ("Model().step(1)", "`Model` without `dim`"),
    ],
)
def test_each_way_of_not_fitting(project, call, problem):
    code = "import torch\ndef f(a, /, b): ...\nclass Model(torch.nn.Module):\n"
    code += f"    def __init__(self, dim): ...\n    def step(self, batch): ...\n{call}\n"
    [finding] = project.audit({"a.py": code}, *SELECT).findings
    assert finding["message"] == f"Calling {problem} raises `TypeError`."


@pytest.mark.parametrize(
    "code",
    [
        "def f(a): ...\nf()  # type: ignore[call-arg]",
        "def f(a): ...\ntry:\n    f(1, 2)\nexcept TypeError:\n    f(1)",
        "def f(a): ...\ndef test(self):\n    with self.assertRaises(TypeError):\n        f()",
        "def f(a): ...\ndef test(monkeypatch):\n    monkeypatch.setattr(module, 'f', print)\n    f()",
        "import hydra\n@hydra.main()\ndef main(config): ...\nmain()",
        "def inject(f):\n    return lambda: f(1)\n@inject\ndef main(config): ...\nmain()",
        "import attrs\n@attrs.define\nclass A:\n    x: int\nA(1)",
        "import attrs\nclass A:\n    def __init__(self): ...\n@attrs.define\nclass B(A):\n    x: int\nB(1)",
        "import dataclasses, lib\n@dataclasses.dataclass\nclass A(lib.Config):\n    x: int\nA(x=1, inherited=2)",
        "import lib\nclass A:\n    def __init__(self): ...\nclass B(lib.Base, A): ...\nB(1)",
        "import lib\nclass A:\n    def f(self): ...\nclass B(lib.Base, A): ...\nB().f(1)",
        "class Mixin:\n    def __init__(self, a):\n        super().__init__(a)",
        "import os\nos.getcwd(1)",
    ],
)
def test_what_may_fit_at_run_time_is_left_alone(project, code):
    assert project.audit({"test_a.py": f"{code}\n"}, *SELECT).findings == []


def test_an_ignore_comment_about_another_problem_does_not_hold(project):
    assert project.audit({"a.py": "def f(a): ...\nf()  # type: ignore[arg-type]\n"}, *SELECT).status == 1


@pytest.mark.parametrize(
    "code",
    [
        "class A:\n    def f(self): ...\nclass B(A):\n    def f(self, x): ...\ndef run(a: A):\n    a.f(1)",
        "import lib\nif lib.old:\n    def f(a): ...\nelse:\n    def f(a, b): ...\nf(1)",
    ],
)
def test_a_callee_that_is_one_of_several_is_only_suspected(project, code):
    outcome = project.audit({"a.py": f"{code}\n"}, *SELECT, "--profile", "assertive")
    assert ([one["confidence"] for one in outcome.findings], outcome.status) == (["suspected"], 0)


LIBRARY = """
class Step:
    def run(self): ...
class Slow:
    def run(self, seconds): ...
class Base:
    def __init__(self):
        self.step = Step()
    def fit(self):
        return 1
"""


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("fit(self)", "fit(self, data)", [2]),
        ("self.step = Step()", "self.step = Slow()", [3]),
        ("return 1", "return 1\n    def fit(self, data): ...", [2]),
        ("return 1", "return 2", []),
    ],
)
def test_a_review_equals_the_difference_of_two_audits(project, old, new, lines):
    files = {
        "pkg/__init__.py": "",
        "pkg/base.py": LIBRARY,
        "pkg/model.py": "from . import base\nclass Model(base.Base): ...\n",
        "pkg/build.py": "from pkg.model import Model\ndef build() -> Model:\n    return Model()\n",
        "run.py": "from pkg.build import build\nbuild().fit()\nbuild().step.run()\nbuild(1)\n",
        "other.py": "def f(): ...\nf(1)\n",
    }
    before = project.audit(files, *SELECT).places
    review = project.review({}, {"pkg/base.py": LIBRARY.replace(old, new)}, *SELECT)
    after = project.audit({}, *SELECT).places
    assert review.places == sorted(set(after) - set(before)) == [("call-signature", "run.py", line) for line in lines]


@pytest.mark.parametrize(
    "code",
    [
        "from flax import struct\n@struct.dataclass\nclass A:\n    x: int\nA(x=1)",
        "import lib\nclass A(\n    metaclass=lib.Meta\n):\n    x: int\nA(x=1)",
    ],
)
def test_a_constructor_that_a_library_writes_is_left_alone(project, code):
    assert project.audit({"a.py": f"{code}\n"}, *SELECT).findings == []


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("def d[F](f: F) -> F:\n    return f\n@d\ndef f(a): ...\nf()", "error"),
        ("import abc\nclass A(metaclass=abc.ABCMeta):\n    def __init__(self, a): ...\nA()", "error"),
        ("def d[F](f: F) -> F:\n    def g(**k): f(1, **k)\n    return g\n@d\ndef f(a): ...\nf()", "warning"),
        ("import gin\n@gin.configurable\nclass A:\n    def __init__(self, a): ...\nA()", "warning"),
        ("import lib\nclass A(metaclass=lib.Meta):\n    def __init__(self, a): ...\nA()", "warning"),
        ("import functools\ndef f(a, b): ...\nf = functools.partial(f, 1)\nf(2)", "warning"),
    ],
)
def test_a_callee_that_may_be_replaced_does_not_block(project, code, severity):
    outcome = project.audit({"a.py": f"{code}\n"}, *SELECT)
    assert [finding["severity"] for finding in outcome.findings] == [severity]
    assert outcome.status == (severity == "error")
