import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Tree
from reviewer.semantics.units import Units
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES

from ..recipes.causes import line_that_broke
from ..recipes.mentions import SCRIPTS
from .code_words import CodeWords, near_spelling
from .launches import launches
from .loose_reads import loose_reads
from .terms import KeyPath
from .usage import Read
from .vocabulary import Vocabulary

# Lookups by literal keys on something named like a config.
_LOOKUPS = re.compile(r"""c(?:fg|onf)\w*((?:\.\w+|\[\s*["'][\w.]+["']\s*\]|\([^()]{0,120}\)?)+)""")
_LITERAL_KEY = re.compile(r"""(?:\[|\.get\()\s*["'](?:\w+\.)*(\w+)["']""")
_SETS = r"""["']WORD["']\s*(:|\]\s*=[^=])|\.WORD\s*=[^=]|(setdefault|setattr|add_argument)\(.*WORD\b"""
_READS = r"""["'.]WORD\b"""


class ConfigUndeclaredRead(RepositoryRule):
    """Code reads a key that no config or schema declares.

    With no default the read fails. With one it is worse: the setting that people write is silently ignored.
    A read with a default is reported only if configs set a near spelling that nothing reads, or if the change
    under review removed the key from the last config that had it.

    The config is followed from its entry points. Elsewhere a variable counts as a config if it is named like
    one and most keys read from it are those of one section. A read with no default is suspected unless it
    is surely reached, or a near spelling is set.

    Left alone: keys that code sets, and keys that a page, a script or a comment in a config tells people to set.
    """

    id = "config-undeclared-read"
    question = "Does this variable hold the config, and does nothing add the key at run time?"

    flags = [
        {
            "run.yaml": "trainer: {steps: 1, seed: 2, clear_cache_every: 10}",
            "loop.py": """
                def train(cfg):
                    return cfg["steps"], cfg["seed"], cfg.get("empty_cache_every")
            """,
        }
    ]
    allows = [
        {
            "run.yaml": "trainer: {steps: 1, seed: 2}",
            "loop.py": """
                def train(cfg):
                    return cfg["steps"], cfg["seed"], cfg.get("profile", False)
            """,
        }
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        seen = set()
        for read, keys, surely in (*_traced(tree), *_untraced(tree)):
            place = (read.path, read.line, read.key[-1])
            if place not in seen and (finding := self._judge(tree, read, keys, surely)):
                seen.add(place)
                yield finding

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=line_that_broke(finding, finding.location.subject, change))

    def _judge(self, tree: Tree, read: Read, keys: list[KeyPath], surely: bool) -> Finding | None:
        name, words, vocabulary = keys[0][-1], tree.shared(CodeWords), tree.shared(Vocabulary)
        siblings = {sibling for key in keys for sibling in vocabulary.children.get(key[:-1], ())}
        keys = [key for key in keys if key[:-1] in vocabulary.setters]
        if not siblings or name in siblings:
            return None
        near = near_spelling(name, siblings)
        near = near if near and not words.says(near, _READS) else None
        was_removed = any(_may_have_been_removed(tree, key, read.path) for key in keys)
        if not (surely or near or was_removed or (read.required and not read.by_attribute)):
            return None
        if not surely and (words.says(name, _SETS) or words.field(name) or _is_documented(tree, name)):
            return None
        key = next((key for key in keys if (*key[:-1], near) in vocabulary.setters), keys[0])
        dotted = ".".join(key)
        outcome = "This read fails" if read.required else "This read always gives its default"
        message = f"{outcome}: no config or schema declares `{dotted}`."
        node = vocabulary.nearest((*key[:-1], near) if near else key[:-1], read.path)
        proof = f"`{near}` is set here" if near else f"this has no `{name}`"
        return self.finding(
            Location(read.path, read.line, read.line, read.symbol, name),
            f"{message} Configs set `{near}`, which nothing reads." if near else message,
            suspected=not (surely or near or (was_removed and name in tree.edited_words(".py"))),
            evidence=[Evidence(proof, node.path, node.line)],
            group=dotted,
        )


def _traced(tree: Tree) -> Iterator[tuple[Read, list[KeyPath], bool]]:
    """The reads that fail first, since those that are surely reached say the most."""
    every = [launch for group in tree.shared(launches).values() for launch in group]
    for launch in every:
        for key, (read, surely) in launch.failing_reads.items():
            if surely and launch.link.kind == "named" and not launch.is_declared(key):
                yield read, [key], True
    for launch in {launch.link.script: launch for launch in every}.values():
        for key, reads in launch.usage.reads.items():
            if not launch.is_declared(key) and not launch.usage.may_set(key):
                yield from ((read, [key], False) for read in reads if not read.required)


def _untraced(tree: Tree) -> Iterator[tuple[Read, list[KeyPath], bool]]:
    touched = tree.edited_words(".py", *YAML_SUFFIXES)
    if (tree.focus is not None and not touched) or not (known := tree.shared(Vocabulary).sections_with):
        return
    config_words = tree.edited_words(*YAML_SUFFIXES)
    is_touched = cache(lambda name: name in touched or bool(config_words and near_spelling(name, config_words)))
    files = []
    for path in tree.mentioning(["cfg", "conf"], tree.shared(CodeWords).files):
        source = tree.source(path)
        names = set(_LITERAL_KEY.findall(" ".join(_LOOKUPS.findall(source.text if source else ""))))
        if any(name not in known and (tree.in_focus(path) or is_touched(name)) for name in names):
            files.append(path)
    for loose in loose_reads(tree, files):
        for key, reads in loose.usage.reads.items():
            is_new = tree.in_focus(reads[0].path) or is_touched(key[-1])
            if is_new and key[-1] not in known and not loose.usage.may_set(key):
                keys = [(*section, *key[1:]) for section in loose.sections]
                # A test around a read may be the test for the key.
                yield from ((read, keys, False) for read in reads if not (read.required and read.conditions))


def _may_have_been_removed(tree: Tree, key: KeyPath, reader: str) -> bool:
    """Whether the change takes a key's name out of configs, and edits one of the reader's that has its section."""
    if key[-1] not in tree.edited_words(*YAML_SUFFIXES):
        return False
    if tree.mentioning([key[-1]], tree.focused(*YAML_SUFFIXES)):
        return False
    units = tree.shared(Units)
    edited = filter(tree.in_focus, tree.shared(Vocabulary).setters[key[:-1]])
    return any(units.likely_unit(reader) in (None, units.likely_unit(config)) for config in edited)


def _is_documented(tree: Tree, name: str) -> bool:
    setting = re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})`?[:=]|--[\w.]*\b{re.escape(name)}\b")
    pages = map(tree.source, tree.mentioning([name], tree.paths(*MARKDOWN_SUFFIXES, *SCRIPTS)))
    return any(source and setting.search(source.text) for source in pages)
