import re
from pathlib import Path

from reviewer.semantics.libraries.releases import ADDED_IN
from reviewer.tools.programs import run
from tests.rules.marked import check

RULE = "python-version"


def project_for(bounds):
    return {"pyproject.toml": f"[project]\nrequires-python = '{bounds}'\n"}


def test_what_the_oldest_python_lacks():
    code = """
        import datetime, sys
        import tomllib  # <- warning
        from dataclasses import dataclass
        from typing import TYPE_CHECKING, Annotated
        from typing import Self  # <- warning

        if TYPE_CHECKING:
            from typing import Never
        if sys.version_info >= (3, 12):
            from typing import override
        try:
            from enum import StrEnum
        except ImportError:
            from backports import StrEnum

        @dataclass(kw_only=True)  # <- warning
        class Run:
            seed: int | None  # <- warning

            def now(self):
                count: int | None = None
                return datetime.now(datetime.UTC), tomllib.loads("")  # <- warning
        """
    files = {
        "run.py": code,
        "postponed.py": "from __future__ import annotations\n\nseed: int | None = None\n",
        "demo/requirements.txt": "torch\n",
        "demo/run.py": "import tomllib\n",
        "lower/setup.py": "setup(python_requires='>=3.7.1')\n",
        "lower/run.py": "from importlib.metadata import version  # <- warning\n",
    }
    check(RULE, project_for(">=3.9,<4") | files)


def test_a_lower_bound_reaches_unchanged_files():
    check(RULE, project_for("~=3.10"), project_for("==3.11.*") | {"run.py": "import tomllib  # <- warning\n"})


def test_a_bound_that_cannot_be_read_says_nothing():
    check(RULE, project_for("three") | {"run.py": "import tomllib\n"})


def test_the_table_agrees_with_the_standard_library_s_stubs(tmp_path: Path):
    lines = [f"from {' import '.join(name.rsplit('.', 1))}" if "." in name else f"import {name}" for name in ADDED_IN]
    (tmp_path / "uses.py").write_text("\n".join(lines))
    # The stubs reach back to 3.10.
    for minor in range(10, 15):
        output = run("ty", ["check", "--exit-zero", "--output-format=concise", f"--python-version=3.{minor}"], tmp_path)
        lacking = {
            list(ADDED_IN)[int(row) - 1] for row in re.findall(r"^uses.py:(\d+):\d+: error", output, re.MULTILINE)
        }
        assert lacking == {name for name, added in ADDED_IN.items() if added > minor}


def test_one_more_use_in_a_file_that_already_needs_a_later_python_is_a_note(project):
    before = {"pyproject.toml": "[project]\nrequires-python = '>=3.10'", "a.py": "import tomllib\n", "b.py": ""}
    after = {"a.py": "import tomllib\nfrom typing import Self\n", "b.py": "from enum import StrEnum\n"}
    findings = project.review(before, after, "--select", "python-version").findings
    assert [(one["path"], one["severity"]) for one in findings if one["status"] == "new"] == [
        ("b.py", "warning"),
        ("a.py", "note"),
    ]
