"""Expressions that give a process's rank, and tests that only some ranks pass."""

import re
from typing import Literal, NamedTuple

import libcst as cst

from reviewer import PythonFile, dotted_name, string_value
from reviewer.semantics.flow.branches import Condition, conditions
from reviewer.semantics.flow.names import last_name, spelling, values_of

Scope = Literal["global", "local", "group", "unknown"]
"""What a rank counts within: the job, one node, a process group, or something that its name does not tell."""

_RANK_WORDS = "rank RANK Rank is_main main_proc master is_global_zero process_index PROCID is_world is_chief"

_GLOBAL_VARIABLES = ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "WORLD_RANK", "GLOBAL_RANK")
_GLOBAL = re.compile(r"(get_)?(global_rank|world_rank|process_index|global_ordinal)(_safe)?|get_rank(_safe)?")
_LOCAL = re.compile(r"local_(rank|process_index)|node_rank|localid")
_GROUP = re.compile(r"(^|_)([dtpce]p|parallel|group|shard|replica|stage)_rank")
_MAIN_FLAG = re.compile(
    r"(is_)?(local_|global_|world_)?(main|master|primary)_(process|rank|proc|node|worker)|master_process"
    r"|is_(local_|global_)?(main|master|chief)|is_global_zero|is_(world|local)_process_zero"
    r"|(is_)?(local_|global_)?rank_?(0|zero)|is_(first|last)_rank"
)
_MAIN_ONLY = re.compile(r"(rank_?(zero|0)|master|main_process)_only|on_(local_)?main_process|only_(on_)?rank_?(zero|0)")
_NOT_DISTRIBUTED = re.compile(r"initialized|is_available|distributed|world_?size|num_processes|use_ddp|\bddp\b", re.I)
_DEEPEST = 4


class Rank(NamedTuple):
    """A rank, and the expression that shows what kind it is."""

    scope: Scope
    origin: cst.CSTNode


class RankGuard(NamedTuple):
    """A test that lets only some ranks through. `side` is equal for tests that let the same ones through.

    It is not `sure` when another condition can let the rest in, or when the ranks may make up a whole group.
    """

    node: cst.CSTNode
    side: str
    scope: Scope
    sure: bool = True


def rank_of(node: cst.CSTNode, file: PythonFile, depth: int = 0) -> Rank | None:
    """The kind of rank that an expression gives: by where its value comes from, or else by its name."""
    match node:
        case cst.Call(func=cst.Name(value="int" | "str"), args=[only]):
            return rank_of(only.value, file, depth)
        case cst.IfExp():
            return rank_of(node.body, file, depth) or rank_of(node.orelse, file, depth)
        case cst.Call() | cst.Subscript() if "env" in (code := spelling(node, file)):
            strings = file.find(cst.SimpleString, node)
            variable = (string_value(strings[0]) or "") if strings and re.match(r"[\w.]*env", code) else ""
            return Rank("global", node) if variable in _GLOBAL_VARIABLES else _by_name(variable, node)
        case cst.Call():
            return _returned(node, file)
    values = [one for one in values_of(node, file) if not isinstance(one, cst.Integer | cst.UnaryOperation)]
    ranks = [rank_of(value, file, depth + 1) for value in values] if depth < _DEEPEST else []
    if ranks and all(rank and ranks[0] and rank.scope == ranks[0].scope != "unknown" for rank in ranks):
        return ranks[0]
    named = _by_name(last_name(node), node)
    return named._replace(scope="unknown") if named and named.scope == "global" and values else named


def _returned(call: cst.Call, file: PythonFile) -> Rank | None:
    name = file.name_of(call.func) or ""
    if name.startswith("horovod.") and name.endswith(".rank"):
        return Rank("global", call)
    rank = _by_name(last_name(call.func), call)
    of_group = re.search(r"group|mesh|local|node", spelling(call.func, file).lower()) or any(
        not re.search(r"None|WORLD", spelling(arg.value, file)) for arg in call.args
    )
    return Rank("group", call) if rank and rank.scope != "local" and of_group else rank


def _by_name(name: str, node: cst.CSTNode) -> Rank | None:
    name = name.strip("_").lower()
    if _GLOBAL.fullmatch(name):
        return Rank("global", node)
    if _LOCAL.search(name):
        return Rank("local", node)
    if _GROUP.search(name):
        return Rank("group", node)
    return Rank("unknown", node) if name in ("rank", "my_rank", "current_rank") else None


def rank_guards(node: cst.CSTNode, file: PythonFile) -> list[RankGuard]:
    """The tests and decorators that keep some ranks from reaching a node, nearest first."""
    found = [
        guard
        for condition in conditions(node, file)
        if not _raises_otherwise(condition, file)
        for guard in guards_in(condition, file)
    ]
    function = file.enclosing(node, cst.FunctionDef)
    decorators = [one.decorator for one in function.decorators] if function else []
    return found + [RankGuard(one, "main", "global") for one in decorators if _MAIN_ONLY.search(spelling(one, file))]


def _raises_otherwise(condition: Condition, file: PythonFile) -> bool:
    """A guard clause that raises ends the job: it leaves no rank waiting."""
    return condition.early and not file.find((cst.Return, cst.Continue, cst.Break), condition.owner)


def guards_in(condition: Condition, file: PythonFile, depth: int = 0) -> list[RankGuard]:
    """The rank tests that a condition implies."""
    found = []
    for part in condition.parts():
        if isinstance(part.test, cst.BooleanOperation):
            found += _one_of(part, file, depth)
        elif guard := _compared(part, file):
            found.append(guard)
        elif _MAIN_FLAG.fullmatch(name := last_name(getattr(part.test, "func", part.test)).strip("_").lower()):
            found.append(
                RankGuard(part.test, "main" if part.holds else "rest", "local" if "local" in name else "global")
            )
        elif depth < _DEEPEST and isinstance(part.test, cst.Name | cst.Attribute):
            values = [one for one in values_of(part.test, file) if dotted_name(one) not in ("True", "False")]
            inner = guards_in(part._replace(test=values[0]), file, depth + 1) if len(values) == 1 else []
            found += [guard._replace(node=part.test) for guard in inner]
    return found


def _one_of(either: Condition, file: PythonFile, depth: int) -> list[RankGuard]:
    """`rank == 0 or other` is a rank test for as long as `other` is false."""
    assert isinstance(either.test, cst.BooleanOperation)
    sides = (either.test.left, either.test.right)
    left, right = (guards_in(either._replace(test=side), file, depth) for side in sides)
    if left and right:
        return []
    other = sides[1] if left else sides[0]
    return [guard._replace(sure=guard.sure and asks_if_distributed(other, file)) for guard in left or right]


def asks_if_distributed(test: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a test only tells a job of several processes from a job of one."""
    if isinstance(test, cst.BooleanOperation):
        return asks_if_distributed(test.left, file) and asks_if_distributed(test.right, file)
    return bool(_NOT_DISTRIBUTED.search(spelling(test, file)))


def _compared(condition: Condition, file: PythonFile) -> RankGuard | None:
    test = condition.test
    if not isinstance(test, cst.Comparison):
        rank = rank_of(test, file)
        return rank and RankGuard(test, "rest" if condition.holds else "main", rank.scope)
    left, right, operator = test.left, test.comparisons[0].comparator, spelling(test.comparisons[0].operator, file)
    rank, other = rank_of(left, file), spelling(right, file)
    if rank is None and operator in ("==", "!="):
        rank, other = rank_of(right, file), spelling(left, file)
    # A rank of -1 or None means that the job is not distributed.
    if (
        rank is None
        or other in ("-1", "None")
        or f"{operator}{other}" in (">=0", "<0")
        or ("size" in other and "-" not in other)
    ):
        return None
    chosen = (operator in ("==", "in", "<", "<=")) == condition.holds
    if re.fullmatch(r'[\[({]?(-1,)?"?0"?(,-1)?[\])}]?', other):
        return RankGuard(test, "main" if chosen else "rest", rank.scope)
    return RankGuard(test, f"{'' if chosen else 'not '}{other}", rank.scope, sure=operator in ("==", "!="))


def mentions_ranks(file: PythonFile) -> bool:
    """A cheap test that holds for any file in which a rank can be found. Ask it with `file.shared`."""
    return file.mentions(*_RANK_WORDS.split())
