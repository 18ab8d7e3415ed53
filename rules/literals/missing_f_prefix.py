import builtins
from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import Edit, Evidence, Fact, Finding, Location, PythonFile
from reviewer.rule import ProgramRule
from reviewer.semantics.flow.names import own_reads
from reviewer.semantics.program import Program
from reviewer.semantics.texts.fates import fates_of, fills_an_argument, whole_text
from reviewer.semantics.texts.fields import Field, fields_of, with_f_prefix
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term


class _Unfilled(Struct, frozen=True):
    """A string whose fields its own file does not fill in. `calls` are given it."""

    location: Location
    field: str
    proof: Evidence
    is_sure: bool
    calls: list[Term]
    edit: Edit | None
    first_line: int


def _unfilled_in(file: PythonFile) -> list[_Unfilled]:
    found = ((one, fields_of(one)) for one in file.find(cst.SimpleString) if "{" in one.value)
    return [one for string, fields in found if fields and (one := _unfilled(string, fields, file))]


def _unfilled(string: cst.SimpleString, fields: list[Field], file: PythonFile) -> _Unfilled | None:
    bound = {name: file.scopes.lookup(name, string) for field in fields for name in field.variables}
    for field in fields:
        for name in (name for name in field.variables if not bound[name]):
            if name not in ("__name__", "__file__") and (field.is_bare or not hasattr(builtins, name)):
                return None
    fates, whole = fates_of(string, fields, file), whole_text(string, file)
    kinds = {fate.kind for fate in fates}
    is_used = "used" in kinds or bool(file.find(cst.FormattedString, whole))
    variables = [bindings[0] for bindings in bound.values() if bindings]
    is_computed = not all(field.is_bare for field in fields)
    is_at_hand = isinstance(file.scopes.scope_of(string), cst.FunctionDef) and all(
        file.order(one.node) < file.order(string) and (is_computed or not one.imported) for one in variables
    )
    if "template" in kinds or not (is_used or (variables and is_at_hand)):
        return None
    is_sure = is_used or is_computed or any(not own_reads(one.name, string, file) for one in variables)
    return _Unfilled(
        file.locate(string),
        fields[0].code,
        file.evidence(variables[0].node, f"`{variables[0].name}` is in scope")
        if variables
        else file.evidence(string, "the braces hold an expression"),
        is_sure,
        [term for fate in fates if fate.call and (term := term_of(fate.call, file)).kind == "call"],
        file.replace(string, with_f_prefix(string)),
        file.line(whole),
    )


_UNFILLED: Fact[list[_Unfilled]] = Fact(_unfilled_in, list[_Unfilled])


class MissingFPrefix(ProgramRule):
    """A plain string has a `{name}` that nothing fills in.

    The reader gets the braces instead of the value. Every field in the string must read only variables that are in
    scope. It is a warning where the string is passed to a call, is an assertion's message or stands beside an
    f-string, where a field is an expression such as `{self.step}`, and where nothing else reads the variable. Where
    the string is only stored, or goes under a keyword that may take a template, it is suspected. The fix adds the `f`.

    Left alone: strings that this code or a callee gives to `.format` or `.replace`, calls that are also given each
    field by name, libraries' templates, routes, docstrings, and the braces of JSON, TeX and shells.
    """

    id = "missing-f-prefix"
    needs_a_run = True
    question = "Is this string a template that something fills in later, or are the braces meant to be shown?"
    facts = [_UNFILLED, SUMMARY]

    flags = [
        """
        def save(step):
            logger.info("Saving the checkpoint of step {step}")
        """
    ]
    allows = [
        """
        def folder(step):
            return "checkpoints/{step}".format(step=step)
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, strings in program.tree.facts(_UNFILLED, paths).items():
            for one in strings:
                if not any(fills_an_argument(call, path, program) for call in one.calls):
                    yield self.finding(
                        replace(one.location, path=path),
                        f"`{one.field}` stays in the text as it is, because the string has no `f` prefix.",
                        suspected=not one.is_sure,
                        evidence=[replace(one.proof, path=path)],
                        fix=self.fix("Add the `f` prefix", one.edit and replace(one.edit, path=path)),
                        group=f"{path}:{one.first_line}",
                    )
