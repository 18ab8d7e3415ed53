"""Deleting keys from YAML text line by line, and proving by recomposition that no config changed."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from reviewer.configs.composer import Composer
from reviewer.configs.files import ConfigFile
from reviewer.configs.runs import Run
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Edit
from reviewer.facts.fact import YAML
from reviewer.repo.edits import apply_edits
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source
from reviewer.syntax.yaml_nodes import Keys, Node, all_same, same

_QUOTED_OR_COMMENT = re.compile(r"""(?<![^\s\[{,])(?:"(?:\\.|[^"\\])*"|'[^']*')|(?<!\S)(#.*)""")


def comment_on(line: str) -> str:
    """The comment that ends a line, if any."""
    return (
        next((match[1].strip() for match in _QUOTED_OR_COMMENT.finditer(line) if match[1]), "") if "#" in line else ""
    )


def comments_beside(node: Node, source: Source) -> list[str]:
    """The comments that deleting a value's lines would lose."""
    lines = source.lines[node.line - 1 : node.line if node.kind == "string" else node.end_line]
    return [comment for line in lines if not line.lstrip().startswith("#") and (comment := comment_on(line))]


def deletions(body: Node, doomed: Collection[Keys], source: Source) -> dict[Keys, tuple[Edit, ...]]:
    """The edits that delete each key, for those that have lines of their own.

    A section that would be left empty, and so read as null, goes with its last key, whose edits repeat those
    of the others. That way any subset of the fixes can be applied.
    """
    found: dict[Keys, tuple[Edit, ...]] = {}
    sections = {keys[:end] for keys in doomed for end in range(len(keys))}

    def visit(node: Node, keys: Keys, parent: Node, has_own_lines: bool) -> Keys | None:
        """The last key in a value that is wholly doomed."""
        if keys in doomed:
            if has_own_lines:
                found[keys] = tuple(_line_edits(node, source))
            return keys
        if keys not in sections:
            return None
        shared = _shared_lines(node) | ({node.line} if keys else set())
        lasts = [
            visit(child, (*keys, key), node, shared.isdisjoint((child.line, child.end_line)))
            for key, child in node.children()
        ]
        if not keys or None in lasts or (last := lasts[-1]) is None:
            return None
        inside = [edit for inner in found if inner[: len(keys)] == keys for edit in found[inner]]
        is_removable = node.kind == "mapping" and parent.kind == "mapping" and not (node.beneath or node.anchor)
        if not is_removable or comment_on(source.lines[node.line - 1]):
            found.pop(last, None)
            return None
        if has_own_lines:
            covered = {line for edit in inside for line in range(edit.line, edit.end_line + 1)}
            found[last] = tuple(dict.fromkeys([*_line_edits(node, source, covered), *inside]))
        return last

    visit(body, (), body, has_own_lines=False)
    return found


def _shared_lines(section: Node) -> set[int]:
    """The lines on which one child ends and another begins, as in `{a: 1, b: 2}`."""
    edges = Counter(
        line for _, child in section.children() if not child.borrowed for line in {child.line, child.end_line}
    )
    return {line for line, count in edges.items() if count > 1}


def _line_edits(node: Node, source: Source, covered: Collection[int] = ()) -> Iterator[Edit]:
    """Deletions of a value's lines, around the comments that stand alone among them."""
    start = None
    for number in range(node.line, node.end_line + 2):
        is_inside = number <= node.end_line and number not in covered
        goes = is_inside and (node.kind == "string" or not source.lines[number - 1].lstrip().startswith("#"))
        if goes and start is None:
            start = number
        elif not goes and start is not None:
            yield Edit(source.path, start, number - 1, "")
            start = None


def confirmed(
    composer: Composer, edits: Mapping[str, Collection[Edit]], runs: Mapping[str, Iterable[Run]]
) -> dict[str, bool]:
    """The files whose edits, made together with those of the files before them, leave all their runs the same.

    Each comes with whether the keys also keep their order, which code that loops over a section can tell.
    """
    bodies: dict[str, Node] = {}
    keeps_order = {}
    for path, edited in _edited(composer, edits).items():
        file = composer.files[path]
        if edited.unusable or edited.yaml.package != file.yaml.package or not all_same(edited.parents, file.parents):
            continue
        pairs = [_before_and_after(composer, run, bodies | {path: edited.body}) for run in runs[path]]
        if all(same(before, after) for before, after in pairs):
            bodies[path] = edited.body
            keeps_order[path] = all(_key_order(before) == _key_order(after) for before, after in pairs)
    return keeps_order


def _edited(composer: Composer, edits: Mapping[str, Collection[Edit]]) -> dict[str, ConfigFile]:
    tree, written = composer.tree, {}
    for path, of_file in edits.items():
        try:
            written[path] = apply_edits(tree.snapshot.read(path), path, of_file)
        except UnreadableError:
            continue
    read = tree.analyser.facts(YAML, Snapshot.of(written), written)
    return {path: ConfigFile(path, read[path], tree.settings.configs.parent_keys) for path in sorted(read)}


def _before_and_after(composer: Composer, run: Run, bodies: Mapping[str, Node]) -> tuple[Node, Node]:
    before, after = composer.compose(run), composer.merged_with(run, bodies).config
    return _with_variants_laid_over(composer, before), _with_variants_laid_over(composer, after)


def _key_order(config: Node) -> list[Keys]:
    return [keys for keys, _ in config.leaves()]


def _with_variants_laid_over(composer: Composer, config: Node) -> Node:
    if not (variants := composer.variants(config)):
        return config
    listed = composer.tree.settings.configs.variant_keys
    shared = {key: value for key, value in config.entries.items() if key not in listed}
    return Node("mapping", 0, 0, entries=shared | variants)
