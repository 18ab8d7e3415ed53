"""A renamed flag where it stands in no command that was read: in prose, a notebook, or text for a container."""

import re
from collections.abc import Iterator

from reviewer.configs.launches.misuse import Misuse
from reviewer.configs.linked.renames import Rename, all_renames
from reviewer.core.findings import Evidence
from reviewer.repo.roles import is_record_of_the_past
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.overrides import overrides_in
from reviewer.semantics.references.stale import says_it_is_gone
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.shell.words import Word
from reviewer.tree import Tree


def was_the_last(rename: Rename, tree: Tree) -> bool:
    """Whether a change removed the last field or flag of a name that is no plain word."""
    names, owner = tree.shared(CodeNames), rename.owner and rename.owner.definition
    is_an_option = owner is None or owner.kind == "class"
    return is_an_option and "_" in rename.old and not (names.is_a_field(rename.old) or names.is_a_flag(rename.old))


def leftovers(tree: Tree) -> Iterator[tuple[str, Misuse]]:
    """Each with its file. There are none in an audit or at base."""
    if tree.change is None or tree is not tree.change.head:
        return
    renames = [some[0] for some in tree.shared(all_renames).values() if some[0].new and was_the_last(some[0], tree)]
    texts = [path for path in tree.shared(Commands).paths if not path.endswith(".py")] if renames else []
    asked = filter(tree.reports_on, texts + tree.paths(NOTEBOOK_SUFFIX))
    paths = [path for path in asked if not is_record_of_the_past(path)]
    for rename in renames:
        flags = [f"--{rename.old}", f"--{rename.old.replace('_', '-')}"]
        for path in tree.mentioning(flags, paths):
            for word in _outside_commands(flags, path, tree):
                problem = f"`{word.text}` sets an option that is gone"
                step = Evidence(f"`{rename.path}` had `{rename.old}` before this change")
                yield path, Misuse(word, word.text, problem, (step,), rename.old, rename=rename)


def _outside_commands(flags: list[str], path: str, tree: Tree) -> Iterator[Word]:
    """A command that was read is judged by its program, which may be another project's."""
    source, commands = tree.source(path), tree.shared(Commands).in_files([path])
    if source is None or any(command.setting == "unparsed" for command in commands):
        return
    read = {one.word.line for command in commands for one in overrides_in((*command.launcher, *command.arguments))}
    for found in re.finditer(rf"(?<![\w-])(?:{'|'.join(map(re.escape, flags))})(?![\w.-])", source.text):
        line = source.line_at(found.start())
        if line not in read and not says_it_is_gone(source.lines[line - 1]):
            yield Word(found[0], line)
