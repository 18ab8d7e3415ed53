"""The parsers that a change can affect, and the reads that it leaves without a flag."""

from collections.abc import Iterator

from reviewer.configs.linked.renames import Rename, all_renames
from reviewer.core.findings import Location
from reviewer.repo.roles import is_test
from reviewer.semantics.history import History
from reviewer.semantics.imports.importers import importers_of_edits
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.tracing.tracer import scopes_of
from reviewer.semantics.values.terms import Term
from reviewer.tree import Tree


def affected_parsers(tree: Tree) -> list[str]:
    """The files that parse arguments and are edited, or name and import a module that is."""
    names = tree.shared(CodeNames)
    edited = (path for path in tree.focus or () if path.endswith(".py") and not is_test(path))
    modules = {path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] for path in edited}
    importing = {path for module in modules for path in names.files_with(module)}
    parsing = {*names.files_with("parse_args"), *names.files_with("parse_known_args")}
    parsing |= {*names.files_with("__main__")} & {*names.files_with("args")}
    reached = parsing & importing & tree.change.head.shared(importers_of_edits) if tree.change else set()
    return sorted(path for path in parsing if tree.in_focus(path) or path in reached)


def reads_of_lost_flags(tree: Tree) -> Iterator[tuple[Location, Rename]]:
    """The attributes that are named for a flag which the change took away, if nothing else gives such a name."""
    is_head = tree.change is not None and tree is tree.change.head
    for name, renames in tree.shared(all_renames).items() if is_head else ():
        lost, names = next((one for one in renames if one.owner is None), None), tree.shared(CodeNames)
        if not lost or names.is_a_flag(name) or names.has(name, "set") or tree.shared(History).is_defined(name):
            continue
        holders = _holders_of_flags(lost, tree) - _sections_with(name, tree)
        for path in names.files_with(name):
            for scope in scopes_of(path, tree).values():
                for use in scope.uses:
                    is_read = any(step.text == name and step.parts[0].name in holders for step in _steps(use.term))
                    if (
                        is_read
                        and not use.forgives
                        and not any(_tests_for(name, scope.guards[at].test) for at in use.guards)
                    ):
                        yield Location(path, use.line, use.line, scope.name, name), lost


def _holders_of_flags(lost: Rename, tree: Tree) -> set[str]:
    """What the code calls the things from which it reads that parser's flags, so that a library's object is not one."""
    assert tree.change
    names = tree.shared(CodeNames)
    flags = tree.change.base.shared(CodeNames).in_file(lost.path).flags.keys()
    uses = (use for path in names.files_with(lost.old) for one in scopes_of(path, tree).values() for use in one.uses)
    wanted = (flags - {lost.old}) or flags
    return {step.parts[0].name for use in uses for step in _steps(use.term) if step.text in wanted} - {"", "self"}


def _sections_with(name: str, tree: Tree) -> set[str]:
    """The sections in which a dotted flag, such as `--optimizer.lr`, has this name."""
    names = tree.shared(CodeNames)
    parsers = set(names.files_with(name)) & set(names.files_with("add_argument"))
    return {flag.split(".")[-2] for path in parsers for flag in names.in_file(path).flags if flag.endswith(f".{name}")}


def _steps(chain: Term) -> Iterator[Term]:
    while chain.kind in ("attribute", "subscript"):
        if chain.kind == "attribute":
            yield chain
        chain = chain.parts[0]


def _tests_for(name: str, test: Term) -> bool:
    return any(part.kind == "string" and part.text == name for part in test.walk())
