"""The failures of the model and of its tools. Neither stops a review."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.facts.extraction import crash_reason


class ModelError(Exception):
    """The model gave no usable answer. The message is one line for the report, and holds no secret."""


class RefusedError(Exception):
    """We will not do or believe what was asked. If the model asked, it gets the message, and can do better."""


@contextmanager
def crashes_as_model_errors() -> Iterator[None]:
    """A bug of ours in this layer must not cost the rules' findings either."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ModelError) or os.environ.get("REVIEWER_DEBUG"):
            raise
        raise ModelError(crash_reason(error)) from None
