"""Commands and messages that name a command-line flag which the program does not take."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

import libcst as cst
from msgspec import Struct

from reviewer import Evidence, Fact, PythonFile, Tree, dotted_name, keyword_argument, string_value

from .commands import Word
from .mentions import FLAG, Mentions
from .places import Places
from .sections import Sections
from .stale import Stale, is_placeholder

_DATACLASS_PARSERS = ("import tyro", "simple_parsing", "jsonargparse", "draccus", "pyrallis")
_PARSER_METHODS = ("add_argument", "add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")
_QUOTED_FLAG = re.compile(r"""--(?<=(["'])--)([\w-]+)\1""")


class Parser(Struct, frozen=True):
    """The flags that a file gives argparse, by line. It is `closed` if any other flag is refused."""

    flags: dict[str, int]
    closed: bool


def stale_flags(tree: Tree, page: str, found: Mentions) -> Iterator[Stale]:
    """The flags in a page, script or program's messages that are not defined."""
    for reference in found.references:
        word = Word(reference.text, reference.line)
        if reference.kind == "flag" and "." in word.text:
            yield from _unknown_field(tree, page, word)
        elif reference.kind == "flag" and _may_be_own_flag(tree, page, word.text):
            yield from _unknown_option(tree, page, word, "Users are told to pass a flag that is refused")
    for command in found.commands:
        # argparse takes a word with a space in it for a value.
        words = (word for word in command.arguments if " " not in word.text)
        flags = [Word(flag[0], word.line) for word in words if (flag := FLAG.match(word.text))]
        script = tree.shared(Places).program_of(command, page) if flags else None
        passes_on = any(word.text == "--" for word in command.arguments)
        for flag_word in flags if script and not passes_on else ():
            if "." in flag_word.text:
                yield from _unknown_field(tree, page, flag_word)
            elif script and script.endswith(".py"):
                yield from _unknown_option(tree, script, flag_word, "This command fails")


def _unknown_option(tree: Tree, script: str, flag: Word, outcome: str) -> Iterator[Stale]:
    parser = tree.facts(PARSER, tree.mentioning(["add_argument"], [script])).get(script)
    # argparse takes any unambiguous prefix, and makes `--no-x` for a boolean `--x`.
    spellings = (flag.text, flag.text.replace("--no-", "--", 1))
    if parser and parser.closed and not any(known.startswith(spellings) for known in [*parser.flags, "--help"]):
        near = get_close_matches(flag.text, parser.flags, n=1, cutoff=0.75)
        evidence = [Evidence(f"the nearest flag is `{name}`", script, parser.flags[name]) for name in near]
        evidence = evidence or [Evidence("its flags are defined from here", script, min(parser.flags.values()))]
        message = f"{outcome}: `{script}` has no flag `{flag.text}`."
        yield Stale(flag.text, flag.line, message, tuple(evidence), replacement=next(iter(near), None))


def _may_be_own_flag(tree: Tree, path: str, flag: str) -> bool:
    """Whether a message is in a program that takes flags, and cannot be about another of ours that has this one."""
    takes_flags = path.endswith(".py") and bool(tree.mentioning(["add_argument"], [path]))
    return takes_flags and tree.shared(_files_by_quoted_flag)[flag] <= {path}


def _files_by_quoted_flag(tree: Tree) -> defaultdict[str, set[str]]:
    files = defaultdict(set)
    for source in filter(None, map(tree.source, tree.paths(".py"))):
        for _, name in _QUOTED_FLAG.findall(source.text):
            files[f"--{name}"].add(source.path)
    return files


def _unknown_field(tree: Tree, page: str, flag: Word) -> Iterator[Stale]:
    """`--section.key`, where a parser such as tyro makes flags from nested dataclasses."""
    section, key, *_ = flag.text.removeprefix("--").replace("-", "_").split(".")
    if is_placeholder(key) or not tree.shared(_parses_dataclasses):
        return
    owners = [tree.shared(Sections).refusing(section, name, page) for name in {key, key.removeprefix("no_")}]
    if all(owners) and (owner := owners[0]) and (schema := owner.definition):
        evidence = Evidence(f"`--{section}.*` are the fields of `{schema.name}`", owner.path, schema.line)
        message = f"The flag `{flag.text}` is refused: `{schema.name}` has no field `{key}`."
        yield Stale(flag.text, flag.line, message, (evidence,))


def _parses_dataclasses(tree: Tree) -> bool:
    return bool(tree.mentioning(_DATACLASS_PARSERS, tree.paths(".py")))


def _parser_of(file: PythonFile) -> Parser:
    if not file.mentions("add_argument"):
        return Parser({}, closed=False)
    flags: dict[str, int] = {}
    made: list[cst.Call] = []
    closed, parses = True, False
    for call in file.find(cst.Call):
        method = call.func.attr.value if isinstance(call.func, cst.Attribute) else dotted_name(call.func)
        if method == "add_argument":
            names = [string_value(arg.value) for arg in call.args if not arg.keyword and arg.star != "**"]
            flags |= {name: file.line(call) for name in names if name and name.startswith("--")}
            closed &= None not in names and "REMAINDER" not in file.code(call)
        elif file.name_of(call.func) == "argparse.ArgumentParser" or method in _PARSER_METHODS:
            made.append(call)
            closed &= not keyword_argument(call, "parents")
        parses |= method == "parse_args" and isinstance(call.func, cst.Attribute)
    names_of_parsers = {
        dotted_name(target.target)
        for call in made
        if isinstance(assign := file.parent(call), cst.Assign)
        for target in assign.targets
    }
    handed_on = any(dotted_name(arg.value) in names_of_parsers - {None} for arg in file.find(cst.Arg))
    is_own = any(file.name_of(call.func) == "argparse.ArgumentParser" for call in made)
    lenient = "parse_known" in file.text or "sys.argv" in file.text
    return Parser(flags, bool(flags) and closed and parses and is_own and not handed_on and not lenient)


PARSER: Fact[Parser] = Fact(_parser_of, Parser)
