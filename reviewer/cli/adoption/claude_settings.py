"""Adding our Stop hook to Claude Code's settings, as one insertion that leaves every byte of them in place."""

import json
import re
import textwrap
from typing import Any

from reviewer.cli.claude_code import FLAG
from reviewer.core.errors import UnreadableError
from reviewer.syntax.source import Source

CLAUDE_SETTINGS = ".claude/settings.json"
# A release that lacks the flag exits with 2, which would keep the agent from stopping.
_ENTRY = {"hooks": [{"type": "command", "command": f"reviewer hook {FLAG} || exit 1"}]}
STOP_HOOK = json.dumps({"hooks": {"Stop": [_ENTRY]}}, indent=2) + "\n"

_SEPARATORS = re.compile(r"[\s,:]*")


def with_stop_hook(data: bytes) -> bytes | None:
    """The settings with our entry first in `hooks.Stop`, or None if they have it. Raises UnreadableError."""
    source = Source(data)
    text = source.text
    if not text.strip():
        return source.encode(STOP_HOOK)
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        raise UnreadableError("it is not valid JSON") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not (isinstance(hooks, dict) and isinstance(stop := hooks.get("Stop", []), list)):
        raise UnreadableError("it is not Claude Code's settings")
    if re.search(rf"reviewer[^&|;]* hook [^&|;]*{FLAG}", json.dumps(stop)):
        return None
    opening = text.index("{")
    addition: Any = {"hooks": {"Stop": [_ENTRY]}}
    for key, present in (("hooks", "hooks" in settings), ("Stop", "Stop" in hooks)):
        if present:
            opening, addition = _value_offsets(text, opening)[key], addition[key]
    return source.encode(_with_first_member(text, opening, addition))


def _value_offsets(text: str, opening: int) -> dict[str, int]:
    """Where each value starts in the object that opens there. Of two equal keys the last counts."""
    decoder, offsets = json.JSONDecoder(), {}
    at = _after_separators(text, opening + 1)
    while text[at] != "}":
        key, at = decoder.raw_decode(text, at)
        offsets[key] = _after_separators(text, at)
        at = _after_separators(text, decoder.raw_decode(text, offsets[key])[1])
    return offsets


def _after_separators(text: str, at: int) -> int:
    return found.end() if (found := _SEPARATORS.match(text, at)) else at


def _with_first_member(text: str, opening: int, container: object) -> str:
    """The text with the member of `container` in the object or array that opens there, indented as the file is."""
    step = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    line = text[: opening + 1].rpartition("\n")[2]
    margin = line.removesuffix(line.lstrip())
    member = textwrap.indent("\n".join(json.dumps(container, indent=step).split("\n")[1:-1]), margin)
    is_empty = text[_after_separators(text, opening + 1)] in "]}"
    lines = f"\n{member}\n{margin}" if is_empty else f"\n{member},"
    return text[: opening + 1] + lines.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[opening + 1 :]
