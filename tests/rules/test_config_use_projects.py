"""Small projects in the styles that people write. The sound ones get no finding, and the broken ones theirs."""

import textwrap

import pytest

from tests.configs.checking import Checked
from tests.rules.test_config_use import RULES, hydra_script

RUN = "seed: 1\noptim:\n  lr: 0.1\n"


def targeting(section, code, **others):
    files = {"run.yaml": f"model: {{_target_: {section}}}", "lab/__init__.py": "", "lab/nets.py": code}
    return files | {f"lab/{name}.py": text for name, text in others.items()}


def hydra_project(body, config=RUN, top=""):
    return {"train.py": f"{hydra_script(body)}\n{top}", "conf/run.yaml": config}


def script_project(body, top="", config=RUN):
    head = "import yaml\nfrom dataclasses import dataclass, field\nfrom pydantic import BaseModel, Field\n"
    main = f"def main(config_path='conf/run.yaml'):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    script = f"{head}{textwrap.dedent(top)}\n{main}if __name__ == '__main__':\n    main()\n"
    return {"train.py": script, "conf/run.yaml": config}


MODELS = """
class Optim(BaseModel):
    lr: float
    decay: float = 0.0

class Job(BaseModel):
    seed: int
    optim: Optim
    steps: int = 10

    @property
    def warmup(self):
        return self.steps // 10
"""
RAW = "yaml.safe_load(open(config_path))"
USE = "cfg = load_config(config_path)\nprint(cfg.seed, cfg.steps, cfg.optim.decay)"
OPTIMS = {"conf/optim/adam.yaml": "lr: 1", "conf/optim/lion.yaml": "lr: 1\nbeta: 1"}


def loader(result, returns=""):
    return f"{MODELS}\ndef load_config(path){returns}:\n    raw = yaml.safe_load(open(path))\n    return {result}\n"


SOUND = {
    "a method that is assigned later": targeting("lab.nets.K.build", "class K: ...\nK.build = classmethod(print)"),
    "a method that setattr adds": targeting(
        "lab.nets.K.tiny", "class K: ...\nfor size in SIZES:\n    setattr(K, size, preset(size))"
    ),
    "a member that a base class adds": targeting(
        "lab.nets.K.Config",
        "from .base import B\nclass K(B): ...",
        base="class B:\n    def __init_subclass__(cls):\n        cls.Config = config_for(cls)",
    ),
    "a name that the package puts in a module": targeting(
        "lab.nets.Fused", "", __init__="from . import nets\nnets.Fused = pick()"
    ),
    "a class that is named like its module": targeting(
        "lab.UNet.load", "", __init__="from .UNet import UNet", UNet="class UNet:\n    def load(path): ..."
    ),
    "a global that a function defines": targeting("lab.nets.Net", "def setup():\n    global Net\n    Net = pick()"),
    "a subpackage that is named like a library": {
        "src/__init__.py": "",
        "src/datasets/__init__.py": "",
        "conf/run.yaml": "data: {_target_: datasets.load_dataset}",
    },
    "a module that is named like a requirement": {
        "requirements.txt": "timm",
        "recipes/timm.py": "",
        "recipes/run.yaml": "model: {_target_: timm.create_model}",
    },
    "a constructor between a dataclass and its heir": targeting(
        "lab.nets.C, extra: 1",
        """
        from dataclasses import dataclass
        @dataclass
        class A:
            width: int = 1
        class B(A):
            def __init__(self, extra): ...
        class C(B): ...
        """,
    ),
    "a library's constructor before a mixin's": targeting(
        "lab.nets.Net, in_features: 1",
        "import torch\nclass Timed:\n    def __init__(self): ...\nclass Net(torch.nn.Linear, Timed): ...",
    ),
    "a grandparent's constructor before a mixin's": targeting(
        "lab.nets.Net, width: 1",
        """
        class Base:
            def __init__(self, width): ...
        class Wide(Base): ...
        class Timed:
            def __init__(self): ...
        class Net(Wide, Timed): ...
        """,
    ),
    "attrs without annotations": targeting(
        "lab.nets.Net, width: 1, depth: 2",
        "import attr\n@attr.s\nclass Net:\n    width = attr.ib()\n    _depth = attr.ib()",
    ),
    "pydantic settings that are shared": targeting(
        "lab.nets.Net, other: 1",
        "from pydantic import BaseModel\nfrom .base import OPEN\nclass Net(BaseModel):\n    model_config = OPEN",
    ),
    "a metaclass that takes the arguments": targeting(
        "lab.nets.Net, name: a", "class Net(metaclass=Named):\n    def __init__(self): ..."
    ),
    "a target that takes its section whole": targeting(
        "lab.nets.Net, width: 1, depth: 2",
        "class Net:\n    def __init__(self, args):\n        print(args.width, args.depth)",
    ),
    "Hydra's own section beside a target": targeting("lab.nets.run", "def run(seed): ...")
    | {"run.yaml": "_target_: lab.nets.run\nseed: 1\nhydra: {run: {dir: out}}"},
    "a saved config that a Hydra job loads": hydra_project(
        "saved = OmegaConf.load(LAST_RUN)\nprint(saved.width)", top="from omegaconf import OmegaConf"
    ),
    "a factory called create": hydra_project("trainer = Trainer.create(cfg)\nprint(trainer.model)"),
    "a copy with more keys": hydra_project("options = dict(cfg.optim, eps=1)\nprint(options['eps'])"),
    "keys added with an operator": hydra_project("options = dict(cfg)\noptions |= {'eps': 1}\nprint(options['eps'])"),
    "defaults laid under the config": hydra_project(
        "cfg = completed(cfg)\nprint(cfg['steps'])", top="def completed(cfg):\n    return {'steps': 1, **cfg}"
    ),
    "an object in its section's variable": hydra_project(
        "optim = cfg.optim\noptim = hydra.utils.instantiate(optim)\nprint(optim.param_groups)"
    ),
    "a key that a hook sets": hydra_project("for hook in HOOKS:\n    hook(cfg)\nprint(cfg.optim.steps)")
    | {"hooks.py": "def count_steps(cfg):\n    cfg.optim.steps = 5"},
    "a return two tests deep": hydra_project("if cfg.seed:\n    if cfg.optim.lr > 0:\n        return\nprint(cfg.grid)"),
    "a return in a match": hydra_project("match cfg.seed:\n    case 1 | 2:\n        return\nprint(cfg.grid)"),
    "a call of exit": hydra_project("if cfg.seed:\n    exit()\nprint(cfg.grid)"),
    "loops that do not run": hydra_project(
        "for name in cfg.suites:\n    print(cfg.judge)\nfor _ in range(cfg.rounds):\n    print(cfg.judge)\n"
        "while cfg.rounds:\n    print(cfg.judge)",
        "suites: []\nrounds: 0",
    ),
    "a counter": hydra_project("done = 0\ndone += resumed()\nif done == 0:\n    print(cfg.first)"),
    "a decorator that passes the rank first": {
        "train.py": hydra_script("print(rank.node)").replace("def main(cfg)", "@spawned\ndef main(rank, cfg)"),
        "conf/run.yaml": RUN,
    },
    "a key of another option": hydra_project("print(cfg.optim.get('beta', 1))", "defaults: [optim: adam]") | OPTIMS,
    "a library's key that is spelt like ours": hydra_project(
        "print(cfg.trainer.save_every_n_steps)\nTrainer(**cfg.trainer)",
        "trainer: {save_every_n_steps: 1, log_every_n_steps: 2}",
    ),
    "keys that update adds by keyword": hydra_project("cfg.optim.update(kind='adam')\nprint(cfg.optim.kind)"),
    "a group that must be chosen": hydra_project("print(cfg.optim.lr)", "defaults: [optim: null]\nseed: 1") | OPTIMS,
    "a key that each experiment gives": hydra_project("print(cfg.name)")
    | {"conf/experiment/a.yaml": "# @package _global_\nname: a"},
    "a stored schema with the config's name": hydra_project(
        "print(cfg.steps)",
        top="from hydra.core.config_store import ConfigStore\nConfigStore.instance().store(name='run', node=Job)",
    ),
    "a loader that validates": script_project(USE, loader("Job(**raw)", " -> Job")),
    "a loader that builds each part": script_project(USE, loader("Job(seed=raw['seed'], optim=Optim(**raw['optim']))")),
    "a loader that uses a library": script_project(USE, loader("dacite.from_dict(Job, raw)")),
    "a loader that gives one section": script_project("print(load_config(config_path)['lr'])", loader("raw['optim']")),
    "a library's loader": script_project(
        "cfg = lib.load_config(config_path)\nprint(cfg.seed, cfg.steps)", "import lib"
    ),
    "a loader that adds a key": script_project(
        "cfg = load_config(config_path)\nprint(cfg['seed'], cfg['root'])",
        "def load_config(path):\n    raw = yaml.safe_load(open(path))\n    raw['root'] = path\n    return raw",
    ),
    "a property of the schema": script_project(f"cfg = Job(**{RAW})\nprint(cfg.seed, cfg.warmup)", MODELS),
    "a schema with a library's base": script_project(
        f"cfg = Job(**{RAW})\nprint(cfg.seed, cfg.steps)", "@dataclass\nclass Job(Serializable):\n    steps: int = 1"
    ),
    "a section that is one of two schemas": script_project(
        f"cfg = Job(**{RAW})\nprint(cfg.optim.decay)", MODELS.replace("optim: Optim", "optim: Optim | Other")
    ),
    "a section that a subclass describes": script_project(
        f"cfg: Job = {RAW}",
        f"{MODELS}\nclass Sgd(Optim):\n    momentum: float",
        f"{RUN}  momentum: 1",
    ),
    "a from_dict that rearranges": script_project(
        f"print(Job.from_dict({RAW}).lr)",
        """
        @dataclass
        class Job:
            lr: float
            @classmethod
            def from_dict(cls, raw):
                return cls(raw["optim"]["lr"])
        """,
    ),
    "a section for our class or a library's": script_project(
        f"cfg = {RAW}\nLion(**cfg['optim']) if cfg['seed'] else torch.optim.Adam(**cfg['optim'])",
        "class Lion:\n    def __init__(self, lr): ...",
        f"{RUN}  amsgrad: true",
    ),
    "keys that a loop takes out": script_project(
        f"cfg = {RAW}\nfor key in set(cfg) - KNOWN:\n    cfg.pop(key)\nJob(**cfg)", MODELS, f"{RUN}notes: a"
    ),
    "a pydantic dataclass": script_project(
        f"Adam(lr=Job(**{RAW}).lr)",
        "import pydantic\n@pydantic.dataclasses.dataclass\nclass Job:\n    lr: float",
        "lr: 3e-4",
    ),
    "keys that are one letter from ours by design": {
        "loop.py": "def fit(cfg):\n    return cfg.eval_loader, cfg.node_list",
        "run.yaml": "val_loader: a\nval_size: 1\nval_steps: 2\nslurm: {nodelist: b}",
    },
    "two configs": script_project(
        f"cfg = {RAW}\ndata_cfg = yaml.safe_load(open('conf/data.yaml'))\nprint(cfg['seed'], data_cfg['root'])"
    )
    | {"conf/data.yaml": "root: here"},
    "a second file that a helper loads": script_project(
        f"print({RAW}['seed'], token())", "def token():\n    return yaml.safe_load(open(SECRETS))['token']"
    ),
    "a config that the script writes": script_project(
        f"cfg = {RAW}\nyaml.dump(summary(cfg['seed']), open('conf/best.yaml', 'w'))"
    )
    | {"conf/best.yaml": "score: 1"},
    "a parent under a key of the project's own": script_project(
        "cfg = load_config(config_path)\nprint(cfg['seed'], cfg['steps'])",
        """
        def load_config(path):
            raw = yaml.safe_load(open(path))
            if "inherit_from" in raw:
                raw = {**load_config(raw["inherit_from"]), **raw}
            return raw
        """,
        f"inherit_from: base.yaml\n{RUN}",
    )
    | {"conf/base.yaml": "steps: 1"},
    "a parent that a tag includes": script_project(
        f"cfg = {RAW}\nprint(cfg['seed'], cfg['steps'])", config=f"<<: !include base.yaml\n{RUN}"
    ),
}

BROKEN = {
    "a method that nothing assigns": (
        targeting("lab.nets.K.build", "class K:\n    def __init__(self):\n        self.built = True"),
        "config-target run.yaml:1",
    ),
    "a module under src": (
        {"src/lab/__init__.py": "", "run.yaml": "model: {_target_: lab.Net}"},
        "config-target run.yaml:1",
    ),
    "a module of the package src": (
        {"src/__init__.py": "", "run.yaml": "model: {_target_: src.nets.Net}"},
        "config-target run.yaml:1",
    ),
    "an inherited constructor": (
        targeting(
            "lab.nets.Net, depth: 1",
            "class Base:\n    def __init__(self, width): ...\nclass Timed: ...\nclass Net(Base, Timed): ...",
        ),
        "config-unknown-key run.yaml:1",
    ),
    "a misspelt key under a loader's schema": (
        script_project(USE, loader("Job.model_validate(raw)"), f"{RUN}  decy: 1"),
        "config-unknown-key conf/run.yaml:4",
    ),
    "a misspelt key under a schema that a library fills": (
        script_project(USE, loader("dacite.from_dict(Job, raw)", " -> Job"), f"{RUN}  decy: 1"),
        "config-unknown-key conf/run.yaml:4",
    ),
    "a required field": (
        script_project(f"cfg = Job(**{RAW})\nprint(cfg.optim.lr)", MODELS, "seed: 1\noptim:\n  decay: 1"),
        "config-missing-key conf/run.yaml:2",
    ),
    "a key that only another option has": (
        hydra_project("print(cfg.optim.beta)", "defaults: [optim: adam]") | OPTIMS,
        "config-missing-key conf/run.yaml:1",
    ),
    "a read in the case that is chosen": (
        hydra_project("match cfg.seed:\n    case 0:\n        return\n    case 1:\n        print(cfg.grid)"),
        "config-undeclared-read train.py:8",
    ),
    "a read that adds": (hydra_project("cfg.optim.lr += cfg.optim.bonus"), "config-undeclared-read train.py:4"),
    "a read through a wrapper": (
        script_project(f"cfg = {RAW}\ncfg = easydict.EasyDict(cfg)\nprint(cfg.optim.rate)", "import easydict"),
        "config-undeclared-read train.py:8",
    ),
    "a read after a loader that merges parents": (
        script_project(
            "cfg = load_config(config_path)\nprint(cfg['seed'], cfg['steps'])",
            """
            def load_config(path):
                raw = yaml.safe_load(open(path))
                return merged(load_config(raw.pop("defaults")), raw) if "defaults" in raw else raw
            """,
        ),
        "config-undeclared-read train.py:11",
    ),
    "a read from a wrapper that takes overrides": (
        script_project(
            "cfg = load_config(config_path)\ncfg.set_key('name', 'a')\nprint(cfg.seed, cfg.name, cfg.steps)",
            """
            class Section:
                def __init__(self, raw): ...
                def __getattr__(self, key): ...
            def read_yaml(path):
                return Section(yaml.safe_load(open(path)))
            def load_config(path):
                cfg = read_yaml(path)
                for key, value in overrides():
                    cfg.set_key(key, value)
                return cfg
            """,
        ),
        "config-undeclared-read train.py:19",
    ),
    "a read after overrides": (
        script_project(
            "cfg = O.load(config_path)\ncfg = O.merge(cfg, O.from_cli())\nprint(cfg['seed'], cfg['steps'])",
            "from omegaconf import OmegaConf as O",
        ),
        "config-undeclared-read train.py:8",
    ),
    "a read after logging the config": (
        hydra_project("wandb.config.update(cfg)\nprint(cfg.steps)"),
        "config-undeclared-read train.py:5",
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_project_gets_no_finding(name, analyser):
    checked = Checked(RULES, analyser, SOUND[name])
    assert ([(item.severity.value, item.suspected, item.message) for item in checked.findings], checked.skipped) == (
        [],
        {},
    )


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_project_gets_its_finding(name, analyser):
    files, expected = BROKEN[name]
    checked = Checked(RULES, analyser, files)
    (finding,) = checked.findings
    assert (f"{finding.rule} {checked.places[0]}", finding.suspected) == (expected, False)
    must_raise = finding.rule == "config-target" or name == "an inherited constructor"
    assert finding.severity == ("error" if must_raise else "warning")
