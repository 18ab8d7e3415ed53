"""The failures of the model and of its tools. Neither stops a review."""


class ModelError(Exception):
    """The model gave no usable answer. The message is one line for the report, and holds no secret."""


class RefusedError(Exception):
    """We will not do or believe what the model asked. The message goes back to it, so that it can do better."""
