"""The ways in which an object may come by an attribute that its own class does not define."""

import re
from collections.abc import Sequence

from reviewer import Change, Tree, is_test
from reviewer.modules import Modules, Symbol
from reviewer.tools.stubs import KNOWN_CLASSES

from .classes import PLAIN_BASES, subclasses

_SETS_ANY_ATTRIBUTE = re.compile(
    r"setattr(__)?\(\s*(self|cls)\s*,\s*(?![\"'\s])|self\.__dict__|vars\(self\)"
    r"|def __getattr(ibute)?__|metaclass=(?!(abc\.)?ABC)"
    r"|\.(register_(buffer|parameter|module)|add_module)\(\s*(?![\"'\s])"
)


def removal_of(owner: Symbol, name: str, change: Change) -> tuple[str, int] | None:
    """The path and line at base of the attribute that a class or module had."""
    old_path = next((old for old, new in change.renames.items() if new == owner.path), owner.path)
    outline = change.base.outline(old_path)
    before = outline.get(owner.definition.name) if outline and owner.definition else None
    if not outline or (owner.definition and not before):
        return None
    member = change.base.shared(Modules).member(Symbol(old_path, before), name)
    return (member.path, member.definition.line) if member and member.definition else None


def family_of(owner: Symbol, tree: Tree) -> tuple[list[Symbol], list[str]]:
    """Every class that an instance may draw on, and the third parties' bases whose attributes are unknown."""
    lineages = [tree.shared(Modules).lineage(one) for one in (owner, *subclasses(owner, tree))]
    known = (*PLAIN_BASES, *KNOWN_CLASSES)
    family = dict.fromkeys(one for classes, _ in lineages for one in classes)
    return list(family), [name for _, foreign in lineages for name in foreign if name not in known]


def may_have(owner: Symbol, name: str, tree: Tree) -> bool:
    """Whether a class itself defines an attribute, or sets some in ways that cannot be followed."""
    outline, source = tree.outline(owner.path), tree.source(owner.path)
    if not outline or not source or not owner.definition:
        return True
    body = "\n".join(source.lines[owner.definition.line - 1 : owner.definition.end_line])
    by_name = re.search(
        rf"""(\(|self,|__slots__.*)\s*["']{name}["']|\b(as|for) self\.{name}\b|\.{name}\b[\w., ]*=[^=]""", body
    )
    return bool(outline.get(f"{owner.definition.name}.{name}") or by_name or _SETS_ANY_ATTRIBUTE.search(body))


def is_set_from_outside(name: str, paths: Sequence[str], tree: Tree) -> bool:
    """Whether code gives some object this attribute other than through `self`."""
    setting = re.compile(
        rf"""(?<!\bself)\.{name}\s*(:[^=\n]+)?=(?!=)|(setattr\([^()]*,|(register_\w+|add_module)\()\s*["']{name}["']"""
    )
    sources = filter(None, map(tree.source, tree.mentioning([name], paths)))
    return any(setting.search(source.text) for source in sources)


def may_be_a_stand_in(owner: Symbol, name: str, path: str, is_removed: bool, tree: Tree) -> bool:
    """A test puts fakes and mocks where its subject has a real object."""
    if not is_test(path) or owner.path == path or owner.definition is None:
        return False
    outline = tree.outline(path)
    return not is_removed or not outline or any(one.name.endswith(f".{name}") for one in outline.definitions)


def is_incomplete(owner: Symbol) -> bool:
    """A mixin or a protocol stands for classes that we may not see."""
    assert owner.definition
    return "mixin" in owner.definition.name.lower() or any(base.endswith("Protocol") for base in owner.definition.bases)
