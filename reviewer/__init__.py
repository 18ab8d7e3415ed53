"""The API for rule authors. Only these names, with the members that docs/writing-rules.md lists, are public."""

# Python runs this file before `main` can take the reviewed tree off the import path or handle Ctrl-C,
# so it imports nothing, not even `typing`, until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from reviewer.core.findings import Edit, Evidence, Finding, Fix, Location, Severity
    from reviewer.facts.fact import Fact
    from reviewer.repo.roles import is_test
    from reviewer.rule import ChangeRule, PythonRule, RepositoryRule
    from reviewer.syntax.python.file import PythonFile
    from reviewer.syntax.python.nodes import dotted_name, keyword_argument, statements, string_value
    from reviewer.tree import Change, Tree

__all__ = [
    "Change",
    "ChangeRule",
    "Edit",
    "Evidence",
    "Fact",
    "Finding",
    "Fix",
    "Location",
    "PythonFile",
    "PythonRule",
    "RepositoryRule",
    "Severity",
    "Tree",
    "dotted_name",
    "is_test",
    "keyword_argument",
    "statements",
    "string_value",
]

_HOMES = ("core.findings", "facts.fact", "repo.roles", "syntax.python.file", "syntax.python.nodes", "tree", "rule")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
