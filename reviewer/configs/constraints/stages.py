"""The pieces of code that see a run's values, and what each of them finds there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from math import inf
from typing import Any, NamedTuple

from reviewer.configs.constraints.flags import world_size
from reviewer.configs.constraints.recipes import Recipe, Trust
from reviewer.configs.constraints.values import NOT_KNOWN, Held, Values
from reviewer.configs.linked.links import Link
from reviewer.configs.linked.sections import Section
from reviewer.semantics.libraries import loaders
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.hooks import AS_WRITTEN, BUILDING, OWN, hook_trace
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.tracing.checks import WORLD_SIZE, Course, checks_in, latest_time
from reviewer.semantics.tracing.formulas import Constant, Found, Key, Source, subject_of
from reviewer.semantics.tracing.trace import Place, Trace, around
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

_INDEXES_KEPT = 300
_ORDER = {AS_WRITTEN: 0, BUILDING: 1}


class Fate(NamedTuple):
    """Where a trace sets a key, and the first times at which a section around it is grown and is handed on."""

    writes: list[Place | None]
    grown_at: float
    handed_on_at: float


class Index:
    """What is worked out once for a trace, however many runs it has. Use `tree.shared(Indexes).of(trace)`."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.checks = checks_in(trace)
        self.time_of = cache(lambda at: latest_time(trace.places[at]))
        self.end_of = cache(self._end_of)
        self.fate_of = cache(self._fate_of)
        self.calls: dict[tuple[str, int], list[Place]] = {}
        self.makes_objects = False
        self.methods: dict[Key, dict[str, list[Place]]] = {}
        for place in [one for one in trace.places if one.use.term.kind == "call"]:
            callee = place.use.term.parts[0]
            self.makes_objects |= callee.name == loaders.MAKES_OBJECTS
            self.calls.setdefault((place.activation.path, place.use.line), []).append(place)
            owner = subject_of(place.activation.formula(callee.parts[0])) if callee.kind == "attribute" else None
            if isinstance(owner, Key):
                self.methods.setdefault(owner.child(), {}).setdefault(callee.text, []).append(place)
        self.functions = {place.activation.scope.name for place in trace.places}

    def _fate_of(self, key: Key) -> Fate:
        trace, sections = self.trace, list(around(key))
        return Fate(
            [place for one in sections for place in trace.written_at.get(one, ())],
            min(trace.grown_at.get(one, inf) for one in sections),
            min((trace.handed_on_at.get(one, inf) for one in sections[:-1]), default=inf),
        )

    def _end_of(self, time: int) -> float:
        """The time at which a call is over, with the calls that work out its arguments."""
        places = self.trace.places
        later = (at for at in range(time + 1, len(places)) if places[at].activation is places[time].activation)
        return max(next(later, inf) - 1, self.time_of(time))


class Indexes:
    """Get one with `tree.shared(Indexes)`."""

    def __init__(self, tree: Tree) -> None:
        self.of = lru_cache(_INDEXES_KEPT)(Index)
        self.files_assigning = cache(lambda keys: set(tree.shared(CodeNames).files_assigning(keys)))


@dataclass(eq=False)
class Stage:
    """The program itself, or one `step` of the schema of the section at `keys` of a `source`.

    A schema's step runs if the program comes to one of its `gates`. With none, that is taken on `trust`.
    """

    index: Index
    source: Source | None = None
    keys: Keys = ()
    step: str = ""
    gates: tuple[Place, ...] = ()
    trust: Trust = Trust.CERTAIN
    is_ordered: bool = True


class Stages:
    """One run's stages: its `program`, if that is known, and then each step of its schemas."""

    def __init__(self, recipe: Recipe, tree: Tree) -> None:
        self.recipe = recipe
        self.tree = tree
        self.values = {(one.link and one.link.source): Values(one, recipe.config, tree) for one in recipe.inputs}
        link = recipe.inputs[0].link
        is_traced = link and link.source and link.program
        self.program = Stage(tree.shared(Indexes).of(trace_of(link.program, tree))) if link and is_traced else None

    @cached_property
    def steps(self) -> dict[tuple[Source | None, Keys], list[Stage]]:
        """By source and section."""
        return {
            (source, keys): list(self._steps_of(section, source, given.link))
            for given, (source, values) in zip(self.recipe.inputs, self.values.items(), strict=False)
            for keys, section in values.sections.items()
            if values.fit(keys)
        }

    def all(self) -> list[Stage]:
        """Every stage."""
        return [*filter(None, [self.program]), *(stage for stages in self.steps.values() for stage in stages)]

    def as_loaded(self, stage: Stage) -> Course:
        """The way through a stage if no code were to set a value."""
        return Reading(self, stage, -inf).course

    def _steps_of(self, section: Section, source: Source | None, link: Link | None) -> Iterator[Stage]:
        (schema, loader), keys, program = section.fits[0], section.keys, self.program and self.program.index
        loads = [one for one in (link.loads if link else ()) if one.keys == keys[: len(one.keys)]]
        building = (one for one in loads if one.loader != loaders.ANNOTATION and not section.by_target)
        gates = tuple(place for one in building if program for place in program.calls.get((one.path, one.line), ()))
        is_lazy = loader.checks == "omegaconf" and not (program and program.makes_objects)
        is_built = not (section.by_target or is_lazy or loader in (loaders.ANNOTATION, loaders.UNSEEN))
        trust = Trust.ASSUMED if not is_built else Trust.CERTAIN if gates else Trust.LIKELY
        called = program.methods.get(Key(source, keys), {}) if program and source else {}
        steps = [(step, gates, trust) for step in (AS_WRITTEN, BUILDING)]
        steps += [(name, tuple(places), Trust.CERTAIN) for name, places in called.items() if name in schema.members]
        for part in schema.parts or [schema] if schema.kind not in ("typeddict", "parser") else ():
            for step, places, level in steps:
                index = self.tree.shared(Indexes).of(hook_trace(part, step, self.tree))
                yield Stage(index, source, keys, step, places, level, schema.kind != "pydantic")


class Reading:
    """What a stage finds up to some `time`, or at minus infinity before any code has run. It notes the values that are
    `seen`, and the `trust` that they leave.

    A key that code may have set by then is unknown, unless the tests around each assignment are false for the key
    as it was loaded. `as_loaded` is the key for which that is being tried.
    """

    def __init__(self, stages: Stages, stage: Stage, time: float, as_loaded: Keys | None = None) -> None:
        self._stages = stages
        self._stage = stage
        self._time = time
        self._as_loaded = as_loaded
        self.course = Course(self._look_up, stages.tree.shared(Program))
        self.seen: dict[Keys, Held] = {}
        self._trust = min(stages.recipe.trust, stage.trust)
        self._handed_on: list[tuple[Source | None, Keys]] = []

    @property
    def trust(self) -> Trust:
        """What the values so far leave of it. This reads other files, so ask only of a check that fails."""
        return Trust.ASSUMED if any(self._is_set_elsewhere(*one) for one in self._handed_on) else self._trust

    @property
    def may_be_filled_in(self) -> bool:
        """Whether code that was not followed may set one of the blanks seen so far."""
        blanks = (one for one in self._handed_on if _is_a_blank(self._stages.values[one[0]].as_written(one[1]).value))
        return any(self._is_set_elsewhere(*one) for one in blanks)

    def _look_up(self, key: Key) -> Any:
        stage, command = self._stage, self._stages.recipe.command
        if key == WORLD_SIZE:
            if not (size := world_size(command) if command else None):
                return Found.UNKNOWN
            return self.seen.setdefault(key.keys, Held(size.plain(), size)).value
        source, keys = (stage.source, (*stage.keys, *key.keys)) if key.source == OWN.source else (key.source, key.keys)
        if (values := self._stages.values.get(source)) is None:
            return Found.UNKNOWN
        held = values.as_written(keys) if stage.step == AS_WRITTEN else values.at(keys)
        # The program may read the mapping before its schema fills in a default, or after.
        if held.option and key.default is not None and key.default != Constant(held.value):
            held = NOT_KNOWN
        if held.value is Found.UNKNOWN or (keys != self._as_loaded and self._may_be_set(source, keys, values)):
            return Found.UNKNOWN
        if isinstance(held.value, dict):
            return _Section(self, key) if held.value else Found.UNKNOWN
        self.seen[keys] = held
        return held.value

    def has(self, key: Key) -> bool:
        """Whether a key is there. Raises LookupError if that is not known."""
        if (value := self._look_up(key)) is Found.UNKNOWN:
            raise LookupError(key)
        return value is not Found.ABSENT

    def _may_be_set(self, source: Source | None, keys: Keys, values: Values) -> bool:
        if self._time == -inf:
            return False
        earlier = list(self._earlier(source, keys))
        is_handed_on = self._stages.program is None
        for stage, key, time in earlier:
            fate, end = stage.index.fate_of(key), min(time, len(stage.index.trace.places))
            for place in fate.writes:
                if place is None or (place.time <= time and self._may_run(stage, place, keys)):
                    return True
            if fate.grown_at <= end:
                self._trust = Trust.ASSUMED
            is_handed_on |= fate.handed_on_at <= end
        fit = values.fit(keys[:-1]) if keys else None
        methods = values.setting_methods(fit[0], keys[-1]) if fit else set()
        is_being_built = self._stage.step in _ORDER and self._stage.keys == keys[:-1]
        if methods and not is_being_built and methods.difference(*(stage.index.functions for stage, _, _ in earlier)):
            return True
        if is_handed_on and keys:
            self._trust = min(self._trust, Trust.LIKELY)
            self._handed_on.append((source, keys))
        return False

    def _earlier(self, source: Source | None, keys: Keys) -> Iterator[tuple[Stage, Key, float]]:
        """The stages that can have set a key, each with its name for the key and the time up to which it has run."""
        own, program = self._stage, self._stages.program
        if program and source:
            gates = (program.index.end_of(gate.time) for gate in own.gates)
            yield program, Key(source, keys), self._time if own is program else max(gates, default=inf)
        for length in range(len(keys)):
            for stage in self._stages.steps.get((source, keys[:length]), ()):
                if _ORDER.get(stage.step, 2) <= _ORDER.get(own.step, 2):
                    yield stage, OWN.child(*keys[length:]), self._time if stage is own and own.is_ordered else inf

    def _may_run(self, stage: Stage, assignment: Place, keys: Keys) -> bool:
        if self._as_loaded is not None:
            return True
        return Reading(self._stages, stage, assignment.time, keys).course.meets(assignment) is not False

    def _is_set_elsewhere(self, source: Source | None, keys: Keys) -> bool:
        """Whether a file assigns to this name, other than in the traces of this run."""
        paths = set(self._stages.tree.shared(Indexes).files_assigning(keys[-2:]))
        for stage in self._stages.all() if paths else ():
            key = Key(source, keys) if source and not stage.step else OWN.child(*keys[len(stage.keys) :])
            paths -= {place.activation.path for place in stage.index.trace.written_at.get(key, ()) if place}
        return bool(paths)


def _is_a_blank(value: Any) -> bool:
    """Whether a value is of the kind that stands in for one worked out later."""
    return value in (None, Found.ABSENT, "auto") or (type(value) is int and value <= 0)


class _Section:
    """A mapping that is true, is not None, and can be asked for a key."""

    def __init__(self, reading: Reading, key: Key) -> None:
        self._reading = reading
        self._key = key

    def __contains__(self, name: str) -> bool:
        return self._reading.has(Key(self._key.source, (*self._key.keys, name), Constant("present")))
