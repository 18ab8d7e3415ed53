"""What each function does with its own parameters."""

from collections import Counter
from typing import Literal

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import attribute_writes, last_name, reads
from reviewer.semantics.values.reading import name_given_by
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name

Use = Literal["unused", "handed on", "used", "setting"]
"""One that is `handed on` is only ever an argument of other calls. So is a `setting`, which is no parameter but
a local such as `top_k = config.top_k`."""


def uses_in(file: PythonFile) -> dict[str, dict[str, Use]]:
    """By function and parameter. An option that a class stores and never reads is its methods' unused `self.option`."""
    found: dict[str, dict[str, Use]] = {}
    stored = _stored_and_never_read(file)
    for function in file.find(cst.FunctionDef):
        params = (*function.params.posonly_params, *function.params.params, *function.params.kwonly_params)
        bound = file.scopes.bound_in(function)
        names = (one.name.value for one in params)
        own = [name for name in names if name_given_by(bound[name][0], file).kind == "parameter"]
        owner = file.enclosing(function, cst.ClassDef)
        uses = {name: _use(name, function, file) for name in own}
        uses.update((name, "setting") for name in bound if _is_a_setting(name, function, file))
        uses.update((name, "unused") for around, name in stored if around is owner)
        # Which of two functions with one name makes a call is not kept.
        found[file.symbol(function)] = {} if file.symbol(function) in found else uses
    return found


def _use(name: str, function: cst.FunctionDef, file: PythonFile) -> Use:
    places = reads(name, function.body, file)
    if not places:
        return "unused"
    return "handed on" if all(type(file.parent(place)) is cst.Arg for place in places) else "used"


def _is_a_setting(name: str, function: cst.FunctionDef, file: PythonFile) -> bool:
    match file.scopes.bound_in(function)[name]:
        case [one] if isinstance(one.node, cst.Assign) and not isinstance(one.value, cst.Name):
            return last_name(one.value) == name and _use(name, function, file) == "handed on"
    return False


def _stored_and_never_read(file: PythonFile) -> list[tuple[cst.ClassDef, str]]:
    """Each `self.x = x` that is all that a class does with an option."""
    mentions = Counter(node.attr.value for node in file.find(cst.Attribute))
    found = []
    for (owner, name), (first, *_) in file.shared(attribute_writes).items():
        option = name.removeprefix("self.")
        if owner and mentions[option] == 1 and dotted_name(getattr(first, "value", None)) == option:
            constructor = file.enclosing(first, cst.FunctionDef)
            if constructor and constructor.name.value == "__init__" and len(reads(option, constructor, file)) == 1:
                found.append((owner, name))
    return found


PARAMETER_USES: Fact[dict[str, dict[str, Use]]] = Fact(uses_in, dict[str, dict[str, Use]])
