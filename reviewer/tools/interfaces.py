"""Whether an edit to a module can matter to the code that imports it."""

import re

from msgspec.structs import replace

from reviewer.repo.diff import FileDiff
from reviewer.semantics.imports.layout import module_name
from reviewer.syntax.python.outline import Definition, Outline
from reviewer.tree import Change, Tree

_SHARES_A_VALUE = re.compile(r"\b(self|cls)\.\w+ *(:.*|,.*)?=(?!=)|^\s*global\b")
_SAYS_NOTHING = re.compile(r"\s*(#|$|import |from )")


def keeps_interface(diff: FileDiff, change: Change) -> bool:
    """Whether a file only gained top-level names that nothing yet imports, or changed inside functions.

    ty takes a function's result from its annotation and never from its body.
    """
    if not diff.path or diff.path != diff.old_path or not diff.path.endswith(".py"):
        return False
    before, after = change.base.outline(diff.path), change.head.outline(diff.path)
    old_text, new_text = change.base.source(diff.path), change.head.source(diff.path)
    if not before or not after or not old_text or not new_text:
        return False
    removed = {line: old_text.lines[line - 1] for hunk in diff.hunks for line in hunk.removed}
    added = [new_text.lines[line - 1] for hunk in diff.hunks for line in hunk.added]
    if any(map(_SHARES_A_VALUE.search, [*removed.values(), *added])):
        return False
    if any(not _SAYS_NOTHING.match(text) and not _in_function(before, line) for line, text in removed.items()):
        return False
    old, new = _shapes(before), _shapes(after)
    taken = {*before.imports, *(definition.name for definition in old)}
    return (
        old <= new
        and not any(definition.name.partition(".")[0] in taken for definition in new - old)
        and before.imports.items() <= after.imports.items()
        and before.star_imports == after.star_imports
        and not _is_already_imported({one.name for one in new - old if "." not in one.name}, diff.path, change.head)
    )


def _is_already_imported(names: set[str], path: str, head: Tree) -> bool:
    """Whether an untouched file asks the module for one of its new names, so that its uses can now be checked."""
    if not names:
        return False
    module = module_name(path)
    asking = re.compile(rf"{re.escape(module)}(\.| import (\([^)]*|.*)\b)({'|'.join(names)})\b")
    untouched = head.mentioning([module], (other for other in head.paths(".py") if not head.in_focus(other)))
    return any(source and asking.search(source.text) for source in map(head.source, untouched))


def _in_function(outline: Outline, line: int) -> bool:
    return any(definition.kind == "function" for definition in outline.around(line))


def _shapes(outline: Outline) -> set[Definition]:
    return {replace(one, line=0, end_line=0, documented=False) for one in outline.definitions}
