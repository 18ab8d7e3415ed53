"""ty is given every file that the checked ones can lead it to."""

import pytest

from reviewer.repo.snapshot import Snapshot
from reviewer.settings.schema import Settings
from reviewer.tools.ty_files import needed_for
from reviewer.tree import Tree

MODULES = {
    "src/lib/__init__.py": "from . import core",
    "src/lib/core.py": "def build():\n    from ..bare.deep import thing",
    "src/lib/unused/extra.py": "import far",
    "src/bare/deep.py": "",
    "typed/api.pyi": "",
    "far.py": "",
}


@pytest.mark.parametrize(
    ("code", "read", "listed"),
    [
        ("import os", [], []),
        ("import lib", ["src/lib/__init__.py", "src/lib/core.py", "src/bare/deep.py"], ["src/lib/unused/extra.py"]),
        ("from bare import deep", ["src/bare/deep.py"], []),
        ("import typed.api", list(MODULES), []),
    ],
)
def test_imports_are_followed_from_any_root(analyser, code, read, listed):
    files = Snapshot.of({path: text.encode() for path, text in (MODULES | {"run.py": code}).items()})
    needed = needed_for(["run.py"], files.files, Tree(files, Settings(), files, analyser, None))
    assert needed == ({"run.py", *read}, set(listed))
