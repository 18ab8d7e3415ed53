"""The shell in scripts, Makefiles, Dockerfiles, workflows, pages and comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewer.syntax.markdown import parse_markdown
from reviewer.syntax.shell.breaks import is_an_argument
from reviewer.syntax.shell.parsing import UNKNOWN_VARIABLE, Parsed
from reviewer.syntax.shell.reading import Shell
from reviewer.syntax.shell.words import Invocation, Piece
from reviewer.syntax.source import Source

Setting = Literal["script", "example", "prose", "unparsed"]
"""A script is run as it stands, an example is copied by a reader, and prose may hold anything around a command."""

_SHELL_LANGUAGES = ("sh", "bash", "shell", "zsh", "console", "shell-session")
_PLAIN_LANGUAGES = ("", "text", "{code-block}")
_PROMPT = re.compile(r"^\s*(?:[$%>!]\s+(?=[\w.])|[$%>!](?=[a-z.]))")
_LEAD_IN = re.compile(r"""^\s*(?:- )?(?:(?:\w+:|RUN|CMD)\s+)?""")
_MAY_START = re.compile(r"""\s*["']?[\w./${}~-]+(=|\s+[^\s=])""")
_TO_FILL_IN = re.compile(r"<[\w.][^<>\n]*(?<![ \d])>|<\w+>|(?<!\S)(?:\[[-.A-Z<][^\n]*?\]+|\.\.\.|…)(?!\S)")
_MAY_BE_TO_FILL_IN = re.compile(r"[<\[…]|\.\.\.")
_TEMPLATE = re.compile(r"\$?\{\{[^{}]*\}\}")
_TEMPLATE_VALUE = re.compile(r"\s*(?:export )?\w+=<\w")
_MAKE_VARIABLE = re.compile(r"(?:export )?(\w+)\s*([:?+]?)=\s*(.*)", re.DOTALL)
_MAKE_REFERENCE = re.compile(r"\$(?:(\$)|[({](\w+)[)}]|\((?:[^()]|\([^()]*\))*\)|.)")
_DOCKER_STEP = re.compile(r"\s*(?:RUN|CMD|ENTRYPOINT)\s+(?:--\S+\s+)*")
_YAML_SCRIPT = re.compile(r"\s*(?:- )?(?:run|script|command|cmd|setup|entrypoint):\s*\|[-+]?\s*$")
_REST_SCRIPT = re.compile(rf"\s*\.\. (?:code|code-block|sourcecode)::\s*(?:{'|'.join(_SHELL_LANGUAGES)})\s*$")


class Block(NamedTuple):
    """Lines of shell, each with its ending."""

    lines: Sequence[Piece]
    setting: Setting


def invocations_in(blocks: Iterable[Block]) -> Iterator[tuple[Invocation, Setting]]:
    """The commands of one file. Its blocks share variables, and each starts in the folder where the reader stands."""
    shell = Shell()
    for lines, setting in blocks:
        count = len(shell.invocations)
        shell.leave_folder()
        shell.is_shown = setting != "script"
        whole = Parsed(lines) if lines and setting != "prose" else None
        if is_whole := whole is not None and not whole.root.has_error:
            assert whole
            shell.read(whole)
        for parsed in () if is_whole else map(Parsed, _statements(lines)):
            if not parsed.root.has_error:
                shell.read(parsed)
        read_as: Setting = setting if is_whole else "unparsed" if setting == "script" else "prose"
        yield from ((invocation, read_as) for invocation in dict.fromkeys(shell.invocations[count:]))


def in_script(source: Source) -> Iterator[Block]:
    """A shell or SLURM script, and the commands that its comments show."""
    lines = lines_of(source.lines)
    is_a_template = any(_TEMPLATE_VALUE.match(line.text) for line in lines)
    yield shown(lines, "example") if is_a_template else Block(lines, "script")
    yield _comments(lines)


def in_makefile(source: Source) -> Iterator[Block]:
    """Make's variables, and each line of a recipe, which has a shell of its own."""
    lines = lines_of(source.lines)
    for first, *rest in _continued([replace(line, text=_from_make(line.text)) for line in lines], by_arguments=True):
        if first.text.startswith("\t"):
            yield Block([replace(first, text=first.text.lstrip("\t @+-")), *rest], "script")
        elif (found := _MAKE_VARIABLE.match(first.text)) and not any('"' in line.text for line in (first, *rest)):
            opening = f'{found[1]}+=" ' if found[2] == "+" else f'{found[1]}="'
            *value, last = [replace(first, text=opening + found[3]), *rest]
            yield Block([*value, replace(last, text=last.text.partition("#")[0].rstrip() + '"\n')], "script")
    yield _comments(lines)


def in_dockerfile(source: Source) -> Iterator[Block]:
    """The steps that are written as shell. Docker drops comments and blank lines before it joins the rest."""
    lines = [line for line in lines_of(source.lines) if line.text.strip()[:1] not in ("", "#")]
    for first, *rest in _continued(lines):
        if (step := _DOCKER_STEP.match(first.text)) and not first.text.startswith("[", step.end()):
            yield Block([replace(first, text=first.text[step.end() :]), *rest], "script")


def in_config(source: Source) -> Iterator[Block]:
    """The steps of a workflow or job, and the commands in a config's values and header."""
    lines = lines_of(_TEMPLATE.sub(UNKNOWN_VARIABLE, line) for line in source.lines)
    yield from _indented(lines, _YAML_SCRIPT, "script")
    yield _comments(lines)


def in_rest(source: Source) -> Iterator[Block]:
    """The blocks of a reStructuredText page."""
    return _indented(lines_of(source.lines), _REST_SCRIPT, "example")


def in_markdown(source: Source) -> Iterator[Block]:
    """A page's blocks and inline code."""
    page = parse_markdown(source)
    for text, line, language in page.blocks:
        if language in (*_SHELL_LANGUAGES, *_PLAIN_LANGUAGES):
            yield shown(lines_of(text.split("\n"), line), "example" if language in _SHELL_LANGUAGES else "prose")
    yield from (shown(lines_of([span.text], span.line), "prose") for span in page.spans if " " in span.text)


def lines_of(lines: Iterable[str], first: int = 1) -> list[Piece]:
    """Lines with their numbers and endings."""
    return [Piece(f"{line}\n", number) for number, line in enumerate(lines, first)]


def shown(lines: Sequence[Piece], setting: Setting) -> Block:
    """A block that is written for a reader: without prompts, and with what is to be filled in unknown."""
    bare = (_PROMPT.sub("", line.text) for line in lines)
    texts = (_TO_FILL_IN.sub(UNKNOWN_VARIABLE, text) if _MAY_BE_TO_FILL_IN.search(text) else text for text in bare)
    return Block([replace(line, text=text) for line, text in zip(lines, texts, strict=True)], setting)


def _comments(lines: Sequence[Piece]) -> Block:
    comments = (line for line in lines if line.text.lstrip().startswith("#"))
    return shown([replace(line, text=line.text.lstrip().lstrip("#")) for line in comments], "prose")


def _indented(lines: Sequence[Piece], opener: re.Pattern[str], setting: Setting) -> Iterator[Block]:
    """The blocks that some lines open, and then all else as prose."""
    others, at = [], 0
    while at < len(lines):
        start = at = at + 1
        if not opener.match(head := lines[start - 1].text):
            others.append(lines[start - 1])
            continue
        while at < len(lines) and (lines[at].text.isspace() or _indent(lines[at].text) > _indent(head, " -")):
            at += 1
        margin = min((_indent(line.text) for line in lines[start:at] if not line.text.isspace()), default=0)
        body = [replace(line, text=line.text[margin:] or "\n") for line in lines[start:at]]
        yield Block(body, setting) if setting == "script" else shown(body, setting)
    yield shown(others, "prose")


def _indent(text: str, blanks: str = " \t") -> int:
    return len(text) - len(text.lstrip(blanks))


def _continued(lines: Sequence[Piece], by_arguments: bool = False) -> Iterator[list[Piece]]:
    """Runs of lines that backslashes join. People leave those out in comments, where an argument will do as well."""
    run: list[Piece] = []
    for line in lines:
        is_joined = bool(run) and run[-1].text.rstrip().endswith("\\")
        if by_arguments and run:
            is_joined = run[-1].line + 1 == line.line and (is_joined or _starts_with_an_argument(line.text))
        if run and not is_joined:
            yield run
            run = []
        run.append(line)
    yield from filter(None, [run])


def _starts_with_an_argument(text: str) -> bool:
    """In a recipe, one dash right after the tab is Make's own."""
    return is_an_argument(text.lstrip()) and not (text.startswith("\t-") and not text.startswith("\t--"))


def _statements(lines: Sequence[Piece]) -> Iterator[list[Piece]]:
    for first, *rest in _continued(lines, by_arguments=True):
        if _MAY_START.match(text := _LEAD_IN.sub("", first.text)):
            yield [replace(first, text=text), *rest]


def _from_make(text: str) -> str:
    return _MAKE_REFERENCE.sub(lambda found: found[1] or f"${{{found[2] or '_'}}}", text)
