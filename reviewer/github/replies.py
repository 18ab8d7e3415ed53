"""Obeying commands. The reply comes last and records the command as done, so a run that dies repeats it safely."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from reviewer.core.findings import Location
from reviewer.core.wording import printable
from reviewer.engine.triage.gate import blocks
from reviewer.github.api import PullRequestApi
from reviewer.github.commands import Command, Verb
from reviewer.github.conversation import Conversation, Thread
from reviewer.github.marker import ReplyMarker, marked, text_of
from reviewer.github.outcome import Outcome
from reviewer.github.threads import threads_of
from reviewer.model.additions import propose
from reviewer.model.assist import answer
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError
from reviewer.settings.loading import PYPROJECT, SETTINGS_FILE
from reviewer.syntax.source import MARKDOWN_SUFFIXES

_PATCH_BYTES = 40_000
_REASON_CHARACTERS = 300
_HASH_COMMENTS = (".py", ".pyi", ".ipynb", ".yaml", ".yml", ".toml", ".sh", ".txt", ".cfg", ".ini")


@dataclass(frozen=True)
class Reply:
    """What to say to a command, and the threads to silence first."""

    command: Command
    text: str
    silences: Sequence[Thread] = ()


def reply_to(command: Command, conversation: Conversation, outcome: Outcome, assistant: Assistant) -> Reply:
    """The reply to a command. Only the model is asked anything; nothing is posted."""
    match command.verb:
        case Verb.RESOLVE | Verb.IGNORE:
            return _silencing(command, conversation, outcome)
        case Verb.QUESTION | Verb.DOCSTRINGS | Verb.TESTS if not assistant.available:
            return Reply(command, outcome.render("github/replies/no_model", verb=command.verb))
        case Verb.QUESTION | Verb.DOCSTRINGS | Verb.TESTS:
            try:
                return Reply(command, _from_model(command, conversation, outcome, assistant))
            except ModelError as error:
                return Reply(command, outcome.render("github/replies/model_failed", reason=str(error)))
        case Verb.HELP:
            return Reply(command, outcome.render("github/replies/help"))
    return Reply(command, outcome.render("github/replies/done", verb=command.verb))


def silence(api: PullRequestApi, thread: Thread) -> None:
    """Record in its marker that a thread is to stay quiet, and resolve it where the token can."""
    api.edit(thread.comment, marked(replace(thread.marker, state="silenced"), text_of(thread.comment.body or "")))
    api.set_resolved(thread.state, True)


def send(api: PullRequestApi, reply: Reply) -> None:
    """Post a reply where its command was given."""
    comment = reply.command.comment
    paused = {Verb.PAUSE: True, Verb.RESUME: False}.get(reply.command.verb)
    api.post(marked(ReplyMarker(comment.id, paused), reply.text), comment.thread)


def _silencing(command: Command, conversation: Conversation, outcome: Outcome) -> Reply:
    thread = conversation.thread_of(command.comment)
    is_ignore = command.verb == Verb.IGNORE
    if (thread is None and (is_ignore or command.comment.thread)) or (is_ignore and not command.text):
        return Reply(command, outcome.render("github/replies/misplaced", verb=command.verb))
    threads = [thread] if thread else [each for each in conversation.threads if each.marker.state != "closed"]
    owners = threads_of(outcome, conversation.threads)
    standing = [
        item for one in outcome.unfiltered for item in one.occurrences if owners.get(item.fingerprint) in threads
    ]
    blocking = any(blocks(item, outcome.review.settings) for item in standing)
    if thread and is_ignore:
        lesson = _lesson(thread, printable(command.text[:_REASON_CHARACTERS]), outcome)
        text = outcome.render("github/replies/ignored", standing=standing, blocking=blocking, **lesson)
    else:
        text = outcome.render("github/replies/resolved", count=len(threads), blocking=blocking)
    return Reply(command, text, threads)


def _lesson(thread: Thread, reason: str, outcome: Outcome) -> dict[str, str]:
    """What to commit so that a finding stays away: a waiver or, where none fits, a setting for its file."""
    rule, path = thread.marker.rule, thread.marker.occurrences[0][0]
    waiver = f"reviewer: ignore[{rule}] {reason}"
    if rule != "model" and path.endswith(_HASH_COMMENTS):
        return {"lesson": f"# {waiver}", "language": "python", "file": ""}
    if rule != "model" and path.endswith(MARKDOWN_SUFFIXES):
        return {"lesson": f"<!-- {waiver.replace('-->', '->')} -->", "language": "html", "file": ""}
    policy = outcome.review.job.policy
    file = PYPROJECT if SETTINGS_FILE not in policy.entries and PYPROJECT in policy.entries else SETTINGS_FILE
    pattern = "/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)
    setting = (
        f"instructions = {_toml(reason)}" if rule == "model" else f'rules = {{ {_toml(rule)} = "off" }}  # {reason}'
    )
    table = "tool.reviewer.paths" if file == PYPROJECT else "paths"
    return {"lesson": f"[[{table}]]\nmatch = [{_toml(pattern)}]\n{setting}", "language": "toml", "file": file}


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _from_model(command: Command, conversation: Conversation, outcome: Outcome, assistant: Assistant) -> str:
    if command.verb != Verb.QUESTION:
        addition = propose(assistant, outcome.review, "tests" if command.verb == Verb.TESTS else "docstrings")
        fits = len(addition.patch.encode(errors="replace")) <= _PATCH_BYTES
        return outcome.render("github/replies/addition", addition=addition, fits=fits)
    asked = command.comment
    earlier = [
        comment
        for comment in conversation.comments
        if asked.thread and comment.thread == asked.thread and comment != asked
    ]
    place = Location(asked.path, asked.line or 0, asked.line or 0) if asked.path else None
    said = [f"{comment.author}: {text_of(comment.body or '')}" for comment in earlier]
    return outcome.render("github/replies/answer", answer=answer(assistant, outcome.review, command.text, said, place))
