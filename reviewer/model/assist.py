"""What people can ask the model for in words: an answer in a thread, and a description of the change."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from reviewer.core.findings import Evidence, Location
from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, result_of
from reviewer.model.errors import ModelError, crashes_as_model_errors
from reviewer.model.evidence import Proof, check_proof
from reviewer.model.overview import overview
from reviewer.model.prompts import prompt
from reviewer.model.workspace import Workspace

_COMMENTS_SHOWN = 20
_LONGEST_COMMENT = 4000


class Answer(NamedTuple):
    """The model's words, and the proof that we checked."""

    text: str
    evidence: tuple[Evidence, ...]


class Description(NamedTuple):
    """Prose for the walkthrough. `diagram` is Mermaid source without a fence, or empty."""

    summary: str
    release_notes: tuple[str, ...]
    diagram: str


class Explanation(Proof, frozen=True):
    """Give your answer, and the lines and runs that it rests on. This ends the task."""

    text: Annotated[str, Meta(min_length=1, max_length=3000)]


class Arrow(Struct, frozen=True):
    """One call or message in a sequence diagram."""

    sender: str
    receiver: str
    label: str


class Account(Struct, frozen=True):
    """Describe the change. This ends the task."""

    summary: Annotated[str, Meta(min_length=1, max_length=1200)]
    release_notes: Annotated[tuple[Annotated[str, Meta(max_length=300)], ...], Meta(max_length=8)] = ()
    sequence: Annotated[tuple[Arrow, ...], Meta(max_length=15)] = ()


@crashes_as_model_errors()
def answer(
    assistant: Assistant, review: Review, question: str, thread: Sequence[str] = (), place: Location | None = None
) -> Answer:
    """Answer a question about the change. `thread` is the earlier comments, oldest first. Raises ModelError."""
    text = prompt(
        "answer",
        question=question[:_LONGEST_COMMENT],
        thread=[comment[:_LONGEST_COMMENT] for comment in thread[-_COMMENTS_SHOWN:]],
        place=place,
        **overview(assistant, review)._asdict(),
    )
    result = result_of(assistant, review, Task(text, Explanation, _checked))
    if isinstance(result, str):
        raise ModelError(f"the model's answer is withheld, since its evidence does not hold: {result}")
    return result


@crashes_as_model_errors()
def describe(assistant: Assistant, review: Review, diagram: bool = False) -> Description:
    """A summary, release notes and, if asked for and useful, a diagram. Raises ModelError."""
    text = prompt("describe", diagram=diagram, **overview(assistant, review)._asdict())
    return result_of(assistant, review, Task(text, Account, partial(_described, diagram)))


def _checked(explanation: Explanation, workspace: Workspace) -> tuple[Answer | str, list[str]]:
    checked = check_proof(explanation, workspace)
    return "; ".join(checked.problems) or Answer(explanation.text, tuple(checked.evidence)), checked.problems


def _described(diagram: bool, account: Account, workspace: Workspace) -> tuple[Description, list[str]]:
    drawn = _mermaid(account.sequence) if diagram and account.sequence else ""
    return Description(account.summary, account.release_notes, drawn), []


def _mermaid(arrows: Sequence[Arrow]) -> str:
    """We write the syntax and the model only the labels, so the diagram holds no links or directives."""
    names = list(dict.fromkeys(name for arrow in arrows for name in (arrow.sender, arrow.receiver)))
    lines = [f"participant p{number} as {_label(name)}" for number, name in enumerate(names)]
    lines += [f"p{names.index(a.sender)}->>p{names.index(a.receiver)}: {_label(a.label)}" for a in arrows]
    return "\n    ".join(["sequenceDiagram", *lines])


def _label(text: str) -> str:
    return " ".join(re.sub(r"[^\w.,()/=-]", " ", text).split())[:80] or "?"
