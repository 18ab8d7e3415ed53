import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from reviewer import Edit, Fix, PythonRule
from reviewer.core.errors import ReviewerError
from reviewer.engine.fixing import fix_all
from reviewer.engine.review import Job, Review
from reviewer.repo import writing
from reviewer.repo.edits import apply_edits, compatible
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.schema import Settings
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE

FIX_ALL = (*ONLY_LOADS, "--fix", "--unsafe-fixes")
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "latin-1": lambda text: f"# coding: latin-1\n# caf\xe9\n{text}".encode("latin-1"),
    "odd-spacing": lambda text: f"\f{text}try:\n\tpass\nexcept Exception :\n\tpass \n".encode(),
    "wide-characters": lambda text: text.replace("return ", "return '\U0001f600' and ").encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_fix_leaves_every_other_byte_alone(project, saved):
    assert project.audit({"a.py": saved(UNSAFE)}, *FIX_ALL).findings == []
    assert (project.root / "a.py").read_bytes() == saved(CLEAN)


def test_fix_keeps_the_mode_and_a_second_run_changes_nothing(project):
    project.write({"a.py": UNSAFE})
    (file := project.root / "a.py").chmod(0o750)
    assert "Made 1 fix in 1 file." in project.audit({}, *FIX_ALL).err
    first = file.stat()
    assert "Made 0 fixes" in project.audit({}, *FIX_ALL).err
    assert stat.S_IMODE(first.st_mode) == 0o750
    assert file.stat().st_ino == first.st_ino


def test_unsafe_fix_needs_its_flag(project):
    assert project.audit({"a.py": UNSAFE}, *ONLY_LOADS, "--fix").status == 1
    assert (project.root / "a.py").read_text() == UNSAFE


def test_overlapping_fixes_are_all_made(project):
    project.audit({"a.py": "x = torch.load(a), torch.load(torch.load(b))\n"}, *FIX_ALL)
    assert (project.root / "a.py").read_text().count("weights_only=True") == 3


def test_fix_keeps_the_crlf_that_git_checked_out(project):
    project.git("config", "core.autocrlf", "true")
    project.commit({"a.py": SAVED_AS["crlf"](UNSAFE)})
    project.audit({}, *FIX_ALL)
    assert (project.root / "a.py").read_bytes() == SAVED_AS["crlf"](CLEAN)


def test_diff_fixes_only_what_the_change_brought(project):
    project.commit({"old.py": UNSAFE, "touched.py": UNSAFE})
    project.write({"new.py": UNSAFE, "touched.py": UNSAFE.replace("    ret", "    print()\n    ret")})
    assert project.run("diff", *FIX_ALL).status == 0
    assert [file.name for file in project.root.glob("*.py") if "weights" in file.read_text()] == ["new.py"]


@pytest.mark.parametrize("name", ["a.py", "with space.py", 'odd "\tname.py'])
def test_diff_flag_prints_a_patch_that_git_applies(project, name):
    project.commit({name: UNSAFE.rstrip()})
    patch = project.run("audit", *ONLY_LOADS, "--diff", "--unsafe-fixes").out
    assert project.git("status", "--short") == ""
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    assert (project.root / name).read_text() == CLEAN.rstrip()


class Renames(PythonRule):
    id = "renames"

    def on_name(self, name, file):
        if new := {"good": "better", "bad": "broken("}.get(name.value):
            yield self.finding(file.locate(name), "Rename it.", fix=self.fix(new, file.replace(name, new), safe=True))


def test_fix_that_breaks_a_file_is_left_out_and_the_others_are_made(analyser):
    snapshot = Snapshot.of({"a.py": b"good\nbad\n", "b.py": b"good\n"})
    fixed = fix_all(Review(Job(snapshot, None, snapshot, Settings(), [Renames()]), analyser), unsafe=False)
    assert fixed.files == {"a.py": b"better\nbad\n", "b.py": b"better\n"}
    assert [(path, "does not parse" in reason) for path, reason in fixed.left_out] == [("a.py", True)]


def test_file_edited_during_the_run_stops_all_writing(tmp_path):
    (tmp_path / "a.py").write_bytes(b"a")
    (tmp_path / "b.py").write_bytes(b"edited")
    with pytest.raises(ReviewerError, match=r"b\.py changed"):
        writing.write_fixed(tmp_path, Snapshot.of({"a.py": b"a", "b.py": b"b"}), {"a.py": b"new", "b.py": b"new"})
    assert (tmp_path / "a.py").read_bytes() == b"a"


@pytest.mark.parametrize(
    ("owner", "step", "result"), [(os, "fsync", UNSAFE), (Path, "replace", CLEAN)], ids=["early", "late"]
)
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_all_files_old_or_all_new(project, monkeypatch, owner, step, result, name):
    if (number := getattr(signal, name, None)) is None:
        pytest.skip(f"this platform has no {name}")
    real = getattr(owner, step)

    def interrupted(*arguments):
        signal.raise_signal(number)
        return real(*arguments)

    project.write({"a.py": UNSAFE, "b.py": UNSAFE})
    monkeypatch.setattr(owner, step, interrupted)
    # A suite that runs in the background inherits an ignored SIGINT.
    inherited = signal.signal(number, signal.default_int_handler)
    status = project.audit({}, *FIX_ALL).status
    signal.signal(number, inherited)
    assert status == 128 + number
    assert [file.read_text() for file in project.root.iterdir() if file.is_file()] == [result, result]


@pytest.mark.parametrize(
    ("data", "edit", "result"),
    [
        (b"a\nb\n", (2, 1, "x\n"), b"a\nx\nb\n"),
        (b"a\r\nb\r\n", (3, 2, "x\ny\n"), b"a\r\nb\r\nx\r\ny\r\n"),
        (b"a\nb", (3, 2, "x\n"), b"a\nb\nx"),
        (b"a\nb", (2, 2, ""), b"a"),
        (b"a\nb", (2, 2, "b\n"), b"a\nb\n"),
        (b"", (1, 0, "x\n"), b"x\n"),
        ("a\r\nb\r\n".encode("utf-16"), (1, 1, ""), "b\r\n".encode("utf-16")),
    ],
)
def test_edits_at_the_edges_of_a_file(data, edit, result):
    assert apply_edits(data, "a.txt", [Edit("a.txt", *edit)]) == result


@pytest.mark.parametrize(
    ("lines", "fits"),
    [
        ((1, 2), True),
        ((2, 3), False),
        ((3, 2), False),
        ((4, 3), False),
        ((4, 9), False),
        ((5, 4), True),
        ((1, 9), False),
    ],
)
def test_which_edits_fit_beside_one_of_lines_3_and_4(lines, fits):
    first, other = (Fix("", (Edit("a.py", *span, ""),), True) for span in ((3, 4), lines))
    assert compatible([first, first, other]) == [first, first] + [other] * fits
