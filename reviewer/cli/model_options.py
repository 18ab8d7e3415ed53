"""The options of the model and the sandbox, which only the person who starts a run may set."""

from collections.abc import Callable
from typing import Any

from reviewer.review import Stage


def model_options(command: Callable[..., int]) -> Callable[..., int]:
    """Add the options to a command."""
    return command


def model_stages(given: dict[str, Any]) -> list[Stage]:
    """Take these options' values out of `given`, and return the stages that they ask for."""
    return []
