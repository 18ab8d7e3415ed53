import builtins
import sys
from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, PythonFile, Severity
from reviewer.rule import ProgramRule
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.modules import Symbol
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, innermost

_FIELD_ORDER = "`{name}` has no default and follows a field that has one, so defining `{owner}` raises `TypeError`."
_MESSAGES = {
    (Code.FIELD_ORDER, "Required field"): _FIELD_ORDER,
    (Code.WRONG_NAMED_TUPLE, "NamedTuple field without default"): _FIELD_ORDER,
    (Code.FROZEN_MISMATCH, ""): "Only one of `{owner}` and its base is frozen, so defining it raises `TypeError`.",
    (Code.NO_CLASS_ORDER, ""): "The bases of `{owner}` are in an order that Python refuses, so defining it raises "
    "`TypeError`. Put each class before its own bases.",
    (Code.TYPED_DICT_BODY, "TypedDict item cannot have a value"): "A `TypedDict` has no defaults, so this one is "
    "ignored and `{name}` is missing from a `{owner}` that is built without it.",
}


class ClassDeclaration(ReadsSites, ProgramRule):
    """Python refuses a class as it is declared, or ignores part of the declaration.

    It is an error where the import raises: a dataclass or named tuple has a required field after one with a default,
    its base's included; a frozen dataclass derives from one that is not, or the reverse; or the bases have no
    consistent order. A default in a `TypedDict` has no effect, and is a warning, or in an audit a note.

    Left alone: a class with a third party's base or a decorator other than `dataclass`, and one that is expected to
    raise.
    """

    id = "class-declaration"
    raises_errors = True
    question = "Does a decorator, metaclass or base class change how this class is built?"
    facts = [SUMMARY]
    codes = tuple(code for code, _ in _MESSAGES)
    ignore_codes = "misc|dataclass|typed-?dict|named-?tuple|mro|general"

    flags = [
        "from dataclasses import dataclass\n\n@dataclass\nclass Run:\n    seed: int = 0\n    steps: int",
        "from typing import TypedDict\n\nclass Sample(TypedDict):\n    weight: float = 1.0",
    ]
    allows = [
        "from dataclasses import dataclass\n\n@dataclass(kw_only=True)\nclass Run:\n    seed: int = 0\n    steps: int"
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for diagnostic, site in self.sites(program.tree, diagnostics(program.tree, self.codes)):
            place = site.location
            if not all(_is_known(base, place.path, program) for base in site.operands):
                continue
            mild = Severity.NOTE if are_choices_settled(self.id, program.tree) else Severity.WARNING
            yield self.finding(
                place,
                site.name,
                severity=mild if diagnostic.code == Code.TYPED_DICT_BODY else Severity.ERROR,
                evidence=[Evidence(f"ty reports {diagnostic.code}: {diagnostic.message}.", place.path, place.line)],
                group=f"{place.path}:{place.symbol}:{diagnostic.code}",
            )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        known = (key for key in _MESSAGES if key[0] == diagnostic.code and diagnostic.message.startswith(key[1]))
        if (key := next(known, None)) is None or not (owners := innermost(cst.ClassDef, offset, file)):
            return None
        owner, fields = owners[0], innermost(cst.AnnAssign, offset, file)
        decorators = (one.decorator for one in owner.decorators)
        names = {file.name_of(one.func if isinstance(one, cst.Call) else one) for one in decorators}
        if names - {"dataclasses.dataclass"} or expects(owner, ["TypeError"], file):
            return None
        node = fields[0].target if fields else owner.name
        message = _MESSAGES[key].format(name=file.code(node), owner=owner.name.value)
        return Site(file.locate(node), message, operands=tuple(term_of(one.value, file) for one in owner.bases))


def _is_known(base: Term, path: str, program: Program) -> bool:
    """ty takes all the classes that it cannot see for one, and knows none of their fields."""
    ancestors = (
        ancestor
        for one in program.values(base, path)
        for ancestor in (program.classes.order(one.symbol) if isinstance(one, Class) else [one])
    )
    return all(isinstance(one, Symbol) or (isinstance(one, Foreign) and _is_pythons(one.name)) for one in ancestors)


def _is_pythons(name: str) -> bool:
    root = name.partition(".")[0]
    return root in sys.stdlib_module_names or root == "typing_extensions" or hasattr(builtins, root)
