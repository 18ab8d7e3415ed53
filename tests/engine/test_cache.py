import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from reviewer.core import limits
from reviewer.engine import occurrences
from reviewer.facts.cache import Cache
from reviewer.facts.workers import Workers
from reviewer.tools import ruff
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at


@pytest.fixture
def database(project):
    """The file of a cache that one audit has filled."""
    project.audit({"a.py": UNSAFE}, *ONLY_LOADS)
    (file,) = Path(os.environ["REVIEWER_CACHE_DIR"]).iterdir()
    return file


def severities(outcome):
    return [finding["severity"] for finding in outcome.findings]


def test_warm_run_parses_nothing(project, database, monkeypatch):
    monkeypatch.delattr(Workers, "run")
    assert project.audit({"notes.txt": ""}, *ONLY_LOADS).places == [load_at("a.py")]


def test_repeated_run_runs_no_rule_and_gives_the_same_report(project, monkeypatch):
    project.commit({"a.py": UNSAFE, "b.py": CLEAN})
    project.write({"a.py": f"x = 1\n{UNSAFE}", "b.py": UNSAFE, "c.py": b"\xff"})
    commands = [("diff", "--format", "json"), ("audit", "--format", "json")]
    first = [project.run(*command).report for command in commands]
    assert all(report["findings"] and report["skipped"] for report in first)
    monkeypatch.delattr(occurrences, "check_tree")
    assert [project.run(*command).report for command in commands] == first


@pytest.mark.parametrize("command", ["audit", "diff"])
@pytest.mark.parametrize("path, text", [("a.py", CLEAN), ("requirements.txt", "torch>=2.6\n")])
def test_an_edit_to_a_file_that_git_has_not_hashed_is_seen(project, command, path, text):
    project.commit()
    project.write({"a.py": UNSAFE, "requirements.txt": "torch>=2.0\n"})
    assert project.run(command, "--format", "json", *ONLY_LOADS).places == [load_at("a.py")]
    project.write({path: text})
    assert project.run(command, "--format", "json", *ONLY_LOADS).places == []


def test_second_push_is_flagged_after_a_clean_first(project):
    assert project.review({}, {"a.py": CLEAN}, *ONLY_LOADS).places == []
    assert project.review({}, {"a.py": UNSAFE}, *ONLY_LOADS).places == [load_at("a.py")]


def test_path_applies_after_the_cache(project, database):
    assert severities(project.audit({"a.py": None, "tests/a.py": UNSAFE}, *ONLY_LOADS)) == ["note"]


def test_requirement_applies_after_the_cache(project, database):
    assert project.audit({"requirements.txt": "torch>=2.6\n"}, *ONLY_LOADS).findings == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"error"', b'"note" '),
        lambda data: data.replace(b"checksum", b"checkxxx"),
        lambda data: b"",
    ],
)
def test_damaged_cache_changes_no_result(project, database, damage):
    database.write_bytes(damage(database.read_bytes()))
    for _ in range(2):
        assert severities(project.audit({}, *ONLY_LOADS)) == ["error"]


def test_cache_folder_that_cannot_be_made_is_done_without(project, monkeypatch):
    monkeypatch.setenv("REVIEWER_CACHE_DIR", f"{os.devnull}/cache")
    assert project.audit({"a.py": UNSAFE}, *ONLY_LOADS).places == [load_at("a.py")]


def test_read_only_cache_is_read_and_left_alone(project, database, monkeypatch):
    # File modes do not stop root, so SQLite itself is told to refuse writes.
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda file, **more: connect(f"file:{file}?mode=ro", uri=True, **more))
    before = database.read_bytes()
    assert project.audit({"b.py": f"{UNSAFE}\n"}, *ONLY_LOADS).places == [load_at("a.py"), load_at("b.py")]
    assert database.read_bytes() == before


def test_concurrent_runs_agree(project):
    project.write({f"m{number}.py": f"{UNSAFE}x = {number}\n" for number in range(30)})
    command = [sys.executable, "-m", "reviewer", "audit", "-C", project.root, "--format", "json", *ONLY_LOADS]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    reports = [json.loads(run.communicate()[0]) for run in runs]
    assert len(reports[0]["findings"][0]["also"]) == 29
    assert reports == [project.audit({}, *ONLY_LOADS).report] * 3


def test_cache_past_its_limit_drops_the_older_half(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 1)
    with closing(Cache(tmp_path)) as cache:
        cache.put_many({str(number): b"x" for number in range(4)})
    with closing(Cache(tmp_path)) as cache:
        assert set(cache.get_many("0123")) == {"2", "3"}


def test_another_version_of_a_tool_is_asked_again(project, monkeypatch):
    commands, run = [], ruff.run
    monkeypatch.setattr(ruff, "run", lambda *arguments: commands.append(arguments) or run(*arguments))
    counts = []
    for version in ("1.0.0", "1.0.0", "2.0.0"):
        monkeypatch.setattr(ruff, "version_of", lambda program, version=version: version)
        project.write({f"{len(counts)}.txt": ""})
        assert project.audit({"a.py": "print(nothing)\n"}, "--select", "ruff").places == [("ruff:F821", "a.py", 1)]
        counts.append(len(commands))
    assert 0 < counts[0] == counts[1] < counts[2]


@pytest.mark.parametrize("path", ["a.py", "z.py"])
def test_one_blob_as_a_test_and_as_code_is_checked_as_code(project, path):
    code = "import torch\n\ntorch.cuda.set_device(torch.distributed.get_rank())\n"
    outcome = project.audit({path: code, "tests/test_it.py": code}, "--select", "rank-as-device")
    assert outcome.places == [("rank-as-device", path, 3)]


@pytest.mark.parametrize(
    "edited", ["reviewer/syntax/__init__.py", "reviewer/core/wording.py", "reviewer/rules/__init__.py", "x-2.dist-info"]
)
def test_key_changes_with_any_of_our_code_and_any_library(tmp_path, edited):
    root, unwanted = Path(__file__).parents[2], shutil.ignore_patterns("__pycache__")
    shutil.copytree(root / "reviewer", tmp_path / "reviewer", ignore=unwanted)
    shutil.copytree(root / "rules", tmp_path / "reviewer/rules", ignore=unwanted)
    code = "from reviewer.facts.versions import code_version; print(code_version('reviewer.syntax.yaml'))"

    def version():
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path)

    before = version()
    assert version() == before
    with (tmp_path / edited).open("a") as file:
        file.write("# Edited.\n")
    assert version() != before
