"""Running rules on files held in memory, which is quicker than a repository on disk."""

import textwrap

from msgspec.structs import replace

from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.pipeline import run
from reviewer.engine.review import Job, Review
from reviewer.repo.edits import compatible, fixed_files
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.loading import settings_in


def _encoded(files):
    return {
        path: textwrap.dedent(text).lstrip("\n").encode() if isinstance(text, str) else text
        for path, text in files.items()
    }


class Checked:
    """An audit of `files` or, with `edits`, a review of the change that writes them."""

    def __init__(self, rule_ids, analyser, files, edits=None):
        before = Snapshot.of(_encoded(files))
        self.head = before.overlay(_encoded(edits or {}))
        rules = [rule for rule in built_in_rules() if rule.id in rule_ids.split(",")]
        settings = replace(settings_in(before), profile="assertive")
        report = run(Review(Job(self.head, before if edits else None, before, settings, rules), analyser))
        self.findings = [finding for finding in report.findings if finding.status == "new"]
        self.occurrences = [item for finding in self.findings for item in finding.occurrences]
        self.places = sorted(f"{item.location.path}:{item.location.line}" for item in self.occurrences)
        self.recipes = report.recipes
        self.skipped = {item.path: item.reason for item in report.skipped}

    def fixed(self):
        fixes = compatible(item.fix for item in self.occurrences if item.fix)
        return {path: data.decode() for path, data in fixed_files(self.head, fixes).items()}
