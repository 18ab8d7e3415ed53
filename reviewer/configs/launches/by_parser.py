"""What a program's parser makes of a command."""

import re
from collections.abc import Iterator, Sequence

from reviewer.configs.launches.launch import Launch
from reviewer.configs.launches.misuse import Misuse, Outcome
from reviewer.configs.linked.renames import renames_of
from reviewer.configs.linked.strays import closest
from reviewer.core.findings import Evidence
from reviewer.semantics.commands.arguments import Reading, Refusal
from reviewer.semantics.commands.flags import Gap
from reviewer.semantics.libraries import loaders
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Load
from reviewer.semantics.vocabulary import near_spelling
from reviewer.semantics.words import Words
from reviewer.syntax.shell.words import Word
from reviewer.tree import Tree

# In an example, any other value may only show the reader what to put there.
_REAL_VALUE = re.compile(r"[a-z\d][a-z\d_.+-]*")


def parsed(launch: Launch, tree: Tree) -> Outcome:
    """A word is misused only if it is so for each parser that may be the one that runs."""
    readings = [Reading(launch.command.arguments, load, tree.shared(Schemas)) for load in launch.loads]
    first, *others = each = [list(_misuses(reading, launch, tree)) for reading in readings]
    shared = set.intersection(*({(one.word, one.subject) for one in misuses} for misuses in each))
    misuses = [one._replace(raises=one.raises and not others) for one in first if (one.word, one.subject) in shared]
    return Outcome(frozenset(word for reading in readings for word in reading.taken), tuple(misuses))


def _misuses(reading: Reading, launch: Launch, tree: Tree) -> Iterator[Misuse]:
    load, command = reading.load, launch.command
    is_direct = not _reads_its_own_arguments(load, launch.program, tree)
    for word, gap in reading.gaps.items():
        if misuse := _unknown_flag(word, gap, launch, load, is_direct, tree):
            yield misuse
    for refusal in reading.refusals:
        if command.setting == "script" or (command.setting == "example" and _is_meant(refusal)):
            yield _refused(refusal, launch.program)._replace(raises=is_direct and load.loader.checks == "text")
    for option in reading.left_out() if is_direct and command.setting == "script" else ():
        flag = max(option.flags, key=len)
        step = Evidence("it is required here", option.path, option.line)
        yield Misuse(command.program, flag, f"`{launch.program}` requires `{flag}`", (step,))


def _unknown_flag(word: Word, gap: Gap, launch: Launch, load: Load, is_direct: bool, tree: Tree) -> Misuse | None:
    flag, name, schema = word.text.partition("=")[0], gap.key.replace("-", "_"), gap.schemas[0]
    openings = {one.opening.by for one in gap.schemas if one.opening}
    if load.leaves_unknown or openings - {"our code"} or _passes_flags_on(load):
        return None
    is_declared = load.loader.flags == "declared"
    is_sure = is_declared and is_direct and not openings
    renames = [one for one in renames_of(name, tree) if _was_among(one.path, gap, launch.program)]
    if not (is_sure or renames) and _may_be_taken_by_hand(flag, name, (launch.program, load.path, schema.path), tree):
        return None
    near = closest(gap.key, gap.known)
    if near:
        steps = [Evidence(f"the nearest {'flag' if is_declared else 'field'} is `{near}`", *gap.known[near][1:3])]
    else:
        steps = [
            Evidence(f"its {'flags' if is_declared else 'fields'} are defined from here", schema.path, schema.line)
        ]
    problem = f"`{launch.program}` has no flag `{flag}`"
    is_plain = is_direct and not openings and load.loader != loaders.FIRE
    raises = is_sure or (is_plain and (bool(renames) or near_spelling(gap.key, gap.known) is not None))
    is_stale = load.loader == loaders.ARGPARSE or "." in flag
    return Misuse(word, flag, problem, tuple(steps), gap.key, near, raises, next(iter(renames), None), is_stale)


def _was_among(path: str, gap: Gap, program: str) -> bool:
    """Whether a file declares any of a schema's options."""
    return path == program or any(
        path in (one.path, *(two.path for two in one.options.values())) for one in gap.schemas
    )


def _passes_flags_on(load: Load) -> bool:
    return any(option.positional and option.takes == "..." for option in load.schema.options.values())


def _reads_its_own_arguments(load: Load, program: str, tree: Tree) -> bool:
    """Whether code may look at the command line, or change it, before the parser does."""
    paths = {program, load.path, load.schema.path, load.source.path}
    return not tree.shared(Words).files_with("argv").isdisjoint(paths) or load.loader.name in _wrapped(program, tree)


def _wrapped(program: str, tree: Tree) -> Sequence[str]:
    """The loaders that a program reaches only through a decorator of the project's."""
    words = tree.shared(Words).of(program)
    return [loader.name for library, loader in loaders.WRAPPED.items() if library not in words]


def _may_be_taken_by_hand(flag: str, name: str, paths: Sequence[str], tree: Tree) -> bool:
    """Whether code has the name as a string, as it would for an alias or a flag that it takes out itself."""
    return bool(tree.mentioning([f'"{flag}', f"'{flag}"], paths)) or tree.shared(CodeNames).has(name, "quoted")


def _is_meant(refusal: Refusal) -> bool:
    value = refusal.value
    is_a_choice = any(shape.kind == "choice" for shape in refusal.option.shapes)
    return value is None or (bool(_REAL_VALUE.fullmatch(value.text)) and (is_a_choice or value.text[0].isdigit()))


def _refused(refusal: Refusal, program: str) -> Misuse:
    option, value = refusal.option, refusal.value
    problem = f"`{refusal.flag}` of `{program}` {refusal.reason}" + (f", and is given `{value.text}`" if value else "")
    step = Evidence("it is declared here", option.path, option.line)
    return Misuse(value or refusal.word, refusal.flag, problem, (step,), value.text if value else "", refusal.near)
