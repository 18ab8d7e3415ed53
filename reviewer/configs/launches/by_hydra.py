"""What Hydra makes of a command."""

import posixpath
import re
from collections.abc import Iterator

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import HydraCode
from reviewer.configs.hydra_sources import SearchPath, file_name
from reviewer.configs.launches.hydra import ONE_OPTION, own_options, root_of
from reviewer.configs.launches.launch import Launch
from reviewer.configs.launches.misuse import Misuse, Outcome
from reviewer.configs.linked.strays import closest
from reviewer.configs.runs import Run
from reviewer.core.findings import Evidence
from reviewer.semantics.commands.overrides import Override, is_a_flag
from reviewer.semantics.ignored import is_untracked
from reviewer.semantics.libraries.launchers import HYDRA_SWITCHES, HYDRA_VALUED
from reviewer.semantics.references.stale import is_placeholder
from reviewer.semantics.words import Words
from reviewer.syntax.shell.words import HOLE, Word
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree


def composed(launch: Launch, tree: Tree) -> Outcome:
    """Hydra applies the choices of groups, and then each override in turn to a config that takes no new key."""
    is_direct = launch.program not in tree.shared(Words).files_with("argv")
    misuses = [*_unknown_flags(launch), *_missing_primary(launch, tree)] if is_direct else []
    if launch.run is None:
        return Outcome(misuses=tuple(misuses))
    misuses += [one for choice in launch.choices for one in _bad_choice(choice, launch, launch.run, tree)]
    config, is_known = tree.shared(Composer).compose(launch.run), _is_all_known(launch, launch.run, tree)
    taken: set[Word] = {choice.word for choice in launch.choices if choice.prefix != "+"}
    added: set[Keys] = set()
    for override in launch.overrides:
        keys = tuple(override.name.split("."))
        is_touched = any(keys[: len(other)] == other[: len(keys)] for other in added)
        if config.at(keys) or keys[0] == "hydra":
            taken.add(override.word)
        if is_known and not is_touched and keys[0] != "hydra" and (misuse := _bad_key(override, keys, config, launch)):
            # An unknown word after it, such as "$@", is the user's to add, and one before it may add the key.
            before = launch.command.arguments[: launch.command.arguments.index(override.word)]
            misuses.append(misuse._replace(raises=is_direct and not any(word.spreads for word in before)))
        if override.prefix or not (value := override.value) or value.text[:1] in f"{{[{HOLE}" or value.text == "null":
            is_a_leaf = not override.prefix and (node := config.at(keys)) and node.kind not in ("mapping", "null")
            added |= set() if is_a_leaf else {keys}
    return Outcome(frozenset(taken), tuple(misuses))


def _is_all_known(launch: Launch, run: Run, tree: Tree) -> bool:
    """Whether every file that takes part is known, and no class in the ConfigStore may add to them."""
    code = tree.shared(HydraCode)
    names = (
        posixpath.splitext(path.removeprefix(f"{run.search_path[0]}/"))[0] for path in run.files if run.search_path
    )
    is_stored = any(code.may_store(*posixpath.split(name)) for name in names)
    is_chosen = all(one.value and one.prefix != "~" and ONE_OPTION.fullmatch(one.value.text) for one in launch.choices)
    is_chosen &= not any(one.word.conditional for one in launch.choices)
    stem = posixpath.splitext(posixpath.basename(run.path))[0]
    is_extended = "dir" in dict(own_options(launch.command.arguments)) or code.may_store("", stem)
    is_searched = any(one.keys[:2] == ("hydra", "searchpath") for one in launch.overrides)
    return run.is_whole and is_chosen and not (is_stored or is_extended or is_searched)


def _bad_key(override: Override, keys: Keys, config: Node, launch: Launch) -> Misuse | None:
    word, value = override.word, override.value
    depth = next((length for length in range(len(keys)) if not config.at(keys[: length + 1])), None)
    if depth is None:
        node = config.at(keys)
        is_set = node and node.kind != "null" and not (node.is_missing or node.is_interpolation)
        if node and is_set and override.prefix == "+" and value and value.text[:1] not in f"{{[{HOLE}":
            problem = f"`{override.written}` adds a key that `{launch.config}` has already"
            step = Evidence("it is set here; `++` would override it", node.path, node.line)
            return Misuse(word, override.written, problem, (step,))
        return None
    section = config.at(keys[:depth])
    if override.prefix.startswith("+") or not section or section.kind != "mapping" or section.has_unseen_keys:
        return None
    near = closest(keys[depth], section.entries)
    if near:
        step = Evidence(f"the nearest key is `{near}`", section.entries[near].path, section.entries[near].line)
    else:
        step = Evidence("a new key needs a `+` in front", section.path or launch.config, section.line or None)
    problem = f"`{launch.config}` has no key `{'.'.join(keys[: depth + 1])}`"
    return Misuse(word, override.written, problem, (step,), keys[depth], near)


def _bad_choice(choice: Override, launch: Launch, run: Run, tree: Tree) -> Iterator[Misuse]:
    sources, group = tree.shared(Composer).sources, choice.name.partition("@")[0]
    option = choice.value.text if choice.value else ""
    is_plain = ONE_OPTION.fullmatch(option) and option != "null" and choice.prefix != "~"
    if (
        not is_plain
        or not run.search_path
        or group.startswith("hydra")
        or "dir" in dict(own_options(launch.command.arguments))
    ):
        return
    search = sources.search_path(run.search_path[0], launch.config)
    options = sources.options(search, group)
    if options and not sources.find(search, f"{group}/{option}") and not sources.elsewhere(search, group, option):
        wanted = sources.wanted(search, f"{group}/{option}")
        near = closest(option, options)
        # A page shows where an option goes by a word such as the group's own name.
        is_a_blank = is_placeholder(option) or posixpath.basename(group) in re.split(r"[_.-]", option)
        if not is_untracked(wanted, tree) and (near or not is_a_blank or launch.command.setting == "script"):
            problem, steps = f"the group `{group}` has no option `{option}`", (Evidence(f"`{wanted}` does not exist"),)
            yield Misuse(choice.word, choice.written, problem, steps, option, near, raises=True)
    elif not launch.is_partial and {(one.kind, one.name, one.line) for one in run.problems} == {
        ("unmatched", choice.name, 0)
    }:
        problem = f"`{launch.config}` selects no `{choice.name}`, so the choice needs a `+` in front"
        yield Misuse(choice.word, choice.written, problem, (Evidence("its defaults are here", launch.config),))


def _missing_primary(launch: Launch, tree: Tree) -> Iterator[Misuse]:
    name, sources = launch.named_by, tree.shared(Composer).sources
    if launch.config or name is None or not name.is_known or "dir" in dict(own_options(launch.command.arguments)):
        return
    starts = (*sources.code.entry_points, *sources.code.stored_entry_points)
    start = next(one for one in starts if one.path == launch.program)
    root = root_of(launch.command, start, name.text, tree)
    if root is None or sources.elsewhere(search := SearchPath((root,)), "", name.text):
        return
    wanted = posixpath.join(root, file_name(name.text))
    if not is_untracked(wanted, tree):
        near = closest(name.text.removesuffix(".yaml"), sources.options(search, ""))
        step = Evidence(f"`{launch.program}` looks for it in `{root}/`", start.path, start.line)
        yield Misuse(
            name, name.text, f"`{wanted}` does not exist", (step,), name.text.removesuffix(".yaml"), near, True
        )


def _unknown_flags(launch: Launch) -> Iterator[Misuse]:
    own = [*HYDRA_VALUED, *HYDRA_SWITCHES]
    for word in filter(is_a_flag, launch.command.arguments):
        flag = word.text.partition("=")[0]
        if flag.startswith("--") and HOLE not in flag and not any(one.startswith(flag) for one in own):
            step = Evidence("Hydra reads its command line, and takes settings as `key=value`", launch.program)
            problem = f"`{launch.program}` has no flag `{flag}`"
            yield Misuse(word, flag, problem, (step,), flag, closest(flag, own), raises=True)
