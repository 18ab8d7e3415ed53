"""What the code as a whole does with a name that may be a setting's. Comments, docstrings and tests do not count."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_letters
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.core import limits
from reviewer.facts.fact import Fact
from reviewer.repo.roles import is_test
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.glances import SETTING_CALLS, may_assign
from reviewer.semantics.vocabulary import is_typo_of, one_edit_from
from reviewer.semantics.words import WordIndex
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, keyword_argument, string_value
from reviewer.tree import PYTHON, Tree

Role = Literal["named", "declared", "attribute", "keyed", "quoted", "set", "assigned", "taken"]

_ROLE_OF_A_CALL: dict[str, tuple[Role, ...]] = {
    **dict.fromkeys(("get", "getattr", "hasattr", "select"), ("keyed",)),
    **dict.fromkeys(SETTING_CALLS, ("set", "assigned")),
    **dict.fromkeys(("pop", "delattr"), ("keyed", "taken")),
}
_MOST_FILES_READ = 25
_LONGEST_NAME = 80
_WORD = re.compile(r"\w+")


class Mentions(Struct, frozen=True):
    """A file's names by role, and the line of each flag that it adds to a parser, by the name that code reads.

    Every name is "named". A field or parameter is "declared", a literal key that is looked up "keyed", and one that
    is removed or passed over "taken". What is "assigned" is "set" on something that exists, other than `self`.
    """

    roles: dict[Role, set[str]]
    flags: dict[str, int]


class CodeNames:
    """Get one with `tree.shared(CodeNames)`. `words` are all those of the code's text."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.words = WordIndex(tree, [path for path in tree.paths(*PYTHON) if not is_test(path)])
        self.files = self.words.paths
        self.files_with = cache(self._files_with)
        self.in_file = lru_cache(limits.FILES_IN_MIND)(self._in_file)
        self.sets_in = cache(self._sets_in)
        self.meant_by = cache(self._meant_by)

    def has(self, name: str, *roles: Role) -> bool:
        """Whether a name stands in any of some roles. One that very many files hold is taken to."""
        return self.is_common(name) or self.home_of(name, *roles) is not None

    def is_common(self, name: str) -> bool:
        """Whether too many files hold a name for all to be read."""
        return len(self.words.files_with(name)) > _MOST_FILES_READ

    def home_of(self, name: str, *roles: Role) -> str | None:
        """A file in which a name has one of some roles."""
        paths = self.files_with(name)[:_MOST_FILES_READ]
        return next((path for path in paths for role in roles if name in self.in_file(path).roles.get(role, ())), None)

    def _sets_in(self, keys: tuple[str, ...]) -> bool:
        """Whether code assigns to a key of this name, in a file that also names its section."""
        return any(self.files_assigning(keys))

    def files_assigning(self, keys: tuple[str, ...]) -> Iterator[str]:
        """Those that assign to a key's name, and also name its section."""
        holding = sorted(self.words.files_with_all(keys[-2:]))
        paths = may_assign(keys[-1], holding, self._tree)
        return (path for path in paths if keys[-1] in self.in_file(path).roles.get("assigned", ()))

    def is_a_field(self, name: str) -> bool:
        """Whether any class declares a field of this name."""
        outlines = filter(None, map(self._tree.outline, self.files_with(name)))
        return any(
            one.kind == "variable" and one.name.endswith(f".{name}") for own in outlines for one in own.definitions
        )

    def is_a_flag(self, name: str) -> bool:
        """Whether any parser has an option that is read by this name."""
        holding = self.words.files_with_all(filter(None, (*name.split("_"), "add_argument")))
        holding |= self.words.files_with_all((name, "add_argument"))
        return any(name in self.in_file(path).flags for path in sorted(holding))

    def _files_with(self, word: str) -> list[str]:
        return sorted(self.words.files_with(word))

    def _in_file(self, path: str) -> Mentions:
        present = [path] if path in self._tree.snapshot else []
        return self._tree.readable_facts(MENTIONS, present).get(path, Mentions({}, {}))

    def _meant_by(self, name: str) -> str | None:
        """The setting that the code knows, for which a name that it does not know is a typo."""
        near = sorted(one for one in self.words.among(respellings(name)) if is_typo_of(name, one))
        if not near or self.has(name, "named"):
            return None
        return next((one for one in near if self.home_of(one, "declared", "attribute", "quoted")), None)


def respellings(word: str) -> set[str]:
    """All that is one letter, or one swap of two, from a word."""
    return one_edit_from(word, f"{ascii_letters}_") if len(word) <= _LONGEST_NAME else set()


def mentions_in(file: PythonFile) -> Mentions:
    """Extract a file's mentions."""
    roles: dict[Role, set[str]] = {"named": set()}
    for node in file.find(cst.Name):
        roles["named"].add(node.value)
        for role in _roles_of_name(node, file):
            roles.setdefault(role, set()).add(node.value)
    for string in file.find((cst.SimpleString, cst.FormattedStringText)):
        text = string.raw_value if isinstance(string, cst.SimpleString) else getattr(string, "value", "")
        if len(text.split()) == 1 and type(file.parent(string)) is not cst.Expr:
            words = _WORD.findall(text)
            roles["named"].update(words, _WORD.findall(text.lstrip("-").replace("-", "_")))
            roles.setdefault("quoted", set()).update(words)
            for role in _roles_of_string(string, file):
                roles.setdefault(role, set()).update(words[-1:])
    return Mentions(roles, dict(filter(None, (_flag(call, file) for call in file.find(cst.Call)))))


def _roles_of_name(node: cst.Name, file: PythonFile) -> tuple[Role, ...]:
    parent = file.parent(node)
    if type(parent) is cst.Attribute and parent.attr is node:
        return _use_of(parent, file) or ("attribute",)
    if type(parent) is cst.Param and parent.name is node:
        return ("declared",)
    return ("declared",) if type(parent) is cst.AnnAssign and parent.target is node else ()


def _roles_of_string(node: cst.CSTNode, file: PythonFile) -> tuple[Role, ...]:
    parent = file.parent(node)
    holder = file.parent(parent) if parent else None
    if type(parent) is cst.Index and holder and (subscript := file.parent(holder)):
        return _use_of(subscript, file) or ("keyed",)
    if type(parent) is cst.DictElement and parent.key is node:
        return ("set",)
    if type(holder) is cst.Call:
        name = holder.func.attr.value if type(holder.func) is cst.Attribute else dotted_name(holder.func) or ""
        is_a_method = type(holder.func) is cst.Attribute and name in ("get", "pop", "setdefault")
        is_the_key = len(holder.args) > (not is_a_method) and holder.args[not is_a_method] is parent
        return _ROLE_OF_A_CALL.get(name, ()) if is_the_key else ()
    test = file.parent(holder) if type(parent) is cst.Element and holder else parent
    is_passed_over = type(test) is cst.ComparisonTarget and type(test.operator) in (cst.NotEqual, cst.NotIn)
    return ("taken",) if is_passed_over else ()


def _use_of(target: cst.CSTNode, file: PythonFile) -> tuple[Role, ...]:
    parent = file.parent(target)
    if type(parent) is cst.Del:
        return ("taken",)
    holder = file.parent(parent) if type(parent) is cst.Element else None
    is_unpacked = holder is not None and type(file.parent(holder)) is cst.AssignTarget
    if not (is_unpacked or getattr(parent, "target", None) is target):
        return ()
    return ("set",) if dotted_name(getattr(target, "value", None)) == "self" else ("set", "assigned")


def _flag(call: cst.Call, file: PythonFile) -> tuple[str, int] | None:
    if type(call.func) is not cst.Attribute or call.func.attr.value != "add_argument":
        return None
    names = [name for one in call.args if not one.keyword and (name := _text(one.value, file))]
    first = next((name for name in names if name.startswith("--")), names[0] if names else "")
    dest = keyword_argument(call, "dest")
    name = string_value(dest.value) if dest else first.lstrip("-").replace("-", "_")
    return (name, file.line(call.args[0])) if name else None


def _text(node: cst.BaseExpression, file: PythonFile) -> str | None:
    """A string that is written out here, or in the one assignment that reaches a variable."""
    bindings = reaching(node, file) if isinstance(node, cst.Name) else []
    return string_value(bindings[0].value if len(bindings) == 1 else node)


MENTIONS: Fact[Mentions] = Fact(mentions_in, Mentions)
