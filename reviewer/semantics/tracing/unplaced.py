"""What a file's functions read from their parameters and from `self`, whoever calls them."""

from functools import lru_cache

from reviewer.semantics.program import Program
from reviewer.semantics.tracing.formulas import OPAQUE, Built, Code, Formula, Key, Source, subject_of
from reviewer.semantics.tracing.frames import Frame
from reviewer.semantics.tracing.library_calls import call_library, call_method
from reviewer.semantics.tracing.trace import Trace
from reviewer.semantics.tracing.tracer import arguments_of, scopes_of
from reviewer.semantics.values.terms import Term
from reviewer.tree import Tree

_TRACES_KEPT = 32


def unplaced_trace(path: str, tree: Tree) -> Trace:
    """Each function's parameters, and each class's attributes, are the top-level keys of a source of its own."""
    return tree.shared(_Traces).of(path)


class _Traces:
    def __init__(self, tree: Tree) -> None:
        self.of = lru_cache(_TRACES_KEPT)(lambda path: _Run(path, tree).trace)


class _Run:
    def __init__(self, path: str, tree: Tree) -> None:
        self.program = tree.shared(Program)
        self.trace = Trace()
        self.start = ""
        self.nesting = 0
        summary = self.program.bodies.summary(path)
        for line, scope in scopes_of(path, tree).items():
            body = next((one for one in summary.functions.get(scope.name, ()) if one.line == line), None)
            owners = summary.classes.get(scope.name.rpartition(".")[0])
            this = Key(Source("document", "", path, owners[0].line)) if owners else OPAQUE
            own = Key(Source("document", "", path, line))
            named = body.parameters.items() if body else ()
            given: dict[Term, Formula] = {term: own.child(name) for name, term in named if term.kind == "parameter"}
            frame = Frame(self, path, scope, given, this)
            frame.activation.starts = True
            frame.walk()

    def call(self, frame: Frame, call: Term) -> Formula:
        """Only lookups and copies are followed."""
        callee = call.parts[0]
        owner = subject_of(frame.formula(callee.parts[0])) if callee.kind == "attribute" else OPAQUE
        if isinstance(owner, Key):
            return call_method(frame, call, owner, arguments_of(frame, call)) if owner.keys else OPAQUE
        if isinstance(named := frame.formula(callee), Code):
            parts = reversed([one.text for one in named.written.term.walk()])
            name = ".".join(parts)
            if name in ("getattr", "hasattr", "setattr", "dict") or name.startswith(("omegaconf.", "copy.")):
                return call_library(frame, call, name, arguments_of(frame, call))
        return OPAQUE

    def attribute(self, owner: Built, name: str) -> Formula:
        """No object is built here."""
        return OPAQUE
