"""The benchmark's arithmetic. A scripted model says nothing about a real one's quality."""

import json
import subprocess
import sys
from pathlib import Path

from tests.model.messages_server import submit
from tests.model.scenes import BATCHES, DROPS_A_BATCH, FLOORED, WAS, verdict

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "model_quality.py"


def test_precision_recall_and_tokens_are_counted(project, server, tmp_path):
    elsewhere = {"path": "batches.py", "line": 1, "code": "def count_batches(samples, size):"}
    server.script("review", submit(problems=[DROPS_A_BATCH, DROPS_A_BATCH | {"place": elsewhere}]))
    server.script("verify", verdict("confirmed", WAS))
    case = {
        "id": "floor",
        "repo": "owner/project",
        "base": project.commit({"batches.py": BATCHES}),
        "head": project.commit({"batches.py": FLOORED}),
        "select": ["torch-load"],
        "expect": [{"rules": ["divisibility"], "path": "batches.py", "lines": [2, 2]}, {"path": "other.py"}],
    }
    suite = tmp_path / "suite.json"
    suite.write_text(json.dumps({"cases": [case]}))
    command = [
        sys.executable,
        SCRIPT,
        suite,
        "--repos",
        tmp_path,
        "--reviewer",
        Path(sys.executable).with_name("reviewer"),
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "recall: 1/2 (50%); by the rules alone 0/2 (0%)" in output
    assert "1/2 (50%) on a labelled bug, 0 labelled wrong, 1 to judge" in output
    assert "3 calls, 3,000 input tokens, 300 output tokens" in output
