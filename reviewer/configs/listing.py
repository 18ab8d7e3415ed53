"""A composed config as YAML, with the origin of each value in a comment."""

import json
import re
from collections.abc import Iterator

from reviewer.configs.composer import Composer
from reviewer.configs.runs import Run
from reviewer.core.errors import ReviewerError
from reviewer.core.wording import printable
from reviewer.syntax.yaml_nodes import Node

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
        rows = list(_rows(values, "")) if values.entries else [(values.shown(None), "")]
        column = min(max(len(text) for text, _ in rows), _WIDEST_COLUMN)
        lines += [f"--- # {name}"] * bool(name)
        lines += [f"{text:{column}}  # {origin}" if origin else text for text, origin in rows]
    return "".join(f"{printable(line)}\n" for line in lines)


def _rows(mapping: Node, indent: str) -> Iterator[tuple[str, str]]:
    for key, node in mapping.entries.items():
        name = key if _BARE_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)
        if node.kind == "mapping" and node.entries:
            yield f"{indent}{name}:", ""
            yield from _rows(node, f"{indent}  ")
        else:
            yield f"{indent}{name}: {node.shown(None)}", f"{node.path}:{node.line}"
