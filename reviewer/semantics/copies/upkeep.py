"""What git remembers of equal functions: whether someone has had to make the same edit in each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

from reviewer.core.errors import UnreadableError
from reviewer.repo.git import Git
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.copies.functions import FUNCTIONS, Function
from reviewer.tree import Tree

_MOST_FUNCTIONS = 120
_MOST_COMMITS_TRIED = 3
_DAY = 86_400


class Copy(NamedTuple):
    """One of several equal functions."""

    path: str
    function: Function


class Edit(NamedTuple):
    """A commit that wrote some line of a function. `before` names the file as it was, in git's spelling."""

    time: int
    commit: str
    before: str


class RepeatedEdit(NamedTuple):
    """Two copies were equal before, and these commits made the same edit in each."""

    first: Edit
    last: Edit

    @property
    def days_apart(self) -> int:
        """For how long one copy lacked the edit."""
        return (self.last.time - self.first.time) // _DAY


class Upkeep:
    """Get one with `tree.shared(Upkeep)`.

    It knows nothing in a review, whose copies are new and whose clone may be shallow. Git is slow to trace lines, so
    only the first functions that are asked about are traced.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._commit = tree.snapshot.commit or "HEAD"
        self._edits = cache(self._blame)
        self._traced = 0

    def repeated_edit(self, copies: Iterable[Copy]) -> RepeatedEdit | None:
        """An edit that was made in two of the copies, if there is one."""
        edited = [copy for copy in copies if len(self._edits(copy)) > 1]
        by_old_body = defaultdict(list)
        for copy in edited if len(edited) > 1 else ():
            for digest, edit in dict(self._old_bodies(copy)).items():
                by_old_body[digest].append(edit)
        pairs = (pair for edits in by_old_body.values() for pair in combinations(sorted(edits), 2))
        return next((RepeatedEdit(*pair) for pair in pairs), None)

    def days_untouched(self, copies: Iterable[Copy]) -> int:
        """For how long before the audited commit no copy was added or edited; 0 if that is not known."""
        edits = [self._edits(copy) for copy in copies]
        return (self._now - max(some[0].time for some in edits)) // _DAY if all(edits) else 0

    @cached_property
    def _git(self) -> Git | None:
        """A partial clone would fetch each old version from the network."""
        git = None if self._tree.change else self._tree.git
        return None if git is None or git.ask("config", "--get-regexp", r"^remote\..*\.promisor$") else git

    @cached_property
    def _now(self) -> int:
        return int((self._git and self._git.ask("log", "-1", "--format=%ct", self._commit, "--")) or 0)

    def _blame(self, copy: Copy) -> list[Edit]:
        """Newest first. The lines of a file that differs from its commit cannot be traced."""
        git, (path, function) = self._git, copy
        self._traced += 1
        if git is None or self._traced > _MOST_FUNCTIONS or not path.endswith(".py"):
            return []
        if git.ask("rev-parse", "--verify", "--quiet", f"{self._commit}:{path}") != self._tree.snapshot.blob(path):
            return []
        options = ("--incremental", "-w", "--no-textconv", "--ignore-revs-file=")
        output = git.ask("blame", *options, f"-L{function.line},{function.end_line}", self._commit, "--", path)
        return sorted(_edits_in(output or ""), reverse=True)

    def _old_bodies(self, copy: Copy) -> Iterator[tuple[str, Edit]]:
        """The digest that the function had before each recent edit that did more than lay it out or document it."""
        for edit in self._edits(copy)[:-1][:_MOST_COMMITS_TRIED]:
            old = self._function_in(edit.before, copy)
            if old and old.digest != copy.function.digest:
                yield old.digest, edit
                return

    def _function_in(self, version: str, copy: Copy) -> Function | None:
        blob = self._git.ask("rev-parse", "--verify", "--quiet", version) if self._git and version else None
        try:
            old = Snapshot.of({copy.path: self._git.read_blob(blob)} if self._git and blob else {})
        except UnreadableError:
            return None
        tree = Tree(old, self._tree.settings, old, self._tree.analyser, None)
        found = (one for file in tree.facts(FUNCTIONS, [copy.path]).values() for one in file.functions)
        return next((one for one in found if one.symbol == copy.function.symbol), None)


def _edits_in(blame: str) -> Iterator[Edit]:
    """Each record starts with a commit and ends with a `filename`. Only a commit's first record has its time."""
    record: dict[str, str] = {}
    for line in blame.split("\n"):
        key, _, value = line.partition(" ")
        record[key] = value
        if key == "filename":
            if "committer-time" in record:
                before = record.get("previous", "").replace(" ", ":", 1)
                yield Edit(int(record["committer-time"]), next(iter(record)), before)
            record = {}
