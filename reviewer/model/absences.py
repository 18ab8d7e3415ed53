"""Claims that a name is absent. The model says where, and we search."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

import libcst as cst
from msgspec import Meta, Struct

from reviewer.configs.linked.documents import Documents
from reviewer.core.findings import Evidence, Location
from reviewer.model.errors import RefusedError
from reviewer.model.workspace import Workspace
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_HASH_COMMENTS = (".py", ".sh", ".toml", *YAML_SUFFIXES)
_STARRED = (cst.StarredElement, cst.StarredDictElement, cst.Arg)


class Absence(Struct, frozen=True):
    """A name that does not occur, at head, in some files or in some lines of one file. It is searched for you."""

    name: Annotated[str, Meta(description="One bare name, such as `torch_dtype` or `max-steps`.", max_length=100)]
    within: Annotated[
        tuple[str, ...], Meta(description="Files or folders. None stands for the whole repository.", max_length=20)
    ] = ()
    lines: Annotated[
        tuple[Annotated[int, Meta(ge=1)], ...],
        Meta(description="The first and last line, if it is absent from only a part of one file.", max_length=2),
    ] = ()

    def is_named_in(self, text: str) -> bool:
        """Whether a text has the name as a word of its own."""
        return bool(_word(self.name).search(text))

    def places(self, workspace: Workspace) -> list[Location]:
        """What is searched. Raises RefusedError."""
        paths: list[str] = []
        for folder in self.within or [""]:
            if not (found := workspace.files_in(folder, "head")):
                raise RefusedError(f"there is no file in `{folder}` at head")
            paths += found
        sources = [source for path in dict.fromkeys(paths) if (source := workspace.review.head.source(path))]
        if not sources:
            raise RefusedError(f"there is no text in which to look for `{self.name}`")
        if not self.lines:
            return [Location(source.path, 1, len(source.lines)) for source in sources]
        if len(sources) > 1 or not self.lines[0] <= min(self.lines[-1], len(sources[0].lines)):
            raise RefusedError(f"the lines that lack `{self.name}` must be a run of lines in one file")
        return [Location(sources[0].path, self.lines[0], self.lines[-1])]


def searched(absence: Absence, workspace: Workspace) -> Evidence:
    """What readers are told of a search that finds nothing. Raises RefusedError for any other."""
    name, tree, places = absence.name, workspace.review.head, absence.places(workspace)
    require_absent(name, places, tree)
    if not absence.lines:
        where = ", ".join(f"`{path}`" for path in absence.within if path) or "the repository"
        return Evidence(f"`{name}` does not occur in {where}.")
    path, first, last = places[0].path, places[0].line, places[0].end_line
    if line := next(_spread_into(places[0], name, tree), None):
        raise RefusedError(f"`{name}` is not absent: those lines unpack what `{path}:{line}` sets")
    span = f"line {first}" if first == last else f"lines {first} to {last}"
    return Evidence(f"`{name}` does not occur in {span} of `{path}`.")


def require_absent(name: str, places: Iterable[Location], tree: Tree) -> None:
    """Raises RefusedError if a name stands in any of the places, or is no name."""
    # A whole statement is too easy to miss by its spelling.
    if not re.fullmatch(r"[\w-]*\w", name):
        raise RefusedError(f"what is absent must be one bare name, not `{name}`")
    if seen := next(sightings(name, places, tree), None):
        raise RefusedError(f"`{name}` is not absent: it stands at `{seen.path}:{seen.line}`")


def sightings(name: str, places: Iterable[Location], tree: Tree) -> Iterator[Location]:
    """The lines of these places that hold a name, other than whole lines of comment."""
    word = _word(name)
    for place in places:
        if (source := tree.source(place.path)) and name.lstrip("-") in source.text:
            for number, line in enumerate(source.lines[place.line - 1 : place.end_line], place.line):
                if word.search(line) and not (place.path.endswith(_HASH_COMMENTS) and line.lstrip().startswith("#")):
                    yield Location(place.path, number, number)


def whole_files(paths: Iterable[str], tree: Tree) -> list[Location]:
    """Every line of those files that are text."""
    return [Location(path, 1, len(source.lines)) for path in paths if (source := tree.source(path))]


def overlooked(name: str, path: str, quoted: Sequence[Location], tree: Tree) -> Location | None:
    """Where a file has a name after all, or inherits it, unless the proof quotes one such line and so owns to it."""
    seen = [*sightings(name, whole_files([path], tree), tree), *_inherited(name, path, tree)]
    return None if any(overlap(one, other) for one in seen for other in quoted) else next(iter(seen), None)


def overlap(one: Location, other: Location) -> bool:
    """Whether two places share a line."""
    return one.path == other.path and one.line <= max(other.line, other.end_line) and other.line <= one.end_line


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name.lstrip('-'))}(?!\w)")


def _inherited(name: str, path: str, tree: Tree) -> Iterator[Location]:
    if path.endswith(YAML_SUFFIXES):
        for keys, node in tree.shared(Documents).composed(path).walk():
            if keys[-1:] == (name,) and node.path not in ("", path):
                yield Location(node.path, node.line, node.line)


def _spread_into(place: Location, name: str, tree: Tree) -> Iterator[int]:
    """The earlier lines that put a name into a variable which the place unpacks, as with `**options`."""
    if not place.path.endswith(".py") or (file := tree.python(place.path)) is None:
        return
    starred: list[cst.CSTNode] = file.find(_STARRED)
    for node in starred:
        assert isinstance(node, _STARRED)
        if getattr(node, "star", "*") and place.line <= file.line(node) <= place.end_line:
            variable, scopes = file.tokens(node.value), (None, file.enclosing(node, cst.FunctionDef))
            for statement in file.find(cst.SimpleStatementLine):
                first, last = file.line(statement), file.end_line(statement)
                is_in_reach = first < place.line and file.enclosing(statement, cst.FunctionDef) in scopes
                if is_in_reach and file.tokens(statement.body[0])[: len(variable)] == variable:
                    yield from (seen.line for seen in sightings(name, [Location(place.path, first, last)], tree))
