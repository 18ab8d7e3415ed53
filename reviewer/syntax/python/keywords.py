"""The edit that gives a call one more keyword argument."""

import re

import libcst as cst

from reviewer.core.findings import Edit
from reviewer.syntax.python.file import PythonFile


def add_keyword(call: cst.Call, argument: str, file: PythonFile) -> Edit | None:
    """Put `argument` last: on a line of its own, if the call has one argument to a line and a trailing comma."""
    if not call.args:
        end = file.span(call)[1] - 1
        return file.edit(end, end, argument)
    last = call.args[-1]
    if isinstance(last.value, cst.GeneratorExp) and not last.value.lpar:
        return None
    start, end = file.span(last)
    before = file.text[file.text.rfind("\n", 0, start) + 1 : start]
    if before.isspace() and isinstance(last.comma, cst.Comma) and file.end_line(call) > file.line_at(end):
        line_end = file.text.index("\n", end)
        if re.match(r"\s*,", file.text[end:line_end]):
            return file.edit(line_end, line_end, f"\n{before}{argument},")
    return file.edit(end, end, f", {argument}")
