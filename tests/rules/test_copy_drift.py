import random

import pytest

from reviewer.copies.maps import likely_map
from reviewer.edits import fixed_files, whole_fix
from reviewer.jobs import Options, job_for
from reviewer.pipeline import run
from reviewer.repo.snapshot import Snapshot
from reviewer.review import Review

SELECT = ("--select", "copy-drift")
SETTINGS = {"reviewer.toml": '[copies.sources]\n"shared/a.py" = ["recipe/a.py"]\n'}
MAPPED = {"reviewer.toml": '[copies]\nmap = "sync.py:COPIES"\n'}
LICENCE = "# Licensed to you.\n#\n# You may obtain a copy of the licence.\n"
BANNER = "# --- BEGIN NOTICE ---\n# This file is copied from: shared/a.py\n#\n# --- END NOTICE ---\n"
CODE = "\nimport os\n\nPAD = 0\n"


def opened(files, analyser):
    tree = Snapshot.of({path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()})
    return Review(job_for(tree, None, tree, Options(select=["copy-drift"])), analyser)


def synced(files, analyser):
    """What the fixes write. They must leave nothing to report."""
    review = opened(files, analyser)
    written = fixed_files(review.job.head, [whole_fix(finding) for finding in run(review).findings])
    after = {path: text for path, text in (files | written).items() if text is not None}
    assert run(opened(after, analyser)).findings == ()
    return written


@pytest.mark.parametrize(
    "copy",
    [
        LICENCE + CODE,
        LICENCE + "\n" + BANNER + CODE,
        LICENCE + BANNER + CODE,
        BANNER + "\n" + LICENCE + CODE,
        "# DO NOT EDIT\n" + LICENCE + CODE,
        "\ufeff" + (LICENCE + "\n" + BANNER + CODE).replace("\n", "\r\n"),
    ],
)
def test_banners_and_line_endings_are_no_drift_and_survive_a_sync(copy, analyser):
    assert synced(SETTINGS | {"shared/a.py": LICENCE + CODE, "recipe/a.py": copy}, analyser) == {}
    files = SETTINGS | {"shared/a.py": LICENCE + CODE.replace("0", "1"), "recipe/a.py": copy}
    assert synced(files, analyser) == {"recipe/a.py": copy.replace("0", "1").encode()}


@pytest.mark.parametrize("copy", ["# A remark.\n" + LICENCE + CODE, LICENCE + CODE + "# Do not edit.\n", CODE, ""])
def test_other_comments_are_drift(copy, analyser):
    files = SETTINGS | {"shared/a.py": LICENCE + CODE, "recipe/a.py": copy}
    assert synced(files, analyser) == {"recipe/a.py": (LICENCE + CODE).encode()}


def test_any_edit_to_the_source_syncs_and_keeps_the_banner(analyser):
    chance = random.Random(0)
    for _ in range(40):
        lines = (LICENCE + CODE).splitlines(keepends=True)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(lines))
            lines[at : at + chance.randint(0, 2)] = chance.choice([["# More.\n"], ["\n"], ["# One.\n", "# Two.\n"]])
        files = SETTINGS | {"shared/a.py": "".join(lines), "recipe/a.py": LICENCE + "\n" + BANNER + CODE}
        assert all(BANNER.encode() in text for text in synced(files, analyser).values())


def test_a_folder_is_synced_file_by_file(analyser):
    files = {
        "reviewer.toml": '[copies.sources]\n"./shared/" = ["recipe/tok"]\n',
        "shared/README.md": "Vocabulary\n",
        "shared/model.bin": b"\0new",
        "shared/deep/added.json": "{}",
        "recipe/tok/README.md": "<!--\nCopied from shared/.\n-->\n\nVocabulary\n",
        "recipe/tok/model.bin": b"\0old",
        "recipe/tok/removed.txt": "old",
    }
    assert synced(files, analyser) == {
        "recipe/tok/model.bin": b"\0new",
        "recipe/tok/deep/added.json": b"{}",
        "recipe/tok/removed.txt": None,
    }


def test_an_extra_file_in_a_copied_folder_blocks_only_if_its_source_was_deleted(project):
    before = {"reviewer.toml": '[copies.sources]\nshared = ["copy"]\n'} | {
        f"{folder}/{name}": name for folder in ("shared", "copy") for name in ("a.txt", "b.txt")
    }
    findings = project.review(before, {"shared/b.txt": None, "copy/README.md": "Ours\n"}, *SELECT).findings
    assert [(one["path"], one["severity"]) for one in findings] == [("copy/b.txt", "error"), ("copy/README.md", "note")]


IN_STEP = {"shared/a.py": CODE, "recipe/a.py": CODE}


def test_an_edit_to_the_source_blocks_and_is_the_cause(project):
    outcome = project.review(SETTINGS | IN_STEP, {"shared/a.py": CODE.replace("0", "1")}, *SELECT)
    (finding,) = outcome.findings
    assert (outcome.status, finding["path"], finding["line"]) == (1, "recipe/a.py", 3)
    assert (finding["cause"]["path"], finding["cause"]["line"]) == ("shared/a.py", 3)


def test_an_edit_to_the_copy_alone_says_so(project):
    (finding,) = project.review(SETTINGS | IN_STEP, {"recipe/a.py": CODE.replace("0", "1")}, *SELECT).findings
    assert "Edit the source instead" in finding["message"]


def test_old_drift_does_not_block(project):
    before = SETTINGS | IN_STEP | {"recipe/a.py": "PAD = 2\n"}
    assert project.review(before, {"shared/a.py": CODE + "MORE = 1\n"}, *SELECT).status == 0


def test_a_pair_that_differs_when_it_is_declared_is_new(project):
    before = MAPPED | IN_STEP | {"sync.py": "COPIES = {}\n", "recipe/a.py": "PAD = 2\n"}
    (finding,) = project.review(before, {"sync.py": 'COPIES = {"shared/a.py": ["recipe/a.py"]}\n'}, *SELECT).findings
    assert (finding["status"], finding["cause"]["path"]) == ("new", "sync.py")


def test_a_deleted_source_is_reported_at_its_declaration(project):
    before = MAPPED | IN_STEP | {"sync.py": 'COPIES = {\n"shared/a.py": ["recipe/a.py"]}\n'}
    assert project.review(before, {"shared/a.py": None}, *SELECT).places == [("copy-drift", "sync.py", 2)]


def test_a_map_is_read_and_never_run(project):
    script = """
        from pathlib import Path
        open("ran", "w")
        SHARED = "shared"
        COPIES: dict = {
            f"{SHARED}/a.py": ("one/a.py", Path("two") / "a.py"),
            SHARED + "/a.py": "three/a.py",
            "shared/a.py": ["../outside.py", "link.py", find()],
        }
    """
    copies = dict.fromkeys(["one/a.py", "two/a.py", "three/a.py"], "PAD = 2\n")
    (project.root / "link.py").symlink_to("shared/a.py")
    outcome = project.audit(MAPPED | copies | {"sync.py": script, "shared/a.py": CODE}, *SELECT)
    assert {path for _, path, _ in outcome.places} == set(copies)
    assert len(outcome.findings) == 1
    assert [entry["path"] for entry in outcome.report["skipped"]] == ["sync.py", "sync.py"]
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [("sync.py", "write FILE:NAME"), ("gone.py:COPIES", "names no file"), ("sync.py:COPY", "COPIES")],
)
def test_a_wrong_map_is_a_one_line_error(project, setting, remedy):
    outcome = project.audit({"reviewer.toml": f'[copies]\nmap = "{setting}"\n', "sync.py": "COPIES = {}\n"}, *SELECT)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert remedy in outcome.err


def test_moving_the_map_makes_the_review_incomplete(project):
    outcome = project.review(MAPPED | {"sync.py": "COPIES = {}\n"}, {"sync.py": None, "b.py": "COPIES = {}\n"}, *SELECT)
    assert (outcome.status, outcome.report["gate"]["complete"]) == (0, False)


def test_the_likely_map_is_the_one_whose_files_are_alike(analyser):
    script = 'import shutil\nTESTS = {"shared/a.py": ["check.py"]}\nCOPIES = {"shared/a.py": ["recipe/a.py"]}\n'
    files = IN_STEP | {"check.py": "assert True\n"}
    assert likely_map(opened(files | {"ci/sync.py": script}, analyser).head) == "ci/sync.py:COPIES"
    assert likely_map(opened(files, analyser).head) is None
