"""A thread is fixed only when its problem is gone."""

import pytest

from tests.github.pull import LOAD, SAFE_LOAD
from tests.github.server import BOT

RENAMED = LOAD.replace("path", "file")
OPEN = [("io.py", 5, "open", None)]
LIBRARY = "def seed(value):\n    pass\n"
CALLER = "from lib import seed\n\nseed(1)\n"
RUFF = '[lint]\nselect = ["F401"]\n'


def commented(pull, base, head, select=None):
    pull.open(base, head)
    pull.select = select or pull.select
    pull.run()
    assert len(pull.threads) == 1


def pushed(pull, files, amend=False):
    """The state of each thread after a push, which a second run leaves alone."""
    pull.author.commit(files)
    if amend:
        pull.author.git("reset", "-q", "--soft", "main")
        pull.author.commit(message="Squashed")
    pull.push()
    pull.run()
    written = len(pull.writes)
    pull.run()
    assert len(pull.writes) == written
    return [state[2] for state in pull.states]


@pytest.mark.parametrize("history", ["kept", "rewritten", "lost"])
@pytest.mark.parametrize(
    "files",
    [
        {"io.py": RENAMED},
        {"io.py": "# A header.\n" * 7 + RENAMED.replace("restore", "resume")},
        {"io.py": LOAD.replace("load(path)", "load(\n        path, map_location='cpu'\n    )")},
        {"io.py": None, "store/read.py": RENAMED},
        {"io.py": "import os\n", "read.py": RENAMED},
    ],
    ids=["argument", "function-too", "keyword-added", "file-too", "moved-too"],
)
def test_an_edit_that_leaves_the_problem_keeps_one_thread(pull, files, history):
    commented(pull, {}, {"io.py": LOAD})
    if history == "lost":
        pull.threads[0]["original_commit_id"] = "0" * 40
    pushed(pull, files, amend=history == "rewritten")
    assert pull.states == OPEN
    assert "Fixed" not in pull.threads[0]["body"]
    assert pull.threads[0]["html_url"] in pull.summary


def test_an_edited_thread_shows_the_new_code_and_closes_when_that_is_fixed(pull):
    commented(pull, {}, {"io.py": LOAD})
    pushed(pull, {"io.py": RENAMED})
    assert "torch.load(file, weights_only=True)" in pull.threads[0]["body"]
    assert pushed(pull, {"io.py": SAFE_LOAD}) == ["closed"]
    assert "**Fixed**" in pull.threads[0]["body"]


def test_editing_one_of_a_threads_places_starts_no_other(pull):
    commented(pull, {}, {"io.py": LOAD, "more.py": LOAD})
    assert pushed(pull, {"more.py": RENAMED}) == ["open"]


def test_a_silenced_thread_stays_silent_through_an_edit(pull):
    commented(pull, {}, {"io.py": LOAD})
    pull.say("/reviewer resolve")
    assert pushed(pull, {"io.py": RENAMED}) == ["silenced"]


@pytest.mark.parametrize("amend", [False, True])
def test_one_problem_fixed_and_another_added_in_its_function_are_two_threads(pull, amend):
    before = "import torch\n\n\ndef restore(path, other):\n    state = torch.load(path)\n    print(state)\n"
    commented(pull, {}, {"io.py": before})
    after = before.replace("(path)", "(path, weights_only=True)") + "    return torch.load(other)\n"
    assert pushed(pull, {"io.py": after}, amend) == ["closed", "open"]


def test_an_import_deleted_and_another_added_elsewhere_are_two_threads(pull):
    commented(pull, {"ruff.toml": RUFF}, {"run.py": "import os\nimport re\n\nprint(re)\n"}, "ruff")
    after = "import re\nimport json  # noqa: F401\nimport sys\n\nprint(re)\n"
    assert pushed(pull, {"run.py": after}) == ["closed", "open"]
    assert "**Fixed**" in pull.threads[0]["body"]


def test_a_finding_that_was_held_back_does_not_inherit_a_fixed_thread(pull):
    first, second = "    torch.load(a)\n", "    torch.load(b)\n"
    start = "import torch\n\n\ndef restore(a, b):\n"
    commented(pull, {"reviewer.toml": "[github]\nmax-comments = 1\n"}, {"io.py": start + first + second})
    assert pushed(pull, {"io.py": start + second}) == ["closed", "open"]


def test_a_call_that_goes_wrong_in_another_way_keeps_its_thread(pull):
    commented(pull, {"lib.py": LIBRARY}, {"run.py": CALLER.replace("(1)", "()")}, "call-signature")
    assert pushed(pull, {"run.py": CALLER.replace("(1)", "(1, 2)")}) == ["open"]
    assert "too many" in pull.threads[0]["body"]


def test_a_waiver_that_comes_with_an_edit_dismisses(pull):
    commented(pull, {}, {"io.py": LOAD})
    pushed(pull, {"io.py": RENAMED.replace("(file)\n", "(file)  # reviewer: ignore[torch-load] ours\n")})
    assert "**Dismissed**" in pull.threads[0]["body"]


@pytest.mark.parametrize(
    ("rule", "before", "after", "verdict"),
    [
        ("ruff", "import os\n", "import os  # noqa: F401\n", "**Dismissed**"),
        ("ruff", "import os\n", "# ruff: noqa\nimport os\n", "**Dismissed**"),
        ("ruff", "import os\n", "import sys  # noqa: E402\n\nprint(sys)\n", "**Fixed**"),
        ("call-signature", CALLER.replace("(1)", "()"), CALLER.replace("(1)", "()  # type: ignore"), "**Dismissed**"),
    ],
    ids=["noqa", "whole-file", "unrelated", "type-ignore"],
)
def test_a_silencing_comment_is_no_fix(pull, rule, before, after, verdict):
    commented(pull, {"ruff.toml": RUFF, "lib.py": LIBRARY}, {"run.py": before}, rule)
    assert pushed(pull, {"run.py": after}) == ["closed"]
    assert verdict in pull.threads[0]["body"]


@pytest.mark.parametrize(
    "policy",
    [
        {"reviewer.toml": '[rules]\nruff = "off"\n'},
        {"reviewer.toml": '[rules]\n"ruff:F401" = "off"\n'},
        {"reviewer.toml": 'exclude = ["run.py"]\n'},
        {"reviewer.toml": '[[paths]]\nmatch = ["run.py"]\nrules = { ruff = "off" }\n'},
        {"ruff.toml": RUFF.replace("F401", "E711")},
    ],
    ids=["off", "code-off", "excluded", "off-for-the-path", "dropped-by-ruffs-config"],
)
def test_a_rule_that_is_switched_off_fixes_nothing(pull, policy):
    commented(pull, {"ruff.toml": RUFF}, {"run.py": "import os\n"}, "ruff")
    pull.move_base(policy)
    assert pushed(pull, {"notes.txt": "More.\n"}) == ["open"]


@pytest.mark.parametrize(
    "files",
    [
        {"io.py": LOAD + "def broken(:\n"},
        {"io.py": b"\xff" + LOAD.encode()},
        {"io.py": None, "read.py": LOAD + "def broken(:\n"},
        {"io.py": None, "vendor/io.py": LOAD},
    ],
    ids=["unparsed", "undecoded", "renamed-and-unparsed", "moved-where-excluded"],
)
def test_a_file_that_was_not_read_fixes_nothing(pull, files):
    commented(pull, {"reviewer.toml": 'exclude = ["vendor/"]\n'}, {"io.py": LOAD})
    assert pushed(pull, files) == ["open"]


def test_a_callee_that_does_not_parse_fixes_no_call(pull):
    commented(pull, {"lib.py": LIBRARY}, {"run.py": CALLER.replace("(1)", "()")}, "call-signature")
    assert pushed(pull, {"lib.py": LIBRARY + "def broken(:\n"}) == ["open"]
    assert pushed(pull, {"lib.py": LIBRARY.replace("value", "value=0")}) == ["closed"]


def test_a_file_that_never_parsed_holds_no_thread_open(pull):
    commented(
        pull, {"lib.py": LIBRARY}, {"run.py": CALLER.replace("(1)", "()"), "old.py": "print 1\n"}, "call-signature"
    )
    assert pushed(pull, {"run.py": CALLER}) == ["closed"]


def test_a_problem_that_the_base_gains_is_not_called_fixed(pull):
    commented(pull, {}, {"io.py": LOAD})
    pull.move_base({"io.py": LOAD})
    pull.author.git("merge", "-q", "--no-edit", "main")
    pushed(pull, {"notes.txt": "More.\n"})
    assert pull.states == [("io.py", 5, "closed", BOT)]
    assert "**Dismissed**" in pull.threads[0]["body"]


def test_deleting_the_file_is_a_fix(pull):
    commented(pull, {}, {"io.py": LOAD, "notes.txt": "Some.\n"})
    assert pushed(pull, {"io.py": None}) == ["closed"]
    assert "**Fixed**" in pull.threads[0]["body"]


def test_a_decorator_that_silences_ty_is_no_fix(pull):
    code = "import typing, lib\n{}\ndef run():\n    for one in [lib.Seeder()]:\n        one.seed()\n"
    library = {"lib.py": "class Seeder:\n    def seed(self, value): ...\n"}
    commented(pull, library, {"run.py": code.format("")}, "call-signature")
    assert pushed(pull, {"run.py": code.format("@typing.no_type_check")}) == ["open"]


@pytest.mark.parametrize(
    ("files", "verdict"), [({".gitignore": "gone.py\n"}, "**Dismissed**"), ({"pkg/gone.py": ""}, "**Fixed**")]
)
def test_ignoring_a_missing_module_is_no_fix(pull, files, verdict):
    commented(pull, {"pkg/__init__.py": ""}, {"run.py": "import pkg.gone\n"}, "unresolved-import")
    assert pushed(pull, files) == ["closed"]
    assert verdict in pull.threads[0]["body"]
