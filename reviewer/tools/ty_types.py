"""The types that one of ty's diagnostics blames, by their plain names."""

import re

FUNCTION, METHOD, BUILTIN_METHOD, MODULE = "function", "method", "built-in method", "module"

_OF_THE_OBJECT = (
    r"\A(?:Cannot subscript object|Object|Unary operator `.+?` is not supported for object) of type `(.*?)`"
)
_BLAMED = {
    **dict.fromkeys(("not-callable", "not-subscriptable", "not-iterable", "invalid-context-manager"), _OF_THE_OBJECT),
    "missing-attribute": rf"{_OF_THE_OBJECT}|\A(Module) `",
    "unsupported-operator": rf"{_OF_THE_OBJECT}|[|_ ](?:Has|Both operands have) type `(.*)`$",
    "invalid-argument-type": r"\^ Expected `.*`, found `(.*)`$(?=(?s:.*)--> stdlib[/\\])",
    "invalid-assignment": r"\ACannot assign to a subscript on an object of type `(.*)`$"
    r"|\AInvalid subscript assignment .* value of type `(.*)` on object of type `_Environ\[str\]`$",
}
_KINDS = {
    r"def .*": FUNCTION,
    r"bound method (dict|list|set|str)[.[].*": BUILTIN_METHOD,
    r"bound method .*": METHOD,
    r"<module .*>|Module": MODULE,
    r"""Literal\["[^"]*"\]|LiteralString""": "str",
    r"""Literal\[b"[^"]*"\]""": "bytes",
    r"Literal\[-?\d+\]": "int",
    r"Literal\[(True|False)\]": "bool",
    r"GeneratorType\[.*\]": "generator",
}
_CLASS = re.compile(r"([\w.]+)\*?(?:\[\])?")
_SAY_NOTHING = ("None", "Unknown", "Any", "object", "Literal", "type")

BLAME_A_TYPE = frozenset(_BLAMED)


def blamed_types(code: str, message: str, body: str) -> tuple[str, ...]:
    """Nothing unless each is one class. Of a union only some members may fail, and None is mostly filled in later."""
    matches = re.finditer(_BLAMED[code], f"{message}\n{body}", re.MULTILINE) if code in _BLAMED else ()
    names = [_plain(match[match.lastindex or 0]) for match in matches]
    return tuple(sorted(names)) if all(names) else ()


def _plain(written: str) -> str:
    outer, count = written, 1
    while count:
        outer, count = re.subn(r"\[[^][]*\]|\([^()]*\)", "\0", outer)
    if " | " in outer.partition(" -> ")[0] or " & " in outer:
        return ""
    if kind := next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, written)), None):
        return kind
    named = _CLASS.fullmatch(outer.replace("\0", "[]"))
    return named[1].rpartition(".")[2] if named and named[1] not in _SAY_NOTHING else ""
