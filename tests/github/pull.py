"""A pull request on the loopback GitHub: its author's clone, its workflow runs and its conversation."""

import json
import os
from dataclasses import dataclass
from unittest import mock

from reviewer.github.marker import FindingMarker, SummaryMarker, marker_of, text_of
from tests.github.server import NUMBER, REPOSITORY, TOKEN
from tests.support.project import Outcome, Project, reviewer

LOAD = "import torch\n\n\ndef restore(path):\n    return torch.load(path)\n"
SAFE_LOAD = LOAD.replace("load(path)", "load(path, weights_only=True)")
DEVICE = "import torch\n\n\ndef pin():\n    torch.cuda.set_device(torch.distributed.get_rank())\n"

# A team's own rule, with which a test places a finding where it likes.
FLAG_RULE = '''
import re

from reviewer import Edit, Evidence, Fix, Location, RepositoryRule, Severity


class Flag(RepositoryRule):
    """A line says `flag NAME`, and then options such as `at=PATH:LINE`. In a text, `|` is a line break."""

    id = "flag"

    def check(self, tree):
        for path in tree.paths(".txt"):
            for number, line in enumerate(tree.source(path).lines, 1):
                if found := re.match(r"flag (\\S+)(.*)", line):
                    given = dict(re.findall(r"(\\w+)=(\\S+)", found[2]))
                    where, _, first = given.get("at", f"{path}:{number}").rpartition(":")
                    last = int(first) + int(given.get("lines", 1)) - 1
                    edit = Edit(where, int(first), last, given.get("fix", "").replace("|", "\\n") + "\\n")
                    output = given.get("output", "").replace("|", "\\n")
                    yield self.finding(
                        Location(where, int(first), last, subject=found[1]),
                        f"{found[1]} is flagged. " + "More words. " * int(given.get("words", 0)),
                        severity=Severity(given.get("level", "warning")),
                        evidence=[Evidence("It ran.", output=output)] if output else [],
                        suspected="suspected" in given,
                        cause=Location(path, number, number) if "cause" in given else None,
                        fix=Fix("Replace it.", (edit,), True) if "fix" in given else None,
                    )
'''
WITH_FLAG_RULE = {"reviewer.toml": 'custom-rules = "house"\n', "house/flag.py": FLAG_RULE}


@dataclass
class Step(Outcome):
    job_summary: str
    outputs: dict

    @property
    def annotations(self):
        return [line for line in (self.out + self.err).splitlines() if line.startswith("::")]


class Pull:
    def __init__(self, github, folder):
        self.github = github
        self.folder = folder
        self.author = Project(folder / "author")
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        self.select = "torch-load,rank-as-device"

    def open(self, base, head):
        if "house/flag.py" in base:
            self.select = "flag"
        self.author.commit(base, "Start")
        self.author.git("push", "-q", self.github.bare, "main")
        self.author.git("switch", "-q", "-c", "topic")
        self.push(head)

    def push(self, files=None):
        if files is not None:
            self.author.commit(files)
        self.author.git(
            "push", "-qf", self.github.bare, f"topic:refs/pull/{NUMBER}/head", f"main:refs/pull/{NUMBER}/base"
        )

    def move_base(self, files):
        self.author.git("switch", "-q", "main")
        self.author.commit(files, "Move on")
        self.author.git("push", "-q", self.github.bare, "main")
        self.author.git("switch", "-q", "topic")

    def check_out_merge(self):
        """As actions/checkout does: the test merge alone, with no credentials kept."""
        self.author.git("switch", "-q", "--detach", "main")
        self.author.git("merge", "-q", "--no-ff", "--no-edit", "topic")
        self.author.git("push", "-qf", self.github.bare, f"HEAD:refs/pull/{NUMBER}/merge")
        self.author.git("switch", "-q", "topic")
        checkout = Project(self.workspace)
        checkout.git("remote", "add", "origin", f"{self.github.url}/{REPOSITORY}")
        checkout.git("fetch", "-q", "--depth=1", self.github.bare.as_uri(), f"refs/pull/{NUMBER}/merge")
        checkout.git("switch", "-q", "--detach", "FETCH_HEAD")
        return checkout

    def variables(self):
        return {
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_API_URL": f"{self.github.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.github.url}/api/graphql",
            "GITHUB_REPOSITORY": REPOSITORY,
        }

    def run(self, *flags, name="pull_request", event=None, **variables):
        """One workflow run."""
        files = {f"GITHUB_{kind}": self.folder / kind for kind in ("EVENT_PATH", "STEP_SUMMARY", "OUTPUT")}
        for file in files.values():
            file.write_text("")
        files["GITHUB_EVENT_PATH"].write_text(json.dumps(event or {"pull_request": self.github.pull_request()}))
        given = {"GITHUB_EVENT_NAME": name, "GITHUB_TOKEN": TOKEN, "GITHUB_RUN_ID": "99", **files, **variables}
        with mock.patch.dict(os.environ, self.variables() | {key: str(value) for key, value in given.items()}):
            done = reviewer("github", "-C", self.workspace, "--select", self.select, *flags)
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        return Step(done.status, done.out, done.err, files["GITHUB_STEP_SUMMARY"].read_text("utf-8"), outputs)

    def say(self, body, *flags, by="maintainer", thread=None, **variables):
        """A comment, and the run that it starts."""
        comment = self.github.add_comment(by, body, thread)
        if thread:
            event = {"comment": comment, "pull_request": self.github.pull_request()}
            return self.run(*flags, name="pull_request_review_comment", event=event, **variables)
        event = {"comment": comment, "issue": {"number": NUMBER, "pull_request": {}}}
        return self.run(*flags, name="issue_comment", event=event, **variables)

    @property
    def threads(self):
        return [comment for comment in self.github.inline if isinstance(marker_of(comment["body"]), FindingMarker)]

    @property
    def states(self):
        """(path, line, the marker's state, who resolved it) for each thread."""
        return [
            (first["path"], first["line"], marker_of(first["body"]).state, self.github.resolvers.get(first["id"]))
            for first in self.threads
        ]

    @property
    def summary(self):
        ours = [comment["body"] for comment in self.github.comments if comment["user"]["login"] == self.github.login]
        (body,) = (body for body in ours if isinstance(marker_of(body), SummaryMarker))
        return text_of(body)

    @property
    def last_reply(self):
        return text_of(max([*self.github.comments, *self.github.inline], key=lambda comment: comment["id"])["body"])

    @property
    def writes(self):
        return [request for request in self.github.requests if request.writes]
