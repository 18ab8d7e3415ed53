"""The words that a change touches, by kind of file. Get each with `tree.shared`; all are empty in an audit."""

from reviewer import Tree
from reviewer.syntax.markdown import MARKDOWN
from reviewer.syntax.yaml_nodes import YAML_SUFFIXES

from ..recipes.mentions import SCRIPTS


def in_code(tree: Tree) -> frozenset[str]:
    """The words on edited lines of Python."""
    return tree.edited_words(".py")


def in_configs(tree: Tree) -> frozenset[str]:
    """The words on edited lines of YAML."""
    return tree.edited_words(*YAML_SUFFIXES)


def in_commands(tree: Tree) -> frozenset[str]:
    """The words on edited lines of the files that hold commands."""
    return tree.edited_words(*MARKDOWN, *SCRIPTS)
