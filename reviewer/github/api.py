"""Everything that we ask GitHub about one pull request, and everything that we write to it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from reviewer.github.client import Client, GitHubError, RefusedError, RejectedError, UncertainError
from reviewer.github.payloads import ChangedFile, Comment, PullRequest, Side, ThreadPage, ThreadState, User

Shape = TypeVar("Shape")

ACTIONS_BOT = "github-actions[bot]"

_VIEWER = "query { viewer { login } }"
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          id isResolved
          resolvedBy { login }
          comments(first: 1) { nodes { id } }
        }
      }
    }
  }
}"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_UNRESOLVE = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class SupersededError(GitHubError):
    """A newer push has come."""


def branch_tip(client: Client, branch: str) -> str:
    """The commit that a branch is at now."""
    return _read(Side, client.rest("GET", f"git/ref/heads/{quote(branch)}"), "object").sha


class PullRequestApi:
    """One pull request."""

    def __init__(self, client: Client, number: int) -> None:
        self.client = client
        self.number = number

    def pull_request(self, known: PullRequest | None) -> PullRequest:
        """As it stands now, if the server says. Raises SupersededError if its head has moved since it was known."""
        try:
            pull = _read(PullRequest, self.client.rest("GET", f"pulls/{self.number}"))
        except RefusedError:
            if known is None:
                raise
            return known
        if known and pull.head.sha != known.head.sha:
            raise SupersededError(
                f"{pull.head.sha[:7]} has been pushed since {known.head.sha[:7]}, and has its own run"
            )
        return pull

    def files(self) -> list[ChangedFile]:
        """GitHub's own diff, which decides where a comment may stand. It stops at 3,000 files.

        There are none if the server cannot list them: a huge diff gets a 422, or times out.
        """
        with suppress(RefusedError, RejectedError, UncertainError):
            return _read(list[ChangedFile], self.client.pages(f"pulls/{self.number}/files"))
        return []

    def comments(self) -> list[Comment]:
        """Those in the conversation and those on the diff."""
        in_conversation = self.client.pages(f"issues/{self.number}/comments")
        on_diff = self.client.pages(f"pulls/{self.number}/comments")
        return _read(list[Comment], in_conversation + on_diff)

    def thread_states(self) -> dict[str, ThreadState]:
        """Each thread by the node id of its first comment; none where GraphQL does not answer."""
        owner, name = self.client.host.repository.split("/")
        states: list[ThreadState | None] = []
        cursor, more = None, True
        with suppress(RefusedError):
            while more:
                data = self.client.graphql(_THREADS, owner=owner, name=name, number=self.number, after=cursor)
                page = _read(ThreadPage, data, "repository", "pullRequest", "reviewThreads")
                states += page.nodes
                cursor, more = page.page_info.end_cursor, page.page_info.has_next_page
        return {first.id: state for state in states if state for first in state.comments.nodes if first}

    @cached_property
    def viewer(self) -> str | None:
        """The login under which we write, if the server says. Only GraphQL names an app."""
        with suppress(RefusedError):
            return _read(str, self.client.graphql(_VIEWER), "viewer", "login")
        with suppress(RefusedError):
            return _read(str, self.client.user(), "login")
        return None

    def may_write(self, login: str) -> bool:
        """Whether someone has write access. A comment's `author_association` does not say."""
        with suppress(RefusedError):
            answer = self.client.rest("GET", f"collaborators/{quote(login, safe='')}/permission")
            return _read(str, answer, "permission") in ("admin", "maintain", "write")
        return False

    def post_review(self, commit: str, body: str, comments: Sequence[Mapping[str, object]]) -> None:
        """Inline comments as one review, with one notification."""
        review = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": list(comments)}
        self._write("POST", f"pulls/{self.number}/reviews", review)

    def post_inline(self, commit: str, comment: Mapping[str, object]) -> None:
        """One inline comment."""
        self._write("POST", f"pulls/{self.number}/comments", {"commit_id": commit, **comment})

    def post(self, body: str, thread: int | None = None) -> None:
        """A comment in the conversation, or a reply in a thread."""
        path = f"pulls/{self.number}/comments/{thread}/replies" if thread else f"issues/{self.number}/comments"
        self._write("POST", path, {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        """Give a comment of ours this text, unless it has it."""
        if body.strip() != (comment.body or "").replace("\r\n", "\n").strip():
            self._write("PATCH", f"{'pulls' if comment.path else 'issues'}/comments/{comment.id}", {"body": body})

    def set_resolved(self, thread: ThreadState, resolved: bool) -> None:
        """Resolve or reopen a thread if the token may: that takes `contents: write`."""
        if thread.id and thread.is_resolved != resolved:
            self._resolve(thread, resolved)

    def _resolve(self, thread: ThreadState, resolved: bool) -> None:
        self.client.graphql(_RESOLVE if resolved else _UNRESOLVE, id=thread.id)

    def _write(self, verb: str, path: str, body: Mapping[str, Any]) -> None:
        self.client.rest(verb, path, body)


class DryRunApi(PullRequestApi):
    """Reads from GitHub, and shows what it would write."""

    def __init__(self, client: Client, number: int, show: Callable[[str], None]) -> None:
        super().__init__(client, number)
        self._show = show
        self._unposted: list[Comment] = []

    def comments(self) -> list[Comment]:
        """With those that would be there by now, so that the summary is the real one."""
        return super().comments() + self._unposted

    def _resolve(self, thread: ThreadState, resolved: bool) -> None:
        self._show(f"==== would {'resolve' if resolved else 'reopen'} thread {thread.id}\n")

    def _write(self, verb: str, path: str, body: Mapping[str, Any]) -> None:
        on_file = f" on {body['path']}" if "path" in body else ""
        self._show(f"==== would {verb} {path}{on_file}\n{body['body']}")
        for comment in body.get("comments", ()):
            self._show(f"---- on {comment['path']}:{comment['line']}\n{comment['body']}")
        for comment in [body] if "path" in body else body.get("comments", ()):
            self._unposted.append(Comment(-1, comment["body"], User(ACTIONS_BOT), path=comment["path"]))


def _read(shape: type[Shape], data: Any, *keys: str) -> Shape:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise RefusedError(f"GitHub's answer has an unexpected shape ({error}); check GITHUB_API_URL") from None
