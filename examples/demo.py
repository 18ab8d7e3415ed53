"""Commit the example pull request to a temporary repository and review it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).with_name("pull-request")
# The demo must not depend on a git identity, signing key or hooks.
GIT = ["git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid", "-c", "commit.gpgSign=false"]


def commit_example(repository: Path) -> None:
    """Make two commits: the files in `base`, then those in `head` on top."""
    subprocess.run([*GIT, "init", "--quiet"], cwd=repository, check=True, stderr=subprocess.DEVNULL)
    for side in ("base", "head"):
        shutil.copytree(EXAMPLE / side, repository, dirs_exist_ok=True)
        subprocess.run([*GIT, "add", "--all", "--force"], cwd=repository, check=True)
        subprocess.run([*GIT, "commit", "--quiet", "--no-verify", "--message", side], cwd=repository, check=True)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        commit_example(Path(folder))
        command = [sys.executable, "-m", "reviewer", "diff", "--base", "HEAD~", "--head", "HEAD", "-C", folder]
        status = subprocess.run(command, check=False).returncode
    # The example has faults on purpose, so a failed gate is the demo working.
    return 0 if status == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
