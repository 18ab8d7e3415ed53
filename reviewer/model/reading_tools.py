"""The tools with which the model reads the repository."""

from typing import Annotated

from msgspec import Meta

from reviewer.configs.composer import Composer
from reviewer.configs.listing import config_listing
from reviewer.core.findings import Evidence
from reviewer.core.wording import counted
from reviewer.model.errors import RefusedError
from reviewer.model.excerpts import excerpts_of
from reviewer.model.workspace import FilePath, Observation, Revision, Tool, Workspace, numbered

_LINES_PER_READ = 400
_MOST_MATCHES = 60
_MOST_NAMES = 300
_MOST_COMMITS = 15

Folder = Annotated[str, Meta(description="A folder or a file. Leave it empty for the whole repository.")]


class ReadFile(Tool, frozen=True):
    """Read up to 400 numbered lines of a file, starting at `line`."""

    path: FilePath
    revision: Revision = "head"
    line: Annotated[int, Meta(ge=1)] = 1

    def run(self, workspace: Workspace) -> str:
        source = workspace.source(self.path, self.revision)
        lines = numbered(source, range(self.line, self.line + _LINES_PER_READ))
        return "\n".join([f"The file has {counted(len(source.lines), 'line')}.", *lines])


class ShowDiff(Tool, frozen=True):
    """Show what the change did to one file, with the functions around the changed lines."""

    path: FilePath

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
    revision: Revision = "head"

    def run(self, workspace: Workspace) -> str:
        tree, wanted = workspace.tree(self.revision), self.text.lower()
        paths = workspace.files_in(self.within, self.revision)
        sources = [source for path in paths if (source := tree.source(path))]
        if not sources:
            raise RefusedError(f"there is no text file in `{self.within}` at {self.revision}")
        found = [
            f"{source.path}:{number}: {line.strip()[:200]}"
            for source in sources
            if wanted in source.text.lower()
            for number, line in enumerate(source.lines, 1)
            if wanted in line.lower()
        ]
        where = f"`{self.within}`" if self.within else "the repository"
        result = counted(len(found), "line") if found else "nothing"
        summary = f"A search for `{self.text}` in {where} at {self.revision} finds {result}."
        return "\n".join([summary, *found[:_MOST_MATCHES]])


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
    """Show a YAML config composed with all that it inherits, and the line that sets each value. Can be cited."""

    path: FilePath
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

    path: FilePath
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
