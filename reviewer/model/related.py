"""The code outside a change that a reader of it would look up: callers, callees, overrides and settings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from reviewer.configs.linked.documents import Documents
from reviewer.model.deadline import Deadline
from reviewer.model.excerpts import spans_of
from reviewer.model.hunks import meaningful
from reviewer.model.statements import STATEMENTS, holding, statements_of, widened
from reviewer.model.workspace import numbered
from reviewer.repo.diff import FileDiff
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Unknown
from reviewer.semantics.words import Words, words_in
from reviewer.tree import Change, Tree

_CHARACTERS = 14_000
_MOST_SUBJECTS = 30
_MOST_OF_A_KIND = 4
# A name that more files hold says little, and they would all be parsed.
_MOST_FILES = 40
_DEFINITION_LINES = 25
_LONGEST_STATEMENT = 30


class Passage(NamedTuple):
    """Some lines at head, and why they are shown. `line` is the one that matters."""

    why: str
    path: str
    line: int
    lines: Sequence[int]

    def text(self, tree: Tree) -> str:
        """The heading and the numbered lines."""
        source = tree.source(self.path)
        shown = (row for line in self.lines if source for row in numbered(source, range(line, line + 1)))
        return "\n".join([f"{self.path}: {self.why}", *shown])


def related_to(paths: Iterable[str], change: Change, deadline: Deadline) -> str:
    """What bears on the changes to these files. Each definition and setting gets one passage before any gets two."""
    deadline.check()
    tree = change.head
    diffs = [meaningful(change.by_path[path], change) for path in paths if path in change.by_path]
    shown: defaultdict[str, set[int]] = defaultdict(set)
    for diff in diffs:
        shown[diff.path or ""].update(chain.from_iterable(spans_of(diff, change)))
    diffs = [diff for diff in diffs if not is_test(diff.path or "")]
    functions = list(islice((one for diff in diffs for one in _changed_functions(diff, tree)), _MOST_SUBJECTS))
    kinds: list[Iterator[Passage]] = [callers_of(function, tree) for function in functions]
    kinds += [_overrides(function, tree) for function in functions]
    for diff in diffs[:_MOST_SUBJECTS]:
        kinds += [_callees(diff, tree), _settings(diff, tree)] if _is_python(diff) else [_readers(diff, tree)]

    def unseen(kind: Iterator[Passage]) -> Iterator[Passage]:
        deadline.check()
        yield from (one for one in kind if one.line not in shown[one.path])

    texts, room = [], _CHARACTERS
    for passage in filter(None, chain.from_iterable(islice(zip_longest(*map(unseen, kinds)), _MOST_OF_A_KIND))):
        if passage.line not in shown[passage.path] and len(text := passage.text(tree)) <= room:
            shown[passage.path].add(passage.line)
            texts.append(text)
            room -= len(text)
        if room < _CHARACTERS // 50:
            break
    return "\n\n".join(texts)


def callers_of(function: Symbol, tree: Tree) -> Iterator[Passage]:
    """The calls that reach a function, tests last, and then those of its name on objects that we cannot follow."""
    assert function.definition
    title = function.definition.name.removesuffix(".__init__")
    *owners, name = title.split(".")
    calls, words = tree.shared(Calls), tree.shared(Words)
    paths = words.files_with(owners[-1] if owners and name in ("forward", "__call__") else name)
    if len(paths) > _MOST_FILES:
        return
    for call in sorted(calls.reaching(function), key=lambda call: is_test(call.path)):
        yield statement_at(f"calls `{title}`", call.path, call.site.term.line, tree)
    for path in sorted(paths) if owners else ():
        for site in (site for site in calls.sites(path) if site.term.parts[0].name == name and not is_test(path)):
            if all(isinstance(target, Unknown) for target in calls.targets(site.term, path)):
                yield statement_at(f"may call `{title}`", path, site.term.line, tree)


def statement_at(why: str, path: str, line: int, tree: Tree) -> Passage:
    """The whole statement on a line, under the headers of its function and of the branches that lead to it."""
    statements, own = statements_of(path, tree), range(line, line + 1)
    under = [header for one in holding(own, statements)[:1] for header in one.under]
    return Passage(why, path, line, sorted({*under, *widened(own, statements, _LONGEST_STATEMENT)}))


def definition_of(why: str, symbol: Symbol, tree: Tree, most: int = _DEFINITION_LINES) -> Passage:
    """A definition or, if it is long, its first statements."""
    path, definition = symbol
    assert definition
    first = range(definition.line, min(definition.line + most, definition.end_line + 1))
    lines = widened(first, statements_of(path, tree), _LONGEST_STATEMENT)
    rest = f", which goes on to line {definition.end_line}" * (lines.stop <= definition.end_line)
    return Passage(why + rest, path, definition.line, lines)


def _remoteness(path: str, other: str) -> int:
    return -len(set(parents(path)) & set(parents(other)))


def _is_python(diff: FileDiff) -> bool:
    return (diff.path or "").endswith(".py")


def _changed_functions(diff: FileDiff, tree: Tree) -> Iterator[Symbol]:
    outline = tree.outline(diff.path) if diff.path and diff.hunks and _is_python(diff) else None
    for definition in outline.definitions if outline else ():
        if definition.kind == "function" and diff.touches(definition.line, definition.end_line):
            yield Symbol(diff.path or "", definition)


def _overrides(function: Symbol, tree: Tree) -> Iterator[Passage]:
    assert function.definition
    title, outline, program = function.definition.name, tree.outline(function.path), tree.shared(Program)
    owner_name, _, name = title.rpartition(".")
    owner = outline.get(owner_name) if outline else None
    if not owner or owner.kind != "class" or name == "__init__":
        return
    own_class = Symbol(function.path, owner)
    for above in islice(program.classes.methods(own_class, name, own_class), 1):
        yield definition_of(f"is overridden by `{title}`", above, tree)
    if len(tree.shared(Words).files_with(owner_name.rpartition(".")[2])) <= _MOST_FILES:
        for heir in (heir for heir in subclasses(own_class, program) if not is_test(heir.path)):
            if (below := next(program.classes.methods(heir, name), function)) != function:
                yield definition_of(f"overrides `{title}`", below, tree)


def _callees(diff: FileDiff, tree: Tree) -> Iterator[Passage]:
    path, calls = diff.path or "", tree.shared(Calls)
    sites = (site for site in calls.sites(path) if diff.touches(site.term.line, site.end_line)) if diff.hunks else ()
    for callee in dict.fromkeys(one.callee for site in sites for one in calls.reached(site.term, path)):
        yield definition_of("is called by the change", callee, tree)


def _settings(diff: FileDiff, tree: Tree) -> Iterator[Passage]:
    """For each key that the changed statements may read, the nearest config with each of its values."""
    path, documents = diff.path or "", tree.shared(Documents)
    statements = statements_of(path, tree)
    keys = (key for hunk in diff.hunks for one in holding(hunk.added, statements) for key in one.keys)
    configs = sorted(documents.paths, key=lambda other: (is_test(other), _remoteness(path, other)))
    for key in islice(dict.fromkeys(key for key in keys if "_" in key.strip("_")), _MOST_SUBJECTS):
        values: set[str | None] = set()
        for config in tree.mentioning([key], configs)[:_MOST_FILES]:
            for route, node in documents.own(config).leaves():
                if route[-1] == key and node.text not in values and len(values) < 2:
                    values.add(node.text)
                    lines = range(node.line, min(node.end_line, node.line + _MOST_OF_A_KIND) + 1)
                    yield Passage(f"sets `{'.'.join(route)}`", config, node.line, lines)


def _readers(diff: FileDiff, tree: Tree) -> Iterator[Passage]:
    """The statements that read a key which the changed lines of a config, a script or a page name."""
    source = tree.source(diff.path or "")
    lines = (line for hunk in diff.hunks if source for line in source.lines[hunk.added.start - 1 : hunk.added.stop - 1])
    keys = dict.fromkeys(key for line in lines for key in sorted(words_in(line)) if "_" in key.strip("_"))
    by_key = (_reading(key, diff.path or "", tree) for key in islice(keys, _MOST_SUBJECTS))
    yield from filter(None, chain.from_iterable(zip_longest(*by_key)))


def _reading(key: str, near: str, tree: Tree) -> Iterator[Passage]:
    paths = sorted(path for path in tree.shared(Words).files_with(key) if path.endswith(".py") and not is_test(path))
    paths.sort(key=lambda path: _remoteness(near, path))
    for path, statements in tree.readable_facts(STATEMENTS, paths[:_MOST_OF_A_KIND]).items():
        yield from (statement_at(f"reads `{key}`", path, one.line, tree) for one in statements if key in one.keys)
