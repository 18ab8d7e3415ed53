"""Decorators and metaclasses that may rewrite a class."""

import re

from reviewer import Tree
from reviewer.semantics.modules import Symbol

_PLAIN_CLASS_DECORATORS = (
    "dataclasses.dataclass",
    "functools.total_ordering",
    "typing.final",
    "typing_extensions.final",
)
_WITH_METACLASS = re.compile(r"\s*class +\w+(\[.*?\])?\([^:]*\bmetaclass *=(?! *(abc\.)?ABCMeta\b)")


def may_be_rewritten(owner: Symbol, tree: Tree) -> bool:
    """Whether a decorator or metaclass may give a class members or a constructor that its body does not show."""
    definition, source = owner.definition, tree.source(owner.path)
    if not definition or not source or any(name not in _PLAIN_CLASS_DECORATORS for name in definition.decorators):
        return True
    return _WITH_METACLASS.match("\n".join(source.lines[definition.line - 1 : definition.end_line])) is not None
