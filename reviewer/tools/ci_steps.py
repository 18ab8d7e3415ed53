"""What a repository's CI runs: its steps, and those of the scripts and Makefiles that they start."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from reviewer.semantics.commands.command import SHELL_SUFFIXES
from reviewer.syntax.shell import blocks
from reviewer.syntax.shell.words import HOLE, TOP
from reviewer.syntax.source import Source
from reviewer.tools.policy import Policy, subtable
from reviewer.tree import Tree

_PIPELINE = re.compile(
    r"(\.github/(workflows|actions)/.*|\.(gitlab|circleci|buildkite|azure|azure-pipelines)/.*"
    r"|\.gitlab-ci|\.travis|azure-pipelines[^/]*|bitbucket-pipelines)\.ya?ml"
)
_SCRIPT_KEYS = ("run", "script", "before_script", "command", "commands", "bash", "cmd")
_TASK_FILES = {
    "tox": ("tox.ini", "tox.toml", "pyproject.toml"),
    "nox": ("noxfile.py",),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "invoke": ("tasks.py",),
    "lintrunner": (".lintrunner.toml",),
    "pixi": ("pixi.toml", "pyproject.toml"),
    **dict.fromkeys(("hatch", "poe", "pdm"), ("pyproject.toml",)),
}
_INSTALLING = frozenset({"install", "add", "echo", "which"})
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")
_SCRIPTS_KEPT = 1024

_Reader = Callable[[Source], Iterator[blocks.Block]]


class Step(NamedTuple):
    """One command, with a `HOLE` for what is known only when it runs, and the folder in which it runs."""

    words: tuple[str, ...]
    folder: str = ""

    def arguments_of(self, program: str) -> tuple[str, ...] | None:
        """What follows a program's name, behind any launcher such as `uv run`. None if the step does not run it."""
        if not any(program in word.replace("_", "-") for word in self.words):
            return None
        names = [re.split(r"[@=]", posixpath.basename(word))[0].replace("_", "-") for word in self.words]
        # The last one, as in `uvx --from ruff==0.5.1 ruff check`.
        at = max((index for index, name in enumerate(names) if name == program), default=None)
        return None if at is None or not _INSTALLING.isdisjoint(self.words[:at]) else self.words[at + 1 :]


@lru_cache(_SCRIPTS_KEPT)
def _steps_in(read: _Reader, text: str) -> list[Step]:
    """A replay reads the same scripts at every commit."""
    found = blocks.invocations_in(block for block in read(Source(text.encode())) if block.setting == "script")
    return [Step(tuple(word.text for word in one.words), one.folder.replace(TOP, "/")) for one, _ in found]


class CiSteps:
    """Get one with `tree.shared(CiSteps)`.

    `actions` are the actions and workflows of other repositories that it uses. `unread` is the text of the files
    that it hands to a task runner whose language we do not read.
    """

    def __init__(self, tree: Tree) -> None:
        self._policy = tree.shared(Policy)
        self._seen: set[object] = set()
        self._scripts = [path for path in tree.policy.files if path.endswith(SHELL_SUFFIXES)]
        self.steps: list[Step] = []
        self.actions: list[str] = []
        self.unread = self._policy.text("Jenkinsfile")
        pipelines = {path: self._pipeline(path) for path in tree.policy.files if _PIPELINE.fullmatch(path)}
        for pipeline in pipelines.values():
            self._walk(pipeline, "")
        # The list grows as the files that its steps start are read.
        for step in self.steps:
            self._follow(step)
        self.exists = bool(pipelines or self.unread)

    def _pipeline(self, path: str) -> Any:
        try:
            return yaml.load(self._policy.text(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            self.unread += self._policy.text(path)
            return None

    def _walk(self, root: Any, folder: str) -> None:
        pending = [(root, folder)]
        while pending:
            node, folder = pending.pop()
            # Aliases can repeat a node without end.
            if not isinstance(node, dict | list) or id(node) in self._seen:
                continue
            self._seen.add(id(node))
            if isinstance(node, dict):
                defaults = subtable(subtable(node, "defaults"), "run")
                folder = str(node.get("working-directory") or defaults.get("working-directory") or folder)
                self._read_step(node, _EXPRESSION.sub(HOLE, folder))
            pending += [(child, folder) for child in (node.values() if isinstance(node, dict) else node)]

    def _read_step(self, step: dict[str, Any], folder: str) -> None:
        for value in filter(None, map(step.get, _SCRIPT_KEYS)):
            lines = [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
            self._add(blocks.in_script, _EXPRESSION.sub("$CI_VALUE", "\n".join(lines)), folder)
        action = str(step.get("uses", "")).partition("@")[0]
        if action.endswith("/ruff-action"):
            inputs = subtable(step, "with")
            written = _EXPRESSION.sub(HOLE, f"ruff {inputs.get('args', 'check')} {inputs.get('src', '')}")
            self.steps.append(Step(tuple(written.split())))
        elif action and not action.startswith("./"):
            self.actions.append(action)

    def _add(self, read: _Reader, text: str, folder: str) -> None:
        for step in _steps_in(read, text):
            self.steps.append(step._replace(folder=posixpath.join(folder, step.folder).lstrip("/")))

    def _follow(self, step: Step) -> None:
        for path in self._files_started_by(step):
            if path not in self._seen and (text := self._policy.text(path)):
                self._seen.add(path)
                if path.endswith("Makefile"):
                    self._add(blocks.in_makefile, text, posixpath.dirname(path))
                elif path.endswith(SHELL_SUFFIXES) or re.match(r"#!.*sh\b", text):
                    self._add(blocks.in_script, text, step.folder)
                else:
                    self.unread += text

    def _files_started_by(self, step: Step) -> Iterator[str]:
        if (arguments := step.arguments_of("make")) is not None:
            folders = [after for flag, after in pairwise(arguments) if flag == "-C"]
            yield posixpath.normpath(posixpath.join(step.folder, *folders, "Makefile"))
        for runner, paths in _TASK_FILES.items():
            yield from paths if step.arguments_of(runner) is not None else ()
        yield posixpath.normpath(posixpath.join(step.folder, step.words[0])) if "/" in step.words[0] else ""
        for word in step.words:
            if word.endswith(SHELL_SUFFIXES):
                yield from (path for path in self._scripts if posixpath.basename(path) == posixpath.basename(word))
