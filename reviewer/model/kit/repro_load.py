"""Loading one function of a repository whose packages are not installed."""

from __future__ import annotations
import __future__

import ast
import builtins
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_ROOT = Path("/repo")
_SCRIPT = "reviewer_script.py"

_modules: dict[Path, _Module] = {}


def load(path: str, name: str, **given: Any) -> Any:
    """A function or class of a file, such as `Trainer.step`. `given` takes the place of names in that file.

    Only the statements that it needs are run, there and in the repository's other files.
    """
    value: Any = _module_at((_ROOT / path).resolve(strict=True))
    vars(value).update(given)
    vars(value)["__given__"].update(given)
    for part in name.split("."):
        value = getattr(value, part)
    return value


class StandIn:
    """Takes the place of what cannot be imported. It has every attribute, and as a decorator it changes nothing."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, inner := StandIn(f"{self.__name__}.{name}"))
        return inner

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        decorates = len(arguments) == 1 and not keywords and isinstance(arguments[0], (FunctionType, type))
        return arguments[0] if decorates else StandIn(f"{self.__name__}()")

    def __mro_entries__(self, bases: object) -> tuple[type]:
        accepts = {"__init__": lambda *_, **__: None, "__init_subclass__": lambda *_, **__: None}
        return (type(self.__name__, (), accepts),)

    def __getitem__(self, other: object) -> StandIn:
        return self

    __or__ = __ror__ = __getitem__

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __enter__(self) -> StandIn:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"<stand-in for {self.__name__}>"


class _Builtins(dict):  # type: ignore[type-arg]
    """Python's own as they are now, so that a script's patch counts, but with our `__import__`.

    It holds a copy too, since parts of the interpreter read the dictionary directly.
    """

    def __getitem__(self, name: str) -> Any:
        return _import if name == "__import__" else builtins.__dict__[name]


class _Module(ModuleType):
    """A file or package of the repository. A name is made when it is first asked for.

    Its own state has dunder names, so that none of the file's is hidden.
    """

    def __init__(self, path: Path) -> None:
        super().__init__("_".join(["repository", *path.relative_to(_ROOT).parts]).replace(".", "_"))
        file = path / "__init__.py" if path.is_dir() else path
        body = ast.parse(file.read_bytes(), str(file)).body if file.is_file() else []
        is_lazy = any(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in body)
        vars(self).update(
            __file__=str(file),
            __builtins__=_Builtins(vars(builtins), __import__=_import),
            __pending__=[(one, _bound(one)) for node in body for one in _split(node)],
            __flags__=__future__.annotations.compiler_flag * is_lazy,
            __given__={},
            __guarded__=False,
        )

    def __getattr__(self, name: str) -> Any:
        space, file = vars(self), Path(vars(self)["__file__"])
        if not name.startswith("__") or any(name in bound for _, bound in space["__pending__"]):
            _make(name, space)
        if name not in space and file.name == "__init__.py" and (inner := _find([name], [file.parent])):
            space[name] = _module_at(inner)
        if name not in space:
            raise AttributeError(f"{file} has no `{name}`")
        return space[name]


def _module_at(path: Path) -> _Module:
    path = path.parent if path.name == "__init__.py" else path
    if path not in _modules:
        _modules[path] = _Module(path)
        # Dataclasses and pickle look a class's module up by its name.
        sys.modules[_modules[path].__name__] = _modules[path]
    return _modules[path]


def _make(name: str, space: dict[str, Any]) -> None:
    """Run, in their order, the statements that bind a name and those that bind what they use."""
    pending, wanted, needed = space["__pending__"], {name}, []
    while more := [item for item in pending if item not in needed and item[1] & (wanted - set(space["__given__"]))]:
        needed += more
        wanted |= {node.id for statement, _ in more for node in ast.walk(statement) if isinstance(node, ast.Name)}
    for item in [item for item in pending if item in needed or _is_star(item[0])]:
        # An import that leads back here may have run it meanwhile.
        if item not in pending:
            continue
        position = pending.index(item)
        pending.remove(item)
        if _is_star(item[0]):
            _take_from_star(item[0], wanted, space)
            pending.insert(position, item)
        else:
            _run(item[0], item[1], name, space)


def _run(statement: ast.stmt, bound: set[str], asked_for: str, space: dict[str, Any]) -> None:
    code = compile(ast.Module([statement], []), space["__file__"], "exec", space["__flags__"], dont_inherit=True)
    # Code that is ready for a missing package gets to see that it is missing.
    for space["__guarded__"] in [True] * isinstance(statement, ast.Try) + [False]:
        try:
            exec(code, space)
            break
        except Exception as error:
            if space["__guarded__"]:
                continue
            if asked_for in bound:
                raise
            print(f"{space['__file__']}:{statement.lineno} raises {type(error).__name__}: {error}")
            space.update({name: _stand_in(name) for name in bound if name not in space})
    space.update(space["__given__"], __guarded__=False)


def _take_from_star(statement: Any, wanted: set[str], space: dict[str, Any]) -> None:
    module = _import(statement.module or "", space, None, ["*"], statement.level)
    for name in () if isinstance(module, StandIn) else sorted(wanted - set(space)):
        with suppress(AttributeError):
            space[name] = getattr(module, name)


def _import(name: str, space: Any = None, _: Any = None, names: Sequence[str] = (), level: int = 0) -> Any:
    file, parts = Path((space or {}).get("__file__", _ROOT / _SCRIPT)), name.split(".") if name else []
    roots = [file.parents[level - 1]] if level else [*_likely_roots(file, parts[0]), _ROOT, _ROOT / "src"]
    if (found := _find(parts, roots)) and (level or not _is_only_a_namesake(found, parts[0])):
        return _module_at(found if names else _find(parts[:1], roots) or found)
    try:
        return builtins.__import__(name, None, None, names or ())
    except ImportError:
        if (space or {}).get("__guarded__"):
            raise
        return _stand_in(name if names else parts[0])


def _likely_roots(file: Path, top: str) -> list[Path]:
    """The folders above a file from which it may import `top`.

    One without `__init__.py` may be a package all the same, so its `logging.py` hides no standard module, and its
    `wandb.py` does not import itself.
    """
    if top in getattr(sys, "stdlib_module_names", ()):
        return []
    above = (folder for folder in file.parents if _ROOT in (folder, *folder.parents))
    return [folder for folder in above if not (folder / "__init__.py").exists() and folder / f"{top}.py" != file]


def _is_only_a_namesake(found: Path, top: str) -> bool:
    """As in Python, an installed package wins over a bare folder."""
    is_bare = found.is_dir() and not (found / "__init__.py").exists()
    return is_bare and found.name == top and bool(getattr(find_spec(top), "origin", ""))


def _find(parts: Sequence[str], roots: Sequence[Path]) -> Path | None:
    for path in (root.joinpath(*parts) for root in roots):
        if parts and (file := Path(f"{path}.py")).is_file():
            return file
        if path.is_dir():
            return path
    return None


def _stand_in(name: str) -> StandIn:
    import_module("sitecustomize").note("stand-in", name.partition(".")[0])
    return StandIn(name)


def _split(node: ast.stmt) -> list[ast.stmt]:
    """An import for each name, so that the others are not loaded."""
    if not isinstance(node, (ast.Import, ast.ImportFrom)):
        return [node]
    fields = dict(ast.iter_fields(node))
    return [ast.copy_location(type(node)(**{**fields, "names": [alias]}), node) for alias in node.names]


def _is_star(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _bound(node: ast.AST) -> set[str]:
    """The module's names that a statement sets, or sets a part of."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return {node.name}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(node, (ast.Tuple, ast.List)):
        while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
            node = node.value
        return {node.id} if isinstance(node, ast.Name) else set()
    children = () if isinstance(node, ast.comprehension) else ast.iter_child_nodes(node)
    return {name for child in children for name in _bound(child)}
