"""The options that are still offered after a change has removed their last read."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewer.configs.linked.documents import Documents, place_of
from reviewer.configs.linked.links import Links
from reviewer.configs.references import references_in
from reviewer.core.findings import Location
from reviewer.repo.roles import is_test
from reviewer.semantics.history import line_replacing
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.libraries import declarations, loaders
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Load, Option, Schema
from reviewer.semantics.tracing.formulas import Key
from reviewer.semantics.tracing.trace import Trace
from reviewer.semantics.tracing.tracer import may_load, scopes_of, trace_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Change, Tree

_DEEPEST_SECTION = 5


class LostRead(NamedTuple):
    """A name that the file at `path` read on `line` at base, and does not at head."""

    name: str
    path: str
    line: int


class Unread(NamedTuple):
    """An option as its user writes it, the place that offers it, and the line that stands where it was read."""

    written: str
    location: Location
    program: str
    cause: Location | None


def lost_reads(change: Change) -> list[LostRead]:
    """Those that may be an option's last: no code reads the name any more, or the file itself declares such a flag."""
    before, after = change.base.shared(CodeNames), change.head.shared(CodeNames)
    found = []
    for diff in change.files:
        if diff.old_path and diff.old_path.endswith(".py") and not is_test(diff.old_path):
            if diff.path and change.head.outline(diff.path) is None:
                continue
            for name in sorted(_read_in(diff.old_path, before) - _read_in(diff.path or "", after)):
                is_own = name in after.in_file(diff.path or "").flags
                is_last = is_own or not _is_read(name, change.head)
                if is_last and _may_be_offered(name, change.head):
                    lines = _lines_reading(name, diff.old_path, change.base)
                    found += [LostRead(name, diff.old_path, line) for line in lines[:1]]
    return found


def unread_options(lost: LostRead, change: Change) -> Iterator[Unread]:
    """What the programs that ran a lost read still offer under its name."""
    head, cause = change.head, line_replacing(change, lost.path, lost.line)
    is_shared = _is_read(lost.name, head)
    running = {lost.path} if is_shared else change.base.shared(Importers).transitive([lost.path])
    starts = {*change.base.shared(may_load), *change.base.shared(CodeNames).files_with("__main__")}
    for program in sorted(one for one in running & starts if one in head.snapshot and not is_test(one)):
        trace = trace_of(program, head)
        was_read = {key.keys for key in trace_of(program, change.base).reads if key.keys[-1] == lost.name}
        for key, written, place in _offers(lost.name, program, was_read, head):
            # A read that was not followed is taken to be the option's only if the name has several words.
            is_its_read = key.keys in was_read or ("_" in lost.name and not is_shared)
            is_alone = not is_shared or (place.path == program and not trace.is_handed_on(key))
            if is_its_read and is_alone and not _may_be_used(key, trace):
                yield Unread(written, place, program, cause)


def _read_in(path: str, names: CodeNames) -> set[str]:
    roles = names.in_file(path).roles
    return roles.get("attribute", set()) | roles.get("keyed", set())


def _is_read(name: str, tree: Tree) -> bool:
    """A name in quotes may be looked up by a variable, unless it only declares a flag."""
    names = tree.shared(CodeNames)
    if names.has(name, "attribute", "keyed"):
        return True
    files = map(names.in_file, names.files_with(name))
    return any(name in one.roles.get("quoted", ()) and name not in one.flags for one in files)


def _may_be_offered(name: str, tree: Tree) -> bool:
    names, documents = tree.shared(CodeNames), tree.shared(Documents)
    configs = _configs_with(name, tree)
    values = (node for path in configs for _, node in documents.own(path).walk() if node.is_interpolation)
    if any(name in reference.keys for node in values for reference in references_in(node.text)):
        return False
    return bool(configs) or names.is_a_flag(name) or names.is_a_field(name)


def _configs_with(name: str, tree: Tree) -> list[str]:
    return sorted(path for path in tree.shared(Documents).words.files_with(name) if not is_test(path))


def _lines_reading(name: str, path: str, tree: Tree) -> list[int]:
    uses = (use for scope in scopes_of(path, tree).values() for use in scope.uses)
    reading = (
        use for use in uses if any(one.kind in ("attribute", "string") and one.text == name for one in _chain(use.term))
    )
    return sorted(use.line for use in reading if use.term.parts[0].name != "add_argument")


def _chain(term: Term) -> Iterator[Term]:
    """The steps of a lookup with their literal keys, but not the lookups among a call's arguments."""
    while term.kind in ("attribute", "subscript", "call"):
        yield from (term, *(one for one in term.parts[1:] if one.kind == "string"))
        term = term.parts[0]


def _offers(name: str, program: str, was_read: set[Keys], tree: Tree) -> Iterator[tuple[Key, str, Location]]:
    """A schema's option of this name or, with no schema, each config's key."""
    declared = set()
    for load in tree.shared(Schemas).loads(program, deep=True):
        for keys, option in _options_named(name, load.schema, load.keys, load, tree):
            declared.add(keys)
            if not _is_deprecated(option, tree):
                written = max(option.flags, key=len, default=".".join(keys))
                yield Key(load.source, keys), written, Location(option.path, option.line, option.line)
    documents = tree.shared(Documents)
    for config in _configs_with(name, tree) if was_read - declared else ():
        hosts = dict(documents.runs(config))
        sources = (
            (host, link.source) for host in hosts for link in tree.shared(Links).of(host) if link.program == program
        )
        for host, source in sources:
            for keys in sorted(was_read - declared):
                if source and (node := hosts[host].at(keys)) and node.path == config:
                    yield Key(source, keys), ".".join(keys), place_of(node, keys)


def _options_named(name: str, schema: Schema, keys: Keys, load: Load, tree: Tree) -> Iterator[tuple[Keys, Option]]:
    """A function reads its parameters by other means, and a library's base may read a field that we declare again."""
    is_ours = schema.kind == "parser" or not (schema.opening and schema.opening.by == "a library")
    for command in schema.commands.values():
        yield from _options_named(name, command, keys, load, tree)
    for option in schema.options.values():
        if option.name == name and is_ours and schema.kind != "signature":
            yield (*keys, name), option
        for inner in tree.shared(Schemas).inner(option.shapes, load.loader) if len(keys) < _DEEPEST_SECTION else ():
            if inner is not schema:
                yield from _options_named(name, inner, (*keys, option.name), load, tree)


def _may_be_used(key: Key, trace: Trace) -> bool:
    """Whether it is read, or its section is passed on whole: to a library, to a loop, or as keywords."""
    section = Key(key.source, key.keys[:-1])
    spread_into = (one.target.symbol for one in trace.typings.get(section, ()) if one.loader == loaders.CALL.name)
    takes_it = any(
        one.definition and (one.definition.kind != "class" or key.source.kind == "arguments") for one in spread_into
    )
    return key in trace.reads or section in trace.handed_on or takes_it


def _is_deprecated(option: Option, tree: Tree) -> bool:
    uses = (use for scope in scopes_of(option.path, tree).values() for use in scope.uses if use.line == option.line)
    parts = (part for use in uses for part in use.term.walk() if part.kind != "string")
    return any((part.name or part.text) in declarations.RETIRING for part in parts)
