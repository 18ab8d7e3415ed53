"""The version of the code behind a cached result, taken from that code itself.

It covers all of our code and every installed library, so that nothing depends on knowing what a function can reach.
"""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

_OUR_PACKAGES = ("reviewer", "reviewer.rules")


@cache
def code_version(module: str) -> str:
    """A digest that changes with any code that a module can run. That of a custom rule takes in its whole package."""
    if is_ours(module):
        return our_version()
    own_file = Path(sys.modules[module].__file__ or "")
    return _digest([own_file, *_files_of(module.partition(".")[0])], our_version())


def is_ours(module: str) -> bool:
    """Whether a module ships with this package."""
    return module.partition(".")[0] in _OUR_PACKAGES


@cache
def our_version() -> str:
    """The digest of our own code and the installed libraries."""
    return _digest(
        (file for package in _OUR_PACKAGES for file in _files_of(package)), repr((sys.version, _libraries()))
    )


def _files_of(package: str) -> list[Path]:
    folders = getattr(import_module(package), "__path__", ())
    return [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]


def _libraries() -> list[str]:
    """The folders of metadata are named for their library and its version, so none has to be opened."""
    return sorted({folder.name for entry in sys.path for folder in Path(entry).glob("*.dist-info")})


def _digest(files: Iterable[Path], start: str) -> str:
    digest = hashlib.sha256(start.encode())
    for file in files:
        data = file.read_bytes()
        digest.update(f"\0{file.name}\0{len(data)}\0".encode(errors="replace") + data)
    return digest.hexdigest()[:16]
