"""Whether equal functions are worth a maintainer's time."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from reviewer.core.findings import Evidence
from reviewer.core.wording import counted
from reviewer.repo.roles import is_test
from reviewer.semantics.copies.kinship import home_of, policy_of_copying
from reviewer.semantics.copies.upkeep import Copy, RepeatedEdit, Upkeep
from reviewer.semantics.ownership import is_borrowed
from reviewer.tree import Tree

_MANY_STATEMENTS = 20
_FEW_STATEMENTS = 8
_A_PASTED_FILE = 60
_SETTLED_AFTER_DAYS = 365


class Worth(Enum):
    """How much a set of copies matters."""

    SLIGHT = auto()
    SOME = auto()
    PRESSING = auto()


class Weighed(NamedTuple):
    """`sharing` are the copies that have another within reach, with which they could be merged."""

    worth: Worth
    sharing: Sequence[Copy]
    evidence: tuple[Evidence, ...] = ()


def weigh(families: Sequence[Sequence[Copy]], tree: Tree) -> Weighed:
    """Judge together all the sets of equal functions that stand in one set of files."""
    size = sum(family[0].function.size for family in families)
    paths = {copy.path for family in families for copy in family}
    by_family = [_within_reach(family, tree) for family in families]
    sharing = [copy for family in by_family for copy in family]
    if sum(not is_borrowed(copy.path, tree) for copy in families[0]) < 2:
        return Weighed(Worth.SOME if sharing and size >= _A_PASTED_FILE else Worth.SLIGHT, sharing)
    if len(paths) > 1 and (policy := policy_of_copying(min(paths), tree)):
        return Weighed(Worth.SOME, (), (policy,))
    pressing = [[copy for copy in family if not is_test(copy.path)] for family in by_family]
    if not (pressing := [family for family in pressing if len(family) > 1]):
        return Weighed(Worth.SLIGHT if size < _FEW_STATEMENTS else Worth.SOME, sharing)
    upkeep = tree.shared(Upkeep)
    # Merging old methods across files takes a new base class, and forks and sibling models go without one on purpose.
    is_large = (size if tree.change else sum(map(_saved_by_merging, pressing))) >= _MANY_STATEMENTS
    if edit := next(filter(None, map(upkeep.repeated_edit, pressing)), None):
        has_drifted = edit.days_apart > 0
        return Weighed(Worth.PRESSING if is_large or has_drifted else Worth.SOME, sharing, (Evidence(_told(edit)),))
    if (days := upkeep.days_untouched(copy for family in pressing for copy in family)) >= _SETTLED_AFTER_DAYS:
        return Weighed(Worth.SOME, sharing, (Evidence(f"no copy has been edited for {days:,} days"),))
    return Weighed(Worth.PRESSING if is_large else Worth.SOME, sharing)


def _saved_by_merging(family: Sequence[Copy]) -> int:
    """The statements of the copies that one in the same file, or an import, could replace."""
    places = [copy.path if "." in copy.function.symbol else "" for copy in family]
    return family[0].function.size * (len(places) - len(set(places)))


def _within_reach(family: Sequence[Copy], tree: Tree) -> list[Copy]:
    homes = Counter(home_of(copy.path, tree) for copy in family)
    return [copy for copy in family if homes[home_of(copy.path, tree)] > 1]


def _told(edit: RepeatedEdit) -> str:
    first, last = edit.first.commit[:8], edit.last.commit[:8]
    if first == last:
        return f"commit {first} had to make the same edit in two copies"
    return f"the edit of commit {first} reached another copy only in {last}, {counted(edit.days_apart, 'day')} later"
