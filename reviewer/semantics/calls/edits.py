"""The files, left alone by a change, in which it can upset an override or a stand-in."""

from collections.abc import Hashable, Iterator

from reviewer.repo.roles import is_test
from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.namesakes import Guesses, is_specific
from reviewer.semantics.classes.overrides import own_name
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.words import Words
from reviewer.tree import Change, Tree


def files_in_reach(head: Tree) -> set[str]:
    """Those that an edited call may run, and those below an edited base. Get them with `change.head.shared`."""
    assert head.change
    program, words, found = head.shared(Program), head.shared(Words), set[str]()
    for call in _calls_written(head.change):
        name, receiver = own_name(call.reached.callee), call.reached.receiver
        if is_specific(name) and not is_test(call.path):
            found.update(filter(is_test, words.files_with(name)))
        if receiver:
            found.add(receiver.symbol.path)
        if receiver and not receiver.exact:
            defining = words.files_defining(name) - found
            found |= defining and defining & {one.path for one in subclasses(receiver.symbol, program)}
    return found | {one.path for base in _classes_altered(head.change) for one in subclasses(base, program)}


def _calls_written(change: Change) -> Iterator[BoundCall]:
    calls = change.head.shared(Guesses)
    for path in filter(change.by_path.__contains__, change.head.focused(".py")):
        for site in calls.sites(path):
            if change.by_path[path].first_edit(site.term.line, site.end_line):
                yield from (BoundCall(path, site, one) for one in calls.reached(site.term, path))


def _classes_altered(change: Change) -> Iterator[Symbol]:
    """Those in which a method came, went, or is called in another way."""
    for path in change.head.focused(".py"):
        if path in change.base.snapshot and (outline := change.head.outline(path)):
            altered = _signatures(path, change.base) ^ _signatures(path, change.head)
            owners = (outline.get(name.rpartition(".")[0]) for name, _ in altered)
            yield from {Symbol(path, one) for one in owners if one and one.kind == "class"}


def _signatures(path: str, tree: Tree) -> set[tuple[str, Hashable]]:
    outline = tree.outline(path)
    functions = (one for one in (outline.definitions if outline else ()) if one.kind == "function")
    return {(one.name, (one.parameters, one.decorators)) for one in functions}
