"""Making reviewed code, paths and model text inert in GitHub's Markdown and in a runner's log."""

import os
import re
import secrets

from reviewer.core.wording import printable

COMMAND_GAP = re.compile(r"(?:^|(?<=[\r\n]))[^\S\r\n]*:(?=:)|##(?=\[)")
"""What a space must follow to break a runner's command: it obeys `::` at a line's start and `##[` anywhere."""

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(?P<code>.+?)(?<!`)\1(?!`)")
_ADDRESS = re.compile(r"(?P<address>\b(?:[a-z]{2,8}://|www\.)[^\s`]*[^\s`.,;:)])", re.IGNORECASE)
_VERBATIM = re.compile(f"{_CODE_SPAN.pattern}|{_ADDRESS.pattern}", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])|!$")
_BLOCK_START = re.compile(r"^(\d*)([-+=#]|(?<=\d)[.)](?!\d))")
# GitHub finds mentions and references after rendering, so a backslash does not stop them.
_REFERENCE = re.compile(r"@(?=\S)|#(?=\d)|GH-(?=\d)|:(?=//)|www(?=\.)", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "&#8203;"
_FENCED = re.compile(
    r"^ {0,3}(`{3,}|~{3,})[ \t]*(\w*)[^\n`]*\n(.*?)(?:^ {0,3}\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL
)
_LIST_ITEM = re.compile(r"\s*([-*]|\d{1,3}\.) +")
# Not `suggestion` or `mermaid`: GitHub acts on those.
_LANGUAGES = ("python", "yaml", "toml", "json", "diff", "sh", "bash")


def code(text: str) -> str:
    """A code span that the text cannot end."""
    text = printable(text) or " "
    ticks = _longer_ticks(text, 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str, language: str = "") -> str:
    """A code block that the text cannot end."""
    lines = "".join(f"{printable(line)}\n" for line in text.removesuffix("\n").split("\n")) if text else ""
    ticks = _longer_ticks(lines, 3)
    return f"{ticks}{language}\n{lines}{ticks}"


def prose(text: str) -> str:
    """One line in which only code spans keep their meaning: no markup, link, mention or reference."""
    text = printable(re.sub(r"\s*[\r\n]\s*", " ", text.strip()))
    parts, done = [], 0
    for span in _VERBATIM.finditer(text):
        # Two spans that touched would read as one run of backticks.
        parts.append(_plain(text[done : span.start()]) or (_ZERO_WIDTH_SPACE if done else ""))
        parts.append(span[0] if span["code"] else code(span["address"]))
        done = span.end()
    return _BLOCK_START.sub(r"\1\\\2", "".join(parts) + _plain(text[done:]))


def paragraphs(text: str) -> str:
    """Several lines, as `prose` but keeping their lists and code blocks."""
    text = text.replace("\r\n", "\n")
    blocks, done = [], 0
    for block in _FENCED.finditer(text):
        blocks += [_lines(text[done : block.start()]), fenced(block[3], block[2] if block[2] in _LANGUAGES else "")]
        done = block.end()
    return "\n\n".join(filter(None, [*blocks, _lines(text[done:])]))


def first_sentence(text: str) -> tuple[str, str]:
    """A message's first sentence and the rest. A full stop inside code ends nothing."""
    text = text.strip()
    masked = _CODE_SPAN.sub(lambda span: "x" * len(span[0]), text)
    end = re.search(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|\n", masked)
    return (text[: end.end()].strip(), text[end.end() :].strip()) if end else (text, "")


def for_log(text: str) -> str:
    """Text in which a runner finds no command."""
    return COMMAND_GAP.sub(r"\g<0> ", text)


def json_for_log(text: str) -> str:
    """JSON with the same meaning, in which a runner finds no command."""
    return text.replace("##[", "##\\u005b")


def for_stdout(text: str) -> str:
    """Text that is safe to print on a runner. Elsewhere a program may read it, so it is left exact."""
    return for_log(text) if os.environ.get("GITHUB_ACTIONS") else text


def patch_for_stdout(patch: bytes) -> bytes:
    """A patch must stay exact, so a runner is told to ignore it, in lines that `git apply` passes over."""
    text = patch.decode(errors="replace")
    if for_stdout(text) == text:
        return patch
    token = secrets.token_hex(16).encode()
    return b"::stop-commands::%b\n%b::%b::\n" % (token, patch, token)


def _plain(text: str) -> str:
    return _REFERENCE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", _PUNCTUATION.sub(r"\\\g<0>", text))


def _lines(text: str) -> str:
    return "\n".join(
        f"{item[1]} {prose(line[item.end() :])}" if (item := _LIST_ITEM.match(line)) else prose(line)
        for line in text.strip().split("\n")
    )


def _longer_ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
