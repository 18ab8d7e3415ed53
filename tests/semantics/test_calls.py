import textwrap

import pytest

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.modules import Symbol
from tests.support.programs import described, probed, program_of

LIBRARY = """
    import asyncio, functools, multiprocessing, threading
    from concurrent.futures import ThreadPoolExecutor
    from dataclasses import dataclass, field

    import pyrallis, ray, torch, unheard_of
    from torch import nn
    from torch.utils.checkpoint import checkpoint

    def work(a, b=0):
        return Head()

    class Head(nn.Module):
        def __init__(self, width=1): ...
        def forward(self, x): ...
        @classmethod
        def load(cls, path): ...
        @staticmethod
        def count(items): ...

    @ray.remote(num_gpus=1)
    class Actor:
        def __init__(self, rank): ...
        def fit(self, data):
            return Head()

    def timed(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            result = function(*args, **kwargs)
            return result
        return wrapper

    def register(name):
        def add(thing):
            TABLE[name] = thing
            return thing
        return add

    def retry(function=None, *, times=1):
        if function is None:
            return functools.partial(retry, times=times)
        def wrapper(*args, **kwargs):
            kwargs.pop("patience", None)
            return function(*args, **kwargs)
        return functools.wraps(function)(wrapper)
"""


def wrapped(parameters, body):
    return f"def d(fn):\n    def w({parameters}):\n        {body}\n    return w\n@d\ndef f(a, b=0): ...\n"


CASES = {
    "a function": ("work(1, b=2)", "work(a=1, b=2)"),
    "a constructor": ("Head(1)", "Head(width=1)"),
    "a class method": ("Head.load(1)", "Head.load(path=1)"),
    "a static method": ("Head().count(1)", "Head.count(items=1)"),
    "a method of the class": ("Head.forward(1, 2)", "Head.forward(self=1, x=2)"),
    "a module": ("Head()(1)", "Head.forward(x=1)"),
    "a module in a list": ("nn.ModuleList([Head()])[0](1)", "Head.forward(x=1)"),
    "a compiled module": ("torch.compile(Head())(1)", "Head.forward(x=1)"),
    "a field's default": ("@dataclass\nclass A:\n    run: object = work\nA().run(1)", "?"),
    "a library's constructor": ("class A(nn.Linear): ...\nA(1)", "torch.nn.Linear"),
    "an autograd function": (
        "class F(torch.autograd.Function):\n    @staticmethod\n    def forward(c, x): ...\nrun = F.apply\nrun(1)",
        "F.forward(x=1)",
    ),
    "an autograd function that sets up apart": (
        "class F(torch.autograd.Function):\n    @staticmethod\n    def forward(x): ...\n"
        "    @staticmethod\n    def setup_context(c, i, o): ...\nF.apply(1)",
        "F.forward(x=1)",
    ),
    "a partial, made": ("functools.partial(work, b=1)", "work(b=1)"),
    "a partial, called": ("functools.partial(work, b=1)(2, b=3)", "work(a=2, b=3)"),
    "an executor": ("with ThreadPoolExecutor() as pool: ...\npool.submit(work, 1, 2, 3)", "work(a=1, b=2) misfit"),
    "a thread": ("threading.Thread(target=work, args=(1,), kwargs={'b': 2}, daemon=True)", "work(a=1, b=2)"),
    "a process with no arguments": ("multiprocessing.get_context('spawn').Process(target=work)", "work() misfit"),
    "a process with packed arguments": ("multiprocessing.Process(target=work, args=some)", "work()"),
    "spawn": ("torch.multiprocessing.spawn(work, args=(1,), nprocs=2)", "work(b=1)"),
    "to_thread": ("asyncio.to_thread(work, 1)", "work(a=1)"),
    "a checkpoint": ("checkpoint(Head(), 1, use_reentrant=False)", "Head.forward(x=1)"),
    "an actor": ("Actor.options(name='a').remote(1)", "Actor(rank=1)"),
    "an actor's method": ("Actor.remote(0).fit.options(name='a').remote(1)", "Actor.fit(data=1)"),
    "a remote function": ("ray.remote(num_cpus=1)(work).remote(1)", "work(a=1)"),
    "a library's decorator": ("@torch.no_grad()\ndef f(a): ...\nf(1)", "f(a=1)"),
    "a library's decorator that supplies": ("@pyrallis.wrap()\ndef f(a, b): ...\nf(1)", "f(b=1)"),
    "an unknown decorator": ("@unheard_of.thing\ndef f(a): ...\nf()", "f() misfit doubted"),
    "a wrapper": ("@timed\ndef f(a): ...\nf(b=1)", "f() misfit"),
    "a wrapped method": ("class A:\n    @timed\n    def f(self, a): ...\nA().f(1)", "A.f(a=1)"),
    "a registry": ("@register('f')\n@timed\ndef f(a): ...\nf(1)", "f(a=1)"),
    "a decorator with no options": ("@retry\ndef f(a): ...\nf(1, patience=2)", "f(a=1)"),
    "a decorator with options": ("@retry(times=2)\ndef f(a): ...\nf(1, 2)", "f(a=1) misfit"),
    "an injected argument": (wrapped("*args", "return fn(7, *args)") + "f(1)", "f(a=7, b=1)"),
    "an injected keyword": (wrapped("**k", "k['a'] = 1; return fn(**k)") + "f(b=1)", "f(b=1)"),
    "a wrapper's own parameter": (wrapped("x, c=0", "return fn(x)") + "f(1, c=2)", "f(a=1)"),
    "a wrapper that cannot take the call": (wrapped("x", "return fn(x)") + "f(1, 2)", "d.w(x=1) misfit"),
    "keywords that are edited elsewhere": (wrapped("**k", "edit(k); return fn(**k)") + "f(c=1)", "f()"),
    "a wrapper that calls by other means": (wrapped("*a", "return run(fn, a)") + "f()", "f() misfit doubted"),
}
RESULTS = {
    "through a wrapper": ("@timed\ndef f():\n    return Head()\nf()", "Head()"),
    "that a wrapper changes": (wrapped("*a", "return [fn(*a)]").replace("...", "return 1") + "f(1)", "?"),
    "that is a list of copies": (
        "import copy\ndef clones(module: nn.Module, n) -> nn.ModuleList:\n"
        "    return nn.ModuleList([copy.deepcopy(module) for _ in range(n)])\nclones(Head(), 2)[0]",
        "Head()",
    ),
    "of an actor": ("ray.get(Actor.remote(0).fit.remote(1))", "Head()"),
    "of several actors": ("ray.get([one.fit.remote(1) for one in [Actor.remote(0)]])[0]", "Head()"),
    "before it is fetched": ("Actor.remote(0).fit.remote(1)", "ray.ObjectRef()"),
}


def probing(code, tmp_path, analyser):
    *before, last = code.splitlines()
    main = "\n".join([textwrap.dedent(LIBRARY), *before, f"probe({last})"])
    program = program_of({"main.py": main}, tmp_path, analyser)
    return program, probed(program)[0]


def in_words(target):
    if not isinstance(target, Reached):
        return described(target)
    passed = ", ".join(f"{name}={one.value.text}" for name, one in sorted(target.passed.items()) if one.value.text)
    return f"{target.name}({passed})" + " misfit" * bool(target.binding.misfit) + " doubted" * bool(target.doubt)


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_a_call_reaches(code, expected, tmp_path, analyser):
    program, call = probing(code, tmp_path, analyser)
    assert [in_words(one) for one in program.tree.shared(Calls).targets(call, "main.py")] == [expected]


@pytest.mark.parametrize(("code", "expected"), RESULTS.values(), ids=RESULTS)
def test_a_result(code, expected, tmp_path, analyser):
    program, call = probing(code, tmp_path, analyser)
    assert [described(one) for one in program.values(call, "main.py")] == [expected]


def test_the_calls_that_reach_a_function(tmp_path, analyser):
    files = {
        "lib.py": LIBRARY,
        "main.py": "from lib import work as job\nimport threading\njob(1)\nthreading.Thread(target=job, args=(2,))",
        "other.py": "def work(a): ...\nwork(3)",
    }
    tree = program_of(files, tmp_path, analyser).tree
    found = tree.shared(Calls).reaching(Symbol("lib.py", tree.outline("lib.py").get("work")))
    assert [(one.path, one.site.term.line, one.reached.passed["a"].value.text) for one in found] == [
        ("main.py", 3, "1"),
        ("main.py", 4, "2"),
    ]
