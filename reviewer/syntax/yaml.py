"""Reading YAML into nodes with lines. No object is constructed, so no tag can run code."""

import re
from typing import Any, NamedTuple

import yaml
from msgspec.structs import replace

from reviewer.core.errors import UnreadableError
from reviewer.core.limits import MEGABYTE
from reviewer.syntax.source import Source
from reviewer.syntax.yaml_nodes import MERGE_KEY, Duplicate, Keys, Node, YamlFile
from reviewer.syntax.yaml_scalars import STANDARD_TAG, scalar

# These count what aliases expand to.
MOST_CHARACTERS = 4 * MEGABYTE
MOST_VALUES = 100_000
MOST_LEVELS = 64

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_TEMPLATE = re.compile(r"(?<!\$)\{\{|\{%|<%")
_ALIAS = re.compile(r"\*([\w-]+)")
_HEADER = re.compile(r"\s*#\s*@(\S*) *(\S*)")
_COLLECTION_TAGS = (None, "!", f"{STANDARD_TAG}map", f"{STANDARD_TAG}seq")


def read_yaml(source: Source) -> YamlFile:
    """Every document of a file. Raises UnreadableError."""
    reader = _Reader(source)
    try:
        documents = reader.documents()
    except yaml.YAMLError as error:
        if _TEMPLATE.search(source.text):
            raise UnreadableError("it is a template, and is not YAML until it is rendered") from None
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            line = reader.line(error.problem_mark)
            raise UnreadableError(f"it is not valid YAML: line {line}: {error.problem}") from None
        raise UnreadableError("it is not valid YAML: it holds a control character") from None
    return YamlFile(tuple(documents), tuple(reader.duplicates), _package(source))


def _package(source: Source) -> str | None:
    """Hydra reads headers only until the first line that is not one, even if that is a comment."""
    package = None
    for line in filter(str.strip, source.lines):
        if not (header := _HEADER.match(line)):
            break
        if header[1] == "package":
            package = header[2]
    return package


class _Anchored(NamedTuple):
    node: Node
    values: int
    characters: int
    levels: int


class _Reader:
    """Builds nodes from libyaml's events. Its composer would lose where aliases stand, and has no depth limit."""

    def __init__(self, source: Source) -> None:
        self.duplicates: list[Duplicate] = []
        self._source = source
        # YAML has more kinds of line break than git does.
        self._lines = [1]
        for line_break in _LINE_BREAK.findall(source.text):
            self._lines.append(self._lines[-1] + line_break.endswith("\n"))
        self._events = yaml.parse(source.text, _LOADER)
        self._aliased = set(_ALIAS.findall(source.text))
        self._anchors: dict[str, _Anchored | None] = {}
        self._values = self._characters = self._deepest = 0
        self._reached = 1

    def documents(self) -> list[Node]:
        found = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                found.append(self._node(next(self._events), ()))
        return [node for node in found if node.kind != "null"]

    def line(self, mark: Any) -> int:
        return self._lines[min(int(mark.line), len(self._lines) - 1)]

    def _node(self, event: Any, keys: Keys, key_line: int = 0) -> Node:
        line = key_line or min(self.line(event.start_mark), len(self._source.lines))
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, keys, line)
        if event.anchor not in self._aliased:
            return self._value(event, keys, line)
        self._anchors[event.anchor] = None
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        node = self._value(event, keys, line)
        self._anchors[event.anchor] = _Anchored(
            node, self._values - values, self._characters - characters, self._deepest - len(keys)
        )
        self._deepest = max(deepest, self._deepest)
        return replace(node, anchor=event.anchor)

    def _alias(self, event: Any, keys: Keys, line: int) -> Node:
        if event.anchor not in self._anchors:
            raise UnreadableError(f"line {line} refers to *{event.anchor}, which no anchor above it defines")
        if (anchored := self._anchors[event.anchor]) is None:
            raise UnreadableError(f"the alias on line {line} refers to a value that contains it")
        self._spend(anchored.values, anchored.characters, len(keys) + anchored.levels)
        return replace(anchored.node, line=line, end_line=self.line(event.end_mark), alias=True)

    def _spend(self, values: int, characters: int, level: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, level)
        if self._values > MOST_VALUES or self._characters > MOST_CHARACTERS:
            raise UnreadableError(f"with its aliases expanded it is too large (the limit is {MOST_VALUES} values)")
        if level > MOST_LEVELS:
            raise UnreadableError(f"it is nested more than {MOST_LEVELS} levels deep")

    def _value(self, event: Any, keys: Keys, line: int) -> Node:
        if isinstance(event, yaml.ScalarEvent):
            self._spend(1, len(event.value), len(keys))
            kind, text = scalar(event.value, event.tag, not event.style)
            return Node(kind, line, self._last_line(event, line), text)
        self._spend(1, 0, len(keys))
        node = self._mapping(keys, line) if isinstance(event, yaml.MappingStartEvent) else self._list(keys, line)
        if not event.flow_style:
            # A block ends where the next thing starts, which may be many comments further down.
            node = replace(node, end_line=self._reached)
        return node if event.tag in _COLLECTION_TAGS else replace(node, kind="opaque", text=event.tag)

    def _last_line(self, event: Any, line: int) -> int:
        # A value that is left out is marked where the next thing starts.
        last = self.line(event.end_mark) if event.value or event.style else line
        if event.style in ("|", ">"):
            last = min(last - (event.end_mark.column == 0), len(self._source.lines))
            while last > line and not self._source.lines[last - 1].strip():
                last -= 1
        return max(line, last)

    def _list(self, keys: Keys, line: int) -> Node:
        items: list[Node] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(event, (*keys, str(len(items)))))
            self._reached = items[-1].end_line
        return Node("list", line, self.line(event.start_mark), items=tuple(items))

    def _mapping(self, keys: Keys, line: int) -> Node:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        kinds: dict[str, str] = {}
        has_odd_key = False
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, (*keys, "?"))
            name = _key_name(key, event)
            value = self._node(next(self._events), (*keys, name), key.line)
            self._reached = value.end_line
            if key.kind in ("mapping", "list") or key.entries:
                has_odd_key = True
            elif name == MERGE_KEY and not getattr(event, "style", None):
                for lender in reversed(value.items or (value,)):
                    lent = {MERGE_KEY: lender} if lender.kind == "opaque" else lender.entries
                    merged |= {one: replace(lent[one], borrowed=True, beneath=_bare(merged.get(one))) for one in lent}
            else:
                # `1.5` and `"1.5"` are two keys, as are `null` and `"null"`.
                if kinds.get(name) == key.kind:
                    self.duplicates.append(Duplicate((*keys, name), own[name], value))
                own[name], kinds[name] = value, key.kind
        entries = merged | {
            name: replace(value, beneath=_bare(merged[name])) if name in merged else value
            for name, value in own.items()
        }
        end_line = self.line(event.start_mark)
        # `{{ name }}` reads as a mapping whose key is a mapping.
        if has_odd_key:
            return Node("opaque", line, end_line, "".join(self._source.lines[line - 1 : line]).strip()[:80])
        return Node("mapping", line, end_line, entries=entries)


def _bare(node: Node | None) -> Node | None:
    """Only the nearest hidden value is kept, so that many merges make no long chain."""
    return node and replace(node, beneath=None)


def _key_name(key: Node, event: Any) -> str:
    """`on` stays `on`, though YAML 1.1 makes it true; `"1"` keeps its quotes, to tell it from `1`."""
    if key.kind == "bool":
        return str(getattr(event, "value", key.text))
    return f'"{key.text}"' if key.kind == "string" and key.text.isdigit() else key.text
