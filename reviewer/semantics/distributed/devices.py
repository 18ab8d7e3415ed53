"""The expressions in a file that choose an accelerator."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.libraries.devices import DEVICE_KEYWORDS, DEVICE_PREFIXES, TAKE_AN_INDEX, VISIBLE_DEVICES
from reviewer.semantics.libraries.ranks import LOOPBACK, SPAWNERS
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value

_NO_RANK = ("string", "f-string", "number", "constant", "unknown")


class DeviceChoice(Struct, frozen=True, array_like=True):
    """An index, a device, or a container of them. `number` is its place among the file's nodes."""

    term: Term
    number: int


def device_choices(file: PythonFile) -> list[DeviceChoice]:
    """Extract a file's, less the literals."""
    found = (DeviceChoice(term_of(node, file), file.order(node)) for node in dict.fromkeys(_choices(file)))
    return [one for one in found if one.term.kind not in _NO_RANK]


def keeps_to_one_machine(file: PythonFile) -> bool:
    """Whether a file starts its own processes, or has them meet at the loopback address."""
    addresses = (string_value(value) for value in _set_in_the_environment("MASTER_ADDR", file))
    callees = (file.name_of(call.func) for call in file.find(cst.Call))
    return not LOOPBACK.isdisjoint(addresses) or not SPAWNERS.isdisjoint(callees)


def _choices(file: PythonFile) -> Iterator[cst.BaseExpression]:
    for call in file.find(cst.Call):
        if call.args:
            yield from _passed_as_device(call, file)
    for text in file.find(cst.FormattedString):
        for before, part in zip(text.parts, text.parts[1:], strict=False):
            if isinstance(part, cst.FormattedStringExpression) and getattr(before, "value", "").endswith(
                DEVICE_PREFIXES
            ):
                yield part.expression
    yield from (one.right for one in file.find(cst.BinaryOperation) if _starts_a_device(one.left))
    yield from _set_in_the_environment(VISIBLE_DEVICES, file)


def _passed_as_device(call: cst.Call, file: PythonFile) -> Iterator[cst.BaseExpression]:
    callee = term_of(call.func, file).name
    is_template = callee == "format" and _starts_a_device(getattr(call.func, "value", None))
    takes_an_index = is_template or callee in TAKE_AN_INDEX
    for position, argument in enumerate(call.args):
        keyword, value = last_name(argument.keyword), argument.value
        if keyword in DEVICE_KEYWORDS or (takes_an_index and (keyword == "index" if keyword else position < 2)):
            yield from _elements(value, file)


def _elements(value: cst.BaseExpression, file: PythonFile) -> list[cst.BaseExpression]:
    """What a container holds, where it is written out here or for a variable. Otherwise the value itself."""
    given = [one.value for one in reaching(value, file)] if isinstance(value, cst.Name) else [value]
    displays = [one for one in given if isinstance(one, cst.List | cst.Tuple | cst.Dict)]
    return [element.value for one in displays for element in one.elements] or [value]


def _starts_a_device(node: cst.CSTNode | None) -> bool:
    text = string_value(node) or ""
    return text.startswith(DEVICE_PREFIXES) and not text.partition(":")[2].isdecimal()


def _set_in_the_environment(variable: str, file: PythonFile) -> list[cst.BaseExpression]:
    return [one.value for one in file.find(cst.Assign) if last_name(one.targets[0].target) == variable]


DEVICE_CHOICES: Fact[list[DeviceChoice]] = Fact(device_choices, list[DeviceChoice])
