"""The first-party functions whose result a call gives."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer.repo.roles import is_test
from reviewer.semantics.calls import rivals
from reviewer.semantics.calls.callees import BoundCall, Calls
from reviewer.semantics.calls.namesakes import Guesses
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.classes.overrides import own_name
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import FATES, Fate
from reviewer.tree import Tree

ONE_OF_SEVERAL = "something else may be called here"


def fated(paths: Sequence[str], tree: Tree) -> Iterator[tuple[str, CallSite, Fate]]:
    """The calls in some files, each with its path and what becomes of its result."""
    fates = tree.facts(FATES, paths)
    for path, sites in tree.facts(CALLS, paths).items():
        yield from ((path, site, fates[path][site.number]) for site in sites if path in fates)


def run_by(site: CallSite, path: str, program: Program, by_name: bool = True) -> list[BoundCall]:
    """The functions that a call runs itself. None that a library runs for it, and no constructor."""
    targets = program.tree.shared(Guesses if by_name else Calls).targets(site.term, path)
    reached = [one for one in targets if isinstance(one, Reached)]
    if any(one.through or one.definition.kind == "class" or own_name(one.callee) == "__init__" for one in reached):
        return []
    doubt = ONE_OF_SEVERAL if len(reached) < len(targets) else ""
    fitting = (one for one in reached if not one.binding.misfit)
    return [BoundCall(path, site, replace(one, doubt=one.doubt or doubt)) for one in fitting]


def is_replaced(call: BoundCall, program: Program) -> bool:
    """Whether a test's stand-in, or an installed package, is likely to run in the callee's place."""
    is_patched = not is_test(call.reached.callee.path) and rivals.is_patched(call, program)
    return is_patched or rivals.is_imported_by_a_guess(call, program)


def is_certain(call: BoundCall, program: Program) -> bool:
    """Whether nothing but an override can run in the callee's place."""
    doubts = (rivals.is_of_a_protocol, rivals.may_be_a_namesake, rivals.is_reassigned)
    if call.reached.doubt or rivals.rests_on_an_annotation(call):
        return False
    return not any(holds(call, program) for holds in doubts)
