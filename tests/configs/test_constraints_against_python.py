"""Generated guards are really run, and our verdict on each run must be the same."""

import random
import runpy
import shlex
import sys
import textwrap

import pytest
import yaml

from .checking import Checked

DEFAULTS = {"batch": 24, "micro": 4, "heads": 6, "ranks": 2, "packed": False, "mode": "plain"}
NUMBERS = ["batch", "micro", "heads", "ranks"]
FIELDS = "".join(f"    {name}: {type(value).__name__} = {value!r}\n" for name, value in DEFAULTS.items())
LOAD = "yaml.safe_load(open(sys.argv[1]))"
FLAGS = "".join(
    f"parser.add_argument('--{name}', "
    + ("action='store_true')\n" if value is False else f"type={type(value).__name__}, default={value!r})\n")
    for name, value in DEFAULTS.items()
)
DATACLASS = f"import dataclasses, sys, yaml\n@dataclasses.dataclass\nclass Job:\n{FIELDS}"
MODEL = f"import pydantic, sys, yaml\nclass Job(pydantic.BaseModel):\n{FIELDS}"
# Each has the code before the guards, how they read a value, and the code after them.
PROGRAMS = {
    "mapping": ("import sys, yaml\nif True:\n    pass\ndef check(job):\n", "job['{}']", f"check({LOAD})"),
    "dataclass": (f"{DATACLASS}    def __post_init__(self):\n", "self.{}", f"Job(**{LOAD})"),
    "method": (f"{DATACLASS}    def check(self):\n", "self.{}", f"Job(**{LOAD}).check()"),
    "validator": (
        f"{MODEL}    @pydantic.model_validator(mode='after')\n    def check(self):\n",
        "self.{}",
        f"Job.model_validate({LOAD})",
    ),
    "function": (f"{MODEL}def check(job):\n", "job.{}", f"check(Job(**{LOAD}))"),
    "argparse": (
        f"import argparse\nparser = argparse.ArgumentParser()\n{FLAGS}def check(job):\n",
        "job.{}",
        "check(parser.parse_args())",
    ),
}


class Guards:
    def __init__(self, rng, read, is_decided):
        self.rng, self.read, self.is_decided = rng, read.format, is_decided

    def number(self):
        one, other = map(self.read, self.rng.sample(NUMBERS, 2))
        return self.rng.choice([one, one, f"({one} * {other})", f"max({one}, {other})", f"({one} + 2)"])

    def test(self, depth=0):
        one, other, mode = self.number(), self.number(), self.read("mode")
        tests = [f"{one} % {other} == 0", f"{one} >= {other}", f"1 < {one} <= 24", self.read("packed")]
        tests += [f"{mode} in ('plain', 'fast')", f"{mode} != 'fast'", f"{self.read('packed')} is False"]
        if not depth:
            left, right = self.test(1), self.test(1)
            tests += [f"not ({left})", f"{left} and {right}", f"{left} or {right}", f"{left} or {right}"]
        return self.rng.choice(tests)

    def statement(self, leave):
        test, other, target = self.test(), self.test(), self.read(self.rng.choice(NUMBERS))
        forms = [
            f"assert {test}",
            f"if {test}:\n    assert {other}",
            f"if {test}:\n    pass\nelif {other}:\n    raise ValueError('no')",
            f"if {test}:\n    {leave}",
            f"size = {self.number()}\nif {test}:\n    size = {self.number()}\nassert size % {self.number()} == 0",
        ]
        unknown = self.rng.choice(["__debug__", "not __debug__"])
        undecided = [
            f"{target} = 12",
            f"if {test}:\n    {target} = 1",
            f"if {unknown}:\n    assert {test}",
            f"if {unknown}:\n    {leave}",
            f"try:\n    assert {test}\nexcept AssertionError:\n    pass",
            f"for step in range({self.number()}):\n    if {unknown}:\n        break\n    assert {test}",
            f"assert ({unknown} or {self.number()}) % 2 == 0 or {unknown}",
        ]
        return self.rng.choice(forms if self.is_decided else forms + undecided)


def really_fails(command, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", shlex.split(command)[1:])
    try:
        runpy.run_path("train.py", run_name="__main__")
    except (AssertionError, ValueError):
        return True
    return False


@pytest.mark.parametrize("is_decided", [True, False])
@pytest.mark.parametrize("kind", PROGRAMS)
def test_we_fail_just_the_runs_that_python_fails(kind, is_decided, analyser, tmp_path, monkeypatch):
    rng, (before, read, start) = random.Random(f"{kind} {is_decided}"), PROGRAMS[kind]
    leave, outcomes = "return self" if "self" in read else "return", set()
    for _ in range(4):
        body = "\n".join([*(Guards(rng, read, is_decided).statement(leave) for _ in range(3)), leave])
        body = textwrap.indent(body, " " * (8 if "self" in read else 4))
        files, commands = {"train.py": f"{before}{body}\nif __name__ == '__main__':\n    {start}\n"}, {}
        for run in range(10):
            values = {name: rng.choice([1, 2, 3, 4, 12, 48]) for name in NUMBERS}
            values |= {"packed": rng.random() < 0.5, "mode": rng.choice(["plain", "fast", "slow"])}
            values = {name: one for name, one in values.items() if kind == "mapping" or rng.random() < 0.8}
            flags = [f"--{name}" + f" {one}" * (one is not True) for name, one in values.items() if one is not False]
            commands[f"run{run}"] = f"python train.py {' '.join(flags) if kind == 'argparse' else f'run{run}.yaml'}"
            files |= {f"run{run}.sh": commands[f"run{run}"], f"run{run}.yaml": yaml.safe_dump(values)}
        for path, text in files.items():
            (tmp_path / path).write_text(text)

        failing = {name for name, command in commands.items() if really_fails(command, tmp_path, monkeypatch)}
        reported = {place.partition(".")[0] for place in Checked("config-constraint", analyser, files).places}

        assert reported == failing if is_decided else reported <= failing, files["train.py"]
        outcomes |= {name in failing for name in commands}
    assert outcomes == {True, False}
