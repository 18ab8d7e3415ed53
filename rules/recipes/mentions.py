"""What a page, a script or a program's messages refer to."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer import Fact, PythonFile, Tree, dotted_name
from reviewer.syntax.markdown import Piece, parse_markdown
from reviewer.syntax.python.nodes import docstring_node
from reviewer.syntax.source import MARKDOWN_SUFFIXES, Source

from .commands import Command, commands_in, comments_of

SCRIPTS = (".sh", ".bash", ".sbatch", ".slurm", ".sub", "Makefile", ".yaml", ".yml", ".toml", ".rst")

FILE_PATH = re.compile(r"(?<![\w./:$}>*~@-])(?:[\w.-]+/)+[\w.-]+\.(?:py|sh|ya?ml|toml|md|ipynb)(?![\w/*-]|\.\w)")
FLAG = re.compile(r"(?<![\w-])--[a-zA-Z][\w-]*(?:\.[a-zA-Z][\w-]*)*")
_DOTTED = re.compile(r"(?<![\w./-])[a-zA-Z_]\w*(?:\.[a-zA-Z_]\w*){2,}(?![\w/*{-]|\.[\w*{<])")
_IMPORT = re.compile(
    r"^[ \t]*(?:>>> )?(?:from ([a-zA-Z_][\w.]*) import (\([^)]*\)|[^\n;]*)|import ([a-zA-Z_][\w.]*))", re.MULTILINE
)
_TARGET = re.compile(r"""^[ \t-]*(?:_target_|_component_): *["']?([\w.]+)["']?(?=\s|$)""", re.MULTILINE)
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "shell-session", "text", "{code-block}")
_PYTHONS = ("python", "py", "python3", "pycon", "{testcode}", "{doctest}")
_SPEAKS = re.compile(r"print|warn(ing)?|info|error|critical|exception|exit|\w*(Error|Exception|Warning)")
_OTHER_PROGRAM = re.compile(r"\b(pip|uv|git|docker|torchrun|srun|sbatch|conda|apt|pytest|ray|nsys|hf|wandb|cli)\b")


class Reference(Struct, frozen=True, array_like=True):
    """A link's target, a path, a dotted name that is imported or only named, or a command-line flag."""

    kind: Literal["link", "path", "import", "name", "flag"]
    text: str
    line: int


class Mentions(Struct, frozen=True):
    """The commands and the other references in one file."""

    commands: list[Command]
    references: list[Reference]


def mentions(tree: Tree, paths: Iterable[str]) -> dict[str, Mentions]:
    """The mentions in each of these pages, scripts and Python files."""
    paths = list(paths)
    return {
        path: found
        for fact, suffixes in ((_PAGE, MARKDOWN_SUFFIXES), (_SCRIPT, SCRIPTS), (IN_PROGRAM, (".py",)))
        for path, found in tree.facts(fact, [path for path in paths if path.endswith(suffixes)]).items()
    }


def _in_page(source: Source) -> Mentions:
    page = parse_markdown(source)
    commands: list[Command] = []
    references = [Reference("link", link.text, link.line) for link in page.links]
    for span in page.spans:
        commands += commands_in(span.text, span.line) if " " in span.text else ()
        for kind, pattern in (("path", FILE_PATH), ("name", _DOTTED), ("flag", FLAG)):
            if (match := pattern.match(span.text)) and (kind == "flag" or span.text[match.end() :] in ("", "()")):
                references.append(Reference(kind, match[0], span.line))  # type: ignore[arg-type]
    for block in page.blocks:
        if block.language in _SHELLS:
            commands += commands_in(block.text, block.line)
        if block.language in _PYTHONS or not block.language:
            references += _imports(block)
        references += [Reference("import", match[1], _line(block, match)) for match in _TARGET.finditer(block.text)]
    return Mentions(commands, references)


def _in_script(source: Source) -> Mentions:
    text = "\n".join(source.lines)
    return Mentions([*commands_in(text), *commands_in(comments_of(text))], [])


def _in_program(file: PythonFile) -> Mentions:
    commands: list[Command] = []
    references: list[Reference] = []
    if docstring := docstring_node(file.module):
        commands += commands_in(file.code(docstring).strip("\"'").replace("\\\\", "\\"), file.line(docstring))
    strings: list[cst.CSTNode] = file.find((cst.SimpleString, cst.FormattedStringText))
    for node in strings:
        assert isinstance(node, cst.SimpleString | cst.FormattedStringText)
        if " " in node.value and ("." in node.value or "--" in node.value) and (whole := _message(node, file)):
            piece = Piece(re.sub(r"\\[nt]", "  ", node.value), file.line(node))
            references += [Reference("path", at[0], _line(piece, at)) for at in FILE_PATH.finditer(piece.text)]
            references += [Reference("name", at[0], _line(piece, at)) for at in _DOTTED.finditer(piece.text)]
            if not _OTHER_PROGRAM.search(file.code(whole)):
                references += [Reference("flag", at[0], _line(piece, at)) for at in FLAG.finditer(piece.text)]
    return Mentions(commands, references)


def _message(string: cst.CSTNode, file: PythonFile) -> cst.CSTNode | None:
    """The argument or assertion that shows this string to the user, if any does."""
    for outer in file.ancestors(string):
        if isinstance(outer, cst.Assert):
            return outer.msg if outer.msg and file.contains(outer.msg, string) else None
        if isinstance(outer, cst.Arg) and isinstance(call := file.parent(outer), cst.Call):
            callee = (dotted_name(call.func) or "").rpartition(".")[2]
            return outer if _SPEAKS.fullmatch(callee) or dotted_name(outer.keyword) == "help" else None
    return None


def _imports(block: Piece) -> Iterator[Reference]:
    for match in _IMPORT.finditer(block.text):
        if match[3]:
            yield Reference("import", match[3], _line(block, match))
            continue
        for offset, line in enumerate(match[2].split("\n")):
            for name in re.findall(r"(?:^|[(,])\s*(\w+)", line.partition("#")[0]):
                yield Reference("import", f"{match[1]}.{name}", _line(block, match) + offset)


def _line(piece: Piece, match: re.Match[str]) -> int:
    return piece.line + piece.text.count("\n", 0, match.start())


_PAGE: Fact[Mentions] = Fact(_in_page, Mentions, python=False)
_SCRIPT: Fact[Mentions] = Fact(_in_script, Mentions, python=False)
IN_PROGRAM: Fact[Mentions] = Fact(_in_program, Mentions)
