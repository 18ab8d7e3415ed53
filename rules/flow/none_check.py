from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Evidence, Finding, Severity, Tree
from reviewer.facts.fact import OUTLINE
from reviewer.semantics.modules import Symbol

from ..calls.dependants import CrossFileRule, focus_and_dependants
from ..calls.references import CALL, OF_SEVERAL_TYPES, Reference
from ..calls.resolver import Resolver, is_property
from ..calls.vocabulary import vocabulary
from .booleans import BOOLEANS, Boolean
from .none_tests import NONE_FACTS, NoneTest, NoneUse


class NoneCheck(CrossFileRule):
    """A test for None cannot do what it is there for.

    A bool is never None, so `if enabled is not None` is true when the feature is off as well. Bools are
    recognised in comparisons, `store_true` options, annotations, and the properties, methods and fields of
    classes in any file. And a value that is used on the side of a test where it is None raises there: the test is
    the wrong way round, or has `or` for `and`.

    It is only suspected where only a parameter's annotation or default says that it is a bool, and where the
    branch only passes the None on.

    Left alone: `Optional[bool]` and a default of None, a declared bool that the branch goes on to use or replace,
    assertions, a value that is set again before its use, and tests.
    """

    id = "none-check"
    severity = Severity.WARNING
    question = "Can the value be None at the test, and is it still None where it is used?"
    facts = [NONE_FACTS, BOOLEANS, OF_SEVERAL_TYPES]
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

    def findings(self, tree: Tree) -> Iterator[Finding]:
        for path, found in tree.facts(NONE_FACTS, tree.shared(focus_and_dependants)).items():
            yield from (self._used_as_none(use, path) for use in found.uses)
            for test in found.tests:
                where, proof = (path, test.proof) if test.proof else _elsewhere(test, path, tree)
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


def _elsewhere(test: NoneTest, path: str, tree: Tree) -> tuple[str, Boolean | None]:
    """The file that defines what a test reads or calls, and its proof that this gives a bool."""
    root, steps = test.reference or ("", ())
    called = steps[-1:] == (CALL,)
    symbol = tree.shared(Resolver).definition(Reference(root, steps[:-1] if called else steps), path)
    if symbol is None and test.flag and not test.defensive:
        return _by_name(test.flag, tree)
    return _proof(symbol, called, tree) if symbol else (path, None)


def _by_name(flag: str, tree: Tree) -> tuple[str, Boolean | None]:
    """For an object of unknown type: whether every class of the project that has this attribute computes a bool."""
    paths = [path for path, words in tree.shared(vocabulary).items() if flag in words]
    proofs = [
        _proof(Symbol(path, definition), False, tree)
        for path, outline in tree.facts(OUTLINE, paths).items()
        for definition in outline.definitions
        if definition.name.endswith(f".{flag}")
    ]
    return proofs[0] if proofs and all(proof and not proof.declared for _, proof in proofs) else ("", None)


def _proof(symbol: Symbol, called: bool, tree: Tree) -> tuple[str, Boolean | None]:
    path, definition = symbol
    if definition is None or called != (definition.kind == "function" and not is_property(definition)):
        return path, None
    return path, tree.facts(BOOLEANS, [path]).get(path, {}).get(definition.name)
