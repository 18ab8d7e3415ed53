"""Keeping the reviewed tree off the paths on which modules and programs are looked for.

`python -m`, PYTHONPATH and an editable install can each put it there. Until it is off, no module is safe to import
but those that Python loads for itself, so this one does without pathlib.
"""

import os
import sys

_FOLDERS_OF_PACKAGES = ("site-packages", "dist-packages", "lib-dynload")


def shut_out_reviewed_tree(arguments: list[str]) -> None:
    """Change this process's import path and environment. An environment that is kept in the tree stays usable."""
    # The options are not parsed yet, so any folder among them may be the value of -C.
    named = (word.removeprefix("-C") for word in arguments)
    trees = {_work_tree(folder) for folder in (os.curdir, *named) if os.path.isdir(folder)}
    sys.path[:] = [entry for entry in sys.path if not _is_reviewed(os.path.realpath(entry), trees)]
    if "PATH" in os.environ:
        os.environ["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    # Windows would otherwise look for git.exe in the current folder first.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def _work_tree(folder: str) -> str:
    start = os.path.realpath(folder)
    return next((above for above in _upwards(start) if os.path.lexists(os.path.join(above, ".git"))), start)


def _is_reviewed(entry: str, trees: set[str]) -> bool:
    standard_library = _upwards(os.path.realpath(os.__file__))[2]
    our_own = _upwards(os.path.realpath(__file__))[3]
    around = _upwards(entry)
    is_installed = standard_library in around or entry == our_own or os.path.basename(entry) in _FOLDERS_OF_PACKAGES
    # An entry that names no file is a key for an import hook.
    return not is_installed and os.path.exists(entry) and not trees.isdisjoint(around)


def _upwards(path: str) -> list[str]:
    """An absolute path, and then each folder around it."""
    parent = os.path.dirname(path)
    return [path] if parent == path else [path, *_upwards(parent)]
