import os
from contextlib import closing

from reviewer.facts.workers import Workers


def test_a_worker_does_not_hold_a_pipe_of_its_parent_open():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with closing(Workers(abs)) as workers, os.fdopen(reading, "rb") as pipe:
        assert list(workers.run([("task", (-1,))])) == [("task", 1)]
        os.close(writing)
        assert os.read(pipe.fileno(), 1) == b""
