"""The arguments that a loader, and not a call, gives a function."""

from collections.abc import Iterator

from reviewer.semantics.libraries import loaders
from reviewer.semantics.libraries.loaders import Loader
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.tracing.formulas import Key, Source
from reviewer.semantics.tracing.frames import Frame
from reviewer.semantics.tracing.library_calls import new_source
from reviewer.semantics.tracing.trace import Arguments, Typing
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, present
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words


def entry_arguments(frame: Frame, function: Symbol) -> Arguments | None:
    """What a decorator such as `hydra.main` passes to a function of the program's own file."""
    program, (path, definition) = frame.run.program, function
    body = program.bodies.of_function(function)
    if path != frame.run.start or not (body and definition):
        return None
    loader = next(filter(None, (_loader_of(one, path, program) for one in body.decorators)), None)
    if loader is None:
        return None
    is_composed = loader in (loaders.HYDRA, loaders.OMEGACONF)
    whole = new_source(frame, Source("document" if is_composed else "arguments", loader.name, path, body.line))
    if loader in (loaders.CLICK, loaders.TYPER):
        frame.run.trace.typings[whole] = [Typing(Function(function), loader.name, path, body.line)]
        return _by_name(function, whole)
    # Another decorator may put arguments of its own first.
    if not body.parameters or (len(body.parameters) > 1 and len(body.decorators) > 1):
        return None
    annotation, _ = program.bodies.declaration(next(iter(body.parameters.values())), path)
    match present(program.allowed(annotation, path)):
        case (Instance(symbol=symbol),) if not is_composed:
            frame.run.trace.typings[whole] = [Typing(Class(symbol), loader.name, path, body.line)]
    return Arguments((whole,), whole=False)


def fitted_functions(frame: Frame, whole: Key) -> Iterator[tuple[Function, Arguments]]:
    """The functions that a loader such as `fire.Fire` calls with what it has parsed."""
    for key, typings in list(frame.run.trace.typings.items()):
        for typing in typings if key.source == whole.source else ():
            if isinstance(typing.target, Function):
                yield typing.target, _by_name(typing.target.symbol, key)


def _by_name(function: Symbol, section: Key) -> Arguments:
    parameters = function.definition.parameters if function.definition else ()
    named = (one.name for one in parameters if one.kind in ("ordinary", "keyword-only"))
    return Arguments(keywords=tuple((name, section.child(name)) for name in named), whole=False)


def _loader_of(decorator: Term, path: str, program: Program) -> Loader | None:
    """A first-party decorator counts as the loader that its file is built on, if the program leaves it to call."""
    callee = decorator.parts[0] if decorator.kind == "call" else decorator
    if callee.kind == "attribute" and callee.text in loaders.SUBCOMMANDS:
        for group in program.values(callee.parts[0], path):
            body = program.bodies.of_function(group.symbol) if isinstance(group, Function) else None
            if body and isinstance(group, Function) and decorator not in body.decorators:
                return loaders.CLICK if "click" in program.tree.shared(Words).of(group.symbol.path) else None
    for value in program.values(callee, path):
        if isinstance(value, Foreign):
            return loaders.ENTRY_DECORATORS.get(value.name)
        if isinstance(value, Function) and (outline := program.tree.outline(value.symbol.path)):
            libraries = {name.partition(".")[0] for name in outline.imports.values()}
            is_a_parser = "argparse" in libraries or "draccus" in libraries or "hydra" in libraries
            return next((one for name, one in loaders.WRAPPED.items() if is_a_parser and name in libraries), None)
    return None
