"""The model of a few files, and its answers in words."""

import textwrap

import libcst as cst

from reviewer.repo.folder import folder_snapshot
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Coroutine, Foreign, Function, Instance, Module, Partial, Written
from reviewer.semantics.values.reading import term_of
from reviewer.settings.schema import Settings
from reviewer.tree import Tree


def program_of(files, folder, analyser):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(textwrap.dedent(text))
    snapshot = folder_snapshot(folder)
    return Tree(snapshot, Settings(), snapshot, analyser, None).shared(Program)


def probed(program, path="main.py"):
    """The term of each expression that the file passes to `probe`."""
    file = program.tree.python(path)
    calls = [call for call in file.find(cst.Call) if file.code(call.func) == "probe"]
    return [term_of(call.args[0].value, file) for call in calls]


def described(value):
    match value:
        case Instance():
            return f"{value.symbol.definition.name}()"
        case Class() | Function():
            return value.symbol.definition.name
        case Module():
            return value.path
        case Foreign():
            return value.name
        case Partial():
            return f"partial {described(value.callee)}"
        case Coroutine():
            return f"coroutine {described(value.function)}"
        case Written():
            return value.term.text or value.term.kind
    return "?"
