from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst
from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Fix, PythonFile, Severity, Tree
from reviewer.core import subjects
from reviewer.core.wording import listed
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.binding import Misfit
from reviewer.semantics.calls.misfits import Fault, Hint, fault_at, typos_in
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.relays import RELAYS
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.flow.expected import expects, is_type_ignored, is_unreachable
from reviewer.semantics.modules import Symbol
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, call_at

_LONGEST_SIGNATURE = 160


class CallSignature(ReadsSites, ProgramRule):
    """A call's arguments do not fit the function or class that it calls.

    It leaves out a required argument, passes too many or one twice, or uses a keyword that does not exist, and so
    raises `TypeError`. Usually a signature changed and a caller was missed. The comment goes on the new signature
    and lists every call that it broke. It leaves out what was wrong with a call before the change.

    Calls are followed through decorators, a module's `forward`, generated constructors, an autograd function's
    `apply`, `partial`, executors, threads, `checkpoint` and Ray's `.remote`.

    It is a warning where the callee is not certain: a decorator, metaclass or assignment may put something else in
    its place, or it takes the keyword in `**kwargs` and hands it on. Where the receiver's type is not known, a name
    of several words stands for the functions of that name. Such a call is reported if it fitted one before the
    change, or if it fits but for a keyword that occurs nowhere else and is a typo away from a parameter.

    The finding is only suspected where the callee is one of several or a protocol's, a subclass's override takes the
    call, or an edit to `sys.path` may lead to another module of the same name.

    Only definitions in this repository are checked. Left alone: calls that expect `TypeError`, cannot be reached or
    have a type-ignore comment, a test's stand-ins and what it patches, constructors that a third party's base class
    or decorator may supply, and files that never run (see `unresolved-import`).
    """

    id = "call-signature"
    needs_a_run = True
    severity = Severity.ERROR
    question = "Is this the definition that the call reaches at run time, with no subclass, patch or wrapper between?"
    facts = [CALLS, RELAYS, SUMMARY]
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
        "import threading\n\ndef upload(path, bucket): ...\n\nthreading.Thread(target=upload, args=('a',)).start()",
    ]
    allows = [
        "def save(model, step): ...\n\ndef finish(**state):\n    save(**state)",
        "import pytest\n\ndef save(model): ...\n\nwith pytest.raises(TypeError):\n    save()",
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        hints = self._hints(program.tree)
        for path, sites in program.tree.facts(CALLS, dict.fromkeys([*paths, *hints])).items():
            faults = [one for site in sites if (one := fault_at(site, path, hints[path].get(site.number), program))]
            file = program.tree.python(path) if faults and not is_never_run(path, program.tree) else None
            for fault in faults:
                if file and (finding := self._report(fault, file)):
                    program.tree.shared(_reported).append(_Reported(finding, fault))
                    yield finding

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        call = call_at(diagnostic, offset, file)
        return Site(file.locate(call), number=file.find(cst.Call).index(call)) if call else None

    def in_change(self, finding: Finding, change: Change) -> Finding:
        finding = super().in_change(finding, change)
        if not (at_head := change.head.shared(_reported)):
            # The findings were recalled from an earlier run, without the faults behind them.
            for side in (change.head, change.base):
                list(self.check(side))
        fault = next(one.fault for one in at_head if one.finding.location == finding.location)
        standing = {(one.finding.location.symbol, one.finding.location.subject) for one in at_head}
        for old, before in change.base.shared(_reported):
            path, symbol = change.renames.get(old.location.path, old.location.path), old.location.symbol
            is_here = (path, symbol, old.group) == (fault.call.path, fault.call.site.symbol, finding.group)
            if is_here and (symbol, old.location.subject) not in standing and old.suspected <= finding.suspected:
                new = fault.problems.without(before.problems)
                return replace(finding, message=_message(fault, new)) if new else replace(finding, status="existing")
        return finding

    def _hints(self, tree: Tree) -> defaultdict[str, dict[int, Hint]]:
        """By path and call: the first-party functions that ty says are called wrongly."""
        hints: defaultdict[str, dict[int, Hint]] = defaultdict(dict)
        for one, site in self.sites(tree, (one for one in diagnostics(tree, self.codes) if one.definition)):
            path, line = one.definition or ("", 0)
            around = outline.around(line) if (outline := tree.outline(path)) else []
            if around and around[-1].kind == "function":
                hints[one.path].setdefault(site.number, Hint(Symbol(path, around[-1]), one.of_one_variant))
        return hints

    def _report(self, fault: Fault, file: PythonFile) -> Finding | None:
        reached, call = fault.call.reached, fault.call.site.node_in(file)
        place = file.locate(call)
        if expects(call, ["TypeError"], file) or is_unreachable(call, file):
            return None
        # Nobody means to ignore a misspelling.
        if is_type_ignored(place.line, place.end_line, self.ignore_codes, file) and not typos_in(reached):
            return None
        return self.finding(
            replace(place, subject=subjects.misfit_call(reached.name, subjects.Misfit(**fault.problems._asdict()))),
            _message(fault, fault.problems),
            severity=Severity.ERROR if fault.proof in ("certain", "possible") else Severity.WARNING,
            suspected=fault.proof == "possible",
            evidence=_evidence(fault),
            fix=self._respelt(reached, call, file),
            group=f"{reached.callee.path}:{reached.name}",
        )

    def _respelt(self, reached: Reached, call: cst.Call, file: PythonFile) -> Fix | None:
        typos = typos_in(reached)
        keywords = (one.keyword for one in call.args if one.keyword and one.keyword.value in typos)
        return self.fix("Correct the keyword", *(file.replace(one, typos[one.value]) for one in keywords))


class _Reported(NamedTuple):
    finding: Finding
    fault: Fault


def _reported(tree: Tree) -> list[_Reported]:
    return []


def _message(fault: Fault, misfit: Misfit) -> str:
    name = (fault.through or fault.call.reached).name
    if fault.proof == "swallowed":
        return f"`{name}` has no parameter {listed(misfit.unknown)}, so the value does not reach the one that is meant."
    return f"Calling `{name}` {misfit.described} raises `TypeError`."


def _evidence(fault: Fault) -> Iterator[Evidence]:
    reached = fault.call.reached
    if fault.through:
        yield fault.through.evidence(f"It hands its keywords on to `{reached.name}`.")
    if reached.definition.kind == "class":
        yield reached.evidence(f"`{reached.name}` is defined here.")
    else:
        is_short = len(reached.signature) <= _LONGEST_SIGNATURE
        yield reached.evidence(f"It is defined as `{reached.signature}`." if is_short else "It is defined here.")
    if reached.through:
        yield Evidence(f"`{reached.through.rpartition('.')[2]}` passes the arguments on.")
    for typo, meant in typos_in(reached).items():
        yield Evidence(f"Did you mean `{meant}` for `{typo}`?")
    if fault.proof == "history":
        yield Evidence("The call fitted it before this change.")
    if reached.doubt:
        yield Evidence(f"This is not certain, since {reached.doubt}.")
