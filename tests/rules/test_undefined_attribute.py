import pytest

SELECT = ("--select", "undefined-attribute", "--profile", "assertive")


def test_a_removed_field_is_one_warning_on_the_removal(project):
    dims = "from dataclasses import dataclass\n@dataclass\nclass Dims:\n    dp: int\n{}    tp: int\n"
    before = {
        "dims.py": dims.format("    kind: str\n"),
        "a.py": "from dims import Dims\ndef f(dims: Dims | None):\n    return dims and dims.kind\n",
        "other.py": "class Other:\n    kind = 1\n",
    }
    [finding] = project.review(before, {"dims.py": dims.format("")}, *SELECT).findings
    assert finding["message"] == "`Dims` no longer has `kind`, so reading it raises `AttributeError`."
    assert (finding["path"], finding["line"], finding["confidence"]) == ("a.py", 3, "certain")
    assert (finding["cause"]["path"], finding["cause"]["line"]) == ("dims.py", 5)


def test_a_function_removed_from_a_module(project):
    before = {"pkg/__init__.py": "", "pkg/io.py": "def load(): ...\n", "a.py": "from pkg import io\nio.load()\n"}
    outcome = project.review(before, {"pkg/io.py": "def read(): ...\n"}, *SELECT)
    assert outcome.places == [("undefined-attribute", "a.py", 2)]


@pytest.mark.parametrize(
    "code",
    [
        "class A:\n    def __init__(self):\n        self.steps = 1\n    def f(self):\n        return self.step",
        "class A:\n    def f(self, x: int):\n        if not isinstance(x, int):\n            return self.step",
        "class A:\n    def f(self):\n        print(self.step, end='')",
        "class A:\n    def f(self, options):\n        return options.get('step') or self.step",
        "import enum\nclass Mode(enum.Enum):\n    TRAIN = 1\nMode.EVAL",
        "import ray\n@ray.remote(num_gpus=1)\nclass A:\n    def f(self): ...\nA.options().remote().step.remote()",
        "import torch\nclass A(torch.utils.data.Dataset):\n    def f(self):\n        return self.step",
    ],
)
def test_a_name_that_no_class_defines(project, code):
    assert [one["confidence"] for one in project.review({}, {"a.py": f"{code}\n"}, *SELECT).findings] == ["certain"]


def test_a_removal_under_a_third_party_s_base_is_suspected(project):
    code = "import lib\nclass A(lib.Base):\n    def __init__(self):\n        self.{} = 1\n"
    code += "    def f(self):\n        return self.lr\n"
    [finding] = project.review({"a.py": code.format("lr")}, {"a.py": code.format("rate")}, *SELECT).findings
    assert (finding["line"], finding["cause"]["line"], finding["confidence"]) == (6, 4, "suspected")


READS = "    def f(self):\n        return self.x\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": f"class A:\n{READS}", "b.py": "from a import A\nclass B(A): ...\nclass C(B):\n    x = 1\n"},
        {"a.py": f"class A:\n{READS}", "b.py": "import a, lib\nclass B(a.A, lib.Base): ...\n"},
        {"a.py": f"class A:\n{READS}", "b.py": "def attach(a):\n    a.x = 1\n"},
        {"a.py": "class A: ...\n", "test_a.py": "from a import A\ndef test(fake: A):\n    assert fake.calls\n"},
        {"a.py": "from typing import Callable\nclass A: ...\ndef f(step: Callable[[A], A]):\n    return step.key\n"},
        {"a.py": f"class LoggingMixin:\n{READS}"},
        {"a.py": f"import lib\nclass A(lib.Base):\n{READS}"},
        {"a.py": f"class A:\n{READS}    def g(self, key):\n        setattr(self, key, 1)\n"},
        {"a.py": f"import torch\nclass A(torch.nn.Module):\n    def g(self): self.register_buffer('x', 1)\n{READS}"},
        {"a.py": "import torch\nclass A(torch.nn.Module):\n    def f(self):\n        self.training, self._modules\n"},
        {"a.py": "class A:\n    def f(self):\n        return self.x if hasattr(self, 'x') else 0\n"},
        {"a.py": "class A:\n    def f(self):\n        return self.x  # type: ignore[attr-defined]\n"},
        {"a.py": "class A:\n    def f(self):\n        def patched(self):\n            return self.x\n"},
        {"a.py": "class A:\n    @staticmethod\n    def patched(self):\n        return self.x\n"},
        {"a.py": "class A:\n  def f(self):\n    class B:\n      def g(inner):\n        return self.f\n"},
        {"a.py": f"class A:\n    def g(self):\n        self.a, (self.x, self.b) = 1, (2, 3)\n{READS}"},
        {"a.py": f"class A:\n{READS}", "b.py": "def attach(a):\n    a.x, a.y = 1, 2\n"},
        {"a.py": "class Options: ...\ndef f(parser):\n    parser.parse_args(namespace=(a := Options()))\n    a.x\n"},
        {"a.py": "from torch import nn\ndef f(model: nn.Module):\n    return model.layers\n"},
    ],
)
def test_what_may_have_the_attribute_is_left_alone(project, files):
    assert project.review({}, files, *SELECT).findings == []


@pytest.mark.parametrize(
    "code",
    [
        f"import lib\n@lib.configurable\nclass A:\n{READS}",
        f"import lib\nclass A:\n    def __init__(self):\n        lib.store(self)\n{READS}",
        f"class BaseTask:\n{READS}",
        "class A:\n    y = 1\ndef f(a: A, key):\n    setattr(a, key, 1)\n    return a.x\n",
    ],
)
def test_what_unseen_code_may_add_is_only_suspected(project, code):
    assert [one["confidence"] for one in project.review({}, {"a.py": code}, *SELECT).findings] == ["suspected"]


def test_only_a_review_reports_and_only_what_is_new(project):
    assert project.audit({"a.py": f"class A:\n{READS}"}, *SELECT).findings == []
    assert project.review({}, {"a.py": None, "b.py": f"import os\nclass Renamed:\n{READS}"}, *SELECT).findings == []
