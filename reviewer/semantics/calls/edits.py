"""The names through which a change can upset an override or a stand-in, in a file that it left alone."""

from reviewer.repo.roles import is_test
from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.namesakes import Guesses, is_specific
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.words import Words
from reviewer.tree import Tree


def calls_written(head: Tree) -> list[BoundCall]:
    """The calls of first-party code that a change wrote or edited. Get them with `change.head.shared`."""
    calls, diffs = head.shared(Guesses), head.change.by_path if head.change else {}
    return [
        BoundCall(path, site, reached)
        for path in head.focused(".py")
        if (diff := diffs.get(path))
        for site in calls.sites(path)
        if diff.adds(site.term.line, site.end_line) or diff.first_edit(site.term.line, site.end_line)
        for reached in calls.reached(site.term, path)
    ]


def files_in_reach(head: Tree) -> set[str]:
    """The files whose overrides or stand-ins a change may have upset. Get them with `change.head.shared`."""
    names = {call.site.term.parts[0].name for call in head.shared(calls_written) if not is_test(call.path)}
    tests = {
        path for name in filter(is_specific, names) for path in head.shared(Words).files_with(name) if is_test(path)
    }
    return _classes_in_reach(head) | tests


def _classes_in_reach(head: Tree) -> set[str]:
    """The files of the classes that such a call may run, and of those whose bases' methods have changed."""
    assert head.change
    program, found = head.shared(Program), set[Symbol]()
    for call in head.shared(calls_written):
        if receiver := call.reached.receiver:
            found |= {receiver.symbol, *([] if receiver.exact else subclasses(receiver.symbol, program))}
    for path in head.focused(".py"):
        outlines = (side.outline(path) if path in side.snapshot else None for side in (head.change.base, head))
        before, after = (
            {(one.name, one.parameters, one.decorators) for one in each.definitions} if each else set()
            for each in outlines
        )
        outline = head.outline(path)
        for name in {name.rpartition(".")[0] for name, _, _ in before ^ after} if before and outline else ():
            if outline and (owner := outline.get(name)) and owner.kind == "class":
                found.update(subclasses(Symbol(path, owner), program))
    return {one.path for one in found}
