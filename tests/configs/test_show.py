import pytest

from tests.configs.recipes import PROJECT

FILES = {
    "conf/train.yaml": "defaults:\n  - model: small\n  - _self_\nlr: 1e-4\nmodel:\n  name: ${lr}\n",
    "conf/model/small.yaml": "layers: 2\nname: s\n",
    "conf/model/large.yaml": "layers: 24\n",
    "conf/experiment/big.yaml": "# @package _global_\ndefaults:\n  - override /model: large\n",
    "orphan.yaml": "defaults: ./gone.yaml\n",
    "two.yaml": "a: 1\n---\nb: 2\n",
    "notes.md": "Nothing to run.",
    "jobs.yaml": "n: 1\nproducts:\n  - n: 2\n  - name: b\n",
}


def test_each_value_has_its_origin(project):
    project.write(FILES)
    assert project.run("config", "show", "conf/train.yaml").out.splitlines() == [
        "model:",
        "  layers: 2      # conf/model/small.yaml:1",
        '  name: "${lr}"  # conf/train.yaml:6',
        "lr: 0.0001       # conf/train.yaml:4",
    ]


@pytest.mark.parametrize("choice", ["model=large", "+experiment=big"])
def test_options_are_chosen_as_on_hydras_command_line(project, choice):
    project.write(FILES)
    assert "layers: 24     # conf/model/large.yaml:1" in project.run("config", "show", "conf/train.yaml", choice).out


def test_a_commit_is_shown_with_each_variant_as_a_document(project):
    project.commit(FILES)
    project.write({"jobs.yaml": None})
    shown = project.run("config", "show", "jobs.yaml", "--rev", "HEAD").out
    assert shown.splitlines()[:4] == [
        "--- # products[0]",
        "n: 2  # jobs.yaml:3",
        "--- # products[1]",
        "n: 1       # jobs.yaml:1",
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent.yaml"], "check the path"),
        (["orphan.yaml"], "`gone.yaml` does not exist"),
        (["two.yaml"], "several documents"),
        (["notes.md"], "starts no Python program"),
        (["notes.md", "model=large"], "only a YAML config"),
        (["conf/train.yaml", "model=huge"], "choose from large, small"),
        (["conf/train.yaml", "+model=large"], "write model=large"),
        (["conf/train.yaml", "lr=3"], "its groups are: model"),
        (["conf/experiment/big.yaml"], "show `conf/train.yaml +experiment=big`"),
    ],
)
def test_what_cannot_be_shown_gets_one_line(project, arguments, said):
    project.write(FILES)
    outcome = project.run("config", "show", *arguments)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert said in outcome.err


def test_a_config_names_its_program_and_schema(project):
    project.write(PROJECT)
    assert project.run("config", "show", "conf/a.yaml").out.splitlines() == [
        "# Program: train.py (this command runs it with `train.py`)",
        "# Schema: Training (train.py:15)",
        "steps: 5  # conf/a.yaml:1",
    ]


def test_an_unlinked_config_says_so_beside_its_values(project):
    project.write({"run.toml": "steps = 5"})
    outcome = project.run("config", "show", "run.toml")
    assert (outcome.status, outcome.out) == (0, "steps: 5  # run.toml:1\n")
    assert "no program is seen to load it" in outcome.err


def test_a_script_shows_each_command_with_its_overrides_laid_over_its_config(project):
    main = 'import hydra\n\n@hydra.main(config_path="conf", config_name="train")\ndef main(cfg): ...\n'
    project.write(FILES | {"train.py": main, "run.sh": "RATE=0.5\ntorchrun train.py model=large \\\n  lr=$RATE\n"})
    assert project.run("config", "show", "run.sh").out.splitlines() == [
        "--- # run.sh:2",
        "# Program: train.py",
        "# Config: conf/train.yaml model=large",
        "model:",
        "  layers: 24     # conf/model/large.yaml:1",
        '  name: "${lr}"  # conf/train.yaml:6',
        "lr: 0.5          # run.sh:3",
    ]
