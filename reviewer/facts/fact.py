"""A fact is something that follows from one file's bytes alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec

from reviewer.facts.versions import code_version
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.outline import Outline, outline_of
from reviewer.syntax.source import Source
from reviewer.syntax.yaml import read_yaml
from reviewer.syntax.yaml_nodes import YamlFile

Value = TypeVar("Value")

_SHARED_MODEL = ("reviewer.syntax.", "reviewer.semantics.", "reviewer.configs.")


@dataclass(frozen=True, eq=False)
class Fact(Generic[Value]):
    """How to extract a fact, and its type. It is computed in a worker process and cached as JSON.

    `extract` is a module-level function or a method. It gets a PythonFile, or a Source if `python` is
    false, followed by `options` when there are any; it raises UnreadableError for a file it cannot read.
    `options` is JSON-like data on which the result also depends, such as a tool's settings and version.
    With `excerpt`, a file that no other fact needs whole is parsed by that, which must lead to the same result.
    """

    extract: Callable[..., Value]
    type: Any
    python: bool = True
    options: Any = None
    excerpt: Callable[[Source], PythonFile] | None = None

    @property
    def needs_a_tree(self) -> bool:
        """Whether the whole file must be parsed."""
        return self.python and self.excerpt is None

    @cached_property
    def key(self) -> str:
        """Changes when the extracting code or its options do."""
        owner = getattr(self.extract, "__self__", None)
        origin = self.extract if owner is None else type(owner)
        options = msgspec.json.encode(self.options, order="deterministic").decode()
        return f"{origin.__module__}:{origin.__qualname__}:{code_version(origin.__module__)}:{options}"

    @property
    def is_shared(self) -> bool:
        """Whether any rule may come to depend on it, and not only the one that asks first."""
        return self.key.startswith(_SHARED_MODEL)

    @cached_property
    def decoder(self) -> "msgspec.json.Decoder[Value]":
        """Reads the cached form."""
        return msgspec.json.Decoder(self.type)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fact, (self.extract, None, self.python, self.options, self.excerpt)


OUTLINE: Fact[Outline] = Fact(outline_of, Outline)
YAML: Fact[YamlFile] = Fact(read_yaml, YamlFile, python=False)
