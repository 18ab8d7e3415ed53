"""IPython's own syntax, turned line for line into Python that runs the same code and binds the same names."""

import ast
import re
import warnings

Cell = list[tuple[str, int]]
"""Each line's code, with its line in the notebook's file."""

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun", "debug")
_MAGIC = re.compile(r"(?P<indent>\s*)(?:(?P<target>[\w.]+(?:\s*,\s*[\w.]+)*)\s*=\s*)?(?:!(?!=)|%+[A-Za-z]|\?)")
_HELP_OR_BARE_MAGIC = re.compile(r"(?P<indent>\s*)(?:[\w.]+\?\??\s*$|(?:pip|conda|cd|ls|cat|mkdir) +[-\w./~])")
_STRING_OR_COMMENT = re.compile(
    r"'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'(?:\\.|[^'\n])*'|\"(?:\\.|[^\"\n])*\"|#[^\n]*", re.S
)
# What follows these, and their options, is a statement whose names the cell goes on to use.
_RUNS_A_STATEMENT = re.compile(r"\s*(?:%time|%%timeit|%%?prun)(?:\s+(?:-[nrplsTDv]\s*\S+|--?[a-z-]+))*\s+(\S.*)")
_STORES_A_RESULT = re.compile(
    r"\s*%%capture(?:\s+--\S+)*\s+(\w+)|\s*%%sql\s+(\w+)\s*<<|\s*%store\s+-r\s+(\w[\w ]*)|\s*%%?timeit\b.*?\s-v\s*(\w+)"
)
_STORES_A_STREAM = re.compile(r"\s--(?:out|err|proc)[ =](\w+)")
_BINDS_ANY_NAME = re.compile(r"\s*%(?:run\b|pylab\b|store\s+-r\s*$)")


def as_python(cell: Cell) -> Cell:
    """The cell as Python. Of one in another language, only the names that its magic binds are left."""
    magic = re.match(r"\s*%%(\w+)", "\n".join(code for code, _ in cell))
    if magic is None or magic[1] in _PYTHON_CELL_MAGICS:
        return _without_magics(cell)
    code, line = next(row for row in cell if row[0].strip())
    names = _stored_by(code)
    return [(_binding(names), line)] if names else []


def may_bind(cell: Cell, name: str) -> bool:
    """Whether one of a cell's magics may give a name its value."""
    magics = (code for code, _ in cell if code.lstrip().startswith("%"))
    return any(_BINDS_ANY_NAME.match(code) or name in _bound_by(code) for code in magics)


def _without_magics(cell: Cell) -> Cell:
    cleaned: Cell = []
    continued, statement_start = False, 0
    for code, line in cell:
        magic = _MAGIC.match(code) or _HELP_OR_BARE_MAGIC.match(code)
        if continued:
            cleaned.append(("", line))
        elif magic and _starts_statement(cleaned[statement_start:]):
            statement_start = len(cleaned)
            target = magic.groupdict().get("target")
            cleaned.append((magic["indent"] + (_binding([target]) if target else _statement_for(code)), line))
        else:
            cleaned.append((code, line))
            continue
        continued = code.endswith("\\")
    return cleaned


def _starts_statement(before: Cell) -> bool:
    """Whether the next line is outside every bracket and string, where `%` and `!` cannot be Python."""
    code = _STRING_OR_COMMENT.sub("", "".join(f"{code}\n" for code, _ in before) + "$")
    depth = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return depth <= 0 and code.endswith("$") and not code.endswith("\\\n$")


def _statement_for(magic: str) -> str:
    if (runs := _RUNS_A_STATEMENT.match(magic)) and _parsed(runs[1]):
        return runs[1]
    return _binding(names) if (names := _stored_by(magic)) else "pass"


def _binding(targets: list[str]) -> str:
    return f"{' = '.join(targets)} = get_ipython()"


def _stored_by(magic: str) -> list[str]:
    stores = _STORES_A_RESULT.match(magic)
    streams = _STORES_A_STREAM.findall(magic) if magic.lstrip().startswith("%%") else []
    return [name for name in (*"".join(stores.groups("") if stores else ()).split(), *streams) if name.isidentifier()]


def _bound_by(magic: str) -> set[str]:
    statement = _parsed(_statement_for(magic))
    names = set(_stored_by(magic))
    for node in ast.walk(statement) if statement else ():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def _parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return module if module.body else None
