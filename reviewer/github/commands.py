"""Commands in comments: `/reviewer VERB` at a comment's very start, from someone with write access."""

import re
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from reviewer.github.api import PullRequestApi
from reviewer.github.conversation import Conversation
from reviewer.github.payloads import Comment

_COMMAND = re.compile(r"\s*/reviewer(?:\s+|\Z)(.*)", re.IGNORECASE | re.DOTALL)


class Verb(StrEnum):
    """Anything that is none of the others is a question."""

    REVIEW = "review"
    FULL_REVIEW = "full review"
    PAUSE = "pause"
    RESUME = "resume"
    RESOLVE = "resolve"
    IGNORE = "ignore"
    DOCSTRINGS = "docstrings"
    TESTS = "tests"
    HELP = "help"
    QUESTION = "question"


class Command(NamedTuple):
    """`text` is the reason for `ignore`, or the question."""

    verb: Verb
    text: str
    comment: Comment


def command_in(comment: Comment) -> Command | None:
    """The command that a comment gives, whoever wrote it."""
    found = _COMMAND.match(comment.body or "")
    if found is None:
        return None
    text = found[1].strip()
    if ignore := re.match(r"ignore\b[:,]?(.*)", text, re.IGNORECASE | re.DOTALL):
        return Command(Verb.IGNORE, " ".join(ignore[1].split()), comment)
    # Only a line of its own is a verb: "review the loop again, is it right?" is a question.
    words = " ".join(text.partition("\n")[0].lower().rstrip(".! \r").split()) or Verb.HELP
    return Command(next((verb for verb in Verb if verb == words), Verb.QUESTION), text, comment)


def pending_commands(api: PullRequestApi, conversation: Conversation, latest: Comment | None) -> list[Command]:
    """All that have no reply yet, since the run that one started may have been cancelled.

    `latest` is the event's comment, which GitHub's lists can lag behind.
    """
    comments = list(conversation.comments)
    if latest and not any((comment.thread, comment.id) == (latest.thread, latest.id) for comment in comments):
        comments.append(latest)
    may_write = cache(api.may_write)
    return [
        command
        for comment in comments
        if (command := command_in(comment))
        and not conversation.has_answered(comment)
        and comment.author
        and may_write(comment.author)
    ]


def is_paused(conversation: Conversation, commands: list[Command]) -> bool:
    """Whether comments are paused once these commands have been obeyed."""
    switches = [command.verb for command in commands if command.verb in (Verb.PAUSE, Verb.RESUME)]
    return switches[-1] == Verb.PAUSE if switches else conversation.paused
