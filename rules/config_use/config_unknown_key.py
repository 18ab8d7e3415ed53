import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Edit, Finding, Fix, RepositoryRule, Tree

from ..recipes.causes import line_that_broke
from .unknown_keys import Unknown, refused_by_targets, refused_in_toml, unread_by_entry_points

_NETS = "class MLP:\n    def __init__(self, width, depth=2): ..."


class ConfigUnknownKey(RepositoryRule):
    """A config sets a key that its target or schema does not have, or that nothing reads.

    After a rename, a config that keeps the old key either fails at start-up or silently trains with the
    default. The rule checks each key of a composed config against:

    - the parameters or fields of the first-party `_target_`, `_component_` or `class_path` beside it;
    - the dataclass, pydantic model or TypedDict that the entry point declares for its section;
    - the keys that the entry point reads there, if no code mentions this one and a near spelling is read.

    It also checks TOML files whose tables are the sections of a nested dataclass. Two kinds of key are only
    suspected, unless they have a near spelling or the change removed them from the code: one that a TypedDict
    lacks where a launcher or a library may read it, and one that a target lacks while other code looks it up.

    Left alone: targets with `**kwargs`, keys that an interpolation uses, and keys that code takes out itself.
    """

    id = "config-unknown-key"
    question = "Does any code, ours or a library's, read this key or remove it before the section is used?"

    flags = [{"run.yaml": "model:\n  _target_: nets.MLP\n  widht: 8", "nets.py": _NETS}]
    allows = [{"run.yaml": "model:\n  _target_: nets.MLP\n  base: 8\n  width: ${model.base}", "nets.py": _NETS}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        unknowns = [*refused_by_targets(tree), *unread_by_entry_points(tree), *refused_in_toml(tree)]
        # One line is seen through every config that includes it.
        by_line: dict[tuple[str, int, str], Unknown] = {}
        for item in sorted(unknowns, key=lambda item: not item.sure):
            by_line.setdefault((item.location.path, item.location.line, item.location.subject), item)
        for unknown in by_line.values():
            yield self.finding(
                unknown.location,
                unknown.message + (f" Did you mean `{unknown.near}`?" if unknown.near else ""),
                suspected=not unknown.sure,
                evidence=unknown.evidence,
                fix=self._rename(unknown, tree),
                group=unknown.group,
            )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        names = dict.fromkeys(f"`{item.location.subject}`" for item in occurrences)
        if len(names) == 1:
            return occurrences[0].message
        return f"{len(names)} keys have no effect: nothing reads {', '.join(names)}."

    def in_change(self, finding: Finding, change: Change) -> Finding:
        cause = line_that_broke(finding, finding.location.subject, change)
        # The change took the key out of the very definition that now lacks it.
        was_removed = cause is not None and cause.path in {step.path for step in finding.evidence}
        return replace(finding, suspected=finding.suspected and not was_removed, cause=cause)

    def _rename(self, unknown: Unknown, tree: Tree) -> Fix | None:
        place = unknown.location
        if not unknown.near or not (source := tree.source(place.path)):
            return None
        key = rf"(?<![\w.-]){re.escape(place.subject)}(?=[\"']?\s*[:=])"
        line, count = re.subn(key, unknown.near, source.lines[place.line - 1])
        edit = Edit(place.path, place.line, place.line, f"{line}\n")
        return self.fix(f"Rename it to `{unknown.near}`", edit) if count == 1 else None
