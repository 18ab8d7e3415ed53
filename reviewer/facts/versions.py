"""The version of the code behind a cached result, taken from that code itself."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path

import libcst
import msgspec
import yaml

_IMPORT = re.compile(r"^\s*from (\.+|reviewer\.)([\w.]*) import ([\w, ]*)", re.MULTILINE)
_ENGINE = Path(__file__).parents[1]
# Every fact passes through these, whether or not its module imports them.
_SHARED = ("syntax/python/parsing.py", "syntax/python/outline.py", "facts/extraction.py")


@cache
def code_version(module: str) -> str:
    """A digest of a module, of the first-party modules that it imports, and of the parsers."""
    libraries = (sys.version_info[:2], libcst.LIBCST_VERSION, yaml.__version__, msgspec.__version__)
    pending = [Path(sys.modules[module].__file__ or ""), *(_ENGINE / name for name in _SHARED)]
    # The base classes shape every finding, but what they import does not.
    digests = {_ENGINE / "rule.py": _read(_ENGINE / "rule.py")[0]}
    while pending:
        if (file := pending.pop()) not in digests:
            digests[file], imported = _read(file)
            pending += imported
    return hashlib.sha256(repr((libraries, sorted(digests.values()))).encode()).hexdigest()[:16]


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    data = file.read_bytes()
    candidates = []
    for start, module, names in _IMPORT.findall(data.decode(errors="replace")):
        target = (_ENGINE if start == "reviewer." else file.parents[len(start) - 1]).joinpath(*module.split("."))
        candidates += [Path(f"{target}.py"), *(target / f"{name.strip()}.py" for name in names.split(","))]
    return hashlib.sha256(data).hexdigest(), [candidate for candidate in candidates if candidate.is_file()]
