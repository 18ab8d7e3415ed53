"""One scope's terms as formulas, once its parameters are given."""

from collections.abc import Callable
from typing import Protocol

from reviewer.semantics.libraries.loaders import ANNOTATION
from reviewer.semantics.program import Program
from reviewer.semantics.tracing.formulas import (
    OPAQUE,
    Built,
    Code,
    Constant,
    Formula,
    Key,
    Operation,
    constant_of,
    elements_of,
    entries_of,
    operation,
    parts_of,
    subject_of,
    text_of,
)
from reviewer.semantics.tracing.trace import Activation, Place, Read, Trace, Typing
from reviewer.semantics.tracing.uses import Scope
from reviewer.semantics.values.kinds import Class, Instance, Written, present
from reviewer.semantics.values.terms import Term

_DEEPEST_TERM = 100


class Run(Protocol):
    """What a frame needs of the tracer."""

    program: Program
    trace: Trace
    start: str
    nesting: int

    def call(self, frame: "Frame", call: Term) -> Formula:
        """Follow a call, and give its result."""

    def attribute(self, owner: Built, name: str) -> Formula:
        """What an object's methods give an attribute."""


class Frame:
    """`given` goes by a parameter's term, and `this` is the receiver. `depth` and `detours` count the calls that led
    here: all of them, and those that were given no settings. While it `seeks_loaders`, it follows those too.
    """

    def __init__(self, run: Run, path: str, scope: Scope, given: dict[Term, Formula], this: Formula = OPAQUE) -> None:
        self.run = run
        self.path = path
        self.this = this
        self.activation = Activation(path, scope, self.formula)
        self.result: Formula = OPAQUE
        self.depth = self.detours = 0
        self.seeks_loaders = path == run.start
        self.entered: dict[Term, Frame] = {}
        self._known = dict(given)
        self._lookups: dict[Term, tuple[Key, bool]] = {}
        self._place: Place | None = None

    def walk(self) -> None:
        """Record all that the scope does."""
        for use in self.activation.scope.uses:
            self._place = place = Place(self.activation, use, len(self.run.trace.places))
            self.run.trace.places.append(place)
            if use.value is None:
                self._evaluate(place)
            else:
                self._assign(use.term, use.value)
        self._place = None

    def formula(self, term: Term) -> Formula:
        """What a term of this file is worth here."""
        if (known := self._known.get(term)) is not None:
            return known
        if (step := _STEPS.get(term.kind)) is None or self.run.nesting > _DEEPEST_TERM:
            return OPAQUE
        self._known[term] = OPAQUE
        self.run.nesting += 1
        found = self._known[term] = step(self, term)
        self.run.nesting -= 1
        return found

    def look_up(self, term: Term, section: Key, name: str | None, default: Formula | None) -> Formula:
        """Note that a term reads a key, which is `name` or else is computed."""
        if not name:
            return self.hand_on(section, term.line)
        key = section.child(*(name.split(".") if term.kind == "call" else [name]))
        self._lookups[term] = key, default is None
        return Key(key.source, key.keys, default)

    def write(self, section: Key, name: str | None, value: Formula = OPAQUE) -> None:
        """Note that code sets a key, which is `name` or else is computed."""
        if not name:
            self.run.trace.grown.add(section.child())
            self.run.trace.grown_at.setdefault(section.child(), len(self.run.trace.places) - 1)
        elif value != (key := section.child(*name.split("."))):
            self.run.trace.written[key].append(value)
            self.run.trace.written_at[key].append(self._place)

    def hand_on(self, value: Formula, line: int) -> Formula:
        """Note that the settings in a value go where they are not followed."""
        for part in parts_of(value):
            if isinstance(part, Key):
                self.run.trace.handed_on.setdefault(part.child(), (self.path, line))
                self.run.trace.handed_on_at.setdefault(part.child(), len(self.run.trace.places) - 1)
        return OPAQUE

    def annotate(self, value: Formula, annotation: Term, line: int) -> None:
        """Note the class with which a section is annotated."""
        if isinstance(key := subject_of(value), Key) and key.source.kind != "parser" and annotation.kind != "unknown":
            match present(self.run.program.allowed(annotation, self.path)):
                case (Instance(symbol=symbol),):
                    self.run.trace.typings[key.child()].append(Typing(Class(symbol), ANNOTATION.name, self.path, line))

    def _evaluate(self, place: Place) -> None:
        use, term = place.use, place.use.term
        self.formula(term)
        if callee := self.entered.get(term):
            callee.activation.callers.append(place)
        while True:
            if found := self._lookups.get(term):
                key, required = found
                self.run.trace.reads[key].append(
                    Read(key, required and not use.forgives, term.kind != "subscript", place)
                )
            if term.kind not in ("attribute", "subscript") or term.parts[0].kind == "call":
                return
            term = term.parts[0]

    def _assign(self, target: Term, value: Term) -> None:
        if target.kind in ("attribute", "subscript"):
            name = target.text or text_of(self.formula(target.parts[-1]))
            for section in parts_of(self.formula(target.parts[0])):
                if isinstance(section, Key):
                    self.write(section, name, self.formula(value))

    def _variable(self, term: Term) -> Formula:
        bound = self.run.program.bodies.summary(self.path).bindings.get(term.text)
        return self.formula(bound) if bound else OPAQUE

    def _declared(self, term: Term) -> Formula:
        value = self.formula(term.parts[1])
        self.annotate(value, term.parts[0], term.parts[1].line)
        return value

    def _filled(self, term: Term) -> Formula:
        """What is added to a section is noted where that is done. Any other container is no longer as written."""
        container = self.formula(term.parts[0])
        return OPAQUE if isinstance(container, Operation) and container.name != "either" else container

    def _builtin(self, term: Term) -> Formula:
        if term.text == "__name__":
            return Constant("__main__" if self.path == self.run.start else self.path)
        return self._code(term)

    def _code(self, term: Term) -> Formula:
        return Code(Written(term, self.path))

    def _receiver(self, term: Term) -> Formula:
        return self.this

    def _attribute(self, term: Term) -> Formula:
        owner = subject_of(self.formula(term.parts[0]))
        if isinstance(owner, Key) and owner.source.kind != "parser":
            if term.text == "__dict__":
                return owner
            wrapper = self.run.trace.wrappers.get(owner.child())
            if wrapper and any(self.run.program.classes.members(wrapper.symbol, term.text)):
                # The wrapper's own property answers, and may well use the key of its name.
                return self.hand_on(owner.child(term.text), self._place.use.line if self._place else 0)
            return OPAQUE if term.text.startswith("_") else self.look_up(term, owner, term.text, None)
        if isinstance(owner, Code):
            return Code(Written(Term("attribute", term.text, (owner.written.term,)), owner.written.path))
        return self.run.attribute(owner, term.text) if isinstance(owner, Built) else OPAQUE

    def _subscript(self, term: Term) -> Formula:
        owner = subject_of(self.formula(term.parts[0]))
        if owner == OPAQUE:
            return OPAQUE
        key = self.formula(term.parts[-1])
        if isinstance(owner, Key):
            return self.look_up(term, owner, text_of(key), None)
        items, position = elements_of(owner) or (), key.value if isinstance(key, Constant) else None
        if isinstance(position, int) and -len(items) <= position < len(items):
            return items[position]
        return (entries_of(owner) or {}).get(key, OPAQUE) if key != OPAQUE else OPAQUE

    def _item(self, term: Term) -> Formula:
        whole = subject_of(self.formula(term.parts[0]))
        items = elements_of(whole)
        return operation("either", items) if items else self.hand_on(whole, term.parts[0].line)

    def _display(self, term: Term) -> Formula:
        if any(part.kind == "star" for part in term.parts):
            return OPAQUE
        parts = [one for part in term.parts for one in (part.parts if part.kind == "pair" else (part,))]
        return operation("dict" if term.text == "dict" else "tuple", map(self.formula, parts))

    def _operation(self, term: Term) -> Formula:
        operands = [self.formula(part) for part in term.parts]
        match term.text, [subject_of(one) for one in operands]:
            case (("in" | "not in"), [Constant(value=str(name)), Key() as section]):
                self.look_up(term, section, name, OPAQUE)
            case "or", [Key() as section, Operation(name="dict", operands=()) as empty]:
                return Key(section.source, section.keys, empty)
        return operation(term.text, operands)


_STEPS: dict[str, Callable[[Frame, Term], Formula]] = {
    "variable": Frame._variable,
    "declared": Frame._declared,
    "filled": Frame._filled,
    "builtin": Frame._builtin,
    **dict.fromkeys(("import", "definition"), Frame._code),
    **dict.fromkeys(("self", "cls", "super"), Frame._receiver),
    **dict.fromkeys(("string", "number", "constant"), lambda frame, term: constant_of(term)),
    "attribute": Frame._attribute,
    "subscript": Frame._subscript,
    "item": Frame._item,
    "display": Frame._display,
    "operation": Frame._operation,
    "call": lambda frame, term: frame.run.call(frame, term),
    "either": lambda frame, term: operation("either", map(frame.formula, term.parts)),
    **dict.fromkeys(("entered", "awaited"), lambda frame, term: frame.formula(term.parts[0])),
}
