"""A rule's manual page, as Markdown."""

from pathlib import PurePosixPath

from reviewer.core.credentials import masked
from reviewer.engine.examples import example_text
from reviewer.rule import ChangeRule, Example, Files, Rule

_LANGUAGES = {".py": "python", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml", ".md": "markdown", ".sh": "sh"}


def summary(rule: Rule) -> str:
    """The first paragraph of a rule's manual, on one line."""
    return " ".join(rule.manual.partition("\n\n")[0].split())


def manual_page(rule: Rule) -> str:
    """The rule's docstring with its level, its question and its first example of each kind."""
    parts = [f"## {rule.id}", rule.manual, f"Level: {rule.severity}."]
    if isinstance(rule, ChangeRule):
        parts[-1] += " It needs a change, so an audit does not run it."
    if rule.question:
        parts[-1] += f" The model is asked: {rule.question}"
    for title, examples in (("Flagged", rule.flags), ("Allowed", rule.allows)):
        if examples:
            parts += [f"**{title}**", *_example(examples[0])]
    return "\n\n".join(parts) + "\n"


def _example(example: Example) -> list[str]:
    if isinstance(example, str):
        return [_fenced(example, "python")]
    if isinstance(example, tuple):
        return [*_files(example[0], " before"), *_files(example[1], " after")]
    return _files(example, "")


def _files(files: Files, when: str) -> list[str]:
    return [
        f"`{path}`{when}:\n\n{_fenced(text, _LANGUAGES.get(PurePosixPath(path).suffix, 'text'))}"
        for path, text in files.items()
    ]


def _fenced(text: str, language: str) -> str:
    fence = "````" if "```" in text else "```"
    return f"{fence}{language}\n{masked(example_text(text).encode()).decode()}\n{fence}"
