"""What a run's keys hold when its program loads them: the value that is written, or else the schema's default."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from reviewer.configs.constraints.recipes import Input
from reviewer.configs.linked.launches import Launch, value_at
from reviewer.configs.linked.sections import Fit, sections_of
from reviewer.configs.references import dereference
from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.libraries import loaders
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Option, Schema
from reviewer.semantics.tracing.formulas import Constant, Found
from reviewer.semantics.values.kinds import Class
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree

_KEPT_BY = {"string": {"str"}, "int": {"int", "float"}, "float": {"float"}, "bool": {"bool"}, "list": {"list"}}


class Held(NamedTuple):
    """A value, with the `node` that writes it or the `option` whose default it is."""

    value: Any
    node: Node | None = None
    option: Option | None = None


NOT_KNOWN = Held(Found.UNKNOWN)


class Values:
    """One input's values: `at` some keys once its schemas have them, or `as_written`. `sections` are its mappings."""

    def __init__(self, given: Input, path: str, tree: Tree) -> None:
        self._tree = tree
        self._config, link = given
        found = sections_of(path, self._config, tree, [link] if link else [])
        self.sections = {section.keys: section for section in found}
        is_read = link and link.source and link.source.kind == "document" and path
        self._launch = Launch(tree, path, link) if link and is_read else None
        self.as_written = cache(self._as_written)
        self.setting_methods = tree.shared(_setting_methods)
        self.at = cache(self._at)
        self.fit = cache(self._fit)

    def _as_written(self, keys: Keys) -> Held:
        """A value before any schema has seen it."""
        value, node = value_at(self._config, keys), dereference(self._config, keys)
        if node and node.kind == "list" and any(one.is_interpolation or one.kind == "opaque" for _, one in node.walk()):
            return NOT_KNOWN
        return Held(value, node)

    def _at(self, keys: Keys) -> Held:
        held, fit = self.as_written(keys), self.fit(keys[:-1]) if keys else None
        if held.value is Found.UNKNOWN or not keys:
            return held
        if fit is None or fit[0].kind == "typeddict":
            is_described = any(one.fits for at in range(len(keys)) if (one := self.sections.get(keys[:at])))
            is_supplied = self._launch.is_supplied(keys) if self._launch else is_described or not held.node
            is_lenient = self._launch and self._launch.root.source in self._launch.trace.lenient
            return NOT_KNOWN if held.value is Found.ABSENT and (is_supplied or is_lenient) else held
        schema, loader = fit
        namesakes = [one for one in schema.options.values() if one.name == keys[-1]]
        if len(namesakes) != 1 or (schema.kind == "parser" and keys[-1] in schema.members):
            # A library's base converts much of what it takes, but leaves a count as it is.
            return held if held.node and held.node.kind == "int" and schema.opening and not namesakes else NOT_KNOWN
        option = namesakes[0]
        is_aliased = any(self._config.at((*keys[:-1], one)) for one in option.keys if one != keys[-1])
        is_rewritten = schema.kind == "pydantic" and "__init__" in schema.members
        if is_aliased or is_rewritten or (option.converted and not self._is_only_reassigned(option, schema)):
            return NOT_KNOWN
        if held.node:
            return held if _is_kept(held.node, option, loader) else NOT_KNOWN
        return self._default(keys, option, schema, loader)

    def _fit(self, keys: Keys) -> Fit | None:
        """The one schema of a section, which may be absent."""
        if section := self.sections.get(keys):
            return section.fits[0] if len(section.fits) == 1 and not section.is_converted else None
        outer = self.fit(keys[:-1]) if keys and not self._config.at(keys) else None
        option = outer[0].options.get(keys[-1]) if outer else None
        inner = self._tree.shared(Schemas).inner(option.shapes, outer[1]) if outer and option else []
        return (inner[0], outer[1]) if outer and len(inner) == 1 else None

    def _default(self, keys: Keys, option: Option, schema: Schema, loader: loaders.Loader) -> Held:
        section = self.sections.get(keys[:-1])
        may_be_passed = (section and section.by_target) or (schema.kind == "signature" and loader == loaders.CALL)
        may_be_parsed = option.positional or (schema.kind == "parser" and schema.opening)
        if may_be_passed or may_be_parsed or loader in (loaders.SETTINGS, loaders.ANNOTATION):
            return NOT_KNOWN
        is_declared = all(self._is_left_alone(keys[:at], keys[at]) for at in range(1, len(keys)))
        if not (is_declared and isinstance(option.default, Constant)):
            return NOT_KNOWN
        # argparse converts a default that is text.
        is_converted = isinstance(option.default.value, str) and loader.checks == "text" and not _is_text(option)
        return NOT_KNOWN if is_converted else Held(option.default.value, option=option)

    def _is_left_alone(self, section: Keys, name: str) -> bool:
        """Whether a section's own default, such as `Optim(lr=1)`, leaves one of its keys as its class declares it."""
        program, outer, inner = self._tree.shared(Program), self.fit(section[:-1]), self.fit(section)
        if outer is None or inner is None:
            return outer is None and section in self.sections
        path, made = _default_term(outer[0], section[-1], program)
        if made is None or made == NONE:
            return section in self.sections
        callee, *arguments = made.parts if made.kind == "call" else (made,)
        classes = [one.symbol for one in program.values(callee, path) if isinstance(one, Class)]
        return classes == [inner[0].symbol] and all(one.kind == "keyword" and one.text != name for one in arguments)

    def _is_only_reassigned(self, option: Option, schema: Schema) -> bool:
        """What a dataclass's methods assign is followed in their traces."""
        return schema.kind == "dataclass" and bool(self.setting_methods(schema, option.name))


def _setting_methods(tree: Tree) -> Callable[[Schema, str], set[str]]:
    """Gives the methods of a record's class that assign to a field. Many runs share one schema."""

    @cache
    def methods(schema: Schema, name: str) -> set[str]:
        if schema.symbol is None or schema.kind == "signature":
            return set()
        members = tree.shared(Program).classes.members(schema.symbol, name)
        return {write.method for member in members for write in member.writes if write.method}

    return methods


def _default_term(schema: Schema, name: str, program: Program) -> tuple[str, Term | None]:
    """The file and the expression of an option's default, or of the class that makes it."""
    option = schema.options.get(name)
    if option is None or schema.symbol is None or option.required:
        return "", None if option else UNKNOWN
    if body := program.bodies.of_function(schema.symbol) if schema.kind == "signature" else None:
        return option.path, program.bodies.declaration(body.parameters.get(name, UNKNOWN), option.path)[1]
    record = record_of(schema.symbol, program)
    if record is None or (field := record.fields.get(name)) is None:
        return "", UNKNOWN
    if field.specifier.kind != "call":
        return option.path, field.value
    made = field.specifier.argument(None, "default_factory") or field.specifier.argument(0, "default") or UNKNOWN
    return option.path, made.parts[0] if made.kind == "lambda" else made


def _is_kept(node: Node, option: Option, loader: loaders.Loader) -> bool:
    """Whether a value arrives as it is written, and not as a number, an enum's member or the like."""
    kinds = {shape.kind for shape in option.shapes}
    if node.kind == "null":
        return loader.checks != "text"
    if loader.checks == "nothing" or node.kind == "mapping" or ("any" in kinds and loader.checks != "text"):
        return loader != loaders.CONVERTER or node.kind != "string" or _is_text(option)
    is_a_choice = any(node.plain() in shape.choices and not shape.names for shape in option.shapes)
    return is_a_choice or not kinds.isdisjoint(_KEPT_BY.get(node.kind, ()))


def _is_text(option: Option) -> bool:
    return all(shape.kind in ("str", "none", "choice") and not shape.names for shape in option.shapes)
