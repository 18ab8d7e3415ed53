"""A second process changes how soon the report comes, and nothing in it."""

import os
import signal
import sys
from pathlib import Path

import pytest

from reviewer.engine import forks, lanes
from reviewer.engine.replay import ahead, observer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PARSER = """\
import argparse
from model import build

parser = argparse.ArgumentParser()
parser.add_argument("--max-steps", type=int)
build(parser.parse_args())
"""
BEFORE = {
    "train.py": PARSER,
    "model.py": "def build(args): ...\n",
    "run.sh": "python train.py --max-steps 3\n",
    "conf/a.yaml": "lr: 1\nlr: 2\n",
    "conf/b.yaml": b"\xff",
}
CHANGE = {"train.py": PARSER.replace("max-steps", "steps"), "model.py": "def build(args, mesh): ...\n"}


@pytest.fixture
def reports(project, monkeypatch, tmp_path):
    """Gives the report of one process, and that of two."""
    project.commit(BEFORE)
    project.write(CHANGE)
    monkeypatch.setattr(forks, "usable_cores", lambda: 2)
    monkeypatch.setattr(forks.threading, "active_count", lambda: 1)
    apart, log = lanes._apart, tmp_path / "lanes"

    def run(command, meanwhile=lambda done: None):
        def logged(*arguments):
            done = apart(*arguments)
            log.write_text(str(os.getpid()))
            meanwhile(done)
            return done

        alone = project.run(command, "--format", "json").report
        assert not log.exists()
        monkeypatch.setattr(lanes, "_FEWEST_FILES", 0)
        monkeypatch.setattr(lanes, "_apart", logged)
        monkeypatch.setenv("REVIEWER_CACHE_DIR", str(tmp_path / "another"))
        together = project.run(command, "--format", "json").report
        assert int(log.read_text()) != os.getpid()
        return alone, together

    return run


@pytest.mark.parametrize("command", ["diff", "audit"])
def test_two_lanes_give_the_report_of_one(reports, command):
    alone, together = reports(command)
    assert {"call-signature", "stale-reference"} <= {finding["rule"] for finding in alone["findings"]}
    assert together == alone


def test_what_a_lost_process_had_to_do_is_done_again(reports):
    alone, together = reports("audit", lambda done: os.kill(os.getpid(), signal.SIGKILL))
    assert alone["skipped"] and alone["recipes"]
    assert together == alone


def test_work_on_another_state_of_a_file_is_not_used(reports):
    def as_if_it_had_read_other_bytes(done):
        done.value.at_head.clear()
        done.hashed[1]["train.py"] = "0" * 40

    alone, together = reports("audit", as_if_it_had_read_other_bytes)
    assert together == alone


def test_a_replay_takes_the_reviews_that_a_helper_has_made(project, monkeypatch, tmp_path):
    load = "import torch\ntorch.load(input())\n"
    for change in (
        {"a.py": ""},
        {"a.py": load},
        {"a.py": load.replace("())", "(), weights_only=True)")},
        {"b.py": load},
        {"c.py": load},
    ):
        project.commit(change)
    arguments = ("replay", "--select", "torch-load", "--format", "json")
    alone = project.run(*arguments).report
    monkeypatch.setenv("REVIEWER_CACHE_DIR", str(tmp_path / "another"))
    monkeypatch.setattr(ahead, "spare_cores", lambda: 1)
    monkeypatch.setattr(ahead, "_FEWEST_COMMITS_EACH", 1)
    judged, own, (reading, writing) = observer.judged, [], os.pipe()
    first = os.getpid()

    def after_the_helper(review, found):
        # The helper says when it starts on a commit, by when it has stored the one before.
        if os.getpid() != first:
            os.write(writing, b".")
        elif not own:
            own.extend(os.read(reading, 1) for _ in range(2))
        else:
            own.append(review.job.head.commit)
        return judged(review, found)

    monkeypatch.setattr(observer, "judged", after_the_helper)
    assert project.run(*arguments).report == alone
    assert project.git("rev-parse", "HEAD") not in own
    assert alone["fixed_bugs"] == 1
    os.close(reading)
    os.close(writing)


def test_a_review_leaves_no_file_open(project):
    project.commit(BEFORE)
    project.write(CHANGE)
    project.run("audit")
    before = set(Path("/proc/self/fd").iterdir())
    project.write({"model.py": "def build(args, mesh, rank): ...\n"})
    assert project.run("diff", "--format", "json").findings
    assert len(list(Path("/proc/self/fd").iterdir())) <= len(before)
