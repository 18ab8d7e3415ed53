import difflib
import posixpath
import re
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from reviewer import Change, Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.configs.composer import Composer
from reviewer.configs.reach import changed_cause, reached_configs
from reviewer.configs.references import Lookup, Reference, look_up
from reviewer.configs.runs import Run
from reviewer.repo.paths import is_within
from reviewer.semantics.libraries.jobs import KEYS_OF_TEXTS
from reviewer.syntax.yaml_nodes import Keys, Node

_UNBRACED = re.compile(r"(?<![\\$\w])\$([a-z_]\w*(?:\.[A-Za-z_]\w*)+)")


class _Miss(NamedTuple):
    """A run in which a reference is in force and leads nowhere."""

    run: Run
    found: Lookup


class _Siblings:
    """What the other options of a file's own group hold. That is the same for each of them, so it is found once."""

    def __init__(self, tree: Tree) -> None:
        self._composer = tree.shared(Composer)
        self._answers: dict[Hashable, bool] = {}

    def supply(self, run: Run, groups: frozenset[str], reference: Reference) -> bool:
        """Whether another option of one of these groups may have the key."""
        return any(self._supply(run, group.key, reference) for group in run.swappable if group.key in groups)

    def _supply(self, run: Run, group: str, reference: Reference) -> bool:
        key = run.path, tuple(choice for choice in run.choices if choice[0] != group), group, str(reference)
        if key not in self._answers:
            swaps = self._composer.swaps(run, frozenset(other.key for other in run.groups) - {group})
            self._answers[key] = any(_may_have(self._composer, swap, reference) for swap in swaps)
        return self._answers[key]


class BrokenInterpolation(RepositoryRule):
    """`${a.b}` names no key of the composed config, or `$a.b` lacks its braces.

    The first fails when the value is read, which may be hours into a run. The second stays as literal text.

    A reference is reported if it leads nowhere in every config that includes its file, under every choice of a
    Hydra group. If others supply the key, a config that inherits the reference and lacks the key is reported instead.

    It leaves alone resolvers such as `${oc.env:HOME}`, names in capitals, variables in shell text, and keys under
    `???` or null. A file that no config includes may be a fragment that code merges: there a reference is reported
    only if its section is in the file or a near spelling is. In tests it is a note.
    """

    id = "broken-interpolation"
    question = "Is the key added before this value is read: by code, the command line, or a config merged in?"

    flags = [
        {"base.yaml": "optim:\n  lr: 0.1", "run.yaml": "defaults: base.yaml\nmin_lr: ${optim.learning_rate}"},
        {"run.yaml": "model:\n  name: small\nrun_name: $model.name"},
    ]
    allows = [
        {"run.yaml": "home: ${oc.env:HOME}\nscript: echo ${RANK} ${host}"},
        {
            "conf/logger/csv.yaml": "folder: ${output_dir}",
            "conf/run.yaml": "defaults:\n  - logger: csv\n  - _self_\noutput_dir: logs",
        },
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        reached = set(tree.shared(reached_configs))
        if not reached:
            return
        composer = tree.shared(Composer)
        for path in sorted({file for config in reached for file in composer.run(config).files}):
            file, flaw = composer.files[path], composer.run(path).flaw
            if flaw and file.references and path in reached:
                tree.skip(path, str(flaw))
            elif not (flaw or file.unusable):
                found = [item for held in file.references for item in self._check_reference(composer, *held)]
                found += self._unbraced(composer, path) if path in reached else ()
                yield from (item for item in found if item.location.path in reached)

    def _check_reference(self, composer: Composer, keys: Keys, node: Node, reference: Reference) -> Iterator[Finding]:
        if _is_for_another_program(keys, node, reference) or node.borrowed:
            return
        runs = composer.runs_with(node.path)
        misses = [miss for run in runs if (miss := _miss(composer, run, keys, node, reference))]
        if not misses:
            return
        choosing = {miss.run: miss.run.groups_choosing(node.path) for miss in misses}
        swaps = (swap for run, groups in choosing.items() for swap in composer.swaps(run, groups))
        siblings = composer.tree.shared(_Siblings)
        if any(_supplies(composer, run, keys, node, reference) for run in chain(runs, swaps)) or any(
            siblings.supply(run, groups, reference) for run, groups in choosing.items()
        ):
            for miss in misses:
                if miss.run.path != node.path and _is_final(composer, miss.run):
                    yield self._lacking(composer, miss, keys, node, reference)
        elif finding := self._dangling(composer, misses, keys, node, reference):
            yield finding

    def _dangling(
        self, composer: Composer, misses: list[_Miss], keys: Keys, node: Node, reference: Reference
    ) -> Finding | None:
        started = [miss for miss in misses if _is_started(composer, miss.run)]
        found = max(started or misses, key=lambda miss: len(miss.found.keys)).found
        near = next(
            iter(difflib.get_close_matches(found.rest[0], found.node.entries.keys() - {keys[-1]}, 1, 0.8)), None
        )
        if not started and (not (near or found.keys) or _may_be_merged_in(composer, node.path, found)):
            return None
        section = f"`{'.'.join(found.keys)}`" if found.keys else "the top level"
        evidence = [Evidence(f"{section} has no `{found.rest[0]}`", found.node.path, found.node.line)]
        if near:
            spelt = found.node.entries[near]
            evidence = [Evidence(f"{section} has `{near}`, but no `{found.rest[0]}`", spelt.path, spelt.line)]
        return self.finding(
            _place(keys, node, str(reference)),
            f"Reading `{'.'.join(keys)}` fails: `${{{reference}}}` names no key of the composed config.",
            severity=_level(node.path),
            evidence=evidence,
            group=str(reference),
        )

    def _lacking(self, composer: Composer, miss: _Miss, keys: Keys, node: Node, reference: Reference) -> Finding:
        path = miss.run.path
        line = miss.found.node.line if miss.found.keys and miss.found.node.path == path else 0
        line = line or composer.files[path].parents[0].line
        return self.finding(
            Location(path, line, line, "defaults", str(reference)),
            f"Reading `{'.'.join(keys)}` fails in this config: it inherits `${{{reference}}}` and has no such key.",
            severity=_level(path),
            evidence=[Evidence(f"`{keys[-1]}` refers to `{reference}` here", node.path, node.line)],
            group=str(reference),
        )

    def _unbraced(self, composer: Composer, path: str) -> Iterator[Finding]:
        for keys, node in composer.files[path].with_dollar:
            for match in () if node.borrowed or node.alias else _UNBRACED.finditer(node.text):
                named = tuple(match[1].split("."))
                targets = (composer.compose(run).at(named) for run in composer.runs_with(path))
                if target := next(filter(None, targets), None):
                    yield self.finding(
                        _place(keys, node, match[0]),
                        f"`{match[0]}` stays as literal text: an interpolation needs braces, `${{{match[1]}}}`.",
                        severity=_level(path),
                        evidence=[Evidence(f"`{match[1]}` is a key, set here", target.path, target.line)],
                        fix=_adding_braces(composer.tree, node, match),
                    )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=changed_cause(finding, change))


def _place(keys: Keys, node: Node, subject: str) -> Location:
    return Location(node.path, node.line, node.end_line, ".".join(key for key in keys if not key.isdigit()), subject)


def _level(path: str) -> Severity:
    return Severity.NOTE if is_test(path) else Severity.WARNING


def _is_for_another_program(keys: Keys, node: Node, reference: Reference) -> bool:
    """Hydra's own settings, the environment, or a variable of a shell or a template."""
    if reference.keys[0] == "hydra" or not keys:
        return True
    name = next((key for key in reversed(keys) if not key.isdigit()), "")
    is_text = "\n" in node.text or name.lower().rpartition("_")[2] in KEYS_OF_TEXTS
    return not reference.dots and len(reference.keys) == 1 and (is_text or not reference.keys[0].islower())


def _lookups(composer: Composer, run: Run, keys: Keys, node: Node, reference: Reference) -> Iterator[Lookup]:
    """Where a reference leads in a run, once for each config of the run in which its value is in force."""
    config = composer.compose(run)
    variants = composer.variants(config)
    places = [(*layer.package, *keys) for layer in run.layers if layer.path == node.path]
    if variants and keys[0] in composer.tree.settings.configs.variant_keys:
        places = [keys[2:]]
    for values in variants.values() or [config]:
        for place in places:
            if values.at(place) is node:
                target = reference.target(place)
                yield look_up(values, target) if target else Lookup((), values, (str(reference),))


def _leads_nowhere(found: Lookup) -> bool:
    is_filled_in_later = found.node.is_missing or found.node.is_interpolation or found.node.kind in ("null", "opaque")
    return bool(found.rest) and not (is_filled_in_later or found.node.has_unseen_keys or found.rest[0].startswith("-"))


def _miss(composer: Composer, run: Run, keys: Keys, node: Node, reference: Reference) -> _Miss | None:
    lookups = _lookups(composer, run, keys, node, reference) if not run.problems else ()
    return next((_Miss(run, found) for found in lookups if _leads_nowhere(found)), None)


def _supplies(composer: Composer, run: Run, keys: Keys, node: Node, reference: Reference) -> bool:
    """Whether the key is there, or may be in a parent that we cannot see."""
    return _may_have(composer, run, reference) or not all(
        map(_leads_nowhere, _lookups(composer, run, keys, node, reference))
    )


def _may_have(composer: Composer, run: Run, reference: Reference) -> bool:
    return bool(run.flaw) or not (reference.dots or _leads_nowhere(look_up(composer.compose(run), reference.keys)))


def _is_started(composer: Composer, run: Run) -> bool:
    """Whether a run is a whole program's config, as far as files can tell."""
    if run.dialect == "plain":
        starts = composer.sources.code.entry_points
        return any(posixpath.join(start.root, start.config_name) in (run.path, run.path[:-5]) for start in starts)
    is_under_a_key = any(layer.package for layer in run.layers if layer.path == run.path)
    is_in_root = run.dialect == "paths" or posixpath.dirname(run.path) == run.search_path[0]
    return not (composer.is_option(run.path) or is_under_a_key) and (is_in_root or bool(run.includes))


def _is_final(composer: Composer, run: Run) -> bool:
    """Whether nothing more can be merged into a run: no file includes it, and it has no group to swap."""
    return not (run.groups or composer.is_included(run.path)) and _is_started(composer, run)


def _may_be_merged_in(composer: Composer, path: str, found: Lookup) -> bool:
    """Whether a file looks like a piece of a config, or a file near it has the key."""
    in_a_group = any(
        is_within(posixpath.dirname(path), root) and posixpath.dirname(path) != root for root in composer.roots
    )
    if in_a_group or composer.files[path].yaml.package:
        return True
    around = posixpath.dirname(posixpath.dirname(path))
    near = (file for other, file in composer.files.items() if other != path and is_within(other, around))
    return any(document.at((*found.keys, *found.rest)) for file in near for document in file.yaml.documents)


def _adding_braces(tree: Tree, node: Node, match: re.Match[str]) -> Fix | None:
    source = tree.source(node.path)
    line = source.lines[node.line - 1] if source and node.line == node.end_line else ""
    # Inside brackets, a brace would end the value.
    if line.count(match[0]) != 1 or re.search(r"[,\[{]", re.sub(r"\$\{", "", line)):
        return None
    edit = Edit(node.path, node.line, node.line, line.replace(match[0], f"${{{match[1]}}}") + "\n")
    return Fix("Add the braces", (edit,), safe=False)
