"""How a repository sets its tools up: config files, the hooks of pre-commit or prek, and pinned versions."""

import configparser
import fnmatch
import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import yaml

from reviewer.core.errors import UnreadableError
from reviewer.repo.roles import manifest_folder
from reviewer.semantics.requirements import is_root_manifest
from reviewer.settings.loading import PYPROJECT, parse_toml
from reviewer.syntax.source import Source
from reviewer.tools.pins import bounds_in, is_exact, lowest
from reviewer.tree import Tree

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"

_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock")
_TASK_FILE = re.compile(r"\.github/workflows/.*|\.gitlab-ci\.yml|Makefile|[Jj]ustfile|tox\.ini|noxfile\.py")


class Hook(NamedTuple):
    """One use of a tool in the config at `path`. `version` is None for a local hook, and empty if we cannot tell it."""

    path: str
    arguments: tuple[str, ...]
    dependencies: tuple[str, ...]
    version: str | None
    includes: tuple[re.Pattern[str], ...]
    excludes: tuple[re.Pattern[str], ...]
    types: tuple[str, ...]

    def covers(self, path: str) -> bool:
        """Whether pre-commit would hand this file to the hook."""
        if path.endswith(".ipynb") and self.types and "jupyter" not in self.types:
            return False
        included = all(pattern.search(path) for pattern in self.includes)
        return included and not any(pattern.search(path) for pattern in self.excludes)


class _Globs(msgspec.Struct):
    """What prek takes in place of a regular expression."""

    glob: str | tuple[str, ...]


class _Filtered(msgspec.Struct, kw_only=True):
    files: str | _Globs = ""
    exclude: str | _Globs = "^$"


class _HookEntry(_Filtered, kw_only=True):
    id: str
    entry: str = ""
    args: tuple[str | int | float, ...] = ()
    additional_dependencies: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    types_or: tuple[str, ...] = ()
    stages: tuple[str, ...] = ()


class _Repository(msgspec.Struct):
    hooks: tuple[_HookEntry, ...] = ()
    rev: str | int | float | None = None


class _PreCommit(_Filtered, kw_only=True):
    repos: tuple[_Repository, ...] = ()
    ci: Any = None


class Policy:
    """The tool configs that apply to a tree. Get one with `tree.shared(Policy)`.

    A config that cannot be read counts as empty and is listed as skipped.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._tables: dict[str, dict[str, Any]] = {}
        self._versions: dict[str, list[str]] = {}

    def has(self, path: str) -> bool:
        """Whether a file stands at the path, or a link to one inside the tree."""
        return (self._tree.policy.resolve(path) or "") in self._tree.policy

    def text(self, path: str) -> str:
        """A file's text; empty if there is none."""
        try:
            return Source(self._tree.policy.read(self._tree.policy.resolve(path) or "")).text if self.has(path) else ""
        except UnreadableError as error:
            self._tree.skip(path, error.reason)
            return ""

    def toml(self, path: str, *keys: str) -> dict[str, Any] | None:
        """The table under these keys of a TOML file, if both exist."""
        if not self.has(path):
            return None
        if path not in self._tables:
            try:
                self._tables[path] = parse_toml(self.text(path).encode())
            except UnreadableError as error:
                self._tree.skip(path, error.reason)
                self._tables[path] = {}
        table: Any = self._tables[path]
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        return table if isinstance(table, dict) else None

    def ini(self, path: str, section: str) -> dict[str, str] | None:
        """A section of an INI file, with hyphens in its keys."""
        if f"[{section}]" not in (text := self.text(path)):
            return None
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#", ";"))
        try:
            parser.read_string(text)
        except configparser.Error as error:
            self._tree.skip(path, f"it is not a valid INI file: {error.message.splitlines()[0]}")
            return None
        return {key.replace("_", "-"): value for key, value in parser[section].items()} if section in parser else None

    def hooks(self, command: str, *ids: str) -> list[Hook]:
        """The hooks with one of these ids, and the local hooks whose entry runs `command`."""
        found: list[Hook] = []
        for path, config in self._hook_configs.items():
            try:
                found += list(self._hooks(path, config, command, ids))
            except (re.error, ValueError) as error:
                self._tree.skip(path, f"a hook's pattern or entry is not valid: {error}")
        return found

    @property
    def has_hook_service(self) -> bool:
        """Whether the hooks are set up for pre-commit.ci, which runs them with no workflow."""
        return any(config.ci is not None for config in self._hook_configs.values())

    def pinned(self, package: str) -> str | None:
        """The exact version of a package that the repository names."""
        return next((lowest(bounds) for bounds in self.versions(package) if is_exact(bounds)), None)

    def versions(self, package: str) -> list[str]:
        """The bounds that the root project, its hooks and CI give a package or, if none, that any project does."""
        if package not in self._versions:
            hooks = (
                hook
                for config in self._hook_configs.values()
                for repository in config.repos
                for hook in repository.hooks
            )
            in_hooks = (line for hook in hooks for line in (hook.entry, *hook.additional_dependencies))
            at_root = "\n".join([self.requirements, *map(self.text, (*_LOCK_FILES, *self._tasks)), *in_hooks])
            others = (self.text(path) for path in self._tree.policy.files if manifest_folder(path))
            self._versions[package] = bounds_in(at_root, package) or bounds_in("\n".join(others), package)
        return self._versions[package]

    def runs(self, command: str) -> bool:
        """Whether CI or a task runner runs a command."""
        return any(re.search(rf"^[^#\n]*\b{command}\b", self.text(path), re.MULTILINE) for path in self._tasks)

    @cached_property
    def _tasks(self) -> list[str]:
        return list(filter(_TASK_FILE.fullmatch, self._tree.policy.files))

    @cached_property
    def requirements(self) -> str:
        """The text of the files in which the root project names its dependencies."""
        return "\n".join(map(self.text, filter(is_root_manifest, self._tree.policy.files)))

    @cached_property
    def flake8(self) -> dict[str, list[str]]:
        """flake8's options, each as a list of words."""
        sections = [self.ini(path, "flake8") for path in (".flake8", "setup.cfg", "tox.ini")]
        options = next(filter(None, [*sections, self.toml(PYPROJECT, "tool", "flake8")]), {})
        for hook in self.hooks("flake8", "flake8"):
            options = options | dict(flags_in(hook.arguments, ("ignore", "extend-ignore", "docstring-convention")))
        return {key: words(value) for key, value in options.items()}

    @property
    def ignored_by_flake8(self) -> list[str]:
        """The codes, or their beginnings, that flake8 is told to ignore."""
        return [*self.flake8.get("ignore", ()), *self.flake8.get("extend-ignore", ())]

    @cached_property
    def _hook_configs(self) -> dict[str, _PreCommit]:
        return {path: self._hook_config(path) for path in (PRE_COMMIT_CONFIG, PREK_CONFIG) if self.has(path)}

    def _hook_config(self, path: str) -> _PreCommit:
        try:
            return msgspec.convert(
                (self.toml(path) if path == PREK_CONFIG else yaml.safe_load(self.text(path))) or {}, _PreCommit
            )
        except (yaml.YAMLError, ValueError, RecursionError, msgspec.ValidationError) as error:
            self._tree.skip(path, f"it is not a valid config of hooks: {str(error).splitlines()[0]}")
            return _PreCommit()

    def _hooks(self, path: str, config: _PreCommit, command: str, ids: Collection[str]) -> Iterator[Hook]:
        for repository in config.repos:
            for hook in repository.hooks:
                entry = re.search(rf"(?:^|[\s/]){command}(?=\s|$)([^;&|'\"]*)", hook.entry)
                if (entry if hook.entry else hook.id in ids) and hook.stages != ("manual",):
                    yield Hook(
                        path,
                        (*shlex.split(entry[1] if entry else ""), *map(str, hook.args)),
                        hook.additional_dependencies,
                        None if repository.rev is None else self._version_at(str(repository.rev), path),
                        (_pattern(config.files), _pattern(hook.files)),
                        (_pattern(config.exclude), _pattern(hook.exclude)),
                        hook.types + hook.types_or,
                    )

    def _version_at(self, revision: str, path: str) -> str:
        """A tag's version or, for a commit, the one in the comment that `autoupdate --freeze` leaves."""
        frozen = re.search(rf"{re.escape(revision)}\W*#\s*(?:frozen:)?\s*(v?[\d.]+)", self.text(path))
        version = re.fullmatch(r"v?(\d+(\.\d+)+)", frozen[1] if frozen else revision)
        return version[1] if version else ""


def _pattern(written: str | _Globs) -> re.Pattern[str]:
    if isinstance(written, str):
        return re.compile(written)
    return any_glob([written.glob] if isinstance(written.glob, str) else written.glob)


def any_glob(globs: Sequence[str]) -> re.Pattern[str]:
    """What matches one of these globs, as prek and ruff read them."""
    return re.compile("|".join(rf"\A{_glob_as_regex(glob)}\Z" for glob in globs) or "(?!)")


def _glob_as_regex(glob: str) -> str:
    """As in fnmatch, `*` also matches a slash. `**/` may match nothing, and braces hold choices."""

    def translated(part: str) -> str:
        if part.startswith("{") and part.endswith("}"):
            return f"(?:{'|'.join(map(translated, part[1:-1].split(',')))})"
        return "(?:.*/)?" if part == "**/" else fnmatch.translate(part).removesuffix(r"\Z").removesuffix(r"\z")

    return "".join(map(translated, re.split(r"(\*\*/|\{[^{}]*\})", glob)))


def flags_in(
    arguments: Sequence[str], with_value: Collection[str], switches: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    """The known flags of a command line with their values. No other argument ever reaches a tool."""
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.removeprefix("--").partition("=")
        if argument.startswith("--") and name in with_value:
            yield name, value if equals else next(remaining, "")
        elif argument.startswith("--") and name in switches:
            yield name, ""


def words(value: object) -> list[str]:
    """The items of a list, or of a string that separates them with commas or spaces."""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value or "")
    return re.findall(r"[^\s,]+", text)


def relative_to(folder: str, path: str) -> str:
    """A path of the tree as seen from one of its folders."""
    return posixpath.relpath(f"/{path}", f"/{folder}")


def subtable(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    """The table under a key; empty if anything else stands there."""
    value = table.get(key)
    return value if isinstance(value, dict) else {}
