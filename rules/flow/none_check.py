from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Evidence, Finding, Severity, Tree

from ..calls.dependants import CrossFileRule, focus_and_dependants
from ..calls.references import CALL, Reference
from ..calls.resolver import Resolver, is_property
from .booleans import BOOLEANS, Boolean
from .none_tests import NONE_FACTS, NoneTest, NoneUse


class NoneCheck(CrossFileRule):
    """A test for None cannot do what it is there for.

    A bool is never None, so `if enabled is not None` is true when the feature is off as well. Bools are
    recognised in comparisons, `store_true` options, annotations, and the properties, methods and fields of
    classes in any file. And a value that is used on the side of a test where it is None raises there: the test is
    the wrong way round, or has `or` for `and`.

    It is only suspected where an annotation alone says `bool` for a parameter, and where the branch only passes
    the None on.

    Left alone: `Optional[bool]` and a default of None, a declared bool that the branch goes on to use or replace,
    assertions, a value that is set again before its use, and tests.
    """

    id = "none-check"
    severity = Severity.WARNING
    question = "Can the value be None at the test, and is it still None where it is used?"
    facts = [NONE_FACTS, BOOLEANS]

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

    def findings(self, tree: Tree) -> Iterator[Finding]:
        for path, found in tree.facts(NONE_FACTS, tree.shared(focus_and_dependants)).items():
            yield from (self._used_as_none(use, path) for use in found.uses)
            for test in found.tests:
                where, proof = (path, test.proof) if test.proof else _elsewhere(test.reference, path, tree)
                if proof and not (proof.declared and test.defensive):
                    yield self._never_none(test, path, where, proof)

    def _never_none(self, test: NoneTest, path: str, where: str, proof: Boolean) -> Finding:
        return self.finding(
            replace(test.location, path=path),
            f"This test is always {'true' if test.negated else 'false'}, because {test.value} is a bool and never "
            "None. Test the value itself.",
            suspected=proof.declared and test.proof is not None,
            evidence=[Evidence(f"it is {'declared as' if proof.declared else 'always'} a bool", where, proof.line)],
        )

    def _used_as_none(self, use: NoneUse, path: str) -> Finding:
        outcome = "so this raises" if use.raises else "so a real value is never passed on"
        return self.finding(
            replace(use.location, path=path),
            f"{use.value} is always None here, {outcome}. The test may be the wrong way round.",
            suspected=not use.raises,
            evidence=[Evidence(f"this test lets only a None {use.value} through", path, use.test_line)],
        )


def _elsewhere(reference: Reference | None, path: str, tree: Tree) -> tuple[str, Boolean | None]:
    """The file that defines what a reference reads or calls, and its proof that this gives a bool."""
    if reference is None:
        return path, None
    called = reference.steps[-1:] == (CALL,)
    symbol = tree.shared(Resolver).definition(
        Reference(reference.root, reference.steps[: -1 if called else None]), path
    )
    if symbol is None or (definition := symbol.definition) is None:
        return path, None
    if called != (definition.kind == "function" and not is_property(definition)):
        return path, None
    return symbol.path, tree.facts(BOOLEANS, [symbol.path]).get(symbol.path, {}).get(definition.name)
