from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, RepositoryRule, Tree
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.documents import Documents, SetKeys
from reviewer.configs.linked.gaps import lacks_in
from reviewer.semantics.causes import line_that_broke
from reviewer.semantics.values.summary import SUMMARY

_TRAIN = """
    import hydra

    @hydra.main(config_path="conf", config_name="small")
    def main(cfg):
        if cfg.log.enabled:
            print(cfg.log.folder)
"""


class ConfigMissingKey(RepositoryRule):
    """Code reads a key with no default, and a config of that entry point lacks it.

    A new key usually reaches the main config and misses one that stands alone. The rule composes each
    config, follows it from its entry point through calls, constructors and `self`, and works out the tests
    around each read from the config's own values, so a read behind a flag that is off does not count.

    The finding is suspected if the link to the entry point is a guess, or if the read depends on something
    besides the config; such a read counts only where most configs with that section have the key, or where
    the change adds it to both the code and a like section of another config. See `[recipes] entry-points` for the
    links that cannot be found.

    Left alone: keys that code, a schema's default or a documented command supplies, and fragments.
    """

    id = "config-missing-key"
    facts = (SUMMARY,)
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
        tree.shared(link_by_commands)
        for launch, keys, read, is_sure, like in lacks_in(tree):
            dotted = ".".join(keys)
            evidence = [Evidence(f"`{keys[-1]}` is read here with no default", read.path, read.line), launch.link.why]
            if (like or keys) in tree.shared(SetKeys).setters:
                node = tree.shared(SetKeys).nearest(like or keys, launch.path)
                evidence.append(Evidence(f"another config sets it to `{node.shown()}`", node.path, node.line))
            yield self.finding(
                tree.shared(Documents).location(launch.path, keys),
                f"A run with this config fails when it reads `{dotted}`, which is not set.",
                suspected=not is_sure,
                evidence=evidence,
                group=dotted,
            )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=line_that_broke(finding, finding.location.subject, change))

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return occurrences[0].message.replace("this config", f"each of these {len(occurrences)} configs", 1)
