from functools import partial

import pytest

from tests.configs.checking import Checked


@pytest.fixture
def check(analyser):
    return partial(Checked, "duplicate-key", analyser)


def test_the_second_key_is_the_place_and_the_first_the_proof(check):
    (finding,) = check({"a.yml": "data:\n  n: 1\nsteps: 2\n'data':\n  m: 1\n"}).findings
    assert (finding.severity, finding.location.line, finding.evidence[0].line, finding.fix) == ("error", 4, 1, None)
    assert "silently dropped" in finding.message


def test_duplicates_are_found_in_lists_tagged_values_and_every_document(check):
    checked = check({"a.yaml": "- {k: 1, k: 2}\n---\nx: !thing\n  k: 1\n  k: 2\n"})
    assert (len(checked.findings), checked.places) == (1, ["a.yaml:1", "a.yaml:5"])


def test_an_exact_repeat_is_deleted(check):
    assert check({"a.yaml": "s:\n  k: 1\nm: 2\ns:\n  k: 1\n"}).fixed() == {"a.yaml": "s:\n  k: 1\nm: 2\n"}
    assert check({"a.yaml": "s:\n  k: 1\n  m: 2\n  k: 1\n"}).fixed() == {"a.yaml": "s:\n  k: 1\n  m: 2\n"}


@pytest.mark.parametrize(
    "text",
    [
        "a: &a {k: 1}\nb: &b {m: 1}\nc:\n  <<: *a\n  <<: *b\n  k: 2",
        "k: 1\n---\nk: 2",
        "1.5: a\n'1.5': b\nnull: c\n'null': d",
        "1: a\n'1': b\non: c\nyes: d",
        "# {% if fast %}\nk: 1\n# {% else %}\nk: 2\n# {% endif %}",
        "a: {{ x }}\nb: {{ x }}",
    ],
)
def test_what_only_looks_like_a_duplicate(check, text):
    checked = check({"a.yaml": text})
    assert not (checked.findings or checked.skipped)


def test_an_anchored_duplicate_is_reported_once(check):
    assert check({"a.yaml": "a: &a\n  k: 1\n  k: 2\nb: *a\nc: *a"}).places == ["a.yaml:3"]


def test_files_that_cannot_be_read_are_listed_and_the_rest_checked(check):
    files = {"t.yaml": "{% if x %}\na: 1", "l.yaml": "a: é".encode("latin-1"), "ok.yaml": "k: 1\nk: 2"}
    checked = check(files)
    assert (checked.places, set(checked.skipped)) == (["ok.yaml:2"], {"t.yaml", "l.yaml"})


def test_an_old_duplicate_is_not_new_when_its_lines_move(check):
    assert check({"a.yaml": "k: 1\nk: 2\n"}, {"a.yaml": "m: 0\nk: 1\nk: 2\nm: 1\n"}).places == ["a.yaml:4"]
