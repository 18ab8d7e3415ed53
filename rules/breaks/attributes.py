"""The ways in which an object may come by an attribute that its own class does not define."""

import re
from collections.abc import Sequence

from reviewer import Change, Location, Tree, is_test
from reviewer.semantics.modules import Modules, Symbol
from reviewer.tools.stubs import KNOWN_CLASSES

from .classes import PLAIN_BASES, subclasses
from .wrappers import may_be_rewritten

_SETS_ANY_ATTRIBUTE = re.compile(
    r"setattr(__)?\(\s*(self|cls)\s*,\s*(?![\"'\s])|self\.__dict__|vars\(self\)"
    r"|def __getattr(ibute)?__"
    r"|\.(register_(buffer|parameter|module)|add_module)\(\s*(?!(name=)?[\"']|\s)"
)
_SETS_COMPUTED_NAMES = re.compile(r"""\bsetattr\(\s*(?!self\b|cls\b)\w+\s*,\s*(?![\"'\s])""")
_HANDS_ITSELF_OVER = re.compile(r"\b(?!super\b|type\b|isinstance\b|(get|has|set)attr\b|__init__\b)\w+\(\s*self\s*[,)]")
# What follows an attribute that is assigned, alone or in a tuple, which the one in `f(a.name, key=1)` is not.
_ASSIGNED = r"(?: *:[^=\n]+|[)\]]*(?:,[\w.,*()\[\] ]* )?) *=(?!=)"
_ABSTRACT = re.compile(r"Base|Abstract")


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


def may_define(owner: Symbol, name: str, tree: Tree) -> bool:
    """Whether a class itself defines an attribute, or sets some in ways that cannot be followed."""
    outline = tree.outline(owner.path)
    if not outline or not owner.definition or outline.get(f"{owner.definition.name}.{name}"):
        return True
    body = _code_of(owner, tree)
    by_string = rf"""(\b(self|cls),|(self|cls|super\(\))\.\w+\(|\bname=|__slots__[^)\]]*)\s*["']{name}["']"""
    by_statement = rf"\b(as |for [\w., ]*)self\.{name}\b(?!\.)|\.{name}{_ASSIGNED}"
    return bool(re.search(f"{by_string}|{by_statement}", body) or _SETS_ANY_ATTRIBUTE.search(body))


def may_be_filled_in(owner: Symbol, read: Location, tree: Tree) -> bool:
    """Whether a decorator, a helper or a user's subclass may add attributes, by names that no code spells out."""
    assert owner.definition
    modules = tree.shared(Modules)
    lineage = modules.lineage(owner)[0]
    # Ray's decorator is the one whose effect ty is told.
    if any(
        one.definition and "ray.remote" not in one.definition.decorators and may_be_rewritten(one, tree)
        for one in lineage
    ):
        return True
    constructors = (modules.member(one, name) for one in lineage for name in ("__init__", "__post_init__"))
    if any(one and _HANDS_ITSELF_OVER.search(_code_of(one, tree).partition("(")[2]) for one in constructors):
        return True
    is_abstract = _ABSTRACT.search(owner.definition.name) or "abc.ABC" in owner.definition.bases
    if is_abstract and not subclasses(owner, tree):
        return True
    is_inside = read.path == owner.path and owner.definition.line <= read.line <= owner.definition.end_line
    sources = filter(None, map(tree.source, {owner.path, read.path}))
    return not is_inside and any(_SETS_COMPUTED_NAMES.search(source.text) for source in sources)


def _code_of(symbol: Symbol, tree: Tree) -> str:
    source, definition = tree.source(symbol.path), symbol.definition
    return "\n".join(source.lines[definition.line - 1 : definition.end_line]) if source and definition else ""


def is_set_from_outside(name: str, paths: Sequence[str], tree: Tree) -> bool:
    """Whether code gives some object this attribute other than through `self`."""
    by_string = rf"""(setattr(__)?\([^()]*,|(register_\w+|add_module)\()\s*["']{name}["']"""
    # Each search starts with plain text, or is made in few files, or it would be slow.
    searches = {(f".{name}",): rf"\.{name}(?<!\bself\.{name}){_ASSIGNED}", (f'"{name}', f"'{name}"): by_string}
    return any(
        re.search(pattern, source.text)
        for words, pattern in searches.items()
        for source in filter(None, map(tree.source, tree.mentioning(words, paths)))
    )


def may_be_a_stand_in(owner: Symbol, name: str, path: str, is_removed: bool, tree: Tree) -> bool:
    """A test puts fakes and mocks where its subject has a real object."""
    if not is_test(path) or owner.path == path or owner.definition is None:
        return False
    outline = tree.outline(path)
    return not is_removed or not outline or any(one.name.endswith(f".{name}") for one in outline.definitions)


def is_incomplete(owner: Symbol, tree: Tree) -> bool:
    """A mixin or a protocol stands for classes that we may not see, and an empty class is there to be filled."""
    outline, definition = tree.outline(owner.path), owner.definition
    assert outline
    assert definition
    if not definition.bases and not any(one.name.startswith(f"{definition.name}.") for one in outline.definitions):
        return True
    return "mixin" in definition.name.lower() or any(base.endswith("Protocol") for base in definition.bases)
