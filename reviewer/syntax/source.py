"""A file's bytes as text, with lines counted as git counts them."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property

from reviewer.errors import UnreadableError
from reviewer.findings import Edit

PYTHON_SUFFIXES = (".py", ".pyi")
NEWLINE = re.compile(r"\r\n|\r|\n")

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CODING_COMMENT = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")


class Source:
    """Decoded text that remembers how to become the same bytes again."""

    def __init__(self, data: bytes, path: str = "") -> None:
        self.path = path
        self._mark, self.encoding = _encoding_of(data, path)
        try:
            self.text = data[len(self._mark) :].decode(self.encoding)
        except LookupError:
            raise UnreadableError(f"it declares an unknown encoding, {self.encoding}", 1) from None
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise UnreadableError(f"line {line} is not valid {self.encoding}; save the file as UTF-8", line) from None
        if "\0" in self.text:
            raise UnreadableError("it holds NUL bytes, so it is not text")

    def encode(self, text: str) -> bytes:
        """`text` in this file's encoding."""
        return self._mark + text.encode(self.encoding)

    @cached_property
    def lines(self) -> list[str]:
        """The lines without their endings. Line 1 is at index 0."""
        lines = [line.removesuffix("\r") for line in self.text.split("\n")]
        return lines[:-1] if not lines[-1] else lines

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.text)

    def line_at(self, offset: int) -> int:
        """The line that holds a character of `text`."""
        return bisect_right(self._line_starts, offset)

    def edit(self, start: int, end: int, replacement: str) -> Edit:
        """The whole-line edit that replaces `text[start:end]`."""
        first = self.line_at(start)
        line_start = self._line_starts[first - 1]
        text = self.text[line_start:start] + replacement
        if self.text[end - 1 : end] in ("\n", "") and (not text or text.endswith("\n")):
            last = self.line_at(end) - 1
        else:
            last = self.line_at(end)
            text += self.text[end:].partition("\n")[0] + "\n"
        return Edit(self.path, first, last, text.replace("\r\n", "\n"))


def line_starts(text: str) -> list[int]:
    """The offset at which each LF-separated line begins."""
    return [0, *(match.end() for match in re.finditer("\n", text))]


def _encoding_of(data: bytes, path: str) -> tuple[bytes, str]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    if path.endswith(PYTHON_SUFFIXES) and (declared := _CODING_COMMENT.match(data)):
        # Python reads Emacs's names, such as utf-8-unix, as the encoding without the suffix.
        return b"", re.sub(r"-(unix|dos|mac)$", "", declared[1].decode())
    return b"", "utf-8"
