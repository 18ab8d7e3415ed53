"""The few files that can hold a copy of what a change wrote, found without parsing the rest."""

from collections.abc import Iterator

from reviewer.repo.paths import is_within
from reviewer.semantics.copies.functions import FUNCTIONS, Function
from reviewer.semantics.copies.kinship import home_of
from reviewer.semantics.modules import Modules
from reviewer.semantics.units import Units
from reviewer.semantics.words import Words
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.tree import PYTHON, Change, Tree

_LINES_ABOVE = 8


class Search:
    """What both sides of a review look for. Get one from the head, with `shared(Search)`.

    A function that the change left alone has the same copies on both sides, but for those that the change wrote.
    In an audit, everything is wanted.
    """

    def __init__(self, head: Tree) -> None:
        self._wanted = {function.digest: function for function in _changed(head.change)} if head.change else None
        self._unchanged = {*self._holders(head.change), *_imported(head.change)} if head.change else set()

    def wants(self, function: Function) -> bool:
        """Whether the change can have affected this function's copies."""
        return self._wanted is None or function.digest in self._wanted

    def paths_in(self, tree: Tree) -> list[str]:
        """The files on one side in which a wanted function can stand."""
        paths = {*tree.focused(*PYTHON), *self._unchanged} if tree.change else tree.paths(*PYTHON)
        return sorted(path for path in paths if not tree.is_excluded(path))

    def _holders(self, change: Change) -> list[str]:
        searches = {function.words for function in (self._wanted or {}).values()}
        head = change.head
        notebooks = set(head.paths(NOTEBOOK_SUFFIX))
        holding = {path for search in searches for path in _holding(search, notebooks, head.shared(Words))}
        return [path for path in holding if not head.in_focus(path)]


def _holding(search: tuple[str, ...], notebooks: set[str], words: Words) -> set[str]:
    # The escape for a line's end or a tab runs into the word after it.
    escaped = (words.files_with_any((word, f"n{word}", f"t{word}")) for word in search)
    return notebooks.intersection(*escaped) | words.files_with_all(search)


def _changed(change: Change) -> list[Function]:
    """The functions, on either side, that were written, removed, or moved into another recipe."""
    dissolved = change.base.shared(Units).guessed - change.head.shared(Units).guessed
    rehomed = [path for path in change.head.paths(*PYTHON) if any(is_within(path, unit) for unit in dissolved)]
    before = change.base.facts(FUNCTIONS, change.base.focused(*PYTHON))
    after = change.head.facts(FUNCTIONS, [*change.head.focused(*PYTHON), *rehomed])
    old, new = (
        {
            (path, home_of(path, tree), one.symbol, one.digest, one.is_declared): one
            for path, file in side.items()
            for one in file.functions
        }
        for tree, side in ((change.base, before), (change.head, after))
    )
    changed = [old.get(key) or new[key] for key in old.keys() ^ new.keys()]
    # An edit to a comment counts too: it can remove a waiver, which may stand a few lines above.
    return changed + [
        function
        for (path, *_), function in new.items()
        if (diff := change.by_path.get(path)) and diff.touches(function.line - _LINES_ABOVE, function.end_line)
    ]


def _imported(change: Change) -> Iterator[str]:
    """The files whose helpers are in scope for a long block that the change touched."""
    head = change.head
    for path, file in head.facts(FUNCTIONS, head.focused(*PYTHON)).items():
        is_touched = any(change.by_path[path].touches(block[0].line, block[-1].end_line) for block in file.blocks)
        outline = head.outline(path) if is_touched else None
        for name in outline.imports.values() if outline else ():
            if (symbol := head.shared(Modules).resolve(name, path)) and symbol.path in head.snapshot:
                yield symbol.path
