"""What a custom rule may do with libcst gives the same answers with our patches as without."""

import json
import subprocess
import sys

import pytest

from tests.support.samples import MODERN

USES = r"""
import copy, json, pickle, sys
import libcst as cst
from libcst import matchers, metadata

if sys.argv[1] == "patched":
    from reviewer.syntax.python.shortcuts import take_shortcuts
    assert take_shortcuts()

class Rename(cst.CSTTransformer):
    def leave_Name(self, original, updated):
        return updated.with_changes(value=updated.value + "_")

def parses(code):
    try:
        return cst.parse_module(code).code
    except (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError):
        return None

module = cst.parse_module(sys.stdin.read())
built = cst.Call(
    cst.Attribute(cst.Name("a"), cst.Name("b"), lpar=[cst.LeftParen()], rpar=[cst.RightParen()]),
    [cst.Arg(cst.Tuple([cst.Element(cst.Integer("1"))])), cst.Arg(cst.SimpleString("'x'"), cst.Name("key"))],
)
spans = metadata.MetadataWrapper(module).resolve(metadata.ByteSpanPositionProvider)
names = metadata.MetadataWrapper(cst.parse_module("import a.b as c\nc.d(1)\n")).resolve(metadata.QualifiedNameProvider)
clones = (module.deep_clone(), copy.deepcopy(module), pickle.loads(pickle.dumps(module)), module.visit(Rename()))
print(json.dumps({
    "tree": repr(module),
    "code": [module.code, module.visit(Rename()).code],
    "built": [repr(built), module.code_for_node(built), module.code_for_node(built.with_changes(args=[]))],
    "equal": [module.deep_equals(clone) for clone in clones],
    "identity": [built == built.deep_clone(), len({built, built.deep_clone()})],
    "kinds": [isinstance(built, kind) for kind in (cst.CSTNode, cst.BaseExpression, cst.BaseStatement, cst.Name)],
    "matches": [
        [module.code_for_node(node) for node in matchers.findall(module, pattern)]
        for pattern in (matchers.Call(matchers.Name("open")), matchers.Integer() | matchers.Comment())
    ],
    "spans": sorted((at.start, at.length) for node, at in spans.items() if isinstance(node, cst.BaseExpression)),
    "names": sorted(one.name for found in names.values() for one in (found() if callable(found) else found)),
    "parses": list(map(parses, [
        "ur'a'", "bu'a'", "Rb'a'", "0777", "0_0", "1_", "0x", "1__0", "f(*a=1)", "f(**a=1)", "a[]", "a\u00b2 = 1",
        "\u2118 = a\u00b7", "\U0001f600 = 1", "a = 1 # \x0c\x0b", "if a:\n\x0c b", "if a:\n \x0c b", "a = \\\n 1",
        "a\xa0= 1", "a = 1;", "()", "a.1", "(a\n.b # c\n)",
    ])),
}))
"""


def answers(mode):
    done = subprocess.run([sys.executable, "-c", USES, mode], input=MODERN, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_libcst_answers_alike_with_and_without_the_shortcuts():
    patched = answers("patched")
    assert patched == answers("plain")
    assert patched["code"][0] == MODERN
    assert patched["equal"] == [True, True, True, False]
    assert patched["built"][1] == "(a.b)((1,), key = 'x')"


READS = r"""
import json, sys, textwrap
import libcst as cst
from reviewer.engine.catalogue import built_in_rules
from reviewer.rule import PythonRule
from reviewer.syntax.python import shortcuts
from reviewer.syntax.python.outline import outline_of
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

exec(sys.argv[1])
untouched = dict(vars(cst.Name)), type(cst.Name)
read = [repr(outline_of(parse_python(Source(sys.stdin.buffer.read(), "a.py"))))]
for rule in (rule for rule in built_in_rules() if isinstance(rule, PythonRule)):
    for example in (example for example in (*rule.flags, *rule.allows) if isinstance(example, str)):
        code = textwrap.dedent(example)
        read.append(repr(list(rule.check(parse_python(Source(code.encode(), "a.py"))))))
print(json.dumps([shortcuts.take_shortcuts(), untouched == (dict(vars(cst.Name)), type(cst.Name)), read]))
"""


def reading(sabotage):
    done = subprocess.run(
        [sys.executable, "-c", READS, sabotage], input=MODERN.encode(), capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "sabotage",
    [
        "shortcuts._RIGHT_BY_GRAMMAR += ' Gone'",
        "shortcuts._emit_spaces = lambda node, state: None",
        "shortcuts._emit_token = lambda node, state: node.gone",
    ],
    ids=["missing-class", "wrong-text", "crash"],
)
def test_shortcuts_that_do_not_fit_libcst_are_undone_and_rules_find_the_same(sabotage):
    is_patched, _, expected = reading("")
    assert is_patched
    assert reading(sabotage) == [False, True, expected]
