"""Whether the environment in which a file runs has a distribution at some version or later."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.answers import Verdict
from reviewer.semantics.imports.layout import Layout
from reviewer.semantics.imports.projects import projects
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.installs import is_image
from reviewer.semantics.libraries.checkpoints import RESTRICTED_SINCE
from reviewer.semantics.libraries.distributions import IMPORT_NAMES
from reviewer.semantics.requirements import Requirement, Requirements, may_declare_requirements
from reviewer.semantics.units import Units
from reviewer.tree import PYTHON, Change, Tree

Version = tuple[int, int]

_CLAUSE = re.compile(r"[\s(]*(={1,3}|[<>]=?|~=?|\^|!=)?\s*v?(\d{1,4})(?:\.(\d{1,4}))?")


class Pin(NamedTuple):
    """Where a distribution is asked for. `oldest` is the lower bound, and `newest` the upper, if there is one."""

    path: str
    line: int
    oldest: Version | None
    newest: Version | None
    is_of_a_base_image: bool = False


class Assurance(NamedTuple):
    """No means that nothing rules an older version out, and unknown that the tree's files disagree or may not apply."""

    verdict: Verdict
    pin: Pin | None = None


class Floor:
    """Whether one distribution is at least at one version, for each file of a tree."""

    def __init__(self, tree: Tree, name: str, version: Version) -> None:
        self._tree, self._name, self._version = tree, name, version
        self._requirements = tree.shared(Requirements)
        self._in_folder = cache(self._judge_folder)
        self._declared = cache(self._declared_in)
        self._inherited = cache(self._inherited_in)

    def of(self, path: str) -> Assurance:
        """The nearest environment around a file that asks for the distribution decides, or else the tree's others."""
        return self._in_folder(posixpath.dirname(path))

    def _judge_folder(self, start: str) -> Assurance:
        additions: list[Pin] = []
        for folder in (start, *parents(start)):
            declared, installed = self._declared(folder), self._installed.get(folder, [])
            if folder and not self._is_environment(folder):
                additions += declared
            elif declared or installed:
                return self._judge(declared, [*additions, *installed], folder)
            elif inherited := self._inherited(folder):
                return self._judge([], [*additions, *inherited], folder)
        assurance = self._agreed(additions) or self._by_the_others
        is_guess = assurance.verdict is Verdict.YES and not additions and self._stands_alone(start)
        return assurance._replace(verdict=Verdict.UNKNOWN) if is_guess else assurance

    def _stands_alone(self, start: str) -> bool:
        """Whether a folder lies in one whose own requirements name none of the tree's packages."""
        own = next((folder for folder in (start, *parents(start)) if self._requirements.manifests(folder)), "")
        required = (one for path in self._requirements.manifests(own) for one in self._requirements.declared_in(path))
        return bool(own) and not any(self._tree.shared(ImportPath).is_made_here(one.name) for one in required)

    def _is_environment(self, folder: str) -> bool:
        """A list inside a package, or one of constraints alone, only adds to the environment around it."""
        if folder in self._tree.shared(projects) or folder in self._installed:
            return True
        names = map(posixpath.basename, self._requirements.manifests(folder))
        return not self._tree.shared(Layout).is_in_package(folder) and not all("constraints" in one for one in names)

    def _judge(self, declared: list[Pin], others: list[Pin], folder: str) -> Assurance:
        """`others` say what is installed where the manifests leave a choice."""
        lowest = min(declared, key=lambda pin: (pin.oldest is None, pin.oldest), default=None)
        if lowest and self._is_enough(lowest):
            return Assurance(Verdict.YES, lowest)
        chosen = self._agreed(others)
        if lowest is None:
            return chosen or Assurance(Verdict.NO)
        is_capped = any(pin.newest and pin.newest < self._version for pin in declared)
        if is_capped or chosen is None or chosen.verdict is Verdict.NO or self._has_an_unpinned_image(folder):
            return Assurance(Verdict.NO, lowest)
        return Assurance(Verdict.UNKNOWN, lowest) if lowest.oldest else chosen

    def _agreed(self, pins: Iterable[Pin]) -> Assurance | None:
        bounded = sorted((pin for pin in pins if pin.oldest or pin.newest), key=lambda pin: pin.oldest or (0, 0))
        if not bounded:
            return None
        if self._is_enough(bounded[0]):
            return Assurance(Verdict.YES, bounded[0])
        return Assurance(Verdict.UNKNOWN if self._is_enough(bounded[-1]) else Verdict.NO, bounded[0])

    @cached_property
    def _by_the_others(self) -> Assurance:
        """A package of the same repository may ship the file. A recipe's own list is less likely to apply."""
        packages = self._agreed(pin for folder in self._tree.shared(projects) for pin in self._declared(folder))
        if packages:
            return packages
        listed = (pin for folder in self._requirements.folders for pin in self._declared(folder))
        recipes = self._agreed([*listed, *(pin for pins in self._installed.values() for pin in pins)])
        if recipes is None or recipes.verdict is Verdict.NO:
            return Assurance(Verdict.NO)
        return recipes._replace(verdict=Verdict.UNKNOWN)

    def _is_enough(self, pin: Pin) -> bool:
        return pin.oldest is not None and pin.oldest >= self._version

    def _declared_in(self, folder: str) -> list[Pin]:
        pins: list[Pin] = []
        for manifest in self._requirements.manifests(folder):
            named = list(filter(self._is_named, self._requirements.declared_in(manifest)))
            # An extra or a group counts only where the package's own dependencies say nothing.
            pins += map(_pin, [one for one in named if not one.is_optional] or named)
        return pins

    @cached_property
    def _installed(self) -> dict[str, list[Pin]]:
        """The versions that images, scripts and lock files choose, by the folder whose environment they build."""
        found = defaultdict(list)
        for path in self._tree.mentioning([self._name], self._requirements.installers):
            pins = map(_pin, filter(self._is_named, self._requirements.installed_by(path)))
            for pin in (pin for pin in pins if pin.oldest or pin.newest):
                found[self._builds_for(path)].append(pin)
        return dict(found)

    def _inherited_in(self, folder: str) -> list[Pin]:
        """A base image counts only where nothing asks for the distribution, and so could install another version."""
        images = (path for path in self._requirements.installers if posixpath.dirname(path) == folder)
        given = (one for path in filter(is_image, images) for one in self._requirements.inherited_by(path))
        return [_pin(one)._replace(is_of_a_base_image=True) for one in given if self._is_named(one)]

    def _has_an_unpinned_image(self, folder: str) -> bool:
        """Such an image gets whatever its base has, and the manifest accepts that."""
        pinned = {pin.path for pin in self._installed.get(folder, [])}
        images = (path for path in self._requirements.installers if is_image(path) and path not in pinned)
        return any(posixpath.dirname(path) == folder for path in images) and any(map(is_image, pinned))

    def _builds_for(self, installer: str) -> str:
        """The nearest folder with a manifest, or that is a declared recipe."""
        declared = self._tree.shared(Units).declared
        return next((one for one in parents(installer) if one in declared or self._has_own_code(one)), "")

    def _has_own_code(self, folder: str) -> bool:
        return bool(self._requirements.manifests(folder) and self._tree.shared(Layout).module_at(folder))

    def _is_named(self, requirement: Requirement) -> bool:
        return self._name in (requirement.name, *IMPORT_NAMES.get(requirement.name, ()))


def _pin(requirement: Requirement) -> Pin:
    floors, ceilings = [], []
    for clause in filter(None, map(_CLAUSE.match, requirement.bounds.split(","))):
        operator, version = clause[1] or "=", (int(clause[2]), int(clause[3] or 0))
        if operator[0] not in "<!":
            floors.append(version)
        if operator == "<":
            ceilings.append((version[0], version[1] - 1))
        elif operator[0] in "<=" and clause[3]:
            ceilings.append(version)
    return Pin(requirement.path, requirement.line, max(floors, default=None), min(ceilings, default=None))


def restricted_loads(tree: Tree) -> Floor:
    """Whether torch restricts a load by default. Get it with `tree.shared`."""
    return Floor(tree, "torch", RESTRICTED_SINCE)


def differently_pinned(change: Change) -> Iterator[tuple[str, Assurance, Assurance]]:
    """Each file that may load a checkpoint and for which the two sides answer differently, with both answers."""
    if any(map(may_declare_requirements, change.head.focus or ())):
        before, after = change.base.shared(restricted_loads), change.head.shared(restricted_loads)
        paths = (path for path in change.head.paths(*PYTHON) if before.of(path).verdict != after.of(path).verdict)
        for path in change.head.mentioning(["load"], change.head.mentioning(["torch"], paths)):
            yield path, before.of(path), after.of(path)


def raised_pins(change: Change) -> set[str]:
    """The edited files by which a change makes the version look surer to be recent, for a file that may load."""
    order = (Verdict.NO, Verdict.UNKNOWN, Verdict.YES)
    edited = set(filter(may_declare_requirements, change.head.focus or ()))
    found: set[str] = set()
    for _, before, after in differently_pinned(change):
        if order.index(after.verdict) > order.index(before.verdict):
            found |= edited.intersection(one.pin.path for one in (before, after) if one.pin) or edited
    return found
