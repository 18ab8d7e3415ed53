import re
from collections.abc import Iterator

import libcst as cst
from msgspec.structs import replace

from reviewer import Evidence, Finding, PythonFile, PythonRule, Severity, Tree, dotted_name, is_test, string_value
from reviewer.facts.fact import OUTLINE
from reviewer.semantics.flow.names import is_target, quoted
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.words import words_outside_tests

_PRIVATE = re.compile(r"_[^_]\w*")


class PrivateAttributeWrite(PythonRule):
    """Code sets a private attribute that belongs to another module of the project.

    The owner is free to rename the attribute or to keep it in step with others, and this line will then go on
    running and do nothing, or harm. Give the owner a parameter or a method for it.

    The owner must be a class or module of the project that this file names. Left alone: marks that code puts on
    objects of other libraries, attributes that the same file defines, and tests.
    """

    id = "private-attribute-write"
    severity = Severity.NOTE
    question = "Is the object an instance of the class that owns this attribute, and could that class offer a way in?"

    flags = [
        {
            "loader.py": """
                class Loader:
                    def __init__(self):
                        self._position = 0
                """,
            "resume.py": """
                from loader import Loader

                def resume(loader: Loader, step):
                    loader._position = step
                """,
        }
    ]
    allows = [
        """
        def mark(parameter):
            parameter._is_shared = True
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        writes = list(_writes(file))
        own = {name for _, owner, name in writes if dotted_name(owner) in ("self", "cls")}
        own.update(name for scope in file.find(cst.ClassDef) for name in file.scopes.bound_in(scope))
        for node, owner, name in writes:
            if name not in own:
                yield self.finding(
                    replace(file.locate(node), subject=name),
                    f"This breaks in silence if the owner of {quoted(owner, file)} changes its private `{name}`. "
                    "Give the owner a parameter or a method that sets it.",
                    group="write",
                )

    def in_context(self, finding: Finding, tree: Tree) -> Finding | None:
        path, name = finding.location.path, finding.location.subject
        if is_test(path) or (source := tree.source(path)) is None:
            return None
        others = [other for other, words in tree.shared(words_outside_tests).items() if name in words and other != path]
        for other, outline in tree.facts(OUTLINE, others).items():
            for definition in outline.definitions:
                owner, _, member = definition.name.rpartition(".")
                module = module_name(other)
                named = rf"\b{re.escape(owner)}\b" if owner else rf"\b{re.escape(module)}\.{name}\b"
                if member == name and re.search(named, source.text):
                    proof = Evidence(f"`{name}` belongs to `{owner or module}`", other, definition.line)
                    return replace(finding, evidence=(proof,))
        return None

    def also_affected(self, tree: Tree) -> Iterator[str]:
        names = "|".join(filter(_PRIVATE.fullmatch, tree.edited_words(".py")))
        writes = (rf"\.(?<!self\.)(?:{names})\s*[-+*/|]?=(?!=)", rf"setattr\(.*\b(?:{names})\b")
        for path in tree.mentioning(names.split("|"), tree.paths(".py")) if names else ():
            if (
                not is_test(path)
                and (source := tree.source(path))
                and any(re.search(one, source.text) for one in writes)
            ):
                yield path


def _writes(file: PythonFile) -> Iterator[tuple[cst.CSTNode, cst.BaseExpression, str]]:
    """Each place that sets a private attribute, with the object and the attribute's name."""
    for node in file.find(cst.Attribute):
        if _PRIVATE.fullmatch(node.attr.value) and is_target(node, file):
            yield node, node.value, node.attr.value
    for call in file.find(cst.Call) if "setattr" in file.text else ():
        sets = dotted_name(call.func) == "setattr" and len(call.args) == 3
        if sets and _PRIVATE.fullmatch(name := string_value(call.args[1].value) or ""):
            yield call, call.args[0].value, name
