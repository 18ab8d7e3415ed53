"""The commands in a Python file: those that its docstring shows, and lists of arguments for a subprocess."""

import ast
import re
from collections.abc import Iterator

import libcst as cst

from reviewer.syntax.python.excerpts import parse_excerpt
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import docstring_node, string_value
from reviewer.syntax.shell.blocks import Setting, invocations_in, lines_of, shown
from reviewer.syntax.shell.words import HOLE, Invocation, Word
from reviewer.syntax.source import Source

_PYTHON = "sys.executable"
_A_FLAG = re.compile(r"""["']-""")


def excerpt_with_commands(source: Source) -> PythonFile:
    """As much of a file as `invocations_in_python` needs."""
    return parse_excerpt(source, _A_FLAG, _may_be_a_command)


def invocations_in_python(file: PythonFile) -> Iterator[tuple[Invocation, Setting]]:
    """A list may be added to before it is used, so it ends with unknown words."""
    if docstring := docstring_node(file.module):
        text = file.code(docstring).strip("\"'").replace("\\\\", "\\").replace("\r", "")
        yield from invocations_in([shown(lines_of(text.split("\n"), file.line(docstring)), "prose")])
    for listed in file.find(cst.List):
        if len(listed.elements) > 1 and _text(listed.elements[0].value, file) != HOLE:
            words = [
                Word(_text(item.value, file), file.line(item), isinstance(item, cst.StarredElement))
                for item in listed.elements
            ]
            if any(word.text.startswith("-") for word in words):
                program = [Word(HOLE, words[0].line)] * words[0].text.startswith("-")
                yield Invocation((*program, *words, Word(HOLE, words[-1].line, spreads=True))), "prose"


def _may_be_a_command(node: ast.AST) -> bool:
    if type(node) is not ast.List or len(node.elts) < 2:
        return False
    return any(type(one) is ast.Constant and str(one.value).startswith("-") for one in ast.walk(node))


def _text(node: cst.BaseExpression, file: PythonFile) -> str:
    if isinstance(node, cst.FormattedString):
        return "".join(part.value if isinstance(part, cst.FormattedStringText) else HOLE for part in node.parts)
    if isinstance(node, cst.Attribute) and file.name_of(node) == _PYTHON:
        return "python"
    text = string_value(node)
    # A literal can spell a lone surrogate, which cannot be stored.
    return HOLE if text is None else text.encode(errors="replace").decode()
