from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, RepositoryRule, Tree
from reviewer.configs.composer import Composer

from ..recipes.causes import line_that_broke
from .code_words import CodeWords
from .launches import Launch, is_affected, key_location, lacks, launches, value_at
from .loose_reads import Loose, loose_reads
from .terms import Found, KeyPath, holds
from .usage import Read
from .vocabulary import Vocabulary

# A config that lacks more of what a class reads is meant for another class.
_MOST_LACKING = 2
_SET_BY_CODE = r"""["']WORD["']\] =[^=]"""
_TRAIN = """
    import hydra

    @hydra.main(config_path="conf", config_name="small")
    def main(cfg):
        if cfg.log.enabled:
            print(cfg.log.folder)
"""


class Lack(NamedTuple):
    """A key that a config lacks, and the read that then fails."""

    launch: Launch
    key: KeyPath
    read: Read
    sure: bool


class ConfigMissingKey(RepositoryRule):
    """Code reads a key with no default, and a config of that entry point lacks it.

    A new key usually reaches the main config and misses one that stands alone. The rule composes each
    config, follows it from its entry point through calls, constructors and `self`, and works out the tests
    around each read from the config's own values, so a read behind a flag that is off does not count.

    The finding is suspected if the link to the entry point is a guess, or if the read depends on something
    besides the config; such a read counts only where most configs with that section have the key. See
    `[recipes] entry-points` for the links that cannot be found.

    Left alone: keys that code, a schema's default or a documented command supplies, and fragments.
    """

    id = "config-missing-key"
    question = "Is this config run with this entry point, and is the read reached with nothing supplying the key?"

    flags = [
        {
            "train.py": _TRAIN,
            "conf/small.yaml": "log: {enabled: true}",
            "conf/large.yaml": "log: {enabled: true, folder: a}",
        }
    ]
    allows = [{"train.py": _TRAIN, "conf/small.yaml": "log: {enabled: false}"}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        by_config = tree.shared(launches)
        found = [lack for group in by_config.values() for lack in _traced(tree, group)]
        lacking = {(lack.launch.path, lack.key): lack for lack in [*_untraced(tree, by_config), *found]}
        for (path, key), lack in lacking.items():
            # A parent that lacks the key too is the place to add it.
            parents = (lacking.get((parent, key)) for parent in tree.shared(Composer).run(path).files - {path})
            if not any(parent and parent.sure >= lack.sure for parent in parents):
                yield self._finding(tree, lack)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=line_that_broke(finding, finding.location.subject, change))

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return occurrences[0].message.replace("this config", f"each of these {len(occurrences)} configs", 1)

    def _finding(self, tree: Tree, lack: Lack) -> Finding:
        launch, key, read, sure = lack
        dotted = ".".join(key)
        evidence = [Evidence(f"`{key[-1]}` is read here with no default", read.path, read.line), launch.link.why]
        if key in tree.shared(Vocabulary).setters:
            node = tree.shared(Vocabulary).nearest(key, launch.path)
            evidence.append(Evidence(f"another config sets it to `{node.shown()}`", node.path, node.line))
        return self.finding(
            key_location(tree, launch.path, key),
            f"A run with this config fails when it reads `{dotted}`, which is not set.",
            suspected=not sure,
            evidence=evidence,
            group=dotted,
        )


def _traced(tree: Tree, group: list[Launch]) -> Iterator[Lack]:
    vocabulary = tree.shared(Vocabulary)
    for launch in group:
        for key, (read, surely) in launch.failing_reads.items():
            # Any one of the links that are not written down may be the true one.
            if launch.link.kind != "named" and not all(key in other.failing_reads for other in group):
                continue
            if launch.link.kind == "guessed":
                # A missing section speaks against the guess, and two doubts are one too many.
                is_likely = surely and (len(key) > 1 or vocabulary.is_usual(key))
            else:
                is_likely = surely or (len(key) > 1 and vocabulary.is_usual(key))
            if is_likely and launch.is_declared(key):
                yield Lack(launch, key, read, surely and launch.link.kind != "guessed")


def _untraced(tree: Tree, by_config: dict[str, list[Launch]]) -> Iterator[Lack]:
    """The usual keys that a config lacks, and that code beyond the reach of tracing reads."""
    words, gaps = tree.shared(CodeWords), _gaps(tree, by_config) if by_config else {}
    for loose in loose_reads(tree, sorted(words.subscripting({key[-1] for key in gaps}))):
        # Code that takes the whole config belongs to one entry point, and we do not know which.
        for section in filter(None, loose.sections):
            concerned = {launch for key in loose.usage.reads for launch in gaps.get((*section, *key[1:]), ())}
            for launch in sorted(concerned, key=lambda launch: launch.path):
                lacking = list(_loose_lacks(launch, loose, section))
                if len(lacking) <= _MOST_LACKING and all(launch in gaps.get(lack.key, ()) for lack in lacking):
                    yield from (lack for lack in lacking if not words.says(lack.key[-1], _SET_BY_CODE))


def _gaps(tree: Tree, by_config: dict[str, list[Launch]]) -> dict[KeyPath, list[Launch]]:
    """For each usual key, the launches that lack it and are not seen to read it."""
    vocabulary = tree.shared(Vocabulary)
    edited = tree.edited_words(".py")
    usual_by_section = defaultdict(list)
    for key in vocabulary.setters:
        if len(key) > 1 and vocabulary.is_usual(key):
            usual_by_section[key[:-1]].append(key)
    gaps: dict[KeyPath, list[Launch]] = {}
    for path, (launch, *_) in by_config.items():
        reads, is_edited = launch.usage.reads, is_affected(tree, path)
        for section, keys in usual_by_section.items():
            if section[:1] in reads and launch.config.at(section) is not None:
                for key in keys:
                    if (is_edited or key[-1] in edited) and key not in reads and lacks(launch.config, key):
                        gaps.setdefault(key, []).append(launch)
    return gaps


def _loose_lacks(launch: Launch, loose: Loose, section: KeyPath) -> Iterator[Lack]:
    value = partial(_loose_value, launch, loose, section)
    for own_key, reads in loose.usage.reads.items():
        key = (*section, *own_key[1:])
        if lacks(launch.config, key) and not loose.usage.may_set(own_key) and _is_in_use(launch, key):
            failing = [read for read in reads if read.required and holds(read.conditions, value)]
            yield from (Lack(launch, key, read, sure=False) for read in failing[:1])


def _loose_value(launch: Launch, loose: Loose, section: KeyPath, key: KeyPath) -> Any:
    return launch.value((*section, *key[1:])) if key[0] == loose.variable else Found.UNKNOWN


def _is_in_use(launch: Launch, key: KeyPath) -> bool:
    """Whether nothing supplies the key, and no section around it is switched off."""
    switches = (value_at(launch.config, (*key[:length], "enabled")) for length in range(1, len(key)))
    return launch.value(key) is Found.ABSENT and not any(switch is False for switch in switches)
