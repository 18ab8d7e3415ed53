"""What a module or a page means, apart from how it is laid out: the part that a formatter must leave alone."""

import ast
import platform
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from reviewer.core.errors import UnreadableError
from reviewer.syntax.markdown import front_matter, markdown_parser

_PREFORMATTED = re.compile(r"(<pre[ >].*?</pre>)", re.DOTALL)
_COMMENT_TO_US = re.compile(r"<!--\s*reviewer:.*?-->")
_SPACE = re.compile(r"\s+", re.ASCII)
_SPACE_AT_A_BLOCK = re.compile(r" ?(</?(?:p|li|[uo]l|h\d|t[dh]|blockquote|br /)>) ?")


class Meaning(NamedTuple):
    """`value` is equal for texts that mean the same. `starts` are the lines at which the top-level blocks begin."""

    value: object
    starts: list[int]


class Language(NamedTuple):
    """How to read a text, which raises UnreadableError, and what its meaning is called."""

    read: Callable[[str], Meaning]
    meaning: str

    def agrees(self, meaning: Meaning, text: str) -> bool:
        """Whether a text can be read, and has this meaning."""
        try:
            return self.read(text).value == meaning.value
        except UnreadableError:
            return False


def _syntax_tree(code: str) -> Meaning:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        reason = f"Python {platform.python_version()}, which runs the review, cannot parse the file to prove it"
        raise UnreadableError(reason) from None
    nodes = []
    # The walk is breadth-first, so a node is tidied before its children are read.
    for node in ast.walk(module):
        _tidy(node)
        nodes.append((type(node), *(_without_nodes(value) for _, value in ast.iter_fields(node))))
    starts = [min(part.lineno for part in (one, *getattr(one, "decorator_list", ()))) for one in module.body]
    return Meaning(nodes, starts)


def _tidy(node: ast.AST) -> None:
    """Erase what a formatter may change: a docstring's margins, a `u` prefix, and the brackets after `del`."""
    match node:
        case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
            docstring.value = "\n".join(line.strip() for line in text.strip().split("\n"))
        case ast.Constant():
            node.kind = None
        case ast.Delete(targets=[ast.Tuple(elts=targets)]):
            node.targets = targets


def _without_nodes(value: object) -> object:
    if isinstance(value, list):
        return [_without_nodes(item) for item in value]
    return ... if isinstance(value, ast.AST) else (type(value), value)


def _rendering(page: str) -> Meaning:
    """The link definitions count too, so that a part of a page can be judged without the parts that use them."""
    header = front_matter(page)
    environment: dict[str, Any] = {}
    parser = markdown_parser()
    tokens = parser.parse("\n" * header.count("\n") + page.removeprefix(header), environment)
    parts = _PREFORMATTED.split(parser.renderer.render(tokens, parser.options, environment))
    parts[::2] = (_as_shown(html) for html in parts[::2])
    links = {label: (link["href"], link["title"]) for label, link in environment.get("references", {}).items()}
    starts = [token.map[0] + 1 for token in tokens if token.level == 0 and token.map]
    return Meaning((_data_in(header), parts, links), starts)


def _as_shown(html: str) -> str:
    return _SPACE_AT_A_BLOCK.sub(r"\1", _SPACE.sub(" ", _COMMENT_TO_US.sub("", html))).strip(" ")


def _data_in(header: str) -> object:
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        return yaml.safe_dump(next(yaml.safe_load_all(header), None), sort_keys=False)
    return header.rstrip()


PYTHON_CODE = Language(_syntax_tree, "syntax tree")
MARKDOWN = Language(_rendering, "rendering")
