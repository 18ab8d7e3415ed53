"""Functions that can end with no result, and the calls that reach those which never have one."""

from collections.abc import Iterator
from functools import cache, cached_property

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.namesakes import is_specific
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.flow.cases import tests_failed
from reviewer.semantics.flow.exits import is_placeholder, is_stub, open_ends, own_exits
from reviewer.semantics.flow.expected import is_type_ignored
from reviewer.semantics.libraries.declarations import FIELD_VALIDATORS, MODEL_VALIDATORS
from reviewer.semantics.libraries.decorators import KEEP_THE_FUNCTION
from reviewer.semantics.libraries.operands import ADMIT_NONE, RESULT_IS_NOT_NEEDED
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.exits import may_not_return
from reviewer.semantics.values.kinds import Foreign, Function, Instance, Partial, Unknown, is_none, present
from reviewer.semantics.values.reading import annotation_of
from reviewer.semantics.values.summary import SUMMARY, fallen_off
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name
from reviewer.tree import Tree


class End(Struct, frozen=True, array_like=True):
    """A statement after which a function falls off its end. `result` has no value if that cannot happen after all."""

    line: int
    result: Term
    may_cover_every_case: bool
    is_in_a_handler: bool

    def is_doubtful(self, path: str, program: Program) -> bool:
        """Whether it may be that no real input gets past."""
        is_a_call = self.result.kind == "after"
        return may_not_return(self.result.parts[0], path, program.evaluator) if is_a_call else self.may_cover_every_case


class Ending(Struct, frozen=True):
    """A function with a return type and open ends. It `has_a_result` if it has a `return` with a value too."""

    location: Location
    promised: str
    annotation: Term
    has_a_result: bool
    ends: list[End]


class Validator(Struct, frozen=True):
    """A validator that can end with no result, where its library takes that result for the `checked` thing."""

    location: Location
    checked: str
    ends: list[End]


class Endings(Struct, frozen=True):
    """`procedures` are the lines of the functions that do something, and have no `return` with a value."""

    open: list[Ending]
    procedures: set[int]
    validators: list[Validator]


def endings_in(file: PythonFile) -> Endings:
    """Extract a file's endings."""
    found = Endings([], set(), [])
    for function in file.find(cst.FunctionDef):
        exits = own_exits(function, file)
        if cst.Yield in map(type, exits) or is_stub(function) or is_placeholder(function, file):
            continue
        if not (has_a_result := any(one.value for one in exits)):
            found.procedures.add(file.line(function))
        found.validators.extend(_open_validator(function, has_a_result, file))
        if (
            function.returns
            and _owes_a_result(function, function.returns, file)
            and (ends := open_ends(function, file))
        ):
            location, promised = file.locate(function, through=function.returns), file.code(function.returns.annotation)
            if not is_type_ignored(location.line, location.end_line, "return|body", file):
                annotation = annotation_of(function.returns, file)
                described = [_end(one, file) for one in ends]
                found.open.append(Ending(location, " ".join(promised.split()), annotation, has_a_result, described))
    return found


ENDINGS: Fact[Endings] = Fact(endings_in, Endings)


def _end(statement: cst.CSTNode, file: PythonFile) -> End:
    is_in_a_handler = isinstance(file.enclosing(statement, (cst.ExceptHandler, cst.FunctionDef)), cst.ExceptHandler)
    return End(file.line(statement), fallen_off(statement, file), _may_cover(statement, file), is_in_a_handler)


def _open_validator(function: cst.FunctionDef, has_a_result: bool, file: PythonFile) -> Iterator[Validator]:
    """One with a return type is judged by that. A field's may well mean None for some values."""
    if function.returns and dotted_name(function.returns.annotation) != "None":
        return
    callees = (one.func if isinstance(one := each.decorator, cst.Call) else one for each in function.decorators)
    for module, _, name in ((file.name_of(one) or "").rpartition(".") for one in callees):
        is_owed = name in MODEL_VALIDATORS or (name in FIELD_VALIDATORS and not has_a_result)
        if is_owed and module.partition(".")[0] == "pydantic" and (ends := open_ends(function, file)):
            checked = "model" if name in MODEL_VALIDATORS else "field"
            yield Validator(file.locate(function.name), checked, [_end(one, file) for one in ends])


def _owes_a_result(function: cst.FunctionDef, returns: cst.Annotation, file: PythonFile) -> bool:
    is_accessor = any(
        (dotted_name(one.decorator) or "").endswith((".setter", ".deleter")) for one in function.decorators
    )
    return (
        dotted_name(returns.annotation) != "None"
        and function.name.value not in RESULT_IS_NOT_NEEDED
        and not is_accessor
    )


def _may_cover(end: cst.CSTNode, file: PythonFile) -> bool:
    if isinstance(end, cst.If):
        return len(tests_failed(end, file)) > 1
    return isinstance(end, cst.For | cst.While | cst.Match | cst.Assert | cst.With | cst.Break)


def refuses_none(annotation: Term, path: str, program: Program) -> bool:
    """Whether an annotation surely does not allow None."""
    if canonical(annotation.text) == "typing.Self":
        return True
    allowed = program.allowed(annotation, path)
    names = (one.name.removesuffix("()") for one in allowed if isinstance(one, Foreign))
    # A library's name in capitals is an alias, which may stand for anything.
    if any(name in ADMIT_NONE or name.rpartition(".")[2].isupper() for name in names):
        return False
    return bool(allowed) and not any(is_none(one) or isinstance(one, Unknown) for one in allowed)


class Procedures:
    """The functions that give None on every path, with no return type to say otherwise. Get them with `tree.shared`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._includes = cache(self._is_procedure)

    def behind(self, call: Term, path: str) -> Symbol | None:
        """The procedure that a call runs, if it can run nothing that has a result."""
        # Anything else, such as Ray's `remote`, has a result of its own.
        if not any(isinstance(one, Function | Instance | Partial) for one in self._program.values(call.parts[0], path)):
            return None
        targets = self._tree.shared(Calls).targets(call, path)
        reached = [one for one in targets if isinstance(one, Reached) and not one.through]
        if not reached or len(reached) < len(targets) or not all(self._includes(one.callee) for one in reached):
            return None
        return None if any(map(self._may_be_overridden, reached)) else reached[0].callee

    def named_by(self, call: Term, path: str) -> Symbol | None:
        """For a callee that cannot be followed: the only function of its name, if the change took its result."""
        callee = call.parts[0]
        symbol = self._emptied.get(callee.name) if callee.kind in ("attribute", "import") else None
        if symbol is None or not is_specific(callee.name):
            return None
        values = present(self._program.values(callee, path))
        is_lost = all(isinstance(one, Unknown) or (isinstance(one, Foreign) and self._hides(one)) for one in values)
        return symbol if is_lost and self._is_the_only_one(callee.name) else None

    def lost_its_result(self, symbol: Symbol) -> bool:
        """Whether this is the head of a change, before which a procedure could give a value."""
        change = self._tree.change
        diff = change.by_path.get(symbol.path) if change and change.head is self._tree else None
        if not (change and diff and diff.old_path and symbol.definition):
            return False
        base = change.base.shared(Program)
        bodies = base.bodies.summary(diff.old_path).functions.get(symbol.definition.name, ())
        return any(present(base.values(term, diff.old_path)) for body in bodies for term in body.returns)

    @cached_property
    def _emptied(self) -> dict[str, Symbol]:
        edited = (
            path for path in sorted(self._tree.focus or ()) if path.endswith(".py") and path in self._tree.snapshot
        )
        bodies = self._program.bodies
        symbols = (
            (name.rpartition(".")[2], bodies.symbol(path, name, body.line))
            for path in edited
            for name, named in bodies.summary(path).functions.items()
            for body in named
        )
        return {name: one for name, one in symbols if one and self._includes(one) and self.lost_its_result(one)}

    def _is_procedure(self, symbol: Symbol) -> bool:
        path, definition = symbol
        body, endings = self._program.bodies.of_function(symbol), self._tree.readable_facts(ENDINGS, [path]).get(path)
        if not (definition and body and endings and body.line in endings.procedures):
            return False
        if definition.name.endswith((".__init__", ".__post_init__")) or refuses_none(
            body.annotation, path, self._program
        ):
            return False
        is_plain = KEEP_THE_FUNCTION.issuperset(map(canonical, definition.decorators))
        return is_plain and any(self._program.values(term, path) for term in body.returns)

    def _may_be_overridden(self, reached: Reached) -> bool:
        if reached.receiver is None or reached.receiver.exact:
            return False
        name, program = reached.definition.name.rpartition(".")[2], self._program
        firsts = (
            next(program.classes.members(one, name), None) for one in subclasses(reached.receiver.symbol, program)
        )
        return any(one and one != next(program.classes.members(reached.receiver.symbol, name), None) for one in firsts)

    def _hides(self, value: Foreign) -> bool:
        """A library's call can give back an object of ours, and an import that leads nowhere can be ours."""
        return "()" in value.name or not self._program.modules.is_foreign(value.name.partition(".")[0])

    def _is_the_only_one(self, name: str) -> bool:
        holding = sorted(self._tree.shared(Words).files_defining(name))
        summaries = self._tree.readable_facts(SUMMARY, holding).values()
        return [other.rpartition(".")[2] for one in summaries for other in one.functions].count(name) == 1
