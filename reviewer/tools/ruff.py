"""Running ruff on a scratch copy, and reading what it says in terms of the file's own lines."""

import contextlib
import os
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from reviewer.core import rule_ids
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Edit, Fix
from reviewer.facts.versions import code_version
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.scan import SCAN
from reviewer.syntax.meaning import PYTHON_CODE
from reviewer.syntax.notebook import all_cells, code_cells, with_python_as_its_language
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.source import NEWLINE, PYTHON_SUFFIXES, Source
from reviewer.tools.hunks import Rewrite, in_batches, rewrites
from reviewer.tools.pins import release
from reviewer.tools.programs import CrashError, ToolError, culprits, digest, run, version_of
from reviewer.tools.ruff_config import SURE_BUGS, WITHOUT_CONFIG, Command, RuffSetups, Setup
from reviewer.tools.ruff_versions import Version, holding_in_any_version
from reviewer.tree import Tree

SYNTAX_ERROR = "invalid-syntax"

_CHECK = ("check", "--no-cache", "--force-exclude", "--no-fix", "--no-fix-only", "--exit-zero", "--output-format=json")
_FILES_PER_COMMAND = 500
_SURE_BUGS_ONLY = Setup(((*WITHOUT_CONFIG, f"--select={','.join(SURE_BUGS)}"),), version=Version(None, True))
_SYNTAX_ONLY = Setup((("--isolated", "--target-version=py315", "--select=E902", "--config=exclude=[]"),))


class Diagnostic(Struct, frozen=True):
    """One thing that ruff reports, and the text that it underlines. `overlooked`: the repository ignores it."""

    code: str
    message: str
    line: int
    end_line: int
    flagged: str
    fix: Fix | None
    overlooked: bool


class Result(Struct, frozen=True):
    """What ruff says of one file. `version` is the repository's, and `refusal` is why it would not open a notebook."""

    diagnostics: tuple[Diagnostic, ...]
    rewrites: tuple[Rewrite, ...]
    version: Version
    refusal: str | None


class _Position(Struct, frozen=True):
    row: int
    column: int


class _Edit(Struct, frozen=True):
    content: str
    location: _Position
    end_location: _Position


class _Fix(Struct, frozen=True):
    applicability: str
    message: str | None
    edits: tuple[_Edit, ...]


class _Item(Struct, frozen=True):
    code: str | None
    name: str
    message: str
    filename: str
    location: _Position
    end_location: _Position
    cell: int | None
    fix: _Fix | None
    overlooked: bool = False


class _Rule(Struct):
    code: str | None
    status: dict[str, dict[str, str]]


def check(tree: Tree, paths: Sequence[str]) -> dict[str, Result]:
    """Lint and format files as the repository does. Where its config is of no use, sure bugs are still found."""
    by_setup = defaultdict(list)
    for path in paths:
        try:
            by_setup[tree.shared(RuffSetups).of(path)].append(path)
        except ToolError as error:
            _note_fallback(error, tree)
            by_setup[_SURE_BUGS_ONLY].append(path)
    results: dict[str, Result] = {}
    with contextlib.closing(_Runner(tree)) as runner:
        for setup, files in by_setup.items():
            try:
                results |= runner.results(setup, files)
            except ToolError as error:
                try:
                    results |= runner.results(_SURE_BUGS_ONLY, files)
                    _note_fallback(error, tree)
                except ToolError as failure:
                    tree.fail(None, str(failure))
    for path, result in results.items():
        if result.refusal:
            tree.skip(path, f"ruff cannot read it: {result.refusal}")
    return results


def _note_fallback(error: ToolError, tree: Tree) -> None:
    """What is lost are ruff's warnings, which the gate needs only if the settings let one of them block."""
    levels = tree.settings.all_levels()
    raised = {level for pattern, level in levels if rule_ids.names(rule_ids.family(pattern), "ruff")}
    note = tree.fail if tree.settings.fail_on == "warning" or "error" in raised else tree.skip
    note(None, f"only sure bugs were looked for: {error}")


def syntax_errors(tree: Tree, paths: Sequence[str]) -> dict[str, Diagnostic]:
    """The first error in each file that no version of Python can parse. Raises ToolError."""
    with contextlib.closing(_Runner(tree)) as runner:
        results = runner.results(_SYNTAX_ONLY, paths)
    return {path: result.diagnostics[0] for path, result in results.items() if result.diagnostics}


class _Runner:
    """Results from the cache or else from ruff, in one scratch copy that is made when first needed."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._resources = contextlib.ExitStack()
        self._root: Path | None = None
        # To sort imports and to find packages, ruff looks at which modules and folders exist.
        self._modules = tree.paths(*PYTHON_SUFFIXES)
        self._layout = digest(self._modules, sorted(tree.snapshot.folders))

    def close(self) -> None:
        self._resources.close()

    def results(self, setup: Setup, paths: Sequence[str]) -> dict[str, Result]:
        snapshot, cache = self._tree.snapshot, self._tree.analyser.cache
        common = digest(code_version(__name__), version_of("ruff"), sys.version_info[:2], setup, self._layout)
        keys = {}
        for path in paths:
            with contextlib.suppress(UnreadableError):
                keys[path] = digest(common, path, snapshot.blob(path), snapshot.entries[path].kind)
        known = cache.get_many(keys.values())
        results = {path: msgspec.json.decode(known[key], type=Result) for path, key in keys.items() if key in known}
        sources = {path: source for path in paths if path not in results and (source := self._source(path))}
        pending = list(sources)
        for start in range(0, len(pending), _FILES_PER_COMMAND):
            fresh = self._run_around_crashes(setup, sources, pending[start : start + _FILES_PER_COMMAND])
            cache.put_many({keys[path]: msgspec.json.encode(result) for path, result in fresh.items()})
            results |= fresh
        return results

    def _run_around_crashes(
        self, setup: Setup, sources: Mapping[str, Source], paths: Sequence[str]
    ) -> dict[str, Result]:
        def attempt(some: Sequence[str]) -> dict[str, Result]:
            return self._run(setup, [sources[path] for path in some]) if some else {}

        try:
            return attempt(paths)
        except CrashError:
            crashing = culprits(paths, attempt)
        for path in crashing:
            self._tree.fail(path, "it crashes ruff")
        return attempt([path for path in paths if path not in crashing])

    def _source(self, path: str) -> Source | None:
        try:
            path.encode()
            source = Source(self._tree.snapshot.read(path), path)
            if path.endswith(NOTEBOOK_SUFFIX):
                all_cells(source)
        except UnreadableError as error:
            self._tree.skip(path, error.reason)
        except UnicodeError:
            self._tree.skip(path, "its name is not valid UTF-8")
        else:
            return source
        return None

    def _scratch(self) -> Path:
        if self._root is None:
            self._root = self._resources.enter_context(scratch_copy(self._tree.snapshot, ()))
        return self._root

    def _lay_out_around(self, sources: Sequence[Source]) -> None:
        """Make the modules and folders that ruff may look for: those that some files import, and their packages."""
        root, snapshot = self._scratch(), self._tree.snapshot
        scans = self._tree.readable_facts(SCAN, [source.path for source in sources])
        named = [path for scan in scans.values() for word in scan.words for path in self._unmade.pop(word, ())]
        folders = {*named, *(folder for source in sources for folder in parents(source.path))} & snapshot.folders
        markers = (posixpath.join(folder, f"__init__{suffix}") for folder in folders for suffix in PYTHON_SUFFIXES)
        modules = [path for path in (*named, *markers) if path in snapshot]
        for folder in {*folders, *map(posixpath.dirname, modules)}:
            (root / folder).mkdir(parents=True, exist_ok=True)
        for path in modules:
            (root / path).touch()

    @cached_property
    def _unmade(self) -> dict[str, list[str]]:
        """The modules and folders that are not in the scratch copy yet, by the name under which each is imported."""
        found = defaultdict(list)
        for path in (*self._modules, *self._tree.snapshot.folders):
            found[posixpath.basename(path).partition(".")[0]].append(path)
        return found

    def _run(self, setup: Setup, sources: Sequence[Source]) -> dict[str, Result]:
        root = self._scratch()
        self._lay_out_around(sources)
        # Ruff reads UTF-8 only, whatever a file declares.
        for path, text in [*setup.configs, *((source.path, _text_for_ruff(source)) for source in sources)]:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        for source in sources:
            (root / source.path).chmod(
                0o755 if self._tree.snapshot.entries[source.path].kind == "executable" else 0o644
            )
        names = [os.fspath(root / source.path) for source in sources]
        try:
            items = self._lint(setup, names)
            parsed = [name for name in names if all(item.code != SYNTAX_ERROR for item in items[name])]
            if setup.format is not None and parsed:
                run("ruff", ["format", "--no-cache", "--force-exclude", *setup.format, *parsed], root)
        finally:
            for path, _ in setup.configs:
                (root / path).unlink(missing_ok=True)
        return {
            source.path: Result(
                tuple(_diagnostics(items[name], source)),
                tuple(_rewrites(source, Source((root / source.path).read_bytes()), setup.version)),
                setup.version,
                _refusal(items[name], source),
            )
            for name, source in zip(names, sources, strict=True)
        }

    def _lint(self, setup: Setup, names: Sequence[str]) -> defaultdict[str, list[_Item]]:
        def items(command: Command) -> list[_Item]:
            return msgspec.json.decode(run("ruff", [*_CHECK, *command, *names], self._scratch()), type=list[_Item])

        too_new = self._rules_since(setup.version.pin) if setup.version.pin else set()
        by_file = defaultdict(list)
        for item in dict.fromkeys(item for command in setup.lint for item in items(command)):
            if item.code not in too_new or item.code in SURE_BUGS:
                by_file[item.filename].append(item)
        seen = {(item.filename, item.cell, item.location, item.code) for found in by_file.values() for item in found}
        for item in items(setup.overlooked) if setup.overlooked else ():
            if item.code in SURE_BUGS and (item.filename, item.cell, item.location, item.code) not in seen:
                by_file[item.filename].append(replace(item, overlooked=True))
        return by_file

    def _rules_since(self, version: str) -> set[str | None]:
        """The rules that a prefix such as RUF selects in our version but not yet in the repository's."""
        key = digest(code_version(__name__), version_of("ruff"), "rules")
        if (listed := self._tree.analyser.cache.get(key)) is None:
            output = run("ruff", ["rule", "--all", "--output-format=json"], self._scratch())
            listed = msgspec.json.encode(msgspec.json.decode(output, type=list[_Rule]))
            self._tree.analyser.cache.put(key, listed)
        return {
            rule.code
            for rule in msgspec.json.decode(listed, type=list[_Rule])
            if any(release(status.get("since", "")) > release(version) for status in rule.status.values())
        }


def _text_for_ruff(source: Source) -> str:
    return with_python_as_its_language(source) if source.path.endswith(NOTEBOOK_SUFFIX) else source.text


def _refusal(items: Sequence[_Item], source: Source) -> str | None:
    """A notebook that breaks Jupyter's schema gets a syntax error that is in no cell. An empty file hides no code."""
    errors = (item.message[:200] for item in items if item.code == SYNTAX_ERROR and item.cell is None)
    return next(errors, None) if source.path.endswith(NOTEBOOK_SUFFIX) and source.text.strip() else None


def _diagnostics(items: Sequence[_Item], source: Source) -> Iterator[Diagnostic]:
    if not items:
        return
    # Ruff, like Python, also ends a line at a lone CR.
    starts = [0, *(match.end() for match in NEWLINE.finditer(source.text))]
    is_notebook = source.path.endswith(NOTEBOOK_SUFFIX)
    cells = all_cells(source) if is_notebook else []
    whole = list(zip(NEWLINE.split(source.text), map(source.line_at, starts), strict=True))
    for item in sorted(items, key=lambda item: (item.cell or 0, item.location.row, item.location.column)):
        rows = (cells[item.cell - 1] if is_notebook and item.cell else whole) or [("", 1)]
        start, end = item.location, item.end_location
        last_row = max(start.row, end.row - (end.column == 1))
        (text, line), (_, end_line) = (rows[min(row, len(rows)) - 1] for row in (start.row, last_row))
        yield Diagnostic(
            item.code or item.name,
            item.message,
            min(line, len(source.lines) or 1),
            min(end_line, len(source.lines) or 1),
            text[start.column - 1 : end.column - 1] if start.row == end.row else "",
            _fix(item.fix, source, starts) if item.fix and not is_notebook else None,
            item.overlooked,
        )


def _fix(fix: _Fix, source: Source, starts: Sequence[int]) -> Fix | None:
    """Ruff's edits as edits of whole lines, joining those that share one."""

    def offset(position: _Position) -> int:
        return starts[position.row - 1] + position.column - 1 if position.row <= len(starts) else len(source.text)

    if fix.applicability not in ("safe", "unsafe"):
        return None
    spans: list[tuple[int, int, str]] = []
    for start, end, content in sorted((offset(e.location), offset(e.end_location), e.content) for e in fix.edits):
        if spans and "\n" not in source.text[spans[-1][1] : start]:
            first, last, text = spans[-1]
            spans[-1] = first, end, text + source.text[last:start] + content
        else:
            spans.append((start, end, content))
    edits = [source.edit(*span) for span in spans]
    changing = tuple(edit for edit in edits if _changes(edit, source))
    return Fix(fix.message or "Apply ruff's fix", changing, fix.applicability == "safe") if changing else None


def _changes(edit: Edit, source: Source) -> bool:
    is_same = edit.text == "".join(f"{line}\n" for line in source.lines[edit.line - 1 : edit.end_line])
    return not is_same or (edit.end_line == len(source.lines) and not source.text.endswith("\n"))


def _rewrites(source: Source, formatted: Source, version: Version) -> Iterator[Rewrite]:
    def sure(old: Sequence[str], new: Sequence[str]) -> list[Rewrite]:
        found = rewrites(old, new)
        return found if version.pin is None else holding_in_any_version(found, old)

    if source.text == formatted.text or re.search("\r(?!\n)", source.text):
        return
    if not source.path.endswith(NOTEBOOK_SUFFIX):
        yield from in_batches(sure(source.lines, formatted.lines), source.lines, PYTHON_CODE)
        return
    for old, new in zip(code_cells(source), code_cells(formatted), strict=False):
        for rewrite in sure([code for code, _ in old], [code for code, _ in new]):
            yield Rewrite(old[rewrite.line - 1][1], rewrite.old, rewrite.new)
