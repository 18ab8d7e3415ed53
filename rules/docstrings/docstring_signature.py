import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

import libcst as cst
from msgspec.structs import replace

from reviewer import Finding, Location, PythonFile, PythonRule, Severity, Tree, is_test
from reviewer.core import subjects
from reviewer.semantics.calls.added_parameters import decorators_may_take
from reviewer.semantics.dependants import affected_code
from reviewer.semantics.flow.exits import is_stub
from reviewer.semantics.flow.names import last_name, reads
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.syntax.python.docstrings import Docstring, Entry, docstrings
from reviewer.syntax.python.outline import Parameter, parameters_of
from reviewer.tools.programs import ToolError
from reviewer.tools.ruff_config import RuffSetups

_LEFT_OUT = subjects.undocumented_parameter("")
_DESCRIBES = "The docstring describes"
# What is passed for these, outside a method, is the object that is patched or autograd's context.
_RECEIVERS = ("self", "cls", "ctx")
_FEWEST_WITH_SECTIONS = 2
_USUAL_SHARE = 0.6


class DocstringSignature(PythonRule):
    """A docstring's parameters do not match the function's.

    - **Warning:** it describes a parameter that does not exist, usually one that was renamed or removed. Where one
      undocumented parameter is the likely new name, the fix renames the entry.
    - **Note:** it has a section for parameters and leaves one out. If ruff's config selects or ignores `D417`, that
      decides instead.
    - **Note, in the assertive profile:** it has no sections although most docstrings in the file do.

    Google, NumPy and Sphinx styles are read. The parameters in a class's docstring are held against its `__init__`,
    unless they are attributes that it sets or parameters of `forward` or `__call__`.

    Left alone: stubs, overloads, and parameters that `*args`, `**kwargs` or a decorator may take. In tests,
    only the first applies, as a note. Vendored, adapted and generated code gets notes of the assertive profile.
    """

    id = "docstring-signature"
    question = "Does a decorator or wrapper give the function the parameter that its docstring describes?"
    facts = (SUMMARY,)
    is_advice = True

    flags = [
        '''
        def load(checkpoint_dir):
            """Load a checkpoint.

            Args:
                path: Where it is.
            """
            return open(checkpoint_dir)
        '''
    ]
    allows = [
        '''
        def load(path, **options):
            """Load a checkpoint.

            Args:
                path: Where it is.
                strict: Whether every key must match.
            """
            return open(path)
        '''
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if not file.mentions("Args", "Arguments", "Param", ":param", ":arg", "@param", "@arg"):
            return
        documented = []
        for owner, docstring in file.shared(docstrings).items():
            if (function := _function_of(owner, docstring, file)) and not _is_stub(function, file):
                parameters = _passed(function, file)
                if docstring.entries is not None:
                    yield from self._mismatches(function, parameters, docstring, file, is_own=owner is function)
                if owner is function and any("*" not in one.kind for one in parameters):
                    documented.append((function, docstring))
        yield from self._without_sections(documented, file)

    def _mismatches(
        self,
        function: cst.FunctionDef,
        parameters: Sequence[Parameter],
        docstring: Docstring,
        file: PythonFile,
        is_own: bool,
    ) -> Iterator[Finding]:
        entries, symbol = docstring.entries or [], file.symbol(function)
        names = {one.name.lstrip("_") for one in parameters_of(function, file)}
        unknown = [one for one in entries if one.name.lstrip("_") not in names and _is_a_claim(one, function, file)]
        unescaped = re.sub(r"\\+_", "_", docstring.node.value)
        mentioned = {word.lstrip("_") for word in re.findall(r"\b\w++(?=`|[,:/]| ?\(|\n)", unescaped)}
        mentioned |= {entry.name.lstrip("_") for entry in entries}
        left_out = [one.name for one in parameters if "*" not in one.kind and one.name.lstrip("_") not in mentioned]
        left_out = [name for name in left_out if not name.startswith("_")]
        if any("*" in one.kind for one in parameters):
            unknown = []
        elif not is_own:
            unknown = [one for one in unknown if not _is_of_the_class(one.name, function, file)]
        signature = file.evidence(function, f"`{symbol}` takes {_listed([one.name for one in parameters])}.")
        for entry in unknown:
            renamed = get_close_matches(entry.name, left_out, 1, 0.55 if len(unknown) == len(left_out) == 1 else 0.7)
            edit = file.edit(entry.offset, entry.end, renamed[0]) if renamed else None
            left_out = [name for name in left_out if name not in renamed]
            line = file.line_at(entry.offset)
            yield self.finding(
                Location(file.path, line, line, symbol, entry.name),
                f"{_DESCRIBES} `{entry.name}`, but `{symbol}` has no such parameter."
                + (f" Did you mean `{renamed[0]}`?" if renamed else ""),
                evidence=[signature],
                fix=self.fix(f"Describe `{''.join(renamed)}` instead", edit),
                group=symbol,
            )
        for name in left_out if entries and is_own else ():
            line = file.line_at(entries[-1].offset)
            yield self.finding(
                Location(file.path, line, line, symbol, subjects.undocumented_parameter(name)),
                f"The docstring of `{symbol}` describes its other parameters but not `{name}`.",
                severity=Severity.NOTE,
                evidence=[signature],
                group=_LEFT_OUT,
            )

    def _without_sections(
        self, documented: Sequence[tuple[cst.FunctionDef, Docstring]], file: PythonFile
    ) -> Iterator[Finding]:
        usual = [function for function, docstring in documented if docstring.entries is not None]
        if len(usual) < max(_FEWEST_WITH_SECTIONS, _USUAL_SHARE * len(documented)):
            return
        for function, docstring in documented:
            is_nested = file.enclosing(function, cst.FunctionDef) is not None
            if docstring.entries is None and not docstring.has_returns and not is_nested:
                yield self.finding(
                    file.locate(function, through=docstring.node),
                    f"The docstring of `{file.symbol(function)}` has no section for its parameters or its result.",
                    severity=Severity.NOTE,
                    assertive_only=True,
                    evidence=[file.evidence(usual[0], f"{len(usual)} others in this file do, such as this one.")],
                    group="no sections",
                )

    def in_context(self, finding: Finding, tree: Tree) -> Finding | None:
        path = finding.location.path
        if finding.severity == Severity.WARNING:
            if _may_be_taken(finding, tree):
                return None
            # Nobody learns from a test's docstring how to call it.
            return replace(finding, severity=Severity.NOTE) if is_test(path) else finding
        left_to_ruff = finding.location.subject.startswith(_LEFT_OUT) and _ruff_decides(path, tree)
        return None if is_test(path) or left_to_ruff else finding

    def also_affected(self, tree: Tree) -> list[str]:
        return affected_code(tree)

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        first = occurrences[0]
        if first.message.startswith(_DESCRIBES):
            names = _listed([one.location.subject for one in occurrences])
            return f"{_DESCRIBES} {names}, but `{first.location.symbol}` has no such parameters."
        if not first.location.subject.startswith(_LEFT_OUT):
            return f"{len(occurrences)} docstrings have no section for their parameters, unlike the rest of the file."
        names = _listed(list(dict.fromkeys(one.location.subject.removeprefix(_LEFT_OUT) for one in occurrences)))
        return f"Docstrings that describe other parameters leave out {names}."


def _function_of(owner: cst.CSTNode, docstring: Docstring, file: PythonFile) -> cst.FunctionDef | None:
    """The function whose parameters a docstring describes."""
    if not isinstance(owner, cst.ClassDef):
        return owner if isinstance(owner, cst.FunctionDef) else None
    bindings = file.scopes.bound_in(owner).get("__init__", []) if docstring.entries else []
    return bindings[-1].node if bindings and isinstance(bindings[-1].node, cst.FunctionDef) else None


def _passed(function: cst.FunctionDef, file: PythonFile) -> tuple[Parameter, ...]:
    """The parameters that a caller passes."""
    parameters = parameters_of(function, file)
    is_static = any(file.name_of(one.decorator) == "staticmethod" for one in function.decorators)
    is_bound = isinstance(file.scopes.scope_of(function), cst.ClassDef) and not is_static
    has_first = parameters and "*" not in parameters[0].kind
    return parameters[1:] if has_first and (is_bound or parameters[0].name in _RECEIVERS) else parameters


def _is_stub(function: cst.FunctionDef, file: PythonFile) -> bool:
    is_declared = any(last_name(one.decorator) in ("overload", "abstractmethod") for one in function.decorators)
    return is_declared or is_stub(function)


def _is_a_claim(entry: Entry, function: cst.FunctionDef, file: PythonFile) -> bool:
    """Whether an entry names a parameter, rather than beginning a remark or describing a key or attribute of one."""
    names = [one.name for one in _passed(function, file)]
    if entry.loose or (entry.name.isupper() and all(map(str.islower, names))):
        return False
    uses = (use for name in names or ["self"] for use in reads(name, function.body, file))
    return all(entry.name != last_name(outer) for use in uses for outer in islice(file.ancestors(use), 2))


def _is_of_the_class(name: str, constructor: cst.FunctionDef, file: PythonFile) -> bool:
    """Whether a class's docstring may mean one of its weights, or a parameter of a call to an instance."""
    members = file.scopes.bound_in(file.scopes.scope_of(constructor))
    calls = [one.node for method in ("forward", "__call__") for one in members.get(method, [])]
    taken = {one.name for call in calls if isinstance(call, cst.FunctionDef) for one in parameters_of(call, file)}
    return name in taken or any(
        one.attr.value == name and term_of(one.value, file).kind == "self"
        for one in file.find(cst.Attribute, constructor)
    )


def _may_be_taken(finding: Finding, tree: Tree) -> bool:
    """Whether a decorator may take the parameter: one of the function's, or of the class whose docstring it is."""
    place, outline = finding.location, tree.outline(finding.location.path)
    owners = [*outline.around(place.line)[-1:], *outline.around(finding.evidence[0].line or 0)[-1:]] if outline else []
    return any(decorators_may_take(place.subject, Symbol(place.path, one), tree.shared(Program)) for one in owners)


def _ruff_decides(path: str, tree: Tree) -> bool:
    try:
        setup = tree.shared(RuffSetups).of(path)
    except ToolError:
        return False
    return any(code == "ALL" or "D417".startswith(code) for code in (*setup.selected, *setup.ignored))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "no parameters"
