from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec.structs import replace

from reviewer import Evidence, Finding, Severity, keyword_argument
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.none_arguments import NEEDS, NoneArgument, none_arguments
from reviewer.semantics.calls.none_fields import NoneField, none_fields
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.expected import expects, is_unreachable
from reviewer.semantics.program import Program
from reviewer.semantics.values.booleans import Boolean, boolean, boolean_by_name
from reviewer.semantics.values.kinds import Foreign, Unknown, present
from reviewer.semantics.values.summary import SUMMARY

from .none_tests import NONE_FACTS, NoneTest, NoneUse, UnguardedUse


class NoneCheck(ProgramRule):
    """A value is used where it can be None, or a test for None cannot do what it is there for.

    A value that is used on the side of a test where it is None raises there, which is an error: the test is the
    wrong way round, or has `or` for `and`. And a bool is never None, so `if enabled is not None` is true when the
    feature is off as well. Bools are recognised in comparisons, `store_true` options, annotations, and the
    properties, methods and fields of classes in any file.

    A call that passes None or leaves a default of None is an error too, if every path through the function uses that
    parameter with no test. It is a warning where a function allows for None, by a test or by assigning it, and goes
    on to use the value whichever way that went. An `Optional` annotation alone is not enough, unless a pydantic field
    that is None by default is passed untested to a model that refuses None.

    It is only suspected where only a parameter's annotation or default says that it is a bool, and where the
    branch only passes the None on.

    Left alone: `Optional[bool]` and a default of None, a declared bool that the branch goes on to use or replace,
    assertions, a value that an assignment or a call may set before its use, and tests.
    """

    id = "none-check"
    needs_a_run = True
    raises_errors = True
    question = "Can the value be None at the test, and is it still None where it is used?"
    facts = [NONE_FACTS, NEEDS, CALLS, SUMMARY]
    checks_tests = False

    flags = [
        """
        class Layout:
            @property
            def pipelined(self):
                return self.stages > 1

        def build(layout: Layout):
            if layout.pipelined is not None:
                split_stages()
        """,
        """
        def to_device(mask, device):
            if mask is None:
                mask = mask.to(device)
            return mask
        """,
    ]
    allows = [
        """
        def build(use_cache: bool | None = None):
            if use_cache is None:
                use_cache = default_cache()
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, found in program.tree.facts(NONE_FACTS, paths).items():
            yield from (self._used_as_none(use, path) for use in found.uses)
            for use in found.unguarded:
                if not any(program.never_returns(callee, path) for callee in use.callees):
                    yield self._unguarded(use, path)
            for argument in none_arguments(path, program):
                yield from self._given_none(argument, program)
            for field in none_fields(path, program):
                yield from self._refused(field, path, program)
            for test in found.tests:
                proof = boolean(test.term, path, program) or _of_an_unknown_object(test, path, program)
                if proof and not (proof.declared and test.defensive):
                    yield self._never_none(test, path, proof)

    def _never_none(self, test: NoneTest, path: str, proof: Boolean) -> Finding:
        where = proof.source or (path, test.location.line)
        return self.finding(
            replace(test.location, path=path),
            f"This test is always {'true' if test.negated else 'false'}, because {test.value} is a bool and never "
            "None. Test the value itself.",
            suspected=proof.declared and proof.source is None,
            evidence=[Evidence(f"it is {'declared as' if proof.declared else 'always'} a bool", *where)],
        )

    def _unguarded(self, use: UnguardedUse, path: str) -> Finding:
        return self.finding(
            replace(use.location, path=path),
            f"{use.value} can be None here, and this line then raises `{use.error}`.",
            evidence=[replace(use.proof, path=path)],
        )

    def _given_none(self, argument: NoneArgument, program: Program) -> Iterator[Finding]:
        (path, site, reached), need = argument.call, argument.need
        if (file := program.tree.python(path)) is None:
            return
        call = site.node_in(file)
        if not (expects(call, [need.error, "Exception", "BaseException"], file) or is_unreachable(call, file)):
            how = "leaves out" if argument.is_default else "passes None for"
            yield self.finding(
                replace(file.locate(call), subject=f"{reached.name}({need.parameter}=None)"),
                f"This call {how} `{need.parameter}`, so `{reached.name}` raises `{need.error}`.",
                severity=Severity.ERROR,
                evidence=[
                    Evidence(f"`{need.parameter}` is used here with no test for None", reached.callee.path, need.line),
                    *[reached.evidence("None is its default")] * argument.is_default,
                ],
                group=f"{reached.callee.path}:{reached.name}:{need.parameter}",
            )

    def _refused(self, field: NoneField, path: str, program: Program) -> Iterator[Finding]:
        (site, source, target), file = field, program.tree.python(path)
        if file is None or (argument := keyword_argument(call := site.node_in(file), target.keyword)) is None:
            return
        # Any other use of the field in the function may test it or fill it in.
        uses = (one for one in file.find(cst.Attribute, frame_of(call, file)) if one.attr.value == source.name)
        if all(file.contains(call, one) for one in uses) and not expects(call, ["ValidationError"], file):
            yield self.finding(
                file.locate(argument),
                f"This raises `ValidationError` when `{source.name}` is left at its default of None.",
                evidence=[
                    Evidence(f"`{target.name}` does not take None", target.owner.path, target.line),
                    Evidence("None is its default", source.owner.path, source.line),
                ],
            )

    def _used_as_none(self, use: NoneUse, path: str) -> Finding:
        outcome = f"so this raises `{use.error}`" if use.error else "so a real value is never passed on"
        return self.finding(
            replace(use.location, path=path),
            f"{use.value} is always None here, {outcome}. The test may be the wrong way round.",
            severity=Severity.ERROR if use.error else None,
            suspected=not use.error,
            evidence=[Evidence(f"this test lets only a None {use.value} through", path, use.test_line)],
        )


def _of_an_unknown_object(test: NoneTest, path: str, program: Program) -> Boolean | None:
    """An attribute is a bool if it is one of this file's switches, or if all its namesakes are."""
    if test.term.kind != "attribute" or (test.defensive and not test.switch):
        return None
    owner = test.term.parts[0]
    values = present(program.values(owner, path))
    is_unknown = all(isinstance(one, Unknown) for one in values)
    is_parsed = any(isinstance(one, Foreign) and one.name.startswith("argparse.") for one in values)
    if test.switch and (is_parsed or (is_unknown and owner.kind in ("parameter", "variable"))):
        return Boolean(source=(path, test.switch))
    return boolean_by_name(test.term.text, program) if is_unknown and not test.defensive else None
