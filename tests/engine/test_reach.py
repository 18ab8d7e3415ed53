"""A break in code that cannot be reached is a note."""

import pytest

from tests.rules.marked import check, found

LOAD = "def load(path): ...\n"


def test_only_what_nothing_can_run_is_lowered():
    files = {
        "lib.py": f"""
            {LOAD}
            def documented():
                load()  # <- error

            def forgotten():
                load()  # <- note

            def _unused():
                load()  # <- note

            def _unused_with_a_default(
                state=load(),  # <- error
            ):
                return state

            def _called():
                load()  # <- error

            def _configured():
                load()  # <- error

            class Trainer:
                def _hook(self):
                    load()  # <- error

            hooks = [_called, Trainer]
        """,
        "README.md": "Call `documented`.",
        "run.yaml": "_target_: lib._configured\n",
        "tests/test_lib.py": """
            import pytest
            from lib import load

            def make_batch():
                load()  # <- note

            def test_load():
                load()  # <- error

            @pytest.mark.skip(reason="slow")
            def test_slow():
                load()  # <- note
                _run_slow(), _run_both()

            def _run_slow():
                load()  # <- note

            def _run_both():
                load()  # <- error

            class TestPlan:
                def _test_disabled(self):
                    load()  # <- note

                def forward(self):
                    load()  # <- error

            def test_fast():
                _run_both()
        """,
        "lib_of/testing/fakes.py": "from lib import load\n\ndef make_model():\n    load()  # <- error\n",
    }
    check("call-signature", files)


@pytest.mark.parametrize(
    "user", ["", "import lib", "from lib import *", "from . import lib", "from lib import load\nimport lib as whole"]
)
def test_a_public_function_of_a_module_that_is_taken_whole_or_not_at_all_is_reachable(user):
    check("call-signature", {"lib.py": f"{LOAD}\ndef resume():\n    load()  # <- error\n", "__init__.py": user})


@pytest.mark.parametrize(("name", "level"), [("resume", "error"), ("_resume", "warning")])
def test_a_change_that_breaks_an_uncalled_function_gets_a_comment(name, level):
    before = {"lib.py": LOAD, "api.py": f"from lib import load\n\ndef {name}():\n    load('last')\n"}
    (finding,) = found("call-signature", {"lib.py": "def load(path, strict): ...\n"}, before)
    assert finding.severity == level


def test_an_undefined_name_after_a_raise_is_a_note():
    code = """
        def reduce(scatter):
            if scatter:
                raise NotImplementedError
                return group  # <- note
            return world  # <- error
    """
    check("ruff", code)
