"""Requirements that are not PEP 508, and project metadata that is not PEP 621."""

import re
from collections.abc import Iterator
from typing import Any

import tomli
from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement

from reviewer.syntax.source import Source

# These name files, which the library would open.
_ON_DISK = ("readme", "license", "license-files")
# Hatch, PDM and pip fill these in first, and pip and uv also take options, paths and bare URLs.
_NOT_PEP_508 = re.compile(r"^[-./~]|[{$]|^[\w+]+:|^[^@;]*[/\\]|\.(whl|zip|gz)\b")
_COMMENT_OR_OPTIONS = re.compile(r"(^|\s)(#|--[a-z]).*")
_CONDA = re.compile(r"^#.*\bconda (create|install)\b|^@EXPLICIT|^[\w.-]+=[^=\s]+=[^=\s]+\s*$", re.MULTILINE)


class Flaw(Struct, frozen=True):
    """`subject` is the requirement as it is written, or else the key that is wrong."""

    subject: str
    reason: str
    line: int
    is_requirement: bool = True


def flaws_in_requirements(source: Source) -> list[Flaw]:
    """The lines of a requirements file that pip refuses. A list for conda or a page of prose has none."""
    entries = [(text, line) for text, line in _logical_lines(source) if text]
    flaws = [Flaw(text, reason, line) for text, line in entries if (reason := _objection(text))]
    is_mostly_wrong = len(flaws) > 1 and 2 * len(flaws) > len(entries)
    return [] if is_mostly_wrong or _CONDA.search(source.text) else flaws


def flaws_in_pyproject(source: Source) -> list[Flaw]:
    """What is wrong with the requirements and the `[project]` table of a file, if it is valid TOML."""
    try:
        document = tomli.loads(source.text)
    except tomli.TOMLDecodeError:
        return []
    project = _table(document, "project")
    lists = [
        project.get("dependencies"),
        _table(document, "build-system").get("requires"),
        *_table(project, "optional-dependencies").values(),
        *_table(document, "dependency-groups").values(),
    ]
    texts = [text for listed in lists if isinstance(listed, list) for text in listed if isinstance(text, str)]
    flaws = [
        Flaw(text, reason, _line_of(rf"""["']{re.escape(text.partition('"')[0])}""", source))
        for text in dict.fromkeys(texts)
        if (reason := _objection(text))
    ]
    return [*flaws, *(_project_flaws(document, source) if project else ())]


def _project_flaws(document: dict[str, Any], source: Source) -> Iterator[Flaw]:
    from pyproject_metadata import StandardMetadata

    project = _without_requirements({key: value for key, value in document["project"].items() if key not in _ON_DISK})
    # Poetry takes these from its own table, declared as dynamic or not.
    poetry = _table(_table(document, "tool"), "poetry")
    if not isinstance(dynamic := project.get("dynamic", []), list):
        yield Flaw("dynamic", "`dynamic` must be a list", _line_of(r"^\s*dynamic\b", source), is_requirement=False)
        return
    if "version" not in dynamic:
        project = {key: poetry[key] for key in ("name", "version") if key in poetry} | project
    # The library also limits the length of labels, which only a package index enforces.
    project["urls"] = {str(number): url for number, url in enumerate(_table(project, "urls").values())}
    try:
        StandardMetadata.from_pyproject({"project": project}, allow_extra_keys=True, all_errors=True)
    except ExceptionGroup as group:
        for error in group.exceptions:
            key = re.match(r"project\.([\w-]+)", getattr(error, "key", None) or "")
            name = key[1] if key else "project"
            line = _line_of(rf"^\s*(\[+project\.)?{name}\b", source, _line_of(r"^\s*\[project\b", source))
            yield Flaw(name, str(error).partition("\n")[0], line, is_requirement=False)


def _without_requirements(project: dict[str, Any]) -> dict[str, Any]:
    """Requirements are judged one by one, with what build tools add to their syntax."""

    def rest(listed: Any) -> Any:
        return [one for one in listed if not isinstance(one, str)] if isinstance(listed, list) else listed

    if "dependencies" in project:
        project["dependencies"] = rest(project["dependencies"])
    if extras := _table(project, "optional-dependencies"):
        project["optional-dependencies"] = {name: rest(listed) for name, listed in extras.items()}
    return project


def _objection(requirement: str) -> str | None:
    try:
        # pip and uv do without the space between a URL and its marker.
        Requirement(requirement.replace(";", " ;"))
    except InvalidRequirement as error:
        return None if _NOT_PEP_508.search(requirement) else str(error).partition("\n")[0]
    return None


def _logical_lines(source: Source) -> Iterator[tuple[str, int]]:
    pieces: list[str] = []
    for number, line in enumerate([*source.lines, ""], 1):
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\") or line.lstrip().startswith("#"):
            yield _COMMENT_OR_OPTIONS.sub("", "".join(pieces)).strip(), number + 1 - len(pieces)
            pieces = []


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    return inner if isinstance(inner := table.get(key), dict) else {}


def _line_of(pattern: str, source: Source, start: int = 1) -> int:
    """The parser keeps no positions."""
    numbered = enumerate(source.lines[start - 1 :], start)
    return next((number for number, line in numbered if re.search(pattern, line)), start)
