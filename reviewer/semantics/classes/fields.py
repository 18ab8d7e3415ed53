"""The fields of a dataclass, an attrs or pydantic class, a NamedTuple, a TypedDict or a msgspec Struct."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewer.semantics.libraries import records
from reviewer.semantics.libraries.records import RecordKind
from reviewer.semantics.libraries.typing import FIRST_ARGUMENT, canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.summary import ClassBody, Write
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.tree import Tree

_TRUE, _FALSE, _REQUIRED = (Term("constant", text) for text in ("True", "False", "..."))
_NO_CALL = Term("call", parts=(UNKNOWN,))


class Field(NamedTuple):
    """`annotation`, `value` and `specifier` are terms of the owner's file, and UNKNOWN where there is none.

    `value` is what follows the `=`, and `specifier` the `Field(...)` or `field(...)` call there or in `Annotated`.
    `keyword` is the constructor's name for it: its alias, or for attrs its name without leading underscores.
    A TypedDict's key that may be left out `has_default`, and an `InitVar` is not `is_stored`.
    """

    name: str
    owner: Symbol
    line: int
    annotation: Term
    value: Term
    specifier: Term
    keyword: str
    has_default: bool
    in_init: bool
    keyword_only: bool
    is_stored: bool


class Record(NamedTuple):
    """`fields` are in Python's order. Unless it `is_complete`, a base that we cannot see may add more.

    `maker` is the nearest class that is itself a record, and `makes_init` says that it generates a constructor.
    """

    kind: RecordKind
    fields: dict[str, Field]
    is_complete: bool
    maker: Symbol
    makes_init: bool

    @property
    def parameters(self) -> list[Field]:
        """What the generated constructor takes, in its order."""
        return sorted((one for one in self.fields.values() if one.in_init), key=lambda one: one.keyword_only)


def record_of(symbol: Symbol, program: Program) -> Record | None:
    """A class's fields, its ancestors' included. None if no class in its order is known to have any."""
    return program.tree.shared(_Records).of(symbol)


class _Making(NamedTuple):
    """How one class is made a record: `options` are its decorator's keywords, or else its own."""

    kind: RecordKind
    decorator: str
    options: dict[str, Term]


class _Records:
    def __init__(self, tree: Tree) -> None:
        self._program = tree.shared(Program)
        self._known: dict[Symbol, Record | None] = {}

    def of(self, symbol: Symbol) -> Record | None:
        if symbol not in self._known:
            self._known[symbol] = None
            self._known[symbol] = self._read(symbol)
        return self._known[symbol]

    def _read(self, symbol: Symbol) -> Record | None:
        order = self._program.classes.order(symbol)
        ours = [one for one in order[1:] if isinstance(one, Symbol)]
        is_complete = all(
            isinstance(one, Symbol) or (isinstance(one, Foreign) and one.name in records.BASES_WITHOUT_FIELDS)
            for one in order
        )
        if (making := self._making(symbol)) is None:
            inherited = next(filter(None, (self.of(one) for one in ours if self._making(one))), None)
            return inherited and inherited._replace(is_complete=is_complete)
        fields: dict[str, Field | None] = {}
        for base in reversed(ours):
            if making.kind == "pydantic":
                # Even a plain mixin's annotations count.
                fields |= self._own(base, making)
            elif (record := self.of(base)) and record.kind == making.kind:
                fields |= record.fields
        own = dict(self._own(symbol, making))
        if making.kind == "attrs":
            # It moves a field that is declared again to its new place.
            fields = {name: one for name, one in fields.items() if name not in own}
        kept = {name: one for name, one in (fields | own).items() if one}
        return Record(making.kind, kept, is_complete, symbol, making.options.get("init") != _FALSE)

    def _making(self, symbol: Symbol) -> _Making | None:
        if (body := self._program.bodies.of_class(symbol)) is None:
            return None
        for decorator in body.decorators:
            call = decorator if decorator.kind == "call" else Term("call", parts=(decorator,))
            if kind := records.RECORD_DECORATORS.get(name := self._name(call.parts[0], symbol.path)):
                return _Making(kind, name, {one.text: one.parts[0] for one in call.parts if one.kind == "keyword"})
        for base in self._program.classes.order(symbol):
            if isinstance(base, Foreign) and (kind := records.RECORD_BASES.get(base.name)):
                # A NamedTuple's subclass is a plain class.
                is_made = kind != "namedtuple" or base in self._program.classes.bases(symbol)
                return _Making(kind, "", body.keywords) if is_made else None
        return None

    def _own(self, symbol: Symbol, making: _Making) -> Iterator[tuple[str, Field | None]]:
        """The fields in one body. None stands for a name that is annotated but is no field."""
        body = self._program.bodies.of_class(symbol)
        keyword_only = making.kind in ("pydantic", "typeddict") or making.options.get("kw_only") == _TRUE
        for name, write in self._declarations(body, symbol.path, making) if body else ():
            annotation = write.value.parts[0] if write.value.kind == "declared" else UNKNOWN
            forms = dict(self._forms(annotation, symbol.path))
            is_private = making.kind == "pydantic" and (name.startswith("_") or name == "model_config")
            if "dataclasses.KW_ONLY" in forms:
                keyword_only = True
            elif "typing.ClassVar" in forms or is_private:
                yield name, None
            else:
                yield name, self._field(name, symbol, write.line, annotation, making, keyword_only)

    def _declarations(self, body: ClassBody, path: str, making: _Making) -> list[tuple[str, Write]]:
        writes = [(name, one) for name, writes in body.members.items() for one in writes if not one.method]
        annotated = [(name, one) for name, one in writes if one.value.kind == "declared"]
        if making.kind != "attrs":
            return annotated
        specified = [(name, one) for name, one in writes if self._callee(_value(one), path) in records.ATTRS_SPECIFIERS]
        is_classic = making.decorator in records.CLASSIC_ATTRS and making.options.get("auto_attribs") != _TRUE
        return specified if is_classic or any(one not in annotated for one in specified) else annotated

    def _field(
        self, name: str, owner: Symbol, line: int, annotation: Term, making: _Making, keyword_only: bool
    ) -> Field:
        value, forms = self._assigned(owner, name), dict(self._forms(annotation, owner.path))
        extras = forms.get("typing.Annotated", UNKNOWN).parts[2:] if making.kind == "pydantic" else ()
        calls = [one for one in (value, *extras) if one and self._callee(one, owner.path) in records.SPECIFIERS]
        call = calls[0] if calls else _NO_CALL
        if making.kind == "typeddict":
            is_partial = making.options.get("total") == _FALSE and "typing.Required" not in forms
            has_default = is_partial or "typing.NotRequired" in forms
        else:
            has_default = (
                (value is not None and value not in calls and (making.kind, value) != ("pydantic", _REQUIRED))
                or any(self._gives_default(one, owner.path) for one in calls)
                or (value is None and making.kind == "dataclass" and self._inherits_default(owner, name))
                or (making.kind == "attrs" and self._has_default_method(owner, name))
            )
        alias, own_choice = call.argument(None, "alias"), call.argument(None, "kw_only")
        keyword = name.lstrip("_") if making.kind == "attrs" else name
        return Field(
            name,
            owner,
            line,
            annotation,
            value or UNKNOWN,
            calls[0] if calls else UNKNOWN,
            keyword=alias.text if alias and alias.kind == "string" else keyword,
            has_default=has_default,
            in_init=making.kind == "pydantic" or call.argument(None, "init") != _FALSE,
            keyword_only=keyword_only if own_choice is None or making.kind == "pydantic" else own_choice == _TRUE,
            is_stored="dataclasses.InitVar" not in forms,
        )

    def _assigned(self, owner: Symbol, name: str) -> Term | None:
        """The last value that a class's body gives a name."""
        body, outline = self._program.bodies.of_class(owner), self._program.tree.outline(owner.path)
        values = [_value(one) for one in (body.members.get(name, ()) if body else ()) if not one.method]
        if known := [one for one in values if one != UNKNOWN]:
            return known[-1]
        # A term does not tell a value that is too hard to read from none at all.
        written = outline.get(f"{owner.definition.name}.{name}") if values and outline and owner.definition else None
        return UNKNOWN if written and written.value else None

    def _gives_default(self, call: Term, path: str) -> bool:
        default = call.argument(0 if self._callee(call, path) in records.DEFAULT_COMES_FIRST else None, "default")
        has_factory = any(one.kind == "star" or one.text in ("default_factory", "factory") for one in call.parts[1:])
        return has_factory or default not in (None, _REQUIRED)

    def _inherits_default(self, owner: Symbol, name: str) -> bool:
        """A dataclass looks a default up like any attribute of the class, where a factory leaves none."""
        for member in self._program.classes.members(owner, name, after=owner):
            value = self._assigned(member.owner, name)
            is_specifier = value and self._callee(value, member.owner.path) in records.SPECIFIERS
            if value and (not is_specifier or value.argument(None, "default")):
                return True
        return False

    def _has_default_method(self, owner: Symbol, name: str) -> bool:
        """`@size.default`."""
        prefix = f"{owner.definition.name}." if owner.definition else ""
        functions = self._program.bodies.summary(owner.path).functions
        methods = (one for symbol, bodies in functions.items() if symbol.startswith(prefix) for one in bodies)
        decorators = (one for method in methods for one in method.decorators if one.kind == "attribute")
        return any(one.text == "default" and one.parts[0].name == name for one in decorators)

    def _forms(self, annotation: Term, path: str) -> Iterator[tuple[str, Term]]:
        """An annotation's layers from the outside in, such as `ClassVar` and `Annotated`, each with its name."""
        is_applied = annotation.kind == "subscript"
        name = self._name(annotation.parts[0] if is_applied else annotation, path)
        yield name, annotation
        if is_applied and name in FIRST_ARGUMENT and annotation.parts[1:]:
            yield from self._forms(annotation.parts[1], path)

    def _callee(self, term: Term, path: str) -> str:
        return self._name(term.parts[0], path) if term.kind == "call" else ""

    def _name(self, term: Term, path: str) -> str:
        found = self._program.values(term, path)
        return next((canonical(one.name) for one in found if isinstance(one, Foreign)), "")


def _value(write: Write) -> Term:
    return write.value.parts[1] if write.value.kind == "declared" else write.value
