"""Our composition equals the real one, and still does once every fix is applied."""

from itertools import product
from random import Random

import pytest

from reviewer.configs.composer import Composer
from reviewer.engine.catalogue import built_in_rules
from reviewer.repo.edits import compatible, fixed_files
from tests.configs.composing import by_hydra, by_omegaconf, composer_of, tree_of, typed, write
from tests.configs.random_trees import hydra_tree, path_tree

SEEDS = range(6)


def fixes_for(tree):
    (rule,) = (rule for rule in built_in_rules() if rule.id == "redundant-override")
    fixes = [finding.fix for finding in rule.check(tree) if finding.fix]
    assert compatible(fixes) == fixes
    return fixes


@pytest.mark.parametrize("seed", SEEDS)
def test_hydra_trees(seed, tmp_path, analyser):
    random = Random(seed)
    tree = tree_of(files := hydra_tree(random), analyser)
    composer = tree.shared(Composer)
    starts = [composer.run("conf/train.yaml"), composer.run("conf/quick.yaml")]
    once = [swap for run in starts for swap in composer.swaps(run)]
    twice = [swap for run in once for swap in composer.swaps(run)]
    whole = [run for run in (*starts, *random.sample(once, 3), *random.sample(twice, 4)) if run.is_whole]
    assert whole
    for written in (files, fixed_files(tree.snapshot, fixes_for(tree))):
        write(tmp_path, written)
        for run in whole:
            real = by_hydra(tmp_path / "conf", run.path.removeprefix("conf/"), run.choices)
            assert typed(composer.compose(run).plain()) == real, run.name


@pytest.mark.parametrize("seed", range(4 * len(SEEDS)))
def test_path_trees(seed, tmp_path, analyser):
    random = Random(seed)
    tree = tree_of(files := path_tree(random), analyser)
    composer = tree.shared(Composer)
    fixes = fixes_for(tree)
    some = [fix for fix in fixes if random.random() < 0.5]
    for applied in ([], some, fixes):
        write(tmp_path, files | fixed_files(tree.snapshot, applied))
        for path in files:
            assert typed(composer.compose(composer.run(path)).plain()) == by_omegaconf(tmp_path / path), path


def test_the_random_trees_have_keys_to_fix(analyser):
    for make in (hydra_tree, path_tree):
        assert sum(len(fixes_for(tree_of(make(Random(seed)), analyser))) for seed in SEEDS) >= len(SEEDS)


OPTIONS = {"db/a.yaml": "v: a", "db/b.yaml": "v: b", "db/sub/c.yaml": "v: c", "mix/a_b.yaml": "v: ab"}


@pytest.mark.parametrize(
    ("files", "choices"),
    [
        ({"main.yaml": "defaults: [{mix: '${db}_${db@two}'}, {db: a}, {db@two: b}]"}, ()),
        ({"main.yaml": "defaults: [{db: a}, {db@two: a}]"}, (("db@two", "b"),)),
        ({"main.yaml": "defaults: [{db: [a, sub/c]}]"}, ()),
        ({"main.yaml": "defaults: [{db: sub/c}]"}, ()),
        ({"main.yaml": "defaults: [{db/sub: c}, db/a@_global_]"}, ()),
        ({"main.yaml": "defaults: [{db@_group_.inner: a}]"}, ()),
        ({"main.yaml": "# @package top\ndefaults: [{db: a}]\nk: 1"}, ()),
        (
            {"main.yaml": "defaults: [{db: h}]", "db/h.yaml": "# a comment ends the header\n# @package _global_\nv: 1"},
            (),
        ),
        ({"main.yaml": "defaults: [{db: h}]", "db/h.yaml": "\n#  @package  other.place\nv: 1"}, ()),
        ({"main.yaml": "defaults: [{db: list}, {mix: empty}]", "db/list.yaml": "[1, 2]", "mix/empty.yaml": ""}, ()),
        (
            {
                "main.yaml": "defaults: [left, right]",
                "left.yaml": "defaults: [base]\nk: 2\nsection: {k: 2}\nitems: [2]",
                "right.yaml": "defaults: [base, base@copy]",
                "base.yaml": "k: 1\nsection: {k: 1}\nitems: [1]",
            },
            (),
        ),
        ({"main.yaml": "defaults: [db/a.yaml, _self_]\ndb: {v: '???'}"}, ()),
        (
            {
                "main.yaml": "defaults: [{db: a}, _self_]\nk: 1",
                "exp/e.yaml": "# @package _global_\ndefaults: [{override /db: b}]\nk: 2",
            },
            (("+exp", "e"),),
        ),
    ],
)
def test_rarer_hydra_forms(files, choices, tmp_path, analyser):
    write(tmp_path, OPTIONS | files)
    composer = composer_of(OPTIONS | files, analyser)
    run = composer.run("main.yaml", choices)
    assert not run.problems
    assert typed(composer.compose(run).plain()) == by_hydra(tmp_path, "main", choices)


def test_a_file_search_path_is_followed(tmp_path, analyser, monkeypatch):
    files = {
        "app/conf/main.yaml": "defaults: [{db: a}, _self_]\nhydra:\n  searchpath: [file://shared]",
        "shared/db/a.yaml": "v: a",
    }
    write(tmp_path, files)
    monkeypatch.chdir(tmp_path)
    composer = composer_of(files, analyser)
    ours = composer.compose(composer.run("app/conf/main.yaml")).plain()
    del ours["hydra"]
    assert typed(ours) == by_hydra(tmp_path / "app/conf", "main") == {"db": {"v": "'a'"}}


def test_every_order_of_kinds_around_a_file_that_is_included_twice(tmp_path, analyser):
    names = ("first", "base", "last")
    lines = {name: [] for name in names}
    for shape, container in enumerate(("[N]", "{kN: N}")):
        for number, values in enumerate(product(("", "N", "null", "???", container), repeat=len(names))):
            for index, (name, value) in enumerate(zip(names, values, strict=True)):
                lines[name] += [f"k{shape}_{number}: {value.replace('N', str(index))}"] * bool(value)
    files = {
        f"{name}.yaml": "\n".join([*own, "nested:", *(f"  {line}" for line in own)]) for name, own in lines.items()
    }
    files["main.yaml"] = "defaults: [first, base, last, base]"
    write(tmp_path, files)
    composer = composer_of(files, analyser)
    assert typed(composer.compose(composer.run("main.yaml")).plain()) == by_hydra(tmp_path, "main")
