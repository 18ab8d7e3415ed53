"""Running ruff on a scratch copy."""

import contextlib
import os
import posixpath
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from reviewer.core import rule_ids
from reviewer.core.errors import UnreadableError
from reviewer.facts.versions import code_version
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.scan import SCAN
from reviewer.syntax.notebook import all_cells, with_python_as_its_language
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.source import PYTHON_SUFFIXES, Source
from reviewer.tools.pins import release
from reviewer.tools.programs import CrashError, ToolError, culprits, digest, run, version_of
from reviewer.tools.ruff_config import SURE_BUGS, WITHOUT_CONFIG, Command, RuffSetups, Setup
from reviewer.tools.ruff_output import SYNTAX_ERROR, Diagnostic, Item, Result, result_of
from reviewer.tools.ruff_versions import Version
from reviewer.tree import Tree

_CHECK = ("check", "--no-cache", "--force-exclude", "--no-fix", "--no-fix-only", "--exit-zero", "--output-format=json")
_FILES_PER_COMMAND = 500
_SURE_BUGS_ONLY = Setup(((*WITHOUT_CONFIG, f"--select={','.join(SURE_BUGS)}"),), version=Version(None, True))
_SYNTAX_ONLY = Setup((("--isolated", "--target-version=py315", "--select=E902", "--config=exclude=[]"),))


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
            source.path: result_of(items[name], source, Source((root / source.path).read_bytes()), setup.version)
            for name, source in zip(names, sources, strict=True)
        }

    def _lint(self, setup: Setup, names: Sequence[str]) -> defaultdict[str, list[Item]]:
        def items(command: Command) -> list[Item]:
            return msgspec.json.decode(run("ruff", [*_CHECK, *command, *names], self._scratch()), type=list[Item])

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
