"""Functions that say, on every call, that they are on their way out."""

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.sequence import follows
from reviewer.semantics.libraries.decorators import DEPRECATING
from reviewer.semantics.libraries.messages import WARN_OF_REMOVAL
from reviewer.syntax.python.file import PythonFile


def _deprecations(file: PythonFile) -> dict[str, int]:
    found: dict[str, int] = {}
    for call in file.find(cst.Call) if file.mentions("deprecated", *WARN_OF_REMOVAL) else ():
        route = file.name_of(call.func)
        if route in DEPRECATING and isinstance(file.parent(call), cst.Decorator):
            found[file.symbol(call)] = file.line(call)
        elif route == "warnings.warn" and any(file.name_of(one.value) in WARN_OF_REMOVAL for one in call.args):
            function = file.enclosing(call, cst.FunctionDef)
            if function and follows(call, function.params, file):
                found[file.symbol(call)] = file.line(call)
    return found


DEPRECATIONS: Fact[dict[str, int]] = Fact(_deprecations, dict[str, int])
"""By the name of a function or class, the line that says so."""
