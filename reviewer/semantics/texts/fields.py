"""The fields that a plain string would have as an f-string."""

import ast
import re
import warnings
from typing import NamedTuple

import libcst as cst

_FORMAT = re.compile(r"(.?[<>=^])?[-+ ]?z?#?\d*[,_]?(\.\d*)?[bcdeEfFgGnosxX%]?|%[a-zA-Z].*")
_TEX_COMMAND = re.compile(r"\\[a-zA-Z]+$")
_INNER_F_STRING = re.compile(r"\bf[\"'][^\"']*$")
# Braces around these are a set, a dict or prose.
_NO_VALUE = (ast.Tuple, ast.Constant, ast.Set, ast.Dict, ast.Starred, ast.GeneratorExp)


class Field(NamedTuple):
    """`variables` are those that it reads. It `is_bare` if it is only a variable, with or without a format."""

    code: str
    variables: tuple[str, ...]
    is_bare: bool


def with_f_prefix(string: cst.SimpleString) -> str:
    """A string's code as an f-string's."""
    return f"f{string.value.lstrip('uU')}"


def fields_of(string: cst.SimpleString) -> list[Field]:
    """None at all if any of its braces belong to another language, such as JSON, TeX, a shell's or Python."""
    parts = _parts(string) if "{" in string.value and "b" not in string.prefix else []
    found, before = [], ""
    for part in parts:
        if not isinstance(part, ast.FormattedValue):
            before = str(getattr(part, "value", ""))
            continue
        is_bare = isinstance(part.value, ast.Name) and f"{{{part.value.id}=" not in string.value.replace(" =", "=")
        is_shell = before.endswith("$") and is_bare and not part.format_spec
        is_code = _TEX_COMMAND.search(before[-80:]) or _INNER_F_STRING.search(before[-80:])
        if is_shell or is_code or not _is_a_field(part):
            return []
        found.append(Field(f"{{{ast.unparse(part.value)}}}", _variables(part), is_bare))
        before = ""
    return found


def _parts(string: cst.SimpleString) -> list[ast.expr]:
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.parse(with_f_prefix(string), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return parsed.values if isinstance(parsed, ast.JoinedStr) else []


def _is_a_field(field: ast.FormattedValue) -> bool:
    """Whether braces hold a value or a padded heading, and what follows a colon, if anything does, is a format."""
    parts = field.format_spec.values if isinstance(field.format_spec, ast.JoinedStr) else []
    spec = "".join(str(one.value) for one in parts if isinstance(one, ast.Constant))
    is_value = not isinstance(field.value, _NO_VALUE) or spec.startswith(("<", ">", "^"))
    return is_value and _FORMAT.fullmatch(spec) is not None


def _variables(field: ast.FormattedValue) -> tuple[str, ...]:
    nodes = list(ast.walk(field))
    own = {one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
    own |= {one.arg for one in nodes if isinstance(one, ast.arg)}
    return tuple(dict.fromkeys(one.id for one in nodes if isinstance(one, ast.Name) and one.id not in own))
