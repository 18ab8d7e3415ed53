import pytest

from tests.rules.marked import check

SELECT = ("--select", "launch-option,stale-reference")

PARSER = """
    import argparse

    parser = argparse.ArgumentParser()
    parser.add_argument("--warmup-steps", type=int)
    parser.add_argument("--precision", choices=["half", "full"])
    parser.add_argument("--fast", action="store_true")
    args = parser.parse_args()
    print(args.warmup_steps)
"""
HYDRA = {
    "tune.py": "import hydra\n\n@hydra.main(config_path='conf', config_name='train')\ndef main(cfg): ...",
    "conf/train.yaml": "defaults:\n  - model: small\n  - _self_\ntrainer:\n  log_samples: 4\n",
    "conf/model/small.yaml": "width: 64",
    "conf/model/large.yaml": "width: 512\nexperts: 2",
}
FIELDS = """
    from dataclasses import dataclass
    from transformers import HfArgumentParser, TrainingArguments

    @dataclass
    class Data:
        eval_path: str = ""

    HfArgumentParser((Data, TrainingArguments)).parse_args_into_dataclasses()
"""
SECTIONS = """
    from dataclasses import dataclass, field

    @dataclass
    class Placement:
        policy_nodes: int = 1
        critic_nodes: int = 1

    @dataclass
    class Job:
        placement: Placement = field(default_factory=Placement)
"""
TREE = {"train.py": PARSER, "hf.py": FIELDS, "job.py": SECTIONS, **HYDRA}

WRONG = {
    "python train.py --warmup-stepz 1": "error",
    "python train.py --precision hlaf": "error",
    "python train.py --warmup-steps --fast": "error",
    "python train.py --fast true": "error",
    "$PYTHON train.py --gone": "warning",
    "A=; test -f a && A=--lost; python train.py $A": "warning",
    "python tune.py model.experts=4": "error",
    "python tune.py model=lagre": "error",
    "python tune.py +trainer.log_samples=1": "error",
    "python tune.py --config-name trian": "error",
    "python tune.py --log_samples 1": "error",
    "python hf.py --eval_pth a": "warning",
    "python job.py placement.policy_nodes=1 placement.reward_nodes=1": "warning",
    "torchrun --nproc-per-nde 8 train.py": "warning",
    "bash other.sh --warmup-setps 1": "warning",
    "other-build --policyy-nodes 1": "warning",
}
RIGHT = [
    'torchrun --nnodes 2 train.py --warmup $N --precision "$P" "$@"',
    "python tune.py model.experts=4 model=large +a.b=1 a.b=2 ++c=1 hydra.run.dir=x -m",
    "python tune.py model=$SIZE model.experts=4",
    'if a; then M="model=large model.experts=4"; else M="model=small"; fi; python tune.py $M',
    "python hf.py --learning_rate 1 --eval-path a",
    "# python train.py --warmup-steps N",
    "# python tune.py model=model_name",
    "which crritic",
    "other-build --crritic_nodes 1",
]


def places(findings):
    return sorted((one["path"], one["line"]) for finding in findings for one in (finding, *finding["also"]))


def test_each_kind_of_misuse_has_its_level(project):
    findings = project.audit({**TREE, "run.sh": "\n".join([*WRONG, *RIGHT]), "other.sh": ""}, *SELECT).findings
    assert sorted((one["line"], one["severity"]) for one in findings) == list(enumerate(WRONG.values(), 1))


def test_a_page_gets_a_warning_and_a_script_that_cannot_be_parsed_nothing(project):
    command = "python train.py --precision hlaf"
    files = {**TREE, "README.md": f"```sh\n{command}\n```", "run.sh": f"{command}\nif then ("}
    (finding,) = project.audit(files, *SELECT).findings
    assert (places([finding]), finding["severity"]) == ([("README.md", 2)], "warning")
    assert finding["fix"]["edits"][0]["text"] == "python train.py --precision half\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "command"),
    [
        ("train.py", "warmup-steps", "ramp-steps", "python train.py --warmup-steps 1"),
        ("conf/train.yaml", "log_samples", "samples", "python tune.py trainer.log_samples=1"),
        ("hf.py", "eval_path", "val_file", "python hf.py --eval_path a"),
        ("job.py", "policy_nodes", "actor_nodes", "python job.py placement.policy_nodes=2"),
    ],
)
def test_a_rename_is_one_comment_with_one_fix(project, path, old, new, command):
    before = {**TREE, "a.sh": command, "Makefile": f"all:\n\t{command}", "README.md": f"Run `{command}`."}
    (finding,) = project.review(before, {path: TREE[path].replace(old, new)}, *SELECT).findings
    assert "leaves 2 scripts and 1 page with the old name" in finding["message"]
    assert finding["cause"]["path"] == path
    assert [command.replace(old, new) in edit["text"] for edit in finding["fix"]["edits"]] == [True] * 3


def test_a_new_required_flag_breaks_an_untouched_script(project):
    after = {"train.py": PARSER.replace('"--fast", action="store_true"', '"--data", required=True')}
    (finding,) = project.review({**TREE, "run.sh": 'python train.py\npython train.py "$@"'}, after, *SELECT).findings
    assert (places([finding]), finding["cause"]["path"]) == ([("run.sh", 1)], "train.py")


def test_a_renamed_flag_is_followed_into_prose_and_not_into_another_program(project):
    page = "Set `--eval_path` first.\n\n```sh\npython hf.py --eval_path a\nother-tool --eval_path a\n```"
    after = {"hf.py": FIELDS.replace("eval_path", "val_file")}
    findings = project.review({**TREE, "README.md": page}, after, *SELECT).findings
    assert (len(findings), places(findings)) == (1, [("README.md", 1), ("README.md", 4)])


@pytest.mark.parametrize(
    "loading",
    [
        "OmegaConf.merge(OmegaConf.structured(Job), OmegaConf.from_cli())",
        "Job.parse(sys.argv[1:])",
    ],
)
def test_overrides_are_held_to_the_class_that_they_are_laid_over(loading):
    program = f"""
        import sys
        from dataclasses import dataclass
        from typing import Literal
        from omegaconf import OmegaConf

        @dataclass
        class Job:
            steps: int = 1
            schedule: Literal["cosine", "linear"] = "linear"

            @classmethod
            def parse(cls, words):
                given = OmegaConf.from_cli(words)
                given.pop("epochs")
                return build(cls, given)

        {loading}
    """
    script = """
        python job.py steps=2 schedule=cosine epochs=1
        python job.py rounds=2  # <- warning
        python job.py schedule=cosnie  # <- warning
    """
    check("launch-option", {"job.py": program, "run.sh": script})


def test_a_rewritten_class_leaves_only_the_flags_that_no_library_takes():
    before = FIELDS.replace('eval_path: str = ""', "push_to_hub: bool = False\n        window: int = 8")
    script = "python hf.py --push_to_hub\npython hf.py --window 4  # <- warning"
    after = FIELDS.replace('eval_path: str = ""', 'notes: str = "none"\n        tags: tuple[str, ...] = ("a",)')
    files = {"hf.py": before, "run.sh": script, "pack.py": "def size(packer): return packer.window"}
    (finding,) = check("launch-option", {"hf.py": after}, files)
    assert finding.fix is None


@pytest.mark.parametrize(("value", "count"), [("org.example.build_id=1", 0), ("release.build_id=1", 1)])
def test_a_flag_s_dotted_value_is_a_setting_only_below_a_section_that_the_code_has(project, value, count):
    code = "URL = 'https://example.org'\ndef tag(config):\n    return config.release.buildid\n"
    after = {"make.sh": f"docker build --label {value} .\n"}
    assert len(project.review({"tag.py": code}, after, *SELECT).findings) == count


@pytest.mark.parametrize(("folder", "level"), [("archived_runs", "note"), ("archive_tools", "error")])
def test_a_script_that_was_archived_is_not_kept_up(project, folder, level):
    files = {"train.py": PARSER, f"{folder}/run.sh": "python train.py --precision double\n"}
    assert [one["severity"] for one in project.audit(files, *SELECT).findings] == [level]


def test_the_unknown_flags_of_one_command_and_their_other_places_are_one_comment(project):
    files = {
        "a.sh": "python train.py --gone 1 \\\n  --lost 2",
        "b.sh": "python train.py --lost 2 --old 3\npython train.py --other 1",
    }
    first, second = project.audit({"train.py": PARSER, **files}, *SELECT).findings
    assert places([first]) == [("a.sh", 1), ("a.sh", 2), ("b.sh", 1), ("b.sh", 1)]
    assert first["message"].endswith("has no flag `--gone`. It is also wrong about `--lost` and `--old`.")
    assert places([second]) == [("b.sh", 2)]
