"""Decorators, metaclasses and assignments that may put something else in a definition's place."""

import re

from reviewer import Tree
from reviewer.semantics.modules import Modules, Symbol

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


def is_wrapped(function: Symbol, tree: Tree) -> bool:
    """Whether a decorator of ours puts a function with open parameters around it, whatever its annotations claim."""
    assert function.definition
    decorators = (tree.shared(Modules).resolve(name, function.path) for name in function.definition.decorators)
    for path, decorator in filter(None, decorators):
        if decorator and (outline := tree.outline(path)):
            inner = (one for one in outline.definitions if one.name.startswith(f"{decorator.name}."))
            if any(parameter.kind == "**" for one in inner for parameter in one.parameters):
                return True
    return False


def is_reassigned(function: Symbol, caller: str, tree: Tree) -> bool:
    """Whether its own file or the caller's gives its name another value, as in `step = partial(step, 1)`."""
    assert function.definition
    owner, _, name = function.definition.name.rpartition(".")
    assignment = re.compile(rf"\.{name} *=[^=]" if owner else rf"(^|(?<!self)\.){name} *=[^=]", re.MULTILINE)
    sources = filter(None, map(tree.source, {function.path, caller}))
    return name != "__init__" and any(assignment.search(source.text) for source in sources)
