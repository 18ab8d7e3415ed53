"""Values that their option does not take."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.configs.linked.documents import place_of
from reviewer.configs.linked.sections import Section
from reviewer.configs.linked.targets import target_of
from reviewer.core.findings import Evidence, Location
from reviewer.repo.roles import is_test
from reviewer.semantics.libraries import loaders
from reviewer.semantics.modules import Symbol
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.judging import Verdict, judge
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Option
from reviewer.semantics.values.kinds import Class
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.syntax.yaml_scalars import is_text_to_pyyaml
from reviewer.tree import Tree

_NUMBER = re.compile(r":\s+([-+.\deE_]+)(?=\s*(?:[,}#]|$))")
_MOST_HOMES = 25


class Misfit(NamedTuple):
    """A value and the verdict on it. It `raises` if the run surely fails on it."""

    keys: Keys
    location: Location
    written: str
    verdict: Verdict
    evidence: tuple[Evidence, ...]
    raises: bool = False


def misfits_in(section: Section, tree: Tree) -> Iterator[Misfit]:
    """By the section's schemas or, for a key that has none, by all the fields of that name."""
    for name, node in section.entries():
        if node.path and not target_of(node):
            options = [(one.by_key[name], loader) for one, loader in section.fits if name in one.by_key]
            found = _by_schema(section, name, node, options, tree) or _as_text(section, name, node, options, tree)
            if found := found or (None if options else _by_namesakes(section, name, node, tree)):
                yield found


def _by_schema(
    section: Section, name: str, node: Node, options: list[tuple[Option, loaders.Loader]], tree: Tree
) -> Misfit | None:
    verdicts = [judge(node, option, loader) for option, loader in options]
    if not verdicts or not all(verdict.reason for verdict in verdicts):
        return None
    linked, keys, option = section.within, (*section.keys, name), options[0][0]
    is_changed = any(trace.may_set(root.child(*keys)) for trace, root in linked.traces)
    is_refused = all(verdict.outcome == "refused" for verdict in verdicts)
    is_followed = (section.by_target or (linked.is_followed and bool(linked.traces))) and not is_changed
    is_followed &= not section.is_converted
    names = tree.shared(CodeNames)
    if not (is_refused and is_followed):
        # Code that was not followed may know the value, or replace it first.
        is_known = node.kind == "string" and (not node.text.isidentifier() or names.has(node.text, "quoted"))
        is_sure = section.by_target or linked.links[0].kind != "guessed"
        if not verdicts[0].near and (is_known or node.kind == "null" or not is_sure or names.has(name, "set")):
            return None
        if verdicts[0].near and names.has(node.text, "quoted"):
            return None
    steps = [Evidence(f"`{option.name}` is declared here", option.path, option.line)]
    steps += [] if section.by_target else [linked.links[0].why]
    is_seen_whole = all(schema.opening is None or schema.opening.by != "our code" for schema, _ in section.fits)
    raises = is_refused and is_followed and is_seen_whole and node.kind != "null" and not is_test(node.path)
    return Misfit(keys, place_of(node, keys), node.shown(), verdicts[0], tuple(steps), raises)


def _by_namesakes(section: Section, name: str, node: Node, tree: Tree) -> Misfit | None:
    """A word that no code has, one letter from a choice of a field that has this key's name."""
    names = tree.shared(CodeNames)
    if node.kind != "string" or not node.text.isidentifier() or node.text in names.words or is_test(node.path):
        return None
    for path in names.files_with(name)[:_MOST_HOMES] if names.meant_by(node.text) else ():
        outline = tree.outline(path)
        for field in (one for one in (outline.definitions if outline else ()) if one.name.endswith(f".{name}")):
            owner = outline.get(field.name.rpartition(".")[0]) if outline else None
            schema = tree.shared(Schemas).of(Class(Symbol(path, owner))) if owner and owner.kind == "class" else None
            option = schema.options.get(name) if schema else None
            verdict = judge(node, option._replace(converted=False), loaders.ANNOTATION) if option else None
            if option and verdict and verdict.near:
                keys, step = (*section.keys, name), Evidence(f"`{field.name}` has these choices", path, field.line)
                return Misfit(keys, place_of(node, keys), node.shown(), verdict, (step,))
    return None


def _as_text(
    section: Section, name: str, node: Node, options: list[tuple[Option, loaders.Loader]], tree: Tree
) -> Misfit | None:
    """A number such as `3e-4`, which PyYAML leaves a string and the program then uses as it is."""
    linked, keys = section.within, (*section.keys, name)
    source = tree.source(node.path) if node.kind == "float" and node.line == node.end_line else None
    spellings = _NUMBER.findall(source.lines[node.line - 1]) if source else []
    written = next((text for text in spellings if is_text_to_pyyaml(text) and float(text) == float(node.text)), None)
    readers = {link.source.reader if link.source else link.loads[0].source.reader for link in linked.links}
    if not written or readers != {loaders.PLAIN_YAML} or linked.links[0].kind == "guessed":
        return None
    names = tree.shared(CodeNames)
    if any(names.files_with(word) for word in loaders.CHANGE_YAML):
        return None
    if any(option.converted or loader.checks != "nothing" for option, loader in options):
        return None
    steps = [Evidence(f"`{option.name}` is declared here", option.path, option.line) for option, _ in options[:1]]
    for trace, root in linked.traces:
        key = root.child(*keys)
        if key in trace.converted or key.source in trace.wrapped or trace.may_set(key):
            return None
        steps += [Evidence("it is used here as it is", *trace.handed_on[key])] if key in trace.handed_on else []
    is_a_number = all(any(shape.kind == "float" for shape in option.shapes) for option, _ in options)
    if not steps or not is_a_number:
        return None
    verdict = Verdict("undeclared", "is a string to PyYAML", _with_a_point(written))
    return Misfit(keys, place_of(node, keys), written, verdict, (steps[0], linked.links[0].why))


def _with_a_point(number: str) -> str:
    """YAML 1.1 wants a point, and a sign after the `e`."""
    digits, _, exponent = number.lower().partition("e")
    return f"{digits}{'.0' * ('.' not in digits)}e{'+' * exponent[0].isdigit()}{exponent}"
