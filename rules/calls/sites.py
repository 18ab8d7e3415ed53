"""The route to what each call in a file runs."""

import libcst as cst

from reviewer import PythonFile

from .references import Reference, reference_to

# No tree under review defines these, and they make up most calls.
_LIBRARIES = ("torch", "os", "numpy", "logging", "pytest", "unittest", "math", "re", "json", "time", "pathlib", "sys")


def callees(file: PythonFile) -> dict[cst.Call, Reference | None]:
    """The route to what each call runs, in source order. Get them with `file.shared(callees)`."""
    return {call: reference_to(call.func, file) for call in file.find(cst.Call)}


def may_be_ours(callee: Reference) -> bool:
    """Whether a callee is not plainly a library's."""
    return callee.root.partition(".")[0] not in _LIBRARIES
