"""Whether real evidence is about the problem that it is to confirm. This goes by names and places, not by wording."""

import keyword
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.core.findings import Evidence, Finding, Location
from reviewer.model.absences import Absence, overlap, overlooked, require_absent, sightings, whole_files
from reviewer.model.errors import RefusedError
from reviewer.model.evidence import Checked, Quoted, code_at
from reviewer.model.reading_tools import ShowConfig
from reviewer.model.running_tools import RunHook, RunLinter
from reviewer.model.workspace import Observation, Workspace
from reviewer.repo.roles import is_test
from reviewer.semantics.words import words_in
from reviewer.syntax.source import Source
from reviewer.tree import PYTHON, Change

_CHECKED_BY = {"ruff": ".py", "pydocstyle": ".py", "mdformat": ".md"}
_SAY_NOTHING = {*keyword.kwlist, "self", "cls"}


class Accusation(NamedTuple):
    """A finding, and the model's words for it. `is_own` if they are all that readers will get."""

    finding: Finding
    words: str
    is_own: bool
    lacks_test: bool = False

    @property
    def place(self) -> Location:
        """The flagged lines."""
        return self.finding.location


def is_supported(accusation: Accusation, checked: Checked, workspace: Workspace) -> bool:
    """Whether anything but the flagged lines speaks to the claim. A rule's own proof does."""
    elsewhere = (
        Location(step.path, step.line, step.line) for step in accusation.finding.evidence if step.path and step.line
    )
    return (
        bool(checked.absences)
        or any(not overlap(accusation.place, place) for place in elsewhere)
        or any(_quote_bears(quote, accusation, workspace) for quote in checked.quotes)
        or any(_run_bears(run, accusation) for run in checked.cited)
    )


def objections(accusation: Accusation, checked: Checked, workspace: Workspace) -> Iterator[str]:
    """What is beside the point in a proof, or tells against it."""
    place, tree = accusation.place, workspace.review.head
    quoted = [place, *(quote.place for quote in checked.quotes if quote.revision == "head")]
    names = []
    for absence in checked.absences:
        try:
            _require_bearing(absence, accusation, quoted, workspace)
            names += [absence.name] * (not accusation.lacks_test)
        except RefusedError as error:
            yield str(error)
    if accusation.lacks_test and not checked.absences:
        yield "a missing test needs the name that no test holds, under `absent`"
    if accusation.is_own and (change := workspace.review.change):
        # Whatever the message says of a name that the change removed, it must reckon with where that name still is.
        names += sorted(_names_in(accusation.words) & _removed_words(change))
    for name in dict.fromkeys(names):
        if (seen := overlooked(name, place.path, quoted, tree)) and not any(sightings(name, quoted, tree)):
            yield f"`{name}` stands at `{seen.path}:{seen.line}`; if the claim holds even so, quote that line"


def run_named_tools(accusation: Accusation, checked: Checked, workspace: Workspace) -> None:
    """What a tool of ours makes of the flagged file is never taken on trust. Its run joins the proof."""
    place = accusation.place
    said = " ".join([accusation.words, *(step.text for step in checked.assumptions)]).lower()
    has_hook = any(isinstance(run.call, RunHook) and run.positive for run in checked.cited)
    for tool, suffix in _CHECKED_BY.items():
        if place.path.endswith(suffix) and tool in words_in(said) - words_in(code_at(place, "head", workspace)):
            try:
                run = RunLinter(tool, place.path).observe(workspace)
            except RefusedError as error:
                checked.problems.append(str(error))
                continue
            if _run_bears(run, accusation):
                checked.cited.append(run)
            elif not has_hook:
                checked.problems.append(f"`{tool}` ran and does not object to these lines")


def new_to_the_reader(accusation: Accusation, checked: Checked) -> list[Evidence]:
    """The proof without the quotes of the flagged lines, which stand above the comment anyway."""
    place = accusation.place
    repeats = {
        quote.evidence
        for quote in checked.quotes
        if quote.revision == "head" and quote.place.path == place.path
        if place.line <= quote.place.line and quote.place.end_line <= place.end_line
    }
    return [step for step in checked.evidence if step not in repeats]


def _require_bearing(absence: Absence, accusation: Accusation, quoted: list[Location], workspace: Workspace) -> None:
    name, tree = absence.name, workspace.review.head
    if not absence.is_named_in(accusation.words):
        raise RefusedError(f"the claim does not speak of `{name}`, so its absence shows nothing")
    if accusation.lacks_test:
        require_absent(name, whole_files(filter(is_test, tree.paths(*PYTHON)), tree), tree)
    elif not any(sightings(name, [accusation.place], tree)):
        # Lines that use a name can be broken by its absence anywhere.
        places = absence.places(workspace)
        if not any(overlap(one, other) for one in places for other in quoted):
            raise RefusedError(f"the search for `{name}` covers neither the flagged lines nor a quote")


def _quote_bears(quote: Quoted, accusation: Accusation, workspace: Workspace) -> bool:
    """It must add a line, in the same function or with a name that the flagged lines or the claim have."""
    place = accusation.place
    flagged = code_at(place, "head", workspace)
    known = {line.strip() for line in flagged.splitlines()}
    added = words_in(
        "\n".join(line for line in (quote.evidence.output or "").splitlines() if line.strip() not in known)
    )
    outline = workspace.review.head.outline(place.path) if place.path.endswith(".py") else None
    around = outline.around(place.line) if outline else []
    names = {*words_in(flagged), *_names_in(accusation.words), *(one.name.rpartition(".")[2] for one in around)}
    near = [Location(place.path, one.line, one.end_line) for one in around if one.kind == "function"]
    if cause := accusation.finding.cause:
        near.append(cause)
        names |= words_in(code_at(cause, "head", workspace))
    is_near = quote.revision == "head" and any(overlap(quote.place, other) for other in near)
    return bool(added) and (is_near or any(name.isidentifier() for name in added & names - _SAY_NOTHING))


def _run_bears(run: Observation, accusation: Accusation) -> bool:
    match run.call:
        case RunLinter(revision="head"):
            return any(overlap(accusation.place, other) for other in run.places)
        case ShowConfig(path=path, key=key):
            return path == accusation.place.path or path in accusation.words or key in _names_in(accusation.words)
    return False


def _names_in(words: str) -> set[str]:
    """The longest name in each pair of backticks, and the words that an underscore marks as code."""
    spans = (filter(str.isidentifier, sorted(words_in(code) - _SAY_NOTHING)) for code in words.split("`")[1::2])
    return {*(max(names, key=len, default="") for names in spans), *(w for w in words_in(words) if "_" in w)} - {""}


def _removed_words(change: Change) -> set[str]:
    """The words that some file's edits took out and did not put back."""

    def words_on(source: Source | None, spans: list[range]) -> frozenset[str]:
        lines = source.lines if source else []
        return words_in("\n".join(line for span in spans for line in lines[span.start - 1 : span.stop - 1]))

    removed: set[str] = set()
    for old_path, path, hunks in change.files:
        before = words_on(change.base.source(old_path or ""), [hunk.removed for hunk in hunks])
        removed |= before - words_on(change.head.source(path or ""), [hunk.added for hunk in hunks])
    return removed
