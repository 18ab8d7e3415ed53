import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.configs.composer import Composer
from reviewer.configs.linked.affected import affected_configs
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.strays import closest
from reviewer.configs.linked.targets import gap_in, may_be_supplied
from reviewer.semantics.causes import line_that_broke
from reviewer.semantics.libraries.loaders import TARGET_KEYS, may_be_a_target
from reviewer.semantics.modules import Gap
from reviewer.semantics.vocabulary import module_near
from reviewer.syntax.yaml_nodes import Keys, Node

# A path or a space in it, and no sign of an interpolation, a placeholder or `file.py:name`.
_BROKEN_NAME = re.compile(r"[\w.]+[/ ][\w./ ]+")


class ConfigTarget(RepositoryRule):
    """A config names a first-party function or class that does not exist.

    The name is imported only when the job starts, which may be after hours in a queue. The rule follows
    `_target_`, `_component_` and `class_path` through packages, re-exports, base classes and the
    `file.py:name` form, and imports nothing. It is a warning in tests, and for keys that only look as if
    they name code, such as `collate_fn` and `model_cls`. So it is where a build, another
    distribution, a package of the same name, a decorator or a metaclass may supply the name.

    Left alone: other projects' names, interpolated names, and names that code makes or assigns at run time.
    """

    id = "config-target"
    severity = Severity.ERROR
    question = "Is this name imported when the config is used, and does nothing create it at run time?"

    flags = [
        {"run.yaml": "model:\n  _target_: lab.nets.Mlp", "lab/__init__.py": "", "lab/nets.py": "class MLP: ..."},
        {"run.yaml": "model:\n  _target_: torch.nn/Linear"},
    ]
    allows = [
        {
            "run.yaml": "model:\n  _target_: lab.MLP",
            "lab/__init__.py": "from .nets import MLP",
            "lab/nets.py": "class MLP: ...",
        },
        {"run.yaml": "optimizer:\n  _target_: torch.optim.AdamW"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        for path in tree.shared(affected_configs):
            file = tree.shared(Composer).files.get(path)
            if file and file.unreadable and tree.in_focus(path) and tree.mentioning(TARGET_KEYS, [path]):
                tree.skip(path, file.unreadable)
            for document in file.yaml.documents if file else [tree.shared(Documents).own(path)]:
                for keys, node in document.walk():
                    if keys and node.kind == "string" and "." in node.text and not node.borrowed:
                        yield from self._check(keys, node.placed(path), tree)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=line_that_broke(finding, finding.location.subject, change))

    def _check(self, keys: Keys, target: Node, tree: Tree) -> Iterator[Finding]:
        is_target = keys[-1] in TARGET_KEYS
        may_be_one = may_be_a_target(keys[-1], target.text)
        if is_target and _BROKEN_NAME.fullmatch(target.text) and not target.text.endswith(".py"):
            place = Location(target.path, target.line, target.line, ".".join(keys), target.text)
            yield self.finding(
                place, f"`{target.text}` cannot be imported: it is no dotted name.", severity=Severity.WARNING
            )
        elif (is_target or may_be_one) and (gap := gap_in(target, tree)):
            blocks = is_target and not is_test(target.path) and not may_be_supplied(gap, target, tree)
            yield self.finding(
                Location(target.path, target.line, target.line, ".".join(keys), gap.name),
                f"Building this part of the config fails on `{target.text}`: `{gap.prefix}` has no `{gap.name}`.",
                severity=Severity.ERROR if blocks else Severity.WARNING,
                evidence=_evidence(gap, tree),
            )


def _evidence(gap: Gap, tree: Tree) -> Iterator[Evidence]:
    path, definition = gap.owner
    if not (path.endswith(".py") and (outline := tree.outline(path))):
        yield Evidence(f"`{path}/` holds no module `{gap.name}`")
        if near := module_near(f"{path}/{gap.name}", tree):
            yield Evidence(f"the nearest name is `{near}`")
        return
    yield Evidence(f"`{gap.prefix}` is defined here", path, definition.line if definition else None)
    lines = {one.name: one.line for one in outline.definitions}
    if near := closest(f"{definition.name}.{gap.name}" if definition else gap.name, lines):
        yield Evidence(f"the nearest name is `{near}`", path, lines[near])
    elif not definition and (near := module_near(f"{path.removesuffix('/__init__.py')}/{gap.name}", tree)):
        yield Evidence(f"the nearest name is `{near}`")
