"""Claude Code's Stop hook, and how `init` adds it."""

import codecs
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.cli.adoption.claude_settings import CLAUDE_SETTINGS, STOP_HOOK, with_stop_hook
from tests.support.project import Project, reviewer
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE

(ENTRY,) = json.loads(STOP_HOOK)["hooks"]["Stop"]
OTHER = {"hooks": [{"type": "command", "command": "make check"}]}


@pytest.fixture
def stop(project, monkeypatch):
    def run(*flags, raw=None, **fields):
        event = {"hook_event_name": "Stop", "cwd": str(project.root), "session_id": "one", **fields}
        data = json.dumps(event).encode() if raw is None else raw
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return reviewer("hook", "--claude-code", *ONLY_LOADS, *flags)

    return run


def reason(outcome):
    answer = json.loads(outcome.out)
    assert (outcome.status, answer["decision"]) == (0, "block")
    return answer["reason"]


def is_silent(outcome):
    return (outcome.status, outcome.out, outcome.err) == (0, "", "")


def at_level(level):
    return {"reviewer.toml": f'[rules]\ntorch-load = "{level}"\n'}


def test_only_uncommitted_findings_go_back_with_their_fixes(project, stop):
    project.commit({"a.py": CLEAN})
    project.git("switch", "-qc", "work")
    project.commit({"committed.py": UNSAFE.replace("path", "file")})
    assert is_silent(stop())
    project.write({"untracked.py": UNSAFE})
    text = reason(stop())
    assert "error torch-load untracked.py:5" in text
    assert "+     return torch.load(path, weights_only=True)" in text
    assert "committed.py" not in text


def test_it_sends_the_agent_back_once_a_turn(project, stop):
    project.write({"a.py": UNSAFE})
    first = reason(stop())
    assert is_silent(stop(stop_hook_active=True))
    assert reason(stop()) == first


def test_a_warning_is_said_once_in_a_session_unless_it_returns(project, stop):
    project.commit(at_level("warning"))
    project.write({"a.py": UNSAFE})
    assert "a.py:5" in reason(stop())
    assert is_silent(stop())
    assert is_silent(stop())
    assert "a.py:5" in reason(stop(session_id="two"))
    project.write({"a.py": None})
    assert is_silent(stop(session_id="two"))
    project.write({"a.py": UNSAFE})
    assert "a.py:5" in reason(stop(session_id="two"))


def test_notes_stay_out(project, stop):
    project.write({"a.py": UNSAFE} | at_level("note"))
    assert is_silent(stop())


def test_it_follows_the_agent_into_a_folder_of_a_worktree(project, stop, tmp_path):
    project.commit({"src/a.py": CLEAN})
    project.git("worktree", "add", "-qb", "side", tmp_path / "linked")
    Project(tmp_path / "linked").write({"b.py": UNSAFE})
    assert "b.py:5" in reason(stop(cwd=str(tmp_path / "linked/src")))
    assert is_silent(stop("-C", project.root, cwd=str(tmp_path / "linked")))


def test_many_long_findings_fit_what_claude_code_takes(project, stop):
    long = UNSAFE.replace("(path)\n", f"(path)  # {'😀' * 300}\n")
    project.write({f"m{number}.py": long.replace("path", f"p{number}") for number in range(12)})
    text = reason(stop())
    assert len(text.encode("utf-16-le")) // 2 <= 10_000
    assert text.count("error torch-load") + int(re.search(r"And (\d+) more findings", text)[1]) == 12


@pytest.mark.parametrize(
    ("flags", "event", "cause"),
    [
        (["--no-such-flag"], {}, "No such option"),
        (["--format", "json"], {}, "drop --format"),
        (["a.py"], {}, "drop file names"),
        (["--select", "no-such-rule"], {}, "no-such-rule"),
        ([], {"raw": b""}, "not Claude Code's Stop event"),
        ([], {"raw": b"[]"}, "not Claude Code's Stop event"),
        ([], {"hook_event_name": "PreToolUse"}, "PreToolUse"),
        ([], {"cwd": "no/such/folder"}, "is not a folder"),
    ],
)
def test_its_own_failure_is_shown_and_never_blocks(project, stop, flags, event, cause):
    project.write({"a.py": UNSAFE})
    outcome = stop(*flags, **event)
    assert (outcome.status, outcome.out) == (1, "")
    assert cause in outcome.err


def test_a_file_that_was_not_checked_is_named(project, stop):
    project.write({"big.py": b"#" * 3_000_000})
    outcome = stop()
    assert (outcome.status, outcome.out, "big.py" in outcome.err) == (1, "", True)
    project.write({"a.py": UNSAFE})
    assert "Not checked: big.py" in reason(stop())


def test_the_command_that_init_writes_works_and_is_the_documented_one(project):
    project.write({"a.py": UNSAFE, "reviewer.toml": '[rules]\n"*" = "off"\ntorch-load = "error"\n'})
    assert "on each contributor's PATH" not in project.run("init", "--claude-code", "--action", "o/r@v1").out
    written = (project.root / CLAUDE_SETTINGS).read_text()
    assert written in (Path(__file__).parents[2] / "docs/agents.md").read_text()
    command = json.loads(written)["hooks"]["Stop"][0]["hooks"][0]["command"]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, input=b"{}", cwd=project.root, env=os.environ | path, capture_output=True, check=True
    )
    assert "a.py:5" in json.loads(done.stdout)["reason"]
    assert "Nothing was written" in project.run("init", "--claude-code").out


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"env": {"hooks": '{"Stop": [', "é": "ü"}},
        {"model": "opus", "hooks": {}},
        {"hooks": {"PreToolUse": [OTHER], "Stop": []}},
        {"env": {"Stop": "]"}, "hooks": {"PreToolUse": [OTHER], "Stop": [OTHER]}},
    ],
)
@pytest.mark.parametrize(
    ("indent", "newline", "mark"), [(None, "\n", b""), (4, "\n", b""), ("\t", "\r\n", codecs.BOM_UTF8)]
)
def test_settings_gain_the_hook_once_and_lose_no_byte(settings, indent, newline, mark):
    old = mark + f"{json.dumps(settings, indent=indent, ensure_ascii=False)}\n".replace("\n", newline).encode()
    new = with_stop_hook(old)
    hooks = settings.get("hooks", {})
    assert json.loads(new) == settings | {"hooks": hooks | {"Stop": [ENTRY, *hooks.get("Stop", [])]}}
    assert any(new.startswith(old[:cut]) and new.endswith(old[cut:]) for cut in range(len(old)))
    assert new.count(b"\n") == new.count(newline.encode())
    assert with_stop_hook(new) is None


@pytest.mark.parametrize("old", [b'{"a": 1,}', b"// ours\n{}", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_added_to_are_left_alone_with_advice(project, old):
    project.write({CLAUDE_SETTINGS: old})
    assert "add this by hand" in project.run("init", "--claude-code").out
    assert (project.root / CLAUDE_SETTINGS).read_bytes() == old


def test_init_writes_through_no_link(project, tmp_path):
    (tmp_path / "settings.json").write_text("{}")
    (project.root / ".claude").symlink_to(tmp_path)
    assert "add this by hand" in project.run("init", "--claude-code").out
    assert (tmp_path / "settings.json").read_text() == "{}"
