"""What one conversation can look at, and the record of what it really saw."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from reviewer.core.findings import Evidence, Location
from reviewer.engine.review import Review
from reviewer.model.errors import RefusedError
from reviewer.model.sandbox import Sandbox
from reviewer.repo.paths import is_within
from reviewer.syntax.source import Source
from reviewer.tree import Tree

Revision = Literal["head", "base"]

_WIDEST_LINE = 400


@dataclass(frozen=True)
class Observation:
    """A run that we made. The model cites it by number; what readers see is `evidence`, written by us.

    `positive` is whether a linter complained or a command failed. `places` are the lines that a linter
    complained about, and `ran` the repository's files that a script loaded.
    """

    call: "Tool"
    evidence: tuple[Evidence, ...]
    positive: bool
    places: tuple[Location, ...] = ()
    ran: frozenset[str] = frozenset()


@dataclass
class Workspace:
    """Nothing here reads the disk: a path can only name a file of the two snapshots."""

    review: Review
    sandbox: Sandbox
    observations: list[Observation] = field(default_factory=list)

    def tree(self, revision: str) -> Tree:
        """One side of the review."""
        if revision == "head":
            return self.review.head
        if self.review.change is None:
            raise RefusedError("this is an audit, so there is no base")
        return self.review.change.base

    def source(self, path: str, revision: str) -> Source:
        """A text file."""
        tree = self.tree(revision)
        if source := tree.source(tree.snapshot.resolve(path) or ""):
            return source
        raise RefusedError(f"there is no text file `{path}` at {revision}")

    def files_in(self, within: str, revision: str) -> list[str]:
        """The files below a folder, or the one file."""
        snapshot = self.tree(revision).snapshot
        folder = snapshot.resolve(within)
        return [path for path in snapshot.files if folder is not None and is_within(path, folder)]

    def record(self, observation: Observation) -> str:
        """Keep an observation, and return the heading under which the model sees it."""
        self.observations.append(observation)
        return f"Observation {len(self.observations)}: {observation.evidence[-1].text}"


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    """A call by the model. The class's name, docstring and fields are what the model is told about the tool."""

    def run(self, workspace: Workspace) -> str:
        """The result, as the model will read it. Raises RefusedError."""
        raise NotImplementedError


def numbered(source: Source, lines: range, mark: str = " ") -> list[str]:
    """Those of the lines that exist, each after its number."""
    shown = source.lines[lines.start - 1 : lines.stop - 1]
    return [f"{mark}{number:>5} | {cut(line, _WIDEST_LINE)}" for number, line in enumerate(shown, lines.start)]


def cut(text: str, most: int) -> str:
    """Text for the model, with a mark that it cannot take for Python's `...` where the rest was left out."""
    return text if len(text) <= most else f"{text[:most]} [cut]"
