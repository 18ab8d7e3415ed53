"""What pytest puts on the import path."""

import posixpath
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.semantics.manifests import ini_of, strings_at, toml_of
from reviewer.tree import Tree

CONFTEST = "conftest.py"

_COLLECTED = ("test_*.py", "*_test.py", CONFTEST)
# In pytest's order of preference, each with the sections that it reads.
CONFIGS = {
    "pytest.toml": ("pytest",),
    "pytest.ini": ("pytest",),
    ".pytest.ini": ("pytest",),
    "pyproject.toml": ("tool.pytest", "tool.pytest.ini_options"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}


class PytestConfig(NamedTuple):
    """`folders` are those of `pythonpath`. `adds_bases`: the folder above a test's package goes on the path."""

    folders: tuple[str, ...] = ()
    adds_bases: bool = True


def is_collected(path: str) -> bool:
    """Whether pytest itself imports a file."""
    return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in _COLLECTED)


class PytestConfigs:
    """Get one with `tree.shared(PytestConfigs)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._in = cache(self._read)

    def of(self, path: str) -> PytestConfig:
        """The nearest config around a test."""
        return next(filter(None, map(self._in, parents(path))), PytestConfig())

    def _read(self, folder: str) -> PytestConfig | None:
        for name, sections in CONFIGS.items():
            if (path := posixpath.join(folder, name)) in self._tree.snapshot:
                written, options = (self._words(path, sections, key) for key in ("pythonpath", "addopts"))
                if written or options:
                    folders = (self._tree.snapshot.resolve(posixpath.join(folder, one)) for one in written)
                    uses_importlib = not {"--import-mode=importlib", "importlib"}.isdisjoint(options)
                    return PytestConfig(tuple(one for one in folders if one is not None), not uses_importlib)
        return None

    def _words(self, path: str, sections: tuple[str, ...], key: str) -> list[str]:
        if path.endswith(".toml"):
            values = strings_at(toml_of(path, self._tree), *(f"{section}.{key}" for section in sections))
        else:
            values = [ini_of(path, self._tree).get(section, key, fallback="") for section in sections]
        return " ".join(values).split()
