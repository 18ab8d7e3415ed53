import textwrap

import pytest

from reviewer.engine.review import Job, Review
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.dependants import affected_code
from reviewer.settings.schema import Settings

BLOCKS = """
    class Block:
        width: int = 8

        def forward(self, x):
            return x

        def scale(self, factor):
            return factor * 2

    def seed(value):
        print(value)
    """
TREE = {
    "lib/__init__.py": "from .blocks import Block as Layer",
    "lib/blocks.py": BLOCKS,
    "lib/model.py": """
        from lib import Layer

        class Model:
            def __init__(self):
                self.trunk = Layer()

        def build():
            return Model()
        """,
    "calls_the_layer.py": "from lib.model import build\nbuild().trunk(1)",
    "calls_a_method.py": "from lib.model import build\ndef run(model=build()):\n    model.other.scale(1)",
    "seeds.py": "from lib import blocks\nblocks.seed(0)",
    "stranger.py": "def seed(): ...\nthing.scale(thing.trunk)",
    "tags.py": "def tag(item):\n    item.marker = 1",
    "reads_a_tag.py": "print(thing.marker)",
}


def affected(edits, analyser):
    base, head = (
        Snapshot.of({path: textwrap.dedent(text).encode() for path, text in files.items() if text is not None})
        for files in (TREE, TREE | edits)
    )
    change = Review(Job(head, base, base, Settings(), []), analyser).change
    before, after = (set(affected_code(side)) - set(edits) for side in (change.base, change.head))
    assert before == after
    return {path.removesuffix(".py") for path in after if "/" not in path}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("forward(self, x)", "forward(self, x, mask)", {"calls_the_layer"}),
        ("scale(self, factor)", "scale(self, factor, shift)", {"calls_a_method"}),
        ("seed(value)", "seed(value, rank)", {"seeds"}),
        ("print(value)", "print(value, 1)", {"seeds"}),
        ("class Block:", "# A remark.\n    class Block:", set()),
        ("width: int = 8", "width: int = 8\n        depth: int = 2", set()),
    ],
)
def test_a_change_reaches_the_files_whose_answers_it_can_alter(old, new, expected, analyser):
    assert affected({"lib/blocks.py": BLOCKS.replace(old, new)}, analyser) == expected


def test_a_deleted_module_reaches_its_users(analyser):
    assert affected({"lib/blocks.py": None}, analyser) >= {"seeds", "calls_the_layer", "calls_a_method"}


def test_a_write_from_outside_reaches_readers_that_import_nothing(analyser):
    assert affected({"tags.py": "def tag(item): ..."}, analyser) == {"reads_a_tag"}


RUNNER = """
    class Runner:
        def __init__(self):
            self.start()

        def start(self):
            print("start")

        def save(self):
            self._write()

        def _write(self):
            print("write")

        def stop(self):
            print("stop")
    """


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('print("write")', 'print("written")', {"saves"}),
        ('print("stop")', 'print("stopped")', {"stops"}),
        ('print("start")', 'print("started")', {"saves", "stops"}),
        ('print("stop")', "setattr(self, input(), 1)", {"saves", "stops"}),
        ("def stop", "def halt", {"saves", "stops"}),
    ],
)
def test_an_edit_inside_a_method_reaches_only_the_users_that_can_run_it(old, new, expected, analyser, monkeypatch):
    monkeypatch.setitem(TREE, "runner.py", RUNNER)
    monkeypatch.setitem(TREE, "saves.py", "from runner import Runner\nRunner().save()")
    monkeypatch.setitem(TREE, "stops.py", "from runner import Runner\nRunner().stop()")
    assert affected({"runner.py": RUNNER.replace(old, new)}, analyser) == expected
