"""pydocstyle, where the repository or our settings ask for it."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, get_args

from msgspec import Struct

from reviewer.core.errors import UnreadableError
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import parents
from reviewer.settings.docstrings import Convention
from reviewer.settings.loading import PYPROJECT
from reviewer.syntax.source import NEWLINE, Source
from reviewer.tools.enforcement import Run
from reviewer.tools.policy import Policy, flags_in, subtable, words
from reviewer.tools.programs import ToolError
from reviewer.tools.ruff_config import RuffSetups
from reviewer.tree import Tree

_CONFIG_NAMES = (
    "setup.cfg",
    "tox.ini",
    ".pydocstyle",
    ".pydocstyle.ini",
    ".pydocstylerc",
    ".pydocstylerc.ini",
    PYPROJECT,
)
_CHOICES = ("convention", "select", "ignore")
_ADDITIONS = ("add-select", "add-ignore")
_FLAGS = (*_CHOICES, *_ADDITIONS, "match", "match-dir", "ignore-decorators", "property-decorators", "config")
_PROPERTIES = "property,cached_property,functools.cached_property"


class Options(Struct, frozen=True):
    """Which checks run. Codes may be beginnings of codes. With no convention, `select` alone picks them."""

    convention: str
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    add_select: tuple[str, ...]
    add_ignore: tuple[str, ...]
    ignore_decorators: str
    property_decorators: tuple[str, ...]
    ignore_self_only_init: bool


class Violation(Struct, frozen=True):
    """One thing that pydocstyle reports, about the definition called `name`."""

    code: str
    message: str
    line: int
    name: str


class PydocstyleSetups:
    """Get one with `tree.shared(PydocstyleSetups)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._policy = tree.shared(Policy)
        self._hooks = self._policy.hooks("pydocstyle", "pydocstyle")
        self.runs = Run("pydocstyle", self._hooks), Run("flake8", self._policy.hooks("flake8", "flake8"))
        self.config_in = cache(self._config_in)

    def of(self, path: str) -> Options | None:
        """The options for a file; None if pydocstyle is not to run on it. Raises ToolError."""
        config = self._repository_config(path)
        settings = self._tree.settings.docstrings
        if settings.convention and (config is not None or not is_test(path)):
            config = _merged(config or {}, {"convention": settings.convention})
        if config is None or not _matches(config, path) or _ruff_checks_docstrings(self._tree, path):
            return None
        convention = str(config.get("convention", "" if "select" in config or "ignore" in config else "pep257"))
        if convention and convention not in get_args(Convention):
            raise ToolError(f"pydocstyle has no convention called {convention}")
        return Options(
            convention,
            _codes(config.get("select", "D")),
            _codes(config.get("ignore")),
            _codes(config.get("add-select")),
            _codes(config.get("add-ignore")),
            str(config.get("ignore-decorators", "")),
            tuple(words(config.get("property-decorators", _PROPERTIES))),
            str(config.get("ignore-self-only-init")).lower() == "true",
        )

    def _repository_config(self, path: str) -> dict[str, Any] | None:
        config = self.config_in(posixpath.dirname(path))
        if not self._hooks:
            return config
        if (hook := next((hook for hook in self._hooks if hook.covers(path)), None)) is None:
            return None
        flags = dict(flags_in(hook.arguments, _FLAGS))
        return _merged((self._section(flags["config"]) if "config" in flags else config) or {}, flags)

    def _config_in(self, folder: str) -> dict[str, Any] | None:
        sections = (self._section(posixpath.join(folder, name)) for name in _CONFIG_NAMES)
        own = next((section for section in sections if section is not None), None)
        inherited = self.config_in(posixpath.dirname(folder)) if folder else self._from_flake8()
        if own is None:
            return inherited
        return own if str(own.get("inherit")).lower() == "false" else _merged(inherited or {}, own)

    def _section(self, path: str) -> dict[str, Any] | None:
        if not path.endswith(".toml"):
            return self._policy.ini(path, "pydocstyle")
        table = self._policy.toml(path, "tool", "pydocstyle")
        return None if table is None else {key.replace("_", "-"): value for key, value in table.items()}

    def _from_flake8(self) -> dict[str, Any] | None:
        """flake8-docstrings is pydocstyle under another name."""
        policy = self._policy
        hooks = policy.hooks("flake8", "flake8")
        installed = "flake8-docstrings" in " ".join([policy.requirements, *(d for h in hooks for d in h.dependencies)])
        convention = "".join(policy.flake8.get("docstring-convention", ()))
        if not installed or not convention:
            return None
        choice = {"select": "D"} if convention == "all" else {"convention": convention}
        return choice | {"add-ignore": policy.ignored_by_flake8}


def adopted_convention(tree: Tree) -> Convention | None:
    """The convention that the linters of the repository's root name, if any does."""
    policy = tree.shared(Policy)
    ruff = policy.toml(".ruff.toml") or policy.toml("ruff.toml") or policy.toml(PYPROJECT, "tool", "ruff") or {}
    hooks = policy.hooks("pydocstyle", "pydocstyle")
    named = [
        *(subtable(table, "pydocstyle").get("convention") for table in (subtable(ruff, "lint"), ruff)),
        *(value for hook in hooks for _, value in flags_in(hook.arguments, ["convention"])),
        (tree.shared(PydocstyleSetups).config_in("") or {}).get("convention"),
        *policy.flake8.get("docstring-convention", ()),
    ]
    conventions: tuple[Convention, ...] = get_args(Convention)
    return next((convention for name in named for convention in conventions if name == convention), None)


def violations(source: Source, options: Options) -> list[Violation]:
    """What pydocstyle says of a file. It compiles the code with our interpreter, but runs none of it."""
    from pydocstyle import checker, parser
    from pydocstyle import violations as known

    chosen = known.conventions[options.convention] if options.convention else known.ErrorRegistry.get_error_codes()
    codes = {code for code in known.ErrorRegistry.get_error_codes() if code.startswith(options.add_select)} | {
        code for code in chosen if code.startswith(options.select) and not code.startswith(options.ignore)
    }
    starts = [0, *(match.end() for match in NEWLINE.finditer(source.text))]
    try:
        errors = list(
            checker.ConventionChecker().check_source(
                NEWLINE.sub("\n", source.text),
                "module.py",
                re.compile(options.ignore_decorators) if options.ignore_decorators else None,
                set(options.property_decorators),
                ignore_self_only_init=options.ignore_self_only_init,
            )
        )
    except (parser.ParseError, parser.AllError, SyntaxError, ValueError, re.error) as error:
        raise UnreadableError(f"pydocstyle cannot read it: {str(error).splitlines()[0]}") from None
    return [
        Violation(
            error.code,
            error.message.partition(": ")[2],
            source.line_at(starts[min(error.line, len(starts)) - 1]),
            error.definition.name,
        )
        for error in errors
        if error.code in codes and not error.code.startswith(options.add_ignore) and not _is_bare_overload(error)
    ]


def _is_bare_overload(error: Any) -> bool:
    """pydocstyle reads a trailing comment as part of the decorator's name, and knows no `typing.overload`."""
    names = (decorator.name.partition("#")[0] for decorator in error.definition.decorators)
    return bool(error.code.startswith("D10")) and any(name.rpartition(".")[2] == "overload" for name in names)


def _ruff_checks_docstrings(tree: Tree, path: str) -> bool:
    try:
        return any(re.fullmatch(r"ALL|D\d*", code) for code in tree.shared(RuffSetups).of(path).selected)
    except ToolError:
        return False


def _merged(parent: Mapping[str, Any], child: Mapping[str, Any]) -> dict[str, Any]:
    """A child's choice of checks replaces its parent's, and their additions are joined."""
    if any(key in child for key in _CHOICES):
        parent = {key: value for key, value in parent.items() if key not in _CHOICES}
    additions = {key: [*words(parent.get(key)), *words(child.get(key))] for key in _ADDITIONS}
    return {**parent, **child, **additions}


def _matches(config: Mapping[str, Any], path: str) -> bool:
    file_pattern, folder_pattern = config.get("match", r"(?!test_).*\.py"), config.get("match-dir", r"[^\.].*")
    try:
        names = (posixpath.basename(folder) for folder in parents(path) if folder)
        in_folders = all(re.match(f"{folder_pattern}$", name) for name in names)
        return in_folders and re.match(f"{file_pattern}$", posixpath.basename(path)) is not None
    except re.error as error:
        raise ToolError(f"pydocstyle's match pattern is not valid: {error}") from None


def _codes(value: object) -> tuple[str, ...]:
    return tuple(word for word in words(value) if re.fullmatch(r"D\d*", word))
