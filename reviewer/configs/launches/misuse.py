"""Something in a command that its program does not take."""

from typing import NamedTuple

from reviewer.configs.linked.renames import Rename
from reviewer.core.findings import Evidence
from reviewer.syntax.shell.words import Word


class Misuse(NamedTuple):
    """`subject` is the flag or key as written, and `problem` a sentence without its full stop.

    `wrong` is the part to which `near` may be the right spelling. It `raises` if the program surely stops on it.
    One that `is_a_stale_flag` names a flag that argparse, or a loader of nested classes, does not have.
    """

    word: Word
    subject: str
    problem: str
    evidence: tuple[Evidence, ...]
    wrong: str = ""
    near: str | None = None
    raises: bool = False
    rename: Rename | None = None
    is_a_stale_flag: bool = False


class Outcome(NamedTuple):
    """The words that are known to be `taken`, and the `misuses`. Of any other word nothing is known."""

    taken: frozenset[Word] = frozenset()
    misuses: tuple[Misuse, ...] = ()
