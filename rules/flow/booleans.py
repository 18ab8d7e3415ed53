"""What is always True or False, and so never None."""

import re
from typing import NamedTuple

import libcst as cst

from reviewer import Fact, PythonFile, dotted_name, keyword_argument, string_value
from reviewer.semantics.flow.branches import conditions, leaves
from reviewer.semantics.flow.names import attribute_writes, last_name, spelling, variables_in

_RETURN_A_BOOL = ("bool", "isinstance", "issubclass", "hasattr", "callable", "any", "all")
_PREDICATES = re.compile(r"(os\.path|torch)\.(.*\.)?(exists|isfile|isdir|is_available|is_initialized|is_tensor)")
_PREDICATE_METHODS = ("startswith", "endswith", "is_file", "is_dir")
_DEEPEST = 5


class Boolean(NamedTuple):
    """Where a value is shown to be a bool. If it is only `declared` to be one, a caller can still pass None."""

    line: int
    declared: bool = False


def boolean(node: cst.CSTNode | None, file: PythonFile, depth: int = 0) -> Boolean | None:
    """The proof, from this file alone, that an expression is a bool."""
    if node is None or depth > _DEEPEST:
        return None
    match node:
        case cst.Comparison() | cst.UnaryOperation(operator=cst.Not()) | cst.Name(value="True" | "False"):
            return Boolean(file.line(node))
        case cst.BooleanOperation():
            return _all_of([boolean(node.left, file, depth), boolean(node.right, file, depth)])
        case cst.Call():
            name = file.name_of(node.func) or ""
            known = name in _RETURN_A_BOOL or _PREDICATES.fullmatch(name) or last_name(node.func) in _PREDICATE_METHODS
            return Boolean(file.line(node)) if known else None
        case cst.Name():
            bindings = file.scopes.lookup(node.value, node)
            return _all_of([_declared(one.node, file) or boolean(one.value, file, depth + 1) for one in bindings])
        case cst.Attribute(value=cst.Name(value="self")) if depth and (owner := file.enclosing(node, cst.ClassDef)):
            return _member(owner, node.attr.value, file, depth + 1)
        case cst.Attribute(value=cst.Name(value="args" | "opts" | "opt")):
            return file.shared(_switches).get(node.attr.value)
    return None


def _all_of(proofs: list[Boolean | None]) -> Boolean | None:
    found = [proof for proof in proofs if proof]
    return Boolean(found[0].line, any(one.declared for one in found)) if found and all(proofs) else None


def _declared(node: cst.CSTNode, file: PythonFile) -> Boolean | None:
    if not isinstance(node, cst.Param | cst.AnnAssign):
        return None
    value = node.default if isinstance(node, cst.Param) else node.value
    if node.annotation:
        is_bool = dotted_name(node.annotation.annotation) == "bool" and not (value and "None" in file.tokens(value))
    else:
        is_bool = dotted_name(value) in ("True", "False")
    return Boolean(file.line(node), declared=True) if is_bool else None


def _switches(file: PythonFile) -> dict[str, Boolean]:
    """The command-line options that argparse stores as True or False."""
    found = {}
    for call in file.find(cst.Call) if "store_" in file.text else ():
        action, destination = keyword_argument(call, "action"), keyword_argument(call, "dest")
        if action and string_value(action.value) in ("store_true", "store_false"):
            flags = [flag for arg in call.args if (flag := string_value(arg.value)) and flag.startswith("--")]
            name = string_value(destination.value) if destination else next(iter(flags), None)
            default = keyword_argument(call, "default")
            if name and (default is None or dotted_name(default.value) in ("True", "False")):
                found[name.lstrip("-").replace("-", "_")] = Boolean(file.line(call))
    return found


def _result(function: cst.FunctionDef, file: PythonFile, depth: int) -> Boolean | None:
    returns = [one for one in file.find(cst.Return, function) if file.enclosing(one, cst.FunctionDef) is function]
    if (
        not returns
        or function.asynchronous
        or any(dotted_name(one.value) == "None" or not one.value for one in returns)
    ):
        return None
    if function.returns:
        is_bool = spelling(function.returns.annotation, file) == "bool"
    else:
        is_bool = all(boolean(one.value, file, depth + 1) for one in returns)
    return Boolean(file.line(function)) if is_bool and leaves(function.body, file) else None


def _member(owner: cst.ClassDef, name: str, file: PythonFile, depth: int) -> Boolean | None:
    proofs = []
    for binding in file.scopes.bound_in(owner).get(name, []):
        if isinstance(binding.node, cst.FunctionDef):
            return _result(binding.node, file, depth)
        # A class variable is a default, which subclasses and instances may replace.
        proofs.append(_declared(binding.node, file))
    writes = file.shared(attribute_writes).get((owner, f"self.{name}"), [])
    if not proofs and all(_fills_in(statement, f"self.{name}", file) for statement in writes):
        return None
    for statement in writes:
        value = statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None
        proofs.append(_declared(statement, file) or boolean(value, file, depth + 1))
    return _all_of(proofs)


def _fills_in(write: cst.CSTNode, attribute: str, file: PythonFile) -> bool:
    """Whether a write follows a test of the attribute, which must then have a value from elsewhere, such as a base."""
    return any(attribute in variables_in(condition.test, file) for condition in conditions(write, file))


def booleans_in(file: PythonFile) -> dict[str, Boolean]:
    """The functions, properties, fields and attributes of a file that give a bool, by their dotted names."""
    proofs = {file.symbol(function): _result(function, file, 0) for function in file.find(cst.FunctionDef)}
    for owner in file.find(cst.ClassDef):
        written = (name.removeprefix("self.") for around, name in file.shared(attribute_writes) if around is owner)
        for name in (*file.scopes.bound_in(owner), *written):
            proofs[f"{file.symbol(owner)}.{name}"] = _member(owner, name, file, 0)
    return {name: proof for name, proof in proofs.items() if proof}


BOOLEANS: Fact[dict[str, Boolean]] = Fact(booleans_in, dict[str, Boolean])
