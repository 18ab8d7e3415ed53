import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec.structs import replace

from reviewer import (
    Change,
    Evidence,
    Finding,
    Location,
    PythonFile,
    RepositoryRule,
    Severity,
    Tree,
    dotted_name,
    is_test,
)
from reviewer.core import subjects
from reviewer.core.wording import listed
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.history import line_replacing
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.modules import Modules, Symbol
from reviewer.syntax.python.outline import Definition
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, innermost

from .classes import PLAIN_BASES, subclasses
from .wrappers import is_reassigned, is_wrapped, may_be_rewritten

_LONGEST_SIGNATURE = 160


class CallSignature(ReadsSites, RepositoryRule):
    """A call's arguments do not fit the function or class that it calls.

    It leaves out a required argument, passes too many or one twice, or uses a keyword that does not exist, and so
    raises `TypeError`. Usually a signature changed and a caller was missed. The comment goes on the new signature
    and lists every call that it broke.

    Only definitions in this repository are checked. Left alone: calls that expect `TypeError` or have a type-ignore
    comment, a test's stand-ins and what it patches, constructors that a third party's base class or decorator
    may supply, and files that never run (see `unresolved-import`).

    The finding is only suspected where the callee is one of several, a subclass overrides it with other parameters,
    or an edit to `sys.path` may lead to another module of the same name.
    It is a warning where a decorator, metaclass or assignment may put something else in the callee's place.
    """

    id = "call-signature"
    severity = Severity.ERROR
    question = "Is this the definition that the call reaches at run time, with no subclass, patch or wrapper between?"
    codes = (
        Code.MISSING_ARGUMENT,
        Code.UNKNOWN_ARGUMENT,
        Code.TOO_MANY_ARGUMENTS,
        Code.REPEATED_ARGUMENT,
        Code.POSITIONAL_ONLY,
    )
    ignore_codes = "call|arg(?!(ument)?-?type)|keyword|parameter|misc"

    flags = [
        {"seed.py": "def set_seed(seed, mesh): ...", "train.py": "from seed import set_seed\n\nset_seed(0)"},
        "def save(model, *, step): ...\n\nsave(None, epoch=1, step=2)",
    ]
    allows = [
        "def save(model, step): ...\n\ndef finish(**state):\n    save(**state)",
        "import pytest\n\ndef save(model): ...\n\nwith pytest.raises(TypeError):\n    save()",
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        imports, by_call = tree.shared(Imports), defaultdict(list)
        for diagnostic, site in self.sites(tree, diagnostics(tree, self.codes)):
            by_call[site].append(diagnostic)
        for site, found in by_call.items():
            if (callee := _callee(found, site, tree)) and callee.definition and not _is_patched(callee, site, tree):
                definition, misfit = callee.definition, _misfit(found)
                name = definition.name.removesuffix(".__init__")
                yield self.finding(
                    replace(site.location, subject=subjects.misfit_call(name, misfit)),
                    f"Calling `{name}` {_in_words(misfit)} raises `TypeError`.",
                    severity=Severity.WARNING if _may_be_replaced(callee, site, tree) else Severity.ERROR,
                    suspected=any(one.of_one_variant for one in found)
                    or _is_overridden(callee, site, tree)
                    or imports.may_mean_a_namesake(callee.path, name.partition(".")[0], site.location.path),
                    evidence=[Evidence(_signature(definition), callee.path, definition.line)],
                    group=f"{callee.path}:{name}",
                )

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        # What is known only as a `Callable` has no names, and its annotation may be stale.
        call = _call_at(diagnostic, offset, file) if diagnostic.names else None
        if call is None or expects(call, ["TypeError"], file):
            return None
        # What unpacking supplies is known only from an annotation, which may be stale.
        if any(arg.star for arg in call.args) and diagnostic.code != Code.UNKNOWN_ARGUMENT:
            return None
        if diagnostic.code == Code.UNKNOWN_ARGUMENT and diagnostic.names[0] not in _keywords(call):
            return None
        via_class = isinstance(call.func, cst.Attribute) and file.code(call.func.value).startswith("super(")
        return Site(file.locate(call), file.name_of(call.func) or dotted_name(call.func) or "", doubtful=not via_class)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=_cause(finding, change))


def _cause(finding: Finding, change: Change) -> Location | None:
    path, line = finding.evidence[0].path or "", finding.evidence[0].line or 0
    diff, outline = change.by_path.get(path), change.head.outline(path)
    if not diff or not outline or not diff.old_path or not (older := change.base.outline(diff.old_path)):
        return None
    definition = outline.around(line)[-1]
    before = older.get(definition.name)
    if before is None or (definition.kind == "function" and before.parameters == definition.parameters):
        return None
    if change.adds(finding.location):
        return None
    fields = [one for one in older.definitions if one.name.startswith(f"{before.name}.") and not outline.get(one.name)]
    if definition.kind == "class" and fields:
        return line_replacing(change, diff.old_path, fields[0].line)
    first = diff.first_edit(line, definition.end_line)
    return Location(path, first, first) if first else None


def _keywords(call: cst.Call) -> list[str]:
    return [arg.keyword.value for arg in call.args if arg.keyword]


def _call_at(diagnostic: Diagnostic, offset: int, file: PythonFile) -> cst.Call | None:
    """ty points at the whole call for a missing argument, and otherwise at the argument."""
    if diagnostic.code != Code.MISSING_ARGUMENT:
        return next((file.enclosing(arg, cst.Call) for arg in innermost(cst.Arg, offset, file)), None)
    calls = [call for call in innermost(cst.Call, offset, file) if file.span(call)[0] == offset]
    method = diagnostic.names[-1].rpartition(".")[2]
    named = (call for call in calls if isinstance(call.func, cst.Attribute) and call.func.attr.value == method)
    return next(named, calls[0] if calls else None)


def _callee(found: Sequence[Diagnostic], site: Site, tree: Tree) -> Symbol | None:
    """The first-party definition whose parameters are surely the call's."""
    path, modules = site.location.path, tree.shared(Modules)
    name = site.location.symbol.rpartition(".")[0] if site.name == "cls" else site.name
    named = modules.resolve(name, path) if name else None
    top_level = name.partition(".")[0]
    if named and named.path != path and top_level and not modules.is_ours(top_level, path):
        outline = tree.outline(path)
        if not (outline and outline.get(top_level)):
            return None
    is_class = named and named.definition and named.definition.kind == "class"
    for defined_in, line in filter(None, (one.definition for one in found)):
        outline = tree.outline(defined_in)
        if (around := outline.around(line) if outline else []) and around[-1].kind == "function":
            callee = Symbol(defined_in, around[-1])
            return None if named and is_class and not _has_plain_constructor(named, callee, tree) else callee
    if named and is_class and _has_plain_constructor(named, None, tree):
        return modules.member(named, "__init__") or named
    return named if named and named.definition and named.definition.kind == "function" else None


def _has_plain_constructor(owner: Symbol, constructor: Symbol | None, tree: Tree) -> bool:
    """Whether nothing that we cannot see may write the class's `__init__`."""
    classes, foreign = tree.shared(Modules).lineage(owner)
    for path, definition in classes:
        assert definition
        if constructor and constructor.definition and constructor.definition.name.startswith(f"{definition.name}."):
            return True
        if may_be_rewritten(Symbol(path, definition), tree):
            return False
    return all(name in PLAIN_BASES for name in foreign)


def _is_patched(callee: Symbol, site: Site, tree: Tree) -> bool:
    assert callee.definition
    owner, _, name = callee.definition.name.removesuffix(".__init__").rpartition(".")
    # A test's stand-ins are there to be patched, or to be called wrongly.
    if owner and is_test(callee.path):
        return True
    source = tree.source(site.location.path)
    patch = rf"""(patch(\.object)?|setattr)\([^()]*["'.]{name}["']|\.{name} *=[^=]"""
    return bool(source and is_test(source.path) and re.search(patch, source.text))


def _may_be_replaced(callee: Symbol, site: Site, tree: Tree) -> bool:
    """Whether the call may reach something other than the definition as it is written."""
    modules, caller = tree.shared(Modules), site.location.path
    named = modules.resolve(site.name, caller)
    is_class = named and named.definition and named.definition.kind == "class"
    if named and is_class and may_be_rewritten(named, tree):
        return True
    return is_wrapped(callee, tree) or is_reassigned(callee, caller, tree)


def _is_overridden(callee: Symbol, site: Site, tree: Tree) -> bool:
    """Whether the call may reach a subclass's method with other parameters."""
    assert callee.definition
    owner, _, name = callee.definition.name.rpartition(".")
    outline = tree.outline(callee.path)
    definition = outline.get(owner) if outline else None
    if not site.doubtful or not definition or definition.kind != "class":
        return False
    if name == "__init__" and tree.shared(Modules).resolve(site.name, site.location.path):
        return False
    overrides = (tree.shared(Modules).member(one, name) for one in subclasses(Symbol(callee.path, definition), tree))
    return any(one and one.definition and _shape(one.definition) != _shape(callee.definition) for one in overrides)


def _shape(function: Definition) -> list[tuple[str, str, bool]]:
    return [(one.name, one.kind, one.default is None) for one in function.parameters]


def _misfit(found: Sequence[Diagnostic]) -> subjects.Misfit:
    def named(code: Code) -> list[str]:
        return list(dict.fromkeys(name for one in found if one.code == code for name in one.parameters))

    return subjects.Misfit(
        too_many=any(one.code == Code.TOO_MANY_ARGUMENTS for one in found),
        missing=named(Code.MISSING_ARGUMENT),
        unknown=named(Code.UNKNOWN_ARGUMENT),
        positional_only=named(Code.POSITIONAL_ONLY),
        repeated=named(Code.REPEATED_ARGUMENT),
    )


def _in_words(misfit: subjects.Misfit) -> str:
    """What is wrong with the arguments, to follow the callee's name in a sentence."""
    problems = (
        misfit.too_many and "with too many positional arguments",
        misfit.missing and f"without {listed(misfit.missing)}",
        misfit.unknown and f"with the unknown {listed(misfit.unknown)}",
        misfit.positional_only and f"with the positional-only {listed(misfit.positional_only)} by name",
        misfit.repeated and f"with two values for {listed(misfit.repeated)}",
    )
    return " and ".join(str(problem) for problem in problems if problem)


def _signature(definition: Definition) -> str:
    if definition.kind == "class":
        return f"`{definition.name}` is defined here."
    written: list[str] = []
    for one in definition.parameters:
        if one.kind == "keyword-only" and not any(part.startswith("*") for part in written):
            written.append("*")
        written.append(f"{one.kind if '*' in one.kind else ''}{one.name}{'=...' if one.default else ''}")
    signature = f"{definition.name}({', '.join(written)})"
    return f"It is defined as `{signature}`." if len(signature) <= _LONGEST_SIGNATURE else "It is defined here."
