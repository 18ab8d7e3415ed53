#!/usr/bin/env python3
"""Time audits and reviews of bionemo-framework beside bandit and torchfix: speed.py --repos DIR

Every figure is one run, with default rules and no model, on an otherwise idle machine.
"""

import argparse
import compileall
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from score import find_repository

import reviewer.rules
from reviewer.repo.repository import Repository
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import Snapshot

REPOSITORY, COMMIT = "NVIDIA/bionemo-framework", "3a9d005bffaa711e5964211d3ba34c5e373eb624"
PART_FILES, COMMITS, SCALE = 150, 20, 10
WORKS = ("audit", "part", "review", "signature", "replay", "scale")
# The slowest common change: a new parameter of a function that most of a large repository calls.
WIDELY_USED = "NVIDIA-NeMo/RL", "7ea279abfbeb698b092856d0dab61e7cf39bc909", "nemo_rl/algorithms/utils.py"
SIGNATURES = b"def get_tokenizer(\n    ", b"def get_tokenizer(\n    device: str, "


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command: Sequence[object], cache: Path | None = None) -> Cost:
    """Run a command, with an empty cache unless given one. Memory is the peak for all its processes together."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"REVIEWER_CACHE_DIR": str(cache or empty)}
        started, peak, polls = time.monotonic(), 0.0, 0
        process = subprocess.Popen(
            [str(word) for word in command], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(0.01)
            polls += 1
            if polls % 25 == 0:
                # For an instant, a program that is being started shows all its parent's memory as its own.
                peak = max(peak, min(megabytes_of(process.pid), megabytes_of(process.pid)))
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        assert process.returncode in (0, 1), command
        return Cost(time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime, peak)


def megabytes_of(pid: int) -> float:
    """Proportional memory, which counts the pages that forked workers share only once."""
    with suppress(OSError, IndexError):
        own = int(re.findall(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)[0]) / 1024
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(megabytes_of(int(child)) for task in tasks for child in task.read_text().split())
    return 0


def show(name: str, cost: Cost, against: Cost | None = None, of: str = "bandit") -> None:
    ratio = f"{cost.wall / against.wall:.3f} of {of}" if against else ""
    print(f"{name:<34}{cost.wall:8.2f} s wall{cost.cpu:8.2f} s CPU{cost.megabytes:7.0f} MB  {ratio}", flush=True)


def audit(root: Path) -> list[object]:
    return ["reviewer", "audit", "-C", root, "--format", "json"]


def time_reviews(repository: Repository, cache: Path, bandit: Cost) -> None:
    history = repository.git.run("rev-list", "--first-parent", COMMIT).decode().split()
    changes = (
        commit
        for commit in history
        if any(
            path.endswith(".py") for path in repository.git.records("diff", "-z", "--name-only", f"{commit}^", commit)
        )
    )
    commands = [
        [
            "reviewer",
            "diff",
            "-C",
            repository.git.directory,
            "--base",
            f"{commit}^",
            "--head",
            commit,
            "--format",
            "json",
        ]
        for commit, _ in zip(changes, range(COMMITS), strict=False)
    ]
    # Oldest first, so that the cache holds what earlier commits left there and not the change itself.
    runs = {
        "empty cache": [measure(command) for command in commands],
        "cache of earlier runs": [measure(command, cache) for command in reversed(commands)],
        "repeated": [measure(command, cache) for command in commands],
    }
    for name, costs in runs.items():
        show(f"median review, {name}", Cost(*map(statistics.median, zip(*costs, strict=True))), bandit)


def time_signature(repos: Path) -> None:
    name, base, path = WIDELY_USED
    repository = Repository.find(find_repository(repos, name))
    assert repository
    with tempfile.TemporaryDirectory() as folder:

        def git(*words: str, given: bytes = b"") -> str:
            command = ["git", "-C", folder, "-c", "user.name=speed", "-c", "user.email=speed@example.invalid", *words]
            return subprocess.run(command, input=given, capture_output=True, check=True).stdout.decode().strip()

        git("init", "--bare")
        objects = repository.git.ask("rev-parse", "--path-format=absolute", "--git-path", "objects")
        Path(folder, "objects/info/alternates").write_text(f"{objects}\n")
        blob = git("hash-object", "-w", "--stdin", given=repository.at(base).exact(path).replace(*SIGNATURES))
        git("read-tree", base)
        git("update-index", "--cacheinfo", f"100644,{blob},{path}")
        head = git("commit-tree", git("write-tree", "--missing-ok"), "-p", base, "-m", "Take a device")
        review = ["reviewer", "diff", "-C", folder, "--base", base, "--head", head, "--format", "json"]
        show("new parameter in NeMo RL", measure(review))


def scaled(snapshot: Snapshot) -> Snapshot:
    """Several copies side by side, each text file made distinct so that the cache cannot share its results."""
    endings = {".py": b"\n# copy %d\n", ".yaml": b"\n# copy %d\n", ".md": b"\n<!-- copy %d -->\n"}
    files = {}
    for path in snapshot.files:
        with suppress(Exception):
            data, ending = snapshot.read(path), endings.get(Path(path).suffix)
            for copy in range(SCALE):
                marked = data + ending % copy if ending else data + b"\n" * copy * path.endswith(".ipynb")
                files[f"copy{copy}/{path}" if copy else path] = marked
    return Snapshot.of(files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--work", choices=WORKS, action="append", help="only this, after the audit")
    args = parser.parse_args()
    works = args.work or WORKS
    # pip compiled the peers' bytecode, but does not compile an editable install's.
    for package in (reviewer, reviewer.rules):
        compileall.compile_dir(package.__path__[0], quiet=1)
    repository = Repository.find(find_repository(args.repos, REPOSITORY))
    assert repository
    snapshot = repository.at(COMMIT)
    with scratch_copy(snapshot, snapshot.files) as root, tempfile.TemporaryDirectory() as folder:
        cache = Path(folder)
        show("bandit -r", bandit := measure(["bandit", "-r", root]))
        show("audit, empty cache", cold := measure(audit(root), cache), bandit)
        show("audit, repeated", measure(audit(root), cache), bandit)
        (root / "added.py").write_text("import os\n")
        show("audit, one file added", measure(audit(root), cache), bandit)
        if "review" in works:
            time_reviews(repository, cache, bandit)
    if "part" in works:
        with scratch_copy(snapshot, [path for path in snapshot.files if path.endswith(".py")][:PART_FILES]) as root:
            show(f"torchfix, {PART_FILES} files", torchfix := measure(["torchfix", root]))
            show(f"audit, {PART_FILES} files", measure(audit(root)), torchfix, "torchfix")
    if "signature" in works:
        time_signature(args.repos)
    if "replay" in works:
        show("replay, 200 commits", measure(["reviewer", "replay", "-C", repository.git.directory, COMMIT]))
    if "scale" in works:
        large = scaled(snapshot)
        with scratch_copy(large, large.files) as root:
            show(f"audit, {SCALE} times the code", measure(audit(root)), cold, "one audit")


if __name__ == "__main__":
    main()
