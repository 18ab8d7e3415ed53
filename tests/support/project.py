"""A real git repository in a temporary folder, and the `reviewer` command run on it."""

import contextlib
import io
import json
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

from reviewer.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def report(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def places(self):
        """(rule, path, line) of every place of every new finding."""
        new = [finding for finding in self.findings if finding["status"] == "new"]
        return sorted((one["rule"], at["path"], at["line"]) for one in new for at in (one, *one["also"]))


def reviewer(*arguments):
    """Run the command in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Outcome(status, *(stream.buffer.getvalue().decode() for stream in (out, err)))


class Project:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if not (root / ".git").exists():
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments):
        return reviewer(*arguments, "-C", self.root)

    def audit(self, files=None, *flags):
        """Write the files and audit the work tree, as JSON."""
        self.write(files or {})
        return self.run("audit", "--format", "json", *flags)

    def review(self, before, after, *flags):
        """Commit `before`, then `after`, and review the second commit, as JSON."""
        base, head = self.commit(before), self.commit(after)
        return self.run("diff", "--base", base, "--head", head, "--format", "json", *flags)
