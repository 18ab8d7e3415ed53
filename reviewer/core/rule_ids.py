"""Rule ids, and the patterns by which users name them."""

from fnmatch import fnmatchcase


def family(rule_id: str) -> str:
    """The rule behind an id: `ruff` for `ruff:F821`."""
    return rule_id.partition(":")[0]


def names(pattern: str, rule_id: str) -> bool:
    """Whether what a user wrote, such as `ruff`, `ruff:F821` or `config-*`, names a finding's id."""
    return fnmatchcase(rule_id, pattern) or fnmatchcase(family(rule_id), pattern)
