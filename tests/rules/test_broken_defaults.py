from contextlib import nullcontext
from functools import partial
from itertools import permutations

import pytest
from hydra.errors import ConfigCompositionException

from tests.configs.checking import Checked
from tests.configs.composing import by_hydra, write


@pytest.fixture
def check(analyser):
    return partial(Checked, "broken-defaults", analyser)


MODEL = {"conf/model/small.yaml": "n: 1"}
MAIN = 'import hydra\n\n@hydra.main(config_path="conf", config_name="train")\ndef main(cfg): ...\n'
STORE = "from hydra.core.config_store import ConfigStore\n\nConfigStore.instance().store({}, node=dict)\n"


def train(*entries, rest=""):
    return MODEL | {"conf/train.yaml": "defaults:\n" + "".join(f"  - {entry}\n" for entry in entries) + rest}


def test_a_missing_option_names_its_near_spelling(check):
    (finding,) = check(train("_self_", "model: smal")).findings
    assert (finding.severity, finding.suspected, finding.location.line) == ("error", False, 3)
    assert finding.evidence[-1].path == "conf/model/small.yaml"


def test_deleting_a_parent_breaks_children_outside_the_diff(check):
    files = {"base.yaml": "a: 1", "r/a.yaml": "defaults: ../base.yaml", "r/b.yaml": "defaults: ../base.yaml"}
    checked = check(files | {"r/c.yaml": "defaults: a.yaml"}, {"base.yaml": None})
    assert (len(checked.findings), checked.places) == (1, ["r/a.yaml:1", "r/b.yaml:1"])


def test_deleting_the_last_option_of_a_group_is_not_taken_for_a_plugin(check):
    assert check(train("model: small"), {"conf/model/small.yaml": None}).places == ["conf/train.yaml:2"]


@pytest.mark.parametrize("form", ["defaults: {}.yaml", "defaults: [{}, _self_]"])
def test_a_cycle_is_one_finding(check, form):
    checked = check({f"{name}.yaml": form.format(parent) for name, parent in ("ab", "bc", "ca", "da")})
    assert (len(checked.findings), checked.places) == (1, ["a.yaml:1", "b.yaml:1", "c.yaml:1"])


def test_an_experiments_faults_are_on_its_own_lines(check):
    experiments = {
        f"conf/experiment/{name}.yaml": f"# @package _global_\ndefaults:\n  - {entry}"
        for name, entry in {
            "gone": "override /model: gone",
            "again": "/model: big",
            "ok": "override /model: big",
        }.items()
    }
    checked = check(train("model: small", "experiment: null") | experiments | {"conf/model/big.yaml": "n: 2"})
    assert checked.places == ["conf/experiment/again.yaml:3", "conf/experiment/gone.yaml:3"]


@pytest.mark.parametrize(
    "files",
    [
        train("schema", "_self_") | {"app.py": STORE.format('name="schema"')},
        train("model: big") | {"app.py": STORE.format('group="model", name=name')},
        train("model: big", rest="hydra:\n  searchpath: [pkg://other.conf]"),
        train("model: big") | {"app.py": "from .store import cs\ncs.store(group='model', name='big', node=Big)"},
        train("secrets", "_self_") | {".gitignore": "conf/secrets.yaml"},
        {"conf/train.yaml": "extends: '@team/presets/base.yaml'"},
        train("cluster: slurm", "_self_"),
        {"conf/train.yaml": "defaults: ${oc.env:ROOT}/base.yaml"},
        {"conf/train.yaml": "defaults: conf/base.yaml", "conf/base.yaml": "a: 1"},
    ],
)
def test_a_parent_that_may_come_from_elsewhere_is_skipped(check, files):
    checked = check(files)
    assert (checked.places, list(checked.skipped)) == ([], ["conf/train.yaml"])


def test_renaming_a_stored_schema_breaks_the_config(check):
    files = train("schema", "_self_") | {"app.py": STORE.format('name="schema"')}
    assert check(files, {"app.py": STORE.format('name="other"')}).places == ["conf/train.yaml:2"]


@pytest.mark.parametrize(
    "files",
    [
        train("model: null", "optional local: default", "override hydra/launcher: submitit_slurm"),
        train("model: ???"),
        train("db: a", rest="hydra:\n  searchpath: [pkg://lib.conf]") | {"src/lib/conf/db/a.yaml": "a: 1"},
        MODEL | {"conf/recipes/deep/a.yaml": "defaults:\n  - /model: small\n  - _self_"},
        train() | {"app.py": MAIN, "conf/recipes/a.yaml": "defaults:\n  - /model/small.yaml"},
        {"_config.yml": "defaults:\n  - scope: {path: ''}\n    values: {layout: page}"},
    ],
)
def test_sound_defaults(check, files):
    checked = check(files)
    assert not (checked.findings or checked.skipped)


def test_a_list_with_no_sign_of_hydra_is_only_suspected(check):
    assert [item.suspected for item in check({"flags.yaml": "defaults: [fast]"}).findings] == [True]


def test_a_broken_fixture_is_a_note(check):
    assert [item.severity for item in check({"tests/a.yaml": "defaults: ./gone.yaml"}).findings] == ["note"]


def test_a_nested_override_shows_the_keys_that_it_fails_to_drop(check):
    run = "defaults: base.yaml\ndata:\n  _override_: true\n  n: 1\nenv:\n  math:\n    _override_: true\n"
    (finding,) = check({"base.yaml": "env:\n  math:\n    workers: 8", "run.yaml": run}).findings
    assert (finding.severity, finding.location.line, finding.evidence[0].line) == ("error", 7, 3)


@pytest.mark.parametrize("listed", ["[cpu, gpu]", "[name: a, name: b]"])
def test_hydra_elsewhere_in_the_repository_does_not_make_a_list_its_own(check, listed):
    findings = check(train("model: small") | {"app.py": MAIN, "deploy/pools.yaml": f"defaults: {listed}"}).findings
    assert {finding.suspected for finding in findings} == {True}


def test_an_option_in_a_subfolder_may_name_a_parent_in_its_group(check):
    files = {"conf/experiment/common.yaml": "a: 1", "conf/experiment/text/long.yaml": "defaults: [common, _self_]"}
    checked = check(train("experiment: null") | files | {"app.py": MAIN})
    assert (checked.places, list(checked.skipped)) == ([], ["conf/experiment/text/long.yaml"])


@pytest.mark.parametrize(
    "entries",
    [
        *permutations(["_self_", "model: small", "override hydra/job_logging: none"]),
        ["override hydra/job_logging: none", "base"],
    ],
)
def test_an_entry_after_an_override_is_refused_exactly_when_hydra_refuses_it(check, entries, tmp_path):
    write(tmp_path, files := train(*entries) | {"conf/base.yaml": "a: 1"})
    findings = check(files).findings
    with pytest.raises(ConfigCompositionException, match="at the end") if findings else nullcontext():
        by_hydra(tmp_path / "conf", "train")
    assert [finding.severity for finding in findings] in ([], ["error"])


def test_renaming_the_primary_config_is_an_error_at_the_entry_point(check):
    files = {"train.py": MAIN, "conf/train.yaml": "a: 1"}
    (finding,) = check(files, {"conf/train.yaml": None, "conf/training.yaml": "a: 1"}).findings
    assert (finding.severity, finding.location.path, finding.location.line) == ("error", "train.py", 3)


def test_a_primary_config_that_was_never_there_may_be_named_at_launch(check):
    assert [finding.severity for finding in check({"train.py": MAIN, "conf/a.yaml": "a: 1"}).findings] == ["warning"]


@pytest.mark.parametrize(
    "files",
    [
        {"store.py": STORE.format('name="train"')},
        {".gitignore": "conf/"},
        {"train.py": MAIN.replace('"conf"', '"pkg://library.conf"')},
        {"train.py": MAIN.replace('"train"', "NAME")},
    ],
)
def test_a_primary_config_may_come_from_elsewhere(check, files):
    assert not check({"train.py": MAIN} | files).findings


EXPERIMENTS = train("model: small", "_self_", "experiment: null", rest="trainer:\n  steps: 1") | {
    "train.py": MAIN,
    "conf/experiment/quick.yaml": "# @package _global_\ntrainer:\n  steps: 5",
    "conf/experiment/wide.yaml": "# @package _global_\nmodel:\n  n: 9",
}
LONG = "conf/experiment/long.yaml"


@pytest.mark.parametrize("top", ["", "# A long run.\n# @package _global_\n"])
def test_an_option_without_its_siblings_header_sets_nothing_until_it_is_fixed(check, top, tmp_path):
    files = EXPERIMENTS | {LONG: f"{top}trainer:\n  steps: 7\n"}
    checked = check(files)
    assert (checked.places, checked.findings[0].severity) == ([f"{LONG}:1"], "warning")
    for written, steps in ((files, "1"), (checked.fixed(), "7")):
        write(tmp_path, written)
        assert by_hydra(tmp_path / "conf", "train", [("experiment", "long")])["trainer"]["steps"] == steps


def test_an_appended_group_needs_the_header_too(check):
    files = EXPERIMENTS | {"conf/train.yaml": "trainer:\n  steps: 1", LONG: "trainer:\n  steps: 7"}
    assert check(files).places == [f"{LONG}:1"]


@pytest.mark.parametrize(
    "files",
    [
        {LONG: "name: long\nowner: me"},
        {LONG: "trainer:\n  steps: 7", "conf/experiment/wide.yaml": "# @package _global_\ndefaults:\n  - long"},
        {
            LONG: "trainer:\n  steps: 7",
            "other.py": MAIN.replace('"conf"', '"conf/experiment"').replace('"train"', '"long"'),
            "conf/train.yaml": "a: 1",
        },
    ],
    ids=["keys of its own", "included by a sibling", "a root"],
)
def test_an_option_may_do_without_the_header(check, files):
    assert not check(EXPERIMENTS | files).findings
