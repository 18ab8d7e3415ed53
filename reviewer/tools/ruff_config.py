"""Which ruff config governs a file, made safe to use, and the commands that the repository runs with it."""

import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.semantics.ignored import is_untracked
from reviewer.settings.loading import PYPROJECT
from reviewer.tools.enforcement import Run
from reviewer.tools.policy import Hook, Policy, any_glob, flags_in, relative_to, subtable, words
from reviewer.tools.programs import ToolError, version_of
from reviewer.tools.ruff_entries import FOLDER_KEYS, accepted, as_toml, assignments, left_out
from reviewer.tools.ruff_versions import Version, version_run
from reviewer.tree import Tree

RAISING = {
    **dict.fromkeys(("F501", "F509", "F521", "F525", "PLW1501"), "ValueError"),
    **dict.fromkeys(("F502", "F507", "F508", "PLE0241", "PLE1507", "RUF016"), "TypeError"),
    "F505": "KeyError",
    "PLE0643": "IndexError",
    "PLW0245": "AttributeError",
}
"""The sure bugs whose line cannot run, each with its exception."""
SURE_BUGS = (
    *RAISING,
    *("F503", "F506", "F524", "F822", "B025", "B035", "PLE0604", "PLE1205", "PLR1708"),
    *("F631", "F632", "F634", "F701", "F702", "F704", "F706", "F707", "F821", "F823", "F841", "F901"),
    *("B002", "B005", "B016", "B030", "PLE0101", "PLE0115", "PLE0117", "PLE0118", "PLE1206", "PLE1300"),
    *("PLW0133", "PLW0177", "PLW0711"),
)
NEWEST_PYTHON = "py314"
UNDEFINED_NAME = "F821"
_NEVER_OVERLOOKED = ",".join((UNDEFINED_NAME, *RAISING))
# By default ruff passes over folders with names such as `dist`, which tracked packages have too.
_NO_DEFAULT_EXCLUDES = "--config=exclude=[]"
WITHOUT_CONFIG = ("--isolated", f"--target-version={NEWEST_PYTHON}", _NO_DEFAULT_EXCLUDES)

# Ruff's defaults have been replaced once. These are in both sets.
_LASTING_DEFAULTS = ["E722", "F401", "F402", "F404", "F407", "F5", "F6", "F70", "F8", "F9"]
_FOUND_IN_FOLDERS = ["*.py", "*.pyi", "*.ipynb"]
_CONFIG_NAMES = (".ruff.toml", "ruff.toml", PYPROJECT)
_NOT_FOR_US = ("required-version", "cache-dir", "fix", "fix-only", "output-format", "extend", "analyze")
_SHARED_FLAGS = ("line-length", "target-version", "exclude", "extend-exclude", "config")
_SELECTOR_FLAGS = ("select", "extend-select", "ignore", "extend-ignore")
_LINT_FLAGS = (*_SELECTOR_FLAGS, "per-file-ignores", "extend-per-file-ignores")
_TURNING_OFF = ("ignore", "ignores", "unfixable")
_PREVIEW_SWITCHES = ("preview", "no-preview")

Command = tuple[str, ...]


class Setup(NamedTuple):
    """How ruff treats one file. `configs` are the files that the commands read, as (path, text).

    `overlooked` finds the lines that may raise and that the repository tells its linters to pass over.
    """

    lint: tuple[Command, ...]
    configs: tuple[tuple[str, str], ...] = ()
    format: Command | None = None
    overlooked: Command | None = None
    version: Version = Version(None)
    selected: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


class RuffSetups:
    """Get one with `tree.shared(RuffSetups)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._policy = policy = tree.shared(Policy)
        self._linters = policy.hooks("ruff(?! format)", "ruff", "ruff-check")
        self._formatters = policy.hooks("ruff format", "ruff-format")
        self._nearest = cache(self._nearest_config)
        self._setup = cache(self._make_setup)
        self._included = cache(self._find_included)

    def of(self, path: str) -> Setup:
        """The setup for a file. Raises ToolError if its config leads nowhere."""
        linters = tuple(hook for hook in self._linters if hook.covers(path))
        formatter = next((hook for hook in self._formatters if hook.covers(path)), None)
        return self._setup(self._nearest(posixpath.dirname(path)), linters, formatter)

    def run_of(self, code: str, path: str) -> Run:
        """How the repository would come to see a code, or `format`, in a file."""
        config = self._nearest(posixpath.dirname(path))
        is_included = bool(self._included(config).match(relative_to(posixpath.dirname(config or ""), path)))
        is_included = is_included and not is_untracked(path, self._under_policy)
        if code == "format":
            return Run("ruff format", self._formatters, is_included)
        return Run("ruff check", self._linters, is_included)

    @cached_property
    def _under_policy(self) -> Tree:
        """Ruff passes over what git ignores, and a change's own `.gitignore` must not count."""
        tree = self._tree
        return Tree(tree.policy, tree.settings, tree.policy, tree.analyser, None)

    def _find_included(self, config: str | None) -> re.Pattern[str]:
        try:
            tables = list(self._chain(config).values()) if config else []
        except ToolError:
            tables = []
        own = next((table["include"] for table in tables if "include" in table), _FOUND_IN_FOLDERS)
        lists = [own, *(table.get("extend-include") for table in tables)]
        return any_glob([str(glob).removeprefix("./") for globs in lists if isinstance(globs, list) for glob in globs])

    def _nearest_config(self, folder: str) -> str | None:
        candidates = (posixpath.join(around, name) for around in (folder, *parents(folder)) for name in _CONFIG_NAMES)
        return next((path for path in candidates if self._table(path) is not None), None)

    def _table(self, path: str) -> dict[str, Any] | None:
        return self._policy.toml(path, *(("tool", "ruff") if posixpath.basename(path) == PYPROJECT else ()))

    def _make_setup(self, config: str | None, linters: tuple[Hook, ...], formatter: Hook | None) -> Setup:
        lint = [self._flags(hook, _SHARED_FLAGS + _LINT_FLAGS) for hook in linters]
        if not self._linters:
            lint = [[]] if config else []
        format_flags = self._flags(formatter, _SHARED_FLAGS) if formatter else []
        named = [_named_config(flags) for flags in lint]
        chains = [self._chain(path) for path in dict.fromkeys([*named, config, _named_config(format_flags)]) if path]
        tables = [table for chain in chains for table in chain.values()]
        version = version_run(self._linters + self._formatters, tables, self._policy)
        selected = _codes(tables, lint, "select") if lint else []
        ignored = _codes(tables, lint, "ignore")
        unwanted = (*ignored, *self._policy.ignored_by_flake8)
        sure = ",".join(code for code in SURE_BUGS if not _named_by(unwanted, code))
        defaults = None if version.pin is None else [one for one in _LASTING_DEFAULTS if not _named_by(ignored, one)]
        commands = [_command(flags, config, defaults) for flags in lint]
        # Hooks that leave a file out leave it out for a reason, such as vendored code.
        if sure and commands:
            commands[0] += (f"--extend-select={sure}",)
        elif sure and not self._linters:
            commands = [self._without_config(sure, tables)]
        formats = formatter or (not self._formatters and (self._ci_formats or any("format" in one for one in tables)))
        is_linted = tables or self._linters or self._policy.flake8
        return Setup(
            tuple(commands),
            tuple(file for chain in chains for file in self._written(chain, defaults)),
            _command(format_flags, config, None) if formats else None,
            self._without_config(_NEVER_OVERLOOKED, tables) if is_linted else None,
            version,
            tuple(selected),
            tuple(ignored),
        )

    @cached_property
    def _ci_formats(self) -> bool:
        return self._policy.runs("ruff format")

    def _flags(self, hook: Hook, known: tuple[str, ...]) -> list[tuple[str, str]]:
        flags = []
        for name, value in flags_in(hook.arguments, known, _PREVIEW_SWITCHES):
            if name == "config" and "=" in value:
                flags += [(name, setting) for setting in self._inline_settings(value, hook.path)]
            elif name in _SELECTOR_FLAGS:
                known = subtable(self._usable({"lint": {name: words(value)}}, hook.path), "lint")[name]
                flags.append((name, ",".join(known)) if known else ("config", f"lint.{name}=[]"))
            else:
                flags.append((name, self._inside("", value) if name == "config" else value))
        return flags

    def _inline_settings(self, text: str, path: str) -> list[str]:
        try:
            return assignments(self._usable(self._safe(tomllib.loads(text), ""), path))
        except tomllib.TOMLDecodeError:
            raise ToolError(f"ruff's hook has a --config that is not valid TOML: {text}") from None

    def _inside(self, folder: str, written: object) -> str:
        path = self._tree.policy.resolve(posixpath.join(folder, str(written)))
        if path is None or _expands(path) or self._table(path) is None:
            raise ToolError(f"ruff's config names {written}, which is no config inside this repository")
        return path

    def _chain(self, path: str) -> dict[str, dict[str, Any]]:
        """A config followed by those that it extends."""
        chain: dict[str, dict[str, Any]] = {}
        while path not in chain:
            table = chain[path] = self._table(path) or {}
            if "extend" not in table:
                return chain
            path = self._inside(posixpath.dirname(path), table["extend"])
        raise ToolError(f"ruff's config {path} extends itself")

    def _written(self, chain: dict[str, dict[str, Any]], defaults: list[str] | None) -> Iterator[tuple[str, str]]:
        for path, parent in zip(chain, [*list(chain)[1:], None], strict=True):
            folder, name = posixpath.split(path)
            table = self._usable(self._safe(chain[path], folder), path)
            if parent:
                table["extend"] = relative_to(folder, parent)
            else:
                table.setdefault("exclude", [])
            if not parent and defaults is not None and "select" not in table:
                table["lint"] = {"select": defaults} | subtable(table, "lint")
            # Ruff takes the target version from the project beside its config.
            project_file = posixpath.join(folder, PYPROJECT)
            python = (self._policy.toml(project_file, "project") or {}).get("requires-python")
            project = {"project": {"requires-python": python}} if python else {}
            if name != PYPROJECT and project and project_file not in chain:
                yield project_file, "\n".join(assignments(project))
            yield path, "\n".join(assignments(project | {"tool": {"ruff": table}} if name == PYPROJECT else table))

    def _safe(self, table: dict[str, Any], folder: str) -> dict[str, Any]:
        """Without what would make ruff stop, write files or read outside the scratch copy."""
        safe = {key: value for key, value in table.items() if key not in _NOT_FOR_US}
        for key in set(FOLDER_KEYS) & set(safe):
            safe[key] = [
                entry
                for entry in words(safe[key])
                if not _expands(entry)
                and not re.match(r"/|\.\.(/|$)", posixpath.normpath(posixpath.join(folder, entry)))
            ]
        return safe

    def _usable(self, table: dict[str, Any], path: str) -> dict[str, Any]:
        """Without the entries of other versions, each of which is named unless it only turns a rule off."""
        kept = accepted(table, self._tree.analyser.cache)
        for keys, value in left_out(table, kept):
            if not any(key.endswith(_TURNING_OFF) for key in keys):
                entry = f"{'.'.join(keys)}: {as_toml(value)}"[:200]
                self._tree.skip(path, f"ruff {version_of('ruff')} does not know `{entry}`; the other entries apply")
        return kept

    def _without_config(self, codes: str, tables: list[dict[str, Any]]) -> Command:
        """A command that takes nothing from the repository but the names that it declares to be built in."""
        sections = [section for table in tables for section in (table, subtable(table, "lint"))]
        known = [name for section in sections for name in words(section.get("builtins"))]
        known += self._policy.flake8.get("builtins", ())
        return *WITHOUT_CONFIG, f"--select={codes}", f"--config=builtins={as_toml(known)}"


def _named_config(flags: list[tuple[str, str]]) -> str | None:
    return next((value for name, value in flags if name == "config" and "=" not in value), None)


def _command(flags: list[tuple[str, str]], config: str | None, defaults: list[str] | None) -> Command:
    command = tuple(f"--{name}={value}" if value else f"--{name}" for name, value in flags)
    if config or _named_config(flags):
        return command
    # With no config in the scratch copy, ruff would look for one in the user's home.
    selected = () if defaults is None else (f"--config=lint.select={as_toml(defaults)}",)
    return "--isolated", _NO_DEFAULT_EXCLUDES, *selected, *command


def _codes(tables: list[dict[str, Any]], commands: list[list[tuple[str, str]]], key: str) -> list[str]:
    """The codes that configs and hooks select or ignore."""
    keys = (key, f"extend-{key}")
    values = [section.get(name) for table in tables for section in (table, subtable(table, "lint")) for name in keys]
    return [
        code for value in [*values, *(v for flags in commands for k, v in flags if k in keys)] for code in words(value)
    ]


def _named_by(prefixes: Iterable[str], code: str) -> bool:
    return any(re.fullmatch(rf"{re.escape(prefix)}\d*", code) for prefix in prefixes)


def _expands(path: str) -> bool:
    """Ruff expands variables and the home folder in paths."""
    return "$" in path or "~" in path
