"""We refuse no command line that the real parser accepts, and most of those that it refuses."""

import runpy
import shlex
import sys
from random import Random

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException

from reviewer.configs.launches.misuses import Misuses
from reviewer.semantics.commands.catalogue import Commands
from tests.support.programs import program_of

NAMES = ["steps", "step_size", "warmup_steps", "seed", "precision", "lr", "resume", "shuffle", "log_every"]
TYPES = {"int": "1", "float": "0.5", "str": "'a'", "bool": "False", "Literal['fast', 'slow']": "'fast'"}
VALUES = ["1", "-2", "0.5", "1e3", "fast", "fsat", "true", "a b", "null"]
FITTING = {"int": "1", "float": "0.5", "str": "a b", "bool": "true", "Literal['fast', 'slow']": "slow"}
DECLARATIONS = [
    "",
    "type=int",
    "type=float",
    "choices=['fast', 'slow']",
    "action='store_true'",
    "action=argparse.BooleanOptionalAction",
    "nargs='+', type=int",
    "nargs='?'",
    "required=True",
]


def spoilt(name, chance):
    at = chance.randrange(len(name))
    return chance.choices([name, name[:at] + name[at + 1 :], name[: at + 1], "unheard_of"], [12, 1, 1, 1])[0]


def argparse_case(chance):
    flags = [name.replace("_", chance.choice("_-")) for name in chance.sample(NAMES, 6)]
    program = f"import argparse\nparser = argparse.ArgumentParser(allow_abbrev={chance.random() < 0.7})\n"
    program += "".join(f"parser.add_argument('--{flag}', {chance.choice(DECLARATIONS)})\n" for flag in flags)

    def words():
        flag, value = f"--{spoilt(chance.choice(flags), chance)}", chance.choice(VALUES)
        return chance.choices([[flag, value], [f"{flag}={value}"], [flag]], [3, 2, 1])[0]

    return f"{program}parser.parse_args()\n", words


def nested_case(chance, library, call):
    inner, outer = ({name: chance.choice(list(TYPES)) for name in chance.sample(NAMES, 4)} for _ in range(2))
    program = f"import {library}\nfrom dataclasses import dataclass, field\nfrom typing import Literal\n"
    for name, fields in (("Inner", inner), ("Outer", outer)):
        program += f"@dataclass\nclass {name}:\n"
        program += "".join(f"    {field}: {kind} = {TYPES[kind]}\n" for field, kind in fields.items())
    program += f"    optim: Inner = field(default_factory=Inner)\n{call}\n"

    def words():
        section, fields = chance.choice([("", outer), ("optim.", inner)])
        name, kind = chance.choice(list(fields.items()))
        flag = f"--{section}{chance.choices(['', 'no_'], [9, 1])[0]}{spoilt(name, chance)}"
        flag = flag.replace("_", "-") if library == "tyro" and chance.random() < 0.5 else flag
        value = chance.choice([FITTING[kind], chance.choice(VALUES)])
        return [flag] if kind == "bool" and library == "tyro" else chance.choice([[flag, value], [f"{flag}={value}"]])

    return program, words


CASES = {
    "argparse": argparse_case,
    "tyro": lambda chance: nested_case(chance, "tyro", "tyro.cli(Outer)"),
    "jsonargparse": lambda chance: nested_case(chance, "jsonargparse", "jsonargparse.auto_cli(Outer)"),
}


def compare(files, lines, accepts, folder, analyser):
    script = "".join(f"python train.py {shlex.join(line)}\n" for line in lines)
    tree = program_of({**files, "run.sh": script}, folder, analyser).tree
    ours = [tree.shared(Misuses).resolved(one).misuses for one in tree.shared(Commands).in_files(["run.sh"])]
    refused = {tuple(line) for line in lines if not accepts(line)}
    found = {tuple(line): misuses for line, misuses in zip(lines, ours, strict=True) if misuses}
    assert {line: misuses[0].problem for line, misuses in found.items() if line not in refused} == {}
    assert len(found) >= 0.5 * len(refused) > 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("library", CASES)
def test_parsers(library, seed, tmp_path, analyser, monkeypatch):
    chance = Random(seed)
    program, words = CASES[library](chance)

    def accepts(line):
        monkeypatch.setattr(sys, "argv", ["train.py", *line])
        try:
            runpy.run_path(str(tmp_path / "train.py"))
        except SystemExit:
            return False
        return True

    lines = [[word for _ in range(chance.randint(1, 2)) for word in words()] for _ in range(60)]
    compare({"train.py": program}, lines, accepts, tmp_path, analyser)


@pytest.mark.parametrize("number", range(3))
def test_hydra(number, tmp_path, analyser):
    chance = Random(number)
    small, large, trainer = (chance.sample(NAMES, 3) for _ in range(3))

    def section(names):
        return "{" + ", ".join(f"{name}: {chance.choice(['1', 'a', 'null', '{}', '[1]'])}" for name in names) + "}"

    files = {
        "train.py": "import hydra\n@hydra.main(config_path='conf', config_name='train')\ndef main(cfg): ...",
        "conf/train.yaml": f"defaults: [{{model: small}}, _self_]\ntrainer: {section(trainer)}",
        "conf/model/small.yaml": section(small),
        "conf/model/large.yaml": section(large),
        "conf/extra/on.yaml": "seed: 1",
    }
    keys = [*(f"model.{name}" for name in (*small, *large)), *(f"trainer.{name}" for name in trainer), "extra.seed"]
    choices = ["model=large", "model=huge", "+extra=on", "extra=on", "+trainer={seed:1}", "~model"]

    def word():
        key = chance.choice(keys) + chance.choices(["", "s", ".a"], [8, 1, 1])[0]
        prefix = chance.choices(["", "+", "++", "~"], [6, 2, 1, 1])[0]
        return chance.choice(choices) if chance.random() < 0.25 else prefix + key + "=2" * (prefix != "~")

    def accepts(line):
        with initialize_config_dir(str(tmp_path / "conf"), version_base=None):
            try:
                compose("train", line)
            except (HydraException, ValueError):
                return False
        return True

    compare(files, [[word() for _ in range(chance.randint(1, 3))] for _ in range(30)], accepts, tmp_path, analyser)


STORED = {
    "alone": ("config_name='job'", "job", {}),
    "under a file": (
        "config_path='conf', config_name='train'",
        "train",
        {"conf/train.yaml": "defaults: [job, _self_]"},
    ),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("way", STORED)
def test_hydra_s_config_store(way, seed, tmp_path, analyser, monkeypatch):
    chance, (arguments, primary, configs) = Random(seed), STORED[way]
    kinds = {kind: default for kind, default in TYPES.items() if "Literal" not in kind} | {"Mode": "Mode.fast"}
    inner, outer, extra = ({name: chance.choice(list(kinds)) for name in chance.sample(NAMES, 4)} for _ in range(3))
    program = (
        "import enum, hydra\nfrom dataclasses import dataclass, field\n"
        "from hydra.core.config_store import ConfigStore\nclass Mode(enum.Enum):\n    fast = 1\n    slow = 2\n"
    )
    extra = {name: kind for name, kind in extra.items() if name not in inner} | {"beta": "float"}
    for name, fields in (("Inner", inner), ("Adam(Inner)", extra), ("Job", outer)):
        program += f"@dataclass\nclass {name}:\n"
        program += "".join(f"    {field}: {kind} = {kinds[kind]}\n" for field, kind in fields.items())
    program += (
        "    optim: Inner = field(default_factory=Inner)\n    free: dict = field(default_factory=lambda: {'a': 1})\n"
        "store = ConfigStore.instance()\nstore.store(name='job', node=Job)\n"
        "store.store(group='optim', name='adam', node=Adam)\n"
        f"@hydra.main(version_base=None, {arguments})\ndef main(cfg): ...\n"
    )
    monkeypatch.setattr(ConfigStore.instance(), "repo", dict(ConfigStore.instance().repo))
    exec(program, {"__name__": __name__})
    keys = [*outer, *(f"optim.{name}" for name in (*inner, "beta")), "free.a"]

    def word():
        key, prefix = spoilt(chance.choice(keys), chance).strip("."), chance.choices(["", "+", "++"], [10, 1, 1])[0]
        return "+optim=adam" if chance.random() < 0.1 else f"{prefix}{key}={chance.choice([*VALUES[:-2], 'null'])}"

    def accepts(line):
        with initialize_config_dir(str(tmp_path / "conf"), version_base=None):
            try:
                compose(primary, line)
            except HydraException:
                return False
        return True

    (tmp_path / "conf").mkdir()
    lines = [[word() for _ in range(chance.randint(1, 2))] for _ in range(25)]
    compare({"train.py": program, **configs}, lines, accepts, tmp_path, analyser)
