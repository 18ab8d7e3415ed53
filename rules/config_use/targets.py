"""The places where a config names the function or class that one of its sections is handed to."""

import posixpath

from reviewer import Tree
from reviewer.semantics.modules import Modules, Symbol
from reviewer.syntax.yaml_nodes import Node

from ..recipes.places import Places

TARGET_KEYS = ("_target_", "_component_", "class_path")


def target_of(section: Node) -> Node | None:
    """The value that names a section's target."""
    named = (section.entries.get(key) for key in TARGET_KEYS)
    return next((node for node in named if node and node.kind == "string"), None)


def resolve(target: Node, tree: Tree) -> Symbol | None:
    """What `package.module.name` or `folder/file.py:name` means, if it is ours."""
    modules = tree.shared(Modules)
    file, colon, name = target.text.partition(".py:")
    if colon:
        found = tree.shared(Places).find(f"{file}.py", target.path)
        return modules.resolve(name, found[0]) if len(found) == 1 else None
    return modules.resolve(target.text, target.path) if modules.is_ours(target.text, target.path) else None


def may_have_changed(target: Node, tree: Tree) -> bool:
    """Whether the change edits a module on the way to a target, or a line of code that names it."""
    parts = target.text.replace(".py:", ".").replace("/", ".").split(".")
    changed = tree.shared(_changed_modules)
    return not changed.isdisjoint(parts) or not tree.edited_words(".py").isdisjoint(parts[-2:])


def _changed_modules(tree: Tree) -> set[str]:
    modules = (path.removesuffix(".py").removesuffix("/__init__") for path in tree.focus or () if path.endswith(".py"))
    return set(map(posixpath.basename, modules))
