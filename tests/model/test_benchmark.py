"""The benchmark's arithmetic. A scripted model says nothing about a real one's quality."""

import json
import subprocess
import sys
import time
from pathlib import Path

from tests.model.messages_server import call, submit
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


def test_an_outside_player_answers_through_the_relay_s_files(project, tmp_path):
    base, head = project.commit({"batches.py": BATCHES}), project.commit({"batches.py": FLOORED})
    game = tmp_path / "game"
    review = ["-m", "reviewer", "diff", "-C", project.root, "--base", base, "--head", head, "--ai", "--select", "model"]
    command = [sys.executable, SCRIPT.with_name("relay.py"), game, "--", sys.executable, *review, "--format", "json"]

    def read(name):
        while not (game / name).exists() and process.poll() is None:
            time.sleep(0.05)
        return (game / name).read_text()

    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert "+    2 |     return samples // size" in read("01-review/1.request.md")
        (game / "01-review/1.reply.json").write_text("[{")
        assert "Write the reply again" in read("01-review/1.error.txt")
        (game / "01-review/1.reply.json").write_text(json.dumps(call("list_files").blocks))
        assert read("01-review/2.request.md").startswith("======== RESULT 1\n")
        (game / "01-review/2.reply.json").write_text(json.dumps(submit(problems=[DROPS_A_BATCH]).blocks))
        assert DROPS_A_BATCH["message"] in read("02-verify/1.request.md")
        (game / "02-verify/1.reply.json").write_text(json.dumps(verdict("confirmed", WAS).blocks))
        report = json.loads(process.communicate()[0])
    assert [finding["basis"] for finding in report["findings"]] == ["shown"]
    counted = json.loads(read("tokens.json"))
    assert (counted["calls"], counted["input_tokens"]) == (3, report["usage"]["input_tokens"])
    assert counted["cache_read_input_tokens"] == report["usage"]["cache_read_tokens"] > 1000


def test_a_player_is_shown_only_its_own_role_s_requests_and_nothing_twice(tmp_path):
    def play(*words, reply=""):
        command = [sys.executable, SCRIPT.with_name("player.py"), tmp_path, "review", *words]
        done = subprocess.run(command, input=reply, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    tasks = {"a/01-review": "short", "a/02-verify": "claim", "b/01-review": "long\n" * 6000}
    for name, task in tasks.items():
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "1.request.md").write_text(f"======== SYSTEM\n\nProve it.\n\n======== USER\n\n{task}")
    assert play().endswith("Prove it.\n\n======== USER\n\nshort\n\nEND OF REQUEST a/01-review/1\n")
    assert "nothing was sent" in play("a/01-review/1", reply="{}")
    answer = json.dumps(submit(problems=[]).blocks)
    assert "no request a/02-verify/1 is waiting" in play("a/02-verify/1", reply=answer)
    pages = play("a/01-review/1", reply=answer), play()
    assert ("MORE" in pages[0], "Prove it." in pages[0], "".join(pages).count("long")) == (True, False, 6000)
    assert json.loads((tmp_path / "a/01-review/1.reply.json").read_text())[0]["input"] == {"problems": []}
    for case in "ab":
        (tmp_path / case / "done").touch()
    assert play() == "ALL IS OVER\n"
