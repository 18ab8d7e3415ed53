"""A file's comparisons with None, and the uses of a value that is None, or may be."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer import Evidence, Fact, Location, PythonFile, dotted_name, keyword_argument, string_value
from reviewer.semantics.flow.claims import claims_about, compared_with_none
from reviewer.semantics.flow.exits import frame_of, leaves
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.flow.nones import needed_parameters, none_test_after, unguarded_uses
from reviewer.semantics.flow.places import Place, place_of, uses_of
from reviewer.semantics.flow.sequence import calls_that_end_blocks
from reviewer.semantics.flow.uses import error_if_none
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term


class NoneTest(Struct, frozen=True, array_like=True):
    """`value is None`, or with `negated` its opposite. `switch` is the line of a `store_true` option of that name.

    It is `defensive` when the branch goes on to use or replace the value, as code does that expects a None.
    """

    location: Location
    value: str
    term: Term
    negated: bool
    defensive: bool
    switch: int


class NoneUse(Struct, frozen=True, array_like=True):
    """A use of a value that the test on `test_line` has shown to be None. With no `error` it hands the None on."""

    location: Location
    value: str
    test_line: int
    error: str


class UnguardedUse(Struct, frozen=True, array_like=True):
    """A use that raises on the None that `proof` shows to be possible, provided that all the `callees` return."""

    location: Location
    value: str
    error: str
    proof: Evidence
    callees: list[Term]


class NoneFacts(Struct, frozen=True):
    """All three kinds, for one file."""

    tests: list[NoneTest]
    uses: list[NoneUse]
    unguarded: list[UnguardedUse]


def none_facts(file: PythonFile) -> NoneFacts:
    """Extract them."""
    tests, tested = [], dict[tuple[cst.CSTNode, Place], None]()
    for comparison in file.find(cst.Comparison):
        if (compared := compared_with_none(comparison)) is None:
            continue
        tested[frame_of(comparison, file), place_of(compared[0])] = None
        if not isinstance(_decision(comparison, file), cst.Assert):
            tests.append(_test(comparison, compared[0], not compared[1], file))
    uses = [use for frame, place in tested if place for use in _uses(place, frame, file)]
    return NoneFacts(
        tests, uses, [one for function in file.find(cst.FunctionDef) for one in _unguarded(function, file)]
    )


def _unguarded(function: cst.FunctionDef, file: PythonFile) -> Iterator[UnguardedUse]:
    for use, error, sign, kind in unguarded_uses(function, file):
        value = quoted(use, file)
        proof = file.evidence(
            sign, f"this test allows for a None {value}" if kind == "test" else "it is set to None here"
        )
        callees = [term_of(call.func, file) for call in calls_that_end_blocks(sign, use, file)]
        yield UnguardedUse(file.locate(use), value, error, proof, callees)
    has_default = any(dotted_name(one.default) == "None" for one in file.find(cst.Param, function.params))
    for param, name, error in needed_parameters(function, file) if has_default else ():
        if dotted_name(param.default) == "None" and (test := none_test_after(name, function, file)):
            proof = file.evidence(test, "None is its default, and the test for that comes only here")
            yield UnguardedUse(file.locate(name), quoted(name, file), error, proof, [])


def _decision(comparison: cst.CSTNode, file: PythonFile) -> cst.CSTNode:
    """The `if` or conditional expression that a comparison decides, or else the whole test."""
    test = comparison
    while isinstance(outer := file.parent(test), cst.BooleanOperation | cst.UnaryOperation):
        test = outer
    return outer if outer and getattr(outer, "test", None) is test else test


def _test(comparison: cst.Comparison, value: cst.BaseExpression, negated: bool, file: PythonFile) -> NoneTest:
    decision, term = _decision(comparison, file), term_of(value, file)
    mentions = file.tokens(decision).count(file.tokens(value)[-1])
    defensive = mentions > 1 or (isinstance(decision, cst.If) and not negated and leaves(decision.body, file))
    switch = file.shared(_switches).get(term.text, 0) if term.kind == "attribute" else 0
    return NoneTest(file.locate(comparison), quoted(value, file), term, negated, defensive, switch)


def _switches(file: PythonFile) -> dict[str, int]:
    """The command-line options that argparse stores as True or False."""
    found = {}
    for call in file.find(cst.Call) if "store_" in file.text else ():
        action, destination = keyword_argument(call, "action"), keyword_argument(call, "dest")
        if action and string_value(action.value) in ("store_true", "store_false"):
            flags = [flag for arg in call.args if (flag := string_value(arg.value)) and flag.startswith("--")]
            name = string_value(destination.value) if destination else next(iter(flags), None)
            default = keyword_argument(call, "default")
            if name and (default is None or dotted_name(default.value) in ("True", "False")):
                found[name.lstrip("-").replace("-", "_")] = file.line(call)
    return found


def _uses(place: Place, frame: cst.CSTNode, file: PythonFile) -> Iterator[NoneUse]:
    """The first after each test: the rest are never reached."""
    blamed = set()
    for use in uses_of(place, frame, file):
        error = error_if_none(use, file)
        branch = None if error else _branch_that_only_hands_on(use, file)
        for claim in claims_about(use, file) if error or branch else ():
            is_to_blame = error or _decision(claim.test, file) is branch
            if claim.holds and not claim.classes and is_to_blame and claim.test not in blamed:
                blamed.add(claim.test)
                if not expects(use, [error], file):
                    yield NoneUse(file.locate(use), quoted(use, file), file.line(claim.test), error)


def _branch_that_only_hands_on(use: cst.BaseExpression, file: PythonFile) -> cst.If | None:
    """`if x is None: options["x"] = x`, where the test can only be the wrong way round."""
    match branch := file.enclosing(use, cst.If):
        case cst.If(orelse=None, body=cst.IndentedBlock(body=[cst.SimpleStatementLine(body=[only])])):
            match only:
                case cst.Assign(value=value) | cst.Expr(value=cst.Call(args=[cst.Arg(value=value)])) if value is use:
                    return branch
    return None


NONE_FACTS: Fact[NoneFacts] = Fact(none_facts, NoneFacts)
