"""The fields that we read of GitHub's events and answers."""

import re
from typing import Annotated

from msgspec import Meta, Struct, field

# Commit ids go onto git's command line.
_SHA = r"\A[0-9a-f]{40}([0-9a-f]{24})?\Z"
Sha = Annotated[str, Meta(pattern=_SHA)]


class User(Struct, frozen=True):
    """A person or a bot."""

    login: str = ""


class Repo(Struct, frozen=True):
    """A repository."""

    full_name: str = ""
    default_branch: str = ""


class Side(Struct, frozen=True):
    """A pull request's base or head. A deleted fork has no `repo`."""

    sha: Sha
    ref: str = ""
    repo: Repo | None = Repo()


class PullRequest(Struct, frozen=True):
    """A pull request."""

    base: Side
    head: Side
    number: int = 0
    title: str = ""
    body: str | None = None
    draft: bool = False
    state: str = "open"
    user: User | None = None

    def is_from_outside(self, repository: str) -> bool:
        """Whether its code comes from a fork."""
        return self.head.repo is None or self.head.repo.full_name.lower() not in ("", repository.lower())


class Comment(Struct, frozen=True):
    """A comment in the conversation or, if it has a `path`, on the diff. An outdated one has no `line`."""

    id: int
    body: str | None = None
    user: User | None = None
    node_id: str = ""
    html_url: str = ""
    created_at: str = ""
    path: str | None = None
    line: int | None = None
    in_reply_to_id: int | None = None
    commit_id: str | None = None
    original_commit_id: str | None = None

    @property
    def author(self) -> str:
        """Empty for a deleted account."""
        return self.user.login if self.user else ""

    @property
    def first_commit(self) -> str | None:
        """The commit that was commented on. GitHub moves `commit_id` along with later pushes."""
        commit = self.original_commit_id or self.commit_id or ""
        return commit if re.fullmatch(_SHA, commit) else None

    @property
    def thread(self) -> int | None:
        """The id of the first comment of its thread on the diff."""
        return self.in_reply_to_id or (self.id if self.path else None)


class ChangedFile(Struct, frozen=True):
    """A file of a pull request. A binary or very large one has no `patch`."""

    filename: str
    patch: str | None = None


class _Node(Struct, frozen=True):
    id: str


class _Nodes(Struct, frozen=True):
    nodes: tuple[_Node | None, ...] = ()


class ThreadState(Struct, frozen=True, rename="camel"):
    """What only GraphQL knows of a thread. `comments` holds its first one."""

    id: str = ""
    is_resolved: bool = False
    resolved_by: User | None = None
    comments: _Nodes = _Nodes()


class _PageInfo(Struct, frozen=True, rename="camel"):
    has_next_page: bool = False
    end_cursor: str | None = None


class ThreadPage(Struct, frozen=True, rename="camel"):
    """Some of a pull request's threads."""

    nodes: tuple[ThreadState | None, ...] = ()
    page_info: _PageInfo = _PageInfo()


class Issue(Struct, frozen=True):
    """What was commented on: a pull request only if it has that key."""

    number: int
    pull_request: dict[str, object] | None = None


class MergeGroup(Struct, frozen=True):
    """An entry of a merge queue."""

    base_sha: Sha
    head_sha: Sha


class Event(Struct, frozen=True):
    """The payload of any event that starts us."""

    number: int = 0
    pull_request: PullRequest | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    merge_group: MergeGroup | None = None
    before: Sha | None = None
    after: Sha | None = None
    ref: str = ""
    repository: Repo = field(default_factory=Repo)
