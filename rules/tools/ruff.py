from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.semantics.exports import acts_when_imported, why_needed
from reviewer.semantics.ownership import is_borrowed
from reviewer.semantics.undefined_names import USES
from reviewer.syntax.python.file import normalise
from reviewer.tools import ruff
from reviewer.tools.enforcement import Enforcement, as_unenforced
from reviewer.tools.hunks import Rewrite, with_fixes
from reviewer.tools.ruff_config import SURE_BUGS, UNDEFINED_NAME, RuffSetups
from reviewer.tools.ruff_output import SYNTAX_ERROR, Diagnostic, Result
from reviewer.tools.ruff_versions import Version, depends_on_version, holds_in
from reviewer.tools.style import is_style_lint
from reviewer.tree import SCRIPT

from .sure_bugs import is_no_bug, must_raise, worded
from .undefined_names import is_misread, name_meant, raises_name_error

_SUFFIXES = (".py", ".pyi", ".ipynb", SCRIPT)
_UNUSED_IMPORT = "F401"
_UNUSED_VARIABLE = "F841"
_ABOUT_BINDING = (UNDEFINED_NAME, "F823", _UNUSED_VARIABLE)
_ABOUT_LAYOUT = ("W1", "W2", "W3", "E1", "E2", "E3", "Q0", "I001")
_SAID_BY_OUR_RULES = {"RUF027": "missing-f-prefix"}


class Ruff(RepositoryRule):
    """Ruff reports a problem, or would format a file differently.

    Findings are named for ruff's codes, such as `ruff:F401`, and carry ruff's fixes. An undefined name (`ruff:F821`)
    is an error where it surely raises: not in a notebook, a stub, a file that never runs or an annotation that is never
    evaluated, and not if `exec`, `globals()`, another module or a host such as IPython may supply it. So is any
    other line that must raise, such as a format string that does not fit its values or a bad mode for `open`, unless
    the code catches the error. The rest are warnings.

    **The repository's setup decides what runs**: the nearest `ruff.toml`, `.ruff.toml` or `pyproject.toml` with all
    that it extends, and the arguments, `files` and `exclude` of its hooks. A config cannot name a path
    outside the repository. In a review the base branch's config applies; a warning that the change's own edit to
    the config allows is a note, unless warnings fail the gate. The hooks of a `prek.toml` count as well. A key
    or selector that our ruff does not know is left out and named. Default excludes, such as `dist`, do not apply.

    **Style is reported where CI would object**: in the files that a workflow, or a script or Makefile that it starts,
    gives to ruff or to the hooks, within the config's `include`. Elsewhere an unused import is a note, and the rest
    is shown only in the assertive profile. An undefined name that only type checkers read is a note there too, as is
    an unused variable, unless a change took away its last use outside a test. With no CI in the repository, with a
    level for the rule in our settings, or with `fail_on = "warning"`, the config alone decides, except in vendored,
    adapted and generated files.

    **Sure bugs are reported with or without a config**: undefined names, broken format strings, an exception that is
    never raised, an `__all__` that names what is not there, and the like. Unused variables are sought with them.
    To turn one off, ignore its code in ruff's or flake8's config. An error is reported even
    then, and in a file that the config excludes: only a comment on its line or file, or our own settings, silence it.

    **`ruff:format`** is one warning a file. It runs where there is a `ruff-format` hook, a `[format]` table, or
    `ruff format` in a workflow, Makefile or task file.

    **If the repository does not pin our version of ruff**, only what holds in its version too is reported: no rule
    that is newer than its pin, only the default rules that all versions share, no unused `noqa`, and from the
    formatter only changes to spaces, quotes, top-level blank lines and the line breaks of plain statements. Rules
    that ruff widens between releases, such as `B`, `UP`, `SIM` and `RUF`, become notes of the assertive profile.

    **A fix is unsafe** if a hook, a requirement, a lock file or CI names a ruff other than ours, if it mends a bug, or
    if it removes the import of a module of the repository that does something on being imported. None is offered for
    an unused import that another file or pytest reads, or for formatting that would change the syntax tree.
    """

    id = "ruff"
    needs_a_run = True
    raises_errors = True

    flags = [
        "print(learning_rate)",
        {"ruff.toml": 'lint.select = ["F401"]', "train.py": "import os"},
        {"ruff.toml": "[format]", "train.py": "steps=1"},
    ]
    allows = [
        "import os\nsteps=1",
        {"ruff.toml": 'lint.ignore = ["F841"]', "train.py": "def train():\n    steps = 1"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        paths = tree.focused(*_SUFFIXES)
        results = ruff.check(tree, paths) if paths else {}
        # In one request, so that the files are parsed side by side.
        tree.facts(USES, [path for path, result in results.items() if any(map(_is_about_binding, result.diagnostics))])
        for path, result in results.items():
            lint = [one for one in result.diagnostics if self._is_worth_saying(one, path, tree)]
            if result.version.pin is not None:
                lint = [one for one in lint if not depends_on_version(one.code, path, tree)]
            is_ours = not result.version.rules_ours_out
            found = list(self._with_judged_fixes(lint, path, tree, is_ours))
            unformatted = [(self._format(one, path), one) for one in result.rewrites]
            found += (
                one for one in with_fixes(unformatted, "ruff", safe=is_ours) if not _is_covered(one.location, lint)
            )
            yield from (_as_enforced(one, result.version, tree) for one in found)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        place = finding.location
        if finding.rule == f"ruff:{_UNUSED_VARIABLE}" and finding.severity is Severity.WARNING and change.adds(place):
            finding = as_unenforced(finding, _why_unenforced(finding, change.head), is_shown=True)
        could_block = finding.severity is Severity.ERROR or change.head.settings.fail_on == "warning"
        if could_block or (own := change.head.shared(_under_own_config).get(place.path)) is None:
            return finding
        if finding.rule == "ruff:format":
            stands = bool(own.rewrites)
        else:
            stands = any(f"ruff:{one.code}" == finding.rule and one.line == place.line for one in own.diagnostics)
        allowed = Evidence("The ruff config that this change brings allows it.")
        return finding if stands else replace(finding, severity=Severity.NOTE, evidence=(*finding.evidence, allowed))

    def _is_worth_saying(self, diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
        if diagnostic.code == SYNTAX_ERROR:
            # What is left is syntax that the project's oldest Python lacks.
            return path.endswith(".py") and tree.outline(path) is not None
        if ours := _SAID_BY_OUR_RULES.get(diagnostic.code):
            return tree.settings.rules.get(ours) == "off"
        if _is_about_binding(diagnostic) and is_misread(diagnostic, path, tree):
            return False
        if diagnostic.overlooked:
            return (raises_name_error if diagnostic.code == UNDEFINED_NAME else must_raise)(diagnostic, path, tree)
        return not is_no_bug(diagnostic, path, tree)

    def _with_judged_fixes(self, lint: Sequence[Diagnostic], path: str, tree: Tree, is_ours: bool) -> Iterator[Finding]:
        """Ruff judges a fix by its own file and version. One fix removes all of a statement's unused imports."""
        unused = [one for one in lint if one.code == _UNUSED_IMPORT and one.fix]
        needed = {one.fix: reason for one in unused if (reason := why_needed(one.flagged, path, tree))}
        names = {one.flagged for one in unused}
        acting = {one.fix for one in unused if acts_when_imported(one.flagged, names, path, tree)}
        for diagnostic in lint:
            finding, fix = self._lint(diagnostic, path, tree), diagnostic.fix
            mends_a_bug = diagnostic.code in SURE_BUGS and diagnostic.code != _UNUSED_VARIABLE
            if fix in needed:
                yield finding.without_fix(needed[fix])
            elif fix and (mends_a_bug or fix in acting or not is_ours):
                yield replace(finding, fix=replace(fix, safe=False))
            else:
                yield finding

    def _format(self, rewrite: Rewrite, path: str) -> Finding:
        return self.finding(
            rewrite.locate(path),
            "`ruff format` would rewrite these lines, so the formatting check fails.",
            evidence=[rewrite.evidence(path, "ruff format")],
            group=path,
            code="format",
        )

    def _lint(self, diagnostic: Diagnostic, path: str, tree: Tree) -> Finding:
        code, line = diagnostic.code, diagnostic.line
        message = diagnostic.message if diagnostic.message.endswith((".", "?")) else f"{diagnostic.message}."
        fails = code == UNDEFINED_NAME and raises_name_error(diagnostic, path, tree)
        raises = must_raise(diagnostic, path, tree)
        said = worded(diagnostic, message, raises)
        if fails:
            said = f"`{diagnostic.flagged}` is not defined, so this line raises `NameError`."
            said += f" Did you mean `{meant}`?" if (meant := name_meant(diagnostic, path, tree)) else ""
        return self.finding(
            Location(path, line, diagnostic.end_line, subject=normalise(diagnostic.flagged) or code),
            said,
            severity=Severity.ERROR if fails or raises else Severity.WARNING,
            evidence=[Evidence(f"ruff reports {code}: {message}", path, line)],
            fix=diagnostic.fix,
            group=f"{path}:{diagnostic.flagged}" if fails else path,
            code=code,
        )


def _as_enforced(finding: Finding, version: Version, tree: Tree) -> Finding:
    code, path = finding.rule.partition(":")[2], finding.location.path
    is_style = is_style_lint(finding.rule)
    if not (is_style or _is_harmless(finding, code, tree)):
        return finding
    reason = _why_unenforced(finding, tree)
    if not reason and is_style and not holds_in(version, code):
        reason = f"The repository runs ruff {version.pin}, which may not report this."
    is_left_over = code == _UNUSED_IMPORT and not is_borrowed(path, tree)
    return as_unenforced(finding, reason, is_shown=is_left_over or not is_style)


def _why_unenforced(finding: Finding, tree: Tree) -> str:
    code, path = finding.rule.partition(":")[2], finding.location.path
    return tree.shared(Enforcement).why_not(finding.rule, path, tree.shared(RuffSetups).run_of(code, path))


def _is_harmless(finding: Finding, code: str, tree: Tree) -> bool:
    """Whether a sure bug's code stands where it has no effect on a run."""
    place = finding.location
    if code == UNDEFINED_NAME and (uses := tree.facts(USES, [place.path]).get(place.path)):
        return (place.line, place.subject) in uses.only_for_types
    return code == _UNUSED_VARIABLE and (tree.change is None or is_test(place.path))


def _under_own_config(head: Tree) -> dict[str, Result]:
    """Ruff's results under the head's own config, if the change may have edited it."""
    if not head.focused("ruff.toml", "pyproject.toml"):
        return {}
    return ruff.check(Tree(head.snapshot, head.settings, head.snapshot, head.analyser, None), head.focused(*_SUFFIXES))


def _is_about_binding(diagnostic: Diagnostic) -> bool:
    return diagnostic.code in _ABOUT_BINDING


def _is_covered(place: Location, lint: Sequence[Diagnostic]) -> bool:
    return any(
        one.code.startswith(_ABOUT_LAYOUT) and one.line <= place.end_line and place.line <= one.end_line for one in lint
    )
