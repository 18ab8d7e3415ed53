"""The code that a schema runs on its own values: validators, `__post_init__`, and methods that a program calls."""

from collections.abc import Iterator
from functools import cache

from reviewer.semantics.calls.functions import is_bound
from reviewer.semantics.libraries import declarations
from reviewer.semantics.modules import Symbol
from reviewer.semantics.schemas.schema import Schema
from reviewer.semantics.schemas.shapes import library_name
from reviewer.semantics.tracing.formulas import OPAQUE, Built, Formula, Key, Source, alternatives_of, text_of
from reviewer.semantics.tracing.frames import Frame
from reviewer.semantics.tracing.trace import Arguments, Trace
from reviewer.semantics.tracing.tracer import Tracer, arguments_of
from reviewer.semantics.tracing.uses import Scope
from reviewer.semantics.values.kinds import Function
from reviewer.semantics.values.terms import UNKNOWN, Term, attribute
from reviewer.tree import Tree

OWN = Key(Source("document", "a schema", "", 0))
"""In these traces, the section that is given to the schema."""
AS_WRITTEN = "<as written>"
"""The step at which validators see a section with no defaults filled in."""
BUILDING = "<building>"


def hook_trace(schema: Schema, step: str, tree: Tree) -> Trace:
    """What a schema does at one step: `AS_WRITTEN`, `BUILDING`, or a call to the method of that name."""
    return tree.shared(_Traces).of(schema, step)


class _Traces:
    def __init__(self, tree: Tree) -> None:
        self.of = cache(lambda schema, step: _HookTracer(schema, tree).run(step) if schema.symbol else Trace())


class _HookTracer(Tracer):
    def __init__(self, schema: Schema, tree: Tree) -> None:
        assert schema.symbol
        super().__init__(tree, "", deep=schema.kind != "signature")
        self._schema = schema
        self._symbol = schema.symbol
        self._outside = Frame(self, schema.path, Scope("", [], [], []), {})

    def run(self, step: str) -> Trace:
        if self._schema.kind == "signature":
            if step == BUILDING:
                self._call_with_keywords()
        elif step in (AS_WRITTEN, BUILDING):
            for function, decorator in self._validators():
                self._validate(function, decorator, step)
            for name in declarations.AFTER_INIT.get(self._schema.kind, ()) if step == BUILDING else ():
                self._start(self._named(name), Arguments(whole=False), OWN)
        else:
            self._start(self._named(step), Arguments(whole=False), OWN)
        return self.trace

    def call(self, frame: Frame, call: Term) -> Formula:
        """The section is an object of the schema's class, so its methods are followed."""
        callee = call.parts[0]
        if callee == attribute(Term("builtin", "object"), "__setattr__") and len(call.positional) > 1:
            if isinstance(section := frame.formula(call.positional[0]), Key):
                frame.write(section, text_of(frame.formula(call.positional[1])))
            return OPAQUE
        is_own = callee.kind == "attribute" and frame.this == OWN and frame.formula(callee.parts[0]) == OWN
        method = self._method(Built(self._symbol), callee, frame) if is_own else None
        if isinstance(method, Function) and (entered := self.enter(frame, method, arguments_of(frame, call), OWN)):
            frame.entered[call] = entered
            return entered.result
        return OPAQUE if is_own and callee.parts[0].kind == "super" else super().call(frame, call)

    def _named(self, name: str) -> Function | None:
        method = self._method(Built(self._symbol), attribute(UNKNOWN, name), self._outside)
        return method if isinstance(method, Function) else None

    def _start(self, function: Function | None, arguments: Arguments, this: Formula = OPAQUE) -> Frame | None:
        frame = self.enter(self._outside, function, arguments, this) if function else None
        if frame:
            frame.activation.starts = True
        return frame

    def _call_with_keywords(self) -> None:
        arguments = Arguments(keywords=tuple((name, OWN.child(name)) for name in self._schema.options), whole=False)
        if self._symbol.definition and self._symbol.definition.kind == "class":
            self._start(self._named("__init__"), arguments, Built(self._symbol))
        else:
            self._start(Function(self._symbol), arguments)

    def _validators(self) -> Iterator[tuple[Function, Term]]:
        owners = (one for one in self.program.classes.order(self._symbol) if isinstance(one, Symbol))
        bodies = filter(None, map(self.program.bodies.of_class, owners))
        for name in dict.fromkeys(name for body in bodies for name in body.members if name not in self._schema.options):
            body = self.program.bodies.of_function(method.symbol) if (method := self._named(name)) else None
            if method and body:
                yield from ((method, one) for one in body.decorators)

    def _validate(self, function: Function, decorator: Term, step: str) -> None:
        call = decorator if decorator.kind == "call" else Term("call", parts=(decorator,))
        kind = library_name(call.parts[0], function.symbol.path, self.program).rpartition(".")[2]
        mode, pre = call.argument(None, "mode"), call.argument(None, "pre")
        is_early = (mode is not None and mode.text != "after") or (pre is not None and pre.text != "False")
        if is_early != (step == AS_WRITTEN):
            return
        if kind in declarations.MODEL_VALIDATORS:
            is_on_the_object = kind == "model_validator" and not is_early
            self._check(function, OWN, OWN if is_on_the_object else OPAQUE)
        elif kind in declarations.FIELD_VALIDATORS:
            named = [one.text if one.kind == "string" else "*" for one in call.parts[1:] if one.kind != "keyword"]
            for name in self._schema.options if "*" in named else named:
                # A default is not validated, and a lookup with one of its own is unknown where the key is absent.
                self._check(function, Key(OWN.source, (name,), OPAQUE))

    def _check(self, validator: Function, given: Key, this: Formula = OPAQUE) -> None:
        """Walk a validator. What it gives back replaces what it was given."""
        arguments = Arguments(() if this == OWN else (given,), whole=False)
        frame = self._start(validator, arguments, this) if is_bound(validator) else None
        if frame is None or any(one != given for one in alternatives_of(frame.result)):
            self._outside.write(OWN, given.keys[0] if given.keys else None)
