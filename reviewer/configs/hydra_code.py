"""What Python code tells Hydra: where its configs are, and which ones exist only at run time."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.repo.paths import is_within
from reviewer.semantics.imports.scan import SCAN
from reviewer.semantics.words import Words
from reviewer.syntax.python.excerpts import parse_excerpt
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, keyword_argument, string_value
from reviewer.syntax.python.parsing import parse_lines, parse_python
from reviewer.syntax.source import Source
from reviewer.tree import Change, Tree

ANY = "*"
_WORDS = ("hydra.main", "from hydra", "import hydra", "hydra_runner", "ConfigStore", "cs.store(")
_NAMES = ("hydra", "hydra_runner", "hydra_zen", "ConfigStore", "store", "SearchPathPlugin")
_CALLED = r"(?:\bmain|\binitialize|hydra_runner|(?i:store)\w*)"
_A_CALL = re.compile(rf"{_CALLED}\s*\(")
_AN_ALIAS = re.compile(rf"(?:hydra_runner|(?i:store)\w*) +as |= *[\w.]*{_CALLED} *(?:#|$)", re.MULTILINE)
_A_RENAMED_START = re.compile(r"\b(?:main|initialize) +as ")
_STARTS = ("main", "initialize")


class Start(NamedTuple):
    """A call that starts Hydra, with its `config_path` and `config_name`. One of the two may be empty."""

    line: int
    folder: str
    config_name: str
    is_decorator: bool


class HydraUse(Struct, frozen=True):
    """`stored` holds (group, name), with `*` for what is computed."""

    starts: list[Start]
    stored: list[tuple[str, str]]
    extends_search_path: bool


class EntryPoint(NamedTuple):
    """A call such as `@hydra.main`, the folder that it names, and its default config, which may be empty."""

    path: str
    line: int
    root: str
    config_name: str
    is_decorator: bool


class HydraCode:
    """All that a tree's Python says to Hydra. Get it with `tree.shared(HydraCode)`."""

    def __init__(self, tree: Tree) -> None:
        holding = tree.shared(Words).files_with_any(_NAMES)
        uses = _uses(tree, [path for path in holding if path.endswith(".py")])
        self.entry_points = [
            EntryPoint(path, line, root, name, is_decorator)
            for path, use in uses.items()
            for line, folder, name, is_decorator in use.starts
            if folder and (root := tree.snapshot.resolve(posixpath.join(posixpath.dirname(path), folder))) is not None
        ]
        self.extends_search_path = any(use.extends_search_path for use in uses.values())
        self._stored: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for path, use in uses.items():
            for stored in use.stored:
                self._stored[stored].append(path)
        self.stored_entry_points = [
            EntryPoint(path, line, posixpath.dirname(path), name, is_decorator)
            for path, use in uses.items()
            for line, folder, name, is_decorator in use.starts
            if not folder and self.may_store("", name)
        ]

    def may_store(self, group: str, name: str) -> bool:
        """Whether code may register this config in the ConfigStore."""
        return any((in_group, named) in self._stored for in_group in (group, ANY) for named in (name, ANY))

    def stored_options(self, group: str, folder: str) -> list[str]:
        """The names under which the code in a folder registers options of a group."""
        return [
            name
            for (in_group, name), paths in self._stored.items()
            if in_group == group and name != ANY and any(is_within(path, folder) for path in paths)
        ]


def moves_hydra(change: Change) -> bool:
    """Whether a change alters where code has Hydra look, or what it registers."""
    edited = [path for path in change.head.focus or () if path.endswith(".py")]
    before, after = (
        {
            path: ([start[1:] for start in use.starts], use.stored, use.extends_search_path)
            for path, use in _uses(tree, edited).items()
            if use.starts or use.stored or use.extends_search_path
        }
        for tree in (change.base, change.head)
    )
    return before != after


def _uses(tree: Tree, paths: list[str]) -> dict[str, HydraUse]:
    return tree.readable_facts(HYDRA_USE, sorted(filter(tree.snapshot.__contains__, paths)))


def _speaks_to_hydra(source: Source) -> bool:
    return any(map(source.text.__contains__, _WORDS))


def _excerpt(source: Source) -> PythonFile:
    if not _speaks_to_hydra(source):
        return parse_lines([], source)
    return parse_python(source) if _may_have_an_alias(source) else parse_excerpt(source, _A_CALL)


def _may_have_an_alias(source: Source) -> bool:
    # Many files import a script's `main` under another name, which is no alias of Hydra's.
    renamed = SCAN.extract(source).requests if _A_RENAMED_START.search(source.text) else ()
    is_hydras = (one.dotted.startswith("hydra.") and one.dotted.endswith(_STARTS) for one in renamed)
    return any(is_hydras) or _AN_ALIAS.search(source.text) is not None


def hydra_use(file: PythonFile) -> HydraUse:
    """The calls with which one file starts Hydra or registers configs."""
    if not _speaks_to_hydra(file.source):
        return HydraUse([], [], False)
    text = file.source.text
    starts, stored = [], []
    for call in file.find(cst.Call):
        name = file.name_of(call.func) or dotted_name(call.func) or ""
        last = call.func.attr.value if isinstance(call.func, cst.Attribute) else name.rpartition(".")[2]
        if last == "hydra_runner" or (name.startswith("hydra.") and last in _STARTS):
            folder = _argument(call, "config_path", 0)
            config = _argument(call, "config_name", 1) if last != "initialize" else ""
            config = "" if config == ANY else config
            if folder != ANY and (folder or config):
                starts.append(
                    Start(file.locate(call).line, folder, config, isinstance(file.parent(call), cst.Decorator))
                )
        elif "hydra_zen" in text and "store" in last.lower():
            stored.append((ANY, ANY))
        elif last == "store":
            stored.append((_argument(call, "group", 2), _argument(call, "name", 0).removesuffix(".yaml") or ANY))
    return HydraUse(starts, stored, "SearchPathPlugin" in text)


HYDRA_USE: Fact[HydraUse] = Fact(hydra_use, HydraUse, excerpt=_excerpt)


def _argument(call: cst.Call, keyword: str, position: int) -> str:
    """A literal argument's text: empty if it is absent or None, and `*` if it is computed."""
    positional = [argument for argument in call.args if not argument.keyword]
    argument = keyword_argument(call, keyword) or next(iter(positional[position:]), None)
    if argument is None or dotted_name(argument.value) == "None":
        return ""
    text = string_value(argument.value)
    return ANY if text is None else text
