"""Getting a change's commits, and enough history to prove their merge base, with our own token."""

import base64
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.github.host import Host
from reviewer.repo.git import Git, GitError, without_git_variables
from reviewer.repo.repository import Repository

# The first is deep enough for the walkthrough's history. Git reads the last as "everything".
_DEPTHS = (200, 2000, 2**31 - 1)
_OBJECT_FORMATS = {40: "sha1", 64: "sha256"}


@contextmanager
def repository_with(host: Host, directory: Path, base: str, head: str, may_fetch_here: bool) -> Iterator[Repository]:
    """The clone at `directory` if it has the commits or may be given them, or else a temporary one."""
    found = None
    # In a container, git may distrust the workspace's owner.
    with suppress(ReviewerError):
        found = Repository.find(directory)
    if found and not _is_partial(found.git) and (_suffices(found, base, head) or may_fetch_here):
        _complete(found, host, base, head, _is_shallow(found.git))
        yield found
        return
    with tempfile.TemporaryDirectory(prefix="reviewer-clone-") as scratch:
        git = Git(Path(scratch), without_git_variables())
        # The user's default may be another kind of id than the server's.
        git.run("init", "--quiet", "--bare", "--template=", f"--object-format={_OBJECT_FORMATS[len(head)]}")
        repository = Repository(git, None)
        _complete(repository, host, base, head, shallow=True)
        yield repository


def _complete(repository: Repository, host: Host, base: str, head: str, shallow: bool) -> None:
    # A depth would cut a full clone's history short.
    for depth in [[f"--depth={depth}"] for depth in _DEPTHS] if shallow else [[]]:
        if _suffices(repository, base, head):
            return
        _fetch(repository.git, host, [base, head], depth)


def _suffices(repository: Repository, base: str, head: str) -> bool:
    with suppress(ReviewerError):
        return bool(repository.merge_base(base, head))
    return False


def _is_shallow(git: Git) -> bool:
    return git.ask("rev-parse", "--is-shallow-repository") == "true"


def _is_partial(git: Git) -> bool:
    """A sparse checkout has the commits without their files, which git would fetch one by one and with no token."""
    return bool(git.ask("config", "--get-regexp", r"^remote\..*\.promisor$"))


def _fetch(git: Git, host: Host, commits: list[str], depth: list[str]) -> None:
    """Commits are named by id, so whichever remote has them will do."""
    authorised = _authorised(git, host)
    flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", *depth]
    failures = []
    for remote in (host.repository_url, "origin"):
        try:
            authorised.run("fetch", *flags, remote, *dict.fromkeys(commits))
        except GitError as error:
            failures.append(error)
        else:
            return
    raise GitError(f"{failures[0]}; check that the commits still exist, and that the token has `contents: read`")


def _authorised(git: Git, host: Host) -> Git:
    """Git with our token, which is never on disk or on a command line."""
    if not host.token:
        return git
    secret = base64.b64encode(f"x-access-token:{host.token}".encode()).decode()
    key = f"http.{host.repository_url}.extraHeader"
    # The empty value drops a header that the checkout stored: GitHub refuses two.
    return git.configured({key: ""}).configured({key: f"Authorization: Basic {secret}"})
