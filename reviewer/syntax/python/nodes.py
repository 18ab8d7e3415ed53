"""Questions about a libcst node that need no file around it."""

import libcst as cst


def dotted_name(node: cst.CSTNode | None) -> str | None:
    """`a.b.c` as it is written, or None for any other kind of expression."""
    rest = ""
    while type(node) is cst.Attribute:
        rest, node = f".{node.attr.value}{rest}", node.value
    return node.value + rest if type(node) is cst.Name else None


def string_value(node: cst.CSTNode | None) -> str | None:
    """The value of a plain string literal, or of several side by side."""
    if isinstance(node, cst.SimpleString):
        # Most strings have one plain quote at each end, and libcst's own properties are slow.
        if node.value[0] in "'\"" and node.value[1] != node.value[0] and "\\" not in node.value:
            return node.value[1:-1]
        if "b" in node.prefix:
            return None
        if "\\" not in node.value:
            return node.raw_value
        try:
            return str(node.evaluated_value)
        except (SyntaxError, ValueError):
            return node.raw_value
    if isinstance(node, cst.ConcatenatedString):
        left, right = string_value(node.left), string_value(node.right)
        return None if left is None or right is None else left + right
    return None


def keyword_argument(call: cst.Call, name: str) -> cst.Arg | None:
    """The argument that `call` passes as `name=`."""
    return next((arg for arg in call.args if arg.keyword and arg.keyword.value == name), None)


def statements(body: cst.BaseSuite | cst.Module) -> list[cst.CSTNode]:
    """The statements directly in a block, with libcst's wrappers for whole lines removed."""
    found: list[cst.CSTNode] = []
    for line in body.body:
        found += line.body if type(line) is cst.SimpleStatementLine else [line]
    return found


def docstring_node(owner: cst.FunctionDef | cst.ClassDef | cst.Module) -> cst.BaseExpression | None:
    """The string literal that documents a function, class or module."""
    body = statements(owner if isinstance(owner, cst.Module) else owner.body)
    if body and isinstance(body[0], cst.Expr) and string_value(body[0].value) is not None:
        return body[0].value
    return None
