"""What a page, a config, a test's patches or a program's messages refer to."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import YAML, Fact
from reviewer.repo.roles import is_test
from reviewer.semantics.libraries.loaders import TARGET_KEYS, may_be_a_target
from reviewer.semantics.libraries.patching import PATCHERS
from reviewer.syntax.markdown import Piece, parse_markdown
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES, Source
from reviewer.syntax.yaml_nodes import YamlFile
from reviewer.tree import Tree

FILE_PATH = re.compile(r"(?<![\w./:$}>*~@-])(?:[\w.-]+/)+[\w.-]+\.(?:py|sh|ya?ml|toml|md|ipynb)(?![\w/*-]|\.\w)")
FLAG = re.compile(r"(?<![\w-])--[a-zA-Z][\w-]*(?:\.[a-zA-Z][\w-]*)*")
_DOTTED = re.compile(r"(?<![\w./-])[a-zA-Z_]\w*(?:\.[a-zA-Z_]\w*){2,}(?![\w/*{-]|\.[\w*{<])")
_IMPORT = re.compile(
    r"^[ \t]*(?:>>> )?(?:from ([a-zA-Z_][\w.]*) import (\([^)]*\)|[^\n;]*)|import ([a-zA-Z_][\w.]*))", re.MULTILINE
)
_TARGET = re.compile(r"""^[ \t-]*(?:_target_|_component_): *["']?([\w.]+)["']?(?=\s|$)""", re.MULTILINE)
_FILE_VALUE = re.compile(r"(?:[\w.-]+/)+[\w.-]+\.\w+")
_WEB_LINK = re.compile(r"\]\((https://[\w./#%-]+)\)")
_PYTHONS = ("python", "py", "python3", "pycon", "{testcode}", "{doctest}")
_SPEAKS = re.compile(r"print|warn(ing)?|info|error|critical|exception|exit|\w*(Error|Exception|Warning)")
_OTHER_PROGRAM = re.compile(
    r"\b(pip|uv|git|docker|torchrun|srun|sbatch|conda|apt|pytest|ray|nsys|hf|wandb|cli)\b|`[a-z][\w-]* -"
)


class Reference(Struct, frozen=True, array_like=True):
    """A link's target, a path, a flag, or a dotted name that is imported, patched or only named.

    A config gives a "file" or an "object" as the value of `key`.
    """

    kind: Literal["link", "path", "import", "patch", "name", "flag", "file", "object"]
    text: str
    line: int
    key: str = ""


def references_in(tree: Tree, paths: Sequence[str]) -> dict[str, list[Reference]]:
    """The references in each of these pages, configs and Python files, other than those in commands."""
    code = [path for path in paths if path.endswith(".py")]
    configs = [path for path in paths if path.endswith(YAML_SUFFIXES) and not (is_test(path) or "/." in f"/{path}")]
    parent_keys = {"defaults", *tree.settings.configs.parent_keys}
    found = {
        **tree.facts(IN_PAGE, [path for path in paths if path.endswith(MARKDOWN_SUFFIXES)]),
        **tree.facts(IN_PROGRAM, [path for path in code if not is_test(path)]),
        **tree.readable_facts(_PATCHED, tree.mentioning(["patch"], filter(is_test, code))),
        **{path: list(_in_config(file, parent_keys)) for path, file in tree.readable_facts(YAML, configs).items()},
    }
    linking = tree.mentioning(["](https://github.com/"], (path for path in code if not is_test(path)))
    return found | {path: [*found.get(path, ()), *one] for path, one in tree.readable_facts(_LINKS, linking).items()}


def _links_in_strings(file: PythonFile) -> list[Reference]:
    """The absolute links in Markdown that a program writes out, such as a model card."""
    strings: list[cst.CSTNode] = file.find((cst.SimpleString, cst.FormattedStringText))
    pieces = (Piece(file.code(node), file.line(node)) for node in strings)
    return [Reference("link", at[1], _line(piece, at)) for piece in pieces for at in _WEB_LINK.finditer(piece.text)]


def _in_config(file: YamlFile, parent_keys: set[str]) -> Iterator[Reference]:
    """Parents and targets have rules of their own."""
    for keys, node in (pair for top in file.documents for pair in top.walk()):
        key = next((key for key in reversed(keys) if not key.isdecimal()), "")
        if node.kind == "string" and key and keys[0] not in parent_keys and key not in TARGET_KEYS and not node.alias:
            if _FILE_VALUE.fullmatch(node.text):
                yield Reference("file", node.text, node.end_line, key)
            elif _DOTTED.fullmatch(name := node.text.replace(":", ".")) and (
                name != node.text or not may_be_a_target(keys[-1], name)
            ):
                yield Reference("object", name, node.end_line, key)


def _patched(file: PythonFile) -> list[Reference]:
    """With `create=True` or `raising=False`, a target need not exist."""
    return [
        Reference("patch", text, file.line(call.args[0]))
        for call in file.find(cst.Call)
        if call.args and (text := string_value(call.args[0].value)) and _DOTTED.fullmatch(text)
        if (file.name_of(call.func) or dotted_name(call.func)) in PATCHERS
        if not any(dotted_name(one.keyword) in ("create", "raising") for one in call.args)
    ]


def _in_page(source: Source) -> list[Reference]:
    page = parse_markdown(source)
    references = [Reference("link", link.text, link.line) for link in page.links]
    for span in page.spans:
        for kind, pattern in (("path", FILE_PATH), ("name", _DOTTED), ("flag", FLAG)):
            if (match := pattern.match(span.text)) and (kind == "flag" or span.text[match.end() :] in ("", "()")):
                references.append(Reference(kind, match[0], span.line))  # type: ignore[arg-type]
    for block in page.blocks:
        if block.language in _PYTHONS or not block.language:
            references += _imports(block)
        references += [Reference("import", match[1], _line(block, match)) for match in _TARGET.finditer(block.text)]
    return references


def _in_program(file: PythonFile) -> list[Reference]:
    references: list[Reference] = []
    strings: list[cst.CSTNode] = file.find((cst.SimpleString, cst.FormattedStringText))
    for node in strings:
        assert isinstance(node, cst.SimpleString | cst.FormattedStringText)
        if " " in node.value and ("." in node.value or "--" in node.value) and (whole := _message(node, file)):
            piece = Piece(re.sub(r"\\[nt]", "  ", node.value), file.line(node))
            references += [Reference("path", at[0], _line(piece, at)) for at in FILE_PATH.finditer(piece.text)]
            references += [Reference("name", at[0], _line(piece, at)) for at in _DOTTED.finditer(piece.text)]
            if not _OTHER_PROGRAM.search(file.code(whole)):
                references += [Reference("flag", at[0], _line(piece, at)) for at in FLAG.finditer(piece.text)]
    return references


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


IN_PAGE: Fact[list[Reference]] = Fact(_in_page, list[Reference], python=False)
_LINKS: Fact[list[Reference]] = Fact(_links_in_strings, list[Reference])
_PATCHED: Fact[list[Reference]] = Fact(_patched, list[Reference])
IN_PROGRAM: Fact[list[Reference]] = Fact(_in_program, list[Reference])
