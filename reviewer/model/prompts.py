"""Filling in `templates/prompts/`, and what the repository's own policy tells the model."""

import hashlib
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from reviewer.core.credentials import masked
from reviewer.core.errors import UnreadableError
from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.workspace import cut
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import parents
from reviewer.syntax.source import Source

if TYPE_CHECKING:
    import jinja2

TOP_FOLDERS = ("", ".github", ".claude", "docs")

_GUIDELINES = ("claude", "agents", "contributing")
_GUIDELINE_SUFFIXES = ("", ".md", ".rst", ".txt")
_LONGEST_TEXT = 16_000


def prompt(name: str, /, **values: object) -> str:
    """One template, filled in."""
    return sendable(_environment().get_template(f"prompts/{name}.md.j2").render(values).strip())


def as_data(text: str) -> str:
    """Text between tags that it cannot close, since they are named after its own digest."""
    tag = f"data-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def sendable(text: str) -> str:
    """Text without the lone surrogates that odd file names bring, which JSON cannot carry, and without tokens.

    Files are masked as they are read. A description, a comment or a commit's message is not.
    """
    return masked(text.encode(errors="backslashreplace")).decode()


def guidelines_in(folders: Iterable[str], review: Review) -> dict[str, str]:
    """The guideline files of these folders, by path. They are policy, so a change cannot rewrite its own."""
    policy, wanted = review.job.policy, set(folders)
    found = {}
    for path in sorted(policy.entries):
        folder, name = posixpath.split(path)
        stem, suffix = posixpath.splitext(name.lower())
        if folder in wanted and stem in _GUIDELINES and suffix in _GUIDELINE_SUFFIXES:
            with suppress(UnreadableError):
                target = policy.resolve(path) or ""
                found[target] = cut(_prose(policy.read(target)).strip(), _LONGEST_TEXT)
    return found


def is_contributing_guide(path: str) -> bool:
    """Whether a guideline file is the one for newcomers, which is mostly about forks, licences and setting up."""
    return posixpath.basename(path).lower().startswith("contributing")


def guidance_for(paths: Iterable[str], review: Review) -> dict[str, str]:
    """What applies to these files alone: the guidelines of their folders, and `paths[].instructions`."""
    files = list(paths)
    folders = {folder for path in files for folder in parents(path)} - set(TOP_FOLDERS)
    guidance = guidelines_in(folders, review)
    for entry in review.settings.paths:
        if entry.instructions and any(matches(entry.match, path) for path in files):
            title = f"For {', '.join(entry.match)}"
            guidance[title] = f"{guidance.get(title, '')}\n{entry.instructions}".strip()
    return guidance


def description_of(assistant: Assistant, review: Review) -> str:
    """What the author says of the change: the pull request's text, or else the commit messages."""
    job, text = review.job, assistant.description
    if not text and job.git and job.base and job.base.commit:
        text = job.git.ask("log", "-n20", "--format=%B", f"{job.base.commit}..{job.head.commit or 'HEAD'}", "--") or ""
    return cut(text.strip(), _LONGEST_TEXT)


def _prose(data: bytes) -> str:
    """A wrong accent is better than a guideline that is silently left out."""
    try:
        return "\n".join(Source(data).lines)
    except UnreadableError:
        return data.decode("cp1252", errors="replace").replace("\r\n", "\n")


@cache
def _environment() -> "jinja2.Environment":
    from reviewer.core.templating import template_environment

    environment = template_environment()
    environment.filters["data"] = as_data
    return environment
