import textwrap

import pytest

from tests.support.programs import described, probed, program_of

LIBRARY = {
    "lib/__init__.py": "from .blocks import Block, Head\nimport torch.distributed as dist",
    "lib/blocks.py": """
        from torch import nn

        class Head(nn.Module):
            def forward(self, x):
                return x, 1

        class Block(nn.Module):
            def __init__(self):
                self.head = Head()

            @classmethod
            def build(cls):
                return cls()

            @property
            def last(self):
                return self.head

            @last.setter
            def last(self, value):
                self.replaced = value
    """,
}
IMPORTS = (
    "import functools, os, typing\nfrom typing import Optional\nfrom torch import nn\nfrom lib import *\nimport lib\n"
)

CASES = {
    "a re-exported class": ("probe(lib.Block)", "Block"),
    "a library's module, re-exported": ("probe(lib.dist.get_rank())", "torch.distributed.get_rank()"),
    "two variables": ("a = Block()\nb = a\nprobe(b.head)", "Head()"),
    "the last assignment": ("a = Block()\na = Head()\nprobe(a)", "Head()"),
    "both branches": ("a = Block()\nif os.name:\n    a = Head()\nprobe(a)", "Block() Head()"),
    "not the other arm": ("a = 1\nif os.name:\n    a = Head()\nelse:\n    probe(a)", "1"),
    "not a branch that leaves": ("a = 1\nif os.name:\n    a = 2\n    os._exit(a)\nprobe(a)", "1"),
    "not what both arms replace": ("a = 1\nif os.name:\n    a = 2\nelse:\n    a = 3\nprobe(a)", "2 3"),
    "what a failure leaves": ("a = 1\ntry:\n    a = 2\n    os.f()\n    a = 3\nexcept OSError:\n    probe(a)", "2"),
    "an owner that is tested": ("def f(a):\n    if isinstance(a, Block):\n        probe(a.head)", "Head()"),
    "an owner that is ruled out": (
        "def f(a: Block | Head):\n    if isinstance(a, Head):\n        return\n    probe(a.head)",
        "Head()",
    ),
    "an owner that is set again": ("def f(a, b):\n    assert isinstance(a, Block)\n    a = b\n    probe(a.head)", "?"),
    "an optional with a value": ("a: Optional[int] = 1\nprobe(a)", "1 None"),
    "an earlier pass": ("a = 1\nwhile os.name:\n    probe(a)\n    a = 2", "1 2"),
    "an assignment that reads itself": ("a = Block()\nfor _ in os.x:\n    a = a.to('cpu')\nprobe(a)", "Block()"),
    "a property with a setter": ("probe(Block().last)", "Head()"),
    "a descriptor": ("class D:\n    def __get__(self, a, b): ...\nclass A:\n    x = D()\nprobe(A().x)", "?"),
    "a factory, through a subclass": ("class Big(Block): ...\nprobe(Big.build())", "Big()"),
    "an unannotated helper": ("def rank():\n    return os.environ['RANK']\nprobe(rank())", "os.environ[]"),
    "a helper that gives back its argument": ("def same(a, b):\n    return b\nprobe(same(1, b=Head()))", "Head()"),
    "a helper that may fall off its end": ("def f(a):\n    if a:\n        return 1\nprobe(f(0))", "1 None"),
    "a quoted optional": ("def f(a: 'Optional[Block]'):\n    probe(a)", "Block() None"),
    "an alias of a union": ("Part = Block | Head\ndef f(a: Part):\n    probe(a)", "Block() Head()"),
    "a literal": ("def f(a: typing.Literal['x', 'y']):\n    probe(a)", "x y"),
    "a class as a value": ("def f(kind: type[Block]):\n    probe(kind())", "Block()"),
    "a declared mapping": ("def f(a: dict[str, Head]):\n    for k, v in a.items():\n        probe(v)", "Head()"),
    "an annotation that says less than the value": ("a: int = os.getpid()\nprobe(a)", "os.getpid()"),
    "an annotation that says more": ("def f(x):\n    a: bool = x.y\n    probe(a)", "bool()"),
    "a module list": (
        "layers = nn.ModuleList(Block() for _ in range(2))\nfor i, one in enumerate(layers):\n    probe(one)",
        "Block()",
    ),
    "a list filled later": (
        "class Net:\n    def __init__(this):\n        this.layers = nn.ModuleList()\n"
        "        this.layers.append(Head())\n    def run(self):\n        probe(self.layers[0])",
        "Head()",
    ),
    "a key of a dict": ("d = {'a': Block(), 'b': Head()}\nd['c'] = 3\nprobe(d['b'])", "Head()"),
    "a default of get": ("d = dict(a=1)\nprobe(d.get('b', 2))", "2"),
    "a module's forward, unpacked": ("x, n = Head()(0)\nprobe(n)", "1"),
    "partial": ("make = functools.partial(Block)\nprobe(make())", "Block()"),
    "a coroutine": ("async def f():\n    return 1\nprobe(f())", "coroutine f"),
    "an awaited one": ("async def f():\n    return 1\nasync def g():\n    probe(await f())", "1"),
    "a context manager": (
        "import contextlib\n@contextlib.contextmanager\ndef f():\n    yield Head()\nwith f() as h:\n    probe(h)",
        "Head()",
    ),
    "an unknown decorator": ("@os.wrap\ndef f():\n    return 1\nprobe(f())", "?"),
    "super in a diamond": (
        "class A:\n    def f(self): ...\nclass B(A): ...\nclass C(A):\n    def f(self): ...\n"
        "class D(B, C):\n    def f(self):\n        probe(super().f)",
        "C.f",
    ),
    "endless recursion": ("def f():\n    return g()\ndef g():\n    return f() or 1\nprobe(f())", "1"),
    "a parameter": ("def f(a):\n    probe(a.b)", "?"),
}


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_follows(code, expected, tmp_path, analyser):
    program = program_of({**LIBRARY, "main.py": IMPORTS + textwrap.dedent(code)}, tmp_path, analyser)
    (term,) = probed(program)
    assert " ".join(sorted(map(described, program.values(term, "main.py")))) == expected


def test_an_unknown_answer_keeps_its_reason(tmp_path, analyser):
    program = program_of({"main.py": "def f(a):\n    probe(a)"}, tmp_path, analyser)
    (unknown,) = program.values(probed(program)[0], "main.py")
    assert "parameter" in unknown.because
    assert unknown.origin.term.name == "a"


def test_a_very_long_chain_ends_as_unknown(tmp_path, analyser):
    code = "a0 = 1\n" + "".join(f"a{number + 1} = a{number}\n" for number in range(3000)) + "probe(a3000)"
    program = program_of({"main.py": code}, tmp_path, analyser)
    assert list(map(described, program.values(probed(program)[0], "main.py"))) == ["?"]
