"""Each test sets something up outside the sandbox, and shows that a script inside cannot get at it."""

import os
import resource
import socket
import subprocess
import sys
import venv
from contextlib import ExitStack

import pytest

from reviewer.model import sandbox as sandbox_module
from reviewer.model.sandbox import Sandbox
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot


def run(sandbox, code, snapshot=None, seconds=60):
    return sandbox.run(snapshot or Snapshot({}), [str(sandbox.python), "-c", code], seconds)


def test_a_script_cannot_reach_a_loopback_server(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()!r})"
        assert "ConnectionRefusedError" in run(sandbox, code).output
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        subprocess.run([sys.executable, "-c", code], check=True)


def test_a_script_cannot_read_or_write_a_file_outside(sandbox, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("set by the test")
    assert "FileNotFoundError" in run(sandbox, f"print(open({str(outside)!r}).read())").output
    assert run(sandbox, f"open({str(outside)!r}, 'w')").failed
    assert outside.read_text() == "set by the test"


def test_a_script_sees_no_variable_of_ours_in_any_process(sandbox, monkeypatch):
    monkeypatch.setenv("SET_BY_THE_TEST", "1")
    result = sandbox.run(Snapshot({}), ["/bin/sh", "-c", "env; cat /proc/[0-9]*/environ"], 60)
    assert "HOME=/tmp" in result.output
    assert "SET_BY_THE_TEST" not in result.output and "ANTHROPIC" not in result.output


def test_the_copy_has_no_git_folder_or_outward_link_and_is_thrown_away(sandbox, project, tmp_path):
    (tmp_path / "outside.txt").write_text("set by the test")
    (project.root / "outward").symlink_to(tmp_path / "outside.txt")
    (project.root / "inward").symlink_to("conf")
    project.commit({"conf/a.txt": "kept"})
    repository = Repository.find(project.root)
    code = (
        "import os; print(sorted(os.listdir()), open('inward/a.txt').read()); open('conf/a.txt', 'w').write('spoilt')"
    )
    outputs = [run(sandbox, code, repository.working()).output for _ in range(2)]
    repository.git.close()
    assert outputs == ["['conf', 'inward'] kept"] * 2


def test_limits_on_time_memory_and_output(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox_module, "MEMORY_BYTES", 64 * 2**20)
    assert "MemoryError" in run(sandbox, "bytearray(128 * 2**20)").output
    silent = "import os, time; os.close(1); os.close(2); time.sleep(600)"
    assert run(sandbox, silent, seconds=1).stopped == "was stopped at its limit of 1 s"
    flood = run(sandbox, "while True: print('x' * 9999)")
    assert (flood.stopped, len(flood.output) < 9000) == ("was stopped after 16 MB of output", True)


def test_a_process_left_behind_does_not_hold_the_run_up(sandbox):
    assert sandbox.run(Snapshot({}), ["/bin/sh", "-c", "sleep 600 & echo done"], 60)[:3] == (0, "done", "")


@pytest.mark.parametrize("given", ["", "bin/python"])
def test_a_named_environment_is_bound_read_only_without_its_neighbours(sandbox, tmp_path, given):
    venv.create(tmp_path, symlinks=True)
    package = next(tmp_path.glob("lib/*/site-packages")) / "installed.py"
    package.write_text("VALUE = 7\n")
    (tmp_path / "token.txt").write_text("set by the test")
    named = Sandbox(tmp_path / given)
    assert run(named, "import installed; print(installed.VALUE)").output == "7"
    assert "Read-only file system" in run(named, f"open({str(package)!r}, 'w')").output
    assert "FileNotFoundError" in run(named, f"open({str(tmp_path / 'token.txt')!r})").output


def test_a_link_in_an_environment_exposes_nothing_outside_it(sandbox, tmp_path):
    environment, outside = tmp_path / "environment", tmp_path / "outside"
    venv.create(environment, symlinks=True)
    outside.mkdir()
    (outside / "token.txt").write_text("set by the test")
    (environment / "lib64").unlink(missing_ok=True)
    (environment / "lib64").symlink_to(outside)
    code = f"open({str(environment / 'lib64' / 'token.txt')!r})"
    assert "FileNotFoundError" in run(Sandbox(environment), code).output


def test_a_folder_that_holds_no_python_is_a_problem(sandbox, tmp_path):
    assert "the sandbox does not start" in Sandbox(tmp_path).problem


def test_a_missing_bubblewrap_is_a_problem(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run(Sandbox(None), "print(1)").stopped == "cannot run: bubblewrap was not found; install it (Linux only)"


def test_a_script_runs_from_a_process_with_over_a_thousand_open_files(sandbox):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as undo:
        undo.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
        for _ in range(1024):
            undo.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        assert run(sandbox, "print(7)").output == "7"
