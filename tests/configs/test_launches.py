import pytest

from reviewer.configs.launches.catalogue import Launches
from tests.support.programs import program_of

PARSER = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--config')\ndef main(): p.parse_args()"
TREE = {
    "pyproject.toml": '[project]\nname = "lab"\n[project.scripts]\nlab-train = "lab.train:main"',
    "lab/__init__.py": "",
    "lab/train.py": PARSER,
    "lab/opaque.py": "import sys\nprint(sys.argv)",
    "lab/tune.py": "import hydra\n@hydra.main(config_path='conf', config_name='base')\ndef main(cfg): ...",
    "lab/conf/base.yaml": "defaults:\n  - model: small\n  - _self_\nsteps: 1",
    "lab/conf/model/small.yaml": "width: 1",
    "lab/conf/model/large.yaml": "width: 9",
    "runs/a.yaml": "steps: 1",
}


@pytest.fixture
def launches(tmp_path, analyser):
    return lambda files: program_of(TREE | files, tmp_path, analyser).tree.shared(Launches)


def test_launchers_lead_to_the_program_and_its_config(launches):
    starts = [
        "python3.12 -u -W ignore lab/train.py",
        "torchrun --standalone --nproc-per-node 8 -m lab.train",
        "python -m torch.distributed.run --nnodes=2 lab/train.py",
        "accelerate launch --config_file other.yaml lab/train.py",
        "deepspeed --num_gpus 2 --module lab.train",
        "srun -N 2 -m block uv run --extra gpu --isolated lab-train",
        "ray job submit --address=a --no-wait -- python -m lab.train",
        "A=1 timeout 9 env B=2 $PYTHON lab/train.py",
        "accelerate launch --multi_gpu $(which lab-train)",
        "$PYTHON $ROOT/lab/train.py",
        'python "$(cd "$(dirname "$0")/.." && pwd)/lab/train.py"',
        "queue --gpus 8 -- source a.sh \\&\\& python lab/train.py",
    ]
    found = launches({"jobs/run.sh": "".join(f"{start} --config runs/a.yaml\n" for start in starts)}).in_files()
    assert [(one.command.line, one.program, one.config, len(one.loads)) for one in found] == [
        (line, "lab/train.py", "runs/a.yaml", 1) for line in range(1, len(starts) + 1)
    ]


def test_a_file_that_is_only_handed_to_a_tool_is_not_launched(launches):
    lines = ["uv run pytest lab/train.py --x", "python -m ruff lab/train.py --x", "echo python lab/train.py --x"]
    assert launches({"run.sh": "\n".join(lines)}).in_files() == []


def test_a_list_of_arguments_is_a_command(launches):
    test = "import sys\ncommand = [sys.executable, '-m', 'lab.train', '--config', 'runs/a.yaml']"
    (launch,) = launches({"tests/test_a.py": test}).in_files()
    assert (launch.program, launch.config, launch.is_partial) == ("lab/train.py", "runs/a.yaml", True)


def test_hydra_s_values_have_the_choices_and_overrides(launches):
    found = launches({"run.sh": "python -m lab.tune model=large \\\n steps=5 +seed=$S"})
    values = found.values(*found.in_files())
    assert (values.at(["model", "width"]).text, values.at(["seed"]).kind) == ("9", "opaque")
    assert (values.at(["steps"]).text, values.at(["steps"]).path, values.at(["steps"]).line) == ("5", "run.sh", 2)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("python lab/opaque.py --x", "its program's parser is not understood"),
        ("python lab/tune.py -cn $NAME", "its config's name is known only at run time"),
        ("python lab/train.py\nif then (", "its script cannot be parsed"),
    ],
)
def test_an_unlinked_command_says_why(launches, script, reason):
    assert [one.reason for one in launches({"run.sh": script}).in_files()] == [reason]


def test_overrides_are_matched_to_a_schema_where_no_loader_is_followed(launches):
    job = "from dataclasses import dataclass\n@dataclass\nclass Part:\n  size: int\n@dataclass\nclass Job:\n"
    files = {"lab/job.py": f"{job}  data: Part\n  model: Part\n  optim: Part"}
    (launch,) = launches(files | {"run.sh": "python lab/opaque.py data.size=1 model.size=1 optim.size=1"}).in_files()
    assert ([one.name for one in launch.matched], launch.is_linked) == (["Job"], True)


def test_a_wrapper_hands_its_star_arguments_to_a_loader(launches):
    files = {
        "lab/cli.py": "import jsonargparse\ndef CLI(*args, **kwargs):\n  return jsonargparse.CLI(*args, **kwargs)",
        "lab/prepare.py": "from lab.cli import CLI\ndef prepare(size: int = 1): ...\nCLI(prepare)",
    }
    (launch,) = launches(files | {"run.sh": "python lab/prepare.py --size 1"}).in_files()
    assert [list(load.schema.options) for load in launch.loads] == [["size"]]


def test_dotted_flags_are_linked_by_their_sections_only_if_all_are_known(launches):
    job = "import tyro\nfrom dataclasses import dataclass\n@dataclass\nclass Part:\n  size: int\n@dataclass\n"
    script = "python lab/opaque.py --data.size 1\npython lab/opaque.py --data.size 1 --other.size 1"
    found = launches({"lab/job.py": f"{job}class Job:\n  data: Part\n", "run.sh": script}).in_files()
    assert [([one.name for one in launch.matched], launch.is_linked) for launch in found] == [
        (["Part"], True),
        ([], False),
    ]
