"""A composed config, or what a command gives its program, as YAML, with the origin of each value in a comment."""

import json
import re
from collections.abc import Iterable, Iterator

from reviewer.configs.composer import Composer
from reviewer.configs.coverage.recipes import command_recipe, links_of, outermost, schemas_of, targets_of
from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.linked.documents import Documents
from reviewer.configs.runs import Run
from reviewer.core.errors import ReviewerError
from reviewer.core.wording import printable
from reviewer.semantics.schemas.schema import Schema
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree

_WIDEST_COLUMN = 60
_BARE_KEY = re.compile(r'[\w./@-]+|"\d+"')


def config_listing(composer: Composer, run: Run) -> str:
    """The run's values, unresolved; each variant follows as a document of its own. Raises ReviewerError."""
    if reason := composer.files[run.path].unusable:
        raise ReviewerError(f"{run.path} cannot be composed: {reason}")
    if run.needs_host:
        host = next((f"show `{host.name}`" for host in composer.hosts(run.path)), "check the group's name")
        raise ReviewerError(f"{run.name} cannot be composed by itself: {run.problems[-1].reason}; {host}")
    if broken := next((problem for problem in run.problems if problem.kind != "unknown"), None):
        raise ReviewerError(f"{run.name} cannot be composed: {broken}; correct that entry")
    lines = [f"# Incomplete: {problem}" for problem in run.problems]
    lines += [f"# Not chosen: {group.key} ({', '.join(group.options)})" for group in run.groups if group.is_open]
    config = composer.compose(run)
    for name, values in (composer.variants(config) or {"": config}).items():
        lines += [f"--- # {name}"] * bool(name)
        lines += _value_lines(values)
    return _text(lines)


def document_listing(path: str, tree: Tree) -> str:
    """The values of a config that is not YAML, and so has no parents. Raises ReviewerError."""
    if reason := tree.shared(Documents).fault(path):
        raise ReviewerError(f"{path} cannot be shown: {reason}")
    return _text(_value_lines(tree.shared(Documents).own(path)))


def link_heading(path: str, tree: Tree) -> str:
    """Comments that name a config's programs and schemas, and say how each is known."""
    links = links_of(path, tree)
    lines = [f"# Program: {link.program} ({link.why.text})" for link in links if link.program]
    schemas = [*(load.schema for link in links for load in outermost(link.loads)), *targets_of(path, tree)]
    return _text(dict.fromkeys([*lines, *map(_schema_line, schemas)]))


def launch_listing(launch: Launch, tree: Tree) -> str:
    """A command as a document: its program, schema and config, and the values that it gives the program."""
    lines = [f"--- # {launch.command.path}:{launch.command.line}", f"# Program: {launch.program}"]
    lines += map(_schema_line, schemas_of(launch, tree))
    lines += [f"# Config: {launch.run.name if launch.run else launch.config}"] * bool(launch.config)
    lines += [f"# Not checked: {reason}"] if (reason := command_recipe(launch, tree).reason) else []
    lines += [f"# Incomplete: {problem}" for problem in (launch.run.problems if launch.run else ())]
    lines += ["# Incomplete: it also passes words that are known only at run time"] * launch.is_partial
    return _text([*lines, *_value_lines(tree.shared(Launches).values(launch))])


def _schema_line(schema: Schema) -> str:
    return f"# Schema: {schema.name} ({schema.path}:{schema.line})"


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)


def _value_lines(values: Node) -> list[str]:
    rows = list(_rows(values, "")) if values.entries else [(values.shown(None), "")]
    column = min(max(len(text) for text, _ in rows), _WIDEST_COLUMN)
    return [f"{text:{column}}  # {origin}" if origin else text for text, origin in rows]


def _rows(mapping: Node, indent: str) -> Iterator[tuple[str, str]]:
    for key, node in mapping.entries.items():
        name = key if _BARE_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)
        if node.kind == "mapping" and node.entries:
            yield f"{indent}{name}:", ""
            yield from _rows(node, f"{indent}  ")
        else:
            yield f"{indent}{name}: {node.shown(None)}", f"{node.path}:{node.line}"
