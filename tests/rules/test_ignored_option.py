import pytest

from tests.configs.checking import Checked

RULE = "ignored-option"
FLAGS = """
import argparse, library, wandb
parser = argparse.ArgumentParser()
parser.add_argument("--warmup-steps", type=int{})
args = parser.parse_args()
"""
MODEL = """
import sys, yaml, library
from pydantic import BaseModel, Field
class Job(BaseModel):
    warmup_steps: int = Field(0{})
job = Job(**yaml.safe_load(open(sys.argv[1])))
"""
HYDRA = "import hydra, library\n@hydra.main(config_path='.', config_name='a')\ndef main(cfg):\n    "


def review(analyser, head, before, after, **others):
    return Checked(RULE, analyser, {"train.py": head + before, **others}, {"train.py": head + after})


@pytest.mark.parametrize("after", ["print(0)", "print(args)", "wandb.init(config=vars(args))"])
def test_a_flag_that_loses_its_last_read_is_reported_at_that_edit(after, analyser):
    [finding] = review(analyser, FLAGS.format(""), "print(args.warmup_steps)", after).findings
    assert finding.message == "Setting `--warmup-steps` has no effect: this change removes its last read."
    assert (finding.location.line, finding.cause.line) == (3, 5)


@pytest.mark.parametrize(
    "after",
    [
        "library.train(**vars(args))",
        "library.train(args)",
        "def train(warmup_steps):\n    pass\ntrain(**vars(args))",
        "print(getattr(args, 'warmup_steps'))",
        "for name in library.NAMES:\n    print(getattr(args, name))",
        "print(",
    ],
)
def test_a_flag_that_may_still_be_read_is_left_alone(after, analyser):
    assert review(analyser, FLAGS.format(""), "print(args.warmup_steps)", after).places == []


def test_another_programs_flag_of_that_name_is_no_read(analyser):
    other = {"other.py": FLAGS.format("") + "print(args.warmup_steps)"}
    assert review(analyser, FLAGS.format(""), "print(args.warmup_steps)", "", **other).places == ["train.py:3"]


def test_a_flag_that_goes_with_its_read_is_not_offered(analyser):
    files = {"train.py": FLAGS.format("") + "print(args.warmup_steps)"}
    assert Checked(RULE, analyser, files, {"train.py": "print(0)"}).places == []


@pytest.mark.parametrize(
    ("head", "holder", "places"),
    [
        (MODEL.format(""), "job", ["train.py:4"]),
        (MODEL.format(", deprecated='unused'"), "job", []),
        (FLAGS.format(", deprecated=True"), "args", []),
        (FLAGS.format(", help=argparse.SUPPRESS"), "args", []),
    ],
)
def test_a_deprecated_option_is_left_alone(head, holder, places, analyser):
    assert review(analyser, head, f"print({holder}.warmup_steps)", "print(0)").places == places


@pytest.mark.parametrize(
    ("after", "more", "places"),
    [
        ("library.Adam(lr=cfg.optim.lr)", "", ["a.yaml:3"]),
        ("library.Adam(**cfg.optim)", "", []),
        ("hydra.utils.instantiate(cfg.optim)", "", []),
        ("library.Adam(lr=cfg.optim.lr)", "name: ${optim.decay}", []),
    ],
)
def test_a_key_counts_unless_its_section_is_passed_on(after, more, places, analyser):
    config = {"a.yaml": f"optim:\n  lr: 1\n  decay: 2\n{more}"}
    assert review(analyser, HYDRA, "library.Adam(cfg.optim.lr, cfg.optim.decay)", after, **config).places == places


@pytest.mark.parametrize(("library", "places"), [("argparse", ["a.py:2"]), ("jsonargparse", [])])
def test_only_argparse_takes_any_text_for_true(library, places, analyser):
    code = f"import {library}\n{library}.ArgumentParser().add_argument('--pin', type=bool)"
    assert Checked(RULE, analyser, {"a.py": code}).places == places
