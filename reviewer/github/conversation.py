"""What has been said on a pull request, by us and by others."""

from dataclasses import dataclass, field

from reviewer.engine.triage.identity import Identity
from reviewer.github.api import ACTIONS_BOT, PullRequestApi
from reviewer.github.marker import OPENING, FindingMarker, ReplyMarker, SummaryMarker, marker_of
from reviewer.github.payloads import Comment, ThreadState


@dataclass(frozen=True, eq=False)
class Thread:
    """A thread that we started."""

    comment: Comment
    marker: FindingMarker
    state: ThreadState

    @property
    def places(self) -> list[Identity]:
        """The identities that its finding had when we commented."""
        return [Identity(self.marker.rule, *place) for place in self.marker.occurrences]

    @property
    def resolved_by_person(self) -> bool:
        """Whether someone other than its author, which is us, has resolved it."""
        resolver = self.state.resolved_by
        is_us = resolver is None or self.comment.author in (resolver.login, f"{resolver.login}[bot]")
        return self.state.is_resolved and not is_us

    @property
    def quiet(self) -> bool:
        """Whether someone has asked to hear no more of it."""
        return self.resolved_by_person or self.marker.state == "silenced"


@dataclass
class Conversation:
    """`comments` are everyone's, oldest first."""

    comments: list[Comment] = field(default_factory=list)
    summary: Comment | None = None
    threads: list[Thread] = field(default_factory=list)
    paused: bool = False
    answered: set[tuple[int | None, int]] = field(default_factory=set)

    def has_answered(self, comment: Comment) -> bool:
        """Whether we have replied to a comment. Those on the diff are numbered apart from the others."""
        return (comment.thread, comment.id) in self.answered

    def thread_of(self, comment: Comment) -> Thread | None:
        """The thread of ours that a comment is in."""
        return next((thread for thread in self.threads if thread.comment.id == comment.thread), None)


def read_conversation(api: PullRequestApi) -> Conversation:
    """Anyone can write a marker, so only those in our own comments count."""
    conversation = Conversation(sorted(api.comments(), key=lambda comment: (comment.created_at, comment.id)))
    with_marker = [comment for comment in conversation.comments if (comment.body or "").startswith(OPENING)]
    ours = [(comment, marker_of(comment.body or "")) for comment in with_marker if _is_us(comment.author, api)]
    states = api.thread_states() if any(isinstance(marker, FindingMarker) for _, marker in ours) else {}
    for comment, marker in ours:
        match marker:
            case SummaryMarker() if not comment.path:
                conversation.summary = conversation.summary or comment
            case FindingMarker() if comment.thread == comment.id:
                state = states.get(comment.node_id, ThreadState())
                conversation.threads.append(Thread(comment, marker, state))
            case ReplyMarker(to, paused):
                conversation.answered.add((comment.thread, to))
                conversation.paused = conversation.paused if paused is None else paused
    return conversation


def _is_us(login: str, api: PullRequestApi) -> bool:
    if login == ACTIONS_BOT:
        return True
    if api.viewer:
        # GraphQL can name an app without the suffix that REST gives it.
        return login in (api.viewer, f"{api.viewer}[bot]")
    # A token that belongs to no person is an app's. Disowning its comments would repeat them on every run.
    return not login or login.endswith("[bot]")
