import re

import libcst as cst
import pytest

from reviewer.syntax.python.excerpts import parse_excerpt
from reviewer.syntax.source import Source

CODE = """\
def idle():
    first()

class Job:
    def inline(self): second()

    def idle(self):
        third()

    def wanted(self):
        launch()

def sets():
    global root
    root = fourth()

@(
    fifth()
)
def decorated(): ...

@(
    launch()
)
def started():
    sixth()

last()
"""
KEPT = [("launch", 11), ("fourth", 15), ("launch", 23), ("last", 28)]


def excerpt(data):
    return parse_excerpt(Source(data, "job.py"), re.compile("launch"))


def calls(data):
    file = excerpt(data)
    return [(call.func.value, file.line(call)) for call in file.find(cst.Call)]


@pytest.mark.parametrize("data", [CODE.encode(), CODE.encode("utf-8-sig"), CODE.replace("\n", "\r\n").encode()])
def test_what_is_kept_keeps_its_line(data):
    assert calls(data) == KEPT


def test_a_file_with_lone_carriage_returns_is_read_whole():
    assert len(calls(CODE.replace("\n", "\r").encode())) == len(KEPT) + 5


def test_syntax_that_may_be_newer_than_the_interpreter_is_read():
    assert set(KEPT) <= set(calls(f"{CODE}class Box[T = int]: ...\n".encode()))


def test_names_mean_what_they_do_in_the_whole_file():
    code = b"import idle\nimport os.path\nfrom jobs import run as launch\ndef open(): ...\nlaunch(os.path.sep, open)\n"
    file = excerpt(code)
    [call] = file.find(cst.Call)
    assert [file.name_of(call.func), file.name_of(call.args[0].value)] == ["jobs.run", "os.path.sep"]
    assert [file.line(one.node) for one in file.scopes.lookup("open", call)] == [4]


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("import idle; launch()\n", 1),
        ("launch(); import idle\n", 1),
        ("import a\nimport idle, \\\n  more\nlaunch()\n", 4),
        ("import a\nsize = 1 \\\n\nlaunch()\n", 4),
        ("import a\nlaunch() \\\n\nimport idle\n", 2),
        ("class Job: launch()\n", 1),
        ("class Job:\n    a = 1; launch()\n", 2),
        ("def job(size=launch()): return (\n  1)\n", 1),
        ("def job(size=launch()):\n    @a\n    def inner(): ...\n", 1),
        ("def job(é,\n    size=launch()): return 1\n", 2),
    ],
)
def test_statements_that_share_or_join_lines(code, line):
    assert calls(code.encode()) == [("launch", line)]


def test_a_later_string_does_not_become_the_docstring():
    assert excerpt(b'import idle\n"""Text."""\nlaunch()\n').module.get_docstring() is None
