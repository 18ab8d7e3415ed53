"""A run is one way to compose a config: which files are merged, in which order, and under which keys."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from reviewer.syntax.yaml_nodes import Keys

MOST_LAYERS = 500
MOST_ANCESTORS = 50

Dialect = Literal["hydra", "paths", "plain"]
Choices = tuple[tuple[str, str], ...]
"""Options chosen on Hydra's command line, as (group, option). A group that starts with `+` is appended."""


class Layer(NamedTuple):
    """A file's own keys, placed under `package`. `chosen_by` holds the Hydra groups that led to it."""

    path: str
    package: Keys = ()
    chosen_by: frozenset[str] = frozenset()


Plan = tuple["Layer | Plan", ...]
"""What is merged, in order. An inner plan is composed by itself first."""


class Include(NamedTuple):
    """The line on which one file names another as its parent."""

    path: str
    line: int
    parent: str


class Problem(NamedTuple):
    """Why a run is not whole. `name` is the parent as written, and `wanted` the file that it should be.

    A "missing" parent is surely absent, where an "unknown" one may come from code, a plugin or another machine.
    An "unmatched" override needs a config that selects its group.
    """

    kind: Literal["missing", "cycle", "invalid", "unknown", "unmatched"]
    path: str
    line: int
    name: str
    reason: str
    wanted: str = ""

    def __str__(self) -> str:
        return f"`{self.name}` at {self.path}:{self.line} does not resolve ({self.reason})"


class Group(NamedTuple):
    """A Hydra group that the command line can swap. `key` is its name there. An open one is `???`."""

    key: str
    chosen: str | None
    options: tuple[str, ...]
    is_open: bool = False


@dataclass(frozen=True, eq=False)
class Run:
    """The config at `path`, as loaded with `choices`. `search_path` holds Hydra's root, then its other folders."""

    path: str
    dialect: Dialect
    plan: Plan
    includes: tuple[Include, ...] = ()
    problems: tuple[Problem, ...] = ()
    search_path: tuple[str, ...] = ()
    groups: tuple[Group, ...] = ()
    choices: Choices = ()

    @cached_property
    def layers(self) -> list[Layer]:
        """Every layer, from the first merged to the last."""
        return _flattened(self.plan)

    @cached_property
    def files(self) -> frozenset[str]:
        """The files that take part."""
        return frozenset(layer.path for layer in self.layers)

    @cached_property
    def included_again(self) -> frozenset[str]:
        """The files that Hydra merges more than once."""
        counts = Counter(layer.path for layer in self.layers if self.dialect == "hydra")
        return frozenset(path for path, count in counts.items() if count > 1)

    @cached_property
    def swappable(self) -> list[Group]:
        """The groups, less those that the choices append."""
        return [group for group in self.groups if f"+{group.key}" not in dict(self.choices)]

    def groups_choosing(self, path: str) -> frozenset[str]:
        """The groups without whose present options a file would not take part."""
        return frozenset.intersection(*(layer.chosen_by for layer in self.layers if layer.path == path))

    @property
    def name(self) -> str:
        """The file, followed by the choices as they would be typed."""
        return " ".join([self.path, *(f"{group}={option}" for group, option in self.choices)])

    @property
    def needs_host(self) -> bool:
        """Whether it overrides a group that it does not select, as a Hydra experiment does."""
        return any(problem.kind == "unmatched" for problem in self.problems)

    @property
    def flaw(self) -> Problem | None:
        """The first problem that no other config can make good."""
        return next((problem for problem in self.problems if problem.kind != "unmatched"), None)

    @property
    def is_whole(self) -> bool:
        """Whether it can be started as it is, and all its values are known."""
        return not (self.problems or self.is_open)

    @property
    def is_open(self) -> bool:
        """Whether a group must still be chosen."""
        return any(group.is_open for group in self.groups)


def _flattened(plan: Plan) -> list[Layer]:
    return [layer for step in plan for layer in ([step] if isinstance(step, Layer) else _flattened(step))]
