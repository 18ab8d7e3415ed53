import textwrap

import pytest

RULES = "config-target,config-unknown-key,config-missing-key,config-undeclared-read,config-value"
SELECT = ("--select", RULES, "--profile", "assertive")

NETS = """
    from dataclasses import dataclass

    class Base:
        def __init__(self, width): ...
        @classmethod
        def load(cls, path): ...

    class MLP(Base): ...

    @dataclass
    class Sizes:
        hidden: int

    @dataclass
    class MoreSizes(Sizes):
        experts: int = 1

    def anything(**options): ...
"""
LAB = {"lab/__init__.py": "from .nets import MLP", "lab/nets.py": NETS}

SCRIPT = """
    import argparse
    import yaml
    from loop import Job, Trainer

    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--config", default="conf/main.yaml")
        config: Job = yaml.safe_load(open(parser.parse_args().config))
        Trainer(config["trainer"]).fit()

    if __name__ == "__main__":
        main()
"""
LOOP = """
    from typing import TypedDict

    class TrainerConfig(TypedDict):
        steps: int
        clip_norm: float

    class Job(TypedDict):
        data: str
        seed: int
        trainer: TrainerConfig

    class Trainer:
        def __init__(self, section):
            self.settings = section

        def fit(self):
            for step in range(self.settings["steps"]):
                print(self.settings.get("clip_norm"))
"""
CONFIG = "data: a\nseed: 1\ntrainer:\n  steps: 1\n"
PLAIN = {"train.py": SCRIPT, "loop.py": LOOP, "conf/main.yaml": CONFIG}


def hydra_script(body):
    header = 'import hydra\n@hydra.main(config_path="conf", config_name="run")\ndef main(cfg):\n'
    return header + textwrap.indent(textwrap.dedent(body), "    ")


def summary(outcome):
    return sorted(
        (item["rule"], at["path"], at["line"], item["confidence"])
        for item in outcome.findings
        for at in (item, *item["also"])
    )


def test_targets_that_do_not_resolve(project):
    config = """
        a: {_target_: lab.gone.MLP}
        b: [{_component_: lab.MLP.gone}]
        c: {_target_: "lab/nets.py:gone"}
        d: {collate_fn: lab.nets.gone}
        e: {_target_: lab.MLP.load}
        f: {_target_: "lab/nets.py:MLP"}
        g: {_target_: "lab.${name}"}
        h: {name: lab.nets.gone}
    """
    findings = project.audit({**LAB, "run.yml": config}, *SELECT).findings
    assert [(item["line"], item["severity"]) for item in findings] == [
        (1, "error"),
        (2, "error"),
        (3, "error"),
        (4, "warning"),
    ]


def test_a_rename_in_code_breaks_an_untouched_config(project):
    before = {**LAB, "run.yaml": "a:\n  _target_: lab.nets.anything\nb:\n  _target_: lab.MLP\n  width: 1"}
    after = {"lab/nets.py": NETS.replace("anything", "whatever").replace("width", "widths")}
    target, key = project.review(before, after, *SELECT).findings
    assert (target["rule"], target["line"], target["cause"]["line"]) == ("config-target", 2, 18)
    assert (key["rule"], key["line"], key["cause"]["line"]) == ("config-unknown-key", 5, 4)
    assert key["fix"]["edits"][0]["text"] == "  widths: 1\n"


def test_keys_are_checked_against_the_composed_target(project):
    base = """
        sizes: {_target_: lab.nets.MoreSizes, hidden: 1, experts: 2, _partial_: true}
        free: {_target_: lab.nets.anything, extra: 1}
        model: {class_path: lab.MLP, init_args: {width: 1}}
    """
    child = "defaults: base.yaml\nsizes:\n  layers: 3\nmodel:\n  init_args:\n    depth: 2"
    outcome = project.audit({**LAB, "base.yaml": base, "child.yaml": child}, *SELECT)
    assert outcome.places == [("config-unknown-key", "child.yaml", 3), ("config-unknown-key", "child.yaml", 6)]


def test_a_key_that_code_takes_out_is_no_argument(project):
    files = {**LAB, "run.yaml": "a: {_target_: lab.MLP, frozen: true}", "build.py": "frozen = section.pop('frozen')"}
    assert project.audit(files, *SELECT).findings == []


def test_a_key_that_other_code_looks_up_is_suspected_unless_just_removed(project):
    before = {**LAB, "run.yaml": "a: {_target_: lab.MLP, width: 1}", "log.py": "print(cfg.a.width)"}
    outcome = project.review(before, {"lab/nets.py": NETS.replace("width", "size")}, *SELECT)
    assert summary(outcome) == [("config-unknown-key", "run.yaml", 1, "certain")]
    assert summary(project.audit({}, *SELECT)) == [("config-unknown-key", "run.yaml", 1, "suspected")]


def test_a_key_that_nothing_reads(project):
    outcome = project.audit(
        {**PLAIN, "conf/main.yaml": f"{CONFIG}  clip_nrom: 1\n  warmup: 2\n  cooldown: 3\nnodes: 1"}, *SELECT
    )
    assert summary(outcome) == [
        ("config-unknown-key", "conf/main.yaml", 5, "certain"),
        ("config-unknown-key", "conf/main.yaml", 6, "certain"),
        ("config-unknown-key", "conf/main.yaml", 7, "certain"),
        ("config-unknown-key", "conf/main.yaml", 8, "suspected"),
    ]
    assert outcome.findings[1]["message"] == "2 keys have no effect: nothing reads `warmup`, `cooldown`."


def test_toml_tables_are_checked_against_nested_dataclasses(project):
    job = (
        "from dataclasses import dataclass, field\n@dataclass\nclass Part:\n    size: int = 1\n@dataclass\nclass Job:\n"
    )
    job += "".join(f"    {name}: Part = field(default_factory=Part)\n" for name in ("data", "model", "loss"))
    files = {"job.py": job, "run.toml": "[data]\nsize = 1\n[model]\n\nsizes = 2\n[loss]\n", "bad.toml": "[["}
    assert project.audit(files, *SELECT).places == [("config-unknown-key", "run.toml", 5)]


def test_a_new_read_is_reported_at_each_config_by_how_it_is_linked(project):
    configs = {f"conf/{name}.yaml": CONFIG for name in ("told", "header", "listed", "alike", "launched", "given")}
    before = {
        **PLAIN,
        **configs,
        "conf/header.yaml": f"# torchrun train.py -c conf/header.yaml\n{CONFIG}",
        "conf/child.yaml": "defaults: told.yaml\nseed: 2",
        "conf/unrelated.yaml": "trainer:\n  steps: 1",
        "conf/recipe.yaml": f"{CONFIG}recipe: Finetune",
        "train.py": f"{SCRIPT}\n    class Finetune: ...",
        "launched.sh": "python train.py --config $CONFIG",
        "README.md": "`python train.py --config conf/told.yaml`, `python train.py -c conf/given.yaml +trainer.decay=1`",
        "reviewer.toml": '[recipes.entry-points]\n"train.py" = ["conf/listed.yaml"]',
    }
    after = {"loop.py": LOOP.replace('.get("clip_norm")', '["decay"]'), "conf/main.yaml": f"{CONFIG}  decay: 1\n"}
    outcome = project.review(before, after, *SELECT)
    assert [item[1:] for item in summary(outcome)] == [
        ("conf/alike.yaml", 3, "suspected"),
        ("conf/header.yaml", 4, "certain"),
        ("conf/launched.yaml", 3, "certain"),
        ("conf/listed.yaml", 3, "certain"),
        ("conf/recipe.yaml", 3, "certain"),
        ("conf/told.yaml", 3, "certain"),
    ]
    assert {(item["rule"], item["cause"]["path"]) for item in outcome.findings} == {("config-missing-key", "loop.py")}


REACHED = [
    "print(cfg.log.KEY)",
    "log = cfg['log']\nfor _ in range(3):\n    print(f'{log[\"KEY\"]}')",
    "if cfg.log.mode in ('a', 'b') and not cfg.log.remote:\n    print(cfg.log.KEY)",
    "if cfg.log.mode == 'z':\n    return\nprint(cfg.log.KEY)",
    "if cfg.log.mirrors_remote:\n    pass\nelse:\n    print(cfg.log.KEY)",
    "if is_slurm():\n    assert cfg.log.mode\nprint(cfg.log.KEY)",
    "def inner():\n    return cfg.log.KEY\ninner()",
    "try:\n    print(cfg.log.KEY)\nfinally:\n    print()",
]
NOT_REACHED = [
    "if cfg.log.remote:\n    print(cfg.log.KEY)",
    "print(cfg.log.remote and cfg.log.KEY)",
    "print(cfg.log.KEY if 'KEY' in cfg.log else 0)",
    "if hasattr(cfg.log, 'KEY'):\n    print(cfg.log.KEY)",
    "if cfg.log.get('KEY') is not None:\n    print(cfg.log.KEY)",
    "remote = cfg.log.get('absent', False)\nif remote:\n    print(cfg.log.KEY)",
    "if not cfg.log.remote:\n    return\nprint(cfg.log.KEY)",
    "try:\n    print(cfg.log.KEY)\nexcept AttributeError:\n    pass",
    "cfg.log.KEY = 1\nprint(cfg.log.KEY)",
    "cfg.log.update(more())\nprint(cfg.log.KEY)",
    "if is_slurm():\n    print(cfg.log.KEY)",
    "if is_old():\n    cfg = upgrade()\nprint(cfg.log.KEY)",
    "cfg = something_else()\nprint(cfg.log.KEY)",
]


def test_the_tests_around_a_read_are_worked_out_from_the_config(project):
    files = {}
    for number, body in enumerate(REACHED + NOT_REACHED):
        files[f"r{number:02}/train.py"] = hydra_script(body.replace("KEY", f"key{number}"))
        files[f"r{number:02}/conf/run.yaml"] = "log: {mode: a, remote: false, mirrors_remote: '${.remote}'}"
    found = summary(project.audit(files, *SELECT))
    assert [(rule, path, confidence) for rule, path, _, confidence in found] == [
        ("config-undeclared-read", f"r{number:02}/train.py", "certain") for number in range(len(REACHED))
    ]


def test_hydra_defaults_supply_keys_and_a_sibling_is_judged_by_its_likeness(project):
    files = {
        "train.py": hydra_script("print(cfg.model.width)"),
        "conf/run.yaml": "defaults:\n  - model: small\nseed: 1\nsteps: 2",
        "conf/model/small.yaml": "width: 1",
        "conf/alike.yaml": "seed: 1\nsteps: 2\nmodel:\n  depth: 2",
        "conf/other.yaml": "model:\n  depth: 2",
    }
    assert summary(project.audit(files, *SELECT)) == [
        ("config-missing-key", "conf/alike.yaml", 3, "certain"),
        ("config-missing-key", "conf/other.yaml", 1, "suspected"),
    ]


def test_a_new_optional_key_that_a_config_only_talks_of_is_fine(project):
    before = {"train.py": hydra_script("print(cfg.seed)"), "conf/run.yaml": "seed: 1"}
    after = {"train.py": hydra_script("print(cfg.get('dropout'))"), "conf/run.yaml": "seed: 1  # also seeds dropout"}
    assert project.review(before, after, *SELECT).findings == []


def test_a_key_removed_from_another_recipe_changes_nothing_here(project):
    before = {
        "a/train.py": hydra_script("print(cfg.get('dropout', 0))"),
        "a/conf/run.yaml": "seed: 1",
        "a/Dockerfile": "",
        "b/run.yaml": "model:\n  dropout: 0.1\n",
    }
    assert project.review(before, {"b/run.yaml": "model: {}\n"}, *SELECT).findings == []


def test_a_worker_that_no_entry_point_reaches_is_matched_by_its_keys(project):
    worker = """
        class Worker:
            def step(self):
                return self.cfg["steps"], self.cfg["decay"], self.cfg.get("empty_cache_every")
    """
    full = f"{CONFIG}  decay: 1\n  clear_cache_every: 2\n"
    files = {**PLAIN, "worker.py": worker, **{f"conf/{name}.yaml": full for name in "abc"}}
    outcome = project.audit(
        files, "--select", "config-missing-key,config-undeclared-read,config-value", "--profile", "assertive"
    )
    assert summary(outcome) == [
        ("config-missing-key", "conf/main.yaml", 3, "suspected"),
        ("config-undeclared-read", "worker.py", 3, "certain"),
    ]


def test_removing_the_last_setting_of_a_key_that_is_still_read(project):
    before = {"train.py": hydra_script("print(cfg.get('dropout', 0))"), "conf/run.yaml": "seed: 1\ndropout: 0.1"}
    (finding,) = project.review(before, {"conf/run.yaml": "seed: 1\n"}, *SELECT).findings
    assert (finding["rule"], finding["path"], finding["cause"]["path"]) == (
        "config-undeclared-read",
        "train.py",
        "conf/run.yaml",
    )


@pytest.mark.parametrize(
    "config", ["a: [", "- 1", "", "a: 1\n---\nb: 2", "defaults: [run]", "&a {b: *a}", "a: !custom {}"]
)
def test_a_config_that_cannot_be_composed_lacks_nothing(project, config):
    files = {"train.py": hydra_script("print(cfg.a.b)"), "conf/run.yaml": config}
    assert project.audit(files, "--select", "config-missing-key,config-unknown-key,config-target").findings == []


def test_an_entry_point_that_is_gone_is_listed(project):
    files = {**PLAIN, "reviewer.toml": '[recipes.entry-points]\n"gone.py" = ["conf/"]'}
    assert ["gone.py" in item["reason"] for item in project.audit(files, *SELECT).report["skipped"]] == [True]


def test_a_target_that_something_unseen_may_supply_does_not_block(project):
    files = {
        ".gitignore": "lab/built.py",
        "lab/__init__.py": "",
        "lab/actors.py": "import ray\n@ray.remote\nclass Worker: ...",
        "shared/parts/audio/__init__.py": "",
        "models/__init__.py": "",
        "vision/models/__init__.py": "class ViT: ...",
        "run.yaml": """
            a: {_target_: lab.built.Net}
            b: {_target_: lab._C.Norm}
            c: {_target_: lab.actors.Worker.spawn}
            d: {_target_: shared.parts.text.Net}
            e: {_target_: models.ViT}
            f: {_target_: lab.actors.Worker.remote}
        """,
    }
    outcome = project.audit(files, *SELECT)
    assert [(item["line"], item["severity"]) for item in outcome.findings] == [(n, "warning") for n in range(1, 6)]
    assert outcome.status == 0


def test_a_section_that_code_adds_to_must_be_there_first(project):
    script = hydra_script("cfg.model.update(cfg.extra); print(cfg.seed, cfg.model)")
    whole = "seed: 1\nextra: {}\nmodel: {width: 2}\n"
    before = {"train.py": script, "conf/run.yaml": whole, "conf/other.yaml": whole}
    findings = project.review(before, {"conf/run.yaml": "seed: 1\nextra: {}\n"}, *SELECT).findings
    assert [(one["rule"], one["path"]) for one in findings] == [("config-missing-key", "conf/run.yaml")]


def test_a_page_that_still_shows_a_removed_key_does_not_excuse_its_read(project):
    before = {
        "train.py": hydra_script("print(cfg.trainer.steps)"),
        "worker.py": "def save(cfg):\n    return cfg.trainer.steps, cfg.trainer.seed, cfg.trainer.keep_last\n",
        "conf/run.yaml": "trainer:\n  steps: 1\n  seed: 2\n  keep_last: 3\n",
        "README.md": "Set `keep_last: 3` to save space.\n",
    }
    findings = project.review(before, {"conf/run.yaml": "trainer:\n  steps: 1\n  seed: 2\n"}, *SELECT).findings
    assert ("config-undeclared-read", "worker.py") in [(one["rule"], one["path"]) for one in findings]
