"""Reading a claim for the two kinds of statement that a quoted line cannot prove.

A model that is wrong about what is missing, or about a tool, seldom says that this is the kind of claim it
makes. So we look at its words, and do not rely on it to say.
"""

import re
from collections.abc import Iterable

_CODE = r"(`[^`\n]+`|\b[A-Za-z]\w*_\w+)"
# As in "`NAME` setting from the old script has been lost".
_WORDS_BETWEEN = r"(?:\s+(?!the\b)[\w-]+){0,2}?(?:\s+(?:from|in|of|for|that)(?:\s+[\w`.-]+){1,5}?)?(?:\s+ha(?:s|ve))?"
_GONE = r"missing|absent|omitted|lost|dropped|removed|deleted|gone|forgotten|left out|undefined"
_NOT = r"(?:no longer|never|not|n't)"
_PROVIDED = r"set|passed|called|defined|declared|exported|forwarded|applied|configured|included|present|tested|carried"
_PROVIDES = r"(?:set|pass|call|define|declare|export|forward|configure|include|test|cover|exercise)(?:e?s)?"
_ABSENCE = re.compile(
    rf"{_CODE}{_WORDS_BETWEEN}\s+(?:is|are|was|were|been|gets?|got|went)(?:\s+(?:now|silently|also))?"
    rf"(?:\s+(?:{_GONE})|\s*{_NOT}\s+(?:being\s+)?(?:{_PROVIDED}))\b"
    rf"|(?:\b(?:missing|lacks?|omits?|omitted|loses|lost|drops|dropped|removes|removed|deletes|forgets|forgot)"
    rf"|(?:{_NOT}|nothing|no tests?)\s+{_PROVIDES}|\bno tests? for)"
    rf"(?:\s+(?:the|an?|its|any|setting|call|to))*\s+{_CODE}",
    re.IGNORECASE,
)
_ANY_ABSENCE = re.compile(r"\b(?:is|are|went) (?:now )?(?:missing|absent)\b|\bno longer set\b", re.IGNORECASE)
# "black" and "ty" count only as code: one is also a colour, and the other is too short.
_TOOLS = re.compile(
    r"(?<![\w./-])(mdformat|ruff|pydocstyle|isort|flake8|pylint|mypy|pyright|prettier|markdownlint|yamllint|shellcheck"
    r"|(?<=`)(?:black|ty)(?=[` ]))(?![\w/]|\.\w)",
    re.IGNORECASE,
)


def names_said_to_be_missing(text: str, declared: Iterable[str]) -> list[str]:
    """The names that a text calls missing, lost or never set, with those that its author declared."""
    terms = [*declared, *(match[1] or match[2] for match in _ABSENCE.finditer(text))]
    return list(dict.fromkeys(filter(None, map(_telling_name, terms))))


def speaks_of_absence(text: str) -> bool:
    """Whether a text says that something is missing, even if it gives no name."""
    return _ANY_ABSENCE.search(text) is not None


def tools_named(text: str) -> list[str]:
    """The linters, formatters and type checkers that a text speaks of."""
    return list(dict.fromkeys(name.lower() for name in _TOOLS.findall(text)))


def _telling_name(code: str) -> str:
    """`LOG_LEVEL` for `env["LOG_LEVEL"] = "info"`: the whole statement is too easy to miss by its spelling."""
    names: list[str] = re.findall(r"[^\W\d]\w+(?:-\w+)*", code.partition("=")[0] or code)
    return next((name for name in reversed(names) if "_" in name), names[-1] if names else "")
