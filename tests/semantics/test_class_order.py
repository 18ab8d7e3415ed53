import random

import pytest

from reviewer.semantics.modules import Symbol
from tests.support.programs import program_of


@pytest.mark.parametrize("seed", range(8))
def test_the_order_is_pythons_own(seed, tmp_path, analyser):
    chance, real, files = random.Random(seed), {}, {}
    while len(real) < 25:
        name, bases = f"C{len(real)}", chance.sample(sorted(real), min(len(real), chance.randint(0, 4)))
        try:
            real[name] = type(name, tuple(real[base] for base in bases), {})
        except TypeError:
            continue
        imports = "".join(f"from m{base} import {base} as Base{base}\n" for base in bases)
        files[f"m{name}.py"] = f"{imports}class {name}({', '.join(f'Base{base}' for base in bases)}): ..."
    program = program_of(files, tmp_path, analyser)
    for name, kind in real.items():
        order = program.classes.order(Symbol(f"m{name}.py", program.tree.outline(f"m{name}.py").get(name)))
        assert [one.definition.name for one in order] == [one.__name__ for one in kind.__mro__[:-1]]


def test_a_class_that_derives_from_itself_has_an_order(tmp_path, analyser):
    files = {"a.py": "from b import B\nclass A(B): ...", "b.py": "from a import A\nclass B(A): ..."}
    program = program_of(files, tmp_path, analyser)
    order = program.classes.order(Symbol("a.py", program.tree.outline("a.py").get("A")))
    assert [one.path for one in order if isinstance(one, Symbol)] == ["a.py", "b.py"]
