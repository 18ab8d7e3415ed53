"""Whose code a file is, and what its keepers would mend."""

from collections.abc import Callable
from functools import cache, partial
from itertools import takewhile

from reviewer.repo import roles
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.imports.pytest_paths import is_collected
from reviewer.semantics.words import Words, words_in
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES, Source
from reviewer.tree import PYTHON, Tree

_MAY_POINT_TO_A_FILE = (*MARKDOWN_SUFFIXES, *YAML_SUFFIXES, ".rst", ".sh", ".toml")
_NAMING_THE_OWNER = ("license", "licence", "copying", "notice", "pyproject.toml", "setup.")
_LEAST_SHARE_OF_AN_OWNER = 0.1


def is_borrowed(path: str, tree: Tree) -> bool:
    """Whether a file is vendored, generated or taken from elsewhere, so that tidying parts it from its source."""
    return tree.shared(_Ownership).is_borrowed(path)


def is_generated(path: str, tree: Tree) -> bool:
    """Whether a file's name or header says that a tool wrote it."""
    source = tree.source(path)
    return source is not None and roles.Origin.GENERATED in roles.origins_of(source)


def is_anothers(path: str, tree: Tree) -> bool:
    """As `is_borrowed`, less generated code, which is checked in place of its template."""
    return is_borrowed(path, tree) and not is_generated(path, tree)


def is_borrowed_at(path: str, line: int, tree: Tree) -> bool:
    """Whether a line's text was written elsewhere, even if its file has since been made the project's own.

    The file's copyright may say so, or a definition around the line, in a comment over it or as its docstring opens.
    """
    if is_borrowed(path, tree):
        return True
    source, outline = tree.source(path), tree.outline(path) if path.endswith(".py") else None
    if source is None or outline is None:
        return False
    holders = roles.copyright_holders(source)
    if holders and not any(map(tree.shared(_Ownership).is_an_owner, holders)):
        return True
    remarks = (_remarks(source, one.line, line) for one in outline.around(line))
    return any(roles.origins_in(text) & {roles.Origin.COPIED, roles.Origin.ADAPTED} for text in remarks)


def why_unmaintained(path: str, tree: Tree) -> str:
    """Why nobody would mend a fault in this file; empty if somebody may."""
    return tree.shared(_Ownership).why_unmaintained(path)


def are_choices_settled(rule_id: str, tree: Tree) -> bool:
    """Whether what may be deliberate is taken to be so: in an audit, unless the settings ask for the rule."""
    return tree.change is None and not tree.settings.asks_for(rule_id)


class _Ownership:
    def __init__(self, tree: Tree) -> None:
        self.is_borrowed: Callable[[str], bool] = cache(partial(_is_borrowed, tree=tree))
        self.why_unmaintained: Callable[[str], str] = cache(partial(_why_unmaintained, tree=tree))
        self.is_an_owner: Callable[[str], bool] = cache(partial(_is_an_owner, tree=tree))


def _is_borrowed(path: str, tree: Tree) -> bool:
    source = tree.source(path)
    return source is not None and roles.is_borrowed(source)


def _is_an_owner(holder: str, tree: Tree) -> bool:
    """Whether the project's licence or metadata names a holder of copyright, or a fair share of its modules do."""
    papers = (path for path in tree.paths() if "/" not in path and path.lower().startswith(_NAMING_THE_OWNER))
    if any(holder.lower() in source.text.lower() for source in filter(None, map(tree.source, papers))):
        return True
    modules = tree.paths(".py")
    return len(tree.shared(Words).files_with(holder).intersection(modules)) >= _LEAST_SHARE_OF_AN_OWNER * len(modules)


def _remarks(source: Source, start: int, line: int) -> str:
    before = (source.lines[index] for index in reversed(range(start - 1)))
    above = takewhile(lambda text: text.lstrip().startswith(("#", "@")), before)
    opening = next((text for text in source.lines[start:line] if text.lstrip().startswith('"""')), "")
    return "\n".join([*above, opening])


def _why_unmaintained(path: str, tree: Tree) -> str:
    if roles.is_retired(path) and not _is_in_use(path, tree):
        return "This file is archived by its name or folder, and nothing current refers to it."
    if _is_a_stray_among_tests(path, tree):
        return "No test runner collects this file, and nothing in the repository names it."
    # Generated code is checked in place of its template, which never runs.
    if not tree.is_of_kind(path, PYTHON) and is_generated(path, tree):
        return "This file is generated, so the fault is to be mended in its source."
    return ""


def _is_a_stray_among_tests(path: str, tree: Tree) -> bool:
    """A script that somebody once ran by hand."""
    name, is_among_tests = module_name(path), "tests" in path.split("/")
    if not is_among_tests or not path.endswith(".py") or path.endswith("__.py"):
        return False
    if is_collected(path) or roles.is_test_data(path):
        return False
    outline = tree.outline(path)
    if outline is None or any(one.name.lower().startswith("test") for one in outline.definitions):
        return False
    naming = tree.shared(Words).files_with_all(words_in(name)) - {path}
    return not (naming or tree.mentioning([name], tree.paths(*_MAY_POINT_TO_A_FILE, "Makefile")))


def _is_in_use(path: str, tree: Tree) -> bool:
    def is_current(other: str) -> bool:
        return not (roles.is_retired(other) or roles.is_record_of_the_past(other))

    importers = tree.shared(Importers).transitive([path]) if path.endswith(".py") else ()
    pointers = filter(is_current, tree.paths(*_MAY_POINT_TO_A_FILE))
    return any(map(is_current, importers)) or bool(tree.mentioning([path], pointers))
