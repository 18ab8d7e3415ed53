"""Keys that have no place in the target, schema or code that their section is handed to."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from reviewer import Evidence, Location, Tree
from reviewer.configs.composer import Composer
from reviewer.configs.references import references_in
from reviewer.configs.runs import Run
from reviewer.syntax.source import Source
from reviewer.syntax.yaml_nodes import MERGE_KEY, Node

from ..recipes.sections import Sections
from .code_words import CodeWords, near_spelling
from .launches import Launch, launches
from .schemas import Schema, schema, signature
from .targets import TARGET_KEYS, may_have_changed, resolve, target_of
from .terms import KeyPath

_TAKEN_OUT = r"""(pop|delattr)\(.*["']WORD["']|del .*\bWORD\b|(!=|not in) [(\[{]?.*["']WORD["']"""
_LOOKED_AT = r"""["'.]WORD["']|(cfg|config)\w*(\.\w+)*\.WORD\b"""
_MOST_LOOKED_AT = 2
_TOOL_FILES = ("pyproject.toml", "reviewer.toml", "ruff.toml", "Cargo.toml")
_LEAST_TABLES = 3


class Unknown(NamedTuple):
    """A key, what is wrong with it, and the accepted key that it may be meant for."""

    location: Location
    message: str
    evidence: tuple[Evidence, ...]
    near: str | None
    sure: bool = True
    group: str = ""


def refused_by_targets(tree: Tree) -> Iterator[Unknown]:
    """The keys beside a `_target_` that are no parameter of it."""
    composer = tree.shared(Composer)
    with_targets = set(tree.mentioning(TARGET_KEYS, composer.files))
    usable = [path for path, file in composer.files.items() if with_targets and not file.unusable]
    # An experiment sets keys on a target that only its host names.
    runs = (composer.runs_with(path) if composer.run(path).needs_host else [composer.run(path)] for path in usable)
    for run in dict.fromkeys(run for group in runs for run in group):
        if not with_targets.isdisjoint(run.files):
            yield from _refused_in(tree, run)


def _refused_in(tree: Tree, run: Run) -> Iterator[Unknown]:
    config = tree.shared(Composer).compose(run)
    is_edited, touched = any(map(tree.in_focus, run.files)), tree.edited_words(".py")
    for keys, section in config.walk():
        if not (target := target_of(section)):
            continue
        given = section.entries.get("init_args") if "class_path" in section.entries else section
        if not given or not (is_edited or may_have_changed(target, tree) or not touched.isdisjoint(given.entries)):
            continue
        symbol = resolve(target, tree)
        if symbol and (accepted := signature(symbol, tree)):
            yield from _not_parameters(tree, accepted, config, keys, given)


def _not_parameters(tree: Tree, accepted: Schema, config: Node, keys: KeyPath, given: Node) -> Iterator[Unknown]:
    words = tree.shared(CodeWords)
    extra = [name for name in given.entries if name not in accepted.fields and _is_for_code((*keys, name))]
    looked_at = [name for name in extra if words.says(name, _LOOKED_AT)]
    # Code that reads this many of the keys itself takes the section apart, and never calls the target with it.
    if len(looked_at) > _MOST_LOOKED_AT:
        return
    for name in extra:
        key = (*keys, name)
        if _is_referred_to(config, key) or words.says(name, _TAKEN_OUT) or _reads_itself(tree, accepted, name):
            continue
        message = f"A run with this config fails: `{accepted.name}` takes no argument `{name}`."
        if "BaseModel" in accepted.kinds:
            message = _no_such_field(key, accepted)
        unknown = _not_in(accepted, _place(given.entries[name], key), message, set(given.entries))
        yield unknown._replace(sure=name not in looked_at or unknown.near is not None)


def _reads_itself(tree: Tree, accepted: Schema, name: str) -> bool:
    """Whether a target looks a key up in its only parameter, and so is handed its section whole."""
    parameters = accepted.fields.keys() - {"self", "cls"}
    lookups = [f"{one}{way}" for one in parameters for way in (f".{name}", f'["{name}"]', f"['{name}']")]
    return len(parameters) == 1 and bool(tree.mentioning(lookups, [accepted.path]))


def _is_for_code(key: KeyPath) -> bool:
    """Whether a key reaches the program, and is not one for the loader."""
    return key[0] != "hydra" and not key[-1].startswith("_") and key[-1] != MERGE_KEY


def unread_by_entry_points(tree: Tree) -> Iterator[Unknown]:
    """The keys that a section's schema lacks, and those that nothing reads while it reads a near spelling."""
    for group in tree.shared(launches).values():
        for keys, section in group[0].config.walk():
            for name, node in section.entries.items() if not target_of(section) else ():
                key = (*keys, name)
                if name.isidentifier() and _is_for_code(key) and not any(_accepts(item, key) for item in group):
                    yield from _unread(tree, group[0], key, node, set(section.entries))


def _accepts(launch: Launch, key: KeyPath) -> bool:
    return key in launch.usage.reads or any(key[-1] in item.fields for item in launch.schemas.get(key[:-1], ()))


def _unread(tree: Tree, launch: Launch, key: KeyPath, node: Node, siblings: set[str]) -> Iterator[Unknown]:
    name, dotted, schemas = key[-1], ".".join(key), launch.schemas.get(key[:-1], [])
    reads = launch.usage.children.get(key[:-1], {})
    if not (schemas or reads) or node.anchor:
        return
    if schemas and all(item.is_strict for item in schemas):
        if not _is_referred_to(launch.config, key):
            message = _no_such_field(key, schemas[0])
            yield _not_in(schemas[0], _place(node, key), message, siblings)._replace(sure=launch.link.kind != "guessed")
        return
    known = {field: (item.path, item.line) for one in schemas for field, item in one.fields.items()} | reads
    is_handed_on = any(key[:length] in launch.usage.handed_on for length in range(1, len(key)))
    # A library that is handed the section may well know a key that is spelt like one of its neighbours.
    near = near_spelling(name, known.keys() - siblings) or (None if is_handed_on else near_spelling(name, known))
    if not (near or (schemas and not is_handed_on)) or tree.shared(CodeWords).says(name):
        return
    if _is_referred_to(launch.config, key):
        return
    evidence = [Evidence(f"no code mentions `{name}`")]
    if near:
        evidence.append(Evidence(f"the code knows `{near}`", *known[near]))
    else:
        evidence.append(Evidence(f"`{schemas[0].name}` has no such field", schemas[0].path, schemas[0].line))
    message = f"`{dotted}` has no effect: nothing reads it."
    # A key at the top may be a launcher's, and one deep down a library's.
    sure = bool(near) or (len(key) == 2 and launch.link.kind != "guessed")
    group = "" if near else f"unread in {key[:-1]}"
    yield Unknown(_place(node, key), message, tuple(evidence), near if near not in siblings else None, sure, group)


def refused_in_toml(tree: Tree) -> Iterator[Unknown]:
    """The keys of a TOML file whose tables are the sections of a nested dataclass."""
    for path in tree.paths(".toml"):
        source = tree.source(path) if not path.endswith(_TOOL_FILES) else None
        tables = _tables(source) if source else {}
        touched = tree.edited_words(".py")
        keys = [(table, key) for table in tables for key in tables[table] if tree.in_focus(path) or key in touched]
        if not source or not keys or len(tables) < _LEAST_TABLES:
            continue
        sections = tree.shared(Sections)
        if sum(bool(sections.classes(table)) for table in tables) < max(_LEAST_TABLES, len(tables) * 0.75):
            continue
        for table, key in keys:
            owner = sections.refusing(table, key.replace("-", "_"), path)
            if owner and (accepted := schema(owner, tree)):
                line = _toml_line(source, table, key)
                message = _no_such_field((table, key), accepted)
                yield _not_in(accepted, Location(path, line, line, table, key), message, set(tables[table]))


def _tables(source: Source) -> dict[str, list[str]]:
    try:
        return {name: list(table) for name, table in tomllib.loads(source.text).items() if isinstance(table, dict)}
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def _toml_line(source: Source, table: str, key: str) -> int:
    header = re.search(rf"^\s*\[{re.escape(table)}\]", source.text, re.MULTILINE)
    written = re.compile(rf"^[ \t]*(\[?{re.escape(table)}\.)?[\"']?{re.escape(key)}\b", re.MULTILINE)
    match = written.search(source.text, header.end() if header else 0)
    return source.line_at(match.start()) if match else 1


def _no_such_field(key: KeyPath, accepted: Schema) -> str:
    return f"`{'.'.join(key)}` is refused or ignored: `{accepted.name}` has no such field."


def _not_in(accepted: Schema, location: Location, message: str, siblings: set[str]) -> Unknown:
    evidence = Evidence(f"`{accepted.name}` is defined here", accepted.path, accepted.line)
    return Unknown(location, message, (evidence,), near_spelling(location.subject, accepted.fields.keys() - siblings))


def _place(node: Node, key: KeyPath) -> Location:
    return Location(node.path, node.line, node.line, ".".join(key[:-1]), key[-1])


def _is_referred_to(config: Node, key: KeyPath) -> bool:
    """Whether an interpolation uses this key, or one inside it. A fragment's place is not known, so names decide."""
    texts = (node.text for _, node in config.walk() if node.is_interpolation)
    return any(key[-1] in reference.keys for text in texts for reference in references_in(text))
