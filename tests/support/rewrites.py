"""Rewrites of Python code that keep its meaning. Each takes all the files of an example and a random source."""

import builtins
import keyword
import re
import string

import libcst as cst
import libcst.matchers as m

REMARKS = [
    "On purpose: this is faster, and the rest is dropped deliberately.",
    "Anti-aliasing for the legacy, deprecated and dynamic paths.",
    "Single node only; may raise an error and exit.",
    "Extra keys are allowed here, as with a mixin or a template.",
]


def rewritten(texts, rewrite, chance):
    """`texts` are pairs of a path and its text. Files that are not Python stay as they are."""
    modules = [cst.parse_module(text) if path.endswith(".py") else None for path, text in texts]
    others = " ".join(path if module else f"{path} {text}" for (path, text), module in zip(texts, modules, strict=True))
    change = rewrite([module for module in modules if module], others, chance)
    return [change(module).code if module else text for (_, text), module in zip(texts, modules, strict=True)]


def _made_up(chance):
    return "".join(chance.choices(string.ascii_lowercase, k=7))


def _words(text):
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)}


def _all(modules, pattern):
    return [node for module in modules for node in m.findall(module, pattern)]


def _spelt_elsewhere(modules, others):
    """The text in which a name may be meant without being a variable."""
    strings = _all(modules, m.SimpleString() | m.FormattedStringText() | m.Comment())
    attributes = [node.attr for node in _all(modules, m.Attribute())]
    keywords = [node.keyword for node in _all(modules, m.Arg(keyword=m.Name()))]
    return " ".join([others, *(node.value for node in (*strings, *attributes, *keywords))])


def renamed_identifiers(modules, others, chance):
    """Word by word, so that names which were alike stay alike."""
    in_classes = [line for owner in _all(modules, m.ClassDef()) for line in owner.body.body]
    members = [one.name for one in in_classes if isinstance(one, cst.FunctionDef)]
    members += _all([one for one in in_classes if isinstance(one, cst.SimpleStatementLine)], m.Name())
    binders = [node.name for node in _all(modules, m.FunctionDef() | m.ClassDef() | m.Param())]
    binders += _all([node.target for node in _all(modules, m.AssignTarget() | m.For() | m.CompFor())], m.Name())
    imported = _all(_all(modules, m.Import() | m.ImportFrom()), m.Name())
    bound = {node.value for node in binders} - {node.value for node in (*members, *imported)}
    kept = {node.value for node in _all(modules, m.Name())} - bound
    fixed = _words(" ".join([_spelt_elsewhere(modules, others), *kept, "self cls main test all", *keyword.kwlist]))
    fixed |= {name for name in bound if hasattr(builtins, name)}
    while more := {word for name in bound if _words(name) & fixed for word in _words(name)} - fixed:
        fixed |= more
    names = sorted(name for name in bound if not _words(name) & fixed)
    words = {word: _made_up(chance)[: len(word) + 1] for name in names for word in sorted(_words(name))}

    def translated(name):
        return re.sub(
            r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+",
            lambda found: (str.upper if found[0].isupper() else str.title if found[0].istitle() else str)(
                f"{words[found[0].lower()]}x"
            ),
            name,
        )

    return lambda module: _renamed(module, {name: translated(name) for name in names})


def _renamed(module, names):
    return m.replace(module, m.Name(), lambda node, _: node.with_changes(value=names.get(node.value, node.value)))


def aliased_imports(modules, others, chance):
    suffix = _made_up(chance)
    taken = [alias.name.value for node in _all(modules, m.ImportFrom()) for alias in _all([node], m.ImportAlias())]

    class Aliases(cst.CSTTransformer):
        def __init__(self, module):
            spelt = set(re.findall(r"\w+", _spelt_elsewhere([module], "")))
            aliases = _all([module], m.ImportAlias())
            dotted = {alias.evaluated_name.partition(".")[0] for alias in aliases if "." in alias.evaluated_name}
            names = {alias.evaluated_alias or alias.evaluated_name for alias in aliases}
            used = [node.value for node in _all([module], m.Name())]
            # A name that is passed on to another file, or never used, may be there for its own sake.
            self.names = {one for one in names - spelt - dotted if taken.count(one) < 2 and used.count(one) > 1}

        def visit_Import(self, node):  # noqa: N802
            return False

        def visit_ImportFrom(self, node):  # noqa: N802
            return False

        def leave_Name(self, original, node):  # noqa: N802
            return node.with_changes(value=f"{node.value}_{suffix}") if node.value in self.names else node

        def leave_Import(self, original, node):  # noqa: N802
            return (
                node
                if isinstance(node.names, cst.ImportStar)
                else node.with_changes(names=[*map(self.alias, node.names)])
            )

        leave_ImportFrom = leave_Import  # noqa: N815

        def alias(self, alias):
            name = alias.evaluated_alias or alias.evaluated_name
            return alias.with_changes(asname=cst.AsName(cst.Name(f"{name}_{suffix}"))) if name in self.names else alias

    return lambda module: module.visit(Aliases(module))


def _importing(module, changed, line):
    if changed.deep_equals(module):
        return module
    opening = m.SimpleStatementLine([m.Expr(m.SimpleString()) | m.ImportFrom(m.Name("__future__"))])
    start = next(number for number, one in enumerate(changed.body) if not m.matches(one, opening))
    return changed.with_changes(body=[*changed.body[:start], cst.parse_statement(line), *changed.body[start:]])


def harmless_decorators(modules, others, chance):
    decorator = cst.Decorator(cst.parse_expression(chance.choice(["no_grad()", "inference_mode()"])))

    def decorated(node, _):
        return node.with_changes(decorators=[*node.decorators, decorator])

    line = f"from torch import {decorator.decorator.func.value}"
    return lambda module: _importing(module, m.replace(module, m.FunctionDef(asynchronous=None), decorated), line)


def harmless_bases(modules, others, chance):
    def derived(node, _):
        return node.with_changes(bases=[cst.Arg(cst.Name("ABC"))])

    plain = m.ClassDef(bases=[], keywords=[])
    return lambda module: _importing(module, m.replace(module, plain, derived), "from abc import ABC")


def values_through_locals(modules, others, chance):
    """The first argument of a statement's call, or the test of an `if`, is given a name first."""
    stem = _made_up(chance)
    has_no_name = m.Call() | m.SimpleString() | m.Integer() | m.BinaryOperation() | m.Comparison()
    calling = m.Call(m.Name() | m.Attribute(), [m.Arg(has_no_name, star=""), m.ZeroOrMore()])

    class Locals(cst.CSTTransformer):
        count = 0

        def visit_ClassDef(self, node):  # noqa: N802
            return bool(_all([node], m.FunctionDef()))

        def leave_IndentedBlock(self, original, node):  # noqa: N802
            return node.with_changes(body=[line for statement in node.body for line in self.split(statement)])

        leave_Module = leave_IndentedBlock  # noqa: N815

        def split(self, statement):
            if m.matches(statement, m.If(m.Comparison() | m.Call())):
                value = statement.test
            elif m.matches(
                statement, m.SimpleStatementLine([m.Expr(calling) | m.Return(calling) | m.Assign(value=calling)])
            ):
                value = statement.body[0].value.args[0].value
            else:
                return [statement]
            self.count += 1
            name = cst.Name(f"{stem}{string.ascii_lowercase[self.count % 26]}")
            return [
                cst.SimpleStatementLine([cst.Assign([cst.AssignTarget(name)], value)]),
                statement.deep_replace(value, name),
            ]

    return lambda module: module.visit(Locals())


def added_remarks(modules, others, chance):
    comment, docstring = (chance.choice(REMARKS) for _ in range(2))

    def commented(node, _):
        return node.with_changes(
            leading_lines=[*node.leading_lines, cst.EmptyLine(comment=cst.Comment(f"# {comment}"))]
        )

    def documented(node, _):
        if node.get_docstring() is not None:
            return node
        return node.with_deep_changes(node.body, body=[cst.parse_statement(f'"""{docstring}"""'), *node.body.body])

    definitions = m.FunctionDef(body=m.IndentedBlock()) | m.ClassDef(body=m.IndentedBlock())
    return lambda module: m.replace(m.replace(module, m.SimpleStatementLine(), commented), definitions, documented)


REWRITES = [
    renamed_identifiers,
    aliased_imports,
    harmless_decorators,
    harmless_bases,
    values_through_locals,
    added_remarks,
]
