"""Which of the tools' findings are a matter of style."""

from reviewer.tools.ruff_config import SURE_BUGS
from reviewer.tools.ruff_output import SYNTAX_ERROR


def is_style_lint(rule_id: str) -> bool:
    """Whether an id is a formatter's, or a linter's code that is no sure bug."""
    tool, _, code = rule_id.partition(":")
    return tool in ("pydocstyle", "mdformat") or (tool == "ruff" and code not in (*SURE_BUGS, SYNTAX_ERROR))
