import re
from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import Evidence, Fact, Finding, Location, PythonFile, Severity, is_test, string_value
from reviewer.rule import ProgramRule
from reviewer.semantics.classes.members import Members
from reviewer.semantics.flow.names import is_target, quoted
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Instance, Module, Unknown, present
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words

_PRIVATE = re.compile(r"_[^_]\w*")


class _Write(Struct, frozen=True):
    """The location's subject is the attribute's name."""

    location: Location
    receiver: Term
    written: str


def _writes_to_others(file: PythonFile) -> list[_Write]:
    """Each place that sets a private attribute which no class of the file has."""
    places: list[tuple[cst.CSTNode, cst.BaseExpression, str]] = [
        (node, node.value, node.attr.value)
        for node in file.find(cst.Attribute)
        if _PRIVATE.fullmatch(node.attr.value) and is_target(node, file)
    ]
    for call in file.find(cst.Call) if file.mentions("setattr") else ():
        sets = len(call.args) == 3 and file.name_of(call.func) == "setattr"
        if sets and _PRIVATE.fullmatch(name := string_value(call.args[1].value) or ""):
            places.append((call, call.args[0].value, name))
    own = {name for _, owner, name in places if term_of(owner, file).kind in ("self", "cls")}
    own.update(name for scope in file.find(cst.ClassDef) for name in file.scopes.bound_in(scope))
    return [
        _Write(replace(file.locate(node), subject=name), term_of(owner, file), quoted(owner, file))
        for node, owner, name in places
        # A function that is written to be patched into a class also calls its object `self`.
        if name not in own and file.code(owner) != "self"
    ]


_WRITES: Fact[list[_Write]] = Fact(_writes_to_others, list[_Write])


class PrivateAttributeWrite(ProgramRule):
    """Code sets a private attribute that belongs to another module of the project.

    The owner is free to rename the attribute or to keep it in step with others, and this line will then go on
    running and do nothing, or harm. Give the owner a parameter or a method for it.

    The owner is the object's class or module or, where that is not known, a class with that attribute which this file
    names. Left alone: marks that code puts on objects of other libraries, attributes that the same file defines, and
    tests.
    """

    id = "private-attribute-write"
    severity = Severity.NOTE
    question = "Is the object an instance of the class that owns this attribute, and could that class offer a way in?"
    facts = (SUMMARY, _WRITES)
    checks_tests = False

    flags = [
        {
            "loader.py": """
                class Loader:
                    def __init__(self):
                        self._position = 0
                """,
            "resume.py": """
                from loader import Loader

                def resume(loader: Loader, step):
                    loader._position = step
                """,
        }
    ]
    allows = [
        """
        def mark(parameter):
            parameter._is_shared = True
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, writes in program.tree.facts(_WRITES, paths).items():
            for write in writes:
                name = write.location.subject
                owners = (one for one in _owners(write, path, program) if one.path != path and not is_test(one.path))
                if owner := next(owners, None):
                    yield self.finding(
                        replace(write.location, path=path),
                        f"This breaks in silence if the owner of {write.written} changes its private `{name}`. "
                        "Give the owner a parameter or a method that sets it.",
                        evidence=[_proof(name, owner, program)],
                        group=path,
                    )


def _owners(write: _Write, path: str, program: Program) -> Iterator[Symbol]:
    name, members = write.location.subject, program.tree.shared(Members)
    for value in present(program.values(write.receiver, path)):
        if isinstance(value, Module) and name in program.bodies.summary(value.path).variables:
            yield Symbol(value.path)
        elif isinstance(value, Class | Instance):
            yield from (one for one in members.defining(name) if one in members.family(value))
        elif isinstance(value, Unknown | Foreign):
            named = program.tree.shared(Words).of(path)
            yield from (one for one in members.defining(name) if one.definition and one.definition.name in named)


def _proof(name: str, owner: Symbol, program: Program) -> Evidence:
    if body := program.bodies.of_class(owner):
        holder = owner.definition.name if owner.definition else ""
        return Evidence(f"`{name}` belongs to `{holder}`", owner.path, body.members[name][0].line)
    variable = program.modules.member(owner, name)
    line = variable.definition.line if variable and variable.definition and variable.path == owner.path else 1
    return Evidence(f"`{name}` belongs to `{module_name(owner.path)}`", owner.path, line)
