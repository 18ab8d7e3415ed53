"""Code whose comments say what a rule must find in it: `# <- warning`, `# <- suspected` or `# <- note`."""

import re
import textwrap

from reviewer.engine.jobs import Options, job_for, opened
from reviewer.engine.pipeline import run
from reviewer.repo.edits import compatible, fixed_files
from reviewer.repo.snapshot import Snapshot


def _texts(files):
    files = {"example.py": files} if isinstance(files, str) else files
    return {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()}


def _snapshot(texts):
    return Snapshot.of({path: text.encode() for path, text in texts.items()})


def found(rule, files, before=None):
    """Every new occurrence in an audit of the files or, given `before`, in a review that writes them over it."""
    base = None if before is None else _snapshot(_texts(before))
    head = _snapshot(_texts(before or {}) | _texts(files))
    with opened(job_for(head, base, head, Options(select=[rule], profile="assertive"))) as review:
        report = run(review)
    assert not report.skipped, report.skipped
    return [one for finding in report.findings if finding.status == "new" for one in finding.occurrences]


def check(rule, files, before=None):
    """Assert that the rule finds just the marked lines, each with proof, and return what it found."""
    marks = [
        (path, number, mark[1])
        for path, text in (_texts(before or {}) | _texts(files)).items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search(r"# <- (\w+)", line))
    ]
    findings = found(rule, files, before)
    places = [
        (one.location.path, one.location.line, "suspected" if one.suspected else one.severity) for one in findings
    ]
    assert sorted(places) == sorted(marks), f"found {sorted(places)}, marked {sorted(marks)}"
    assert all(one.evidence for one in findings)
    return findings


def fixed(rule, code):
    """The code after the rule's fixes, which must leave nothing to find."""
    fixes = compatible(one.fix for one in found(rule, code) if one.fix)
    text = fixed_files(_snapshot(_texts(code)), fixes)["example.py"].decode()
    assert not found(rule, text)
    return text
