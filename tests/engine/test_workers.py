import os
from contextlib import closing

from reviewer.facts.fact import Fact
from reviewer.facts.workers import Workers
from reviewer.repo.snapshot import Snapshot


def test_a_worker_does_not_hold_a_pipe_of_its_parent_open():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with closing(Workers(abs)) as workers, os.fdopen(reading, "rb") as pipe:
        assert list(workers.run([("task", (-1,))])) == [("task", 1)]
        os.close(writing)
        assert os.read(pipe.fileno(), 1) == b""


def length_or_death(source):
    if "fatal" in source.text:
        os._exit(3)
    return len(source.text)


def test_a_file_that_ends_its_worker_does_not_cost_those_that_were_sent_with_it(analyser):
    files = Snapshot.of({"a.txt": b"1", "b.txt": b"fatal", "c.txt": b"123"})
    lengths = analyser.facts(Fact(length_or_death, int, python=False), files, files.files)
    assert (lengths["a.txt"], lengths["b.txt"].unfinished, lengths["c.txt"]) == (1, True, 3)
