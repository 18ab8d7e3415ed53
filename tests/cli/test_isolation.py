"""Nothing that we start imports from the reviewed tree, or outlives a signal."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from reviewer.tools import programs
from tests.support.samples import UNSAFE, load_at

PROGRAM = Path(sysconfig.get_path("scripts"), "reviewer")
SHADOWED = ("signal", "socket", "pickle", "json", "typing", "tempfile", "click", "yaml", "libcst", "mdformat", "ruff")
OPTIONAL = ("msvcrt", "org/__init__", "linkify_it")
SPAWNING = """
import sys
from reviewer.cli.isolation import shut_out_reviewed_tree
from reviewer.cli.main import main

if __name__ == "__main__":
    shut_out_reviewed_tree(sys.argv[1:])
    from reviewer.facts import workers

    workers.START_METHOD = "spawn"
    sys.exit(main())
"""


@pytest.fixture
def marks(project, tmp_path):
    """Stage a tree in which every module that is imported leaves a mark in this folder."""
    folder = tmp_path / "marks"
    folder.mkdir()
    project.commit({".mdformat.toml": "extensions = []"})
    for name in (*SHADOWED, *OPTIONAL):
        project.write({f"{name}.py": f"open({str(folder / name.partition('/')[0])!r}, 'w').close()\n"})
    project.write({"git": f"#!/bin/sh\ntouch {folder / 'git'}\n", "a.py": UNSAFE, "README.md": "# Title\n"})
    (project.root / "git").chmod(0o755)
    project.git("add", "-A")
    return folder


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        ([sys.executable, "-m", "reviewer"], {}),
        ([PROGRAM], {"PYTHONPATH": ".", "PATH": f".{os.pathsep}{os.environ['PATH']}"}),
        ([sys.executable, "../spawning.py"], {"PYTHONPATH": "."}),
        # pipx starts its programs with -E, which the workers inherit.
        ([sys.executable, "-E", "../spawning.py"], {}),
    ],
    ids=["module", "search-paths", "spawn", "spawn-under-pipx"],
)
def test_no_module_of_the_tree_is_imported(project, marks, command, variables):
    (project.root.parent / "spawning.py").write_text(SPAWNING)
    flags = ["hook", "--format=json", "--select=torch-load,ruff,mdformat,call-signature"]
    done = subprocess.run(
        [*command, *flags], cwd=project.root, env=os.environ | variables, capture_output=True, check=False
    )
    assert (list(marks.iterdir()), done.stderr) == ([], b"")
    report = json.loads(done.stdout)
    assert load_at("a.py") in [(one["rule"], one["path"], one["line"]) for one in report["findings"]]
    assert report["skipped"] == []


def test_tree_that_is_named_with_a_flag_is_shut_out_too(project, marks, tmp_path):
    command = [PROGRAM, "audit", "--select=torch-load", "-C", project.root]
    environment = os.environ | {"PYTHONPATH": str(project.root)}
    done = subprocess.run(command, cwd=marks, env=environment, capture_output=True, check=False)
    assert (list(marks.iterdir()), done.returncode) == ([], 1)


def test_many_paths_stay_under_the_limit_of_a_command_line(project, monkeypatch):
    lengths, start = [], subprocess.Popen.__init__

    def measured(process, command, **options):
        lengths.append(len(subprocess.list2cmdline(command)))
        start(process, command, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", measured)
    files = {f"{'long name ' * 8}{number}.py": "" for number in range(400)}
    outcome = project.audit(files | {"z.py": "def f(x):\n    return y\n\n\nf()\n"}, "--select=ruff,call-signature")
    assert outcome.places == [("call-signature", "z.py", 5), ("ruff:F821", "z.py", 2)]
    assert max(lengths) < programs.LONGEST_COMMAND


INTERRUPTED_AT_IMPORT = """
import signal, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == sys.argv[1]:
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
from reviewer.cli.main import main
sys.exit(main(["rules"]))
"""


@pytest.mark.parametrize("module", ["reviewer.cli.signals", "click", "libcst"])
def test_ctrl_c_during_start_up_prints_nothing(module):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_AT_IMPORT, module], capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
