"""The oldest release of a package that a tree's own requirements allow."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from reviewer import Tree
from reviewer.errors import UnreadableError
from reviewer.repo.snapshot import parents
from reviewer.settings.loading import parse_toml

_MANIFEST = re.compile(
    r"(?:^|/)(?P<name>pyproject\.toml|setup\.(?:py|cfg)|Pipfile|(?:environment|conda)[^/]*\.ya?ml"
    r"|requirements/[^/]+\.(?:txt|in)|[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in))$"
)
_INCLUDE = re.compile(r"\s*(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)")
# `packaging` reads only pip's spelling, and these also take Poetry's and conda's.
_TORCH = re.compile(
    r"""(?:install_requires\s*=\s*|-\s+["']?)?  # an entry of setup.cfg or of a YAML list
    (?:[\w-]+::)?(?:py)?torch(?:\s*\[[^]]*])?    # channel, name and extras
    (?P<bounds>\s*[<>=!~(@].*|\s+[\d\\].*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_FLOOR = re.compile(r"[\s(]*(?:={1,3}|>=?|~=?|\^)?\s*v?(\d{1,4})(?:\.(\d{1,4}))?")


class Requirement(NamedTuple):
    """Where torch is required. `oldest` is the major and minor version of the lower bound, if there is one."""

    path: str
    line: int
    oldest: tuple[int, int] | None


def may_declare_requirements(path: str) -> bool:
    """Whether a file is a list of requirements, or could be included by one."""
    return path.endswith((".txt", ".in")) or _MANIFEST.search(path) is not None


class TorchRequirements:
    """Get one with `tree.shared(TorchRequirements)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._declared: dict[str, list[Requirement]] = {}
        self._manifests = defaultdict(list)
        for path in sorted(tree.snapshot.entries):
            if manifest := _MANIFEST.search(path):
                self._manifests[path[: manifest.start()]].append(path)

    def nearest(self, path: str) -> Requirement | None:
        """The lowest bound in the nearest folder around a file that requires torch at all."""
        for folder in parents(path):
            if folder not in self._declared:
                self._declared[folder] = [one for file in self._manifests[folder] for one in self._read(file, set())]
            if declared := self._declared[folder]:
                return min(declared, key=lambda one: (one.oldest is None, one.oldest))
        return None

    def _read(self, written: str, seen: set[str]) -> Iterator[Requirement]:
        path = self._tree.snapshot.resolve(written)
        if path is None or path in seen or (source := self._tree.source(path)) is None:
            return
        seen.add(path)
        if path.endswith((".toml", "Pipfile")):
            for bounds in _in_toml(source.text):
                line = next((n for n, text in enumerate(source.lines, 1) if "torch" in text and bounds in text), 1)
                yield Requirement(path, line, _oldest(bounds))
            return
        # pip also ends a line at a lone CR, which git does not.
        for number, text in ((n, part) for n, line in enumerate(source.lines, 1) for part in line.split("\r")):
            code = text.partition("#")[0]
            if included := _INCLUDE.match(code):
                yield from self._read(posixpath.join(posixpath.dirname(path), included[1]), seen)
            entries = re.findall(r"""["']([^"']+)["']""", code) if path.endswith(".py") else [code]
            yield from (Requirement(path, number, _oldest(bounds)) for entry in entries for bounds in _bounds(entry))


def _in_toml(text: str) -> list[str]:
    """The bounds in the package's own dependencies or, failing that, in its extras and groups."""
    try:
        document = parse_toml(text.encode())
    except UnreadableError:
        return []
    main = [("project", "dependencies"), ("tool", "poetry", "dependencies"), ("packages",)]
    extra = [("project", "optional-dependencies"), ("dependency-groups",), ("tool", "poetry", "group")]
    for tables in (main, extra):
        if found := [bounds for keys in tables for bounds in _in_value(_at(document, keys))]:
            return found
    return []


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _in_value(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        yield from (bounds for entry in value if isinstance(entry, str) for bounds in _bounds(entry))
    elif isinstance(value, dict):
        for key, inner in value.items():
            pins = inner if isinstance(inner, list) else [inner]
            # A list of strings under `torch` is an extra of that name, not Poetry's list of constraints.
            if key == "torch" and (isinstance(inner, str) or all(isinstance(pin, dict) for pin in pins)):
                yield from (str(pin.get("version", "") if isinstance(pin, dict) else pin) for pin in pins)
            else:
                yield from _in_value(inner)


def _bounds(entry: str) -> list[str]:
    """What follows the name, if the entry requires torch."""
    found = _TORCH.fullmatch(entry.partition(";")[0].strip())
    return [(found["bounds"] or "").strip()] if found else []


def _oldest(bounds: str) -> tuple[int, int] | None:
    floors = (_FLOOR.match(clause) for clause in bounds.split(","))
    return max(((int(floor[1]), int(floor[2] or 0)) for floor in floors if floor), default=None)
