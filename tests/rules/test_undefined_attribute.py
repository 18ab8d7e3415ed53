import textwrap

import pytest

from tests.rules.marked import check

SELECT = ("--select", "undefined-attribute", "--profile", "assertive")


def test_a_removed_field_is_one_error_on_the_removal(project):
    dims = "from dataclasses import dataclass\n@dataclass\nclass Dims:\n    dp: int\n{}    tp: int\n"
    before = {
        "dims.py": dims.format("    kind: str\n"),
        "a.py": "from dims import Dims\ndef f(dims: Dims | None):\n    return dims and dims.kind\n",
        "other.py": "class Other:\n    kind = 1\n",
    }
    [finding] = project.review(before, {"dims.py": dims.format("")}, *SELECT).findings
    assert finding["message"] == "`Dims` no longer has `kind`, so reading it raises `AttributeError`."
    assert (finding["path"], finding["line"], finding["severity"]) == ("a.py", 3, "error")
    assert (finding["cause"]["path"], finding["cause"]["line"]) == ("dims.py", 5)


def test_a_function_removed_from_a_module(project):
    before = {"pkg/__init__.py": "", "pkg/io.py": "def load(): ...\n", "a.py": "from pkg import io\nio.load()\n"}
    outcome = project.review(before, {"pkg/io.py": "def read(): ...\n"}, *SELECT)
    assert outcome.places == [("undefined-attribute", "a.py", 2)]


@pytest.mark.parametrize(
    "code",
    [
        "class A:\n    def __init__(self):\n        self.steps = 1\n    def f(self):\n        return self.step",
        "class A:\n    def f(self, x: int):\n        if not isinstance(x, int):\n            return self.step\nA()",
        "class A:\n    def f(self):\n        print(self.step, end='')\nA()",
        "class A:\n    def f(self, options):\n        return options.get('step') or self.step\nA()",
        "import enum\nclass Mode(enum.Enum):\n    TRAIN = 1\nMode.EVAL",
        "import ray\n@ray.remote(num_gpus=1)\nclass A:\n    def f(self): ...\nA.options().remote().step.remote()",
        "import torch\nclass A(torch.utils.data.Dataset):\n    def f(self):\n        return self.step\nA()",
    ],
)
def test_a_name_that_no_class_defines(project, code):
    assert [one["confidence"] for one in project.review({}, {"a.py": f"{code}\n"}, *SELECT).findings] == ["certain"]


@pytest.mark.parametrize(("line", "confidence"), [("self.rate = lr", "certain"), ("pass", "suspected")])
def test_under_a_third_party_s_base_a_rename_is_surer_than_a_removal(project, line, confidence):
    code = "import lib\nclass A(lib.Base):\n    def __init__(self, lr):\n        {}\n"
    code += "    def f(self):\n        return self.lr\n"
    [finding] = project.review({"a.py": code.format("self.lr = lr")}, {"a.py": code.format(line)}, *SELECT).findings
    assert (finding["line"], finding["cause"]["line"], finding["confidence"]) == (6, 4, confidence)
    assert finding["severity"] == "warning"


OPTIONS = "from dataclasses import dataclass\n@dataclass\nclass Options:\n    lr: float\n{}"


def test_a_rename_is_one_comment_for_readers_of_known_and_unknown_class(project):
    before = {
        "options.py": OPTIONS.format("    warmup_steps: int\n"),
        "typed.py": "from options import Options\ndef f(options: Options):\n    return options.warmup_steps\n",
        "untyped.py": "def f(cfg):\n    return cfg.optim.warmup_steps\n",
        "library.py": "import lib\nprint(lib.defaults.warmup_steps)\n",
    }
    [finding] = project.review(before, {"options.py": OPTIONS.format("    ramp_steps: int\n")}, *SELECT).findings
    assert (finding["cause"]["path"], finding["cause"]["line"], finding["severity"]) == ("options.py", 5, "error")
    assert [one["path"] for one in (finding, *finding["also"])] == ["typed.py", "untyped.py"]


@pytest.mark.parametrize(
    ("reader", "found"),
    [
        ("cfg.lr, cfg.size", [("warning", "certain")]),
        ("cfg.size", [("warning", "suspected")]),
        ("cfg.dtype, cfg.size", []),
    ],
)
def test_the_other_reads_on_an_object_say_whether_it_lost_a_field(project, reader, found):
    before = {"options.py": OPTIONS.format("    size: int\n"), "a.py": f"def f(cfg):\n    return {reader}\n"}
    findings = project.review(before, {"options.py": OPTIONS.format("")}, *SELECT).findings
    assert [(one["severity"], one["confidence"]) for one in findings] == found


OPEN_CLASSES = [
    "import lib\nclass A(lib.Base):\n",
    "class A:\n    def __getattr__(self, name): ...\n",
    "class A:\n    def put(self, key):\n        setattr(self, key, 1)\n",
    "import pydantic\nclass A(pydantic.BaseModel):\n    model_config = pydantic.ConfigDict(extra='allow')\n",
]


@pytest.mark.parametrize("start", OPEN_CLASSES)
def test_an_open_class_hides_other_names_but_not_a_typo_of_its_own(project, start):
    code = f"{start}    max_steps: int\n    def f(self):\n        return self.max_stpes, self.anything\n"
    [finding] = project.audit({"a.py": code}, *SELECT).findings
    assert (finding["severity"], finding["confidence"]) == ("warning", "certain")
    assert finding["message"].endswith("Did you mean `max_steps`?")
    assert project.audit({"run.yaml": "max_stpes: 1\n"}, *SELECT).findings == []


def test_a_typo_on_an_object_of_unknown_class(project):
    files = {"options.py": OPTIONS.format("    warmup_steps: int\n"), "a.py": "def f(a):\n    a.lr, a.warmp_steps\n"}
    assert project.audit(files, *SELECT).places == [("undefined-attribute", "a.py", 2)]


STEPS = "class A:\n    def __init__(self):\n        self.steps = 1\n"


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("def make():\n    return A()\nmake().epochs", "error"),
        ("def f(a: A):\n    return a.epochs", "warning"),
        ("def f(a: A):\n    return a.stpes", "error"),
        ("def f(a: object):\n    if isinstance(a, A):\n        return a.epochs", "warning"),
        ("    def put(self, i):\n        setattr(self, f'layer_{i}', 1)\n        self.layer_1, self.epochs", "error"),
        (
            "    def put(self):\n        for k in ('u', 'v'):\n            setattr(self, k, 1)\n        self.u, self.w",
            "error",
        ),
        ("class B:\n    def __init__(self): ...\nB().epochs = 1\nA().epochs", "error"),
    ],
)
def test_it_is_an_error_where_the_line_must_raise(project, code, severity):
    findings = project.audit({"a.py": f"{STEPS}{code}\n"}, *SELECT).findings
    assert [(one["severity"], one["confidence"]) for one in findings] == [(severity, "certain")]


BASE = "class Base:\n    def __init__(self):\n        self.x = 1\nclass A(Base):\n"


@pytest.mark.parametrize(
    ("body", "is_early"),
    [
        ("print(self.y)\nself.y = 1", True),
        ("self.y = self.y + 1", True),
        ("self.y += 1\nself.y = 0", True),
        ("print(self.x)\nsuper().__init__()", True),
        ("super().__init__()\nprint(self.y)\nself.y = 1", True),
        ("super().__init__()\nself.x = self.x + 1", False),
        ("self.get = lambda: self.y\nself.y = 1", False),
        ("for i in range(2):\n    if i:\n        print(self.y)\n    self.y = i", False),
        ("self.y = self.y if hasattr(self, 'y') else 1", False),
        ("setattr(self, 'y', 0)\nself.y = self.y + 1", False),
    ],
)
def test_a_constructor_that_reads_before_it_sets(project, body, is_early):
    code = f"{BASE}    def __init__(self):\n{textwrap.indent(body, ' ' * 8)}\n"
    assert [one["severity"] for one in project.audit({"a.py": code}, *SELECT).findings] == ["error"] * is_early


READS = "    def __init__(self): ...\n    def f(self):\n        return self.x\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": f"class A:\n{READS}", "b.py": "from a import A\nclass B(A): ...\nclass C(B):\n    x = 1\n"},
        {"a.py": f"class A:\n{READS}", "b.py": "import a, lib\nclass B(a.A, lib.Base): ...\n"},
        {"a.py": f"class A:\n{READS}", "b.py": "def attach(a):\n    a.x = 1\n"},
        {"a.py": "class A: ...\n", "test_a.py": "from a import A\ndef test(fake: A):\n    assert fake.calls\n"},
        {"a.py": "from typing import Callable\nclass A: ...\ndef f(step: Callable[[A], A]):\n    return step.key\n"},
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
        {"a.py": "class A:\n    y = 1\nclass B(A):\n    x = 1\nclass C:\n    kinds = [A]\nC.kinds[0]().x\n"},
        {"a.py": "class A:\n    def __getitem__(self, key) -> 'A': ...\nA()['mask'].shape\n"},
        {"a.py": "from torch import nn\ndef f(model: nn.Module):\n    return model.layers\n"},
    ],
)
def test_what_may_have_the_attribute_is_left_alone(project, files):
    assert project.review({}, files, *SELECT).findings == []


@pytest.mark.parametrize(
    "code",
    [
        f"import lib\n@lib.configurable\nclass A:\n{READS}",
        f"import lib\nclass A:\n{READS}    def __init__(self):\n        lib.store(self)\n",
        f"import abc\nclass Task(abc.ABC):\n{READS}    @abc.abstractmethod\n    def g(self): ...\n",
        "import pydantic\nclass A(pydantic.BaseModel):\n    def f(self):\n        self.x\nclass B:\n    x: int\n",
        "class A:\n    y = 1\nclass B:\n    x = 1\nclass C:\n    a = A()\nC().a.x\ndef swap(c):\n    c.a = B()\n",
        "class Logging:\n    def f(self):\n        return self.x\n",
        "class A:\n    y = 1\ndef f(a: A, key):\n    setattr(a, key, 1)\n    return a.x\n",
    ],
)
def test_what_unseen_code_may_add_is_only_suspected(project, code):
    assert [one["confidence"] for one in project.review({}, {"a.py": code}, *SELECT).findings] == ["suspected"]


def test_a_review_reports_only_what_is_new(project):
    assert len(project.audit({"a.py": f"class A:\n{READS}"}, *SELECT).findings) == 1
    moved = project.review({}, {"a.py": None, "b.py": f"import os\nclass Renamed:\n{READS}"}, *SELECT)
    assert [one for one in moved.findings if one["status"] == "new"] == []


def test_a_submodule_that_the_file_imports_is_there_whichever_package_wins(project):
    files = {
        "pyproject.toml": "[project]\nname = 'zoo'",
        "src/zoo/nets/__init__.py": "",
        "src/zoo/nets/blocks.py": "",
        "tests/zoo/nets/__init__.py": "",
        "tests/zoo/nets/test_blocks.py": "import zoo.nets.blocks\nprint(zoo.nets.blocks)\n",
    }
    assert project.audit(files, *SELECT).findings == []


@pytest.mark.parametrize(("builder", "is_suspected"), [("tests/test_a.py", True), ("train.py", False)])
def test_a_class_with_no_constructor_that_only_tests_build_may_be_a_part_of_another(project, builder, is_suspected):
    layer = "class Fused:\n    def forward(self, x):\n        return self.router(x)\n"
    [finding] = project.audit({"a.py": layer, builder: "from a import Fused\nFused()\n"}, *SELECT).findings
    assert (finding["severity"] != "error") is is_suspected


def test_a_fake_inside_a_test_may_be_made_to_raise(project):
    code = "def test_guard():\n    class Fake:\n        def f(self):\n            return self.shard\n    Fake().f()\n"
    assert project.audit({"tests/test_a.py": code}, *SELECT).findings == []


def test_a_read_that_the_removing_change_writes_is_of_the_name_s_new_home(project):
    code = "import lightning\nclass Data(lightning.LightningDataModule):\n    def __init__(self, data_dir):\n"
    before = {"a.py": f"{code}        self.data_dir = data_dir\n    def f(self):\n        return self.data_dir\n"}
    after = {
        "a.py": f"{code}        self.save_hyperparameters()\n    def f(self):\n        return self.hparams.data_dir\n"
    }
    assert project.review(before, after, "--select", "undefined-attribute").findings == []


@pytest.mark.parametrize(("base", "confidence"), [("", "certain"), ("(vllm.LLM)", "suspected")])
def test_a_handle_s_other_calls_show_whose_actor_it_is(project, base, confidence):
    actor = f"import ray, vllm\n@ray.remote\nclass Critic{base}:\n    def fit(self): ...\n"
    driver = "def train(critic):\n    critic.wake_up.remote()\n    critic.fit.remote()\n"
    findings = project.review({}, {"critic.py": actor, "train.py": driver}, *SELECT).findings
    assert [(one["line"], one["confidence"]) for one in findings] == [(2, confidence)]


def test_a_read_for_objects_that_lack_what_this_class_has():
    model = "class Model:\n    def __init__(self):\n        self.{} = 1\n"
    user = """
        from model import Model

        def run():
            model = Model()
            print(model.backbone if hasattr(model, "backbone") else model.esm)
            print(model.other if hasattr(model, "other") else model.esm)  # <- error
    """
    check(
        "undefined-attribute", {"model.py": model.format("backbone")}, {"model.py": model.format("esm"), "a.py": user}
    )


def test_an_actors_class_that_is_annotated_as_its_base():
    code = """
        import ray

        class Process:
            def stop(self): ...

        class Plain:
            def stop(self): ...

        @ray.remote
        class Trainer(Process): ...

        def start(kind: Process, other: Plain):
            kind.options(num_gpus=1)
            other.options(num_gpus=1)  # <- warning

        start(Trainer, Plain())
    """
    check("undefined-attribute", code)


def test_what_a_test_takes_out_of_a_field_may_have_been_replaced():
    code = """
        from dataclasses import dataclass

        @dataclass
        class Part:
            size: int = 1

        @dataclass
        class Whole:
            parts: list[Part]

        def test_override():
            whole = Whole([Part()])
            apply_overrides(whole)
            for part in whole.parts:
                assert part.extra
    """
    check("undefined-attribute", {"test_a.py": code})


@pytest.mark.parametrize(("given", "levels"), [("Wider", ["suspected"]), ("Config", ["certain"])])
def test_a_subclass_may_hand_its_base_another_kind_of_object(project, given, levels):
    code = f"""
from dataclasses import dataclass

@dataclass(slots=True)
class Config:
    seed: int = 0

@dataclass(slots=True)
class Wider:
    seed: int = 0
    validator: str = ""

class Engine:
    config: Config

    def __init__(self, config: Config):
        self.config = config

class Trainer(Engine):
    def __init__(self, config: {given}):
        super().__init__(config)

    def train(self):
        return self.config.seed, self.config.validator
"""
    report = project.audit({"train.py": code}, *SELECT).report
    assert [finding["confidence"] for finding in report["findings"]] == levels
