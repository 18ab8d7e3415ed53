"""The product as users get it: from a wheel, from a git URL, by the Action, and through the real pre-commit."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
import yaml

from tests.support.project import Project
from tests.support.samples import CLEAN, UNSAFE

ROOT = Path(__file__).parents[2]
SHIPPED = ("reviewer", "rules", "templates", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")

# One install serves the whole module.
pytestmark = pytest.mark.xdist_group("installed")


def run(*command, cwd=None, **environment):
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | environment,
        text=True,
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("installed")


@pytest.fixture
def source(shared_folder):
    """A git repository of what we ship, as it stands in the work tree."""
    folder = shared_folder / "source"
    if not folder.exists():
        Project(folder)
        for name in SHIPPED:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, folder)
        Project(folder).commit()
    return Project(folder)


def review_with_installed(requirement, project, target):
    """Install only our package; its dependencies are this environment's. The pre-commit tests install those too."""
    done = run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, requirement)
    assert done.returncode == 0, done.stdout
    project.commit({"a.py": CLEAN})
    project.write({"a.py": UNSAFE})
    libraries = [str(target), *(path for path in sys.path if path.endswith("site-packages"))]
    # -S keeps the editable install of the checkout out of reach.
    command = (sys.executable, "-S", target / "bin" / "reviewer", "diff", "--format", "markdown")
    scripts = sysconfig.get_path("scripts")
    return run(
        *command, cwd=project.root, PYTHONPATH=os.pathsep.join(libraries), PATH=f"{scripts}:{os.environ['PATH']}"
    )


def test_wheel_has_one_top_level_package_and_reviews_a_change(source, project, tmp_path):
    copy = shutil.copytree(source.root, tmp_path / "copy")
    done = run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, copy)
    assert done.returncode == 0, done.stdout
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = source.git("ls-files", "reviewer", "rules", "templates").splitlines()
    assert names == {name if name.startswith("reviewer/") else f"reviewer/{name}" for name in sources}
    done = review_with_installed(wheel, project, tmp_path / "site")
    assert (done.returncode, "torch-load" in done.stdout) == (1, True), done.stdout


def test_installed_from_a_git_url_it_reviews_a_change(source, project, tmp_path):
    done = review_with_installed(f"git+{source.root.as_uri()}", project, tmp_path / "site")
    assert (done.returncode, "torch-load" in done.stdout) == (1, True), done.stdout


def install_as_the_action(source, checkout, temp, **variables):
    action = shutil.copytree(source.root, temp / "action")
    shutil.copy(ROOT / "requirements.txt", action)
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][0]["run"]
    variables |= {"PYTHON": sys.executable, "INSTALL": "true", "MODEL": "false", "PROVIDER": ""}
    variables |= {"RUNNER_TEMP": temp, "GITHUB_ACTION_PATH": action, "GITHUB_OUTPUT": temp / "output"}
    return run("bash", "-eo", "pipefail", "-c", script, cwd=checkout, **variables)


def test_the_action_installs_with_uv_and_without_the_models_sdk(source, project, tmp_path, monkeypatch):
    if ".index-url=" in run(sys.executable, "-m", "pip", "config", "list").stdout:
        pytest.skip("pip is set to use a mirror, and then the Action does not use uv")
    for name in ("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    project.commit({"uv.toml": "[pip]\nno-index = true\n", "pip.py": "raise SystemExit(3)\n"})
    done = install_as_the_action(source, project.root, tmp_path, PIP_CONFIG_FILE=os.devnull)
    assert (done.returncode, "with pip" in done.stdout) == (0, False), done.stdout
    python = (tmp_path / "output").read_text().strip().removeprefix("python=")
    assert "No module named 'anthropic'" in run(python, "-I", "-c", "import anthropic").stdout
    project.write({"a.py": UNSAFE})
    done = run(python, "-I", "-m", "reviewer", "diff", cwd=project.root)
    assert (done.returncode, "torch-load a.py:5" in done.stdout) == (1, True), done.stdout


def test_the_action_keeps_to_where_pip_is_told_to_look(source, project, tmp_path):
    done = install_as_the_action(source, project.root, tmp_path, PIP_NO_INDEX="1", PIP_FIND_LINKS=project.root)
    assert (done.returncode, "Installing with pip" in done.stdout) == (1, True), done.stdout
    assert not (tmp_path / "reviewer-uv").exists()


@pytest.fixture
def hooked(project, source, shared_folder, monkeypatch):
    """A project with old debt, and our hook installed by pre-commit."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(shared_folder / "pre-commit"))
    config = f"repos:\n- repo: {source.root}\n  rev: {source.git('rev-parse', 'HEAD')}\n  hooks:\n  - id: reviewer\n"
    project.commit({".pre-commit-config.yaml": config, "old.py": UNSAFE.replace("path", "file"), "a.py": CLEAN})
    done = pre_commit(project, "install", "--install-hooks")
    assert done.returncode == 0, done.stdout
    return project


def pre_commit(project, *arguments):
    return run(sys.executable, "-m", "pre_commit", *arguments, cwd=project.root)


def test_commit_is_blocked_then_passes_once_fixed(hooked):
    hooked.write({"a.py": UNSAFE})
    blocked = run("git", "commit", "-am", "Load", cwd=hooked.root)
    assert blocked.returncode == 1
    assert "torch-load a.py:5" in blocked.stdout
    assert "old.py" not in blocked.stdout
    hooked.write({"a.py": f"{CLEAN}\n\nSTEPS = 3\n"})
    passed = run("git", "commit", "-am", "Load safely", cwd=hooked.root)
    assert passed.returncode == 0, passed.stdout


def test_commit_from_a_linked_worktree_leaves_its_index_alone(hooked, tmp_path):
    hooked.git("worktree", "add", "-qb", "side", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.write({"b.py": UNSAFE})
    linked.git("add", "b.py")
    before = linked.git("ls-files", "--stage")
    assert "torch-load b.py:5" in run("git", "commit", "-m", "Load", cwd=linked.root).stdout
    assert linked.git("ls-files", "--stage") == before


def test_from_ref_reviews_the_range(hooked):
    hooked.write({"a.py": UNSAFE})
    hooked.git("commit", "-qnam", "Load")
    done = pre_commit(hooked, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert (done.returncode, "torch-load a.py:5" in done.stdout, "old.py" in done.stdout) == (1, True, False)


def test_all_files_audits_and_prints_a_baseline_command_that_works(hooked):
    failed = pre_commit(hooked, "run", "--all-files")
    assert (failed.returncode, "torch-load old.py:5" in failed.stdout) == (1, True)
    command = next(line for line in failed.stdout.splitlines() if "--write-baseline" in line)
    assert run(*shlex.split(command), cwd=hooked.root).returncode == 0
    assert pre_commit(hooked, "run", "--all-files").returncode == 0
