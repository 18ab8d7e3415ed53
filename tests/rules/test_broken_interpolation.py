from functools import partial

import pytest

from tests.configs.checking import Checked


@pytest.fixture
def check(analyser):
    return partial(Checked, "broken-interpolation", analyser)


BASE = {"base.yaml": "optim:\n  lr: 1\n  betas: [1, 2]\nlater: ???\nunset: null\nalias: ${optim}\n"}


def child(text):
    return BASE | {"run.yaml": f"defaults: base.yaml\n{text}"}


@pytest.mark.parametrize(
    "value",
    [
        "${optim.rate}",
        "a/${steps}/b",
        "${mul:${optim.rate},2}",
        "${.lr}",
        "${optim.betas[2]}",
        "${alias.rate}",
        "${..x}",
    ],
)
def test_a_reference_that_leads_nowhere(check, value):
    assert check(child(f"x: {value}")).places == ["run.yaml:2"]


@pytest.mark.parametrize(
    "text",
    [
        "x: ${optim.lr} ${optim.betas.1} ${optim[lr]} ${alias.lr} ${.optim}",
        "optim:\n  min: ${.lr}\n  list:\n    - ${..lr}",
        "x: ${oc.env:HOME} ${now:%H} ${hydra.job.name} ${HOME} ${optim.${later}}",
        r"x: \${escaped.name}",
        "x: ${later.name} ${unset.name}",
        "script: |\n  for f in *; do echo ${f} $f.txt; done",
        "x: $unknown.name costs $5.00",
    ],
)
def test_sound_references(check, text):
    assert not check(child(text)).findings


def test_the_near_spelling_is_the_proof(check):
    (finding,) = check(child("x: ${optim.beta}")).findings
    assert (finding.severity, finding.evidence[0].path, finding.evidence[0].line) == ("warning", "base.yaml", 3)


def test_renaming_a_key_breaks_a_child_outside_the_diff(check):
    (finding,) = check(child("x: ${optim.lr}"), {"base.yaml": BASE["base.yaml"].replace("lr", "rate")}).findings
    assert (finding.location.path, finding.cause.path, finding.cause.line) == ("run.yaml", "base.yaml", 2)


def test_the_child_that_lacks_a_key_is_reported_and_not_its_parent(check):
    files = {"base.yaml": "out: ${name}", "a.yaml": "defaults: base.yaml\nname: a", "b.yaml": "defaults: base.yaml"}
    assert check(files | {"c.yaml": "defaults: base.yaml\nout: here"}).places == ["b.yaml:1"]


def test_one_option_that_supplies_the_key_is_enough(check):
    files = {
        "conf/train.yaml": "defaults:\n  - model: a\n  - logger: null\n  - _self_",
        "conf/logger/csv.yaml": "name: ${model.name}\nsize: ${model.size}",
        "conf/model/a.yaml": "n: 1",
        "conf/model/b.yaml": "name: b",
    }
    assert check(files).places == ["conf/logger/csv.yaml:2"]


def test_a_variant_may_supply_the_key(check):
    jobs = "defaults: base.yaml\njob: ${name}\nproducts:\n  - name: a\n    tag: ${name} ${nme}"
    assert check(BASE | {"jobs.yaml": jobs}).places == ["jobs.yaml:5"]


def test_a_file_that_stands_alone_needs_more_proof(check):
    assert check({"a.yaml": "model:\n  n: 1\nx: ${model.size}\ny: ${data.path}"}).places == ["a.yaml:3"]
    assert not check({"a.yaml": "model:\n  x: ${model.size}", "b.yaml": "model:\n  size: 1"}).findings
    main = 'import hydra\n\n@hydra.main("conf", "a")\ndef main(cfg): ...\n'
    assert check({"conf/a.yaml": "y: ${data.path}", "app.py": main}).places == ["conf/a.yaml:1"]


def test_an_unknown_parent_means_skipped(check):
    checked = check({"a.yaml": "defaults:\n  - cluster: slurm\nx: ${cluster.name}"})
    assert (checked.places, list(checked.skipped)) == ([], ["a.yaml"])


def test_missing_braces_are_added(check):
    assert check(child("x: run-$optim.lr\n")).fixed() == {"run.yaml": "defaults: base.yaml\nx: run-${optim.lr}\n"}


def test_a_key_may_come_from_a_file_that_a_tag_includes(check):
    assert check({"run.yaml": "optim:\n  <<: !include adam.yaml\n  lr: 1\nlow: ${optim.decay}"}).findings == []


def test_another_option_of_the_files_own_group_may_supply_the_key(project):
    options = {f"conf/model/{name}.yaml": f"{name}: ${{model.width}}\n" for name in "abc"}
    files = {"conf/run.yaml": "defaults:\n  - model: a\n", **options}
    select = "--select", "broken-interpolation"
    assert [place[1] for place in project.audit(files, *select).places] == list(options)
    assert project.audit({"conf/model/d.yaml": "width: 1\n"}, *select).places == []
