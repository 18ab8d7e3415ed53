"""What libraries' calls, and the methods of mappings and parsers, do with settings."""

from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.semantics.libraries import loaders
from reviewer.semantics.libraries.loaders import Loader
from reviewer.semantics.tracing.formulas import (
    NOTHING,
    OPAQUE,
    Code,
    Formula,
    Key,
    Operation,
    Source,
    alternatives_of,
    elements_of,
    entries_of,
    operation,
    parts_of,
    subject_of,
    text_of,
)
from reviewer.semantics.tracing.frames import Frame
from reviewer.semantics.tracing.trace import Arguments, ParserCall, Typing
from reviewer.semantics.values.kinds import Class, Function, Instance
from reviewer.semantics.values.terms import Term

_DOCUMENT_KEYWORDS = ("stream", "file_", "fp", "f", "s", "config_name")
_OVERRIDES = Operation("overrides", (), 1)


def call_library(frame: Frame, call: Term, name: str, arguments: Arguments) -> Formula:
    """The result of calling a library's function, which is given by its route."""
    first = subject_of(arguments.get(0) or OPAQUE)
    if name in loaders.READERS:
        file = arguments.get(0) or next(filter(None, (arguments.get(None, one) for one in _DOCUMENT_KEYWORDS)), OPAQUE)
        return new_source(frame, Source("document", loaders.READERS[name], frame.path, call.line, file))
    if name in loaders.PARSERS:
        return make_parser(frame, call, loaders.PARSERS[name], arguments)
    if name in loaders.FITTINGS:
        return _fit(frame, call, loaders.FITTINGS[name], arguments)
    if name in loaders.MAKE_PATHS:
        return operation("path", arguments.positional[:1] if name == "open" else arguments.positional)
    if name in (loaders.STRUCTURED, loaders.STORE, *loaders.OVERRIDES, *loaders.MERGES):
        return _of_omegaconf(frame, call, name, arguments)
    if name in loaders.RECORD_A_RUN:
        return OPAQUE
    if name == "typing.cast":
        return arguments.get(1, "val") or OPAQUE
    if name in loaders.KEEP_A_LOOP_ALIVE and len(arguments.values) == 1:
        return first if name == "range" else frame.hand_on(first, call.line)
    if name in loaders.NAMESPACES and len(arguments.values) == len(arguments.spread) == 1:
        return arguments.spread[0]
    if isinstance(first, Key) and (result := _on_a_section(frame, call, name, first, arguments)) is not None:
        return result
    return call_unseen(frame, call, arguments)


def call_unseen(frame: Frame, call: Term, arguments: Arguments) -> Formula:
    """A call that is not followed."""
    if call.parts[0].name not in loaders.ONLY_LOOK:
        for value in arguments.values:
            frame.hand_on(value, call.line)
    return OPAQUE


def call_method(frame: Frame, call: Term, owner: Key, arguments: Arguments) -> Formula:
    """The result of a method of a section or parser."""
    method, name = call.parts[0].text, text_of(arguments.get(0, "key"))
    if owner.source.kind == "parser":
        return _on_a_parser(frame, call, owner, arguments)
    if method == "get" or (method == "pop" and name):
        return frame.look_up(call, owner, name, arguments.get(1, "default") or NOTHING)
    if method in loaders.COPYING_METHODS:
        return owner
    if method in loaders.MERGING_METHODS or (method in ("setdefault", "pop") and not name):
        frame.write(owner, None)
    elif name:
        frame.write(owner, name)
    frame.hand_on(owner, call.line)
    return call_unseen(frame, call, arguments)


def new_source(frame: Frame, source: Source) -> Key:
    """The whole of a source."""
    frame.run.trace.sources[source] = None
    return Key(source)


def validate(frame: Frame, call: Term, model: Formula, arguments: Arguments) -> Formula:
    """The result of `Model.model_validate(data)`."""
    section, targets = _only_section(arguments.get(0, "obj")), list(targets_of(frame, model))
    if not (isinstance(section, Key) and targets):
        return call_unseen(frame, call, arguments)
    fit(frame, call.line, section, model, loaders.PYDANTIC)
    return section


def make_parser(frame: Frame, call: Term, loader: Loader, arguments: Arguments, owner: Class | None = None) -> Key:
    """A new parser, of a library's class or of its first-party subclass `owner`."""
    parser = new_source(frame, Source("parser", loader.name, frame.path, call.line))
    frame.run.trace.parsers[parser].append(ParserCall("", arguments, frame.path, call.line, owner))
    if loader == loaders.HF:
        fit(frame, call.line, _parsed(parser), arguments.get(0, "dataclass_types"), loader)
    return parser


def fit(frame: Frame, line: int, key: Key, schema: Formula | None, loader: Loader) -> None:
    """Note that a section is fitted to each class or function in a formula. A dict's keys are subcommands."""
    for name, inner in (entries_of(schema) or {}).items():
        fit(frame, line, key.child(text_of(name) or ""), inner, loader)
    for part in () if entries_of(schema) else elements_of(schema) or [schema]:
        typings = [Typing(target, loader.name, frame.path, line) for target in targets_of(frame, part)]
        frame.run.trace.typings[key.child()] += typings if len(typings) == 1 else []
        if len(typings) != 1:
            frame.run.trace.unread_typings.add(key.child())


def targets_of(frame: Frame, formula: Formula | None) -> Iterator[Class | Function]:
    """The first-party classes and functions that a formula may be. An object stands for its class."""
    for part in parts_of(formula or OPAQUE):
        for value in frame.run.program.values(part.written.term, part.written.path) if isinstance(part, Code) else ():
            if isinstance(value, Class | Function | Instance):
                yield Class(value.symbol) if isinstance(value, Instance) else value


def _fit(frame: Frame, call: Term, fitting: loaders.Fitting, arguments: Arguments) -> Formula:
    if fitting.data is None:
        key: Formula = new_source(frame, Source("arguments", fitting.loader.name, frame.path, call.line))
    else:
        key = _only_section(arguments.get(*fitting.data))
    if not isinstance(key, Key):
        return OPAQUE
    if fitting.loader == loaders.LIGHTNING:
        frame.run.trace.unread_typings.add(key)
        for section, place in loaders.LIGHTNING_SECTIONS.items():
            fit(frame, call.line, key.child(section), arguments.get(*place), fitting.loader)
    else:
        fit(frame, call.line, key, arguments.get(*fitting.schema), fitting.loader)
    return key


def _of_omegaconf(frame: Frame, call: Term, name: str, arguments: Arguments) -> Formula:
    if name == loaders.STRUCTURED:
        return operation("structured", arguments.positional[:1])
    if name in loaders.OVERRIDES:
        # A class method that parses overrides makes its class of them.
        _override(frame, call.line, frame.this if isinstance(frame.this, Code) else OPAQUE, loaders.UNSEEN)
        return _OVERRIDES
    if name in loaders.MERGES:
        return _merge(frame, call, arguments)
    for target in targets_of(frame, arguments.get(1, "node")):
        where = (text_of(arguments.get(2, "group")) or "", text_of(arguments.get(0, "name")) or "")
        frame.run.trace.stored[where] = Typing(target, loaders.HYDRA.name, frame.path, call.line)
    return OPAQUE


def _merge(frame: Frame, call: Term, arguments: Arguments) -> Formula:
    """One document, laid over schemas and under the command line, is still that document."""
    layers = [subject_of(one) for one in arguments.positional]
    sections = [one for one in layers if isinstance(one, Key)]
    if _OVERRIDES in layers and isinstance(first := layers[0], Operation) and first.name == "structured":
        _override(frame, call.line, first.operands[0], loaders.OMEGACONF)
    if len(sections) != 1:
        return call_unseen(frame, call, arguments)
    for layer in layers:
        if layer is not sections[0]:
            _lay_with(frame, call.line, sections[0], layer)
    return sections[0]


def _override(frame: Frame, line: int, schema: Formula, loader: Loader) -> None:
    classes = (one for one in targets_of(frame, schema) if isinstance(one, Class))
    frame.run.trace.overridden += [Typing(one, loader.name, frame.path, line) for one in classes]


def _lay_with(frame: Frame, line: int, section: Key, layer: Formula) -> None:
    if (entries := entries_of(layer)) is not None:
        for name, inner in entries.items():
            _lay_with(frame, line, section.child(*filter(None, [text_of(name)])), inner)
    elif isinstance(layer, Operation) and layer.name == "structured":
        fit(frame, line, section, layer.operands[0], loaders.OMEGACONF)
    elif layer != _OVERRIDES:
        frame.write(section, None)


def _on_a_section(frame: Frame, call: Term, name: str, section: Key, arguments: Arguments) -> Formula | None:
    key = text_of(arguments.get(1, "key"))
    if name in loaders.COPIES and (name != "dict" or len(arguments.values) == 1):
        return section
    if name in loaders.LOOKUPS:
        return frame.look_up(
            call, section, key, arguments.get(2, "default") or (None if name == "getattr" else NOTHING)
        )
    if name == "hasattr":
        return operation("has", [frame.look_up(call, section, key, OPAQUE)])
    if name in loaders.SETTERS:
        frame.write(section, key, arguments.get(2, "value") or OPAQUE)
        return OPAQUE
    if name in loaders.NUMBERS:
        frame.run.trace.converted.add(section.child())
        return OPAQUE
    return None


def _on_a_parser(frame: Frame, call: Term, parser: Key, arguments: Arguments) -> Formula:
    method = call.parts[0].text
    if method in loaders.PARSER_LOOKS:
        return OPAQUE
    if method == "add_parser":
        parser = parser.child(text_of(arguments.get(0, "name")) or "")
    frame.run.trace.parsers[parser].append(ParserCall(method, arguments, frame.path, call.line))
    if method in loaders.PARSER_PARTS or method == "add_parser":
        return parser
    if not method.startswith("parse"):
        return OPAQUE
    parsed = new_source(frame, _parsed(parser).source)
    if arguments.get(1, "namespace") and parser.source.reader == loaders.ARGPARSE.name:
        frame.write(parsed, None)
    if method in loaders.LEAVES_THE_UNKNOWN:
        return operation("tuple", [parsed, OPAQUE])
    # It gives one object for each class, and together they have the options.
    classes = frame.run.trace.typings.get(parsed, ()) if parser.source.reader == loaders.HF.name else ()
    return operation("tuple", [parsed] * len(classes)) if classes and method != "parse_args" else parsed


def _only_section(data: Formula | None) -> Formula:
    """A loader's data, which on some paths may have been rebuilt."""
    keys = [one for one in alternatives_of(data or OPAQUE) if isinstance(one, Key)]
    return keys[0] if len(keys) == 1 else OPAQUE


def _parsed(parser: Key) -> Key:
    return Key(replace(parser.source, kind="arguments"))
