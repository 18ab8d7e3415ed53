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

last()
"""
KEPT = [("launch", 11), ("fourth", 15), ("fifth", 18), ("last", 22)]


def calls(data):
    file = parse_excerpt(Source(data, "job.py"), re.compile("launch"))
    return [(call.func.value, file.line(call)) for call in file.find(cst.Call)]


@pytest.mark.parametrize("data", [CODE.encode(), CODE.encode("utf-8-sig"), CODE.replace("\n", "\r\n").encode()])
def test_what_is_kept_keeps_its_line(data):
    assert calls(data) == KEPT


def test_a_file_with_lone_carriage_returns_is_read_whole():
    assert len(calls(CODE.replace("\n", "\r").encode())) == len(KEPT) + 3


def test_syntax_that_may_be_newer_than_the_interpreter_is_read():
    assert set(KEPT) <= set(calls(f"{CODE}class Box[T = int]: ...\n".encode()))
