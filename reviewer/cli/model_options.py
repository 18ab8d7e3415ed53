"""The options of the model and the sandbox, which only the person who starts a run may set."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from reviewer.model.options import ModelOptions
from reviewer.model.providers import PROVIDERS

_OPTIONS = (
    click.option(
        "--ai", is_flag=True, help="Let Claude verify suspicions and read the change, with ANTHROPIC_API_KEY."
    ),
    click.option(
        "--provider",
        type=click.Choice(list(PROVIDERS)),
        default=ModelOptions.provider,
        help="Who serves Claude for --ai.",
    ),
    click.option(
        "--token-ceiling",
        type=click.IntRange(min=1),
        default=ModelOptions.token_ceiling,
        metavar="N",
        help="The most tokens that the repository's settings may spend.",
    ),
    click.option(
        "--sandbox-python",
        type=click.Path(exists=True, path_type=Path),
        help="The Python, or its environment, that hooks and scripts get.",
    ),
)


def model_options(command: Callable[..., int]) -> Callable[..., int]:
    """Add the options to a command."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def operator_options(given: dict[str, Any]) -> ModelOptions:
    """Take these options' values out of `given`. The key and the endpoint come from the environment."""
    name = given.pop("provider")
    provider = PROVIDERS[name]
    return ModelOptions(
        ai=given.pop("ai"),
        provider=name,
        key=os.environ.get(provider.key, "").strip(),
        endpoint=os.environ.get(provider.endpoint, "").strip(),
        cloud={setting: os.environ.get(variable, "").strip() for setting, variable in provider.settings.items()},
        token_ceiling=given.pop("token_ceiling"),
        sandbox_python=given.pop("sandbox_python"),
    )
