from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from reviewer import Change, Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree
from reviewer.configs.composer import Composer
from reviewer.configs.deletion import comments_beside, confirmed, deletions
from reviewer.configs.reach import changed_cause, reached_configs
from reviewer.configs.redundancy import Redundant, redundant_keys
from reviewer.configs.rivals import MOST_COMBINATIONS, TooManyRunsError
from reviewer.core import subjects
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.words import words_in
from reviewer.syntax.yaml_nodes import Keys

_NEVER = "never takes effect"
_SOURCES = {
    "inherited": "it already inherits",
    "merged": "`<<` already merges in",
    "variant": "the top level already gives every variant",
}


class RedundantOverride(RepositoryRule):
    """A config sets a key that could be deleted with no composed config changing.

    A repeated value hides the overrides that matter, and stops following its source when that changes. A key is
    reported only if deleting it leaves everything the same: the file itself, each file that includes it, and each
    choice of a Hydra group. A key whose value differs but is always replaced is reported as never taking effect.

    It reads Hydra's defaults lists, parents named by path, variant lists and `<<` merges; `[configs]` names the keys
    for paths and variants. Values are compared unresolved, so a literal that equals today's `${x}` is a pin and is
    left alone, as is `???`. `1`, `1.0` and `true` all differ. A key inside an anchored mapping is reported only if
    every place that merges the anchor also stays the same.

    It is a note where the entry has a comment of its own, or the value is an alias. In an audit, so are the repeats
    of a file whose keys all take effect, which mostly spell out what it is about; give the rule a level to have them
    count.

    The fix deletes lines, with any section that they leave empty, and is offered only once the edited files have been
    recomposed and found equal.
    It is unsafe if it deletes a key that never takes effect, or changes the order of the composed keys.
    A file with a parent that does not resolve is listed as skipped.
    """

    id = "redundant-override"
    question = "Does the program load this config in a way that the repeated key matters for?"

    flags = [
        {"base.yaml": "lr: 1e-4\nsteps: 100", "run.yaml": "defaults: base.yaml\nlr: 0.0001\nsteps: 5"},
        {"conf/base.yaml": "lr: 0.1", "conf/run.yaml": "defaults:\n  - _self_\n  - base\nlr: 0.5"},
        {"jobs.yaml": "batch_size: 8\nproducts:\n  - name: small\n    batch_size: 8"},
    ]
    allows = [
        {"base.yaml": "size: 8\nbatch: ${size}", "run.yaml": "defaults: base.yaml\nbatch: 8"},
        {
            "conf/model/small.yaml": "layers: 2",
            "conf/model/large.yaml": "layers: 24",
            "conf/run.yaml": "defaults:\n  - model: small\n  - _self_\nmodel:\n  layers: 2",
        },
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        found = {path: keys for path in tree.shared(reached_configs) if (keys := _redundant_in(tree, path))}
        if not found:
            return
        excuses = {(path, item.keys): _excuse(tree, item) for path, items in found.items() for item in items}
        edits = {
            path: _edits(tree, path, {item.keys for item in items if not excuses[path, item.keys]})
            for path, items in found.items()
        }
        keeps_order = confirmed(
            tree.shared(Composer),
            {path: {edit for some in of_file.values() for edit in some} for path, of_file in edits.items() if of_file},
            {path: {run for item in items for run in item.runs} for path, items in found.items()},
        )
        for path, items in found.items():
            replaced = {item.node.line for item in items if item.how == "replaced"}
            are_pins = not replaced and are_choices_settled(self.id, tree)
            for item in items:
                fix = None
                if path in keeps_order and (made := edits[path].get(item.keys)):
                    # A key that never takes effect may be meant to, and deleting it would lose that.
                    loses_intent = any(edit.line <= line <= edit.end_line for edit in made for line in replaced)
                    fix = Fix("Delete the redundant keys", made, keeps_order[path] and not loses_intent)
                finding = self._finding(item, excuses[path, item.keys], fix)
                yield replace(finding, severity=Severity.NOTE) if are_pins else finding

    def _finding(self, item: Redundant, excuse: str, fix: Fix | None) -> Finding:
        node, instead = item.node, item.instead
        # An index is no part of a key's identity: variants come and go.
        name = ".".join(item.keys[-1:] if item.how == "variant" else item.keys)
        symbol = ".".join(key for key in item.keys[:-1] if not key.isdigit())
        if item.how == "replaced":
            message = f"`{name}` {_NEVER}: a config that is merged later replaces `{node.shown()}`."
            proof = f"`{instead.shown()}` is merged later here; to let this file win, put `_self_` last"
        else:
            message = f"`{name}` changes nothing: {_SOURCES[item.how]} `{node.shown()}`."
            proof = f"`{item.keys[-1]}` is already `{instead.shown()}` here"
        is_opaque = node.kind == "opaque"
        subject = subjects.config_entry(item.keys[-1], node.text if is_opaque else node.plain(), is_opaque)
        return self.finding(
            Location(node.path, node.line, node.end_line, symbol or "(top)", subject),
            f"{message} {excuse}".strip(),
            severity=Severity.NOTE if excuse else Severity.WARNING,
            evidence=[Evidence(proof, instead.path, instead.line)],
            fix=fix,
            group=node.path,
        )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        names = list(dict.fromkeys(item.message.split("`")[1] for item in occurrences))
        listed = ", ".join(f"`{name}`" for name in names[:5]) + (", ..." if len(names) > 5 else "")
        text = f"{len(occurrences)} keys here change nothing, and only hide the overrides that do ({listed})."
        text += " Every composed config is the same without them."
        if dead := [item.message for item in occurrences if _NEVER in item.message]:
            text += f" {dead[0]}" + (f" So it is with {len(dead) - 1} more." if dead[1:] else "")
        return text

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=changed_cause(finding, change))


def _redundant_in(tree: Tree, path: str) -> list[Redundant]:
    composer = tree.shared(Composer)
    file, run = composer.files[path], composer.run(path)
    if file.unusable:
        if tree.mentioning(("<<:", *(f"{key}:" for key in tree.settings.configs.parent_keys)), [path]):
            tree.skip(path, file.unusable)
    elif run.flaw:
        tree.skip(path, str(run.flaw))
    elif run.needs_host and not any(host.is_whole or host.is_open for host in composer.hosts(path)):
        tree.skip(path, "it overrides groups, and no config that includes it can be composed")
    else:
        try:
            return redundant_keys(composer, path)
        except TooManyRunsError:
            tree.skip(path, f"over {MOST_COMBINATIONS} combinations of options bear on one of its keys")
    return []


def _excuse(tree: Tree, item: Redundant) -> str:
    """Why the repeat may be meant. A comment that was copied along with the value explains nothing."""
    node = item.node
    source, origin = tree.source(node.path), tree.source(item.instead.path)
    if source is None or origin is None:
        return ""
    before = (source.lines[index].strip() for index in reversed(range(node.line - 1)))
    above = takewhile(lambda line: line.startswith("#"), before)
    # A comment over several entries is their heading, unless it names this one.
    following = "".join(source.lines[node.end_line : node.end_line + 1]).strip()
    is_alone = not following or following.startswith("#")
    about_it = (line for line in above if is_alone or "reviewer:" in line or item.keys[-1] in words_in(line))
    comments = [*comments_beside(node, source), *about_it]
    copied = comments_beside(item.instead, origin) if origin is source else origin.text
    if any(comment not in copied or "reviewer:" in comment for comment in comments):
        return "Its comment suggests that it is meant."
    return "It is an alias, which may be meant to follow its anchor." if node.alias else ""


def _edits(tree: Tree, path: str, doomed: set[Keys]) -> dict[Keys, tuple[Edit, ...]]:
    source = tree.source(path)
    return deletions(tree.shared(Composer).files[path].body, doomed, source) if source and doomed else {}
