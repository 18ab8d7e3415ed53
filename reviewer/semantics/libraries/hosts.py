"""The names that a program which runs a script puts in its scope, and other reasons for a name to be left unbound."""

import posixpath
from fnmatch import fnmatchcase

_NAMES_BY_FILE = {
    # IPython, Databricks, Snakemake, line profilers and gettext
    "*": ("get_ipython", "display", "dbutils", "spark", "snakemake", "profile", "_"),
    "conf.py": ("tags",),
    "jupyter*_config.py": ("get_config", "c"),
    "ipython*_config.py": ("get_config", "c"),
}

OF_PYTHON_2 = frozenset({"unicode", "basestring", "long", "xrange", "unichr", "raw_input", "reload", "execfile"})
VERSION_TESTS = frozenset({"version_info", "PY2", "PY3"})
"""What code reads to tell Python 2 from 3."""

EXCUSING_CODES = ("undefined-variable", "name-defined", "reportUndefinedVariable", "unresolved-reference")
"""What pylint, mypy, pyright and ty call an undefined name, in a comment that silences them."""


def may_come_from_a_host(name: str, path: str) -> bool:
    """Whether a program that runs such a file supplies this name."""
    file = posixpath.basename(path)
    return any(name in names and fnmatchcase(file, pattern) for pattern, names in _NAMES_BY_FILE.items())
