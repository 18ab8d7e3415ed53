"""Verdicts on values, against the real loaders: what they accept is never refused, and what fits they accept."""

import argparse
import random

import pytest
import yaml
from omegaconf import OmegaConf

from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.judging import judge
from reviewer.syntax.source import Source
from reviewer.syntax.yaml import read_yaml
from tests.support.programs import program_of

VALUES = [
    *("1", "0", "-3", "12", "2.0", "2.5", "1.0e-4", "'7'", "'2.5'", "' 4 '", "'1_000'", ".inf", "true", "false"),
    *("'yes'", "'off'", "two", "fast", "FAST", "Mode.FAST", "slow", "a", "b", "''", "null", "[]", "[1, 2]", "[a]"),
    *("[1, x]", "{}", "{k: 1}"),
]
TYPES = ["int", "float", "bool", "str", "Mode", "Level", "list[int]", "list[str]", "dict[str, int]"]
PYDANTIC_TYPES = [*TYPES, "Literal['a', 'b']", "Literal[1, 12]", "Literal['a', True]", "pydantic.PositiveInt"]
HEAD = """
import dataclasses, enum, sys, yaml, pydantic
from typing import Annotated, Literal, Optional
from omegaconf import OmegaConf
class Mode(enum.Enum):
    FAST = "fast"
    SLOW = "slow"
class Level(enum.Enum):
    LOW = 1
"""


def pydantic_project(chance):
    def annotation():
        if chance.random() < 0.2:
            bound = f"{chance.choice(['gt', 'ge', 'lt', 'le'])}={chance.choice([0, 1, 2.5, 12])}"
            return f"Annotated[float, pydantic.Field({bound})]"
        return " | ".join(chance.sample(PYDANTIC_TYPES, chance.choice([1, 1, 2])) + ["None"] * chance.randint(0, 1))

    fields = "".join(f"    f{number}: {annotation()} = pydantic.Field(default_factory=list)\n" for number in range(40))
    return f"class Job(pydantic.BaseModel):\n{fields}", "Job(**yaml.safe_load(text))"


def omegaconf_project(chance):
    types = (chance.choice(["{}", "Optional[{}]"]).format(chance.choice(TYPES)) for _ in range(12))
    fields = "".join(f"    f{number}: {annotation} = '???'\n" for number, annotation in enumerate(types))
    return f"@dataclasses.dataclass\nclass Job:\n{fields}", "OmegaConf.merge(OmegaConf.structured(Job), read(text))"


def accepts(attempt, *arguments):
    try:
        attempt(*arguments)
    except Exception:
        return False
    return True


def disagreements(outcomes):
    refused = [case for case, outcome, is_accepted in outcomes if outcome == "refused"]
    assert len(refused) > 0.6 * sum(not is_accepted for _, _, is_accepted in outcomes)
    return [case for case, outcome, is_accepted in outcomes if outcome == ("refused" if is_accepted else "fits")]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("generate", [pydantic_project, omegaconf_project])
def test_values_in_a_config(generate, seed, tmp_path, analyser):
    schema, call = generate(random.Random(seed))
    code = f"{HEAD}{schema}def load(text):\n    return {call.replace('read', 'OmegaConf.load')}\n"
    (load,) = program_of({"main.py": code}, tmp_path, analyser).tree.shared(Schemas).loads("main.py")
    real = {"read": lambda text: OmegaConf.create(yaml.safe_load(text))}
    exec(f"{HEAD}{schema}def load(text):\n    return {call}\n", real)
    outcomes = []
    for name, option in load.schema.options.items():
        for value in VALUES:
            node = read_yaml(Source(f"{name}: {value}".encode())).documents[0].entries[name]
            case = (code.splitlines()[option.line - 1], value)
            outcomes.append((case, judge(node, option, load.loader).outcome, accepts(real["load"], f"{name}: {value}")))
    assert disagreements(outcomes) == []


def test_words_on_a_command_line(tmp_path, analyser):
    settings = ["type=int", "type=float", "type=str", "type=bool", "choices=['a', 'b']", "type=int, choices=[1, 12]"]
    lines = "".join(f"parser.add_argument('--f{number}', {one})\n" for number, one in enumerate(settings))
    code = f"import argparse\nparser = argparse.ArgumentParser(exit_on_error=False)\n{lines}"
    tree = program_of({"main.py": f"{code}parser.parse_args()"}, tmp_path, analyser).tree
    (load,) = tree.shared(Schemas).command_lines("main.py")
    real = {"argparse": argparse}
    exec(code, real)
    outcomes = [
        ((flag, word), judge(word, option, load.loader).outcome, accepts(real["parser"].parse_args, [f"{flag}={word}"]))
        for flag, option in load.schema.by_flag.items()
        for word in ("1", "012", "-3", "2.0", "1e-4", "1_000", "inf", "a", "A", "None", "true")
        if option.takes
    ]
    assert disagreements(outcomes) == []
