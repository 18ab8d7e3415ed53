"""Digests of a file's functions and statements, which are equal where only names and layout differ."""

import zlib
from bisect import bisect_left
from hashlib import blake2b
from itertools import accumulate, filterfalse, islice, takewhile
from typing import Any

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.repo.roles import Origin
from reviewer.semantics.words import words_in
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import docstring_node, statements

_FEWEST_STATEMENTS = 5
_FEWEST_THAT_WORK = 3

_LAYOUT = {cst.Comma, cst.LeftParen, cst.RightParen, cst.Comment, cst.Semicolon, cst.AssignEqual}
_NOT_COUNTED = (cst.Import, cst.ImportFrom, cst.Pass)
_SET_ASIDE = {*_LAYOUT, *_NOT_COUNTED, cst.Annotation}
# Their children count as their parent's, so that docstrings and annotations leave no trace.
_WRAPPERS = {cst.SimpleStatementLine, cst.AssignTarget}
_KINDS: dict[type, str] = {cst.AnnAssign: "Assign"}
_WITH_TEXT: dict[type, str] = {
    **dict.fromkeys((cst.Integer, cst.Float, cst.Imaginary, cst.FormattedStringText), "value"),
    **dict.fromkeys((cst.Arg, cst.Param), "star"),
}
# Where a name is not a variable.
_LABELS: dict[type, str] = {cst.Attribute: "attr", cst.Arg: "keyword"}
_BLOCKS = (cst.IndentedBlock, cst.SimpleStatementSuite)
_WORDS_KEPT = 12


class Statement(Struct, frozen=True, array_like=True):
    """`shape` is a checksum of the statement with its variables blanked."""

    shape: int
    line: int
    end_line: int


class Function(Struct, frozen=True, array_like=True):
    """A function with enough in it to be worth sharing.

    Any copy of the body contains all of `words`. `steps` are the shapes that a block must have to
    repeat the body, if that is long enough without a final `return`. `is_declared`: a comment says that it is a copy.
    """

    symbol: str
    line: int
    end_line: int
    size: int
    digest: str
    words: tuple[str, ...]
    steps: tuple[int, ...]
    is_declared: bool

    @property
    def name(self) -> str:
        """The function's own name."""
        return self.symbol.rpartition(".")[2]


class Functions(Struct, frozen=True):
    """`blocks` are the file's runs of statements that are long enough to repeat a function."""

    functions: tuple[Function, ...]
    blocks: tuple[tuple[Statement, ...], ...]


class _Code:
    """Blocks of a module as one list of parts, in which each statement is a slice.

    A part names a node's type and how far back its parent is, so a slice reads the same wherever it stands.
    `names` has the name of each part that is a variable or a global, which `parts` leaves blank.
    """

    def __init__(self, file: PythonFile) -> None:
        self._file = file
        self.parts: list[str] = []
        self.names: list[str] = []
        self.words: list[str] = []
        # By a node's number: its part, if it has one, and how many parts come before it.
        self._positions: list[int | None] = [None] * len(file.nodes)
        self._starts = [0] * (len(file.nodes) + 1)
        self._statements: dict[int, list[cst.CSTNode]] = {}
        owners: list[cst.FunctionDef | cst.ClassDef] = file.find((cst.FunctionDef, cst.ClassDef))
        self._left_out = {id(file.parent(text)) for owner in owners if (text := docstring_node(owner))}

    def add(self, block: cst.BaseSuite) -> None:
        """Take in a block, unless one around it has been."""
        first, *below = self._file.numbers(block)
        if self._positions[first] is not None:
            return
        # This loop sees most nodes of every file, so it calls little.
        positions, parts, names, words, left_out = self._positions, self.parts, self.names, self.words, self._left_out
        positions[first] = -1
        nodes: list[Any] = self._file.nodes
        parents, starts = self._file.parents, self._starts
        for number in below:
            starts[number] = here = len(parts)
            node = nodes[number]
            kind = type(node)
            if kind in _SET_ASIDE or (above := positions[parents[number]]) is None:
                continue
            name = word = text = ""
            if kind is cst.Name:
                parent = nodes[parents[number]]
                label = _LABELS.get(type(parent))
                word, name = (node.value, "") if label and getattr(parent, label) is node else ("", node.value)
            elif kind in _WRAPPERS:
                positions[number] = above
                continue
            elif kind in _WITH_TEXT:
                text = getattr(node, _WITH_TEXT[kind])
            elif kind is cst.SimpleString:
                word, text = node.raw_value, node.prefix
            elif kind is cst.Slice:
                text = f"{node.lower is None}{node.upper is None}"
            elif kind is cst.Expr and id(node) in left_out:
                continue
            positions[number] = here
            parts.append(f"{_KINDS.get(kind) or kind.__name__} {here - above} {text} {word}")
            names.append(name)
            words.append(word)
        starts[first + len(below) + 1] = len(parts)

    def extent(self, node: cst.CSTNode) -> slice:
        """The parts below a node."""
        numbers = self._file.numbers(node)
        return slice(self._starts[numbers.start] + 1, self._starts[numbers.stop])

    def statements(self, block: cst.BaseSuite | cst.Module) -> list[cst.CSTNode]:
        """The statements directly in a block that do something."""
        if id(block) not in self._statements:
            found = (one for one in statements(block) if type(one) not in _NOT_COUNTED)
            self._statements[id(block)] = [one for one in found if id(one) not in self._left_out]
        return self._statements[id(block)]


def _kind(kind: type) -> str:
    return _KINDS.get(kind) or kind.__name__


def _functions_in(file: PythonFile) -> Functions:
    code = _Code(file)
    suites: list[cst.BaseSuite] = file.find(_BLOCKS)
    variables = _locals(file.module, file) | {""}

    numbers = list(map(file.order, suites))
    running_sizes = [0, *accumulate(len(code.statements(suite)) for suite in suites)]

    def size_of(node: cst.CSTNode) -> int:
        inside = file.numbers(node)
        return running_sizes[bisect_left(numbers, inside.stop)] - running_sizes[bisect_left(numbers, inside.start)]

    def statement(node: cst.CSTNode) -> Statement:
        extent = code.extent(node)
        fixed = filterfalse(variables.__contains__, code.names[extent])
        text = "\n".join([_kind(type(node)), *code.parts[extent], *fixed])
        return Statement(zlib.crc32(text.encode(errors="replace")), file.line(node), file.end_line(node))

    blocks = {}
    for suite in suites:
        if size_of(suite) >= _FEWEST_STATEMENTS and type(file.parent(suite)) is not cst.ClassDef:
            code.add(suite)
            blocks[id(suite)] = tuple(map(statement, code.statements(suite)))
    functions = [
        _function(node, size_of(node), blocks[id(node.body)], code, file)
        for node in file.find(cst.FunctionDef)
        if id(node.body) in blocks and not _is_boilerplate(node, code, file)
    ]
    return Functions(tuple(functions), tuple(block for block in blocks.values() if block))


FUNCTIONS: Fact[Functions] = Fact(_functions_in, Functions)


def _locals(within: cst.CSTNode, file: PythonFile) -> set[str]:
    kinds = (cst.FunctionDef, cst.Lambda, cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
    scopes: list[cst.CSTNode] = file.find(kinds, within)
    return {name for scope in scopes for name, found in file.scopes.bound_in(scope).items() if not found[0].imported}


def _function(node: cst.FunctionDef, size: int, body: tuple[Statement, ...], code: _Code, file: PythonFile) -> Function:
    own = _locals(node, file) | {node.name.value}
    steps = code.statements(node.body)
    parts: list[str] = []
    names: list[str] = []
    words: set[str] = set()
    returns = isinstance(steps[-1], cst.Return)
    for step in steps:
        extent = code.extent(step)
        parts += [_kind(type(step)), *code.parts[extent]]
        names += filter(None, code.names[extent])
        if not (returns and step is steps[-1]):
            words.update(code.words[extent], set(code.names[extent]) - own)
    numbers: dict[str, str] = {}
    renamed = [numbers.setdefault(name, str(len(numbers))) if name in own else name for name in names]
    digest = blake2b("\n".join([*parts, *renamed]).encode(errors="replace"), digest_size=10).hexdigest()
    # Only plain words are spelt the same in every file, notebooks included.
    plain = set(filter(str.isascii, words_in(" ".join(words))))
    longest = sorted(plain, key=lambda word: (-len(word), word))[:_WORDS_KEPT]
    shapes = [step.shape for step in body[: len(body) - returns]] if size - returns >= _FEWEST_STATEMENTS else []
    return Function(
        file.symbol(node),
        file.line(node),
        file.end_line(node),
        size,
        digest,
        tuple(longest),
        tuple(shapes),
        _says_it_is_a_copy(node, file),
    )


def _says_it_is_a_copy(node: cst.FunctionDef, file: PythonFile) -> bool:
    """As in `# Copied from transformers.models.llama`, above the function or its class, or in its docstring."""
    owners: list[cst.FunctionDef | cst.ClassDef] = [node, *filter(None, [file.enclosing(node, cst.ClassDef)])]
    above = [line for owner in owners for line in _lines_above(owner, file)]
    docstring = docstring_node(node)
    return Origin.COPIED.is_stated_in("\n".join([*above, file.code(docstring) if docstring else ""]))


def _lines_above(node: cst.CSTNode, file: PythonFile) -> list[str]:
    """The comments and decorators that stand directly over a definition."""
    start = file.span(node)[0]
    lines = file.text[max(start - 1000, 0) : start].split("\n")[:-1]
    return list(takewhile(lambda line: line.lstrip().startswith(("#", "@")), reversed(lines)))


def _is_boilerplate(node: cst.FunctionDef, code: _Code, file: PythonFile) -> bool:
    """Overloads, and functions that do little but store their arguments or declare options."""
    if any((file.name_of(decorator.decorator) or "").endswith("overload") for decorator in node.decorators):
        return True
    suites: list[cst.BaseSuite] = file.find(_BLOCKS, node)
    working = (one for suite in suites for one in code.statements(suite) if not _is_routine(one, node))
    needed = _FEWEST_STATEMENTS if node.name.value.startswith("__") else _FEWEST_THAT_WORK
    return len(list(islice(working, needed))) < needed


def _is_routine(statement: cst.CSTNode, function: cst.FunctionDef) -> bool:
    match statement:
        case cst.Assign(targets=[cst.AssignTarget(cst.Attribute()), *_]) | cst.AnnAssign(target=cst.Attribute()):
            return function.name.value == "__init__" or not isinstance(
                statement.value, cst.Call | cst.BinaryOperation | cst.IfExp
            )
        case cst.Expr(cst.Call(cst.Attribute(attr=cst.Name("add_argument" | "__init__" | "add_option")))):
            return True
    return False
