"""Where a pull request stands when a run starts, and so whether the bot speaks and the model is asked."""

from dataclasses import dataclass, field

from reviewer.github.api import PullRequestApi
from reviewer.github.client import GitHubError
from reviewer.github.commands import Command, Verb, is_paused, pending_commands
from reviewer.github.conversation import Conversation, read_conversation
from reviewer.github.payloads import Comment, PullRequest
from reviewer.settings.github import GitHub


@dataclass(frozen=True)
class Visit:
    """Why we are here. `pull` is the event's own copy, whose head is the commit that the job's status is about."""

    pull: PullRequest | None = None
    comment: Comment | None = None
    by_hand: bool = False


@dataclass(frozen=True)
class Situation:
    """`trouble` is why nothing can be posted, if that is known from the start."""

    visit: Visit
    pull: PullRequest
    from_fork: bool
    conversation: Conversation = field(default_factory=Conversation)
    commands: list[Command] = field(default_factory=list)
    trouble: GitHubError | None = None

    def asks(self, *verbs: Verb) -> bool:
        """Whether one of these commands is waiting."""
        return any(command.verb in verbs for command in self.commands)

    @property
    def requested(self) -> bool:
        """Whether someone who may asked for this review."""
        return self.visit.by_hand or self.asks(Verb.REVIEW, Verb.FULL_REVIEW, Verb.RESUME)

    def silence(self, settings: GitHub) -> str | None:
        """Why the findings are not to be posted, if they are not."""
        reasons = {
            "the comment did not ask for a review": self.visit.comment is not None,
            "the pull request is closed": self.pull.state != "open",
            "comments are paused until `/reviewer resume`": is_paused(self.conversation, self.commands),
            "this repository wants them only after `/reviewer review`": settings.mode == "on-request",
            "the pull request is a draft": self.pull.draft and not settings.drafts,
        }
        return None if self.requested else next((reason for reason, holds in reasons.items() if holds), None)

    def allows_model(self, settings: GitHub) -> bool:
        """Not for findings that no one will read, and not on a stranger's word."""
        return self.requested or not (self.silence(settings) or self.trouble or self.from_fork)


def situation_of(api: PullRequestApi, visit: Visit) -> Situation:
    """An event's own copy of the pull request is enough for the gate, should the API fail."""
    repository = api.client.host.repository
    try:
        pull = api.pull_request(visit.pull)
        conversation = read_conversation(api)
        commands = pending_commands(api, conversation, visit.comment)
        return Situation(visit, pull, pull.is_from_outside(repository), conversation, commands)
    except GitHubError as error:
        if visit.pull is None:
            raise
        return Situation(visit, visit.pull, visit.pull.is_from_outside(repository), trouble=error)
