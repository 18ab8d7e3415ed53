"""The keys that the options of Hydra's groups would bring into a config."""

import posixpath
from collections import Counter, defaultdict

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_entries import Entry, Place
from reviewer.configs.merging import under
from reviewer.configs.runs import Run
from reviewer.repo.paths import is_within

from .terms import KeyPath


class Options:
    """The groups under one root."""

    def __init__(self, composer: Composer, root: str) -> None:
        self._sizes: Counter[str] = Counter()
        self._setters: defaultdict[KeyPath, Counter[str]] = defaultdict(Counter)
        for path, file in composer.files.items():
            if is_within(path, root) and (group := posixpath.dirname(path).removeprefix(root).strip("/")):
                package = Place().package_of(Entry(group, ()), file.yaml.package)
                self._sizes[group] += 1
                for key, _ in under(tuple(filter(None, package.split("."))), file.body).walk():
                    self._setters[key][group] += 1

    def declare(self, key: KeyPath) -> bool:
        """Whether any option sets a key."""
        return key in self._setters

    def await_choice(self, key: KeyPath, run: Run) -> bool:
        """Whether every option sets a key, in a group that a run leaves null, or that is appended to it."""
        chosen = {group.key.partition("@")[0]: group.chosen for group in run.groups}
        return any(
            chosen[group] is None if group in chosen else group.partition("/")[0] != key[0]
            for group, count in self._setters.get(key, {}).items()
            if count == self._sizes[group]
        )
