"""Why a YAML, TOML, JSON or notebook file cannot be loaded, where every parser in common use would refuse it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

import tomli
import yaml
from msgspec import Struct
from msgspec.structs import replace

from reviewer.core.errors import UnreadableError
from reviewer.syntax.notebook import all_cells
from reviewer.syntax.source import Source

_TEMPLATE_TAG = r"(?:(?<!\$)\{\{|\{%|\{#|<%)"
_END_OF_A_TAG = re.compile(r"[}%#]\}|%>")
# Inside a string, a tag is only text: many configs hold prompts.
_TAG_AS_A_VALUE = re.compile(rf"(?:^|[:=\[,-] )[ \t]*{_TEMPLATE_TAG}", re.MULTILINE)
_STRING = r'"(?:\\.|[^"\\\n])*+"'
_PLACEHOLDER = re.compile(rf"{_TEMPLATE_TAG}|\$[{{(\w]|@\w+@|%\(\w+\)|<[\w -]+>|\.\.\.")
_COMMENT_LINE = re.compile(r"^[ \t]*(//|/\*)", re.MULTILINE)


class Fault(Struct, frozen=True):
    """What a parser objects to, and on which line. It `is_meant` in a template, or in a looser dialect."""

    reason: str
    line: int
    is_meant: bool = False


def yaml_fault(source: Source) -> Fault | None:
    """Tags are not looked up, since a program may register any."""
    # libyaml and PyYAML's own parser each take some text that the other refuses.
    fault = _yaml_fault(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) and _yaml_fault(source, yaml.SafeLoader)
    if fault is None or not _END_OF_A_TAG.search(source.text):
        return fault
    return replace(fault, is_meant=bool(re.search(_TEMPLATE_TAG, _line(source, fault))) or _has_tags(source, fault))


def toml_fault(source: Source) -> Fault | None:
    """TOML 1.1 is allowed, as uv and ruff read it."""
    try:
        tomli.loads(source.text)
    except tomli.TOMLDecodeError as error:
        return _judged(Fault(error.msg, error.lineno), source)
    return None


def json_fault(source: Source) -> Fault | None:
    """Comments and one value on each line are dialects. NaN is allowed, as Python reads it."""
    text, decoder = source.text, json.JSONDecoder(parse_int=str)
    try:
        decoder.decode(text)
    except json.JSONDecodeError as error:
        has_comments = text.startswith(("//", "/*", "#"), error.pos) or _COMMENT_LINE.search(text)
        is_dialect = bool(has_comments) or (error.msg == "Extra data" and _is_json_lines(source, decoder.decode))
        return _judged(Fault(error.msg.removesuffix(" at"), error.lineno, is_dialect), source)
    return None


def notebook_fault(source: Source) -> Fault | None:
    """Jupyter opens strict JSON with a list of cells, or the worksheets of its older format."""
    try:
        all_cells(source)
    except UnreadableError as error:
        if error.syntax_line and '"worksheets"' not in source.text:
            return _judged(Fault(error.reason, error.syntax_line), source)
    return None


def _yaml_fault(source: Source, loader: type[yaml.SafeLoader]) -> Fault | None:
    anchors = set()
    try:
        for event in yaml.parse(source.text, loader):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                return Fault(
                    f"no anchor above defines *{event.anchor}", event.start_mark.line + 1 if event.start_mark else 1
                )
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        # A quote that is never closed is noticed only at the end of the file.
        is_at_end = error.problem_mark is not None and error.problem_mark.index >= len(source.text)
        mark = (is_at_end and error.context_mark) or error.problem_mark
        return Fault(" ".join(filter(None, (error.problem, error.context))), mark.line + 1 if mark else 1)
    except yaml.reader.ReaderError as error:
        return Fault("it holds a control character", source.line_at(error.position))
    return None


def _is_json_lines(source: Source, decode: Callable[[str], object]) -> bool:
    try:
        for line in filter(str.strip, source.lines):
            decode(line)
    except json.JSONDecodeError:
        return False
    return True


def _judged(fault: Fault, source: Source) -> Fault:
    outside_strings = re.sub(_STRING, '""', _line(source, fault))
    return replace(fault, is_meant=True) if _PLACEHOLDER.search(outside_strings) else fault


def _has_tags(source: Source, fault: Fault) -> bool:
    """Whether a template's tag stands where a key or a value should, down to the line of the fault."""
    lines = source.lines[: fault.line]
    with suppress(yaml.YAMLError):
        for token in yaml.scan("\n".join(lines), yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken) and token.style:
                last = token.end_mark.line + (token.style not in ("|", ">"))
                for number in range(token.start_mark.line, min(last, len(lines))):
                    lines[number] = ""
    return _TAG_AS_A_VALUE.search("\n".join(lines)) is not None


def _line(source: Source, fault: Fault) -> str:
    return "".join(source.lines[fault.line - 1 : fault.line])
