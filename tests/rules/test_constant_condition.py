from tests.rules.marked import check

RULE = "constant-condition"


def test_what_is_settled_by_how_it_is_written():
    code = """
        def run(mode, items, a, b, name, shuffle):
            if mode == "train" or "valid": ...  # <- warning
            if mode == 1 or 2: ...  # <- warning
            if "loss" and "step" in items: ...  # <- warning
            is_fit = mode == "train" or "valid"  # <- warning
            assert [a > 0, b > 0]  # <- warning
            assert f"{mode} is not supported"  # <- warning
            assert ValueError("no items")  # <- warning
            assert (one > 0 for one in items)  # <- warning
            if mode != "train" or mode != "valid": ...  # <- warning
            if mode == "train" and a and mode == "valid": ...  # <- warning
            if len(items) >= 0: ...  # <- warning
            assert a.shape[0] == a.shape[0]  # <- warning
            assert len(a) == len(a)  # <- warning
            if isinstance(a, int): ...
            elif b: ...
            elif isinstance(a, int): ...  # <- warning
            path = f"{name}.pt" or "model.pt"  # <- warning
            return mode in ("train" or "valid"), 1  # <- warning

        def load(shuffle):
            return make(shuffle=shuffle or True)  # <- warning
        """
    check(RULE, code)


def test_switches_idioms_and_tests_that_can_change():
    code = """
        def run(mode, items, a, b, name, stream):
            while 1: ...
            if a and False: ...
            if 0 or a: ...
            assert 0, "unreachable"
            if a != a or a.loss != a.loss: ...
            if f"{name}" or (*items,) or len(items) > 0: ...
            if mode != "train" or a != "valid" or mode != b: ...
            if a.state == 1 and a.step() and a.state == 2: ...
            if stream.read(): ...
            elif stream.read(): ...
            return name or "model", a and "yes" or "no", a == b and "same" or "other", a or False
        """
    check(RULE, code)


def test_a_function_that_is_tested_and_not_called():
    ranks = """
        def is_main(): ...

        class Loop:
            def is_done(self): ...
            def on_step(self): ...
            def is_ready(self): ...
            def is_late(self): ...

            @property
            def is_first(self): ...

        class Eager(Loop):
            is_ready = False
        """
    uses = """
        import torch.distributed as dist
        from pathlib import Path
        from ranks import Loop, is_main

        try:
            from ranks import is_main as optional
        except ImportError:
            optional = None

        def run(loop: Loop, path: Path, other):
            if dist.is_initialized: ...  # <- warning
            if not is_main: ...  # <- warning
            while not loop.is_done: ...  # <- warning
            if path.exists: ...  # <- warning
            if loop.is_first or loop.is_ready or loop.is_late or other.is_done or optional or loop.is_done(): ...
            if loop.on_step:
                loop.on_step()
            other.is_late = None
        """
    check(RULE, {"ranks.py": ranks, "run.py": uses})


def test_a_lambda_that_makes_a_call_and_gives_true():
    code = """
    save = lambda step: saved.append(step) or True
    shuffles = lambda config: config.shuffle or True  # <- warning
    """
    check(RULE, code)
