"""Whether a class, or an object of it, has a member: yes, no, or unknown because."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from reviewer.repo.roles import is_test
from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.classes.hierarchy import Ancestor
from reviewer.semantics.classes.setters import CONSTRUCTORS, SETTERS, Setter, Setters
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.glances import may_assign
from reviewer.semantics.libraries import members as known
from reviewer.semantics.libraries.decorators import KEEP_THE_FUNCTION
from reviewer.semantics.libraries.records import RECORD_DECORATORS
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Gap, Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Unknown, Value, Written, present
from reviewer.semantics.values.terms import Term, item
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_HARMLESS_DECORATORS = known.ADD_NO_MEMBERS | KEEP_THE_FUNCTION | RECORD_DECORATORS.keys()
_NO_SETTERS = Setters([], [], set())


class Has(Enum):
    """`UNLIKELY` is unknown too, but only through code that seldom adds a member, such as a decorator."""

    YES = 0
    UNKNOWN = 1
    UNLIKELY = 2
    NO = 3


class Presence(NamedTuple):
    """`because` completes a sentence. `given_at` is the path and line of other code that may set that very name."""

    has: Has
    because: str = ""
    given_at: tuple[str, int] | None = None


class Members:
    """Get one with `tree.shared(Members)`. `reader` is the file that asks: what a test sets holds only for tests."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._words = tree.shared(Words)
        self.names = cache(self._names)
        self.family = cache(self._family)
        self._setters = cache(self._read_setters)
        self._opening = cache(self._find_opening)

    def presence(self, owner: Class | Instance, name: str, reader: str) -> Presence:
        """Whether it has a member. For one that is not exact, a subclass's counts."""
        of_any = known.OF_EVERY_CLASS if isinstance(owner, Class) else known.OF_A_HANDLE
        if name in self.names(owner.symbol) or name in of_any:
            return Presence(Has.YES)
        # The class's own doubts come first, since the rest must read other files.
        hidden = self._hidden(self._program.classes.order(owner.symbol), name)
        return hidden or self.given(owner, name, reader) or self.doubt(owner, name, reader) or Presence(Has.NO)

    def given(self, owner: Class | Instance, name: str, reader: str) -> Presence | None:
        """Whether a subclass has this very name, or other code may set it."""
        family = self.family(owner)
        if any(name in self._own_names(one) for one in family):
            return Presence(Has.YES)
        return self.set_outside(family, name, reader)

    def set_outside(self, family: Sequence[Ancestor], name: str, reader: str) -> Presence | None:
        """Where code sets a name on something that may be of one of these classes."""
        paths = sorted(path for path in self._words.files_with(name) if is_test(reader) or not is_test(path))
        paths = may_assign(name, paths, self._tree)
        self._tree.readable_facts(SETTERS, paths)
        for path in sorted(paths, key=lambda path: path != reader):
            for setter in self._setters(path).setters:
                if setter.pattern == name and self._reaches(setter, path, family) is not False:
                    return Presence(Has.UNKNOWN, "other code may set it", (path, setter.line))
        return None

    def doubt(self, owner: Class | Instance, name: str, reader: str) -> Presence | None:
        """Whether code that does not spell a name out may supply it."""
        family = self.family(owner)
        if hidden := self._hidden(family, name):
            return hidden
        if not owner.exact and Foreign("typing.Protocol") in self._program.classes.bases(owner.symbol):
            return Presence(Has.UNKNOWN, "it is a protocol, which stands for other classes")
        if name in known.ADDED_BY_WRAPPERS and Foreign("torch.nn.Module") in family:
            return Presence(Has.UNKNOWN, "a wrapper of torch's may stand in for it")
        if not any(self._own_names(one) for one in family):
            return Presence(Has.UNKNOWN, "it is empty, and there to be filled")
        ours = [one for one in family if isinstance(one, Symbol)]
        for path in dict.fromkeys([reader, owner.symbol.path]):
            for setter in self._setters(path).setters:
                if self._may_name(setter, name, path) and self._reaches(setter, path, family) is not False:
                    return Presence(Has.UNLIKELY, f"`{path}` sets attributes by computed names")
        reasons = (reason for one in ours for reason in self._fillers(one))
        reason = next(reasons, "") or ("" if owner.exact else self._incompleteness(owner.symbol, family))
        return Presence(Has.UNLIKELY, reason) if reason else None

    def is_supplied(self, owner: Class | Instance, name: str, reader: str) -> bool:
        """Whether anything but a plain assignment in its own order may give it a member."""
        family, order = self.family(owner), self._program.classes.order(owner.symbol)
        ours = [one for one in order if isinstance(one, Symbol)]
        return bool(
            any(name in self._own_names(one) for one in family if one not in ours)
            or any(setter.pattern == name for one in ours for setter in self._own_setters(one))
            or self.set_outside(family, name, reader)
            or self.doubt(owner, name, reader)
        )

    def gap(self, name: str, importer: str) -> Gap | None:
        """Where an absolute first-party name surely fails to resolve. None: it resolves, may do, or is not ours."""
        return self._program.modules.gap(name, importer, self.lacks)

    def lacks(self, symbol: Symbol, name: str) -> bool:
        """Whether something is a class, and neither it nor any of its bases can have a name."""
        if self._program.bodies.of_class(symbol) is None or name.startswith("__") or name in known.OF_EVERY_CLASS:
            return False
        return name not in self.names(symbol) and not self._hidden(self._program.classes.order(symbol), name)

    def defining(self, name: str) -> Iterator[Symbol]:
        """The classes that have a member of their own by this name."""
        bodies = self._program.bodies
        for path in sorted(self._words.files_with(name)):
            for symbol, named in bodies.summary(path).classes.items():
                yield from filter(None, (bodies.symbol(path, symbol, one.line) for one in named if name in one.members))

    def is_built(self, symbol: Symbol) -> bool:
        """Whether any code calls something by a class's name, or it is an actor, which Ray builds.

        A test does not count for a class outside the tests: it may build a part alone, and fill in the rest itself.
        """
        if symbol.definition and "ray.remote" in symbol.definition.decorators:
            return True
        name = symbol.definition.name.rpartition(".")[2] if symbol.definition else ""
        paths = (path for path in self._words.files_with(name) if is_test(symbol.path) or not is_test(path))
        return any(name in self._setters(path).called for path in paths)

    def is_closed(self, symbol: Symbol) -> bool:
        """Whether all of a class's bases are ours, or have known members."""
        return not any(map(self._opening, self._program.classes.order(symbol)))

    def _family(self, owner: Class | Instance) -> tuple[Ancestor, ...]:
        """Every class that it may draw on."""
        classes = [owner.symbol, *(() if owner.exact else subclasses(owner.symbol, self._program))]
        return tuple(dict.fromkeys(one for symbol in classes for one in self._program.classes.order(symbol)))

    def _names(self, symbol: Symbol) -> frozenset[str]:
        """The members that a class and its ancestors are known to have."""
        return frozenset(name for one in self._program.classes.order(symbol) for name in self._own_names(one))

    def _own_names(self, ancestor: Ancestor) -> Iterable[str]:
        if not isinstance(ancestor, Symbol):
            return known.MEMBERS_OF.get(ancestor.name, ()) if isinstance(ancestor, Foreign) else ()
        if (body := self._program.bodies.of_class(ancestor)) is None:
            return ()
        names = {*body.members, *(one.pattern for one in self._own_setters(ancestor) if "*" not in one.pattern)}
        for slots in body.members.get("__slots__", ()):
            names.update(self._strings(item(slots.value), ancestor.path) or ())
        return names

    def _hidden(self, classes: Sequence[Ancestor], name: str) -> Presence | None:
        for one in classes:
            if reason := self._opening(one):
                return Presence(Has.UNKNOWN, reason)
            if isinstance(one, Symbol) and any(self._may_name(each, name, one.path) for each in self._own_setters(one)):
                return Presence(Has.UNKNOWN, "it sets attributes by computed names")
        return None

    def _find_opening(self, ancestor: Ancestor) -> str:
        """Why a class may have members of any name."""
        if isinstance(ancestor, Unknown):
            return ancestor.because
        if isinstance(ancestor, Foreign):
            return "" if ancestor.name in known.MEMBERS_OF else f"its base `{ancestor.name}` may add members"
        if (body := self._program.bodies.of_class(ancestor)) is None:
            return "its class could not be read"
        if {"__getattr__", "__getattribute__"} & body.members.keys():
            return "it looks attributes up as it runs"
        record = record_of(ancestor, self._program)
        if record and record.kind == "pydantic" and self._keeps_extras(ancestor):
            return "it keeps keys that it does not declare"
        return ""

    def _keeps_extras(self, symbol: Symbol) -> bool:
        bodies = self._program.bodies
        body, name = bodies.of_class(symbol), symbol.definition and symbol.definition.name
        assert body
        nested = bodies.summary(symbol.path).classes.get(f"{name}.Config", ())
        writes = [
            *body.members.get("model_config", ()),
            *(one for each in nested for one in each.members.get("extra", ())),
        ]
        for term in (*body.keywords.values(), *(one.value for one in writes)):
            for value in (Written(term, symbol.path), *self._program.values(term, symbol.path)):
                written = value.origin if isinstance(value, Foreign | Unknown) else value
                if isinstance(written, Written) and any(one.text == "allow" for one in written.term.walk()):
                    return True
        return False

    def _fillers(self, symbol: Symbol) -> Iterator[str]:
        """The code that is given a class or its objects as they are made, and may add to them."""
        body, path = self._program.bodies.of_class(symbol), symbol.path
        assert body and symbol.definition
        metaclass = body.keywords.get("metaclass")
        if metaclass and any(
            self._may_add(one, known.PLAIN_METACLASSES) for one in self._program.values(metaclass, path)
        ):
            yield "its metaclass may add members"
        for decorator in body.decorators:
            callees = self._program.values(decorator.parts[0] if decorator.kind == "call" else decorator, path)
            if any(self._may_add(one, _HARMLESS_DECORATORS) for one in callees):
                yield "a decorator may add members"
        for handover in self._setters(path).handovers:
            is_its_own = handover.owner == symbol.definition.name and handover.callee.kind != "builtin"
            if is_its_own and any(self._may_add(one, ()) for one in self._program.values(handover.callee, path)):
                yield "its constructor hands the object to code that may add to it"

    def _may_add(self, callee: Value, harmless: Iterable[str]) -> bool:
        if isinstance(callee, Foreign):
            name = canonical(callee.name)
            return name not in harmless and not name.startswith(("dataclasses.", "weakref.", "atexit."))
        if not isinstance(callee, Function | Class) or not (definition := callee.symbol.definition):
            return True
        path = callee.symbol.path
        classes = self._program.bodies.summary(path).classes
        return (
            any("*" in one.pattern for one in self._setters(path).setters)
            or any(name.startswith(f"{definition.name}.") for name in classes)
            or (isinstance(callee, Class) and Foreign("type") in self._program.classes.order(callee.symbol))
        )

    def _incompleteness(self, symbol: Symbol, family: Sequence[Ancestor]) -> str:
        """Why a class may be only a part of the objects that run its methods."""
        has_subclasses = len(family) > len(self._program.classes.order(symbol))
        if not has_subclasses and any(self._is_abstract(symbol, name) for name in self.names(symbol)):
            return "it is abstract, and its subclasses are not in this repository"
        if any(self._stands_alone(one) for one in family if isinstance(one, Symbol)):
            return ""
        return "it has no constructor and is never built, so it may be mixed into another class"

    def _stands_alone(self, symbol: Symbol) -> bool:
        is_an_enum = known.MEMBERS_OF["enum.Enum"] <= self.names(symbol)
        has_constructor = record_of(symbol, self._program) or not self.names(symbol).isdisjoint(CONSTRUCTORS)
        return is_an_enum or bool(has_constructor) or self.is_built(symbol)

    def _is_abstract(self, symbol: Symbol, name: str) -> bool:
        method = next(self._program.classes.methods(symbol, name), None)
        return bool(method and method.definition and "abc.abstractmethod" in method.definition.decorators)

    def _own_setters(self, symbol: Symbol) -> Iterator[Setter]:
        for setter in self._setters(symbol.path).setters:
            is_receiver = setter.receiver.kind in ("self", "cls", "super")
            if is_receiver and symbol.definition and setter.receiver.text == symbol.definition.name:
                yield setter

    def _reaches(self, setter: Setter, path: str, family: Sequence[Ancestor]) -> bool | None:
        """Whether a setter's object is of one of these classes. None: it may be."""
        values = present(self._program.values(setter.receiver, path))
        if any(isinstance(one, Class | Instance) and one.symbol in family for one in values):
            return True
        return None if not values or any(isinstance(one, Foreign | Unknown) for one in values) else False

    def _may_name(self, setter: Setter, name: str, path: str) -> bool:
        if "*" not in setter.pattern or not fnmatchcase(name, setter.pattern):
            return False
        names = self._strings(setter.name, path)
        return names is None or name in names

    def _strings(self, term: Term, path: str) -> list[str] | None:
        values = self._program.values(term, path)
        strings = [one.term.text for one in values if isinstance(one, Written) and one.term.kind == "string"]
        return strings if strings and len(strings) == len(values) else None

    def _read_setters(self, path: str) -> Setters:
        return self._tree.readable_facts(SETTERS, [path]).get(path, _NO_SETTERS)
