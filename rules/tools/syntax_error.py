import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Evidence, Fact, Finding, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.facts.extraction import Failure
from reviewer.facts.fact import OUTLINE
from reviewer.repo.roles import is_template, is_test_data, is_vendored, manifest_folder
from reviewer.settings.loading import PYPROJECT
from reviewer.syntax.packaging_metadata import Flaw, flaws_in_pyproject, flaws_in_requirements
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.validity import Fault, json_fault, notebook_fault, toml_fault, yaml_fault
from reviewer.tools import ruff
from reviewer.tools.programs import ToolError
from reviewer.tree import SCRIPT

_FORMATS: dict[str, tuple[tuple[str, ...], Fact[Fault | None]]] = {
    "YAML": (YAML_SUFFIXES, Fact(yaml_fault, Fault | None, python=False)),
    "TOML": ((".toml",), Fact(toml_fault, Fault | None, python=False)),
    "JSON": ((".json", ".JSON"), Fact(json_fault, Fault | None, python=False)),
    "a notebook": ((".ipynb",), Fact(notebook_fault, Fault | None, python=False)),
}
_IN_PYPROJECT: Fact[list[Flaw]] = Fact(flaws_in_pyproject, list[Flaw], python=False)
_IN_REQUIREMENTS: Fact[list[Flaw]] = Fact(flaws_in_requirements, list[Flaw], python=False)
# The programs that read these allow comments and trailing commas.
_LENIENT_JSON = re.compile(
    r"(^|/)(\.(vscode|devcontainer|zed)/.*|([tj]sconfig|\.?devcontainer|pyrightconfig|\.eslintrc|\.?cspell|biome"
    r"|deno|renovate|\.markdownlint|asv\.conf)[^/]*)\.json$"
)


class SyntaxErrorRule(RepositoryRule):
    """A Python, YAML, TOML, JSON or notebook file does not parse, or its packaging metadata is invalid.

    Nothing in such a Python file can be imported or run, and no other rule can check it. Two parsers, libcst and ruff,
    must both reject the file, so syntax that only the newest Python accepts is no error.

    Another kind of file is an error if it parsed before the change, and otherwise a warning, since a program may fill
    it in before loading it. The same goes for a line that pip refuses in a requirements file, and for a `[project]`
    table that breaks PEP 621. A `pyproject.toml` that does not parse, or lists a requirement that breaks PEP 508, is
    always an error.

    Left alone: templates, JSON with comments or with one value on each line, conda's lists of packages, and the data
    of tests and of vendored code. A notebook cell that does not parse is listed as skipped instead, since the other
    cells still run.
    """

    id = "syntax-error"
    severity = Severity.ERROR

    flags = ["def train(:\n    pass", 'print "done"', {"run.yaml": 'name: "tiny\nsteps: 100'}]
    allows = [
        "def first[T](items: list[T]) -> T:\n    return items[0]",
        {"job.yaml": "{% for gpu in gpus %}\n- {{ gpu }}\n{% endfor %}"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        yield from self._unloadable(tree)
        yield from self._invalid_metadata(tree)
        yield from self._python(tree)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        """A file that was loaded as it stood is no template."""
        path = finding.location.path
        old_path = change.by_path[path].old_path if path in change.by_path else None
        if finding.severity is Severity.ERROR or not old_path or not _was_loadable(old_path, path, change.base):
            return finding
        was_valid = Evidence("It was valid before this change.")
        return replace(finding, severity=Severity.ERROR, evidence=(*finding.evidence, was_valid))

    def _python(self, tree: Tree) -> Iterator[Finding]:
        outlines = tree.analyser.facts(OUTLINE, tree.snapshot, tree.focused(".py", SCRIPT))
        failures = {path: one for path, one in outlines.items() if isinstance(one, Failure) and one.syntax_line}
        message = "This file does not parse, so nothing in it can be imported or run."
        for path, failure in failures.items():
            # Python refuses bytes that do not decode before it parses anything.
            if tree.source(path) is None:
                line = failure.syntax_line or 1
                yield self._finding(Location(path, line, line, subject=path), message, failure.reason)
        try:
            errors = ruff.syntax_errors(tree, [path for path in failures if tree.source(path)]) if failures else {}
        except ToolError as error:
            tree.fail(None, str(error))
            return
        for path, found in errors.items():
            yield self._finding(Location(path, found.line, found.line), message, found.message)

    def _unloadable(self, tree: Tree) -> Iterator[Finding]:
        for name, (suffixes, fact) in _FORMATS.items():
            for path, fault in tree.readable_facts(fact, filter(_is_loaded_as_is, tree.focused(*suffixes))).items():
                if fault and not fault.is_meant and (source := tree.source(path)):
                    line = min(fault.line, len(source.lines) or 1)
                    message = f"This file cannot be loaded as {name}, so whatever reads it fails."
                    yield self._finding(
                        Location(path, line, line, subject=name), message, fault.reason, _is_pyproject(path)
                    )

    def _invalid_metadata(self, tree: Tree) -> Iterator[Finding]:
        candidates = tree.focused(PYPROJECT, ".txt", ".in")
        manifests = [path for path in candidates if manifest_folder(path) is not None and _is_loaded_as_is(path)]
        found = tree.readable_facts(_IN_PYPROJECT, filter(_is_pyproject, manifests))
        found |= tree.readable_facts(_IN_REQUIREMENTS, (path for path in manifests if not _is_pyproject(path)))
        for path, flaws in found.items():
            for flaw in flaws:
                message = (
                    f"`{flaw.subject}` is not a valid requirement, so installing from this file fails."
                    if flaw.is_requirement
                    else "The `[project]` table is not valid, so this package cannot be built or installed."
                )
                is_certain = flaw.is_requirement and _is_pyproject(path)
                yield self._finding(
                    Location(path, flaw.line, flaw.line, subject=flaw.subject), message, flaw.reason, is_certain
                )

    def _finding(self, location: Location, message: str, reason: str, is_certain: bool = True) -> Finding:
        return self.finding(
            location,
            message,
            severity=Severity.ERROR if is_certain else Severity.WARNING,
            evidence=[Evidence(f"{reason[:1].upper()}{reason[1:]}.", location.path, location.line)],
            group=f"{location.path}:{message}",
        )


def _is_loaded_as_is(path: str) -> bool:
    is_data = is_test(path) or is_test_data(path) or is_vendored(path)
    return not (is_data or is_template(path) or _LENIENT_JSON.search(path))


def _is_pyproject(path: str) -> bool:
    return path.rpartition("/")[2] == PYPROJECT


def _was_loadable(old_path: str, path: str, base: Tree) -> bool:
    return _is_loaded_as_is(old_path) and all(
        old_path.endswith(suffixes) and base.readable_facts(fact, [old_path]) == {old_path: None}
        for suffixes, fact in _FORMATS.values()
        if path.endswith(suffixes)
    )
