"""Whether one import succeeds in one tree."""

import posixpath

from reviewer.repo.paths import is_within
from reviewer.semantics.imports.answers import Answer, Missing, Verdict, unknown
from reviewer.semantics.imports.layout import Layout, has_submodules, split_import, stem_of
from reviewer.semantics.imports.names import Names
from reviewer.semantics.imports.roots import Roots, Standing
from reviewer.semantics.imports.scan import Request
from reviewer.semantics.imports.search import ImportPath, Search
from reviewer.tree import Tree

_NOT_OURS = unknown("no module of this name is on the import path in this tree")


class Imports:
    """Get one with `tree.shared(Imports)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._layout = tree.shared(Layout)
        self._path = tree.shared(ImportPath)
        self._names = tree.shared(Names)

    def answer(self, request: Request, importer: str) -> Answer:
        """What comes of an import in a file. It fails only if it does in every root that may be searched."""
        search = self._path.search(request.module, importer)
        if not search.roots:
            return _NOT_OURS
        standing = search.standing
        # Saying why a root lacks a module takes far longer than finding the root that has it.
        for root in search.roots:
            holds_it = not isinstance(self._module_in(root.folder, request, importer), Missing)
            if holds_it and (attempt := self._attempt(root.folder, request, importer)).verdict is Verdict.YES:
                is_certain = min(standing, root.standing) >= Standing.KNOWN
                return attempt if is_certain else _as_guess(attempt, search)
        attempts = [self._attempt(root.folder, request, importer) for root in search.roots]
        if undecided := next((attempt for attempt in attempts if attempt.missing is None), None):
            return undecided
        attempt = max(attempts, key=lambda one: (one.verdict is Verdict.UNKNOWN, self._progress(one, search)))
        if attempt.verdict is Verdict.UNKNOWN or attempt.missing is None:
            return attempt
        if standing is Standing.GUESSED:
            return unknown(_why_a_guess(search), attempt.missing)
        if self._layout.is_namespace(attempt.missing.owner):
            return self._in_namespace(attempt.missing, request, importer)
        return attempt if standing >= Standing.KNOWN else _as_guess(attempt, search)

    def modules_reached(self, request: Request, importer: str) -> list[str]:
        """The deepest module of ours that an import loads in each root, whether or not it then finds its name."""
        parts = split_import(request.dotted, importer).parts
        search = self._path.search(request.module, importer)
        for length in range(0 if search.is_contested else len(parts), 0, -1):
            found = (self._layout.module_at(root.folder, *parts[:length]) for root in search.roots)
            if modules := list(filter(None, found)):
                return modules
        return []

    def is_surely_ours(self, request: Request, importer: str) -> bool:
        """Whether more than a name says that an import means a module of this tree, and no installed package."""
        search = self._path.search(request.module, importer)
        if search.standing >= Standing.KNOWN or self._path.is_made_here(request.module.partition(".")[0]):
            return True
        edits = (one for one in self._tree.shared(Roots).edits(importer) if one.runs_before)
        added = {folder for editor, edit, _ in edits for folder in edit.folders(editor, self._tree.snapshot)}
        return any(root.folder in added for root in search.roots)

    def rival(self, request: Request, importer: str) -> str | None:
        """Why an edit to `sys.path` that we cannot follow may lead an import to another module than it seems to."""
        if request.module.startswith("."):
            return None
        name, found = request.module.partition(".")[0], self._path.search(request.module, importer).roots
        if any(is_within(importer, posixpath.join(root.folder, name)) for root in found):
            return None
        others = set(self._layout.holders(name)) - {root.folder for root in found}
        for editor, edit, _ in self._tree.shared(Roots).edits(importer):
            if edit.folders(editor, self._tree.snapshot):
                continue
            reason = f"`{editor}` adds a folder to `sys.path` that may hold another `{name}`"
            if editor == importer and edit.is_first and not self._path.is_made_here(name):
                return reason
            attempts = (self._attempt(folder, request, importer) for folder in others if not edit.is_anchored)
            if any(attempt.verdict is Verdict.YES for attempt in attempts):
                return reason
        return None

    def may_mean_a_namesake(self, found: str, name: str, importer: str) -> bool:
        """Whether a file may get a name from another module that is imported as the file `found` is."""
        base = self._layout.base_of(found)
        request = Request(stem_of(found).removeprefix(base).lstrip("/").replace("/", "."), name)
        return found != importer and self.rival(request, importer) is not None

    def _attempt(self, root: str, request: Request, importer: str) -> Answer:
        if isinstance(module := self._module_in(root, request, importer), Missing):
            return self._names.lacking(module, request.module.rpartition(".")[2])
        if request.name in ("", "*"):
            return Answer(Verdict.YES, True, module=module)
        return self._names.has(module, request.name, importer)

    def _module_in(self, root: str, request: Request, importer: str) -> str | Missing:
        stem, init = root, posixpath.join(root, "__init__.py")
        module = init if init in self._tree.snapshot else root
        for part in split_import(request.module, importer).parts:
            stem = posixpath.join(stem, part)
            inner = self._layout.module_at(stem)
            if not has_submodules(module) or (inner is None and stem not in self._tree.snapshot.folders):
                return Missing(module, part, True)
            module = inner or stem
        return module

    def _progress(self, attempt: Answer, search: Search) -> int:
        """How many parts of the name were found."""
        owner = stem_of(attempt.missing.owner) if attempt.missing else ""
        inside = (owner.removeprefix(root.folder) for root in search.roots if is_within(owner, root.folder))
        return min((rest.strip("/").count("/") for rest in inside), default=0)

    def _in_namespace(self, missing: Missing, request: Request, importer: str) -> Answer:
        """A namespace that is shared holds packages. A bare folder of modules is most likely all there is."""
        if request.module.startswith("."):
            name = posixpath.basename(missing.owner)
            if any(self._layout.module_at(folder, name, missing.name) for folder in self._layout.holders(name)):
                return unknown("another folder of the same name holds it", missing)
            if self._layout.files_in(missing.owner):
                return Answer(Verdict.NO, True, missing=missing)
        reason = f"`{missing.owner}` has no `__init__.py`, so an installed package may add to it or hide it"
        if self._layout.files_in(missing.owner) and self._path.is_used(request.module, importer):
            return Answer(Verdict.NO, False, reason, missing=missing)
        return unknown(reason, missing)


def _as_guess(answer: Answer, search: Search) -> Answer:
    return answer._replace(is_certain=False, reason=_why_a_guess(search))


def _why_a_guess(search: Search) -> str:
    if search.is_contested:
        return "a dependency has the same name"
    return f"nothing says that `{search.roots[0].folder or '.'}` is on the import path"
