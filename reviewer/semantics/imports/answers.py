"""The answer to "does this import succeed?"."""

import posixpath
from enum import Enum
from typing import NamedTuple

from reviewer.semantics.imports.layout import stem_of


class Verdict(Enum):
    """Unknown is the answer for all that is not ours."""

    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


class Missing(NamedTuple):
    """Where an import breaks off: the module `owner` lacks `name`, which is a part of the module's own name or not."""

    owner: str
    name: str
    is_module: bool

    @property
    def stem(self) -> str:
        """Where a module of that name would stand, without a suffix."""
        return posixpath.join(stem_of(self.owner), self.name)


class Answer(NamedTuple):
    """`reason` says why the verdict is unknown, or a guess. `module` is the file or folder that was reached.

    An unknown answer has `missing` where the tree lacks something that a build or another distribution may add.
    """

    verdict: Verdict
    is_certain: bool = False
    reason: str = ""
    module: str = ""
    missing: Missing | None = None


def unknown(reason: str, missing: Missing | None = None) -> Answer:
    """An answer that keeps its reason."""
    return Answer(Verdict.UNKNOWN, reason=reason, missing=missing)
