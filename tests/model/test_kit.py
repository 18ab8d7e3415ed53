"""What the model's scripts are given. `benchmarks/two_rank_hang.py` tries `ranks` with the real torch."""

import platform
from pathlib import Path

import pytest

from tests.model.messages_server import call, submit
from tests.model.scenes import DROPS_A_BATCH, FLOOR, proof, verdict

PACKAGE = {
    "src/pkg/__init__.py": "from .sizes import *\nfrom .heavy import Engine\nraise SystemExit('ran the package')\n",
    "src/pkg/heavy.py": "raise SystemExit('ran what is not needed')\n",
    "src/pkg/sizes.py": """
        from pkg.batches import SPARE
        LIMITS = {}
        LIMITS["most"] = 100

        def clamp(value):
            return min(value, LIMITS["most"]) + SPARE
        """,
}
BATCHES = """
    from __future__ import annotations

    import dataclasses
    import missing_engine.nn as nn
    from missing_ray import remote

    import pkg.heavy
    from . import Engine, clamp

    try:
        import missing_kernels
        FUSED = True
    except ImportError:
        FUSED = False
    SPARE = 0
    VERSION = int(nn.version)
    SCALE = Engine()


    @remote(num_gpus=1)
    @dataclasses.dataclass
    class Counter(nn.Module, nn.Generic[int]):
        size: int | nn.Size

        @nn.no_grad
        def count(self, samples):
            from missing_log import logger

            with nn.timer():
                logger.info(VERSION)
            assert not FUSED
            samples, size = clamp(samples) * SCALE, self.size
            return (samples + size - 1) // size
"""
SCRIPT = """
from repro_load import load
counter = load("src/pkg/batches.py", "Counter", SCALE=1)(2)
assert counter.count(1000) == 50
assert counter.count(5) == 3, counter.count(5)
"""


def test_one_function_runs_without_its_packages_and_the_reader_is_told(project, server, sandbox):
    server.script("review", submit(problems=[DROPS_A_BATCH | {"place": FLOOR | {"path": "src/pkg/batches.py"}}]))
    server.script("verify", call("run_script", code=SCRIPT), verdict("confirmed", observations=[1]))
    after = {"src/pkg/batches.py": BATCHES.replace("(samples + size - 1)", "samples")}
    outcome = project.review(PACKAGE | {"src/pkg/batches.py": BATCHES}, after, "--ai", "--select", "model")
    assert server.results("verify")[0].splitlines()[-2] == "AssertionError: 2"
    (finding,) = outcome.findings
    assert proof(finding)[1:] == [
        "At head the script fails with status 1."
        " It had stand-ins for `VERSION`, `missing_engine`, `missing_log`, `missing_ray`.",
        "At base the script passes.",
    ]


def output_of(script, files, project, server):
    server.script("review", call("run_script", code=f"from repro_load import load\n{script}"), submit(problems=[]))
    project.review({}, files, "--ai", "--select", "model")
    return server.results("review")[0].splitlines()[1:-1]


def test_a_patch_of_a_builtin_reaches_code_that_is_already_loaded(project, server, sandbox):
    chat = "import pickle\n\ndef ask():\n    return next(pickle.loads(pickle.dumps(iter([input()]))))\n"
    script = (
        "from unittest.mock import patch\nask = load('chat.py', 'ask')\n"
        "for said in 'ab':\n    with patch('builtins.input', return_value=said):\n        print(ask())"
    )
    assert output_of(script, {"chat.py": chat}, project, server)[1:] == ["a", "b"]


def test_a_module_named_like_a_library_does_not_hide_it_in_a_package_without_init(project, server, sandbox):
    files = {
        "pkg/logging.py": "import logging\n\nlogger = logging.getLogger('ours')\n",
        "pkg/wandb.py": "import wandb\n\nrun = wandb.init()\n",
        "pkg/sizes.py": "SIZE = 2\n",
        "pkg/train.py": """
            import logging
            from pkg.logging import logger
            from pkg.wandb import run
            from sizes import SIZE

            STATE = logger.name, logging.INFO, run, SIZE
            """,
    }
    assert output_of("print(load('pkg/train.py', 'STATE'))", files, project, server) == [
        "Observation 1: At head the script passes. It had stand-ins for `wandb`.",
        "('ours', 20, <stand-in for wandb.init()>, 2)",
    ]


def test_ranks_give_their_results_and_one_that_hangs_is_shown_at_its_line(project, server, sandbox):
    files = {
        "torch/__init__.py": "",
        "torch/distributed.py": "def init_process_group(*_, **__): pass\n",
        "wait.py": "import time\n\ndef step(rank):\n    time.sleep(99 if rank == 0 else 0)\n",
    }
    script = (
        "import os, wait\nfrom repro_ranks import ranks\n"
        "print(ranks(lambda rank: (rank, os.environ['WORLD_SIZE'])))\nranks(wait.step, seconds=0.5)"
    )
    server.script("review", call("run_script", code=script), submit(problems=[]))
    project.review({}, files, "--ai", "--select", "model")
    output = server.results("review")[0]
    assert "[(0, '2'), (1, '2')]" in output
    assert 'rank 0 hangs at\n  File "/repo/wait.py", line 4, in step' in output


def test_the_model_is_told_what_is_installed(project, server, sandbox):
    environment = Path(pytest.__file__).parents[4]
    project.review({}, {"a.py": "A = 1\n"}, "--ai", "--select", "model", "--sandbox-python", environment)
    system = server.requests[0]["system"][0]["text"]
    assert f"Python {platform.python_version()}, " in system
    assert f"pytest {pytest.__version__}," in system
    assert ("repro_load" in system, "repro_ranks" in system) == (True, ", torch " in system)
