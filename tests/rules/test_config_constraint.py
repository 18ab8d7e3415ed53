import textwrap

import pytest

from reviewer import Severity
from tests.configs.checking import Checked

RULE = "config-constraint"
DIVIDES = "assert cfg.batch % cfg.micro == 0"
GOOD, BAD = "auto: false\nbatch: 64\nmicro: 8\n", "auto: false\nbatch: 64\nmicro: 5\n"


def hydra(body, config=BAD, helpers="", **others):
    head = f"import os, hydra, torch\n{helpers}\n@hydra.main(config_path='conf', config_name='train')\ndef main(cfg):\n"
    return {"train.py": f"{head}{textwrap.indent(body, '    ')}\nmain()\n", "conf/train.yaml": config, **others}


def loading(classes, config):
    start = "if __name__ == '__main__':\n    Job(**yaml.safe_load(open(sys.argv[1])))\n"
    imports = "import sys, yaml\nfrom pydantic import BaseModel, field_validator, model_validator"
    code = f"{imports}\n{textwrap.dedent(classes)}\n{start}"
    return {"train.py": code, "a.yaml": config, "run.sh": "python train.py a.yaml"}


def test_the_finding_shows_the_line_and_the_numbers(analyser):
    [finding] = Checked(RULE, analyser, hydra(DIVIDES)).findings
    assert finding.message == "This run fails the check at `train.py:5`: `batch` is `64`, `micro` is `5`."
    assert (finding.severity, finding.location.path, finding.location.line) == (Severity.ERROR, "conf/train.yaml", 3)
    assert DIVIDES in finding.evidence[0].text


@pytest.mark.parametrize(
    "body",
    [
        f"{DIVIDES}\ncfg.micro = 8",
        f"if cfg.auto:\n    cfg.micro = 8\n{DIVIDES}",
        f"if cfg.micro is None:\n    cfg.micro = 8\n{DIVIDES}",
        f"if not os.path.exists('data'):\n    raise SystemExit('no data')\n{DIVIDES}",
        "if cfg.batch % cfg.micro:\n    raise SystemExit(2)",
        "check(cfg.batch, cfg.micro)",
    ],
)
def test_a_check_that_is_reached_with_the_values_unchanged_fails(body, analyser):
    helpers = "def check(whole, part):\n    assert whole % part == 0"
    assert Checked(RULE, analyser, hydra(body, helpers=helpers)).places == ["conf/train.yaml:3"]


@pytest.mark.parametrize(
    "body",
    [
        f"cfg.micro = 8\n{DIVIDES}",
        f"tune(cfg)\n{DIVIDES}",
        f"for name in os.environ:\n    cfg[name] = 8\n{DIVIDES}",
        f"if cfg.auto:\n    {DIVIDES}",
        f"if torch.cuda.is_available():\n    {DIVIDES}",
        f"if os.getenv('DRY'):\n    return\n{DIVIDES}",
        "try:\n    check(cfg)\nexcept AssertionError:\n    pass",
        "if cfg.auto:\n    check(cfg)\ncfg.micro = 8\ncheck(cfg)",
        "if cfg.micro:\n    for _ in os.environ:\n        break\n    else:\n        raise ValueError",
        "if cfg.micro:\n    raise SystemExit(0)",
        "assert cfg.micro % torch.distributed.get_world_size() == 0",
    ],
)
def test_what_is_not_known_is_no_finding(body, analyser):
    helpers = f"def tune(cfg):\n    cfg.micro = 8\ndef check(cfg):\n    {DIVIDES}"
    assert Checked(RULE, analyser, hydra(body, helpers=helpers)).places == []


@pytest.mark.parametrize(
    ("command", "places"),
    [
        ("python train.py micro=4", []),
        ("python train.py micro=$MICRO", []),
        ("python train.py ~micro", []),
        ("python train.py --cfg job", []),
        ("python train.py $EXTRA batch=3", []),
        ("python train.py micro=4\npython train.py \\\n  batch=7", ["run.sh:3"]),
    ],
)
def test_a_config_that_commands_name_is_run_as_they_run_it(command, places, analyser):
    assert Checked(RULE, analyser, hydra(DIVIDES, **{"run.sh": command})).places == places


@pytest.mark.parametrize("size", ["torch.distributed.get_world_size()", "int(os.environ['WORLD_SIZE'])"])
def test_a_launcher_gives_the_world_size(size, analyser):
    script = "torchrun --nproc_per_node 8 train.py\ntorchrun --nnodes=3 --nproc-per-node=8 train.py"
    files = hydra(f"ranks = {size}\nassert cfg.batch % ranks == 0", GOOD, **{"run.sh": script})
    [finding] = Checked(RULE, analyser, files).findings
    assert "`world size` is `24`" in finding.message
    assert (finding.location.path, finding.location.line) == ("run.sh", 2)


def test_a_base_is_judged_only_through_the_configs_that_extend_it(analyser):
    files = hydra(DIVIDES, "defaults: [base, _self_]\nmicro: 8", **{"conf/base.yaml": BAD})
    assert Checked(RULE, analyser, files).places == []


def test_a_new_guard_is_one_comment_on_its_own_line(analyser):
    scripts = {
        f"run{size}.sh": f"python train.py micro={size}{tail}" for size, tail in [(3, ""), (4, ""), (5, ' "$@"')]
    }
    [finding] = Checked(RULE, analyser, hydra("pass", GOOD, **scripts), hydra(DIVIDES, GOOD)).findings
    assert [one.location.path for one in finding.occurrences] == ["run3.sh", "run5.sh"]
    assert (finding.cause.path, finding.cause.line, finding.severity) == ("train.py", 5, Severity.ERROR)


def test_an_edit_to_either_value_is_the_cause_and_an_old_failure_is_not_new(analyser):
    [finding] = Checked(RULE, analyser, hydra(DIVIDES, GOOD), {"conf/train.yaml": GOOD.replace("64", "60")}).findings
    assert (finding.cause.path, finding.cause.line) == ("conf/train.yaml", 2)
    assert Checked(RULE, analyser, hydra(DIVIDES), hydra(f"print()\n{DIVIDES}")).findings == []


VALIDATED = """
    class Model(BaseModel):
        heads: int = 12
        ranks: int = 1

        @field_validator("heads")
        @classmethod
        def is_even(cls, heads):
            assert heads % 2 == 0
            return heads

        @model_validator(mode="after")
        def splits(self):
            self.check()
            return self

        def check(self):
            if self.heads % self.ranks:
                raise ValueError("heads")

    class Job(BaseModel):
        model: Model = Model()
        packed: bool = True
        padded: bool = False

        @model_validator(mode="before")
        @classmethod
        def exclude(cls, data):
            if data.get("packed") and data.get("padded"):
                raise ValueError("choose one")
            return data
"""


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("model: {ranks: 8}", ["`model.heads` is `12` by default, `model.ranks` is `8`."]),
        ("model: {heads: 7}", ["`model.heads` is `7`."]),
        ("packed: true\npadded: true", ["`packed` is `true`, `padded` is `true`."]),
        ("padded: true", []),
        ("model: {ranks: '4'}", []),
    ],
)
def test_validators_see_what_pydantic_gives_them(config, said, analyser):
    findings = Checked(RULE, analyser, loading(VALIDATED, config)).findings
    assert [one.message.partition("`: ")[2] for one in findings] == said


def test_a_value_that_a_validator_replaces_is_unknown(analyser):
    files = loading(VALIDATED.replace("return heads", "return heads * 8"), "model: {heads: 2, ranks: 8}")
    assert Checked(RULE, analyser, files).places == []


def test_a_target_counts_once_other_configs_pass_its_check(analyser):
    files = {"net.py": "class Net:\n    def __init__(self, width, heads):\n        assert width % heads == 0\n"}
    configs = [{f"{heads}.yaml": f"net: {{_target_: net.Net, width: 64, heads: {heads}}}"} for heads in (5, 2, 4, 8)]
    assert Checked(RULE, analyser, files | configs[0]).places == []
    assert Checked(RULE, analyser, files | configs[0] | configs[1] | configs[2] | configs[3]).places == ["5.yaml:1"]


def test_a_failure_is_old_although_the_change_brings_its_witnesses(analyser):
    code = "class Net:\n    def __init__(self, width, heads):\n        assert width % heads == 0\n"
    old, *new = ({f"{n}.yaml": f"net: {{_target_: net.Net, width: 64, heads: {n}}}"} for n in (5, 2, 4, 8))
    edits = {"net.py": f"{code}        self.width = width\n"} | new[0] | new[1] | new[2]
    assert Checked(RULE, analyser, {"net.py": code} | old, edits).places == []
    assert Checked(RULE, analyser, {"net.py": code}, edits | old).places == ["5.yaml:1"]


SPLIT = """
    class Job(BaseModel):
        batch: int
        micro: int = 8

        def model_post_init(self, context):
            assert self.batch % self.micro == 0

    def rounded(data):
        data["batch"] = 64
        return data
"""


@pytest.mark.parametrize(
    ("arguments", "places"),
    [("**{}", ["a.yaml:1"]), ("micro=4, **{}", []), ("**rounded({})", [])],
)
def test_what_the_constructors_call_sets_comes_before_its_checks(arguments, places, analyser):
    files, data = loading(SPLIT, "batch: 60"), "yaml.safe_load(open(sys.argv[1]))"
    files["train.py"] = files["train.py"].replace(f"**{data}", arguments.format(data))
    assert Checked(RULE, analyser, files).places == places


FIELDS_AS_FLAGS = """
    import dataclasses, transformers

    @dataclasses.dataclass
    class Job:
        batch_size: int = 64
        micro_size: int = 8
        even: bool = True

        def __post_init__(self):
            assert not self.even or self.batch_size % self.micro_size == 0

    if __name__ == "__main__":
        transformers.HfArgumentParser(Job).parse_args_into_dataclasses()
"""


@pytest.mark.parametrize(
    ("flags", "places"),
    [
        ("--micro-size 5", ["run.sh:1"]),
        ("--even --batch_size=60", ["run.sh:1"]),
        ("--micro_size 5 --no_even", []),
        ("--micro_size 5 --batch 60", []),
        ('"$1" --micro_size 5', []),
    ],
)
def test_flags_that_are_made_of_fields_give_their_values(flags, places, analyser):
    files = {"train.py": FIELDS_AS_FLAGS, "run.sh": f"python train.py {flags}"}
    assert Checked(RULE, analyser, files).places == places


def test_a_class_that_stands_in_for_a_missing_argument_is_followed(analyser):
    helpers = f"class Runner:\n    def run(self, cfg):\n        {DIVIDES}\n"
    helpers += "def start(cfg, kind=None):\n    if kind is None:\n        kind = Runner\n    kind().run(cfg)"
    assert Checked(RULE, analyser, hydra("start(cfg)", helpers=helpers)).places == ["conf/train.yaml:3"]


@pytest.mark.parametrize(("micro", "places"), [(5, ["run.sh:4"]), (-5, [])])
def test_a_blank_may_be_filled_in_by_code_that_is_not_followed(micro, places, analyser):
    script = "\n".join(f"python train.py micro={size}" for size in (2, 4, 8, micro))
    others = {"run.sh": script, "plugin.py": "def tune(cfg):\n    cfg.micro = 8"}
    assert Checked(RULE, analyser, hydra(f"os.plugins(cfg)\n{DIVIDES}", GOOD, **others)).places == places
