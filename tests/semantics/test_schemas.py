"""What declares a program's options, and which loader fits settings to it."""

import pytest

from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Bound
from reviewer.semantics.tracing.formulas import Constant
from tests.support.programs import program_of

JOB = """
from dataclasses import dataclass, field

@dataclass
class Optim:
    lr: float = 0.1

@dataclass
class Job:
    name: str
    optim: Optim = field(default_factory=Optim)

def train(steps: int, name: str = "a"): ...
"""
RAW = "yaml.safe_load(open(sys.argv[1]))"


@pytest.fixture
def loads(tmp_path, analyser):
    def of(main, **others):
        files = {"main.py": main, "job.py": JOB} | {f"{name}.py": text for name, text in others.items()}
        return program_of(files, tmp_path, analyser).tree.shared(Schemas).loads("main.py")

    return of


@pytest.mark.parametrize(
    ("code", "schema", "loader", "source"),
    [
        (f"Job(**{RAW})", "Job", "a call", "document"),
        (f"train(**{RAW})", "train", "a call", "document"),
        (
            f"import dacite\ndacite.from_dict(Job, data={RAW})",
            "Job",
            "dacite, cattrs or msgspec",
            "document",
        ),
        (
            "from omegaconf import OmegaConf as O\nO.merge(O.structured(Job), O.load(sys.argv[1]), O.from_cli())",
            *("Job", "OmegaConf", "document"),
        ),
        (
            "from transformers import HfArgumentParser\nHfArgumentParser((Job, Optim)).parse_args_into_dataclasses()",
            *("Job + Optim", "HfArgumentParser", "arguments"),
        ),
        ("import jsonargparse\njsonargparse.CLI(train)", "train", "jsonargparse", "arguments"),
        ("import tyro\ntyro.cli(Job)", "Job", "tyro", "arguments"),
        ("import fire\nfire.Fire(train)", "train", "fire", "arguments"),
        ("import draccus\n@draccus.wrap()\ndef main(cfg: Job): ...\nmain()", "Job", "draccus", "arguments"),
        ("from wrapper import load\nload(Job, sys.argv[1])", "Job", "a call", "document"),
    ],
)
def test_loaders(loads, code, schema, loader, source):
    wrapper = "import yaml\ndef load(kind, path):\n    return kind(**yaml.safe_load(open(path)))"
    (load,) = loads(f"import sys, yaml\nfrom job import Job, Optim, train\n{code}", wrapper=wrapper)
    assert (load.schema.name, load.loader.name, load.source.kind) == (schema, loader, source)


def test_a_pydantic_model_has_aliases_choices_bounds_and_defaults(loads):
    (load,) = loads(
        f"""
        import enum, sys, yaml
        from typing import Annotated, Literal
        from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

        class Mode(enum.Enum):
            FAST = "fast"

        class Job(BaseModel):
            model_config = ConfigDict(extra="forbid")
            size: Annotated[int, Field(gt=0)] | None = Field(8, validation_alias=AliasChoices("n", "count"))
            kind: Literal["a", "b"]
            mode: Mode = Mode.FAST
            dtype: int = 1

            @field_validator("dtype", mode="before")
            def parse(cls, value): ...

        Job.model_validate({RAW})
        """
    )
    size, kind, mode, dtype = load.schema.options.values()
    assert (set(size.keys), size.shapes[0].bounds, size.default) == (
        {"size", "n", "count"},
        (Bound(">", 0),),
        Constant(8),
    )
    assert (kind.required, kind.shapes[0].choices, kind.line) == (True, ("a", "b"), 12)
    assert (mode.shapes[0].choices, mode.shapes[0].names) == (("fast",), ("FAST",))
    assert (dtype.converted, size.converted) == (True, False)
    assert (load.schema.opening, load.schema.unknown_keys, load.loader.name) == (None, "refused", "pydantic")


def test_a_parser_that_is_built_across_functions(loads):
    shared = """
        import argparse
        def add_data(parser):
            group = parser.add_argument_group("data")
            group.add_argument("-d", "--data-path", required=True)
        def base():
            parser = argparse.ArgumentParser(add_help=False)
            parser.add_argument("--cache", action=argparse.BooleanOptionalAction)
            return parser
    """
    (load,) = loads(
        """
        import argparse
        from shared import add_data, base
        def main():
            parser = argparse.ArgumentParser(parents=[base()])
            add_data(parser)
            parser.set_defaults(mode="a")
            fit = parser.add_subparsers(dest="command").add_parser("fit", aliases=["f"])
            fit.add_argument("--lr", dest="rate", type=float, nargs="+")
            fit.add_argument("kind", choices=["a", "b"])
            return parser.parse_known_args()
        """,
        shared=shared,
    )
    schema = load.schema
    assert set(schema.by_flag) == {"-h", "--help", "-d", "--data-path", "--cache", "--no-cache"}
    assert schema.by_flag["-d"][:3] == ("data_path", "shared.py", 5)
    assert (schema.members, schema.opening, load.leaves_unknown) == ({"mode", "command"}, None, True)
    fit = schema.commands["f"]
    assert (fit.by_flag["--lr"].name, fit.by_flag["--lr"].takes) == ("rate", "+")
    assert (fit.options["kind"].required, fit.options["kind"].shapes[0].choices) == (True, ("a", "b"))


@pytest.mark.parametrize(
    "line", ["deepspeed.add_config_arguments(parser)", "parser.add_argument(flag())", "parser.add_argument(*FLAGS)"]
)
def test_a_parser_with_unseen_options_is_open(loads, line):
    (load,) = loads(f"import argparse, deepspeed\nparser = argparse.ArgumentParser()\n{line}\nparser.parse_args()")
    assert "main.py:3" in load.schema.opening.because


def test_click_and_typer(loads):
    first, second = loads(
        """
        import click, typer
        @click.command()
        @click.option("--kind", "-k", type=click.Choice(["a", "b"]))
        @click.option("--fast/--slow")
        @click.argument("source")
        def convert(kind, fast, source): ...

        def fit(data: str, max_steps: int = 1, dry_run: bool = False): ...
        convert()
        typer.run(fit)
        """
    )
    assert set(first.schema.by_flag) == {"--help", "--kind", "-k", "--fast", "--slow"}
    assert (first.schema.options["kind"].shapes[0].choices, first.schema.options["source"].required) == (
        ("a", "b"),
        True,
    )
    assert set(second.schema.by_flag) == {"--help", "--max-steps", "--dry-run", "--no-dry-run"}
    assert second.schema.options["data"].positional
