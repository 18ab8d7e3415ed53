import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import libcst as cst

from reviewer import (
    Change,
    ChangeRule,
    Evidence,
    Finding,
    Location,
    PythonFile,
    Tree,
    dotted_name,
    is_test,
    string_value,
)
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.history import line_replacing
from reviewer.semantics.imports.injections import Injections
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.modules import Modules, Symbol
from reviewer.tools.stubs import KNOWN_CLASSES, MODULE_MEMBERS
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, innermost

from .attributes import (
    family_of,
    is_incomplete,
    is_set_from_outside,
    may_be_a_stand_in,
    may_be_filled_in,
    may_define,
    removal_of,
)
from .classes import ClassIndex
from .sites import new_diagnostics

_READ = re.compile(r"(Object of type|Class|Module|Type) `.*` has no (attribute|member) ")
_CLASS_IN_TYPE = re.compile(r"(?:type\[|\()?(Self@|[\w.]+)")
_ACTOR_CALL = re.compile(r"(?<![\w.])[\w.]+\.(\w+)\.remote\(")
_THROUGH_SELF = re.compile(r"(?<![\w.])self\.(?!_\w*\w__)(\w+)")
_INHERITED = {*MODULE_MEMBERS.split(), "_asdict", "_field_defaults", "_fields", "_make", "_replace", "count", "index"}
_ENUMS = ("enum.Enum", "enum.IntEnum", "enum.StrEnum", "enum.Flag", "enum.IntFlag", "str", "int")


class UndefinedAttribute(ReadsSites, ChangeRule):
    """Code reads an attribute that its class or module does not have.

    Either the name is misspelt, or the change removed the attribute and missed a reader. In that case the comment
    goes on the removal and lists the readers.

    Only this repository's classes and modules are checked, including those that derive from `torch.nn.Module` or
    `Dataset`, and Ray actors. Left alone: an attribute that a subclass has or that other code sets, classes that set
    attributes by computed names, mixins, a test's fakes, and reads under `hasattr` or a type-ignore comment.

    These are only suspected: a removed attribute that a third party's base class may also have; an attribute that a
    decorator, a helper or a user's subclass may add; and a call to an actor's method that no class defines. Only what
    a change brings is reported.
    """

    id = "undefined-attribute"
    question = "Does anything give this object the attribute at run time: a subclass, a third party's base, or setattr?"
    codes = (Code.NO_ATTRIBUTE,)
    ignore_codes = "attr|member"

    flags = [
        """
        from torch import nn

        class Router(nn.Module):
            def __init__(self, score_func):
                self.score_func = score_func

            def forward(self, logits):
                return self.score_function(logits)
        """
    ]
    allows = [
        """
        class Trainer:
            def run(self):
                return self.steps

        class Pretrainer(Trainer):
            steps = 1000
        """
    ]

    def check(self, change: Change) -> Iterator[Finding]:
        head, edited = change.head, change.base.focused(".py")
        nearby = [one for one in diagnostics(head, self.codes) if _may_be_new(one, change, edited)]
        ours = [one for one in nearby if _may_be_ours(one, head)]
        found = [*new_diagnostics(change, ours), *_unknown_to_their_class(change, edited)]
        for diagnostic, site in self.sites(head, {(one.path, one.row, one.column): one for one in found}.values()):
            if owner := _owner(diagnostic, site, change):
                yield from self._judge(owner, diagnostic.names[-1], site.location, change)
        certain = {(one.path, one.row) for one in found}
        yield from (one for one in self._actor_calls(change) if (one.location.path, one.location.line) not in certain)

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        name = diagnostic.names[-1]
        read = next((node for node in innermost(cst.Attribute, offset, file) if node.attr.value == name), None)
        if read is None or expects(read, ["AttributeError"], file) or _is_another_self(read, file):
            return None
        calls = file.find(cst.Call, file.enclosing(read, cst.FunctionDef))
        probes = (call for call in calls if file.name_of(call.func) in ("hasattr", "getattr") and len(call.args) > 1)
        if any(string_value(probe.args[1].value) == name for probe in probes):
            return None
        return Site(file.locate(read), file.name_of(read.value) or "")

    def _judge(self, owner: Symbol, name: str, location: Location, change: Change) -> Iterator[Finding]:
        head = change.head
        removal = removal_of(owner, name, change)
        if may_be_a_stand_in(owner, name, location.path, bool(removal), head):
            return
        if owner.definition is None:
            if head.shared(Modules).may_have(owner, name) or is_set_from_outside(name, head.paths(".py"), head):
                return
            is_doubtful = bool(head.shared(Injections).giver(name, owner.path, location.path))
        else:
            family, foreign = family_of(owner, head)
            if name.isupper():
                foreign = [base for base in foreign if base not in _ENUMS]
            setters = [location.path, owner.path] if removal else head.paths(".py")
            if any(may_define(one, name, head) for one in family) or is_set_from_outside(name, setters, head):
                return
            if not removal and (foreign or is_incomplete(owner, head)):
                return
            is_doubtful = bool(foreign) or (not removal and may_be_filled_in(owner, location, head))
        holder = owner.definition.name if owner.definition else owner.path
        top_level = holder.partition(".")[0] if owner.definition else name
        yield self.finding(
            location,
            f"`{holder}` {'no longer has' if removal else 'has no'} `{name}`, so reading it raises `AttributeError`.",
            suspected=is_doubtful or head.shared(Imports).may_mean_a_namesake(owner.path, top_level, location.path),
            evidence=_evidence(owner, name, head),
            cause=line_replacing(change, *removal) if removal and not change.adds(location) else None,
            group=f"{owner.path}:{holder}:{name}",
        )

    def _actor_calls(self, change: Change) -> Iterator[Finding]:
        """An actor's handle rarely has a known type, but some class must define the method that is called on it."""
        head = change.head
        for source in filter(None, map(head.source, head.mentioning([".remote("], head.focused(".py")))):
            for call in _ACTOR_CALL.finditer(source.text):
                name, line = call[1], source.line_at(call.start())
                location = Location(source.path, line, line, subject=name)
                if is_test(source.path) or not change.adds(location) or not re.fullmatch(r"_?[a-z]\w*", name):
                    continue
                outline = head.outline(source.path)
                is_code = re.search(r"""[#"'`]|>>>""", source.text[: call.start()].rpartition("\n")[2]) is None
                marks = [f"def {name}(", f"{name} =", f"{name}:"]
                if (
                    outline
                    and is_code
                    and call[0].partition(".")[0] not in outline.imports
                    and not head.mentioning(marks, head.paths(".py"))
                ):
                    yield self.finding(
                        location,
                        f"No class in this repository defines `{name}`, so this call raises `AttributeError`.",
                        suspected=True,
                        evidence=[Evidence(f"`{name}` is called on an actor here.", source.path, line)],
                    )


def _is_another_self(read: cst.Attribute, file: PythonFile) -> bool:
    """Whether `self` is no instance of the class around it, as in a function made to patch another class."""
    if dotted_name(read.value) != "self":
        return False
    for binding in file.scopes.lookup("self", read):
        method = file.enclosing(binding.node, (cst.FunctionDef, cst.Lambda))
        if not isinstance(method, cst.FunctionDef) or file.scopes.scope_of(method) is not file.enclosing(
            read, cst.ClassDef
        ):
            return True
        is_static = any(dotted_name(one.decorator) == "staticmethod" for one in method.decorators)
        if is_static or (isinstance(binding.node, cst.Param) and binding.node.annotation):
            return True
    return False


def _may_be_new(diagnostic: Diagnostic, change: Change, edited: Sequence[str]) -> bool:
    """In an untouched file, only if a changed file speaks of the attribute or the class."""
    words = re.findall(r"\w+", " ".join(diagnostic.names))
    return _READ.match(diagnostic.message) is not None and (
        diagnostic.path in change.by_path or bool(change.base.mentioning(words, edited))
    )


def _class_name(diagnostic: Diagnostic) -> str:
    written = _CLASS_IN_TYPE.match(diagnostic.names[0].removeprefix("None | "))
    is_compound = re.search(r" \| | -> ", re.sub(r"\[.*\]| \| None|None \| ", "", diagnostic.names[0]))
    return written[1].rpartition(".")[2] if written and not is_compound else ""


def _may_be_ours(diagnostic: Diagnostic, tree: Tree) -> bool:
    if diagnostic.message.startswith("Module"):
        return tree.shared(Modules).is_ours(diagnostic.names[0], diagnostic.path)
    name = _class_name(diagnostic)
    # These are also the names of torch's classes, and ty does not say which it means.
    is_ambiguous = any(known.endswith(f".{name}") for known in KNOWN_CLASSES)
    return name == "Self@" or (not is_ambiguous and name in tree.shared(ClassIndex).defining)


def _unknown_to_their_class(change: Change, edited: Sequence[str]) -> Iterator[Diagnostic]:
    """Reads through `self` of a name that the change first uses, or that it took from the class.

    ty is silent where it cannot see a base class, and in a branch that annotations rule out.
    """
    for source in filter(None, map(change.head.source, change.head.focused(".py"))):
        old_path = change.by_path[source.path].old_path
        before, after = change.base.outline(old_path) if old_path else None, change.head.outline(source.path)
        had, has = ({one.name for one in outline.definitions} if outline else set() for outline in (before, after))
        for read in _THROUGH_SELF.finditer(source.text) if after else ():
            name, row = read[1], source.line_at(read.start())
            classes = [one.name for one in after.around(row) if one.kind == "class"] if after else []
            if not classes or (member := f"{classes[-1]}.{name}") in has or name in _INHERITED:
                continue
            if member in had or not change.base.mentioning([read[0]], edited):
                column = read.start() - source.text.rfind("\n", 0, read.start())
                yield Diagnostic(Code.NO_ATTRIBUTE, f"Type `Self@` has no attribute `{name}`", source.path, row, column)


def _owner(diagnostic: Diagnostic, site: Site, change: Change) -> Symbol | None:
    """The class or module that ty means, which it gives by name alone."""
    head, path, name = change.head, diagnostic.path, _class_name(diagnostic)
    modules = head.shared(Modules)
    named = modules.resolve(site.name, path) if site.name else None
    if named and (named.definition is None or named.definition.kind == "class"):
        return named
    if diagnostic.message.startswith("Module"):
        return None
    if name == "Self@":
        outline = head.outline(path)
        around = [one for one in outline.around(site.location.line) if one.kind == "class"] if outline else []
        return Symbol(path, around[-1]) if around else None
    paths = head.shared(ClassIndex).defining[name]
    namesakes = [
        Symbol(file, one)
        for file in sorted(paths)
        if (len(paths) == 1 or file == path or head.in_focus(file)) and (outline := head.outline(file))
        for one in outline.definitions
        if one.kind == "class" and one.name.rpartition(".")[2] == name
    ]
    if len(paths) == len(namesakes) == 1:
        return namesakes[0]
    losers = (one for one in namesakes if removal_of(one, diagnostic.names[-1], change))
    imported = modules.resolve(outline.imports.get(name, name), path) if (outline := head.outline(path)) else None
    return imported if imported and imported.definition and imported.definition.kind == "class" else next(losers, None)


def _evidence(owner: Symbol, name: str, tree: Tree) -> Iterator[Evidence]:
    if owner.definition:
        text = f"Neither `{owner.definition.name}` nor any subclass defines `{name}`."
        yield Evidence(text, owner.path, owner.definition.line)
    else:
        yield Evidence(f"`{owner.path}` neither defines nor imports `{name}`.")
    outline = tree.outline(owner.path)
    holder = owner.definition.name if owner.definition else ""
    parts = ((*one.name.rpartition("."), one.line) for one in (outline.definitions if outline else ()))
    members = {member: line for prefix, _, member, line in parts if prefix == holder}
    for close in get_close_matches(name, members, 1, 0.75):
        yield Evidence(f"It has `{close}`.", owner.path, members[close])
