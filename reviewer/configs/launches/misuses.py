"""What is wrong with a command's options: by resolution, then by history, then by vocabulary."""

from collections.abc import Sequence
from functools import cache

from reviewer.configs.composer import Composer
from reviewer.configs.launches.by_class import fitted
from reviewer.configs.launches.by_hydra import composed
from reviewer.configs.launches.by_parser import parsed
from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.launches.leftovers import was_the_last
from reviewer.configs.launches.misuse import Misuse, Outcome
from reviewer.configs.linked.renames import Rename, renames_of
from reviewer.configs.linked.strays import closest
from reviewer.core.findings import Evidence
from reviewer.repo.roles import is_test
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override, overrides_in
from reviewer.semantics.commands.sections import Sections
from reviewer.semantics.history import line_replacing
from reviewer.semantics.libraries.launcher_flags import LAUNCHER_FLAGS
from reviewer.semantics.libraries.loaders import HF
from reviewer.semantics.libraries.trainer_arguments import EXTENDED_BY, TRAINING_ARGUMENTS
from reviewer.semantics.modules import Modules
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.vocabulary import Vocabulary, near_spelling
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_SHORTEST_LONE_NAME = 6
_LONGEST_CHANCE_WORD = 4
_FEWEST_FILES_WITH_A_WORD = 10


class Misuses:
    """Get one with `tree.shared(Misuses)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._launches = tree.shared(Launches)
        self._names = tree.shared(CodeNames)
        self.resolved = cache(self._resolved)
        self.of = cache(self._of)
        self._files_with = cache(self._find_files_with)

    def _of(self, command: Command) -> list[Misuse]:
        """A test may pass what is wrong on purpose, so only what a change left behind in one counts."""
        if command.setting == "unparsed":
            return []
        launch, (taken, resolved) = self._launches.of(command), self.resolved(command)
        found = [self._with_moved_key(one, launch) for one in resolved]
        overrides, settled = list(overrides_in(command.arguments)), taken | {one.word for one in found}
        is_ours = self._tree.shared(Commands).program_of(command) is not None or not command.program.is_known
        for one in overrides:
            if one.word not in settled:
                misuse = (
                    (self._by_history(one, command) or self._by_section(one, overrides, command)) if is_ours else None
                )
                found += filter(None, [misuse or self._by_vocabulary(one, command, is_ours)])
        found += filter(None, map(_misspelt_for_a_launcher, overrides_in(command.launcher)))
        if is_test(command.path) and command.path.endswith(".py"):
            found = [one for one in found if one.rename]
        is_run = command.setting == "script" and not command.assumed and not command.breaks
        return [one._replace(raises=one.raises and is_run and not one.word.conditional) for one in found]

    def _resolved(self, command: Command) -> Outcome:
        launch = self._launches.of(command)
        if launch is None:
            return Outcome()
        ways = ((launch.is_hydra, composed), (launch.loads, parsed), (launch.classes, fitted))
        outcomes = [way(launch, self._tree) for applies, way in ways if applies]
        taken = frozenset(word for one in outcomes for word in one.taken)
        return Outcome(taken, tuple(misuse for one in outcomes for misuse in one.misuses))

    @property
    def _base(self) -> Tree | None:
        change = self._tree.change
        return change.base if change and self._tree is change.head else None

    def _with_moved_key(self, misuse: Misuse, launch: Launch | None) -> Misuse:
        """A key that the change took out of a Hydra config is a rename if a new one stands on its line."""
        if not (self._tree.change and self._base and launch and launch.run and launch.is_hydra and misuse.wrong):
            return misuse
        keys = misuse.subject.lstrip("+~").split(".")
        before = self._base.shared(Launches).of(launch.command)
        if misuse.wrong not in keys or not (before and before.run):
            return misuse
        above = keys[: keys.index(misuse.wrong)]
        had = self._base.shared(Composer).compose(before.run).at(above)
        has = self._tree.shared(Composer).compose(launch.run).at(above)
        old = had.entries.get(misuse.wrong) if had else None
        if not (had and has and old and (place := line_replacing(self._tree.change, old.path, old.line))):
            return misuse
        new = (key for key, node in has.entries.items() if (node.path, node.line) == (place.path, place.line))
        heir = next((key for key in new if key not in had.entries), None)
        return misuse._replace(rename=Rename(misuse.wrong, heir, old.path, None, place))

    def _by_history(self, override: Override, command: Command) -> Misuse | None:
        """The change removed the option that took this word at base, or else the last option of its name."""
        for name in dict.fromkeys([".".join(override.keys), *reversed(override.keys)]):
            program = self._tree.shared(Commands).program_of(command) or ""
            for rename in sorted(renames_of(name, self._tree), key=lambda one: one.path != program):
                assert self._base
                was_taken = override.word in self._base.shared(Misuses).resolved(command).taken
                if (was_taken or was_the_last(rename, self._tree)) and not self._may_be_a_librarys(rename, command):
                    step = Evidence(f"`{rename.path}` had `{name}` before this change")
                    problem = f"`{override.written}` sets an option that is gone"
                    return Misuse(override.word, override.written, problem, (step,), name, rename=rename)
        return None

    def _may_be_a_librarys(self, rename: Rename, command: Command) -> bool:
        """A library's class may have a field that ours only declared again, above all if code goes on reading it."""
        launch, name = self._launches.of(command), rename.old
        if launch and any(one.loader == HF and one.schema.opening for one in launch.loads):
            if name in TRAINING_ARGUMENTS:
                return True
            words = self._tree.shared(Words).of(launch.program)
            is_extended = EXTENDED_BY in words and self._tree.shared(Modules).is_foreign(EXTENDED_BY)
            if rename.path == launch.program and name not in words and not is_extended:
                return False
        return rename.new is None and self._names.has(name, "attribute", "keyed")

    def _by_section(self, override: Override, others: Sequence[Override], command: Command) -> Misuse | None:
        """The class that fields of a section's name have, and that has the command's other keys there, lacks a key."""
        sections, keys = self._tree.shared(Sections), override.keys
        is_a_flag = override.prefix == "--"
        if override.prefix not in ("", "--") or (is_a_flag and not sections.are_flags):
            return None
        for depth in range(1, 2 if is_a_flag else len(keys))[: len(keys) - 1]:
            key, renames = keys[depth], renames_of(keys[depth], self._tree)
            if not (is_a_flag or renames) and self._is_in_code(key):
                continue
            if (schema := sections.refusing(keys[depth - 1], key, command.path)) is None:
                continue
            if not all(map(sections.named, keys[:depth])):
                return None
            rename = next((one for one in renames if one.path in {two.path for two in schema.options.values()}), None)
            siblings = {one.keys[depth] for one in others if one.keys[:-1][:depth] == keys[:depth]} - {key}
            is_its_class = len(siblings & schema.by_key.keys()) * 2 > len(siblings)
            if (
                rename
                or (is_a_flag and not self._names.has(key, "quoted"))
                or (is_its_class and not self._is_in_code(key))
            ):
                step = Evidence(f"`{keys[depth - 1]}.*` are the fields of `{schema.name}`", schema.path, schema.line)
                problem = f"`{override.written}` is no field of `{schema.name}`"
                near = closest(key, schema.by_key.keys() - siblings)
                return Misuse(override.word, override.written, problem, (step,), key, near, False, rename, is_a_flag)
        return None

    def _by_vocabulary(self, override: Override, command: Command, is_ours: bool) -> Misuse | None:
        """No other file has the name, and it is one letter from a setting that the code knows."""
        # A flag's value may be any dotted name, such as an image's label. A setting's starts with a section of ours.
        if override.follows_a_flag and not self._names.home_of(override.keys[0], "declared", "attribute", "keyed"):
            return None
        for name in override.keys:
            # Another project's program may well have a plain word that is like one of ours.
            is_specific = len(name) >= _SHORTEST_LONE_NAME and (is_ours or "_" in name)
            if is_specific and name.islower() and not self._is_in_code(name):
                near = self._names.meant_by(name)
                is_anothers = (
                    near and not is_ours and self._differs_by_a_word(name, near, command.path, override.word.line)
                )
                if near and not is_anothers and self._files_with(name) <= {command.path}:
                    home = self._names.home_of(near, "declared", "attribute", "quoted")
                    steps = (Evidence(f"no other file mentions `{name}`"), Evidence(f"the code knows `{near}`", home))
                    return Misuse(
                        override.word, override.written, f"nothing takes `{override.written}`", steps, name, near
                    )
        return None

    def _differs_by_a_word(self, name: str, near: str, path: str, line: int) -> bool:
        """`use_ccache` is no typo of `use_cache` where `ccache` is a word by itself. A short one must be common."""
        return any(
            self._tree.shared(Vocabulary).occurs_elsewhere(word, path, [line])
            if len(word) > _LONGEST_CHANCE_WORD
            else len(self._names.files_with(word)) >= _FEWEST_FILES_WITH_A_WORD
            for word in set(name.split("_")) - set(near.split("_"))
        )

    def _is_in_code(self, name: str) -> bool:
        return name in self._names.words and self._names.has(name, "named")

    def _find_files_with(self, name: str) -> set[str]:
        return {path for path, _ in self._tree.shared(Vocabulary).places(name)}


def _misspelt_for_a_launcher(override: Override) -> Misuse | None:
    name = override.keys[0]
    is_unknown = override.prefix == "--" and "_" in name and not any(one.startswith(name) for one in LAUNCHER_FLAGS)
    if not (is_unknown and (near := near_spelling(name, LAUNCHER_FLAGS))):
        return None
    step = Evidence(f"`--{near}` is a flag of torchrun, accelerate or deepspeed")
    return Misuse(
        override.word, override.written, f"its launcher has no flag `{override.written}`", (step,), name, near
    )
