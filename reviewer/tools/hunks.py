"""What a formatter would change, in pieces that can be reported and applied one by one."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from reviewer.core.findings import Edit, Evidence, Fix, Location

_LINES_SHOWN = 12


class Rewrite(Struct, frozen=True):
    """The lines from `line` on as they are and as the formatter writes them."""

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def end_line(self) -> int:
        """The last line that is replaced."""
        return self.line + len(self.old) - 1

    def locate(self, path: str) -> Location:
        """The place, identified by its exact text, since the formatting is what is wrong."""
        return Location(path, self.line, self.end_line, subject="\n".join(self.old) or "\n")

    def evidence(self, path: str, tool: str) -> Evidence:
        """The start of the formatter's diff."""
        removed, added = ([f"{sign}{line}" for line in lines] for sign, lines in (("-", self.old), ("+", self.new)))
        shown = "\n".join([*removed[:_LINES_SHOWN], *added[:_LINES_SHOWN]])
        return Evidence(f"What `{tool}` changes:", path, self.line, shown)

    def fix(self, path: str, tool: str) -> Fix | None:
        """None where a block is indented anew, which must be done to all of it at once."""
        if _indentation(self.old) != _indentation(self.new):
            return None
        edit = Edit(path, self.line, self.end_line, "".join(f"{line}\n" for line in self.new))
        return Fix(f"Format as {tool} does", (edit,), safe=True)


def rewrites(old: Sequence[str], new: Sequence[str]) -> list[Rewrite]:
    """The runs of lines that differ. None is empty, and none ends inside a bracket or string that it changed."""
    spans: list[tuple[int, int, int, int]] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        if spans:
            first, last, new_first, new_last = spans[-1]
            is_open = _nesting(old[first:last]) != _nesting(new[new_first:new_last])
            if is_open or start - last <= 1 or not any(old[last:start]):
                spans[-1] = first, end, new_first, new_end
                continue
        spans.append((start, end, new_start, new_end))
    found = []
    for start, end, new_start, new_end in spans:
        # An insertion takes in a line beside it, so that it has a place.
        after = int(start == end < len(old))
        before = int(start == end and not after and start > 0)
        lines = tuple(old[start - before : end + after]), tuple(new[new_start - before : new_end + after])
        found.append(Rewrite(start - before + 1, *lines))
    return [rewrite for rewrite in found if rewrite.old]


def _nesting(lines: Sequence[str]) -> tuple[int, ...]:
    text = "".join(lines)
    depth = sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    return depth, *(text.count(mark) % 2 for mark in ('"""', "'''", "```", "~~~"))


def _indentation(lines: Sequence[str]) -> str:
    return next((line[: -len(line.lstrip())] for line in lines if line.strip()), "")
