"""Markers are stored in other people's pull requests, so these literals must stay readable."""

import pytest

from reviewer.github.marker import FindingMarker, ReplyMarker, SummaryMarker, marked, marker_of, text_of
from tests.github.pull import LOAD, SAFE_LOAD

VERSION_1 = {
    '<!-- reviewer:1 {"kind":"summary","commit":"abc123"} -->': SummaryMarker("abc123"),
    '<!-- reviewer:1 {"kind":"reply","to":12,"paused":true} -->': ReplyMarker(12, True),
    '<!-- reviewer:1 {"kind":"finding","rule":"model","occurrences":[["a-\\u002d\\u003e.py","f","0123"]],'
    '"state":"silenced","quoted":["89ab"],"blob":"cdef"} -->': FindingMarker(
        "model", (("a-->.py", "f", "0123"),), "silenced", ("89ab",), "cdef"
    ),
}


@pytest.mark.parametrize(("literal", "marker"), VERSION_1.items())
def test_version_1(literal, marker):
    assert marked(marker, "Text") == f"{literal}\nText"
    assert (marker_of(f"{literal}\r\nText"), text_of(f"{literal}\r\nText")) == (marker, "Text")


def test_a_stored_thread_still_matches_its_finding(pull, github):
    pull.open({}, {"io.py": LOAD})
    stored = (
        '<!-- reviewer:1 {"kind":"finding","rule":"torch-load",'
        '"occurrences":[["io.py","restore","c32157684684ec77"]]} -->'
    )
    github.add_comment(github.login, f"{stored}\nOld words.", path="io.py", line=5)
    pull.run()
    assert pull.states == [("io.py", 5, "open", None)]
    pull.push({"io.py": SAFE_LOAD})
    pull.run()
    assert pull.states == [("io.py", 5, "closed", github.login)]


def test_a_field_from_a_later_release_is_passed_over():
    assert marker_of('<!-- reviewer:1 {"kind":"summary","commit":"a","later":1} -->') == SummaryMarker("a")


@pytest.mark.parametrize(
    "body",
    [
        'Quoting:\n<!-- reviewer:1 {"kind":"summary","commit":"a"} -->',
        '<!-- reviewer:1 {"kind":"summary" -->',
        '<!-- reviewer:1 {"kind":"other"} -->',
        '<!-- reviewer:1 {"kind":"finding","rule":"a","occurrences":[]} -->',
        "<!-- reviewer:1 [] -->",
    ],
)
def test_only_a_whole_marker_at_the_very_start_counts(body):
    assert marker_of(body) is None
