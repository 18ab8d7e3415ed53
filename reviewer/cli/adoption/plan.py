"""The files that adopting the tool takes, and what is to become of each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reviewer.cli.adoption.claude_settings import CLAUDE_SETTINGS, STOP_HOOK, with_stop_hook
from reviewer.cli.adoption.coderabbit import Translation
from reviewer.cli.adoption.pre_commit import with_hook
from reviewer.cli.adoption.prek import PREK_CONFIG, with_prek_hook
from reviewer.cli.adoption.survey import Survey
from reviewer.core.errors import UnreadableError
from reviewer.core.templating import template_environment
from reviewer.core.wording import counted, printable, toml_string
from reviewer.repo.git import Git
from reviewer.settings.loading import PYPROJECT, SETTINGS_FILE, parse_toml
from reviewer.tools.policy import PRE_COMMIT_CONFIG
from reviewer.tree import Tree

WORKFLOW = ".github/workflows/reviewer.yml"
COMMANDS_WORKFLOW = ".github/workflows/reviewer-commands.yml"
UNKNOWN_ACTION = "OWNER/reviewer@v1"
_SHORT_CONFIG = ".pre-commit-config.yml"


class Step(NamedTuple):
    """`data` is the file's whole new content, or None if it is left alone. `text` is what to show of it."""

    path: str
    heading: str
    text: str = ""
    data: bytes | None = None


class Workflow(NamedTuple):
    """The Action that the workflow uses, as OWNER/REPO@REF if it is known, and the branch that fills the cache."""

    action: str | None
    branch: str


def default_branch(git: Git | None) -> str:
    """The branch that pull requests are merged into, if its name can stand in YAML as it is; else `main`."""
    if git is None:
        return "main"
    named = (git.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD") or "").removeprefix("origin/")
    if re.fullmatch(r"[A-Za-z][\w./-]*", named):
        return named
    return "master" if git.commit("master") and not git.commit("main") else "main"


def plan(root: Path, tree: Tree, found: Survey, workflow: Workflow, claude_code: bool) -> list[Step]:
    """The settings, the workflows and the hooks. What stands on disk decides, whether git tracks it or not."""
    hooks = [_hook(root, path, workflow.action) for path in _hook_configs(root)]
    hooks += [_stop_hook(root)] if claude_code else []
    workflows = [
        _workflow(root, WORKFLOW, "workflow.yml", workflow),
        _workflow(root, COMMANDS_WORKFLOW, "commands.yml", workflow),
    ]
    return [*_settings(root, tree, found), *workflows, *hooks]


def _settings(root: Path, tree: Tree, found: Survey) -> Iterator[Step]:
    brought = Translation(tree)
    translated = _rendered("coderabbit.toml", brought=brought).strip()
    if _has_settings_in_pyproject(tree):
        step = Step(PYPROJECT, "left alone, since it has [tool.reviewer]")
    else:
        step = _new_file(
            root, SETTINGS_FILE, _rendered("reviewer.toml", found=found, brought=brought, translated=translated)
        )
    yield step
    if brought.path and translated and not step.text:
        yield Step(brought.path, "comes to these settings; add by hand any that yours lack", f"{translated}\n")
    if brought.path and brought.left:
        yield Step(brought.path, "not translated", "".join(f"{line}\n" for line in brought.left))


def _has_settings_in_pyproject(tree: Tree) -> bool:
    try:
        tools = parse_toml(tree.snapshot.read(tree.snapshot.resolve(PYPROJECT) or "")).get("tool")
    except UnreadableError:
        return False
    return isinstance(tools, dict) and "reviewer" in tools


def _workflow(root: Path, usual: str, template: str, workflow: Workflow) -> Step:
    other_spelling = usual.replace(".yml", ".yaml")
    path = other_spelling if os.path.lexists(root / other_spelling) else usual
    return _new_file(root, path, _rendered(template, action=workflow.action or UNKNOWN_ACTION, branch=workflow.branch))


def _hook_configs(root: Path) -> list[str]:
    """prek reads only the first of these that exists, and pre-commit only the second."""
    present = [name for name in (PREK_CONFIG, PRE_COMMIT_CONFIG, _SHORT_CONFIG) if os.path.lexists(root / name)]
    return [name for name in present if name in (present[0], PRE_COMMIT_CONFIG)] or [PRE_COMMIT_CONFIG]


def _hook_entry(action: str | None, language: str) -> str:
    """With no repository to install from, pre-commit can only run the `reviewer` that is on the PATH."""
    if action is None:
        return _rendered(f"local-hook.{language}")
    source, _, ref = action.partition("@")
    # Unquoted, YAML would read a tag such as 1.10 as a number.
    rev = ref if language == "yaml" and re.fullmatch(r"v\d[\w.-]*", ref) else f'"{ref}"'
    return _rendered(f"hook.{language}", repository="/".join(source.split("/")[:2]), rev=rev)


def _hook(root: Path, path: str, action: str | None) -> Step:
    language, add = ("toml", with_prek_hook) if path == PREK_CONFIG else ("yaml", with_hook)
    file, entry = root / path, _hook_entry(action, language)
    try:
        if file.is_symlink() or (file.exists() and not file.is_file()):
            raise UnreadableError("it is not a regular file")
        data = add(file.read_bytes() if file.exists() else b"", entry)
    except UnreadableError as error:
        return Step(path, f"left alone, since {error}; add this to `repos` by hand", entry)
    if data is None:
        return Step(path, "left alone, since it has the hook")
    if file.exists():
        return Step(path, "gains this entry in `repos`", entry, data)
    return Step(path, "new", data.decode(), data)


def _stop_hook(root: Path) -> Step:
    file = root / CLAUDE_SETTINGS
    if not os.path.lexists(file):
        return _new_file(root, CLAUDE_SETTINGS, STOP_HOOK)
    try:
        if not file.is_file() or file.resolve() != file:
            raise UnreadableError("it is behind a link, or is not a regular file")
        data = with_stop_hook(file.read_bytes())
    except UnreadableError as error:
        return Step(CLAUDE_SETTINGS, f"left alone, since {error}; add this by hand", STOP_HOOK)
    if data is None:
        return Step(CLAUDE_SETTINGS, "left alone, since it has the Stop hook")
    return Step(CLAUDE_SETTINGS, "gains this Stop hook", STOP_HOOK, data)


def hook_runner(steps: list[Step]) -> str:
    """The program that reads the hook's config."""
    return "prek" if any(step.path in (PREK_CONFIG, _SHORT_CONFIG) for step in steps) else "pre-commit"


def _new_file(root: Path, path: str, text: str) -> Step:
    file = root / path
    if os.path.lexists(file):
        return Step(path, "left alone, since it exists")
    if file.resolve() != file:
        return Step(path, "left alone, since its folder is behind a link; write this by hand", text)
    return Step(path, "new", text, text.encode())


def _toml_value(value: str | int | list[str]) -> str:
    if isinstance(value, list):
        items = list(map(toml_string, value))
        return f"[{items[0]}]" if len(items) == 1 else "".join(["[\n", *(f"    {item},\n" for item in items), "]"])
    if isinstance(value, str) and "\n" in value:
        return "\n".join(['"""', *(toml_string(line)[1:-1] for line in value.split("\n"))]) + '"""'
    return toml_string(value) if isinstance(value, str) else str(value).lower()


def _rendered(name: str, **values: object) -> str:
    environment = template_environment()
    environment.keep_trailing_newline = True
    environment.filters |= {"toml": toml_string, "toml_value": _toml_value, "printable": printable, "counted": counted}
    return environment.get_template(f"init/{name}.j2").render(values)
