"""The subjects that are more than a piece of code or a name, spelt as format 1 of baselines and markers spells them.

This module is frozen. Its words are a storage format: nobody is shown them, users keep their digests, and so they
share nothing with a message or a tool's output. Add to it, and never edit what it returns.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

MISSING_HEADER = "missing"
HEADER_YEAR = "year"
_LONGEST_VALUE = 200


class Misfit(NamedTuple):
    """How a call's arguments fail to bind. Missing names are in the signature's order, the others in the call's."""

    too_many: bool = False
    missing: Sequence[str] = ()
    unknown: Sequence[str] = ()
    positional_only: Sequence[str] = ()
    repeated: Sequence[str] = ()


def misfit_call(callee: str, misfit: Misfit) -> str:
    """A call that does not fit `callee`: a name within its module, which for a constructor is the class's."""
    fields = {
        "without {}": misfit.missing,
        "with the unknown {}": misfit.unknown,
        "with the positional-only {} by name": misfit.positional_only,
        "with two values for {}": misfit.repeated,
    }
    parts = ["with too many positional arguments"] if misfit.too_many else []
    parts += [field.format(_names(names)) for field, names in fields.items() if names]
    return f"{callee}:{' and '.join(parts)}"


def drifted_copy(source: str) -> str:
    """A declared copy that differs from its source."""
    return f"differs from {source}"


def missing_copy(copy: str) -> str:
    """A declared copy that does not exist."""
    return f"not copied to {copy}"


def orphaned_copy(copy: str) -> str:
    """A declared copy whose source does not exist."""
    return f"{copy} has no source"


def inlined_helper(name: str) -> str:
    """A block that repeats a function's body."""
    return f"body of {name}"


def undocumented_parameter(name: str) -> str:
    """A parameter that its function's docstring leaves out."""
    return f"left out:{name}"


def unmentioned_file(name: str) -> str:
    """A file that its recipe's README leaves out."""
    return f"mentions {name}"


def config_entry(key: str, value: object, is_verbatim: bool = False) -> str:
    """A key with its value: plain data, or the text of a value that is not understood."""
    text = str(value) if is_verbatim else json.dumps(value, ensure_ascii=False)
    return f"{key}: {text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + '...'}"


def _names(names: Sequence[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
