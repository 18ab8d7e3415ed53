"""A small project with a schema, two programs, configs and a script."""

TRAIN = """\
import argparse
from dataclasses import dataclass, field

import dacite
import yaml


@dataclass
class Optimizer:
    lr: float = 0.1
    beta: float = 0.9


@dataclass
class Training:
    steps: int = 10
    seed: int = 0
    optimizer: Optimizer = field(default_factory=Optimizer)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--config")
    with open(parser.parse_args().config) as file:
        print(dacite.from_dict(Training, yaml.safe_load(file)))


if __name__ == "__main__":
    main()
"""
SCORE = """\
import argparse

parser = argparse.ArgumentParser()
parser.add_argument("-b", "--batch-size", type=int, default=8)
parser.add_argument("--split", default="test")

if __name__ == "__main__":
    print(parser.parse_args())
"""
PROJECT = {
    "train.py": TRAIN,
    "score.py": SCORE,
    "conf/a.yaml": "steps: 5\n",
    "conf/b.yaml": "steps: 5\noptimizer:\n  lr: 0.5\n",
    "conf/c.yaml": "seed: 1\noptimizer:\n  beta: 0.5\n",
    "train.sh": "".join(f"python train.py --config conf/{name}.yaml\n" for name in "abc"),
    "score.sh": "python score.py --split dev\npython score.py -b 2\n",
}
