"""The evidence that an object lacks an attribute: from its class, then from history, then from spelling."""

from enum import IntEnum
from typing import NamedTuple

from reviewer.repo.roles import is_test
from reviewer.semantics.attributes.reads import READS, EarlyRead, Receiver
from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.classes.members import Has, Members, Presence
from reviewer.semantics.history import History, Removal
from reviewer.semantics.imports.injections import Injections
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.libraries.members import OF_EVERY_CLASS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Answer, Class, Foreign, Instance, Module, Unknown, Value, present
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.semantics.vocabulary import Vocabulary
from reviewer.semantics.words import Words
from reviewer.tree import Tree

Owner = Class | Instance | Module

_OWN = ("self", "cls", "super")
_MOST_LOCALS = 4
_SHORTEST_LONE_TYPO = 8
_UNTYPED = "the object's class is not known"


class Sureness(IntEnum):
    """`MUST_RAISE` needs the object's class to be certain, as well as the members of that class."""

    SUSPECTED = 0
    LIKELY = 1
    MUST_RAISE = 2


class Absence(NamedTuple):
    """`owner` lacks a name. It is None for a Ray actor whose class is not known.

    `removal` is what the change removed, `meant` the name for which this is a typo, and `set_at` the place that sets
    the attribute only later. `doubt` says why the owner's members alone do not settle it.
    """

    owner: Symbol | None
    sureness: Sureness
    removal: Removal | None = None
    meant: str | None = None
    set_at: tuple[str, int] | None = None
    doubt: str = ""


class Absences:
    """Get one with `tree.shared(Absences)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._members = tree.shared(Members)
        self._vocabulary = tree.shared(Vocabulary)
        self._history = tree.shared(History) if tree.change and tree is tree.change.head else None

    def of(self, receiver: Receiver, name: str, values: Answer, path: str) -> Absence | None:
        """Why an object, which may be any of these `values`, lacks a name that the file at `path` reads on it."""
        possible = present(values)
        is_direct = self._is_direct(receiver.term, path)
        # What comes through an attribute or a container may have been put there by a subclass.
        owners = [one if is_direct else _or_a_subclass(one) for one in possible if isinstance(one, Owner)]
        answers = [self._presence(owner, name, path) for owner in owners]
        is_resolved = len(owners) == len(possible)
        for owner, answer in zip(owners, answers, strict=True):
            if answer.has is not Has.YES and (absence := self._removed(owner, answer, name, path)):
                # With another possibility that has the name, the line may be meant for that one.
                is_alone = is_resolved and all(other.has is not Has.YES for other in answers)
                return absence if is_alone else absence._replace(sureness=Sureness.SUSPECTED)
        if any(answer.has is Has.YES for answer in answers):
            return None
        if owners and (absence := self._lacking(receiver, name, owners, answers, possible, path)):
            return absence
        is_open = any(map(_may_be_anything, possible)) or any(answer.has is Has.UNKNOWN for answer in answers)
        return self._untyped(receiver, name, possible, path) if is_open else None

    def of_early(self, early: EarlyRead, path: str) -> Absence | None:
        """Whether nothing can have set an attribute by the time that a constructor reads it."""
        values = self._program.values(early.receiver, path)
        if not isinstance(owner := next(iter(values), None), Instance) or not self._members.is_closed(owner.symbol):
            return None
        own = list(self._program.classes.members(owner.symbol, early.name))
        record = record_of(owner.symbol, self._program)
        if not own or (record and early.name in record.fields):
            return None
        later = []
        for member in own:
            for write in member.writes:
                is_here = member.owner == owner.symbol and write.method == early.method
                is_a_method = write.method and not self._is_on_the_class(member.owner, write.method)
                if is_here or (is_a_method and not early.after_calls):
                    later.append((member.owner.path, write.line))
                elif write.method or write.value.kind != "declared" or write.value.parts[1] != UNKNOWN:
                    return None
        is_supplied = self._members.is_supplied(owner, early.name, path)
        return Absence(owner.symbol, Sureness.MUST_RAISE, set_at=later[0]) if later and not is_supplied else None

    def _is_on_the_class(self, owner: Symbol, method: str) -> bool:
        """Whether a method can run before there is an object."""
        outline = self._tree.outline(owner.path)
        definition = outline.get(method) if outline else None
        is_special = method.endswith(("__new__", "__init_subclass__"))
        return is_special or definition is None or "classmethod" in definition.decorators

    def _presence(self, owner: Owner, name: str, path: str) -> Presence:
        if not isinstance(owner, Module):
            return self._members.presence(owner, name, path)
        if self._program.modules.may_have(Symbol(owner.path), name):
            return Presence(Has.YES)
        # `import a.b` sets `b` on whichever package `a` is. If it cannot, the import is what fails.
        requests = self._tree.shared(Scans).of(path).requests
        if any(not one.name and f".{module_name(owner.path)}.{name}." in f".{one.module}." for one in requests):
            return Presence(Has.YES)
        if given := self._members.set_outside([Symbol(owner.path)], name, path):
            return given
        if self._tree.shared(Injections).giver(name, owner.path, path):
            return Presence(Has.UNLIKELY, "other code adds names to the module")
        return Presence(Has.NO)

    def _lacking(
        self, receiver: Receiver, name: str, owners: list[Owner], answers: list[Presence], values: Answer, path: str
    ) -> Absence | None:
        answer, symbol = min(answers, key=lambda one: one.has.value), _symbol(owners[0])
        lines = [read.line for read in receiver.reads[name]]
        meant = self._vocabulary.meant_by(name, path, lines, (one for owner in owners for one in self.names(owner)))
        is_resolved = len(owners) == len(values)
        is_open = not is_resolved or answer.has is Has.UNKNOWN
        is_vouched_for = receiver.term.kind in _OWN or all(map(_is_exact, owners))
        # A test puts fakes and mocks where its subject has a real object.
        is_handed_out = symbol.path != path or not self._is_direct(receiver.term, path)
        may_be_a_fake = is_test(path) and not is_vouched_for and is_handed_out
        # A fake that a test defines for itself may be made to raise.
        may_be_a_fake |= is_test(path) and symbol.path == path and self._is_local(symbol)
        if not meant and (is_open or may_be_a_fake or self._is_given_by_ray(symbol, name)):
            return None
        if self._may_be_a_namesake(symbol, name, path) or self._may_be_another(receiver.term, values[0], name, path):
            sureness = Sureness.SUSPECTED
        elif answer.has is Has.NO and is_resolved:
            sureness = Sureness.MUST_RAISE if meant or is_vouched_for else Sureness.LIKELY
        else:
            sureness = Sureness.LIKELY if meant else Sureness.SUSPECTED
        return Absence(symbol, sureness, meant=meant, doubt=answer.because)

    def _is_given_by_ray(self, symbol: Symbol, name: str) -> bool:
        """An actor's class is often annotated as its plain base."""
        family = self._members.family(Instance(symbol)) if name in OF_EVERY_CLASS and symbol.definition else ()
        definitions = (one.definition for one in family if isinstance(one, Symbol))
        return any(one and "ray.remote" in one.decorators for one in definitions)

    def _is_local(self, symbol: Symbol) -> bool:
        outline = self._tree.outline(symbol.path)
        around = outline.around(symbol.definition.line) if outline and symbol.definition else []
        return any(one.kind == "function" for one in around)

    def _removed(self, owner: Owner, answer: Presence, name: str, path: str) -> Absence | None:
        """The change took the name from this class or module."""
        if self._history is None or name not in self._history.lost:
            return None
        holders = [Symbol(owner.path)] if isinstance(owner, Module) else self._members.family(owner)
        removal = next((one for one in self._history.lost[name] if self._history.holder(one) in holders), None)
        given = answer if isinstance(owner, Module) else self._members.given(owner, name, path)
        if removal is None or self._is_given_anew(given, path):
            return None
        if self._may_be_a_namesake(_symbol(owner), name, path):
            sureness = Sureness.SUSPECTED
        elif answer.has is Has.NO:
            sureness = Sureness.MUST_RAISE
        elif answer.has is Has.UNLIKELY or answer.given_at or removal.successor:
            sureness = Sureness.LIKELY
        else:
            is_gone = self._history.removals(name) and not _may_repeat_a_base(removal)
            sureness = Sureness.LIKELY if is_gone else Sureness.SUSPECTED
        return Absence(_symbol(owner), sureness, removal, doubt=answer.because)

    def _is_given_anew(self, given: Presence | None, path: str) -> bool:
        """Whether a removed attribute has moved: to a subclass, or to a line that the reader or the change has."""
        if given is None or given.given_at is None:
            return given is not None and given.has is Has.YES
        setter, line = given.given_at
        diff = self._tree.change.by_path.get(setter) if self._tree.change else None
        return setter == path or bool(diff and diff.adds(line, line))

    def _untyped(self, receiver: Receiver, name: str, values: Answer, path: str) -> Absence | None:
        """With no class to go by, the other names that are read on the object say which class it may be of."""
        others = receiver.reads.keys() - {name}
        # Of a library's object, or of one whose class is open, a lone name says too little.
        is_typed = not all(isinstance(one, Unknown) for one in values)
        if self._history and name in self._history.lost and (removals := self._history.removals(name)):
            found = filter(None, (self._orphaned(removal, receiver, is_typed, path) for removal in removals))
            return max(found, key=lambda absence: absence.sureness, default=None)
        lines = [read.line for read in receiver.reads[name]]
        for near in self._vocabulary.spelt_nearly(name) if len(name) >= _SHORTEST_LONE_TYPO else ():
            if not self._vocabulary.occurs_elsewhere(name, path, lines):
                for owner in self._members.defining(near):
                    if others <= self._members.names(owner) and (others or not is_typed):
                        return Absence(owner, Sureness.LIKELY, meant=near, doubt=_UNTYPED)
        is_remote = any(read.is_remote for read in receiver.reads[name]) and not is_test(path)
        if not is_remote or any(self._members.defining(name)):
            return None
        # A handle is often annotated as the model that it stands for.
        if self._is_our_actor(receiver):
            return Absence(None, Sureness.LIKELY)
        return None if is_typed else Absence(None, Sureness.SUSPECTED)

    def _is_our_actor(self, receiver: Receiver) -> bool:
        """Whether another method that is called on a handle belongs to an actor all of whose members are known."""
        called = (name for name, reads in receiver.reads.items() if any(read.is_remote for read in reads))
        owners = (one for name in called for one in self._members.defining(name))
        actors = [one for one in owners if one.definition and "ray.remote" in one.definition.decorators]
        return bool(actors) and all(map(self._members.is_closed, actors))

    def _orphaned(self, removal: Removal, receiver: Receiver, is_typed: bool, path: str) -> Absence | None:
        """The change removed a name's last definition from a class, and this object may be of that class."""
        assert self._history
        owner = self._history.holder(removal)
        if owner is None or owner.definition is None or is_test(owner.path):
            return None
        family = self._members.family(Instance(owner))
        if self._is_given_anew(self._members.set_outside(family, removal.name, path), path):
            return None
        names = {name for one in family if isinstance(one, Symbol) for name in self._members.names(one)}
        others = receiver.reads.keys() - {removal.name}
        fitting = len(others & (names | self._history.lost.keys()))
        is_closed = self._members.is_closed(owner)
        # A single word, such as `size`, is as likely to be a library's.
        is_distinctive = "_" in removal.name.strip("_")
        if removal.successor:
            is_likely = (fitting > 0 and (2 * fitting >= len(others) or not is_closed)) or (
                is_distinctive and (not others or self._was_meant(removal.successor, receiver.term))
            )
        else:
            # Unused code is often deleted, and what still bears its name is then a library's.
            is_alone = not others and is_distinctive and _is_a_field(removal) and not is_typed
            is_likely = is_alone or (fitting > 0 and (fitting == len(others) or not is_closed))
        if not is_likely and others and not fitting:
            return None
        # Whoever removes a name and writes a read of it in one change has moved it to another object.
        diff = self._tree.change.by_path.get(path) if self._tree.change else None
        is_likely &= not (diff and all(diff.adds(read.line, read.line) for read in receiver.reads[removal.name]))
        return Absence(owner, Sureness.LIKELY if is_likely else Sureness.SUSPECTED, removal, doubt=_UNTYPED)

    def _was_meant(self, successor: str, receiver: Term) -> bool:
        """Whether nothing reads a renamed member's new name, or something does on an object that is called alike."""
        reads = self._tree.readable_facts(READS, sorted(self._tree.shared(Words).files_with(successor)))
        readers = {one.term.name for each in reads.values() for one in each.receivers if successor in one.reads}
        return not readers or receiver.name in readers

    def names(self, owner: Owner) -> frozenset[str]:
        """What a class or module is known to have."""
        if isinstance(owner, Module):
            return frozenset(self._program.bodies.summary(owner.path).variables)
        return self._members.names(owner.symbol)

    def _is_direct(self, term: Term, path: str, steps: int = _MOST_LOCALS) -> bool:
        """Whether an expression names or builds its object, if need be through locals. An annotation may be wrong."""
        if term.kind == "variable" and steps:
            return self._is_direct(self._program.bodies.bound_to(term, path), path, steps - 1)
        named = term.parts[0] if term.kind == "call" else term
        while named.kind == "attribute" and named.parts[0].kind in ("attribute", "import"):
            named = named.parts[0]
        return named.kind in (*_OWN, "import", "definition")

    def _may_be_another(self, term: Term, value: Value, name: str, path: str) -> bool:
        """Whether an object may be of another class, which has the name, though nothing says so where it is read."""
        if not isinstance(value, Instance):
            return False
        if term.kind == "self":
            # Models are merged as the program runs, and each one's validators then see all the fields.
            record = record_of(value.symbol, self._program)
            may_differ = bool(record and record.kind == "pydantic" and not self._members.is_built(value.symbol))
        else:
            may_differ = (
                term.kind == "attribute" and value.exact and bool(self._members.set_outside((), term.text, path))
            ) or self._is_given_as_another(term, value, path)
        return may_differ and any(self._members.defining(name))

    def _is_given_as_another(self, term: Term, value: Instance, path: str) -> bool:
        """Whether `self.config` is declared by a base, and this class's constructor takes another kind of `config`."""
        if term.kind != "attribute" or term.parts[0].kind != "self":
            return False
        constructors = self._program.bodies.summary(path).functions.get(f"{term.parts[0].text}.__init__", ())
        given = (body.parameters[term.text] for body in constructors if term.text in body.parameters)
        values = (one for parameter in given for one in self._program.values(parameter, path))
        return any(isinstance(one, Instance) and one.symbol != value.symbol for one in values)

    def _may_be_a_namesake(self, owner: Symbol, name: str, path: str) -> bool:
        top_level = owner.definition.name.partition(".")[0] if owner.definition else name
        return self._tree.shared(Imports).may_mean_a_namesake(owner.path, top_level, path)


def _symbol(owner: Owner) -> Symbol:
    return Symbol(owner.path) if isinstance(owner, Module) else owner.symbol


def _is_a_field(removal: Removal) -> bool:
    return removal.symbol.definition is not None and removal.symbol.definition.kind == "variable"


def _may_repeat_a_base(removal: Removal) -> bool:
    """A method may have overridden a base's, and `self.model = model` may have done what the base does too."""
    definition = removal.symbol.definition
    return definition is None or definition.kind == "function" or definition.value == removal.name


def _or_a_subclass(owner: Owner) -> Owner:
    return owner if isinstance(owner, Module) else type(owner)(owner.symbol, exact=False)


def _is_exact(owner: Owner) -> bool:
    return isinstance(owner, Module) or owner.exact


def _may_be_anything(value: Value) -> bool:
    """A library's function may build an object of ours, as a parser of configs does."""
    return isinstance(value, Unknown) or (isinstance(value, Foreign) and "(" in value.name)
