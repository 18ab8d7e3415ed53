import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Finding, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.configs.composer import Composer
from reviewer.semantics.modules import Gap, Modules, Symbol
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Node

from ..breaks.wrappers import may_be_rewritten
from ..recipes.causes import line_that_broke
from ..recipes.places import Places
from ..recipes.stale import is_placeholder
from ..recipes.stale_names import explain
from .code_words import CodeWords
from .targets import TARGET_KEYS, may_have_changed

_NAMES_CODE = re.compile(r"(\w+_)?(target|fn|func|function|cls|class|fqn|factory)")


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

    flags = [{"run.yaml": "model:\n  _target_: lab.nets.Mlp", "lab/__init__.py": "", "lab/nets.py": "class MLP: ..."}]
    allows = [
        {
            "run.yaml": "model:\n  _target_: lab.MLP",
            "lab/__init__.py": "from .nets import MLP",
            "lab/nets.py": "class MLP: ...",
        },
        {"run.yaml": "optimizer:\n  _target_: torch.optim.AdamW"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        if tree.focus is not None and not any(path.endswith((".py", *YAML_SUFFIXES)) for path in tree.focus):
            return
        for path, file in tree.shared(Composer).files.items():
            if file.unreadable and tree.in_focus(path) and tree.mentioning(TARGET_KEYS, [path]):
                tree.skip(path, file.unreadable)
            for document in file.yaml.documents:
                for keys, node in document.walk():
                    names_code = node.kind == "string" and "." in node.text and keys and not node.borrowed
                    if names_code and (keys[-1] in TARGET_KEYS or _NAMES_CODE.fullmatch(keys[-1])):
                        yield from self._check(tree, keys, node.placed(path))

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=line_that_broke(finding, finding.location.subject, change))

    def _check(self, tree: Tree, keys: tuple[str, ...], target: Node) -> Iterator[Finding]:
        if not (tree.in_focus(target.path) or may_have_changed(target, tree)):
            return
        gap = _gap(target, tree)
        if not gap or is_placeholder(gap.name) or _may_be_set_elsewhere(gap, tree):
            return
        if keys[-1] in TARGET_KEYS or target.text.count(".") > 1:
            blocks = keys[-1] in TARGET_KEYS and not is_test(target.path) and not _may_be_supplied(target, gap, tree)
            yield self.finding(
                Location(target.path, target.line, target.line, ".".join(keys), gap.name),
                f"A run with this config fails on `{target.text}`: `{gap.prefix}` has no `{gap.name}`.",
                severity=Severity.ERROR if blocks else Severity.WARNING,
                evidence=explain(gap, tree),
            )


def _may_be_supplied(target: Node, gap: Gap, tree: Tree) -> bool:
    # Which package of that name is meant depends on the script that loads the config.
    if tree.shared(Modules).resolve(target.text, target.path):
        return True
    if gap.owner.definition:
        return any(may_be_rewritten(owner, tree) for owner in tree.shared(Modules).lineage(gap.owner)[0])
    return gap.name.isidentifier() and tree.shared(Modules).may_have(gap.owner, gap.name)


def _may_be_set_elsewhere(gap: Gap, tree: Tree) -> bool:
    """Whether code outside the module's or the class's own body may give it the name."""
    words = tree.shared(CodeWords)
    owner = gap.prefix.rpartition(".")[2]
    return words.says(gap.name, r"(?<!self)\.WORD\s*=[^=]") or words.says(owner, r"setattr\(\s*[\w.]*\bWORD\s*,")


def _is_namesake(gap: Gap, tree: Tree) -> bool:
    """Whether the name means a library that a subpackage is named like, or the class that its module is named for."""
    modules, inner = tree.shared(Modules), gap.prefix.split(".")[1:]
    if not inner:
        # With `src/__init__.py`, the folder `src/datasets` is imported as `src.datasets`.
        root = posixpath.dirname(gap.owner.path.removesuffix("/__init__.py"))
        return f"{root}/__init__.py" in tree.snapshot
    own_class = modules.member(gap.owner, inner[-1])
    if gap.owner.definition or not (own_class and own_class.definition and own_class.definition.kind == "class"):
        return False
    return bool(modules.member(own_class, gap.name)) or modules.may_have(own_class, gap.name)


def _gap(target: Node, tree: Tree) -> Gap | None:
    modules, places = tree.shared(Modules), tree.shared(Places)
    written, colon, name = target.text.partition(".py:")
    if not colon:
        gap = modules.gap(target.text, target.path)
        return gap if gap and not _is_namesake(gap, tree) else None
    written += ".py"
    if found := places.find(written, target.path):
        is_absent = (
            name.isidentifier() and not modules.resolve(name, found[0]) and not modules.may_have(Symbol(found[0]), name)
        )
        return Gap(Symbol(found[0]), written, name) if is_absent and len(found) == 1 else None
    path = places.anchored(written, target.path)
    folder, _, file = (path or "").rpartition("/")
    return Gap(Symbol(folder), folder, file) if path and not places.is_untracked(path) else None
