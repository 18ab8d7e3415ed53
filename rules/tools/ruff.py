import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree
from reviewer.repo.snapshot import parents
from reviewer.syntax.python.file import normalise
from reviewer.tools import ruff
from reviewer.tools.hunks import Rewrite
from reviewer.tree import SCRIPT

from .undefined_names import is_bound_by_now, raises_name_error

_SUFFIXES = (".py", ".pyi", ".ipynb", SCRIPT)
_UNDEFINED_NAME = "F821"
_SAID_BY_OUR_RULES = {"RUF027": "missing-f-prefix"}
_ABOUT_LAYOUT = re.compile(r"(W[123]|E[123]|Q0|I001)\d*")
# As in Float[Tensor, "batch"], where the string is a shape and not a name.
_IN_SHAPE_ANNOTATION = re.compile(r"""(\[[\w.]+,\s*|TensorType\[.*)["'][^"']*$""")
# How these are laid out has changed between ruff's versions.
_RESTYLED = re.compile(
    r"""\b[rR]?[fFtT][rR]?["']|\b(lambda|assert|match|case|with|except)\b|\.\.\.|["']\s+["']|\"{3}"""
)


class Ruff(RepositoryRule):
    """Ruff reports a problem, or would format a file differently.

    Findings are named for ruff's codes, such as `ruff:F401`, and carry ruff's fixes. An undefined name (`ruff:F821`)
    is an error where it surely raises: not in a notebook, a stub, a file that never runs or an annotation that is never
    evaluated, and not if `exec`, `globals()`, another module or a host such as IPython may supply it. The rest are
    warnings.

    **The repository's setup decides what runs**: the nearest `ruff.toml`, `.ruff.toml` or `pyproject.toml` with all
    that it extends, and the arguments, `files` and `exclude` of its pre-commit hooks. A config cannot name a path
    outside the repository. In a review the base branch's config applies; a warning that the change's own edit to
    the config allows is a note, unless warnings fail the gate.

    **Sure bugs are reported with or without a config**: undefined names, unused variables, broken format strings,
    an exception that is never raised, and the like. To turn one off, ignore its code in ruff's or flake8's config.

    **`ruff:format`** is one warning a file. It runs where there is a `ruff-format` hook, a `[format]` table, or
    `ruff format` in a workflow, Makefile or task file.

    **If the repository does not pin our version of ruff**, only what holds in its version too is reported: no rule
    that is newer than its pin, only the default rules that all versions share, no unused `noqa`, and from the
    formatter only changes to spaces, quotes, top-level blank lines and the line breaks of plain statements.
    """

    id = "ruff"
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
        for path, result in (ruff.check(tree, paths) if paths else {}).items():
            lint = [one for one in result.diagnostics if self._is_worth_saying(one, path, tree)]
            if result.other_version:
                lint = [one for one in lint if not _depends_on_version(one, path, tree)]
            yield from (self._lint(diagnostic, path, tree) for diagnostic in lint)
            for rewrite in result.rewrites:
                if not _is_covered(rewrite, lint) and (not result.other_version or _holds_in_any_version(rewrite)):
                    yield self.finding(
                        rewrite.locate(path),
                        "`ruff format` would rewrite these lines, so the formatting check fails.",
                        evidence=[rewrite.evidence(path, "ruff format")],
                        fix=None if path.endswith(".ipynb") else rewrite.fix(path, "ruff"),
                        group=path,
                        code="format",
                    )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        place = finding.location
        could_block = finding.severity is Severity.ERROR or change.head.settings.fail_on == "warning"
        if could_block or (own := change.head.shared(_under_own_config).get(place.path)) is None:
            return finding
        if finding.rule == "ruff:format":
            stands = bool(own.rewrites)
        else:
            stands = any(f"ruff:{one.code}" == finding.rule and one.line == place.line for one in own.diagnostics)
        allowed = Evidence("The ruff config that this change brings allows it.")
        return finding if stands else replace(finding, severity=Severity.NOTE, evidence=(*finding.evidence, allowed))

    def _is_worth_saying(self, diagnostic: ruff.Diagnostic, path: str, tree: Tree) -> bool:
        if diagnostic.code == ruff.SYNTAX_ERROR:
            # What is left is syntax that the project's oldest Python lacks.
            return path.endswith(".py") and tree.outline(path) is not None
        if ours := _SAID_BY_OUR_RULES.get(diagnostic.code):
            return tree.settings.rules.get(ours) == "off"
        if diagnostic.code in (_UNDEFINED_NAME, "F823", "F841") and is_bound_by_now(diagnostic, path, tree):
            return False
        return diagnostic.code != _UNDEFINED_NAME or not _IN_SHAPE_ANNOTATION.search(diagnostic.before)

    def _lint(self, diagnostic: ruff.Diagnostic, path: str, tree: Tree) -> Finding:
        code, line = diagnostic.code, diagnostic.line
        message = diagnostic.message if diagnostic.message.endswith((".", "?")) else f"{diagnostic.message}."
        fails = code == _UNDEFINED_NAME and raises_name_error(diagnostic, path, tree)
        return self.finding(
            Location(path, line, diagnostic.end_line, subject=normalise(diagnostic.flagged) or code),
            f"`{diagnostic.flagged}` is not defined, so this line raises `NameError`." if fails else message,
            severity=Severity.ERROR if fails else Severity.WARNING,
            evidence=[Evidence(f"ruff reports {code}: {message}", path, line)],
            fix=diagnostic.fix,
            group=f"{path}:{diagnostic.flagged}" if fails else path,
            code=code,
        )


def _under_own_config(head: Tree) -> dict[str, ruff.Result]:
    """Ruff's results under the head's own config, if the change may have edited it."""
    if not head.focused("ruff.toml", "pyproject.toml"):
        return {}
    return ruff.check(Tree(head.snapshot, head.settings, head.snapshot, head.analyser, None), head.focused(*_SUFFIXES))


def _is_covered(rewrite: Rewrite, lint: Sequence[ruff.Diagnostic]) -> bool:
    return any(
        _ABOUT_LAYOUT.fullmatch(one.code) and one.line <= rewrite.end_line and rewrite.line <= one.end_line
        for one in lint
    )


def _depends_on_version(diagnostic: ruff.Diagnostic, path: str, tree: Tree) -> bool:
    """Versions differ on which `noqa` is needed, and on whether all of a namespace package is first-party."""
    if diagnostic.code != "I001" or (source := tree.source(path)) is None:
        return diagnostic.code == "RUF100"
    block = "\n".join(source.lines[diagnostic.line - 1 : diagnostic.end_line])
    roots = [root for folder in parents(path) for root in (folder, posixpath.join(folder, "src"))]
    packages = (posixpath.join(root, name) for name in re.findall(r"(?:from|import) (\w+)\.", block) for root in roots)
    return any(one in tree.snapshot.folders and f"{one}/__init__.py" not in tree.snapshot for one in packages)


def _holds_in_any_version(rewrite: Rewrite) -> bool:
    """Every version makes the same changes within a line, and splits or joins a plain call in the same way."""
    old, new = ("\n".join(lines) for lines in (rewrite.old, rewrite.new))
    if [line.rstrip() for line in rewrite.old] == list(rewrite.new):
        return True
    is_top_level = not any(line[:1].isspace() for line in rewrite.old)
    blank_lines_hold = is_top_level or rewrite.old.count("") == rewrite.new.count("")
    same_parentheses = old.count("(") == new.count("(")
    return blank_lines_hold and same_parentheses and "#" not in old and not _RESTYLED.search(old)
