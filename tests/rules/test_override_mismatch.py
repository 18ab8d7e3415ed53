from tests.rules.marked import check

RULE = "override-mismatch"


def test_calls_through_a_base():
    check(
        RULE,
        """
        class Trainer:
            def fit(self):
                self._epoch()
                self.save("last")

            def _epoch(self):
                self.step(1, scale=2)

            def step(self, batch, scale=1): ...

            def save(self, name): ...

            def export(self, path, fmt=None): ...

        class Inheriting(Trainer):
            def step(self, batch): ...  # <- error

            def save(self, tag): ...

            def export(self, path): ...  # <- warning

        class Extending(Trainer):
            def fit(self):
                super().fit()

            def save(self, name, step): ...  # <- error

        class Replacing(Trainer):
            def fit(self):
                self.step(1)

            def step(self, batch): ...

            def export(self, *args, **kwargs): ...

        def release(trainer: Trainer):
            trainer.export("out", fmt="onnx")
            Trainer().save(name="first")
        """,
    )


def test_calls_that_the_base_leaves_open():
    check(
        RULE,
        """
        class Task:
            def run(self):
                if self.is_scaled:
                    self.step(scale=2)
                try:
                    self.report(verbose=True)
                except TypeError:
                    self.report()

            def step(self, scale=1): ...

            def report(self, verbose=False): ...

            def prepare(self, *args, **kwargs): ...

        class Small(Task):
            def step(self): ...  # <- warning

            def report(self): ...

            def prepare(self): ...

        def start(task: Task):
            task.prepare(1)
        """,
    )


def test_only_one_of_the_two_is_async():
    check(
        RULE,
        """
        class Engine:
            async def stop(self):
                await self.drain()
                await self.release()
                self.log()

            async def drain(self): ...

            async def release(self): ...

            def log(self): ...

        class Local(Engine):
            def drain(self):  # <- error
                self.queue.clear()

            def release(self):
                return self.pool.release()

            async def log(self): ...  # <- warning
        """,
    )


def test_abstract_methods():
    check(
        RULE,
        """
        import abc

        import pytest
        from storage import Closing

        class Reader(abc.ABC):
            @abc.abstractmethod
            def close(self): ...

        class Unchecked:
            @abc.abstractmethod
            def close(self): ...

        class Lacking(Reader): ...  # <- error

        class Between(Reader): ...

        class Whole(Between):
            close = print

        class Mixed(Closing, Reader): ...

        Lacking(), Whole(), Mixed(), Unchecked()
        with pytest.raises(TypeError):
            Reader()
        """,
    )


BASE = """
    import abc

    class Backend(abc.ABC):
        def save_weights(self, path): ...
"""


def test_untouched_subclasses_of_a_changed_base():
    engine = "def stop(backend):\n    backend.save_weights('out')\n"
    before = {
        "lab/base.py": BASE,
        "lab/engine.py": engine,
        "lab/local.py": "from lab.base import Backend\n\nclass Local(Backend): ...\n",
        "lab/sharded.py": """
            from lab.local import Local

            class Sharded(Local):  # <- warning
                def save_weights(self, path): ...  # <- warning
        """,
    }
    after = {
        "lab/base.py": BASE.replace("path", "path, persist=True")
        + "\n        @abc.abstractmethod\n        def close(self): ...\n",
        "lab/engine.py": engine.replace("'out'", "'out', persist=False"),
    }
    assert {one.cause.path for one in check(RULE, after, before)} == {"lab/base.py"}


def test_a_new_call_meets_an_old_override():
    engine = "from lab.base import Backend\n\ndef stop(backend: Backend):\n    backend.save_weights('out')\n"
    local = "from lab.base import Backend\n\nclass Local(Backend):\n    def save_weights(self, to): ...  # <- warning\n"
    before = {"lab/base.py": BASE, "lab/engine.py": engine, "lab/local.py": local}
    check(RULE, {"lab/engine.py": engine.replace("'out'", "path='out'")}, before)


def test_stand_ins():
    worker = """
        def load_batch(path): ...

        class Worker:
            def train(self):
                return self.micro_step(load_batch("a"))

            def micro_step(self, batch): ...

            def idle(self): ...
    """
    tests = """
        from unittest.mock import patch

        from lab.worker import Worker

        def make(kind):
            return kind()

        def test_assigned():
            def fake(batch): ...  # <- warning

            worker = make(Worker)
            worker.micro_step = fake
            worker.train()

        def test_patched(monkeypatch):
            monkeypatch.setattr(Worker, "micro_step", lambda self, batch: 0)  # <- warning
            with patch("lab.worker.load_batch", side_effect=lambda path: 0):  # <- warning
                Worker().train()

        def test_fitting(monkeypatch):
            monkeypatch.setattr(Worker, "micro_step", lambda self, batch, **options: 0)
            with patch.object(Worker, "micro_step", side_effect=lambda batch, scale=1: 0):
                Worker().train()

        def test_never_called():
            worker = Worker()
            worker.micro_step = lambda: 0
            worker.idle()
    """
    after = worker.replace('"a"))', '"a", 2), scale=2)').replace("batch)", "batch, scale)").replace("path)", "path, n)")
    check(RULE, {"lab/worker.py": after}, {"lab/worker.py": worker, "tests/test_worker.py": tests})


def test_overrides_that_differ_knowingly():
    base = """
    class Bus:
        def ping(self, retries=0): ...

    class Loud(Bus):
        def ping(self, retries): ...  # <- warning

    class Strict(Bus):
        def ping(self, retries): ...  # type: ignore[override]

    def probe(bus: Bus):
        bus.ping()
    """
    mock = "from bus import Bus\n\nclass Mock(Bus):\n    def ping(self, retries): ..."
    check(RULE, {"bus.py": base, "tests/mocks.py": mock})


def test_subclasses_that_a_plain_call_cannot_reach():
    code = """
    from typing import Protocol
    import ray

    class Policy(Protocol):
        def train(self, timer=None): ...

    class Scheduled(Policy, Protocol):
        def train(self, schedule): ...

    class Local(Policy):
        def train(self): ...  # <- warning

    class Worker(Policy):
        def train(self): ...

    @ray.remote(num_gpus=1)
    class Actor(Worker): ...

    def fit(policy: Policy):
        policy.train(timer=1)
    """
    check(RULE, code)


def test_an_override_may_only_add_what_its_callers_need_not_give():
    check(
        RULE,
        """
        class Trainer:
            def fit(self):
                self.step(1)

            def step(self, batch, scale=1): ...

        class Optional(Trainer):
            def step(self, batch, scale=2, clip=None, *rest, **options): ...

        class Undefaulted(Trainer):
            def step(self, batch, scale): ...  # <- error

        class Demanding(Trainer):
            def step(self, batch, scale=1, *, clip): ...  # <- error
        """,
    )
