"""People who know the changed files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from reviewer.checks.walkthrough.codeowners import owners_of, read_codeowners
from reviewer.checks.walkthrough.files import ChangedFile
from reviewer.checks.walkthrough.history import Commit, is_bot, overlap
from reviewer.core.wording import counted
from reviewer.repo.snapshot import Snapshot

_MOST_OWNERS = 3
_MOST_REVIEWERS = 5


class Reviewer(Struct, frozen=True):
    """A login, a team or a name, without an `@`."""

    name: str
    reason: str


def suggested_reviewers(
    policy: Snapshot, files: Sequence[ChangedFile], earlier: Sequence[Commit], own: Sequence[Commit], author: str
) -> tuple[Reviewer, ...]:
    """Code owners, then those who worked on these files. Never the change's authors, and never a bot."""
    taken = {author.casefold(), *(name for commit in own for name in _names(commit))}
    codeowners = read_codeowners(policy)
    owned = Counter(owner for file in files for owner in owners_of(file.path, codeowners))
    reviewers = [
        Reviewer(owner, f"owns {counted(count, 'changed file')}")
        for owner, count in owned.most_common()
        if owner.casefold() not in taken and not is_bot(owner)
    ][:_MOST_OWNERS]
    taken |= {reviewer.name.casefold() for reviewer in reviewers}
    for commits in _by_person(earlier, files):
        names = {name for commit in commits for name in _names(commit)}
        if taken.isdisjoint(names):
            name = next((commit.login for commit in commits if commit.login), commits[0].author)
            reviewers.append(Reviewer(name.lstrip("@"), f"{counted(len(commits), 'recent commit')} to these files"))
        taken |= names
    return tuple(reviewers[:_MOST_REVIEWERS])


def _by_person(earlier: Sequence[Commit], files: Sequence[ChangedFile]) -> Iterator[list[Commit]]:
    people = defaultdict(list)
    for commit in earlier:
        if not commit.by_bot:
            people[commit.author.casefold()].append(commit)
    yield from sorted(people.values(), key=lambda commits: -sum(overlap(commit, files) for commit in commits))


def _names(commit: Commit) -> set[str]:
    """All that may be the author's name in CODEOWNERS or in other commits. A mailbox is often named as the login."""
    return {name.casefold() for name in (commit.author, commit.email, commit.email.split("@")[0], commit.login) if name}
