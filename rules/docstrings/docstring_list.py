import re
from collections.abc import Iterator, Sequence

from reviewer import Evidence, Finding, Location, PythonFile, PythonRule
from reviewer.syntax.python.docstrings import Line, docstrings

_ITEM = re.compile(r"(?:(?P<number>\d{1,2})(?P<mark>[.)])|(?P<bullet>[-*])) +(?=\S)")
_LABEL = r"[`*]*[A-Za-z_][\w ]{0,30}[`*]*(?: \([^()]*\))?: "
_COUNTED = re.compile(
    r"(\b(step|stage|phase|item|case|rank|dim|dimension|axis|is|to|of|be|by|than|at|and|or|TODO:|(eq|fig|sec|alg)\.)"
    r"|[-+*/=<>]) +$",
    re.IGNORECASE,
)


class DocstringList(PythonRule):
    """Two items of a list in a docstring have run together on one line.

    That happens when a paragraph is rewrapped, and the second item then reads as part of the first. The fix puts it
    back on its own line.

    A number counts only if it is the next in the list and no line begins with it. A bullet counts only after the end
    of a sentence, or where both items begin with a label, so subtraction and dashes are left alone.
    """

    id = "docstring-list"
    is_advice = True

    flags = [
        '''
        def collate(batch):
            """Prepare a batch.

            1. Pad every sequence. 2. Split the batch across ranks.
            3. Move it to the device.
            """
        '''
    ]
    allows = [
        '''
        def collate(batch):
            """Prepare a batch.

            - Positions run from 0 to length - 1.
            - Padding - if there is any - is masked.
            """
        '''
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        for owner, docstring in file.shared(docstrings).items():
            for item, line, at in _collapsed(docstring.lines):
                number, start = file.line_at(line.offset), line.offset + len(line.text[:at].rstrip())
                edit = file.edit(start, line.offset + at, "\n" + " " * item.indent)
                second = " ".join(line.text[at:].split()[:5])
                yield self.finding(
                    Location(file.path, number, number, file.symbol(owner), second),
                    "Two list items have run together, so the second reads as part of the first.",
                    evidence=[
                        Evidence(f"`{second.replace('`', '')}` begins in the middle of the line.", file.path, number)
                    ],
                    fix=self.fix("Start the item on its own line", edit),
                    group=file.symbol(owner) or "module",
                )


def _collapsed(lines: Sequence[Line]) -> Iterator[tuple[Line, Line, int]]:
    """The line that begins an item, the line in which the next one is buried, and where."""
    item, marker, in_code = None, None, False
    for line in lines:
        in_code ^= line.text.startswith("```")
        if begins := _ITEM.match(line.text):
            item, marker = line, begins
        elif not line.text or line.text.startswith(">>>") or (item and line.indent < item.indent):
            item = None
        if item and marker and not in_code and (at := _buried_item(line.text, marker, lines)):
            yield item, line, at


def _buried_item(text: str, marker: re.Match[str], lines: Sequence[Line]) -> int | None:
    if marker["number"]:
        number, mark = int(marker["number"]), marker["mark"]
        following = f"{number + 1}{mark} "
        if any(line.text.startswith(following) for line in lines):
            return None
        # A sentence may end in a number, as in "Python 3.", so that counts only where the list is an item short.
        is_short = number == 1 or any(line.text.startswith(f"{number + 2}{mark} ") for line in lines)
        end = r"[^\s,(]" if is_short or mark == ")" else "[.:;)`]"
        pattern = rf"(?<={end}) +(?={re.escape(following)} *[A-Z`*])"
    else:
        bullet = re.escape(marker["bullet"])
        pattern = rf"(?<=[a-z)`][.;]) +(?={bullet} [A-Za-z`*])"
        if re.match(_LABEL, marker.string[marker.end() :]):
            pattern += rf"|(?<=[\w)`]) +(?={bullet} [`*]*\w+[`*]*(?: \([^()]*\))?: )"
    for gap in re.finditer(pattern, text):
        before = text[: gap.end()]
        is_enclosed = before.count("`") % 2 or before.count('"') % 2 or before.count("(") > before.count(")")
        if not is_enclosed and not _COUNTED.search(before):
            return gap.end()
    return None
