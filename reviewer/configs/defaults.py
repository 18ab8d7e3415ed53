"""The defaults that a change alters in schemas, and the runs that inherit them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewer.configs.composer import Composer
from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.sections import sections_of
from reviewer.repo.roles import is_test
from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Option, Schema
from reviewer.semantics.tracing.formulas import Constant
from reviewer.semantics.values.kinds import Class, Function
from reviewer.syntax.python.outline import Definition
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Change, Tree

_DEEPEST_SECTION = 6
_PARSER_WORDS = ("add_argument", "click", "set_defaults")

Declaration = tuple[str, int, str]
"""An option's path, line and name at head."""


class DefaultChange(NamedTuple):
    """An option's old and new default, as code. The runs that are `setting` it themselves are not affected."""

    name: str
    path: str
    line: int
    old: str
    new: str
    inheriting: list[str]
    setting: list[str]


def changed_defaults(change: Change) -> list[DefaultChange]:
    """Those of options that some config or command could set. Runs are looked at only once a default has changed."""
    tree = change.head
    edited = [path for path in tree.focused(".py") if not is_test(path) and change.renames.get(path) == path]
    pairs = [pair for path in edited for pair in _redeclared(path, change)]
    pairs += _reparsed(tree.mentioning(_PARSER_WORDS, edited), change)
    changed = {_declaration(new): item for old, new in pairs if (item := _difference(old, new))}
    for run, options in _runs(tree) if changed else ():
        is_set = {key: value for key, value in sorted(options, key=lambda pair: pair[1]) if key in changed}
        for key, sets in is_set.items():
            (changed[key].setting if sets else changed[key].inheriting).append(run)
    found = (
        one._replace(inheriting=_distinct(one.inheriting), setting=_distinct(one.setting)) for one in changed.values()
    )
    return [one for one in found if one.inheriting or one.setting]


def _distinct(runs: list[str]) -> list[str]:
    return list(dict.fromkeys(runs))


def _declaration(option: Option) -> Declaration:
    return option.path, option.line, option.name


def _difference(old: Option, new: Option) -> DefaultChange | None:
    if not (isinstance(old.default, Constant) and isinstance(new.default, Constant)) or old.default == new.default:
        return None
    return DefaultChange(new.name, new.path, new.line, repr(old.default.value), repr(new.default.value), [], [])


def _redeclared(path: str, change: Change) -> Iterator[tuple[Option, Option]]:
    """The options, at base and head, of the classes and functions in a file whose fields or parameters were edited."""
    outlines = [tree.outline(path) for tree in (change.base, change.head)]
    before, after = ({one.name: one for one in outline.definitions} if outline else {} for outline in outlines)
    edited = (name for name, one in after.items() if name in before and _is_edited(before[name], one, path, change))
    for name in dict.fromkeys(name.partition(".")[0] if "." in name else name for name in edited):
        old, new = _schema(path, before.get(name), change.base), _schema(path, after.get(name), change.head)
        yield from _paired(old, new) if old and new else ()


def _is_edited(old: Definition, new: Definition, path: str, change: Change) -> bool:
    if new.kind == "variable":
        return "." in new.name and change.by_path[path].adds(new.line, new.end_line)
    defaults = {one.name: one.default for one in old.parameters}
    is_a_maker = "." not in new.name or new.name.endswith(".__init__")
    return is_a_maker and any(defaults.get(one.name, one.default) != one.default for one in new.parameters)


def _schema(path: str, definition: Definition | None, tree: Tree) -> Schema | None:
    if definition is None or definition.kind not in ("class", "function"):
        return None
    return tree.shared(Schemas).of((Class if definition.kind == "class" else Function)(Symbol(path, definition)))


def _reparsed(paths: Sequence[str], change: Change) -> Iterator[tuple[Option, Option]]:
    """The options, at base and head, of the parsers that these files help to build, if a `default` was edited."""
    if paths := [path for path in paths if _edits_a_default(path, change)]:
        programs = {launch.program: launch.loads for launch in _launches(change.head)}
        for program, loads in programs.items():
            is_built_here = any(option.path in paths for load in loads for option in load.schema.options.values())
            if is_built_here and program in change.base.snapshot:
                for old, new in zip(change.base.shared(Schemas).command_lines(program), loads, strict=False):
                    yield from _paired(old.schema, new.schema)


def _edits_a_default(path: str, change: Change) -> bool:
    """Whether one hunk has the word on both its sides: a cheap way to avoid reading every command."""
    old, new = (source.lines if (source := tree.source(path)) else [] for tree in (change.base, change.head))
    return any(
        any("default" in old[line - 1] for line in hunk.removed)
        and any("default" in new[line - 1] for line in hunk.added)
        for hunk in (change.by_path[path].hunks if old and new else ())
    )


def _launches(tree: Tree) -> list[Launch]:
    paths = tree.shared(Commands).paths
    return tree.shared(Launches).in_files(path for path in paths if tree.reports_on(path) and not is_test(path))


def _paired(old: Schema, new: Schema) -> Iterator[tuple[Option, Option]]:
    return ((old.options[name], option) for name, option in new.options.items() if name in old.options)


def _runs(tree: Tree) -> Iterator[tuple[str, Iterable[tuple[Declaration, bool]]]]:
    """Each config and command, with its options and whether it sets each. It sets one if it does so anywhere."""
    tree.shared(link_by_commands)
    documents = tree.shared(Documents)
    for path in documents.paths:
        if tree.reports_on(path) and not (is_test(path) or documents.fault(path) or _is_an_option(path, tree)):
            yield path, _of_config(path, tree)
    for launch in _launches(tree):
        parsers = [load.schema for load in launch.loads if len(launch.loads) == 1]
        # With a Hydra group chosen, another class may stand in a section.
        classes = [load.schema for load in launch.classes if not (load.keys or launch.choices)]
        for schema in (*parsers, *classes):
            yield f"{launch.command.path}:{launch.command.line}", _of_command(launch, schema, tree)


def _is_an_option(path: str, tree: Tree) -> bool:
    return tree.shared(Documents).is_included(path) and tree.shared(Composer).is_option(path)


def _of_config(path: str, tree: Tree) -> Iterator[tuple[Declaration, bool]]:
    for section in sections_of(path, tree.shared(Documents).composed(path), tree):
        # Where any of several schemas may be the section's, only what they share is sure.
        each = [set(_options(schema, [section.node], tree, into_given=False)) for schema, _ in section.fits]
        yield from set.intersection(*each) if each else ()


def _of_command(launch: Launch, schema: Schema, tree: Tree) -> Iterator[tuple[Declaration, bool]]:
    flags = {word.text.partition("=")[0] for word in launch.command.arguments}
    yield from ((_declaration(one), True) for one in schema.options.values() if not flags.isdisjoint(one.flags))
    given = [tree.shared(Launches).values(launch)]
    given += [tree.shared(Documents).composed(launch.config)] if launch.config else []
    if launch.config or not launch.named_by:
        yield from _options(schema, given, tree, into_given=True)


def _options(
    schema: Schema, given: list[Node], tree: Tree, into_given: bool, depth: int = 0
) -> Iterator[tuple[Declaration, bool]]:
    """A schema's options, and those of the sections that are left to their defaults or, `into_given`, are set too."""
    for option in schema.options.values():
        names = (*option.keys, option.name, f"no_{option.name}")
        values = [section.entries[name] for section in given for name in names if name in section.entries]
        if not option.positional:
            yield _declaration(option), bool(values)
        symbols = [shape.symbol for shape in option.shapes if shape.kind == "section" and shape.symbol]
        is_followed = into_given if values else len(symbols) == 1 and _is_plainly_built(option, symbols[0], tree)
        if is_followed and len(symbols) == 1 and depth < _DEEPEST_SECTION:
            inner = tree.shared(Schemas).of(Class(symbols[0]))
            yield from _options(inner, values, tree, into_given, depth + 1) if inner else ()


def _is_plainly_built(option: Option, section: Symbol, tree: Tree) -> bool:
    """Whether a section's default is its class built with no arguments, as in `field(default_factory=Optimizer)`."""
    owner = Symbol(option.path, _class_around(option, tree))
    record = record_of(owner, tree.shared(Program)) if owner.definition else None
    field = record.fields.get(option.name) if record else None
    terms = list(field.value.walk()) if field else []
    name = section.definition.name.rpartition(".")[2] if section.definition else ""
    has_arguments = any(term.kind == "call" and term.parts[0].name == name and term.parts[1:] for term in terms)
    return any(term.name == name for term in terms) and not has_arguments


def _class_around(option: Option, tree: Tree) -> Definition | None:
    outline = tree.outline(option.path)
    classes = [one for one in outline.definitions if one.kind == "class"] if outline else []
    return next((one for one in reversed(classes) if one.line <= option.line <= one.end_line), None)
