"""Configs against the schemas that they are linked to."""

import random

import pytest
import yaml
from omegaconf import OmegaConf

from tests.configs.checking import Checked
from tests.rules.test_config_use import RULES

JOB = """
from pydantic import BaseModel

class Job(BaseModel):
    seed: int = 1
    warmup_steps: int = 0
    name: str = ""
"""
PARSER = """
import argparse
from loop import fit

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int)
parser.add_argument("--max-steps", type=int)
fit(parser.parse_args())
"""


def levels(checked):
    return [(item.rule, item.severity.value, item.suspected) for item in checked.findings]


def test_a_rename_is_one_comment_with_one_fix(analyser):
    before = {
        "job.py": JOB,
        "a.yaml": "seed: 1\nname: a\nwarmup_steps: 2\n",
        "b.toml": "seed = 1\nname = 'b'\nwarmup_steps = 2\n",
        "README.md": "Set:\n\n```yaml\nwarmup_steps: 2\n```\n",
        "other_tool.yaml": "image: a\nreplicas: 2\nwarmup_steps: 2\n",
    }
    checked = Checked(RULES, analyser, before, {"job.py": JOB.replace("warmup_steps", "ramp")})
    (finding,) = checked.findings
    assert finding.message.startswith(
        "Renaming `warmup_steps` to `ramp` leaves 2 configs and 1 page with the old name."
    )
    assert (finding.cause.path, finding.cause.line) == ("job.py", 5)
    assert [edit.text for edit in finding.fix.edits] == ["ramp: 2\n", "ramp: 2\n", "ramp = 2\n"]


def test_a_rename_that_a_validator_migrates_leaves_nothing_behind(analyser):
    migrating = """
    @model_validator(mode="before")
    def migrate(cls, data):
        data["ramp"] = data.pop("warmup_steps", 0)
"""
    after = JOB.replace("warmup_steps", "ramp").replace("import BaseModel", "import BaseModel, model_validator")
    before = {"job.py": JOB, "a.yaml": "seed: 1\nname: a\nwarmup_steps: 2\n"}
    assert Checked(RULES, analyser, before, {"job.py": after + migrating}).findings == []


def test_a_setting_links_configs_and_one_that_links_nothing_is_listed(analyser):
    settings = '[configs.schemas]\n"job.py:Job" = ["runs/"]\n"job.py:Gone" = ["runs/"]\n'
    checked = Checked(RULES, analyser, {"job.py": JOB, "runs/a.json": '{\n"epochs": 1}', "reviewer.toml": settings})
    assert checked.places == ["runs/a.json:2"]
    assert "links nothing to job.py:Gone" in checked.skipped[None]
    assert [(one.path, one.state) for one in checked.recipes] == [("runs/a.json", "broken")]
    assert checked.recipes[0].reason is None


def test_a_header_links_a_config_to_its_program(analyser):
    train = "import sys, yaml\nif __name__ == '__main__':\n    cfg = yaml.safe_load(open(sys.argv[1]))\n"
    files = {
        "fit.py": f"{train}    print(cfg['seed'], cfg['compile'])",
        "a.yaml": "# For fit.py\nseed: 1",
        "b.yaml": "seed: 1\ncompile: true",
    }
    checked = Checked(RULES, analyser, files)
    assert (checked.places, levels(checked)) == (["a.yaml:1"], [("config-missing-key", "warning", False)])


def test_a_renamed_flag_is_an_error_at_the_reads_that_every_run_makes(analyser):
    before = {"train.py": PARSER, "loop.py": "def fit(options):\n    return options.seed, options.max_steps"}
    checked = Checked(RULES, analyser, before, {"train.py": PARSER.replace("max-steps", "steps")})
    assert (checked.places, levels(checked)) == (["loop.py:2"], [("config-undeclared-read", "error", False)])
    assert checked.fixed()["loop.py"].endswith("options.seed, options.steps")


def test_a_removed_flag_is_missed_by_code_that_is_not_followed(analyser):
    worker = "def step(self):\n    return self.args.seed, self.args.max_steps, trainer.max_steps\nprint(lib.max_steps)"
    before = {"train.py": PARSER, "loop.py": "def fit(options): ...", "worker.py": worker}
    checked = Checked(RULES, analyser, before, {"train.py": PARSER.replace("max-steps", "steps")})
    assert (checked.places, levels(checked)) == (["worker.py:2"], [("config-undeclared-read", "warning", False)])


@pytest.mark.parametrize(
    "body",
    [
        "options.rank = 0\n    return options.rank",
        "return options.rank if hasattr(options, 'rank') else 0",
        "return getattr(options, 'rank', 0)",
        "vars(options).update(more())\n    return options.rank",
    ],
)
def test_an_argument_that_is_set_or_tested_for_is_fine(body, analyser):
    assert Checked(RULES, analyser, {"train.py": PARSER, "loop.py": f"def fit(options):\n    {body}"}).findings == []


@pytest.mark.parametrize("use", ["Adam(lr=float(cfg['lr']))", "print(cfg['lr'])", "Adam(lr=Job(**cfg).lr)"])
def test_an_exponent_that_is_converted_or_only_shown_is_fine(use, analyser):
    train = f"import yaml\n{JOB}    lr: float\ncfg = yaml.safe_load(open('a.yaml'))\n{use}"
    assert Checked(RULES, analyser, {"train.py": train, "a.yaml": "lr: 3e-4"}).findings == []


FIELDS = {"size": "int", "rate": "float", "fast": "bool", "label": "str"}
VALUES = [1, 2.5, True, "7", "word", None, [1]]
STYLES = {
    "pydantic": (
        "import pydantic\n",
        lambda name, chance: (
            f"class {name}(pydantic.BaseModel, extra={chance.choice(['allow', 'forbid', 'ignore'])!r}):"
        ),
        "Job.model_validate(yaml.safe_load(open(path)))",
    ),
    "omegaconf": (
        "import dataclasses\nfrom omegaconf import OmegaConf\n",
        lambda name, chance: f"@dataclasses.dataclass\nclass {name}:",
        "OmegaConf.merge(OmegaConf.structured(Job), OmegaConf.load(path))",
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_errors_agree_with_the_real_loader(style, analyser, tmp_path):
    chance, (imports, heading, call) = random.Random(style), STYLES[style]
    code = f"import yaml\n{imports}"
    for name in ("Part", "Job"):
        fields = "".join(f"    {field}: {FIELDS[field]} | None = None\n" for field in chance.sample(sorted(FIELDS), 3))
        code += f"{heading(name, chance)}\n{fields}"
    code += f"    part: Part | None = None\ndef load(path):\n    return {call}\n"

    def section():
        return {key: chance.choice(VALUES) for key in chance.sample([*FIELDS, "colour"], chance.randint(0, 2))}

    configs = {f"runs/{number}.yaml": yaml.dump({**section(), "part": section()}) for number in range(80)}
    settings = '[recipes.entry-points]\n"train.py" = ["runs/"]'
    checked = Checked(RULES, analyser, {"train.py": code, "reviewer.toml": settings, **configs})
    real, refused = {"OmegaConf": OmegaConf}, set()
    exec(code, real)
    for path, text in configs.items():
        (tmp_path / "run.yaml").write_text(text)
        try:
            real["load"](tmp_path / "run.yaml")
        except Exception:
            refused.add(path)
    failing = {item.location.path for item in checked.occurrences if item.message.startswith("A run with this config")}
    assert failing <= refused
    assert len(failing) > 0.7 * len(refused)


def test_a_config_after_a_subcommand_is_held_to_that_function(analyser):
    program = """
        import yaml
        from jsonargparse import CLI

        class Shape:
            def __init__(self, name="", width=1): ...

        def train(name: str = "", steps: int = 1, shape_file: str = ""):
            Shape(**yaml.safe_load(open(shape_file)))

        def serve(name: str = "", port: int = 1): ...

        CLI({"train": train, "serve": serve})
    """
    files = {"lab.py": program, "run.sh": "python lab.py train --config a.yaml"}
    checked = Checked(RULES, analyser, files | {"a.yaml": "name: a\nsteps: many\nshape_file: b\nstpes: 1"})
    assert checked.places == ["a.yaml:2", "a.yaml:4"]
    assert any("`train` takes no argument `stpes`" in finding.message for finding in checked.findings)


def test_a_class_that_shares_one_key_with_a_config_is_not_its_schema(analyser):
    program = """
        from dataclasses import dataclass
        from transformers import HfArgumentParser

        @dataclass
        class Flags:
            debug: bool = False

        HfArgumentParser(Flags).parse_args_into_dataclasses()
    """
    files = {"lab.py": program, "run.sh": "python lab.py a.yaml", "a.yaml": "debug: true\nseed: 1\nsteps: 2\nwidth: 3"}
    assert Checked(RULES, analyser, files).places == []


@pytest.mark.parametrize(("use", "places"), [("", ["job.py:9"]), ("PLUGINS = [Output]", [])])
def test_a_model_that_is_left_out_of_the_schema_is_one_comment(analyser, use, places):
    output = "\nclass Output(BaseModel):\n    save_to: str = ''\n\n"
    loading = "import sys, yaml\njob = Job(**yaml.safe_load(open(sys.argv[1])))\n"
    config = "seed: 1\nname: a\nwarmup_steps: 2\nsave_to: out\n"
    files = {
        "job.py": f"{JOB}\n{output}{loading}{use}",
        "save.py": "def save(settings): return settings.save_to",
        "run.sh": "python job.py a.yaml\npython job.py b.yaml",
    }
    found = Checked("config-unknown-key", analyser, files | {"a.yaml": config, "b.yaml": config}).places
    assert [place for place in found if place.startswith("job.py")] == places


READER = {
    "job.py": JOB,
    "a.yaml": "seed: 1\nname: a\nwarmup_steps: 2\n",
    "run.sh": "python fit.py a.yaml",
    "fit.py": """
        import sys, yaml
        from job import Job

        def fit(job: Job):
            print(job.name, job.seed, job.warmup_steps)

        fit(Job(**yaml.safe_load(open(sys.argv[1]))))
    """,
}


def test_a_reader_that_a_rename_misses_does_not_hide_the_configs(analyser):
    checked = Checked("config-unknown-key", analyser, READER, {"job.py": JOB.replace("warmup_steps", "ramp_steps")})
    assert checked.places == ["a.yaml:3"]


@pytest.mark.parametrize("rules", ["undefined-attribute,config-undeclared-read", "config-undeclared-read"])
def test_a_misspelt_read_of_a_field_is_one_comment(analyser, rules):
    checked = Checked(rules, analyser, READER, {"fit.py": READER["fit.py"].replace("warmup_steps", "warmup_setps")})
    assert [one.rule for one in checked.findings] == rules.split(",")[:1]


def test_a_property_of_a_wrapper_is_no_key_of_the_config(analyser):
    program = """
        import sys, yaml

        class View:
            def __init__(self, raw):
                self._raw = raw

            def __getattr__(self, name):
                return self._raw[name]

            @property
            def loader(self):
                return list(self._raw["data"])

        settings = View(yaml.safe_load(open(sys.argv[1])))
        print(settings.seed, settings.steps, settings.loader)
        print(settings.epochs)
    """
    files = {"fit.py": program, "run.sh": "python fit.py a.yaml", "a.yaml": "seed: 1\nsteps: 2\ndata: a"}
    assert Checked("config-undeclared-read", analyser, files).places == ["fit.py:16"]


def test_a_config_in_a_shared_folder_is_not_held_to_every_program_s_checks(analyser):
    def program(name, check):
        return f"import hydra\n@hydra.main(config_path='conf', config_name='{name}')\ndef main(cfg):\n  {check}\nmain()"

    def config(packed):
        return f"seed: 1\nsteps: 2\npacked: {packed}"

    files = {"plain.py": program("plain", "print(cfg.seed)"), "packed.py": program("packed", "assert cfg.packed")}
    files |= {"conf/plain.yaml": config("false"), "conf/packed.yaml": config("true"), "conf/long.yaml": config("false")}
    assert Checked("config-constraint", analyser, files).places == []
    files["conf/packed.yaml"] = config("false")
    assert Checked("config-constraint", analyser, files).places == ["conf/packed.yaml:3"]


def test_a_config_whose_program_hides_its_loader_is_still_held_to_the_class_that_it_matches(analyser):
    names = [f"size_{letter}" for letter in "abcdefghij"]
    fields = "".join(f"    {name}: int = 1\n" for name in names)
    model = f"from pydantic import BaseModel\nclass Lora(BaseModel):\n    rank: int = 1\nclass Job(Lora):\n{fields}"
    before = {
        "job.py": model,
        "fit.py": "import sys, yaml, other\nsettings = yaml.safe_load(open(sys.argv[1]))\nother.go(settings['size_a'])",
        "run.sh": "python fit.py a.yaml",
        "a.yaml": "rank: 2\n" + "".join(f"{name}: 2\n" for name in names),
        "README.md": '```json\n{\n  "rank": 2\n}\n```',
    }
    checked = Checked(RULES, analyser, before, {"job.py": model.replace("rank", "lora_r")})
    assert checked.places == ["README.md:3", "a.yaml:1"]


@pytest.mark.parametrize(("read", "places"), [("args.optim.warmup", []), ("args.warmup", ["use.py:2"])])
def test_a_flag_that_moves_into_a_section_is_read_there(analyser, read, places):
    def files(section, warmup):
        flags = "".join(f"parser.add_argument('--{section}{name}')\n" for name in ("warmup", "decay"))
        use = f"def go(args):\n    return {warmup}, args.{section}decay, args.seed\n"
        parser = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--seed')\n"
        return {"fit.py": f"{parser}{flags}args = nested(parser.parse_args())\n", "use.py": use}

    assert Checked("config-undeclared-read", analyser, files("", "args.warmup"), files("optim.", read)).places == places


def test_a_missing_class_in_a_config_is_one_comment(project):
    files = {"zoo/__init__.py": "", "zoo/nets.py": "", "run.yaml": "model:\n  class: zoo.nets.Small\n"}
    findings = project.audit(files, "--select", "config-target,stale-reference").findings
    assert [one["rule"] for one in findings] == ["config-target"]
