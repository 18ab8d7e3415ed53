"""The shortcuts that make the rules quick change no answer."""

from random import Random

import pytest

from reviewer.configs.redundancy import _deletable, _without, redundant_keys
from reviewer.syntax.yaml_nodes import same
from tests.configs.checking import Checked
from tests.configs.composing import composer_of
from tests.configs.random_trees import hydra_tree, path_tree


def every_run(composer):
    runs = list(composer.inheriting)
    seen = {(run.path, run.files, run.plan) for run in runs}
    for run in runs:
        for swap in composer.swaps(run):
            if (key := (swap.path, swap.files, swap.plan)) not in seen:
                seen.add(key)
                runs.append(swap)
    return [run for run in runs if run.is_whole]


def without_copies(body, keys):
    return _without(_without(body, ("merged", "b")) if keys == ("shared", "b") else body, keys)


def is_unchanged(composer, run, path, body):
    return same(composer.compose(run), composer.merged_with(run, {path: body}).config)


@pytest.mark.parametrize(("make", "seed"), [*((path_tree, n) for n in range(30)), *((hydra_tree, n) for n in range(6))])
def test_the_keys_found_are_those_that_trying_every_run_finds(make, seed, analyser):
    composer = composer_of(make(Random(seed)), analyser)
    runs = every_run(composer)
    for path in (run.path for run in composer.inheriting):
        body, including = composer.files[path].body, [run for run in runs if path in run.files]
        expected = {
            keys
            for keys, node in _deletable(body)
            if including and not node.is_missing
            if not (keys == ("shared", "a") and same(node, body.at(("merged", "a"))))
            if all(is_unchanged(composer, run, path, without_copies(body, keys)) for run in including)
        }
        assert {item.keys for item in redundant_keys(composer, path) if item.how != "merged"} == expected, path


@pytest.mark.parametrize("rule", ["redundant-override", "broken-interpolation"])
@pytest.mark.parametrize("seed", range(8))
def test_a_review_is_the_difference_of_two_audits(rule, seed, analyser):
    random = Random(seed)
    files = (path_tree if seed % 4 else hydra_tree)(random)
    path = random.choice(list(files))
    edit = {path: files[path].replace("a: 1\n", "a: true\n").replace("1.0", "1").replace("shared:", "renamed:")}

    def identities(*trees):
        places = (item.location for item in Checked(rule, analyser, *trees).occurrences)
        return {(place.path, place.symbol, place.subject) for place in places}

    assert identities(files, edit) == identities(files | edit) - identities(files)


def test_sections_that_copy_each_other_do_not_double_for_ever(analyser):
    base = "s0: {k: 1}\n" + "".join(f"s{n}: {{a: '${{s{n - 1}}}', b: '${{s{n - 1}}}'}}\n" for n in range(1, 40))
    run = "defaults: base.yaml\n" + "".join(f"s{n}: {{a: {{}}, b: {{}}}}\n" for n in range(1, 40))
    composer = composer_of({"base.yaml": base, "run.yaml": run}, analyser)
    assert composer.compose(composer.run("run.yaml")).at(("s2", "a", "b", "k")).text == "1"


def test_groups_that_cannot_bear_on_a_key_are_not_combined_with_the_others(analyser):
    groups, experiments = "abcdef", [f"conf/experiment/e{number}.yaml" for number in range(10)]
    options = [f"conf/{group}/o{number}.yaml" for group in groups for number in range(1, 10)]
    files = {f"conf/{group}/o0.yaml": "k: 1" for group in groups} | dict.fromkeys(options, "defaults: [o0]\nk: 1")
    files |= dict.fromkeys(experiments, "# @package _global_\ndefaults: [override /a: o1]\nseed: 1")
    entries = ", ".join(f"{group}: o0" for group in groups)
    files["conf/train.yaml"] = f"defaults: [_self_, {entries}, experiment: null]\nseed: 1"
    composer = composer_of(files, analyser)
    assert all(redundant_keys(composer, path) for path in (*experiments, *options))
    assert len(composer._runs) < 6 * len(files)
