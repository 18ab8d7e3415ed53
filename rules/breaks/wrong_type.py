from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, PythonFile, Severity
from reviewer.rule import ProgramRule
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.expected import expects, is_unreachable
from reviewer.semantics.flow.names import quoted, variables_in
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.libraries.standard import CLOSED_CLASSES, SETTLED_MODULES, VIEWS
from reviewer.semantics.program import Program
from reviewer.semantics.values.evident import function_behind, is_evident
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_operations import OPERATION_CODES, Operation, operation_at
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site
from reviewer.tools.ty_types import BUILTIN_METHOD, FUNCTION, METHOD, MODULE

_MESSAGES = {
    "call": "{value} is {type}, so calling it raises `TypeError`.",
    "subscript": "{value} is {type}, so indexing it raises `TypeError`.",
    "store": "{value} is {type}, so assigning to an item of it raises `TypeError`.",
    "environment": "{value} is {type} and `os.environ` takes only strings, so this raises `TypeError`.",
    "loop": "{value} is {type}, so looping over it raises `TypeError`.",
    "with": "{value} is {type} and no context manager, so this `with` raises.",
    "attribute": "{value} is {type}, which has no `{name}`, so this raises `AttributeError`.",
    "operator": "`{name}` does not work on {type}, so this raises `TypeError`.",
    "argument": "{value} is {type}, so `{name}` raises `TypeError`.",
    "file": "{value} is {type} and `{name}` needs an open file, so this raises.",
}


class WrongType(ReadsSites, ProgramRule):
    """An operation cannot work on a value of this type.

    A function is indexed or looped over where it should be called, a `dict.keys()` is indexed, text is added to a
    number, `json.load` is given a path, or `os.environ` a number.

    ty finds the operation. It is an error where the type follows from how the value is made: a literal, a function,
    a module, a result of Python's own library, or a new object of a plain class. Annotations are often loose, so a
    type that rests on one counts only where no likely other type would work either, and gives a warning: an indexed
    view, a method that is not called, a path in place of a file, and a number in `os.environ`.

    Left alone: values that may be of several types, items of containers, None (see `none-check`), and code that
    catches the error, tests the value first or has a type-ignore comment.
    """

    id = "wrong-type"
    needs_a_run = True
    raises_errors = True
    question = "Does the value have this type at run time, whatever its annotation says?"
    facts = [SUMMARY]
    codes = OPERATION_CODES
    ignore_codes = "index|subscript|operator|call|iter|attr|arg|assign|context|misc"

    flags = [
        "def to_dtype(name): ...\n\ndtype = to_dtype['bf16']",
        "import json\n\ndef read(path: str):\n    return json.load(path)",
        "def first(shards: dict):\n    return shards.keys()[0]",
    ]
    allows = [
        "def first(losses: int):\n    return losses[0]",
        "config = {'steps': 1, 'optimizer': {'lr': 0.1}}\nprint(config['optimizer']['lr'])",
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        found = (one for one in diagnostics(program.tree, self.codes) if one.types and _may_be_ours(one))
        for diagnostic, site in self.sites(program.tree, found):
            path, evidence = site.location.path, [*site.evidence]
            is_sure = all(is_evident(one, path, program) for one in site.operands)
            functions = list(filter(None, (function_behind(one, path, program) for one in site.operands)))
            # ty may have taken an annotation's word for what holds the function.
            if functions and {FUNCTION, METHOD}.isdisjoint(diagnostic.types):
                continue
            for symbol in (one.symbol for one in functions):
                evidence += [
                    Evidence("it is defined here", symbol.path, one.line) for one in [symbol.definition] if one
                ]
            if is_sure or not site.doubtful or (functions and METHOD in diagnostic.types):
                yield self.finding(
                    site.location,
                    site.name,
                    severity=Severity.ERROR if is_sure else Severity.WARNING,
                    evidence=[*evidence, Evidence(f"ty reports {diagnostic.code}.", path, site.location.line)],
                )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        if (operation := operation_at(diagnostic, offset, file)) is None or _is_allowed_for(operation, file):
            return None
        kind, node, operands, name = operation
        types = " and ".join(map(_with_article, diagnostic.types))
        made = (one for value in operands if isinstance(value, cst.Name) for one in reaching(value, file)[:1])
        return Site(
            file.locate(node),
            _MESSAGES[kind].format(value=quoted(operands[0], file), type=types, name=name),
            not _fails_for_like_types(operation, diagnostic),
            tuple(
                file.evidence(one.node, f"`{one.name}` gets its type here")
                for one in made
                if not isinstance(one.node, cst.FunctionDef) and not one.imported
            ),
            operands=tuple(term_of(one, file) for one in operands),
        )


def _may_be_ours(diagnostic: Diagnostic) -> bool:
    """The attributes of first-party objects are another rule's."""
    if diagnostic.code != Code.NO_ATTRIBUTE:
        return True
    owner, *_, name = diagnostic.names
    is_settled = diagnostic.types == (MODULE,) and owner in SETTLED_MODULES and not name.startswith("_")
    return is_settled or diagnostic.types[0] in CLOSED_CLASSES


def _is_allowed_for(operation: Operation, file: PythonFile) -> bool:
    node, variables = operation.node, {name for one in operation.operands for name in variables_in(one, file)}
    own = {name for name in variables if any(not one.imported for one in file.scopes.lookup(name, node))}
    tests = (one for test in conditions(node, file) for one in file.find(cst.Call, test.test))
    is_tested = any(own & variables_in(argument, file) for test in tests for argument in test.args[:1])
    # A test is given such a lambda to see it raise.
    is_a_case = bool(file.enclosing(node, cst.Lambda) and file.enclosing(node, cst.Decorator))
    return is_tested or is_a_case or expects(node, ["TypeError", "AttributeError"], file) or is_unreachable(node, file)


def _fails_for_like_types(operation: Operation, diagnostic: Diagnostic) -> bool:
    """Whether it would fail as well for what a loose annotation may stand for."""
    kind, first = operation.kind, diagnostic.types[0]
    return (
        (kind == "subscript" and first in VIEWS)
        or (kind == "file" and first in ("str", "Path"))
        or (kind == "environment" and first in ("int", "float", "bool", "Path"))
        or (kind != "operator" and first == BUILTIN_METHOD)
    )


def _with_article(name: str) -> str:
    article = "an" if name[0].lower() in "aeio" else "a"
    return f"{article} {name}" if name in (FUNCTION, METHOD, BUILTIN_METHOD, MODULE) else f"{article} `{name}`"
