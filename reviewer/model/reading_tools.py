"""The tools with which the model reads the repository."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from typing import Annotated

from msgspec import Meta

from reviewer.configs.composer import Composer
from reviewer.configs.listing import config_listing
from reviewer.core.findings import Evidence
from reviewer.core.wording import counted
from reviewer.facts.fact import OUTLINE
from reviewer.model.absences import sightings, whole_files
from reviewer.model.errors import RefusedError
from reviewer.model.excerpts import excerpts_of
from reviewer.model.related import Passage, callers_of, definition_of, statement_at
from reviewer.model.workspace import Observation, Revision, Tool, Workspace, numbered
from reviewer.repo.roles import is_test
from reviewer.semantics.modules import Symbol
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_LINES_PER_READ = 400
_MOST_MATCHES = 60
_MOST_NAMES = 300
_MOST_COMMITS = 15
_MOST_FILES_PARSED = 150
_MOST_DEFINITIONS = 4
_LINES_OF_DEFINITIONS = 160
_MOST_USES = 12

Folder = Annotated[str, Meta(description="A folder or a file. Leave it empty for the whole repository.")]


class ReadFile(Tool, frozen=True):
    """Read numbered lines of a file, up to 400. Ask only for those that you need."""

    path: str
    revision: Revision = "head"
    line: Annotated[int, Meta(ge=1)] = 1
    end_line: Annotated[int, Meta(ge=1)] | None = None

    def run(self, workspace: Workspace) -> str:
        source = workspace.source(self.path, self.revision)
        wanted = range(self.line, (self.end_line or len(source.lines)) + 1)[:_LINES_PER_READ]
        return "\n".join([f"The file has {counted(len(source.lines), 'line')}.", *numbered(source, wanted)])


class FindDefinition(Tool, frozen=True):
    """Show a Python function, class or variable of the repository, and the statements that use it."""

    name: Annotated[str, Meta(description="Such as `train` or `Trainer.step`.", pattern=r"^\w+(\.\w+)*$")]
    within: Annotated[str, Meta(description="Where it is defined, if several have the name.")] = ""
    revision: Revision = "head"

    def run(self, workspace: Workspace) -> str:
        tree, word = workspace.tree(self.revision), self.name.rpartition(".")[2]
        holders = tree.shared(Words).files_with(word)
        paths = holders.intersection(*map(tree.shared(Words).files_with, self.name.split(".")))
        paths &= set(workspace.files_in(self.within, self.revision))
        if len(paths) > _MOST_FILES_PARSED:
            raise RefusedError(f"{len(paths)} files hold `{word}`; give its class, or say where it is defined")
        outlines = tree.readable_facts(OUTLINE, sorted(paths, key=lambda path: (is_test(path), path)))
        found = [
            Symbol(path, definition)
            for path, outline in outlines.items()
            for definition in outline.definitions
            if f".{definition.name}".endswith(f".{self.name}")
        ]
        if not found:
            raise RefusedError(f"no definition of `{self.name}` is there; it may be a library's, or a local name")
        most = _LINES_OF_DEFINITIONS // min(len(found), _MOST_DEFINITIONS)
        shown = [definition_of(f"defines `{self.name}`", one, tree, most) for one in found[:_MOST_DEFINITIONS]]
        uses: dict[tuple[str, int], Passage] = {}
        for use in _uses(found, word, holders, tree):
            uses.setdefault((use.path, use.lines[-1]), use)
        others = list(uses.values())
        texts = [one.text(tree) for one in (*shown, *others[:_MOST_USES])]
        texts += [f"Also defined in {one.path}" for one in found[_MOST_DEFINITIONS:]]
        return "\n\n".join(texts + ["There are more uses; search for them."] * (len(others) > _MOST_USES))


class ShowDiff(Tool, frozen=True):
    """Show what the change did to one file, with the functions around the changed lines."""

    path: str

    def run(self, workspace: Workspace) -> str:
        if change := workspace.review.change:
            for diff in change.files:
                if self.path in (diff.path, diff.old_path):
                    return "\n".join(item.text for item in excerpts_of(diff, change)) or "No line of text changed."
        raise RefusedError(f"the change does not touch `{self.path}`")


class Search(Tool, frozen=True):
    """Find the lines that hold a text, ignoring case. The text is literal, not a pattern."""

    text: Annotated[str, Meta(min_length=2, pattern=r"^[^\n]*$")]
    within: Folder = ""
    context: Annotated[int, Meta(description="Lines to show before and after each.", ge=0, le=10)] = 0
    revision: Revision = "head"

    def run(self, workspace: Workspace) -> str:
        tree, wanted = workspace.tree(self.revision), self.text.lower()
        sources = [source for path in workspace.files_in(self.within, self.revision) if (source := tree.source(path))]
        if not sources:
            raise RefusedError(f"there is no text file in `{self.within}` at {self.revision}")
        found = [
            (source, number)
            for source in sources
            if wanted in source.text.lower()
            for number, line in enumerate(source.lines, 1)
            if wanted in line.lower()
        ]
        shown = found[: _MOST_MATCHES // (1 + self.context // 2)]
        rows = [f"{counted(len(found), 'line')} found{f', of which {len(shown)} follow' * (shown != found)}."]
        for source, matches in groupby(shown, key=lambda match: match[0]):
            around = {line for _, number in matches for line in range(number - self.context, number + self.context + 1)}
            rows.append(source.path)
            rows += (row for line in sorted(around) if line > 0 for row in numbered(source, range(line, line + 1)))
        return "\n".join(rows)


class ListFiles(Tool, frozen=True):
    """List the files below a folder or, if they are many, only what lies directly in it."""

    within: Folder = ""
    revision: Revision = "head"

    def run(self, workspace: Workspace) -> str:
        names = workspace.files_in(self.within, self.revision)
        if len(names) > _MOST_NAMES:
            start = len(workspace.tree(self.revision).snapshot.resolve(self.within) or "") + 1
            names = sorted({path[: path.find("/", start) + 1 or None] for path in names})
        more = [f"and {len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES)
        return "\n".join([*names[:_MOST_NAMES], *more]) or "There are no files there."


class ShowConfig(Tool, frozen=True):
    """Show a YAML config composed with all that it inherits, and the line that sets each value."""

    path: str
    key: Annotated[str, Meta(description="Show only the lines that hold this text.")] = ""
    choices: Annotated[dict[str, str], Meta(description="A Hydra option for each of some groups.")] = {}
    revision: Revision = "head"

    def run(self, workspace: Workspace) -> str:
        path = workspace.source(self.path, self.revision).path
        composer = workspace.tree(self.revision).shared(Composer)
        if path not in composer.files:
            raise RefusedError(f"`{path}` is not a YAML file")
        listing = config_listing(composer, composer.run(path, tuple(self.choices.items()))).splitlines()
        lines = [line for line in listing if self.key in line or line.startswith(("#", "---"))]
        chosen = "".join(f" {group}={option}" for group, option in self.choices.items())
        summary = f"`{path}{chosen}` is composed at {self.revision}{f', showing `{self.key}`' * bool(self.key)}."
        evidence = Evidence(summary, output="\n".join(lines[:_MOST_MATCHES]) or None)
        return "\n".join([workspace.record(Observation(self, (evidence,), bool(lines))), *lines])


class History(Tool, frozen=True):
    """List the latest commits to a file or folder, or only those that added or removed `text` there."""

    path: str
    text: str = ""

    def run(self, workspace: Workspace) -> str:
        job = workspace.review.job
        path = job.head.resolve(self.path)
        if job.git is None or path is None or "\0" in self.path + self.text:
            raise RefusedError("there is no history for that")
        options = [f"-n{_MOST_COMMITS}", "--no-textconv", "--no-ext-diff", "--format=%h %cs %s%n%w(0,4,4)%b"]
        options += [f"-S{self.text}"] * bool(self.text)
        log = job.git.ask("log", *options, job.head.commit or "HEAD", "--", path or ".")
        if log is None:
            raise RefusedError("git could not read the history")
        return log.strip() or "No commit matches."


def _uses(found: Sequence[Symbol], word: str, holders: Collection[str], tree: Tree) -> Iterator[Passage]:
    """The calls that are known to reach a definition, and then the other lines that have its name."""
    for symbol in found[:_MOST_DEFINITIONS]:
        if symbol.definition and symbol.definition.kind == "function":
            yield from callers_of(symbol, tree)
    own = {(symbol.path, symbol.definition.line) for symbol in found if symbol.definition}
    files = whole_files(sorted(holders, key=lambda path: (is_test(path), path)), tree)
    for place in islice(sightings(word, files, tree), 2 * _MOST_USES):
        if (place.path, place.line) not in own:
            yield statement_at(f"names `{word}`", place.path, place.line, tree)
