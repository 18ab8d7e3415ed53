"""Checking that each step of the model's proof is real: against the files, and against our own record of runs."""

import re
import textwrap
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from reviewer.core.findings import Evidence, Location
from reviewer.model.absences import Absence, searched
from reviewer.model.errors import RefusedError
from reviewer.model.workspace import Observation, Revision, Workspace

NO_PROOF = "an answer needs a quote, an absence or a run"

_MOST_QUOTED_LINES = 20

FromDescription = Annotated[str, Meta(description="Words that you rely on, copied from the description.")]


class Quote(Struct, frozen=True):
    """Whole lines of a file, copied exactly and without their numbers."""

    path: str
    line: Annotated[int, Meta(description="The number of the first line.")]
    code: str
    revision: Revision = "head"


class Step(Quote, frozen=True, kw_only=True):
    """Whole lines of a file, copied exactly and without their numbers, and what they prove."""

    shows: Annotated[str, Meta(description="One short sentence.", min_length=1, max_length=400)]


class Proof(Struct, frozen=True, kw_only=True):
    """The part of an answer that we check."""

    quotes: Annotated[tuple[Step, ...], Meta(max_length=8)] = ()
    observations: Annotated[
        tuple[int, ...], Meta(description="The numbers of the runs that you rely on.", max_length=8)
    ] = ()
    absent: Annotated[tuple[Absence, ...], Meta(max_length=4)] = ()
    assumptions: Annotated[
        tuple[Annotated[str, Meta(pattern=r"\S", max_length=300)], ...],
        Meta(description="What you rely on and the repository cannot show, a sentence each.", max_length=3),
    ] = ()


class Quoted(NamedTuple):
    """A quote where it really stands, and what readers see of it."""

    place: Location
    revision: str
    evidence: Evidence


class Checked(NamedTuple):
    """The steps that are real, and what is wrong with the others."""

    quotes: list[Quoted]
    absences: dict[Absence, Evidence]
    cited: list[Observation]
    assumptions: list[Evidence]
    problems: list[str]

    @property
    def facts(self) -> list[Evidence]:
        """All but the assumptions, as readers see it."""
        runs = (step for observation in self.cited for step in observation.evidence)
        return list(dict.fromkeys([*(quote.evidence for quote in self.quotes), *self.absences.values(), *runs]))

    @property
    def evidence(self) -> list[Evidence]:
        """Every step. What is only assumed comes first, where no length limit hides it."""
        return [*self.assumptions, *self.facts]


def locate(quote: Quote, workspace: Workspace) -> Location:
    """Where quoted lines really stand. Indentation and the line number may be off; the code may not."""
    source = workspace.source(quote.path, quote.revision)
    wanted = [line.split() for line in quote.code.strip().split("\n")]
    if len(wanted) > _MOST_QUOTED_LINES or not re.search(r"\w", quote.code):
        raise RefusedError(f"a quote must hold some code, and at most {_MOST_QUOTED_LINES} lines")
    lines = [line.split() for line in source.lines]
    starts = [n + 1 for n, line in enumerate(lines) if line == wanted[0] and lines[n : n + len(wanted)] == wanted]
    if not starts:
        raise RefusedError(
            f"the lines quoted from `{quote.path}:{quote.line}` are not in that file at {quote.revision}"
        )
    start = min(starts, key=lambda line: abs(line - quote.line))
    return Location(source.path, start, start + len(wanted) - 1)


def check_proof(proof: Proof, workspace: Workspace) -> Checked:
    """Find every quote, make every search, and look up every run."""
    checked = Checked([], {}, [], [Evidence(f"Assumed, not checked: {text}") for text in proof.assumptions], [])
    steps: list[Step | Absence] = [*proof.quotes, *proof.absent]
    for step in steps:
        try:
            if isinstance(step, Absence):
                checked.absences[step] = searched(step, workspace)
            else:
                checked.quotes.append(_quoted(step, workspace))
        except RefusedError as error:
            checked.problems.append(str(error))
    for number in dict.fromkeys(proof.observations):
        if 1 <= number <= len(workspace.observations):
            checked.cited.append(workspace.observations[number - 1])
        else:
            checked.problems.append(f"no run has the number {number}")
    return checked


def quoted_from(description: str, words: str) -> tuple[list[Evidence], list[str]]:
    """The step that some words of the description make, or else the problem."""
    quoted = " ".join(words.split())
    if quoted not in " ".join(description.split()):
        return [], ["the quoted words are not in the description"]
    return [Evidence("The description says:", output=quoted)] * bool(quoted), []


def code_at(place: Location, revision: str, workspace: Workspace) -> str:
    """The lines of a place, without their common indentation. Nothing for a place that is no text."""
    source = workspace.tree(revision).source(place.path)
    return textwrap.dedent("\n".join(source.lines[place.line - 1 : place.end_line])) if source else ""


def _quoted(step: Step, workspace: Workspace) -> Quoted:
    place = locate(step, workspace)
    code = code_at(place, step.revision, workspace)
    if step.revision == "head":
        return Quoted(place, "head", Evidence(step.shows, place.path, place.line, code))
    return Quoted(
        place, "base", Evidence(f"Before the change, at `{place.path}:{place.line}`: {step.shows}", output=code)
    )
