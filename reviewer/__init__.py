"""The API for rule authors. Only these names, with the members that docs/writing-rules.md lists, are public."""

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
