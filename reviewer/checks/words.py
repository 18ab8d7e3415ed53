"""Checks on what the author wrote: the title, the description and the commit messages."""

import re

from reviewer.checks.proposal import CannotCheckError, Failure, Proposal, first_few
from reviewer.checks.walkthrough.history import Commit, own_commits
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Evidence
from reviewer.core.wording import counted
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source

_UNFINISHED = re.compile(
    r"^\W*(wip|dnm)\b|^\W*draft\s*[:\])]|[\[(](wip|dnm)[\])]|\bdo not merge\b|^(fixup|squash)!", re.I
)
_TITLE_PREFIX = re.compile(r"^(\[[^\]]*\]\s*)*(\w+(\([^)]*\))?!?:)?")
_VAGUE_WORD = re.compile(
    r"a|and|the|some|few|more|minor|small|quick|misc|various|stuff|things|code|files?|bugs?|issues?|tmp|temp|test|main"
    r"|dev|patch|(bug|hot)?fix(e[sd])?|(update|change|tweak)[sd]?|clean|up|cleanup|\d+"
)
_UPLOAD_TITLE = re.compile(r"(update|create|delete) \S+\.\w+|add files via upload", re.I)
_TEMPLATE = re.compile(r"(\.github/|docs/)?pull_request_template(\.\w+|/[^/]+)?", re.I)
_HIDDEN = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(r"#+\s|[-*+]\s+\[[ x]\]|(signed-off|co-authored)-by:", re.I)
_FEWEST_LETTERS = 20
_SIGN_OFF = re.compile(r"^signed-off-by:[ \t]*(.*?)[ \t]*<([^<>\n]+)>", re.I | re.MULTILINE)


def check_title(proposal: Proposal) -> Failure | None:
    """The title is finished, says something, and has the form that the repository asks for."""
    if proposal.pull_request is None:
        return None
    title = proposal.pull_request.title.strip()
    pattern = proposal.job.settings.checks.title_pattern
    evidence = [Evidence("The title is:", output=title)] if title else []
    if _UNFINISHED.search(title):
        return Failure("The title says that this change is not ready to merge.", evidence)
    if not re.match(pattern, title):
        wanted = Evidence("It must match `checks.title-pattern`:", output=pattern)
        return Failure("The title does not have the form that this repository asks for.", [*evidence, wanted])
    words = re.findall(r"[^\W_]+", _TITLE_PREFIX.sub("", title).lower())
    if all(map(_VAGUE_WORD.fullmatch, words)) or _UPLOAD_TITLE.fullmatch(title):
        return Failure("The title will tell readers of the history nothing. Say what the change does.", evidence)
    return None


def check_description(proposal: Proposal) -> Failure | None:
    """The description holds a sentence that neither the template nor the title supplied."""
    if proposal.pull_request is None:
        return None
    title, description = proposal.pull_request
    given = {title.strip(), *_template_lines(proposal.job.policy)}
    own = "".join(line for line in _visible_lines(description) if line not in given and not _NOT_PROSE.match(line))
    if sum(map(str.isalnum, own)) >= _FEWEST_LETTERS:
        return None
    fault = "adds almost nothing to the title and the template" if description.strip() else "is empty"
    return Failure(f"The description {fault}. Say what the change does and why.")


def check_sign_off(proposal: Proposal) -> Failure | None:
    """Every commit that a person wrote is signed off by that person."""
    commits = own_commits(proposal.job)
    if commits is None:
        raise CannotCheckError("the change's commits are not in this clone")
    unsigned = [commit for commit in commits if not commit.by_bot and not _is_signed_off(commit)]
    if not unsigned:
        return None
    return Failure(
        f"The author's `Signed-off-by` line is missing from {counted(len(unsigned), 'commit')}. "
        "Add it with `git rebase --signoff`.",
        first_few([Evidence(f"`{commit.id[:10]}` {commit.subject}") for commit in reversed(unsigned)]),
    )


def _is_signed_off(commit: Commit) -> bool:
    # GitHub's web editor commits under a private address and signs off under the same name.
    return any(
        email.casefold() == commit.email.casefold() or name.casefold() == commit.author.casefold()
        for name, email in _SIGN_OFF.findall(commit.message)
    )


def _visible_lines(markdown: str) -> list[str]:
    return [line.strip() for line in _HIDDEN.sub("", markdown).splitlines()]


def _template_lines(policy: Snapshot) -> set[str]:
    lines = set()
    for path in filter(_TEMPLATE.fullmatch, policy.files):
        try:
            lines.update(_visible_lines(Source(policy.read(path)).text))
        except UnreadableError:
            continue
    return lines
