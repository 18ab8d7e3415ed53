from functools import partial

import pytest

from tests.configs.checking import Checked
from tests.configs.composing import by_omegaconf, write
from tests.rules.marked import found


@pytest.fixture
def check(analyser):
    return partial(Checked, "redundant-override", analyser)


BASE = {"base.yaml": "lr: 1e-4\nsteps: 1\noptim:\n  name: adam  # the usual\n  betas: [1, 2]\n  extra: {}\nseed: ???\n"}
MODELS = {"conf/model/s.yaml": "n: 1\nact: relu\n", "conf/model/l.yaml": "n: 2\nact: relu\n"}


def child(text):
    return BASE | {"run.yaml": f"defaults: base.yaml\n{text}"}


def test_one_finding_a_file_with_the_repeated_line_as_proof(check):
    (finding,) = check(child("lr: 0.0001\noptim:\n  extra: {}\n  betas:\n    - 1\n    - 2\n")).findings
    proofs = [(item.location.line, item.evidence[0].path, item.evidence[0].line) for item in finding.occurrences]
    assert proofs == [(2, "base.yaml", 1), (4, "base.yaml", 6), (5, "base.yaml", 5)]
    assert finding.fix.safe


def repeating(count):
    keys = "".join(f"key{number}: 1\n" for number in range(count))
    return {"base.yaml": keys, "run.yaml": f"defaults: base.yaml\n{keys}"}


@pytest.mark.parametrize(
    ("files", "before", "level"),
    [
        (repeating(5), None, "note"),
        (repeating(1), {}, "warning"),
        (repeating(1) | {"reviewer.toml": '[rules]\nredundant-override = "error"'}, None, "error"),
        ({"conf/base.yaml": "lr: 0.1", "conf/run.yaml": "defaults:\n  - _self_\n  - base\nlr: 0.5"}, None, "warning"),
    ],
)
def test_old_repeats_are_taken_for_pins(files, before, level):
    assert {one.severity for one in found("redundant-override", files, before)} == {level}


@pytest.mark.parametrize(
    "text",
    [
        "steps: 1.0",
        "steps: true",
        "steps: '1'",
        "seed: ???",
        "steps: ???",
        "optim: {betas: [1]}",
        "optim: null",
        "new: {}",
        "optim:\n  _override_: true\n  name: adam",
        "optim:\n  _delete_: true\n  name: adam",
        "optim:\n  _inherited_: false\n  name: adam",
        "steps: 5\nsteps: 1",
        "optim: {name: sgd}\noptim: {name: adam}",
        "steps: &n 1\nwarmup: *n",
        "optim: &o\n  name: adam\nother: *o",
    ],
)
def test_keys_that_matter_are_left_alone(check, text):
    assert not check(child(text)).findings


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("optim:\n  # tuned\n  name: adam  # the usual\n  extra: {}\nsteps: 2\n", "  # tuned\nsteps: 2\n"),
        ("optim:\n  betas:\n  - 1\n  # second\n  - 2\n  name: sgd\n", "optim:\n  # second\n  name: sgd\n"),
        ("optim: {name: adam, extra: {}}\nsteps: 2\n", "steps: 2\n"),
        ("optim:  # see the paper\n  name: adam\n  extra: {}\n", "optim:  # see the paper\n  extra: {}\n"),
    ],
)
def test_the_fix_prunes_emptied_sections_and_keeps_comments(check, text, left):
    assert check(child(text)).fixed() == {"run.yaml": f"defaults: base.yaml\n{left}"}


def test_the_fix_keeps_line_endings_and_the_byte_order_mark(check):
    files = BASE | {"run.yaml": "\ufeffdefaults: base.yaml\r\nsteps: 1\r\nlr: 1\r\n".encode()}
    assert check(files).fixed() == {"run.yaml": "\ufeffdefaults: base.yaml\r\nlr: 1\r\n"}


def test_a_key_that_shares_its_line_has_no_fix(check):
    checked = check(child("optim: {name: adam, eps: 1}\n"))
    assert (checked.places, checked.fixed()) == (["run.yaml:2"], {})


def test_a_fix_that_fails_recomposition_is_withheld(check):
    checked = check(child("note: |\n  text\noptim:\n  # this would join the text\n  name: adam\n"))
    assert (checked.places, checked.fixed()) == (["run.yaml:6"], {})


@pytest.mark.parametrize("text", ["steps: 1  # the paper's value\n", "# Pinned on purpose.\nsteps: 1\n"])
def test_an_explained_repeat_is_a_note(check, text):
    assert [(item.severity, item.fix) for item in check(child(text)).findings] == [("note", None)]


def test_a_waived_key_survives_its_siblings_fix(check):
    waived = "optim:\n  name: adam  # reviewer: ignore[redundant-override] wanted\n"
    assert check(child(f"{waived}  extra: {{}}\n")).fixed() == {"run.yaml": f"defaults: base.yaml\n{waived}"}


def test_null_inside_a_section_is_not_the_null_that_it_replaces(check):
    assert not check({"a.yaml": "s: null", "b.yaml": "defaults: a.yaml\ns:\n  k: null"}).findings


def test_later_parents_win(check):
    files = {"a.yaml": "x: 1\ny: 1", "b.yaml": "x: 2", "run.yaml": "defaults: [a.yaml, b.yaml]\nx: 1\ny: 1"}
    assert check(files).places == ["run.yaml:3"]


def test_a_key_that_an_includer_needs_is_kept(check):
    files = {"a.yaml": "s: {x: 1}", "b.yaml": "defaults: [a]\ns: {x: 1}", "between.yaml": "s: {x: 2}"}
    assert check(files).places == ["b.yaml:2"]
    assert not check(files | {"top.yaml": "defaults: [a, between, b]"}).findings


def test_a_key_that_never_takes_effect_says_so(check):
    (finding,) = check({"base.yaml": "lr: 1", "run.yaml": "defaults:\n  - _self_\n  - base\nlr: 2"}).findings
    assert finding.message.startswith("`lr` never takes effect")
    assert (finding.evidence[0].path, finding.fix.safe) == ("base.yaml", False)


@pytest.mark.parametrize(("order", "safe"), [("base, _self_", True), ("_self_, base", False)])
def test_a_fix_that_reorders_a_section_is_unsafe(check, order, safe):
    files = {"base.yaml": "steps: {crop: 1, flip: 1}", "run.yaml": f"defaults: [{order}]\nsteps:\n  flip: 1"}
    assert [finding.fix.safe for finding in check(files).findings] == [safe]


@pytest.mark.parametrize("option", ["s", "???"])
def test_only_what_every_option_gives_is_redundant(check, option):
    train = f"defaults:\n  - model: {option}\n  - _self_\nmodel:\n  n: 1\n  act: relu"
    assert check(MODELS | {"conf/train.yaml": train}).places == ["conf/train.yaml:6"]


def test_options_in_subfolders_are_rivals_when_the_choice_reaches_into_one(check):
    files = {"conf/model/gpt/s.yaml": "n: 1\nact: relu", "conf/model/bert/l.yaml": "n: 2\nact: relu"}
    train = "defaults:\n  - model: gpt/s\n  - _self_\nmodel:\n  n: 1\n  act: relu"
    assert check(files | {"conf/train.yaml": train}).places == ["conf/train.yaml:6"]


@pytest.mark.parametrize(("code", "places"), [("app/main.py", []), ("other/main.py", ["app/conf/train.yaml:3"])])
def test_an_option_that_the_program_stores_is_a_rival(check, code, places):
    files = {
        code: 'from hydra.core.config_store import ConfigStore\nConfigStore.instance().store("l", Large, "model")',
        "app/conf/model/s.yaml": "n: 1",
        "app/conf/train.yaml": "defaults: [model: s, _self_]\nmodel:\n  n: 1",
    }
    assert check(files).places == places


def test_an_anchor_that_nothing_refers_to_shelters_no_key(check):
    checked = check(child("steps: &n 1\noptim: &o\n  name: adam\n  eps: 1\n"))
    assert checked.fixed() == {"run.yaml": "defaults: base.yaml\noptim: &o\n  eps: 1\n"}


def test_a_parent_in_another_language_means_skipped(check):
    checked = check(BASE | {"more.py": "steps = 2", "run.yaml": "_base_: [base.yaml, more.py]\nsteps: 1"})
    assert not checked.findings
    assert "not a YAML file" in checked.skipped["run.yaml"]


def test_options_are_tried_in_combination(check):
    files = {f"conf/{group}/off.yaml": "# @package _global_\nother: 1" for group in "ab"}
    files |= {f"conf/{group}/on.yaml": "# @package _global_\nx: 2" for group in "ab"}
    train = "defaults:\n  - _self_\n  - a: 'on'\n  - b: 'on'\nx: 1"
    assert not check(files | {"conf/train.yaml": train}).findings


@pytest.mark.parametrize("slot", ["\n  - experiment: null", ""])
def test_an_experiment_is_judged_in_the_config_that_takes_it(check, slot):
    experiment = "# @package _global_\ndefaults:\n  - override /model: l\nseed: 1\nmodel:\n  n: 2"
    files = MODELS | {"conf/train.yaml": f"defaults:\n  - _self_\n  - model: s{slot}\nseed: 1"}
    assert check(files | {"conf/experiment/e.yaml": experiment}).places == ["conf/experiment/e.yaml:4"]


def test_variants_are_laid_shallowly_over_the_top_level(check):
    jobs = "defaults: base.yaml\nproducts:\n  - lr: 1e-4\n    steps: 1\n    optim:\n      name: adam\n"
    checked = check(BASE | {"jobs.yaml": jobs})
    assert checked.places == ["jobs.yaml:3", "jobs.yaml:4"]
    assert checked.fixed() == {"jobs.yaml": jobs.replace("    steps: 1\n", "")}


def test_a_key_that_repeats_a_merge(check):
    checked = check({"x.yml": "a: &a\n  k: 1\n  m: 1\nb:\n  - <<: *a\n    k: 1\n    m: 2\n"})
    assert checked.fixed() == {"x.yml": "a: &a\n  k: 1\n  m: 1\nb:\n  - <<: *a\n    m: 2\n"}


def test_the_keys_for_parents_and_variants_are_settings(check):
    files = BASE | {
        "run.yaml": "inherit: base.yaml\nsteps: 1\njobs:\n  - lr: 1e-4",
        "b.yml": "_base_: base.yaml\nsteps: 1",
    }
    assert check(files).places == ["b.yml:2"]
    settings = {"reviewer.toml": '[configs]\nparent-keys = ["inherit"]\nvariant-keys = ["jobs"]'}
    assert check(files | settings).places == ["run.yaml:2", "run.yaml:4"]


def test_defaults_in_a_workflow_is_something_else(check):
    checked = check({".github/workflows/ci.yml": "on: push\ndefaults:\n  run:\n    shell: bash"})
    assert not (checked.findings or checked.skipped)


@pytest.mark.parametrize("parent", ["gone.yaml", "../../outside.yaml", "run.yaml", "two.yaml"])
def test_a_parent_that_does_not_resolve_means_skipped(check, parent):
    checked = check(BASE | {"two.yaml": "a: 1\n---\nb: 1", "run.yaml": f"defaults: [./base.yaml, {parent}]\nsteps: 1"})
    assert not checked.findings
    assert "does not resolve" in checked.skipped["run.yaml"]


def test_parents_that_multiply_are_skipped(check):
    files = {f"c{n}.yaml": f"defaults: [c{n + 1}.yaml, c{n + 1}.yaml]" for n in range(14)} | {"c14.yaml": "a: 1"}
    assert "too many ancestors" in check(files).skipped["c0.yaml"]


def test_a_changed_parent_rechecks_its_descendants(check):
    files = child("steps: 2\nlr: 1e-4\n") | {"sub/deep.yaml": "defaults: ../run.yaml\noptim:\n  name: sgd"}
    edited = BASE["base.yaml"].replace("adam  # the usual", "sgd")
    (finding,) = check(files, {"base.yaml": edited}).findings
    assert (finding.location.path, finding.also) == ("sub/deep.yaml", ())
    assert (finding.cause.path, finding.cause.line) == ("base.yaml", 4)


def test_deleting_an_option_can_make_a_key_redundant(check):
    files = MODELS | {"conf/train.yaml": "defaults:\n  - model: s\n  - _self_\nmodel:\n  n: 1"}
    assert check(files, {"conf/model/l.yaml": None}).places == ["conf/train.yaml:5"]


def test_a_new_child_does_not_make_its_parents_debt_new(check):
    assert not check(child("steps: 1"), {"new.yaml": "defaults: run.yaml\nsteps: 5"}).findings


@pytest.mark.parametrize("line", ["extends: ./base", "defaults: ./base", "_base_: [./base]"])
def test_a_relative_parent_needs_no_suffix(check, line):
    assert check(BASE | {"run.yaml": f"{line}\nsteps: 1"}).places == ["run.yaml:2"]


@pytest.mark.parametrize("first", ["_base_: base.yaml", "defaults: [base, _self_]"])
def test_parents_under_two_keys_mean_skipped(check, first):
    checked = check(BASE | {"long.yaml": "steps: 9", "run.yaml": f"{first}\nextends: long.yaml\nsteps: 1"})
    assert (checked.places, "under both" in checked.skipped["run.yaml"]) == ([], True)


def test_a_key_beside_an_included_file_may_hide_one_of_its_keys(check):
    assert check(child("<<: !include long.yaml\nsteps: 1")).places == []


STORES = (
    "from hydra.core.config_store import ConfigStore\nConfigStore.instance().store(group='model', name='x', node=X)"
)
VARIANTS = {"jobs.yaml": "n: 1\nproducts:\n  - name: a\n    n: 1", "big.yaml": "defaults: jobs.yaml\nn: 2"}
SEARCHING = {
    "shared/base.yaml": "n: 1",
    "shared/small.yaml": "defaults: [base, optional extra: big, _self_]\nn: 1",
    "app/extra/big.yaml": "# @package _global_\nn: 2",
    "app/run.yaml": "defaults: [small, _self_]\nhydra: {searchpath: ['file://shared']}",
}


@pytest.mark.parametrize(
    ("files", "edits", "place"),
    [
        (VARIANTS, {"big.yaml": "defaults: jobs.yaml\nm: 2"}, "jobs.yaml:4"),
        (VARIANTS, {"big.yaml": "n: 2"}, "jobs.yaml:4"),
        (VARIANTS, {"big.yaml": None}, "jobs.yaml:4"),
        (
            SEARCHING,
            {"app/extra/big.yaml": "# @package _global_\nm: 2"},
            "shared/small.yaml:2",
        ),
        (
            MODELS | {"conf/run.yaml": "defaults: [model: s, _self_]\nmodel: {act: relu}", "app.py": STORES},
            {"app.py": ""},
            "conf/run.yaml:2",
        ),
    ],
)
def test_a_review_finds_what_it_makes_redundant_in_an_untouched_file(check, files, edits, place):
    assert (check(files).places, check(files, edits).places) == ([], [place])


ANCHORED = "defaults: base.yaml\ntrain: &shared\n  size: 8\n  workers: 2\n"


@pytest.mark.parametrize("use", ["test: *shared\n", "test:\n  <<: *shared\n", "other:\n  <<: *shared\n  size: 3\n"])
def test_a_key_in_an_anchor_goes_if_every_place_that_takes_it_stays_the_same(check, use, tmp_path):
    files = {"base.yaml": "train:\n  size: 8\ntest:\n  size: 8\n", "run.yaml": ANCHORED + use}
    checked = check(files)
    assert checked.places == ["run.yaml:3"]
    write(tmp_path, files)
    before = by_omegaconf(tmp_path / "run.yaml")
    write(tmp_path, checked.fixed())
    assert by_omegaconf(tmp_path / "run.yaml") == before


@pytest.mark.parametrize(
    "use",
    [
        "other: *shared",
        "other:\n  <<: *shared",
        "test: [*shared]",
        "small: &small\n  size: 1\ntest:\n  <<: [*shared, *small]",
        "test: &again\n  <<: *shared\nother:\n  <<: *again",
        "other:\n  <<: *shared\n  size: 8",
    ],
)
def test_a_key_in_an_anchor_stays_if_one_place_needs_it(check, use):
    files = {"base.yaml": "train:\n  size: 8\ntest:\n  size: 8\n", "run.yaml": ANCHORED + use}
    assert "run.yaml:3" not in check(files).places
