"""Folders that a job's ranks test for and then create, with nothing to catch the error."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import Condition, conditions, parts_of
from reviewer.semantics.flow.circumstances import Test, tests_around
from reviewer.semantics.flow.names import last_name, spelling, values_of
from reviewer.semantics.libraries import folders
from reviewer.semantics.libraries.ranks import FRAMEWORKS, RANK_NAMES, SIZE_NAMES
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import keyword_argument

_ONLY_IN_A_JOB = (SIZE_NAMES | RANK_NAMES.keys()) - {"rank"}


class Creation(Struct, frozen=True):
    """`call`, `folder` and `test` are places among the file's nodes. `named_after` is what its path is made of."""

    call: int
    folder: int
    test: int
    symbol: str
    under: list[Test]
    named_after: list[Term]


def creations_in(file: PythonFile) -> list[Creation]:
    """Extract those of a file that uses a distributed framework."""
    if file.is_notebook or not file.mentions(*folders.MAKE_A_FOLDER):
        return []
    found = [one for call in file.find(cst.Call) for one in _creation(call, file)]
    return found if found and _runs_on_every_rank(file) else []


def _creation(call: cst.Call, file: PythonFile) -> Iterator[Creation]:
    folder = _path_given_to(call, folders.MAKE_A_FOLDER, file)
    if folder is None or _is_tolerant(call, file):
        return
    for part in (part for condition in conditions(call, file) for part in parts_of(condition, file)):
        tested = None if part.holds else _path_given_to(part.test, folders.TEST_FOR_A_PATH, file)
        if tested and spelling(tested, file) == spelling(folder, file) and not _wants_the_error(part, file):
            values = (folder, *values_of(folder, file))
            nodes = (node for value in values for node in file.find((cst.Name, cst.Attribute, cst.Call), value))
            pieces = list(dict.fromkeys(term_of(node, file) for node in nodes))
            places = (file.order(call), file.order(folder), file.order(part.test))
            yield Creation(*places, file.symbol(call), tests_around(call, file), pieces)
            return


def _path_given_to(call: cst.CSTNode, functions: frozenset[str], file: PythonFile) -> cst.BaseExpression | None:
    """The path in `os.makedirs(path)`, `path.mkdir()` or `Path(path).exists()`."""
    if not isinstance(call, cst.Call) or term_of(call.func, file).name not in functions:
        return None
    path: cst.BaseExpression | None = None
    if (file.name_of(call.func) or "").startswith("os."):
        path = call.args[0].value if call.args else None
    elif isinstance(call.func, cst.Attribute) and all(one.keyword for one in call.args):
        path = call.func.value
    if isinstance(path, cst.Call) and len(path.args) == 1 and term_of(path.func, file).name in folders.SAME_PATH:
        return path.args[0].value
    return path


def _wants_the_error(condition: Condition, file: PythonFile) -> bool:
    return isinstance(condition.owner, cst.If) and bool(file.find(cst.Raise, condition.owner.body))


def _is_tolerant(call: cst.Call, file: PythonFile) -> bool:
    """Whether the call may accept the folder, or stands under a handler or what may be a lock."""
    tolerance = keyword_argument(call, "exist_ok")
    if (tolerance and last_name(tolerance.value) != "False") or any(one.star for one in call.args):
        return True
    around = list(file.ancestors(call))
    managers = (one.item for outer in around if isinstance(outer, cst.With) for one in outer.items)
    handlers = (one for outer in around if isinstance(outer, cst.Try) for one in outer.handlers)
    return any(
        not (file.name_of(getattr(one, "func", one)) or "").startswith(folders.NEVER_LOCK) for one in managers
    ) or any(
        one.type is None
        or any(name.value in folders.CATCH_AN_EXISTING_FOLDER for name in file.find(cst.Name, one.type))
        for one in handlers
    )


def _runs_on_every_rank(file: PythonFile) -> bool:
    imported = [binding.imported for binding in file.scopes.all_bindings()]
    used = [file.name_of(node) for node in file.find(cst.Attribute)]
    starts = tuple(f"{framework}." for framework in FRAMEWORKS)
    return any(f"{name}.".startswith(starts) for name in (*imported, *used)) or any(
        name.value in _ONLY_IN_A_JOB for name in file.find(cst.Name)
    )


CREATIONS: Fact[list[Creation]] = Fact(creations_in, list[Creation])
