"""The comments that stand with a statement."""

from collections.abc import Collection

import libcst as cst

from reviewer.syntax.python.file import PythonFile


def comment_on(node: cst.CSTNode, names: Collection[str], file: PythonFile) -> int | None:
    """The line of a comment that spells out one of some names, inside a node's statement or in the lines above it.

    Those lines may also stand above the `try`, `with` or `if` that the statement opens.
    """
    statement = file.enclosing(node, cst.SimpleStatementLine) or node
    comments = {file.line(comment): comment.value for comment in file.find(cst.Comment)}
    naming = {line for line, text in comments.items() if any(name in text for name in names)}
    first = file.line(statement)
    if inside := [line for line in range(first, file.end_line(statement) + 1) if line in naming]:
        return inside[0]
    block = file.enclosing(statement, (cst.Try, cst.With, cst.If))
    line = first - 2 if block and file.line(block) == first - 1 else first - 1
    while line in comments and line not in naming:
        line -= 1
    return line if line in comments else None
