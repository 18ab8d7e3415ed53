#!/usr/bin/env python3
"""Reproduce a real hang as two ranks in the sandbox, and see it pass with its fix.

    benchmarks/two_rank_hang.py --repos DIR --sandbox-python VENV_WITH_CPU_TORCH

The commit put a context manager that holds a barrier into a branch that only rank 0 enters. The model's part is played
from a script through the relay, so this measures the sandbox, its helpers and the evidence checks, and no model.
Exit status: 0 if the finding is confirmed as reproduced, with a fix under which the script passes, else 1.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from relay import Json, Relay
from score import find_repository

CASE = "automodel-c1cc88d0-1841c3c1"
PATH = "nemo_automodel/_transformers/auto_model.py"
GUARD, LAST_OF_GUARD, LOGGING = 221, 223, 225
SCRIPT = f"""
from repro_load import load
from repro_ranks import ranks

download = load("{PATH}", "_download_model_weights")
print(ranks(lambda rank: download(None, "owner/model") or rank, seconds=5))
"""


def turns(guard: str) -> dict[str, Json]:
    """The one call of each turn."""
    message = "Loading a model by name hangs: only rank 0 enters this branch, and waits in it for the other ranks."
    problem = {"message": message, "kind": "breaks", "place": {"path": PATH, "line": GUARD, "code": guard}}
    # As the maintainers' fix does, this lets every rank in. The test of the rank moves to a log message.
    enters = "    if not os.path.isdir(pretrained_model_name_or_path):"
    logs = "        if num_nodes > 1 and (not dist.is_initialized() or get_local_rank_preinit() == 0):"
    edits = [
        {"path": PATH, "line": GUARD, "end_line": LAST_OF_GUARD, "text": enters},
        {"path": PATH, "line": LOGGING, "end_line": LOGGING, "text": logs},
    ]
    fix = {"description": "Let every rank enter", "edits": edits}
    verdict = {"verdict": "confirmed", "reason": "Rank 0 waits alone.", "observations": [1], "fix": fix}
    return {
        "01-review/1": {"name": "submit", "input": {"problems": [problem]}},
        "02-verify/1": {"name": "run_script", "input": {"code": SCRIPT}},
        **{f"02-verify/{turn}": {"name": "submit", "input": verdict} for turn in (2, 3, 4)},
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--sandbox-python", required=True, help="an environment that has torch")
    parser.add_argument("--reviewer", default="reviewer", help="the executable to run")
    args = parser.parse_args()
    cases = json.loads((Path(__file__).parent / "cases" / "history.json").read_text())["cases"]
    case = next(case for case in cases if case["id"] == CASE)
    repository = str(find_repository(args.repos, case["repo"]))
    lines = subprocess.check_output(["git", "-C", repository, "show", f"{case['head']}:{PATH}"], text=True).split("\n")
    command = [args.reviewer, "diff", "-C", repository, "--base", case["base"], "--head", case["head"], "--ai"]
    command += ["--select", "model", "--sandbox-python", args.sandbox_python, "--format", "json"]
    with tempfile.TemporaryDirectory() as folder, Relay(Path(folder)) as relay:
        for name, call in turns("\n".join(lines[GUARD - 1 : LAST_OF_GUARD])).items():
            file = Path(folder, f"{name}.reply.json")
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps([call]))
        report = json.loads(subprocess.run(command, env=relay.environment, stdout=subprocess.PIPE, check=False).stdout)
    for item in (*report["dismissed"], *report["skipped"]):
        print(item["reason"])
    for step in (step for finding in report["findings"] for step in finding["evidence"]):
        print(step["text"], step.get("output", ""), sep="\n")
    proven = [finding for finding in report["findings"] if finding["basis"] == "reproduced" and finding["fix"]]
    return 0 if any("rank 0 hangs" in step.get("output", "") for one in proven for step in one["evidence"]) else 1


if __name__ == "__main__":
    sys.exit(main())
