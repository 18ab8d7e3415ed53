"""The walk from the start of a program through the functions that make or are given its settings."""

from collections.abc import Iterator
from functools import cache, lru_cache

from reviewer.semantics.calls.binding import SUPPLIED, Argument, bind
from reviewer.semantics.calls.functions import is_bound
from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.libraries import loaders
from reviewer.semantics.libraries.records import BASES_WITHOUT_FIELDS
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.tracing.entries import entry_arguments, fitted_functions
from reviewer.semantics.tracing.formulas import (
    OPAQUE,
    Built,
    Code,
    Formula,
    Key,
    Operation,
    alternatives_of,
    elements_of,
    operation,
    subject_of,
)
from reviewer.semantics.tracing.frames import Frame
from reviewer.semantics.tracing.library_calls import call_library, call_method, call_unseen, make_parser, validate
from reviewer.semantics.tracing.trace import Arguments, Trace, Typing
from reviewer.semantics.tracing.uses import MODULE, USES, Scope
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Value, Written, present
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_DEEPEST_CALL = 12
_MOST_DETOURS = 3
_MOST_FRAMES = 1500
_FILES_KEPT = 200
_MAKES_AN_ACTOR = Operation("ray.remote", (), 1)
_NO_USES = Scope("", [], [], [])


def trace_of(path: str, tree: Tree, *, deep: bool = True) -> Trace:
    """What a program does with its settings. Unless it is `deep`, it ends soon after they are loaded."""
    return tree.shared(_Traces).of(path, deep)


def may_load(tree: Tree) -> frozenset[str]:
    """The Python files that name a loader. Use `tree.shared(may_load)`."""
    return tree.shared(Words).files_with_any(loaders.LOADING_WORDS)


def scopes_of(path: str, tree: Tree) -> dict[int, Scope]:
    """A file's uses."""
    return tree.shared(_Traces).scopes(path)


class _Traces:
    def __init__(self, tree: Tree) -> None:
        self.scopes = lru_cache(_FILES_KEPT)(lambda path: tree.readable_facts(USES, [path]).get(path, {}))
        self.loaders_with = cache(lambda word: tree.shared(Words).files_with(word) & tree.shared(may_load))
        self.of = lru_cache(_FILES_KEPT)(lambda path, deep: Tracer(tree, path, deep).walk())


class Tracer:
    """One walk. A function is walked once for each set of arguments that it is given."""

    def __init__(self, tree: Tree, start: str, deep: bool) -> None:
        self.program = tree.shared(Program)
        self.trace = Trace()
        self.start = start
        self.nesting = 0
        self._tree = tree
        self._deep = deep
        self._loaders_with = tree.shared(_Traces).loaders_with
        self._frames: dict[object, Frame] = {}
        self._methods: dict[tuple[Formula, str, str], Frame] = {}
        self._walked: set[Symbol] = set()

    def walk(self) -> Trace:
        """The module's own code, and then the functions that it does not call, as a console script's."""
        module = self._module(self.start)
        for name, bodies in self.program.bodies.summary(self.start).functions.items():
            symbol = self.program.bodies.symbol(self.start, name, bodies[-1].line)
            if symbol and symbol.definition and symbol not in self._walked:
                frame = self.enter(module, Function(symbol), Arguments(whole=False))
                if frame and (not symbol.definition.parameters or entry_arguments(module, symbol)):
                    frame.activation.starts = True
        return self.trace

    def call(self, frame: Frame, call: Term) -> Formula:
        """Follow a call, and give its result."""
        callee, arguments = call.parts[0], arguments_of(frame, call)
        if callee.text == "remote" and Term("import", "ray") in callee.parts:
            return arguments.get(0) or _MAKES_AN_ACTOR
        if callee.kind == "attribute" and callee.text == "options":
            return frame.formula(callee.parts[0])
        if callee.kind == "attribute" and callee.text == "remote":
            callee = callee.parts[0]
        owner = self._owner(frame, callee) if callee.kind == "attribute" else OPAQUE
        if isinstance(owner, Key):
            return call_method(frame, call, owner, arguments)
        if isinstance(owner, Operation) and owner.name in ("path", "/"):
            return owner
        if isinstance(owner, Built):
            return self._run(frame, call, self._method(owner, callee, frame), arguments, owner)
        if (named := subject_of(frame.formula(callee))) == _MAKES_AN_ACTOR:
            return arguments.get(0) or OPAQUE
        written = named.written if isinstance(named, Code) else Written(callee, frame.path)
        return self._run(frame, call, self._callee(frame, written, arguments), arguments, owner)

    def _run(self, frame: Frame, call: Term, callee: Value | None, arguments: Arguments, on: Formula) -> Formula:
        if isinstance(callee, Class):
            return self._construct(frame, call, callee, arguments)
        if isinstance(callee, Function):
            return self._follow(frame, call, callee, arguments, on)
        if call.parts[0].name not in loaders.ONLY_LOOK:
            unpacked = (one for value in arguments.spread for one in alternatives_of(value))
            self.trace.unpacked_elsewhere.update(one.child() for one in unpacked if isinstance(one, Key))
        if not isinstance(callee, Foreign):
            validates = call.parts[0].text in loaders.VALIDATING_METHODS
            return validate(frame, call, on, arguments) if validates else call_unseen(frame, call, arguments)
        result = call_library(frame, call, canonical(callee.name), arguments)
        if self._deep and isinstance(result, Key) and callee.name in loaders.FITTINGS:
            for function, given in fitted_functions(frame, result):
                if entered := self.enter(frame, function, given):
                    entered.activation.starts = True
        return result

    def attribute(self, owner: Built, name: str) -> Formula:
        """What an object's methods give an attribute. A constructor that has not run gives nothing."""
        values = []
        for member in self.program.classes.members(owner.symbol, name):
            for write in member.writes:
                if frame := self._methods.get((owner, member.owner.path, write.method)):
                    values.append(frame.formula(write.value))
                elif not write.method.endswith(".__init__") and write.value.parts[1:] != (UNKNOWN,):
                    values.append(OPAQUE)
        return operation("either", values)

    def enter(self, caller: Frame, function: Function, arguments: Arguments, this: Formula = OPAQUE) -> Frame | None:
        """Walk a function with these arguments, unless the walk has gone too far."""
        (path, definition), body = function.symbol, self.program.bodies.of_function(function.symbol)
        arguments = entry_arguments(caller, function.symbol) or arguments
        if (key := (function.symbol, arguments, this)) in self._frames:
            return self._frames[key]
        if not (definition and body) or caller.depth >= _DEEPEST_CALL or len(self._frames) >= _MOST_FRAMES:
            return None
        scope = scopes_of(path, self._tree).get(definition.line, _NO_USES)
        defaults = Frame(self, path, _NO_USES, {})
        passed = _passed(function, arguments)
        given = {}
        for name, term in body.parameters.items():
            annotation, default = self.program.bodies.declaration(term, path)
            is_left_out = arguments.whole and not arguments.spread
            given[term] = passed.get(name) or (defaults.formula(default) if is_left_out else OPAQUE)
            defaults.annotate(given[term], annotation, definition.line)
        for name, rest in _gathered(function, arguments):
            given[body.parameters[name]] = rest
        given = {term: value for term, value in given.items() if term.kind == "parameter"}
        for value in set(arguments.values) - set(passed.values()):
            caller.hand_on(value, definition.line)
        frame = self._frames[key] = self._methods[this, path, definition.name] = Frame(self, path, scope, given, this)
        frame.depth = caller.depth + 1
        is_direct = path == self.start or any(map(self._is_traced, (this, *arguments.values)))
        frame.detours = caller.detours + (not is_direct)
        self._walked.add(function.symbol)
        sources = len(self.trace.sources)
        if not (is_direct or frame.seeks_loaders):
            # A wrapper gives back what it loads.
            frame.seeks_loaders = True
            for term in body.returns:
                frame.formula(term)
            frame.seeks_loaders = False
        frame.walk()
        frame.result = self._with_parents(frame, sources) or operation("either", map(frame.formula, body.returns))
        frame.annotate(frame.result, body.annotation, definition.line)
        return frame

    def _module(self, path: str) -> Frame:
        if path not in self._frames:
            frame = self._frames[path] = Frame(self, path, scopes_of(path, self._tree).get(MODULE, _NO_USES), {})
            frame.activation.starts = True
            frame.walk()
        return self._frames[path]

    def _owner(self, frame: Frame, method: Term) -> Formula:
        """What a method is called on. A parser may be another module's."""
        owner = subject_of(frame.formula(method.parts[0]))
        parsers = [one for one in alternatives_of(owner) if type(one) is Key and one.source.kind == "parser"]
        if len(parsers) == 1:
            return parsers[0]
        if isinstance(owner, Code) and method.text in loaders.PARSER_METHODS and owner.written.term.kind == "import":
            symbol = self.program.modules.resolve(owner.written.term.text, owner.written.path)
            if symbol and symbol.definition and symbol.definition.kind == "variable":
                variable = self.program.bodies.summary(symbol.path).variables.get(symbol.definition.name, UNKNOWN)
                return self._module(symbol.path).formula(variable)
        return owner

    def _is_traced(self, value: Formula) -> bool:
        if type(value) is Key:
            is_plain = value.source.kind == "arguments" and value.source.reader == loaders.ARGPARSE.name
            return value.source.kind == "parser" or (self._deep and not (is_plain and value.keys))
        if type(value) is Built:
            return any(map(self._is_traced, value.arguments))
        return type(value) is Operation and value.name == "either" and any(map(self._is_traced, value.operands))

    def _may_be_loaded(self, value: Formula) -> bool:
        """Whether a value is a whole document, or an argument, which may be the path of one."""
        if type(value) is Key:
            return not value.keys or value.source.reader == loaders.ARGPARSE.name
        return type(value) is Operation and value.name == "either" and any(map(self._may_be_loaded, value.operands))

    def _may_enter(self, frame: Frame, path: str, values: tuple[Formula, ...]) -> bool:
        if path == self.start or any(map(self._is_traced, values)):
            return True
        is_promising = path in self._tree.shared(may_load) or any(map(self._may_be_loaded, values))
        return is_promising and frame.detours < _MOST_DETOURS

    def _callee(self, frame: Frame, callee: Written, arguments: Arguments) -> Value | None:
        """Finding what a name means reads other files, so that is done only where something may come of it."""
        term, values = callee.term, arguments.values
        is_own = term.kind == "definition" or any(part.kind in ("self", "cls", "super") for part in term.parts[:1])
        is_given = any(map(self._is_traced, values)) or any(map(self._may_be_loaded, values))
        is_given |= any(isinstance(one, Operation) and one.name == "structured" for one in values)
        is_wanted = is_own or is_given or arguments.spread or term.name in loaders.LAST_NAMES
        if not is_wanted and (not frame.seeks_loaders or self._loaders_with(term.name) <= {callee.path}):
            return None
        found = present(self.program.values(callee.term, callee.path))
        are_libraries = all(isinstance(one, Foreign) for one in found)
        return found[0] if len(found) == 1 or (found and are_libraries) else None

    def _method(self, owner: Built, callee: Term, frame: Frame) -> Value | None:
        after = None
        if callee.parts[0].kind == "super":
            own = self.program.values(callee.parts[0], frame.path)[0]
            after = own.symbol if isinstance(own, Instance) else None
        member = next(self.program.classes.members(owner.symbol, callee.text, after), None)
        if member is None or member.writes[-1].method:
            return None
        found = self.program.values(member.writes[-1].value, member.owner.path)
        return Function(found[0].symbol, Instance(owner.symbol)) if found and isinstance(found[0], Function) else None

    def _follow(self, frame: Frame, call: Term, function: Function, arguments: Arguments, on: Formula) -> Formula:
        this = on if isinstance(on, Built | Code) and is_bound(function) else OPAQUE
        for section in map(subject_of, arguments.spread):
            if isinstance(section, Key):
                self.trace.typings[section.child()].append(Typing(function, loaders.CALL.name, frame.path, call.line))
        may_enter = self._may_enter(frame, function.symbol.path, (this, *arguments.values))
        if not (entered := self.enter(frame, function, arguments, this) if may_enter else None):
            return call_unseen(frame, call, arguments)
        frame.entered[call] = entered
        return entered.result

    def _construct(self, frame: Frame, call: Term, made: Class, arguments: Arguments) -> Formula:
        classes, values = self.program.classes, [subject_of(one) for one in arguments.values]
        foreign = [one.name for one in classes.order(made.symbol) if isinstance(one, Foreign)]
        if parser := next((loaders.PARSERS[name] for name in foreign if name in loaders.PARSERS), None):
            # transformers' parser is often copied into a project.
            ours = (one.definition for one in classes.order(made.symbol) if isinstance(one, Symbol))
            parser = loaders.HF if any(one and one.name == loaders.HF.name for one in ours) else parser
            return make_parser(frame, call, parser, arguments, made)
        first = values[0] if values else OPAQUE
        if isinstance(first, Key) and len(values) == 1 and self._is_wrapper(made, foreign):
            self.trace.wrapped.add(first.source)
            self.trace.wrappers[first.child()] = made
            if any(classes.members(made.symbol, "__missing__")):
                self.trace.lenient.add(first.source)
            return first
        sections = [one for one in map(subject_of, arguments.spread) if isinstance(one, Key)]
        for section in sections:
            self.trace.typings[section.child()].append(Typing(made, loaders.CALL.name, frame.path, call.line))
        if len(sections) == 1 and record_of(made.symbol, self.program):
            for name, value in arguments.keywords:
                frame.write(sections[0], name, value)
            return sections[0]
        built = Built(made.symbol, arguments.values)
        constructor = self._method(built, Term("attribute", "__init__", (UNKNOWN,)), frame)
        if isinstance(constructor, Function):
            self._follow(frame, call, constructor, arguments._replace(spread=(), whole=not sections), built)
        if sections or not isinstance(constructor, Function):
            call_unseen(frame, call, arguments)
        return built

    def _is_wrapper(self, made: Class, foreign: list[str]) -> bool:
        """Whether a class gives the keys of any mapping."""
        hooks = (any(self.program.classes.members(made.symbol, name)) for name in ("__getattr__", "__missing__"))
        return any(name in loaders.MAPPINGS for name in foreign) or ({*foreign} <= BASES_WITHOUT_FIELDS and any(hooks))

    def _with_parents(self, frame: Frame, before: int) -> Formula | None:
        """A function that loads a document and looks for its parents gives the config that the composer does."""
        for source in list(self.trace.sources)[before : before + 1]:
            for name in self._tree.settings.configs.parent_keys if source.path == frame.path else ():
                reads = self.trace.reads.get(Key(source, (name,)), ())
                if any(read.place.activation is frame.activation for read in reads):
                    for later in list(self.trace.sources)[before + 1 :]:
                        del self.trace.sources[later]
                    self.trace.handed_on.pop(Key(source), None)
                    self.trace.grown.discard(Key(source))
                    return Key(source)
        return None


def arguments_of(frame: Frame, call: Term) -> Arguments:
    """What a call passes."""
    positional = call.positional
    if not (rest := call.parts[1 + len(positional) :]):
        return Arguments(tuple(map(frame.formula, positional)))
    for part in rest:
        if part.kind != "keyword" and part.text != "**":
            frame.hand_on(frame.formula(part.parts[0] if part.kind == "star" else part), call.line)
    is_forwarded = rest and rest[0].kind == "star" and rest[0].text == "*" and rest[0].parts[0].kind == "parameter"
    forwarded = elements_of(frame.formula(rest[0].parts[0])) if is_forwarded else None
    return Arguments(
        (*map(frame.formula, positional), *(forwarded or ())),
        tuple((part.text, frame.formula(part.parts[0])) for part in rest if part.kind == "keyword"),
        tuple(frame.formula(part.parts[0]) for part in rest if part.kind == "star" and part.text == "**"),
        all(part.kind == "keyword" or part.text == "**" for part in rest),
    )


def _gathered(function: Function, arguments: Arguments) -> Iterator[tuple[str, Formula]]:
    """What a wrapper's `*args` holds, if that is only classes and functions, which it may hand to a loader."""
    assert function.symbol.definition
    for at, parameter in enumerate(function.symbol.definition.parameters[is_bound(function) :]):
        rest = arguments.positional[at:]
        if parameter.kind == "*" and rest and all(isinstance(one, Code) for one in rest):
            yield parameter.name, operation("tuple", rest)


def _passed(function: Function, arguments: Arguments) -> dict[str, Formula]:
    assert function.symbol.definition
    keywords = [""] * len(arguments.positional) + [name for name, _ in arguments.keywords]
    placed = [Argument(UNKNOWN, "", keyword, place=place) for place, keyword in enumerate(keywords)]
    binding = bind(function.symbol.definition.parameters, [SUPPLIED] * is_bound(function) + placed)
    values = arguments.values
    return {name: values[one.place] for name, one in binding.passed.items() if one.place is not None}
