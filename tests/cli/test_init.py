import os
import pty
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from pre_commit.clientlib import load_config

from reviewer.settings.loading import parse_settings
from reviewer.settings.schema import Settings
from tests.support.project import reviewer

ROOT = Path(__file__).parents[2]
HOOKS = ".pre-commit-config.yaml"
WORKFLOW = ".github/workflows/reviewer.yml"
COMMANDS = ".github/workflows/reviewer-commands.yml"
SHARED = 'def collate(rows):\n    """Stack.\n\n    Args:\n        rows: The rows.\n    """\n    return rows\n'


def units(*folders):
    return {f"{folder}/{name}": "" for folder in folders for name in ("train.py", "requirements.txt")}


def settings_after_init(project, files):
    project.write(files)
    assert project.run("init").status == 0
    return parse_settings((project.root / "reviewer.toml").read_bytes(), "reviewer.toml")


def contents(project):
    files = (path for path in project.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(project.root).as_posix(): path.read_bytes() for path in files}


def test_it_describes_what_the_repository_has(project):
    files = units("recipes/a", "recipes/b", "packages/core", "packages/extra") | {
        **dict.fromkeys(["lib/__init__.py", "lib/models/a/setup.py", "lib/models/b/setup.py"], ""),
        "recipes/a/collate.py": SHARED,
        "recipes/b/collate.py": SHARED,
        "ci/sync.py": 'import shutil\nCOPIES = {"recipes/a/collate.py": ["recipes/b/collate.py"]}\n',
        "recipes/a/conf/base.yaml": "lr: 1\n",
        "recipes/a/conf/run.yaml": "defaults: [base, _self_]\n",
        "recipes/b/base.yml": "lr: 1\n",
        "recipes/b/run.yml": "inherit_from: base.yml\ntokenizer: base.yml\n",
    }
    settings = settings_after_init(project, files)
    assert settings.recipes.units == ("recipes/*",)
    assert settings.copies.map == "ci/sync.py:COPIES"
    assert settings.configs.parent_keys == (*Settings().configs.parent_keys, "inherit_from")
    text = (project.root / "reviewer.toml").read_text()
    assert "#   recipes/a/conf\n" in text
    assert settings.docstrings == Settings().docstrings
    assert 'may find a lot.\n# convention = "google"' in text

    project.write({"recipes/b/collate.py": SHARED + "x = 1\n"})
    assert project.audit(None, "--select", "copy-drift").places == [("copy-drift", "recipes/b/collate.py", 8)]


def test_a_convention_that_a_linter_enforces_wins_over_habit(project):
    settings_after_init(project, {"a.py": SHARED, "pyproject.toml": '[tool.pydocstyle]\nconvention = "numpy"\n'})
    assert 'follows them.\n# convention = "numpy"' in (project.root / "reviewer.toml").read_text()


def test_each_commented_setting_is_valid_once_it_is_switched_on(project):
    settings_after_init(project, units("recipes/a", "recipes/b") | {"a.py": SHARED})
    lines = (project.root / "reviewer.toml").read_text().splitlines()
    project.write(
        {"reviewer.toml": "\n".join(x[2:] if x[:2] == "# " and (" = " in x or "[" in x) else x for x in lines)}
    )
    assert project.audit(None, "--select", "recipe-layout").places[0][0] == "recipe-layout"


def test_shared_code_beside_recipes_is_not_made_a_unit_and_odd_names_stay_literal(project):
    settings = settings_after_init(project, units('examples/a"[1]', "examples/é") | {"examples/common/x.py": ""})
    assert settings.recipes.units == (r'examples/a"\[1]', "examples/é")


def test_it_shows_what_it_writes_and_a_second_run_changes_nothing(project):
    preview = project.run("init", "--dry-run")
    assert contents(project) == {}
    project.run("init")
    written = contents(project)
    assert written.keys() == {"reviewer.toml", WORKFLOW, COMMANDS, HOOKS}
    assert all(line in preview.out for data in written.values() for line in data.decode().splitlines())
    assert parse_settings(written["reviewer.toml"], "reviewer.toml") == Settings()
    assert project.run("init").out.endswith("Nothing was written.\n")
    assert contents(project) == written


@pytest.mark.parametrize(
    "existing",
    [
        {"reviewer.toml": "not even toml", WORKFLOW: "ours"},
        {"pyproject.toml": "[tool.reviewer]\n", ".github/workflows/reviewer.yaml": "ours"},
        {".gitignore": "*\n", "reviewer.toml": "", WORKFLOW: ""},
    ],
)
def test_it_overwrites_and_shadows_nothing(project, existing):
    project.write(existing)
    before = contents(project)
    assert project.run("init").status == 0
    after = contents(project)
    assert after.pop(HOOKS)
    assert after.pop(COMMANDS)
    assert after == before


def test_it_writes_through_no_link(project, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (project.root / ".github").symlink_to(outside)
    for name in ("reviewer.toml", HOOKS):
        (project.root / name).symlink_to(outside / name)
    assert project.run("init").out.endswith("Nothing was written.\n")
    assert list(outside.iterdir()) == []


def test_the_workflow_is_the_example_and_the_hook_is_the_published_one(project):
    assert "on each contributor's PATH" in project.run("init").out
    for path in map(Path, (WORKFLOW, COMMANDS)):
        assert (project.root / path).read_text() == (ROOT / "examples/workflows" / path.name).read_text()
    (written,) = yaml.safe_load((project.root / HOOKS).read_text())["repos"][0]["hooks"]
    (published,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert written.pop("language") == "system"
    assert written.items() <= published.items()


def test_the_workflow_names_the_given_action_and_the_default_branch(project):
    project.commit()
    project.git("branch", "-m", "master")
    assert project.run("init", "--action", "two\nlines").status == 2
    assert "replace OWNER/" in project.run("init").out
    project.write({WORKFLOW: None, COMMANDS: None})
    assert "OWNER" not in project.run("init", "--action", "org/tool@v2").out
    text = (project.root / WORKFLOW).read_text()
    assert "branches: [master]\n" in text
    assert "- uses: org/tool@v2\n" in text
    assert "- uses: org/tool@v2\n" in (project.root / COMMANDS).read_text()


def test_it_names_each_file_that_holds_the_placeholder(project):
    assert f"In {WORKFLOW}, {COMMANDS} and {HOOKS}, replace" in project.run("init", "--action", "OWNER/reviewer@v1").out


@pytest.mark.parametrize("ref", ["v2.1", "1.10", "1234e56", "release/2", "no"])
def test_with_an_action_pre_commit_installs_the_hook_from_its_repository(project, ref):
    assert "PATH" not in project.run("init", "--action", f"org/tool/folder@{ref}").out
    (entry,) = load_config(str(project.root / HOOKS))["repos"]
    assert entry == {"repo": "https://github.com/org/tool", "rev": ref, "hooks": [{"id": "reviewer"}]}


def test_the_hook_that_it_writes_stops_a_bad_commit(project, tmp_path):
    project.run("init")
    project.commit()
    project.write({"bad.py": "def (\n"})
    project.git("add", "bad.py")
    environment = os.environ | {
        "PRE_COMMIT_HOME": str(tmp_path / "home"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = [sys.executable, "-m", "pre_commit", "run"]
    done = subprocess.run(command, cwd=project.root, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, "syntax-error" in done.stdout) == (1, True), done.stdout


CONFIG = "# Hooks, é\nrepos:\n  - repo: meta\n    hooks:\n      - id: identity  # why\n"


@pytest.mark.parametrize(
    "old",
    [
        CONFIG.encode(),
        CONFIG.encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        CONFIG.rstrip().encode(),
        CONFIG.replace("\n", "\r\n").encode(),
        CONFIG.replace("\n  ", "\n").encode(),
        f"---\n{CONFIG}\n# About CI\nci:\n  skip: [a]\n...\n".encode(),
        f"{CONFIG}        files: |+\n          a\n\nfail_fast: true\n".encode(),
        f"{CONFIG}        files: |\n          no final newline".encode(),
        b"repos:\n-   &first\n    repo: meta\n    hooks: []\n",
        b"repos: &all\n  - {repo: meta, hooks: []}\n",
        b"repos:  # none yet\nfail_fast: true\n",
        b"repos:",
        b"fail_fast: true",
        b"# Nothing yet\n",
    ],
)
def test_a_pre_commit_config_gains_the_hook_and_loses_no_byte(project, old):
    project.write({HOOKS: old})
    (project.root / HOOKS).chmod(0o600)
    project.run("init")
    new = (project.root / HOOKS).read_bytes()
    kept = next((at for at, byte in enumerate(old) if new[at] != byte), len(old))
    assert new.endswith(old[kept:])
    config = yaml.safe_load(new)
    (ours,) = (repo for repo in config["repos"] if repo["repo"] == "local")
    config["repos"].remove(ours)
    assert ours["hooks"][0]["id"] == "reviewer"
    before = yaml.safe_load(old) or {}
    assert config == before | {"repos": before.get("repos") or []}
    assert b"\r" not in old or new.count(b"\n") == new.count(b"\r\n")
    assert b"# About CI" not in old or b"# About CI\nci:" in new
    assert (project.root / HOOKS).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "old",
    [
        b"repos: []\n",
        b"repos: [\n",
        b"- a\n",
        b"repos: 3\n",
        b"# \xe9\nrepos:\n",
        b"{}",
        b"repos: [{repo: meta, hooks: []}]",
    ],
)
def test_a_config_that_cannot_be_added_to_is_left_alone_with_advice(project, old):
    project.write({HOOKS: old})
    assert "add this to `repos` by hand" in project.run("init").out
    assert (project.root / HOOKS).read_bytes() == old


@pytest.mark.parametrize(
    ("flags", "answer", "writes"), [([], b"n\n", False), ([], b"\n", True), (["--yes"], b"n\n", True)]
)
def test_on_a_terminal_it_asks_first(project, flags, answer, writes):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "reviewer", "init", "-C", project.root, *flags]
    os.write(ours, answer)
    done = subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, timeout=120, check=False)
    os.close(theirs)
    os.close(ours)
    assert (done.returncode, bool(contents(project))) == (0, writes)


def test_a_bare_repository_is_refused(project, tmp_path):
    project.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    outcome = reviewer("init", "-C", tmp_path / "bare")
    assert (outcome.status, "no work tree" in outcome.err) == (2, True)


@pytest.mark.parametrize(("copy", "offered"), [("b/collate.py", True), ("b/test_collate.py", False)])
def test_a_map_whose_only_copy_has_drifted_is_known_by_the_files_name(project, copy, offered):
    script = f'import shutil\nCOPIES = {{"a/collate.py": "{copy}"}}\n'
    files = {"a/collate.py": "pad = 0\n", copy: "pad = 1\n", "sync.py": script}
    assert (settings_after_init(project, files).copies.map == "sync.py:COPIES") is offered


PREK = '# Hooks, é\nfail_fast = true\n\n[[repos]]\nrepo = "builtin"\nhooks = [{ id = "check-toml" }]\n'
PREK_ARRAY = 'repos = [\n    { repo = "builtin", hooks = [{ id = "check-toml" }] },\n]\nfail_fast = true\n'


@pytest.mark.parametrize(
    "files",
    [{"prek.toml": PREK}, {"prek.toml": PREK_ARRAY}, {"prek.toml": PREK, HOOKS: CONFIG}, {HOOKS[:-4] + "yml": CONFIG}],
    ids=["tables", "array", "both-configs", "yml"],
)
def test_prek_runs_the_hook(project, tmp_path, files):
    project.commit(files)
    assert "prek install " in project.run("init").out
    assert (project.root / HOOKS).exists() == (HOOKS in files)
    assert all("reviewer hook" in (project.root / path).read_text("utf-8") for path in files)
    scripts = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}", "PREK_HOME": str(tmp_path)}
    subprocess.run([scripts / "prek", "install"], cwd=project.root, env=environment, check=True)
    project.write({"broken.py": "def train(:\n"})
    project.git("add", "-A")
    command = ["git", "commit", "-m", "Break"]
    done = subprocess.run(command, cwd=project.root, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, "syntax-error" in done.stdout + done.stderr) == (1, True)


@pytest.mark.parametrize(
    "old",
    [
        PREK.encode("utf-8-sig"),
        PREK.rstrip().encode(),
        PREK.replace("\n", "\r\n").encode(),
        PREK_ARRAY.replace("\n", "\r\n").encode(),
        f'{PREK}\n[[repos]]\nrepo = "meta"\n[[repos.hooks]]\nid = "identity"\n'.encode(),
        b"repos = []",
        b"",
    ],
)
def test_a_prek_config_gains_the_hook_once_and_loses_no_byte(project, old):
    project.write({"prek.toml": old})
    for _ in range(2):
        project.run("init", "--action", "acme/reviewer@1.10")
    new = (project.root / "prek.toml").read_bytes()
    kept = next((at for at, byte in enumerate(old) if new[at] != byte), len(old))
    assert new.endswith(old[kept:])
    assert b"\r" not in old or new.count(b"\n") == new.count(b"\r\n")
    ours = {"repo": "https://github.com/acme/reviewer", "rev": "1.10", "hooks": [{"id": "reviewer"}]}
    assert tomllib.loads(new.decode("utf-8-sig"))["repos"].count(ours) == 1


@pytest.mark.parametrize("old", [b"repos = [\n", b"repos = 3\n", b"# \xe9\n"])
def test_a_prek_config_that_cannot_be_added_to_is_left_alone_with_advice(project, old):
    project.write({"prek.toml": old})
    assert "add this to `repos` by hand" in project.run("init").out
    assert ((project.root / "prek.toml").read_bytes(), (project.root / HOOKS).exists()) == (old, False)


def test_it_proposes_the_schema_that_a_folder_of_configs_matches(project):
    names = [f"option_{letter}" for letter in "abcdefgh"]
    schema = "from pydantic import BaseModel\n\n\nclass Run(BaseModel):\n" + "".join(
        f"    {one}: int\n" for one in names
    )
    files = {f"examples/{size}/run.yaml": "".join(f"{one}: {size}\n" for one in names) for size in range(4)}
    files |= {"lib/config.py": schema, "examples/0/fsdp.yaml": "distributed_type: FSDP"}
    patterns = ("examples/**/*.yaml", "!examples/0/fsdp.yaml")
    assert settings_after_init(project, files).configs.schemas == {"lib/config.py:Run": patterns}
    outcome = project.audit({"examples/new.yaml": "option_z: 1"}, "--select", "config-unknown-key")
    assert [finding["path"] for finding in outcome.findings] == ["examples/new.yaml"]
