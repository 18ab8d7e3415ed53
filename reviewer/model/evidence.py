"""Checking the model's proof against the files and against our own record of searches and runs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from reviewer.configs.composer import Composer
from reviewer.configs.listing import config_listing
from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Evidence, Location
from reviewer.model.claims import names_said_to_be_missing, speaks_of_absence, tools_named
from reviewer.model.errors import RefusedError
from reviewer.model.reading_tools import Search
from reviewer.model.running_tools import RunHook, RunLinter
from reviewer.model.workspace import FilePath, Observation, Revision, Workspace
from reviewer.repo.roles import is_test
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import PYTHON

_MOST_QUOTED_LINES = 20


class Quote(Struct, frozen=True):
    """Whole lines of a file, copied exactly and without their numbers."""

    path: FilePath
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
        tuple[int, ...], Meta(description="The numbers of the searches and runs that you rely on.", max_length=8)
    ] = ()
    missing: Annotated[tuple[str, ...], Meta(description="Each name that your answer says is absent.")] = ()


class Accusation(NamedTuple):
    """Where the model says that something is wrong. Proof of it must be about this place."""

    place: Location
    lacks_test: bool = False


class Checked(NamedTuple):
    """The steps that hold, the observations among them, and what does not hold."""

    evidence: list[Evidence]
    cited: list[Observation]
    problems: list[str]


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


def check_proof(proof: Proof, claim: str, workspace: Workspace, accusation: Accusation | None = None) -> Checked:
    """Check every step, and that the claim has the kind of proof that its words call for."""
    evidence, cited, problems = [], [], []
    for step in proof.quotes:
        try:
            evidence.append(_quoted(step, workspace))
        except RefusedError as error:
            problems.append(str(error))
    for number in dict.fromkeys(proof.observations):
        if 1 <= number <= len(workspace.observations):
            cited.append(workspace.observations[number - 1])
            evidence += cited[-1].evidence
        else:
            problems.append(f"no search or run has the number {number}")
    problems += _unproven_absences(claim, proof.missing, cited, workspace, accusation)
    problems += _unproven_tools(" ".join([claim, *(step.shows for step in proof.quotes)]), cited, workspace, accusation)
    return Checked(evidence, cited, problems)


def _quoted(step: Step, workspace: Workspace) -> Evidence:
    place = locate(step, workspace)
    if step.revision == "head":
        return Evidence(step.shows, place.path, place.line)
    lines = workspace.source(place.path, step.revision).lines[place.line - 1 : place.end_line]
    return Evidence(f"Before the change, at `{place.path}:{place.line}`: {step.shows}", output="\n".join(lines))


def _unproven_absences(
    claim: str,
    declared: Sequence[str],
    cited: Sequence[Observation],
    workspace: Workspace,
    accusation: Accusation | None,
) -> Iterator[str]:
    searched = [
        item.call.text.lower()
        for item in cited
        if isinstance(item.call, Search) and item.call.revision == "head" and not item.positive
        if _looks_in_the_right_place(item.call, accusation, workspace)
    ]
    where = (
        "" if not accusation else " in the tests" if accusation.lacks_test else f" in all of `{accusation.place.path}`"
    )
    names = names_said_to_be_missing(claim, declared)
    for name in names:
        # A search for less than the name proves as much; a search for more proves nothing.
        if not any(text in name.lower() for text in searched):
            yield f"that `{name}` is missing needs a search for it{where} at head that finds nothing"
        elif accusation and (sighting := _seen_beyond_the_search(name, accusation, workspace)):
            yield f"`{name}` is not missing: {sighting}"
    if not names and not searched and (speaks_of_absence(claim) or (accusation and accusation.lacks_test)):
        yield f"that something is missing needs a search{where} at head that finds nothing"


def _looks_in_the_right_place(search: Search, accusation: Accusation | None, workspace: Workspace) -> bool:
    if accusation is None:
        return True
    if accusation.lacks_test and any(map(is_test, workspace.review.head.paths())):
        return any(map(is_test, search.paths(workspace)))
    return accusation.lacks_test or accusation.place.path in search.paths(workspace)


def _seen_beyond_the_search(name: str, accusation: Accusation, workspace: Workspace) -> str:
    """Where a name stands that the model's search may not have covered: in another test, or in a parent config."""
    tree, path = workspace.review.head, accusation.place.path
    word = re.compile(rf"\b{re.escape(name)}\b")
    if accusation.lacks_test:
        tests = (tree.source(test) for test in tree.paths(*PYTHON) if is_test(test))
        return next((f"`{test.path}` has it" for test in tests if test and word.search(test.text)), "")
    if path.endswith(YAML_SUFFIXES):
        composer = tree.shared(Composer)
        with suppress(ReviewerError):
            for row in config_listing(composer, composer.run(path)).splitlines():
                if word.search(row.partition(":")[0]) and not row.startswith("#"):
                    return f"`{path}` inherits `{' '.join(row.split())}`"
    return ""


def _unproven_tools(
    claim: str, cited: Sequence[Observation], workspace: Workspace, accusation: Accusation | None
) -> Iterator[str]:
    for tool in tools_named(claim):
        runs = [item for item in cited if _is_run_of(tool, item, workspace)]
        if not runs:
            yield f"a claim about `{tool}` needs a run of `{tool}`"
        elif accusation and not any(_objects_to(accusation.place, run) for run in runs):
            yield f"`{tool}` ran and does not object to these lines"


def _is_run_of(tool: str, observation: Observation, workspace: Workspace) -> bool:
    match observation.call:
        case RunLinter(tool=name):
            return name == tool
        case RunHook(name=name):
            return tool in re.findall(r"\w+", f"{name} {workspace.review.settings.hooks[name].run}".lower())
    return False


def _objects_to(place: Location, run: Observation) -> bool:
    match run.call:
        case RunHook(revision="head"):
            return run.positive
        case RunLinter(revision="head"):
            return any(
                other.path == place.path
                and other.line <= place.end_line
                and place.line <= max(other.end_line, other.line)
                for other in run.places
            )
    return False
