from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.pages import shown_with_lost_fields
from reviewer.configs.linked.renames import left_behind, respelling, summary
from reviewer.configs.linked.sections import affected_sections
from reviewer.configs.linked.strays import Stray, strays_in
from reviewer.semantics.history import edit_behind
from reviewer.semantics.values.summary import SUMMARY

_NETS = "class MLP:\n    def __init__(self, width, depth=2): ..."
_LOOP = "def train(cfg):\n    return cfg.get('warmup_steps', 0)"


class ConfigUnknownKey(RepositoryRule):
    """A config sets a key that its schema does not have, or that nothing reads.

    After a rename or a typo, the run either fails at start-up or silently trains with the default. A key of a YAML,
    TOML or JSON config is reported when:

    - the [schema](configs.md#schemas) of its section lacks it. That is an error if the loader surely refuses it;
    - the change removed the field, parameter or flag that it set. A rename is one comment with one fix, which
      takes in the configs that pages show;
    - the schema drops it although code reads it, because the model that declares it is used nowhere;
    - no code mentions it, and the code knows a setting that is one letter away.

    Where a schema is open, as with `**kwargs`, `extra="allow"` or a library's base, only a removal or a typo counts.
    Two kinds of key are suspected: one that a TypedDict lacks where a launcher or a library may read it, and one that a
    target lacks while other code looks it up.

    Left alone: aliases, keys that an interpolation or an anchor uses, and keys that code takes out itself.
    """

    id = "config-unknown-key"
    raises_errors = True
    facts = (SUMMARY,)
    question = "Does any code, ours or a library's, read this key or remove it before the section is used?"

    flags = [
        {"run.yaml": "model:\n  _target_: nets.MLP\n  widht: 8", "nets.py": _NETS},
        {"run.yaml": "warmup_setps: 10", "loop.py": _LOOP},
    ]
    allows = [
        {"run.yaml": "model:\n  _target_: nets.MLP\n  base: 8\n  width: ${model.base}", "nets.py": _NETS},
        {"run.yaml": "cooldown_steps: 10", "loop.py": _LOOP},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        tree.shared(link_by_commands)
        strays = [stray for section in tree.shared(affected_sections) for stray in strays_in(section, tree)]
        # One line is seen through every config that includes it.
        by_line: dict[Location, Stray] = {}
        for stray in sorted(strays, key=lambda one: (not one.is_sure, not one.raises, one.schema is None)):
            by_line.setdefault(replace(stray.location, symbol=""), stray)
        yield from {one.unused: self._of_unused(one) for one in reversed(by_line.values()) if one.unused}.values()
        for stray in (one for one in by_line.values() if not one.unused):
            finding = self.finding(
                stray.location,
                _message(stray) + (f" Did you mean `{stray.near}`?" if stray.near else ""),
                severity=Severity.ERROR if stray.raises else None,
                suspected=not stray.is_sure,
                evidence=stray.evidence,
                fix=respelling(stray.location, stray.keys[-1], stray.near, tree) if stray.near else None,
                group=f"unread in {stray.keys[:-1]}" if stray.fate == "unread" and not stray.near else "",
            )
            yield left_behind(finding, stray.rename, tree) if stray.rename else finding
        for place, rename in shown_with_lost_fields({one.rename for one in strays if one.rename}, tree):
            yield left_behind(self.finding(place, f"This page shows `{rename.old}`, which is gone."), rename, tree)

    def _of_unused(self, stray: Stray) -> Finding:
        model, key = stray.unused, stray.keys[-1]
        assert model
        assert stray.schema
        return self.finding(
            Location(model.path, model.line, model.line, model.name, model.name),
            f"`{stray.schema.name}` drops `{key}`, which configs set and code reads: only `{model.name}` declares it, "
            "and nothing uses that class.",
            evidence=[Evidence(f"`{key}` is set here", stray.location.path, stray.location.line), *stray.evidence],
        )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        names = dict.fromkeys(f"`{item.location.subject}`" for item in occurrences)
        if len(names) == 1:
            return summary(occurrences) or occurrences[0].message
        return summary(occurrences) or f"{len(names)} keys have no effect: nothing reads {', '.join(names)}."

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=finding.cause or edit_behind(finding, change))


def _message(stray: Stray) -> str:
    dotted = ".".join(stray.keys)
    if stray.schema is None or stray.fate == "unread":
        return f"`{dotted}` has no effect: nothing reads it."
    if stray.fate == "dropped":
        return f"`{dotted}` is refused or ignored: `{stray.schema.name}` has no such field."
    return f"A run with this config fails: `{stray.schema.name}` takes no argument `{stray.keys[-1]}`."
