import pytest

from reviewer.configs.comparison import Comparison
from reviewer.configs.effects import config_effects
from reviewer.engine.review import Job, Review
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.schema import Settings
from tests.configs.recipes import PROJECT, TRAIN

RECIPES = {
    "base.yaml": "lr: 0.1\nmin_lr: ${lr}\nsteps: 10\n",
    "a.yaml": "defaults: base.yaml\nsteps: 10\n",
    "b.yaml": "defaults: base.yaml\nlr: 0.5\n",
}


def change_of(before, after, analyser):
    base = Snapshot.of({path: text.encode() for path, text in before.items()})
    head = base.overlay({path: text and text.encode() for path, text in after.items()})
    return Review(Job(head, base, base, Settings(), []), analyser).change


def test_an_edit_to_a_parent_names_the_runs_that_get_it(analyser):
    change = change_of(RECIPES, {"base.yaml": "lr: 0.2\nmin_lr: ${lr}\nsteps: 10\n"}, analyser)
    (notice,) = config_effects(change)
    assert (notice.kind, notice.text, notice.path, notice.line) == (
        "config",
        "This changes `lr` for 2 runs.",
        "base.yaml",
        1,
    )
    assert notice.details == ("`lr` goes from `0.1` to `0.2` in `base.yaml` and `a.yaml`. It feeds `min_lr`.",)


def test_an_edit_that_changes_nothing_says_so(analyser):
    (notice,) = config_effects(change_of(RECIPES, {"a.yaml": "defaults: base.yaml\n"}, analyser))
    assert notice.text == "This edit changes no composed value (1 run compared)."


def test_a_deleted_override_uncovers_the_parents_value(analyser):
    (item,) = Comparison(change_of(RECIPES, {"b.yaml": "defaults: base.yaml\n"}, analyser)).changes
    assert (item.key, item.old, item.new, item.runs, item.path) == ("lr", "0.5", "0.1", ("b.yaml",), "b.yaml")


def test_an_option_is_compared_in_the_runs_that_choose_it(analyser):
    files = {
        "conf/train.yaml": "defaults:\n  - model: s\n",
        "conf/model/s.yaml": "n: 1\n",
        "conf/model/l.yaml": "n: 2\n",
    }
    (item,) = Comparison(change_of(files, {"conf/model/l.yaml": "n: 2\nwide: true\n"}, analyser)).changes
    assert (item.key, item.old, item.new, item.runs) == ("model.wide", None, "true", ("conf/train.yaml model=l",))


def test_each_variant_is_a_run(analyser):
    jobs = "n: {}\nproducts:\n  - name: a\n  - name: b\n    n: 9\n"
    (item,) = Comparison(change_of({"jobs.yaml": jobs.format(1)}, {"jobs.yaml": jobs.format(2)}, analyser)).changes
    assert item.runs == ("jobs.yaml products[0]",)


def test_an_edit_is_not_called_harmless_when_it_cannot_be_composed(analyser):
    for broken in ("defaults: gone.yaml\n", "defaults: base.yaml\n  a: b: c\n"):
        (notice,) = config_effects(change_of(RECIPES, {"a.yaml": broken}, analyser))
        assert notice.text.startswith("What this edit changes is not known")


def test_files_that_stand_alone_and_new_files_get_no_notice(analyser):
    after = {"ci.yml": "a: 2\n", "c.yaml": "defaults: base.yaml\nlr: 3\n"}
    assert not list(config_effects(change_of(RECIPES | {"ci.yml": "a: 1\n"}, after, analyser)))


MODELS = {"conf/model/s.yaml": "n: 1\n", "conf/model/l.yaml": "n: 2\n"}
PINNED = {"conf/train.yaml": "defaults: [model: s, _self_]\nlr: 1\nmodel: {n: 1}\n"}


@pytest.mark.parametrize("edited", ["[model: s, _self_]\nlr: 1", "[_self_, model: s]\nlr: 1\nmodel: {n: 1}"])
def test_an_edit_that_shows_only_under_another_option_is_not_called_harmless(edited, analyser):
    (notice,) = config_effects(change_of(MODELS | PINNED, {"conf/train.yaml": f"defaults: {edited}"}, analyser))
    assert notice.details == ("`model.n` goes from `1` to `2` in `conf/train.yaml model=l`.",)


def test_other_options_are_named_only_for_what_the_default_run_hides(analyser):
    change = change_of(MODELS | PINNED, {"conf/train.yaml": "defaults: [model: s, _self_]\nlr: 2"}, analyser)
    runs = {item.key: item.runs for item in Comparison(change).changes}
    assert runs == {"lr": ("conf/train.yaml",), "model.n": ("conf/train.yaml model=l",)}


def test_an_edited_option_does_not_add_to_the_runs_of_another_edit(analyser):
    edits = {"conf/train.yaml": PINNED["conf/train.yaml"].replace("lr: 1", "lr: 2"), "conf/model/l.yaml": "n: 2\nk: 1"}
    runs = {item.key: item.runs for item in Comparison(change_of(MODELS | PINNED, edits, analyser)).changes}
    assert runs == {"lr": ("conf/train.yaml",), "model.k": ("conf/train.yaml model=l",)}


def test_a_config_that_becomes_a_link_gets_no_notice(project):
    base = project.commit(RECIPES)
    (project.root / "a.yaml").unlink()
    (project.root / "a.yaml").symlink_to("gone.yaml")
    project.commit()
    outcome = project.run("diff", "--base", base, "--select", "redundant-override")
    assert (outcome.status, "composed value" in outcome.out) == (0, False)


def default_notices(analyser, path, old, new, files=PROJECT):
    return list(config_effects(change_of(files, {path: files[path].replace(old, new)}, analyser)))


def test_a_changed_default_names_the_configs_that_inherit_it_even_with_no_such_section(analyser):
    (notice,) = default_notices(analyser, "train.py", "0.1", "0.2")
    assert (notice.path, notice.line) == ("train.py", 10)
    assert notice.text == "The default of `lr` goes from `0.1` to `0.2`, which changes 2 runs."
    assert notice.details == (
        "It is inherited by `conf/a.yaml` and `conf/c.yaml`.",
        "It is overridden in `conf/b.yaml`.",
    )


def test_a_section_that_is_built_with_arguments_is_not_said_to_inherit(analyser):
    files = PROJECT | {"train.py": TRAIN.replace("default_factory=Optimizer", "default_factory=lambda: Optimizer(1.0)")}
    (notice,) = default_notices(analyser, "train.py", "0.1", "0.2", files)
    assert notice.details[0] == "It is inherited by `conf/c.yaml`."


def test_a_changed_default_of_a_flag_names_the_commands_that_inherit_it(analyser):
    (notice,) = default_notices(analyser, "score.py", "default=8", "default=16")
    assert notice.details == ("It is inherited by `score.sh:1`.", "It is overridden in `score.sh:2`.")


def test_a_changed_default_of_a_target_that_every_run_sets(analyser):
    files = {"lib/__init__.py": "def build(width=1): ...\n", "a.yaml": "model:\n  _target_: lib.build\n  width: 3\n"}
    (notice,) = default_notices(analyser, "lib/__init__.py", "=1", "=2", files)
    assert notice.text == "The default of `width` goes from `1` to `2`, and no run inherits it."


def test_a_default_that_is_only_respelt_or_that_no_run_can_set_gets_no_notice(analyser):
    assert not default_notices(analyser, "train.py", "0.1", "1e-1")
    assert not default_notices(analyser, "lib.py", "=1", "=2", PROJECT | {"lib.py": "def build(width=1): ...\n"})


def test_a_changed_default_of_a_class_names_the_commands_that_lay_overrides_over_it(analyser):
    program = (
        "from dataclasses import dataclass\nfrom omegaconf import OmegaConf\n@dataclass\nclass Job:\n  steps: int = 1\n"
        "OmegaConf.merge(OmegaConf.structured(Job), OmegaConf.from_cli())\n"
    )
    files = {"job.py": program, "run.sh": "python job.py\npython job.py steps=5"}
    (notice,) = default_notices(analyser, "job.py", "= 1", "= 2", files)
    assert notice.details == ("It is inherited by `run.sh:1`.", "It is overridden in `run.sh:2`.")
