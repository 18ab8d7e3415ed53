import os
import shutil
import subprocess
import sys

import pytest

from tests.support.project import Project, reviewer
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at

JSON = ("--format", "json", *ONLY_LOADS)


@pytest.fixture
def branched(project):
    """`feature` adds a fault to a.py, and `main` has moved on since."""
    project.commit({"a.py": CLEAN, "old.py": UNSAFE, "pkg/keep.txt": "x"})
    project.git("branch", "feature")
    project.commit({"main.py": UNSAFE})
    project.git("checkout", "-q", "feature")
    project.commit({"a.py": UNSAFE})
    return project


def clone(project, target, *flags):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *flags, project.root.as_uri(), target)
    return target


def test_bare_diff_covers_the_branch_and_its_uncommitted_work(branched):
    branched.write({"new.py": f"\n{UNSAFE}".encode(), "ignored.py": UNSAFE, ".gitignore": "ignored.py"})
    assert branched.run("diff", *JSON).places == [load_at("a.py"), load_at("new.py", 6)]


def test_staged_sees_the_index_and_not_the_work_tree(branched):
    branched.write({"b.py": UNSAFE, "later.py": UNSAFE})
    branched.git("add", "b.py")
    branched.git("add", "--intent-to-add", "later.py")
    branched.write({"b.py": CLEAN})
    assert branched.run("diff", "--staged", *JSON).places == [load_at("b.py")]


@pytest.mark.parametrize("command", [("diff",), ("diff", "--staged"), ("audit",), ("hook",)])
def test_no_commits_yet(project, command):
    project.write({"a.py": UNSAFE})
    project.git("add", "a.py")
    assert project.run(*command, *JSON).places == [load_at("a.py")]


def test_personal_configuration_changes_nothing(branched, tmp_path, monkeypatch):
    expected = branched.run("diff", "--base", "main", *JSON).report
    settings = tmp_path / "gitconfig"
    settings.write_text(
        "[diff]\nnoprefix = true\nexternal = false\nrenames = copies\ncontext = 9\ninterHunkContext = 50\n"
        "relative = true\nalgorithm = patience\nmnemonicPrefix = true\n[color]\nui = always\ndiff = always\n"
        "[core]\nquotePath = true\nabbrev = 4\nautocrlf = true\npager = false\n"
        "[log]\nshowSignature = true\ndate = relative\n"
        "[status]\nshowUntrackedFiles = no\n[format]\npretty = oneline\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u5")
    assert branched.run("diff", "--base", "main", *JSON).report == expected
    assert branched.run("diff", "--base", "main", "--head", "feature", *JSON).report == expected


def test_a_repositorys_own_config_runs_no_program(branched, tmp_path):
    mark = tmp_path / "ran"
    branched.write({".gitattributes": "* filter=x diff=x\n", "a.py": UNSAFE})
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        branched.git("config", key, f"touch {mark}; cat")
    # An index no older than its files makes git look at their contents.
    branched.git("-c", "core.fsmonitor=", "-c", "filter.x.clean=", "update-index", "--refresh")
    os.utime(branched.root / ".git" / "index", (1, 1))
    assert branched.run("diff", *JSON).places == [load_at("a.py")]
    assert not mark.exists()


def test_run_from_a_subfolder(branched, monkeypatch):
    monkeypatch.chdir(branched.root / "pkg")
    assert reviewer("diff", *JSON).places == [load_at("a.py")]
    assert reviewer("audit", "../a.py", *JSON).places == [load_at("a.py")]
    assert reviewer("audit", ".", *JSON).places == []


def test_linked_worktree(branched, tmp_path):
    branched.git("worktree", "add", "-q", "--detach", tmp_path / "linked", "feature")
    assert reviewer("diff", "-C", tmp_path / "linked", *JSON).places == [load_at("a.py")]


def test_bare_repository(branched, tmp_path):
    bare = clone(branched, tmp_path / "bare", "--bare")
    assert reviewer("diff", "-C", bare, "--base", "main", "--head", "feature", *JSON).places == [load_at("a.py")]
    assert reviewer("audit", "-C", bare, "--rev", "main", "main.py", *JSON).places == [load_at("main.py")]
    assert "--head or --rev" in reviewer("audit", "-C", bare).err


def test_sha256_repository(tmp_path):
    subprocess.run(["git", "init", "-q", "--object-format=sha256", "-b", "main", tmp_path / "new"], check=True)
    project = Project(tmp_path / "new")
    assert project.review({"a.py": CLEAN, "old.py": UNSAFE}, {"a.py": UNSAFE}, *ONLY_LOADS).places == [load_at("a.py")]


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_merge_in_progress_does_not_blame_the_other_branch(branched, flags):
    branched.git("merge", "-q", "--no-commit", "main")
    branched.write({"mine.py": UNSAFE.replace("path", "file")})
    branched.git("add", "mine.py")
    paths = [path for _, path, _ in branched.run("diff", *flags, *JSON).places]
    assert paths == (["mine.py"] if flags else ["a.py", "mine.py"])


def test_unresolved_conflict(branched):
    branched.commit({"main.py": CLEAN})
    subprocess.run(["git", "merge", "-q", "main"], cwd=branched.root, capture_output=True, check=False)
    assert "main.py has an unresolved merge conflict" in branched.run("diff", "--staged").err
    assert [item["path"] for item in branched.run("diff", *JSON).report["skipped"]] == ["main.py"]


def test_submodule_and_nested_repository_are_not_entered(branched, tmp_path):
    library = Project(tmp_path / "library")
    library.commit({"lib.py": UNSAFE})
    branched.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "library.py")
    Project(branched.root / "nested").commit({"lib.py": UNSAFE})
    outcome = branched.run("diff", *JSON)
    assert (outcome.places, outcome.report["skipped"]) == ([load_at("a.py")], [])


@pytest.mark.parametrize("in_git", [True, False])
def test_links_are_never_followed_out_of_the_tree(tmp_path, in_git):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.py").write_text(UNSAFE)
    (outside / "reviewer.toml").write_text("not toml")
    root = Project(tmp_path / "tree").root if in_git else tmp_path / "tree"
    root.mkdir(exist_ok=True)
    links = {
        "file.py": outside / "secret.py",
        "folder": outside,
        "loop": "loop",
        "reviewer.toml": "../outside/reviewer.toml",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert reviewer("audit", "-C", root, *JSON).findings == []


def test_tracked_folder_replaced_by_a_link_is_not_followed(project, tmp_path):
    project.commit({"pkg/a.py": CLEAN})
    (project.root / "pkg").rename(tmp_path / "outside")
    (tmp_path / "outside" / "a.py").write_text(UNSAFE)
    (project.root / "pkg").symlink_to(tmp_path / "outside")
    assert project.audit({}, *ONLY_LOADS).findings == []


def test_shallow_clone_stops_with_the_remedy_instead_of_guessing(branched, tmp_path):
    shallow = clone(branched, tmp_path / "shallow", "--depth", "1", "--no-single-branch")
    outcome = reviewer("diff", "-C", shallow, "--base", "origin/main")
    assert outcome.status == 2
    assert "git fetch --unshallow" in outcome.err


def test_shallow_clone_that_holds_the_merge_base_works(branched, tmp_path):
    shallow = clone(branched, tmp_path / "shallow", "--depth", "2", "--no-single-branch")
    assert reviewer("diff", "-C", shallow, "--base", "origin/main", *JSON).places == [load_at("a.py")]


def test_partial_clone_fetches_blobs_or_names_what_it_lacks(branched, tmp_path):
    online, offline = (clone(branched, tmp_path / name, "--bare", "--filter=blob:none") for name in ("on", "off"))
    flags = ("--base", "main", "--head", "feature", *JSON)
    assert reviewer("diff", "-C", online, *flags).places == [load_at("a.py")]
    branched.root.rename(tmp_path / "gone")
    os.environ["REVIEWER_CACHE_DIR"] += "-empty"
    outcome = reviewer("diff", "-C", offline, *flags)
    assert outcome.status == 1
    assert "not in this clone" in outcome.report["skipped"][0]["reason"]


@pytest.mark.parametrize(("lost", "blocks"), [("uv.lock", False), ("requirements.txt", True)])
def test_a_missing_blob_outside_the_change_fails_the_gate_only_if_it_can_bear_an_error(project, lost, blocks):
    base = project.commit({"uv.lock": "version = 1", "requirements.txt": "torch>=2.6"})
    head = project.commit({"a.py": UNSAFE})
    blob = project.git("rev-parse", f"HEAD:{lost}")
    (project.root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    outcome = project.run("diff", "--base", base, "--head", head, *JSON)
    assert [item["path"] for item in outcome.report["skipped"]] == [lost]
    assert (f"{lost} was not checked" in outcome.report["gate"]["reasons"]) == blocks


@pytest.mark.parametrize(("added", "status"), [("docs/loss.svg", 0), ("conf/run.yaml", 1)])
def test_a_missing_blob_in_the_change_fails_the_gate_unless_it_is_a_picture(project, added, status):
    base = project.commit({"a.py": "x = 1\n"})
    head = project.commit({added: "lost\n"})
    blob = project.git("rev-parse", f"HEAD:{added}")
    (project.root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    outcome = project.run("diff", "--base", base, "--head", head, *JSON)
    assert (outcome.status, [item["path"] for item in outcome.report["skipped"]]) == (status, [added])


def test_sparse_checkout_is_read_from_git(branched):
    branched.commit({"pkg/far.py": UNSAFE})
    branched.git("sparse-checkout", "set", "elsewhere")
    assert load_at("pkg/far.py") in branched.audit({}, *ONLY_LOADS).places


@pytest.mark.parametrize(
    "name", ["with space.py", "ünï/码.py", 'q"uote\\.py', "new\nline.py", "-dash.py", "[x]*.py", "\udcff.py"]
)
def test_any_legal_file_name(project, name):
    assert project.review({name: CLEAN}, {name: UNSAFE}, *ONLY_LOADS).places == [load_at(name)]
    assert project.run("audit", *ONLY_LOADS).out.endswith("Failed: 1 error.\n")
    project.audit({}, *ONLY_LOADS, "--write-baseline", project.root / ".reviewer-baseline.jsonl")
    assert project.audit({}, *ONLY_LOADS).status == 0


def test_plain_folder_leaves_out_environments_and_ignored_files(tmp_path):
    files = {"a.py": UNSAFE, "env/pyvenv.cfg": "", "env/b.py": UNSAFE, "pkg/.gitignore": "out/", "pkg/out/c.py": UNSAFE}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    os.mkfifo(tmp_path / "pipe.py")
    assert reviewer("audit", tmp_path, *JSON).places == [load_at("a.py")]


def test_ignored_folder_is_audited_as_a_plain_one(project):
    project.write({".gitignore": "downloads/", "downloads/pkg/a.py": UNSAFE})
    assert project.run("audit", "downloads/pkg", *JSON).places == [load_at("a.py")]


def test_fix_in_a_sparse_checkout_leaves_out_the_absent_files(branched):
    branched.commit({"pkg/far.py": UNSAFE})
    branched.git("sparse-checkout", "set", "elsewhere")
    outcome = branched.audit({}, *ONLY_LOADS, "--fix", "--unsafe-fixes")
    assert (outcome.places, "Left out a fix to pkg/far.py" in outcome.err) == ([load_at("pkg/far.py")], True)


def test_bare_diff_says_when_it_knows_no_main_branch(branched):
    branched.git("branch", "-m", "main", "release")
    assert "name one with --base" in branched.run("diff", *JSON).report["skipped"][0]["reason"]


def test_broken_git_config_is_not_taken_for_a_plain_folder(branched):
    (branched.root / ".git" / "config").write_text("[core")
    assert "bad config line" in branched.run("audit").err


def test_hook_does_not_take_a_files_name_for_an_option(project, monkeypatch):
    project.write({"a.py": UNSAFE, "--fail-on=never": "", "-notes.txt": ""})
    project.git("add", "-A")
    monkeypatch.chdir(project.root)
    assert reviewer("hook", *ONLY_LOADS, "-notes.txt", "a.py").status == 1
    assert "rename it" in reviewer("hook", *ONLY_LOADS, "--fail-on=never", "a.py").err


def test_hook_given_a_file_with_unstaged_edits_reads_the_disk(project):
    project.write({"a.py": CLEAN})
    project.git("add", "-A")
    project.write({"a.py": UNSAFE})
    assert project.run("hook", "a.py", *JSON).places == [load_at("a.py")]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_does_not_watch_is_read_from_the_disk(project, flag):
    project.commit({"a.py": CLEAN, "same.py": UNSAFE.replace("path", "file")})
    project.git("update-index", flag, "a.py", "same.py")
    project.write({"a.py": UNSAFE})
    assert project.run("diff", *JSON).places == [load_at("a.py")]
    assert project.run("diff", "--staged", *JSON).places == []
    assert project.audit({}, *ONLY_LOADS, "--fix", "--unsafe-fixes").places == []
    assert (project.root / "a.py").read_text() == CLEAN


def test_an_assumed_file_that_is_gone_from_the_disk_is_gone(project):
    project.commit({"a.py": UNSAFE})
    project.git("update-index", "--assume-unchanged", "a.py")
    assert project.audit({"a.py": None}, *ONLY_LOADS).places == []


def test_merge_of_several_branches_blames_none_of_them(project):
    project.commit({"a.py": CLEAN})
    for name in ("one", "two"):
        project.git("checkout", "-qb", name, "main")
        project.commit({f"{name}.py": UNSAFE.replace("path", name)})
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "--no-commit", "one", "two")
    project.write({"a.py": UNSAFE})
    project.git("add", "a.py")
    assert project.run("diff", "--staged", *JSON).places == [load_at("a.py")]


def test_merge_of_an_unrelated_history(branched):
    branched.git("switch", "-q", "--orphan", "imported")
    branched.commit({"theirs.py": UNSAFE.replace("path", "file")})
    branched.git("switch", "-q", "feature")
    branched.git("merge", "-q", "--no-commit", "--allow-unrelated-histories", "imported")
    assert branched.run("diff", *JSON).places == [load_at("a.py")]


def test_clone_without_trees(branched, tmp_path):
    treeless = clone(branched, tmp_path / "treeless", "--filter=tree:0")
    assert reviewer("diff", "-C", treeless, "--base", "origin/main", *JSON).places == [load_at("a.py")]


def test_tree_reached_through_a_link_is_fixed(project, tmp_path):
    project.write({"a.py": UNSAFE})
    (tmp_path / "link").symlink_to(project.root)
    assert reviewer("audit", "-C", tmp_path / "link", "--fix", "--unsafe-fixes", *JSON).places == []
    assert (project.root / "a.py").read_text() == CLEAN


def test_hook_in_a_linked_worktree_keeps_gits_variables_from_its_scratch_folders(branched, tmp_path):
    branched.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    linked, scripts, log = Project(tmp_path / "linked"), tmp_path / "bin", tmp_path / "log"
    real_git = shutil.which("git")
    scripts.mkdir()
    (scripts / "git").write_text(f'#!/bin/sh\necho "$PWD $GIT_INDEX_FILE" >> {log}\nexec {real_git} "$@"\n')
    command = f"PATH={scripts}:$PATH {sys.executable} -m reviewer hook --select torch-load b.py"
    (scripts / "pre-commit").write_text(f"#!/bin/sh\n{command}\n")
    for script in scripts.iterdir():
        script.chmod(0o755)
    linked.write({"b.py": UNSAFE.replace("path", "file")})
    linked.git("add", "b.py")
    before = linked.git("ls-files", "--stage")
    commit = ["git", "-c", f"core.hooksPath={scripts}", "commit", "-m", "Load"]
    done = subprocess.run(commit, cwd=linked.root, capture_output=True, text=True, check=False)
    assert (done.returncode, "torch-load b.py:5" in done.stderr) == (1, True)
    assert linked.git("ls-files", "--stage") == before
    calls = [line.split(" ") for line in log.read_text().splitlines()]
    assert {(folder == str(linked.root), bool(index)) for folder, index in calls} == {(True, True), (False, False)}
