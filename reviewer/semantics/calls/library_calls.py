"""The calls in one file that run a library's function, themselves or through a partial, a thread or an executor.

What is handed over is known by name, so the receiver's type need not be: `pool.submit(torch.load, path)` counts.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.names import last_name, reads
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.libraries.forwarding import FORWARDERS, MAPPERS, PARTIAL
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, keyword_argument, string_value

Keywords = dict[str, cst.BaseExpression]

_BY_LAST_NAME = {route.rpartition(".")[2]: forwarder for route, forwarder in FORWARDERS.items()}


class LibraryCall(NamedTuple):
    """`keywords` are those that reach the function, and `is_open` says that there may be more of them.

    `passes_keywords`: one that is added to `call` would reach it too.
    """

    call: cst.Call
    keywords: Keywords
    is_open: bool = False
    passes_keywords: bool = True


def library_calls(functions: Collection[str], deciding: str, file: PythonFile) -> Iterator[LibraryCall]:
    """Those of some functions. A partial counts unless each of its uses sets the keyword `deciding` itself."""
    for call in file.find(cst.Call):
        if file.name_of(call.func) in functions:
            yield _with_keywords(call, file)
        elif any(file.name_of(argument.value) in functions for argument in call.args):
            yield from _on_behalf(call, deciding, file)


def plain_value(node: cst.BaseExpression, file: PythonFile) -> cst.BaseExpression:
    """What a variable was assigned, where only one assignment can reach it. Otherwise the expression itself."""
    bindings = reaching(node, file) if isinstance(node, cst.Name) else []
    return bindings[0].value if len(bindings) == 1 and bindings[0].value else node


def _on_behalf(call: cst.Call, deciding: str, file: PythonFile) -> list[LibraryCall]:
    name = (file.name_of(call.func) or last_name(call.func)).rpartition(".")[2]
    if name in MAPPERS:
        return [LibraryCall(call, {}, passes_keywords=False)]
    if (forwarder := _BY_LAST_NAME.get(name)) is None:
        return []
    if forwarder.args:
        packed = keyword_argument(call, forwarder.kwargs)
        keywords = _entries(packed.value, file) if packed else {}
        return [LibraryCall(call, keywords or {}, keywords is None, passes_keywords=False)]
    made = _with_keywords(call, file)
    return _through_partial(made, deciding, file) if PARTIAL.endswith(f".{name}") else [made]


def _through_partial(partial: LibraryCall, deciding: str, file: PythonFile) -> list[LibraryCall]:
    parent = file.parent(partial.call)
    uses: list[cst.CSTNode] = [partial.call]
    if isinstance(parent, cst.Assign) and (name := dotted_name(target := parent.targets[0].target)):
        named: list[cst.CSTNode] = file.find((cst.Name, cst.Attribute))
        uses = [node for node in named if dotted_name(node) == name and node is not target]
    calls = [outer for use in uses if isinstance(outer := file.parent(use), cst.Call) and outer.func is use]
    decided = [one for call in calls if deciding in (one := _with_keywords(call, file)).keywords]
    return decided if uses and len(decided) == len(uses) else [partial, *decided]


def _with_keywords(call: cst.Call, file: PythonFile) -> LibraryCall:
    keywords = {argument.keyword.value: argument.value for argument in call.args if argument.keyword}
    unpacked = [_entries(argument.value, file) for argument in call.args if argument.star == "**"]
    for entries in unpacked:
        keywords |= entries or {}
    return LibraryCall(call, keywords, None in unpacked, passes_keywords=not unpacked)


def _entries(node: cst.BaseExpression, file: PythonFile) -> Keywords | None:
    """The items of a dict that is written out in full, here or in a variable that is only ever unpacked."""
    if isinstance(node, cst.Name) and all(_is_unpacked(use, file) for use in reads(node.value, file.module, file)):
        node = plain_value(node, file)
    if isinstance(node, cst.Call) and file.name_of(node.func) == "dict" and all(one.keyword for one in node.args):
        return {one.keyword.value: one.value for one in node.args if one.keyword}
    if not isinstance(node, cst.Dict):
        return None
    pairs = (item for item in node.elements if isinstance(item, cst.DictElement))
    items = {key: item.value for item in pairs if (key := string_value(item.key))}
    return items if len(items) == len(node.elements) else None


def _is_unpacked(use: cst.Name, file: PythonFile) -> bool:
    return isinstance(argument := file.parent(use), cst.Arg) and argument.star == "**"


def is_filled_by(buffer: cst.BaseExpression, writers: Collection[str], file: PythonFile) -> bool:
    """Whether a variable is a buffer in memory that starts empty, and is handed to one of some functions."""
    made = plain_value(buffer, file)
    if not isinstance(buffer, cst.Name) or not isinstance(made, cst.Call) or made.args:
        return False
    calls = (file.enclosing(use, cst.Call) for use in reads(buffer.value, file.scopes.scope_of(buffer), file))
    return file.name_of(made.func) == "io.BytesIO" and any(one and file.name_of(one.func) in writers for one in calls)
