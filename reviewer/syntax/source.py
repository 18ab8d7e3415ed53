"""A file's bytes as text, with lines counted as git counts them."""

import codecs
import posixpath
import re
from bisect import bisect_right
from functools import cached_property

from reviewer.core import limits
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Edit

PYTHON_SUFFIXES = (".py", ".pyi")
MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown", ".MD")
YAML_SUFFIXES = (".yaml", ".yml", ".YAML", ".YML", ".Yaml", ".Yml")
NEWLINE = re.compile(r"\r\n|\r|\n")

_LF = re.compile("\n")
_PARSED_SUFFIXES = (*MARKDOWN_SUFFIXES, *YAML_SUFFIXES)
# `uv run` takes a file with no suffix for Python only when it is given `--script`.
_PYTHON_SHEBANG = re.compile(
    rb"(?:\xef\xbb\xbf)?#![^\r\n]{0,200}?\b(?:(?:python|pypy)[\d.]*t?|uv run\b[^\r\n]{0,200}? (?:--script|-s))(?!\S)"
)
_LFS_POINTER = b"version https://git-lfs."

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CODING_COMMENT = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# Python passes over what Emacs appends to these names, as in utf-8-unix.
_EMACS_NAMES = {"utf-8": r"utf-8(-.*)?", "latin-1": r"(latin-1|iso-8859-1|iso-latin-1)(-.*)?"}


class Source:
    """Decoded text that remembers how to become the same bytes again."""

    def __init__(self, data: bytes, path: str = "") -> None:
        self.path = path
        self.suffix = posixpath.splitext(path)[1]
        is_python = path.endswith(PYTHON_SUFFIXES) or (not self.suffix and has_python_shebang(data))
        # Here, so that no parser or tool spends its time on the file.
        if is_python or path.endswith(_PARSED_SUFFIXES):
            refuse_if_too_large_to_parse(len(data))
        if data.startswith(_LFS_POINTER):
            raise UnreadableError("git holds only a Git LFS pointer to it")
        self._mark, self.encoding = _encoding_of(data, is_python)
        try:
            self.text = data[len(self._mark) :].decode(self.encoding)
            self.encoding = codecs.lookup(self.encoding).name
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
        lines = self.text.replace("\r\n", "\n").removesuffix("\r").split("\n")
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


def has_python_shebang(data: bytes) -> bool:
    """Whether a file's first line has Python run it."""
    return _PYTHON_SHEBANG.match(data) is not None


def refuse_if_too_large_to_parse(size: int) -> None:
    """Raises UnreadableError for code or prose past the limit."""
    if size > limits.PARSED_BYTES:
        raise UnreadableError(f"its text is larger than the limit of {limits.PARSED_BYTES // limits.MEGABYTE} MB")


def with_lf_endings(text: str) -> str:
    """Text whose lines end as Python takes them to, which is also at a lone CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_starts(text: str) -> list[int]:
    """The offset at which each LF-separated line begins."""
    return [0, *map(re.Match.end, _LF.finditer(text))]


def _encoding_of(data: bytes, is_python: bool) -> tuple[bytes, str]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            if is_python and encoding != "utf-8":
                raise UnreadableError(f"Python cannot read {encoding}; save the file as UTF-8", 1)
            return mark, encoding
    if is_python and (declared := _CODING_COMMENT.match(data)):
        name = declared[1].decode()
        spelling = name.lower().replace("_", "-")
        return b"", next((plain for plain, pattern in _EMACS_NAMES.items() if re.fullmatch(pattern, spelling)), name)
    return b"", "utf-8"
