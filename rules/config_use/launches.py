"""The configs that commands in scripts and pages give to programs."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from reviewer import Evidence, Tree
from reviewer.configs.composer import Composer
from reviewer.configs.hydra_sources import SearchPath
from reviewer.configs.linked.documents import CONFIG_SUFFIXES, Documents
from reviewer.configs.linked.links import Links
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.syntax.source import MARKDOWN_SUFFIXES
from reviewer.syntax.yaml_nodes import Keys

from ..recipes.commands import Command, Word
from ..recipes.mentions import SCRIPTS, mentions
from ..recipes.places import Places

_CONFIG_FLAG = re.compile(r"-c|--(config|cfg|conf|yaml)([-_](path|file))?|CONFIG(_FILE|_PATH)?")
_OVERRIDE = re.compile(r"(?:\+{0,2}|--)([\w.]+)(=|$)")


def link_by_commands(tree: Tree) -> None:
    """Give `Links` what commands say. Use `tree.shared(link_by_commands)`, before any question about links."""
    if not tree.shared(Documents).paths:
        return
    links, places = tree.shared(Links), tree.shared(Places)
    programs = {*tree.shared(CodeNames).files_with("__main__"), *links.roots, *tree.settings.recipes.entry_points}
    pages = tree.mentioning([*CONFIG_SUFFIXES, "config", "CONFIG", "="], tree.paths(*MARKDOWN_SUFFIXES, *SCRIPTS))
    for page, found in mentions(tree, pages).items():
        for command in found.commands:
            if (program := places.program_of(command, page)) and program in programs:
                why = Evidence(
                    f"this command runs it with `{program}`", page, command.program.line if command.program else 1
                )
                if (config := _config_in(command, program, page, tree)) is not None:
                    links.give(config, program, why, _overridden_keys(command))


def _config_in(command: Command, program: str, page: str, tree: Tree) -> str | None:
    """Empty where the program's default is used, and None where the config is not known."""
    options = dict(_options(command))
    if (root := tree.shared(Links).roots.get(program)) is not None:
        folder = options.get("--config-path") or options.get("-cp")
        root = posixpath.normpath(posixpath.join(posixpath.dirname(program), folder)) if folder else root
        name = options.get("--config-name") or options.get("-cn")
        return tree.shared(Composer).sources.find(SearchPath((root,)), name) if name else ""
    written = next((value for flag, value in options.items() if _CONFIG_FLAG.fullmatch(flag)), options.get(""))
    if not written:
        return ""
    if re.fullmatch(r"\$\{?\w+\}?", written):
        # A launcher that works out its config's path is named after that config.
        written = f"{posixpath.splitext(posixpath.basename(page))[0]}.yaml"
    found = tree.shared(Places).find(re.sub(r"^\$\{?\w+\}?/", "", written), page, command.folder)
    return found[0] if len(found) == 1 and found[0].endswith(CONFIG_SUFFIXES) else None


def _options(command: Command) -> Iterator[tuple[str, str]]:
    """Each flag or variable with its value. A config that follows no flag has the empty one."""
    for before, word in pairwise([Word("", 0), *command.environment, *command.arguments]):
        name, equals, value = word.text.partition("=")
        if equals:
            yield name, value
        elif before.text.startswith("-") and "=" not in before.text:
            yield before.text, word.text
        elif word.text.endswith(CONFIG_SUFFIXES):
            yield "", word.text


def _overridden_keys(command: Command) -> Iterator[Keys]:
    for word in command.arguments:
        if (match := _OVERRIDE.match(word.text)) and (match[2] or word.text.startswith("--")):
            yield tuple(match[1].split("."))
