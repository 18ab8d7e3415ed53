"""Baselines and comment markers as the first release wrote them keep matching."""

import pytest

from tests.released.scene import ASSERTIVE, CASES, cases_of, open_pull, tree_with_baseline


def cases_with(is_stored):
    return [
        pytest.param(file.stem, case, id=f"{file.stem}-{number}")
        for file in sorted(CASES.glob("*.json"))
        for number, case in enumerate(cases_of(file.stem))
        if is_stored(case)
    ]


def found_since(case):
    return {tuple(place) for place in case.get("found_since", ())}


@pytest.mark.parametrize(("rule", "case"), cases_with(lambda case: case["baseline"][1:]))
def test_baseline_leaves_nothing_new_and_nothing_stale(project, rule, case):
    outcome = project.audit(tree_with_baseline(case), "--select", f"{rule},stale-baseline", *ASSERTIVE)
    assert [place for place in outcome.places if place[1:] not in found_since(case)] == []
    assert any(finding["status"] == "existing" for finding in outcome.findings)


@pytest.mark.parametrize(("rule", "case"), cases_with(lambda case: case["threads"]))
def test_no_thread_is_resolved_or_posted_twice(github, pull, rule, case):
    open_pull(pull, rule, case)
    for thread in case["threads"]:
        github.add_comment(github.login, f"{thread['marker']}\nFound.", path=thread["path"], line=thread["line"])
    before = pull.states
    assert pull.run(*ASSERTIVE).status in (0, 1)
    assert pull.states[: len(before)] == before
    places = {state[:2] for state in before} - found_since(case)
    assert [state for state in pull.states[len(before) :] if state[:2] in places] == []
    # The summary links a thread only if a finding belongs to it.
    assert any(first["html_url"] in pull.summary for first in pull.threads[: len(before)])
