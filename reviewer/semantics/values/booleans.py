"""What is always True or False, and so never None."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewer.facts.fact import OUTLINE
from reviewer.semantics.classes.hierarchy import Member
from reviewer.semantics.libraries.decorators import PROPERTIES
from reviewer.semantics.libraries.operands import GIVE_A_BOOL, METHODS_THAT_GIVE_A_BOOL
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Unknown, Value, Written, present
from reviewer.semantics.values.terms import Term, attribute
from reviewer.semantics.words import Words

_COMPARISONS = {"<", "<=", ">", ">=", "==", "!=", "is", "is not", "in", "not in", "not"}
_CONSTANTS = (Term("constant", "True"), Term("constant", "False"))
_SET_FIRST_BY = ("", "__init__")
_DEEPEST = 6


class Boolean(NamedTuple):
    """That a value is a bool. If it is only `declared` to be one, other code can still give it None.

    `source` is the function or member that gives it.
    """

    declared: bool = False
    source: tuple[str, int] | None = None


def boolean(term: Term, path: str, program: Program, depth: int = 0) -> Boolean | None:
    """The proof that an expression is a bool."""
    if term.kind == "parameter" and program.bodies.declaration(term, path)[1] in _CONSTANTS:
        annotation = program.bodies.declaration(term, path)[0]
        if annotation.kind == "unknown":
            return Boolean(declared=True)
    values = program.values(term, path)
    functions = _run_by(term, path, program)
    source = next(((at, one.line) for at, one in functions if one), None)
    if functions and values == present(values) and all(_promises_a_bool(one, program) for one in functions):
        return Boolean(source=source)
    if depth > _DEEPEST or not (proof := _all_of(_of_value(value, program, depth) for value in values)):
        return None
    if functions:
        return proof._replace(source=source)
    # A lone constant is a default, for other code to replace.
    is_default = len(values) == 1 and isinstance(values[0], Written) and values[0].term in _CONSTANTS
    proof = proof._replace(declared=proof.declared or (is_default and term.kind in ("attribute", "import")))
    return _as_a_member(term, path, proof, program) if term.kind == "attribute" else proof


def boolean_by_name(name: str, program: Program) -> Boolean | None:
    """For an object of unknown class: the proof that each class with this attribute computes a bool, one in a `def`."""
    words = program.tree.shared(Words)
    if not words.files_defining(name):
        return None
    proof = _all_of(
        boolean(attribute(Term("self", one.name.rpartition(".")[0]), name), path, program)
        for path in sorted(words.files_with(name))
        for outline in program.tree.readable_facts(OUTLINE, [path]).values()
        for one in outline.definitions
        if one.name.endswith(f".{name}")
    )
    return proof if proof and not proof.declared else None


def _run_by(term: Term, path: str, program: Program) -> list[Symbol]:
    """The functions that a call runs, or the properties that a read does, if it can do nothing else."""
    if term.kind == "call":
        found = [one.symbol if isinstance(one, Function) else None for one in program.values(term.parts[0], path)]
    else:
        firsts = ((member.owner.path, member.writes[0].value) for member in _members(term, path, program))
        named = (
            program.bodies.symbol(at, one.text, one.line) if one.kind == "definition" else None for at, one in firsts
        )
        found = [one if one and one.definition and PROPERTIES & {*one.definition.decorators} else None for one in named]
    return list(filter(None, found)) if all(found) else []


def _promises_a_bool(function: Symbol, program: Program) -> bool:
    body = program.bodies.of_function(function)
    return body is not None and not body.is_async and body.annotation == Term("builtin", "bool")


def _all_of(proofs: Iterable[Boolean | None]) -> Boolean | None:
    found = []
    for proof in proofs:
        if proof is None:
            return None
        found.append(proof)
    return Boolean(any(one.declared for one in found), found[0].source) if found else None


def _of_value(value: Value, program: Program, depth: int) -> Boolean | None:
    match value:
        case Written(term=Term(kind="operation", text="and", parts=parts)):
            return _all_of(boolean(part, value.path, program, depth + 1) for part in parts)
        case Written(term=term):
            is_test = term.kind == "operation" and _COMPARISONS.issuperset(term.text.split(","))
            return Boolean() if is_test or term in _CONSTANTS else None
        case Foreign() if value.name.removesuffix("()") in GIVE_A_BOOL and value.name.endswith("()"):
            return Boolean(value.declared)
        case Foreign(origin=Written(term=term)) | Unknown(origin=Written(term=term)) if term.kind == "call":
            callee = term.parts[0]
            return Boolean() if callee.kind == "attribute" and callee.text in METHODS_THAT_GIVE_A_BOOL else None
    return None


def _as_a_member(term: Term, path: str, proof: Boolean, program: Program) -> Boolean | None:
    writes = [(member.owner.path, one) for member in _members(term, path, program) for one in member.writes]
    if not writes:
        return proof
    # What no constructor sets has its first value from elsewhere, such as a library's base.
    if not any(one.method.rpartition(".")[2] in _SET_FIRST_BY for _, one in writes):
        return None
    is_field = any(not one.method and one.value.kind != "definition" for _, one in writes)
    return Boolean(proof.declared or is_field, (writes[0][0], writes[0][1].line))


def _members(term: Term, path: str, program: Program) -> Iterator[Member]:
    owners = program.values(term.parts[0], path) if term.kind == "attribute" else ()
    classes = (one.symbol for one in owners if isinstance(one, Class | Instance))
    return (member for owner in classes for member in program.classes.members(owner, term.text))
