import pytest

from tests.rules.marked import check, fixed

RULE = "call-signature"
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
        "import dataclasses, typing\n@dataclasses.dataclass\nclass A(typing.TypedDict):\n    x: int\n    y: int\nA({})",
        "def f(a):\n    raise NotImplementedError\n    f()",
        "def d[F](f: F) -> F:\n    def g(**k): f(1, **k)\n    return g\n@d\ndef f(a): ...\nf()",
        "import gin\n@gin.configurable\nclass A:\n    def __init__(self, a): ...\nA()",
        "import functools\ndef f(a, b): ...\nf = functools.partial(f, 1)\nf(2)",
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
        "import typing\nclass A(typing.Protocol):\n    def f(self): ...\ndef run(a: A):\n    a.f(1)",
        "import lib\nif lib.old:\n    def f(a): ...\nelse:\n    def f(a, b): ...\nf(1)",
    ],
)
def test_a_callee_that_is_one_of_several_is_only_suspected(project, code):
    outcome = project.audit({"a.py": f"{code}\n"}, *SELECT, "--profile", "assertive")
    assert ([one["confidence"] for one in outcome.findings], outcome.status) == (["suspected"], 0)


def test_a_callee_with_a_namesake_on_an_edited_search_path_is_only_suspected(project):
    files = {
        "utils.py": "def load(path): ...\n",
        "lib/utils.py": "def load(path, split): ...\n",
        "run.py": "import sys\nsys.path.insert(0, sys.argv[1])\nfrom utils import load\nload('a', 'train')\n",
    }
    outcome = project.audit(files, *SELECT, "--profile", "assertive")
    assert ([one["confidence"] for one in outcome.findings], outcome.status) == (["suspected"], 0)


@pytest.mark.parametrize(
    ("other", "places"),
    [
        ("# This file was generated from src/pkg/spec.py. Do not edit.", []),
        ("# Generated automatically\n# from `spec.py`", []),
        ("# Generated by pkg/spec.py", [("call-signature", "pkg/spec.py", 2)]),
        ("# Generated from pkg/spec.py\nfrom . import spec", [("call-signature", "pkg/spec.py", 2)]),
    ],
)
def test_a_generator_s_input_that_nothing_imports_is_left_alone(project, other, places):
    files = {"pkg/spec.py": "def f(a): ...\nf()\n", "pkg/made.py": f"{other}\n"}
    assert project.audit(files, *SELECT).places == places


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
        ("def d[F](f: F) -> F:\n    def g(**k): run(f, k)\n    return g\n@d\ndef f(a): ...\nf()", "warning"),
        ("import lib\n@lib.register\nclass A:\n    def __init__(self, a): ...\nA()", "warning"),
        ("import lib\nclass A(metaclass=lib.Meta):\n    def __init__(self, a): ...\nA()", "warning"),
        ("class A:\n    def f(self, a): ...\ndef g(a):\n    a.f = print\nA().f()", "warning"),
    ],
)
def test_a_callee_that_may_be_replaced_does_not_block(project, code, severity):
    outcome = project.audit({"a.py": f"{code}\n"}, *SELECT)
    assert [finding["severity"] for finding in outcome.findings] == [severity]
    assert outcome.status == (severity == "error")


def test_a_callable_that_has_only_an_annotation_costs_no_other_finding(project):
    code = """
        from collections.abc import Callable

        def run(step: Callable[[int, int], int]):
            step(1)
            step(1, 2, 3)
            run()
    """
    outcome = project.audit({"a.py": code}, *SELECT)
    assert (outcome.places, outcome.report["skipped"]) == ([("call-signature", "a.py", 6)], [])


def test_calls_that_the_type_checker_does_not_follow():
    check(
        RULE,
        """
        import functools
        from concurrent.futures import ThreadPoolExecutor
        from dataclasses import dataclass

        import attrs, ray, torch

        class Head(torch.nn.Module):
            def __init__(self, width): ...
            @torch.no_grad()
            def forward(self, x): ...

        class Wide(Head):
            def __init__(self, **options):
                options.pop("legacy", None)
                super().__init__(**options)

        @ray.remote
        class Actor:
            def fit(self, data): ...

        @attrs.define
        class Shape:
            rows: int

        def build():
            return torch.nn.ModuleList([Head(1)])

        def run(x, declared: Head):
            for layer in build():
                layer(x, mask=None)  # <- error
            declared(x, mask=None)  # <- warning
            Actor.options(num_gpus=1).remote().fit.remote()  # <- error
            ThreadPoolExecutor().submit(build, x)  # <- error
            Shape()  # <- error
            Wide(width=1, legacy=True)
            Wide(width=1, depth=2)  # <- warning
            stored = functools.partial(Head, depth=2)  # <- error
            stored(1)
        """,
    )


@pytest.mark.parametrize("callee", ["fit", "Model"])
def test_an_edited_wrapper_reaches_the_callers_of_what_it_decorates(callee):
    wrapper = "def given(f):\n    def run(*args):\n        return f(*args{})\n    return run\n"
    before = {
        "wrap.py": wrapper.format(", 1"),
        "lib.py": "from wrap import given\n@given\ndef fit(a): ...\n"
        "class Model:\n    @given\n    def __init__(self, a): ...",
        "use.py": f"import lib\nlib.{callee}()  # <- error\n",
    }
    check(RULE, {"wrap.py": wrapper.format("")}, before)


def test_an_edited_function_reaches_the_callers_of_what_hands_keywords_to_it():
    before = {
        "inner.py": "def load(path, split=None): ...",
        "lib.py": "from inner import load\ndef read(**options):\n    return len(load('a', **options))",
        "use.py": "import lib\nlib.read(split=1)  # <- warning\n",
    }
    check(RULE, {"inner.py": "def load(path): ..."}, before)


def test_what_only_the_type_checker_follows():
    check(
        RULE,
        """
        class Head:
            def fit(self, data): ...

        def run(anything: object):
            if isinstance(anything, Head):
                anything.fit()  # <- error
        """,
    )


def test_a_subclass_raises_a_doubt_only_if_it_would_take_the_call():
    check(
        RULE,
        """
        class Base:
            def __init__(self):
                self.step = lambda: None
            def fit(self, data): ...
            def save(self): ...
            def run(self):
                self.fit()  # <- error
                self.save(1)  # <- suspected

        class Child(Base):
            def fit(self, data, rate=1): ...
            def save(self, path=None): ...
        """,
    )


WORKER = """
    class Worker:
        def sync_weights(self, source{0}): ...
        def step(self{0}): ...
        def load_state_dict(self, state{0}): ...
"""


def test_with_no_type_a_call_that_fitted_before_the_change_is_reported():
    use = """
        def run(worker):
            worker.sync_weights(1)  # <- warning
            worker.sync_weights.options(name="a").remote(1)  # <- warning
            worker.sync_weights(1, 2, 3)
            worker.step()
            worker.load_state_dict({})
    """
    found = check(RULE, {"worker.py": WORKER.format(", version")}, {"worker.py": WORKER.format(""), "use.py": use})
    assert {one.cause.path for one in found} == {"worker.py"}


def test_with_no_type_a_keyword_that_occurs_nowhere_else_is_a_typo():
    code = """
        class Worker:
            def sync_weights(self, source, timeout=1, verbose=False): ...

        def configure(rate=1, warmup=0, **others): ...

        def run(worker):
            worker.sync_weights(1, timout=2)  # <- warning
            worker.sync_weights(timeuot=2)
            worker.sync_weights(1, verbos=2)
            Worker().sync_weights(1, vebrose=True)  # type: ignore  # <- error
            configure(warmpu=1)  # <- warning
            return {"verbos": 0}
    """
    check(RULE, code)
    assert "worker.sync_weights(1, timeout=2)" in fixed(RULE, code)


@pytest.mark.parametrize(
    ("parameters", "messages"),
    [
        ("a, b, c, d", ["Calling `f` without `d` raises `TypeError`."]),
        ("a, b, c=0", []),
    ],
)
def test_an_old_fault_at_a_call_is_not_spoken_of(project, parameters, messages):
    before = {"lib.py": "def f(a, b, c): ...\n", "use.py": "from lib import f\n\nf(1)\n"}
    outcome = project.review(before, {"lib.py": f"def f({parameters}): ...\n"}, *SELECT)
    assert [one["message"] for one in outcome.report["findings"] if one["status"] == "new"] == messages
    assert outcome.status == len(messages)


@pytest.mark.parametrize(("arguments", "count"), [("", 0), ("Job()", 0), ("Job(), 2", 1)])
def test_draccus_takes_a_config_from_its_caller_as_well_as_from_the_command_line(project, arguments, count):
    code = f"import draccus\nclass Job: ...\n@draccus.wrap()\ndef main(job: Job): ...\nmain({arguments})\n"
    assert len(project.audit({"a.py": code}, "--select", "call-signature").findings) == count


def test_a_method_that_another_class_adopts_is_bound_to_that_class():
    code = """
        class Recipe:
            def report(self, step): ...
        class Light:
            report = Recipe.report
        Light().report(1)
        Light().report()  # <- error
        Recipe.report(Light())  # <- error
    """
    check(RULE, code)


def test_an_attribute_that_a_base_builds_by_a_replaced_method_may_be_anything():
    code = """
        class Plain:
            def __call__(self, batch): ...
        class Weighted:
            def __call__(self, batch, weight): ...
        class Recipe:
            def setup(self):
                loss = self.build()
                self.loss = loss
            def build(self):
                return Plain()
        class Heir(Recipe):
            def step(self, batch):
                self.loss(batch, weight=2)  # <- error
        class Changed(Recipe):
            def build(self):
                return Weighted()
            def step(self, batch):
                self.loss(batch, weight=2)  # <- suspected
    """
    check(RULE, code)


@pytest.mark.parametrize(("surgery", "mark"), [("block.gate = other", "suspected"), ("pass", "error")])
def test_a_part_that_is_swapped_from_outside_may_be_anything(surgery, mark):
    parts = "class Gate:\n    def __call__(self, x, mesh): ...\nclass Block:\n    def __init__(self):\n"
    files = {
        "parts.py": f"{parts}        self.gate = Gate()\n",
        "model.py": f"def swap(block, other):\n    {surgery}\n",
        "run.py": f"from parts import Block\ndef run(block: Block):\n    gate = block.gate\n    gate(1)  # <- {mark}\n",
    }
    check(RULE, files)


@pytest.mark.parametrize(("addition", "mark"), [("models.TABLE['fake'] = lambda x: x", ""), ("", "  # <- warning")])
def test_keywords_that_go_on_to_a_table_which_another_file_adds_to(addition, mark):
    models = """
        def small(width=1): ...

        TABLE = {"small": small}

        def build(name, **kwargs):
            return TABLE[name](**kwargs)
    """
    check(RULE, {"models.py": models, "run.py": f"import models\n{addition}\nmodels.build(name, x=1){mark}"})
