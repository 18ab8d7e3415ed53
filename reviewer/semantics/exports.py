"""What the rest of a tree needs of a module's names, which a linter that reads one file cannot see."""

import posixpath
import re
import sys
from collections.abc import Collection, Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.repo.paths import is_within
from reviewer.repo.roles import is_test
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.modules import Modules, Symbol
from reviewer.semantics.words import Words
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements, string_value
from reviewer.syntax.python.scopes import imported_module
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_ANY_NAME = "*"
_IMPORTING_BY_NAME = ("importlib.import_module", "__import__", "pytest.importorskip")
_LISTING_MEMBERS = ("getattr", "vars", "inspect.getmembers")
_NAMING_OBJECTS = (*YAML_SUFFIXES, ".toml", ".json", ".cfg", ".ini", ".gin", ".sh")


class _Reads(Struct, frozen=True):
    """`members` holds each owner's full name with a name that is read from it. `unbound` may come from `starred`."""

    members: frozenset[tuple[str, str]]
    starred: tuple[str, ...]
    unbound: frozenset[str]


def why_needed(name: str, path: str, tree: Tree) -> str | None:
    """Why a module must keep one of its top-level names, though its own code may never read it."""
    name, outline = name.partition(".")[0], tree.outline(path)
    if outline is None or not (name in outline.imports or outline.get(name)):
        return None
    if is_test(path) and _is_for_pytest(name, path, tree):
        return f"pytest may find `{name}` there"
    reader = next(_readers(name, path, tree, {path}), None)
    return reader and f"`{reader}` reads `{name}` from this module"


def acts_when_imported(name: str, going: Collection[str], path: str, tree: Tree) -> bool:
    """Whether only imports that are `going` make a file load one of our modules that registers or patches something."""
    imports = outline.imports if (outline := tree.outline(path)) else {}
    resolve = tree.shared(Modules).resolve
    if (target := resolve(imports.get(name, name), path)) is None or not target.path.endswith(".py"):
        return False
    staying = (resolve(full, path) for bound, full in imports.items() if bound not in going)
    if any(other and other.path == target.path for other in staying):
        return False
    # A package is often imported for what its modules do.
    gathered = tree.outline(target.path) if target.path.endswith("__init__.py") else None
    inner = (resolve(full, target.path) for full in gathered.imports.values()) if gathered else ()
    return any(
        tree.readable_facts(_ACTS, {one.path for one in (target, *inner) if one and one.path in tree.snapshot}).values()
    )


def _is_for_pytest(name: str, path: str, tree: Tree) -> bool:
    """It collects imported tests and hooks by their names, and fixtures by their mark or as parameters."""
    outline, symbol = tree.outline(path), tree.shared(Modules).resolve_written(name, path)
    marks = symbol.definition.decorators if symbol and symbol.definition else ()
    parameters = {one.name for definition in outline.definitions for one in definition.parameters} if outline else ()
    is_collected = name.startswith(("test_", "Test", "pytest_")) and symbol is not None
    return is_collected or name in parameters or any(mark.endswith("fixture") for mark in marks)


def _readers(name: str, path: str, tree: Tree, seen: set[str]) -> Iterator[str]:
    stem = module_name(path)
    words, modules = tree.shared(Words), tree.shared(Modules)
    candidates = set(words.files_with(stem))
    if path.endswith("__init__.py"):
        candidates |= {other for other in words.files_with(name) if is_within(other, posixpath.dirname(path))}

    def is_it(owner: str, reader: str) -> bool:
        """A name that we cannot follow counts if it ends as the module's does."""
        if owner.startswith(".") or owner.rpartition(".")[2] == stem:
            found = modules.resolve(owner, reader)
            return found == Symbol(path) if found else owner.rpartition(".")[2] == stem
        return False

    # A file that does not spell the name can reach it only with one of these.
    likely = tree.mentioning([name, "import *", "__dict__", "getmembers", "getattr(", "vars("], candidates - seen)
    for reader, reads in tree.readable_facts(_READS, sorted(likely)).items():
        if any(member in (name, _ANY_NAME) and is_it(owner, reader) for owner, member in reads.members):
            yield reader
        elif any(is_it(owner, reader) for owner in reads.starred):
            yield from [reader] if name in reads.unbound else _readers(name, reader, tree, seen | {reader})
    dotted = re.compile(rf"(?<![\w/-]){re.escape(stem)}[.:]{re.escape(name)}\b")
    configs = filter(None, map(tree.source, tree.paths(*_NAMING_OBJECTS)))
    yield from (config.path for config in configs if stem in config.text and dotted.search(config.text))


def _reads(file: PythonFile) -> _Reads:
    members = {(owner, name) for full in _dotted_names(file) for owner, name in _steps(full)}
    for attribute in file.find(cst.Attribute):
        if owner := _named_by(attribute.value, file):
            members.add((owner, _ANY_NAME if attribute.attr.value == "__dict__" else attribute.attr.value))
    for call in file.find(cst.Call):
        # Such as `getattr(module, "name")` and `patch.object(module, "name")`.
        if call.args and (owner := _named_by(call.args[0].value, file)):
            if name := next((string_value(argument.value) for argument in call.args[1:2]), None):
                members.add((owner, name))
            elif file.name_of(call.func) in _LISTING_MEMBERS:
                members.add((owner, _ANY_NAME))
    starred = tuple(imported_module(one) for one in file.find(cst.ImportFrom) if isinstance(one.names, cst.ImportStar))
    names = file.find(cst.Name) if starred else ()
    unbound = frozenset(name.value for name in names if not file.scopes.lookup(name.value, name))
    return _Reads(frozenset(members), starred, unbound)


def _dotted_names(file: PythonFile) -> Iterator[str]:
    """What is imported by name, and the strings that spell an object's path."""
    for statement in file.find(cst.ImportFrom):
        module = imported_module(statement)
        for alias in () if isinstance(statement.names, cst.ImportStar) else statement.names:
            yield f"{module}{'.' * bool(statement.module)}{dotted_name(alias.name)}"
    for string in file.find(cst.SimpleString):
        full = (string_value(string) or "").replace(":", ".")
        if all(map(str.isidentifier, full.split("."))):
            yield full


def _steps(full: str) -> Iterator[tuple[str, str]]:
    """`.a.b` reads `a` from `.`, and `b` from `.a`."""
    parts = full.lstrip(".").split(".")
    dots = full[: len(full) - len(full.lstrip("."))]
    yield from ((dots + ".".join(parts[:index]), part) for index, part in enumerate(parts) if index or dots)


def _named_by(node: cst.BaseExpression | None, file: PythonFile) -> str | None:
    """The full name of what may be a module, or else how it is written."""
    if isinstance(node, cst.Name) and len(bindings := file.scopes.lookup(node.value, node)) == 1:
        node = bindings[0].value if isinstance(bindings[0].value, cst.Call) else node
    if isinstance(node, cst.Call):
        return string_value(node.args[0].value) if node.args and file.name_of(node.func) in _IMPORTING_BY_NAME else None
    return file.name_of(node) or dotted_name(node)


def _acts(file: PythonFile) -> bool:
    """Whether a module's own statements call something, store into another object, or apply a library's decorator."""
    for statement in statements(file.module):
        match statement:
            case cst.Expr(value=cst.Call()):
                return True
            case cst.Assign(targets=[cst.AssignTarget(target=cst.Attribute() | cst.Subscript()), *_]):
                return True
            case cst.FunctionDef(decorators=decorators) | cst.ClassDef(decorators=decorators):
                applied = (
                    one.decorator.func if isinstance(one.decorator, cst.Call) else one.decorator for one in decorators
                )
                if any((file.name_of(one) or "").partition(".")[0] not in sys.stdlib_module_names for one in applied):
                    return True
    return False


_READS: Fact[_Reads] = Fact(_reads, _Reads)
_ACTS: Fact[bool] = Fact(_acts, bool)
