import pytest

READS = {"pkg/__init__.py": "", "pkg/log.py": "def rank():\n    return RANK\n"}


def severities(project, files):
    return [one["severity"] for one in project.audit(files, "--select", "ruff").findings]


@pytest.mark.parametrize(
    ("path", "code", "severity"),
    [
        ("pkg/boot.py", "from . import log\nlog.RANK = 0", "warning"),
        ("boot.py", "import pkg.log\npkg.log.__dict__['RANK'] = 0", "warning"),
        ("boot.py", "import builtins\nsetattr(builtins, 'RANK', 0)", "warning"),
        ("boot.py", "__builtins__['RANK'] = 0", "warning"),
        ("pkg/log.py", "import lib\nlib.fill(globals())\nprint(RANK)", "warning"),
        ("pkg/made.py", "# Generated from pkg/log.py", "warning"),
        ("pkg/boot.py", "from . import log\nlog.SIZE = 0", "error"),
        ("tests/test_log.py", "import builtins\nbuiltins.RANK = 0", "error"),
        ("pkg/log.py", "print(globals()['SIZE'], RANK)", "error"),
    ],
)
def test_a_name_that_other_code_may_supply_does_not_block(project, path, code, severity):
    assert severities(project, READS | {path: f"{code}\n"}) == [severity]


@pytest.mark.parametrize(("path", "severity"), [("tests/data/a.py", "warning"), ("tests/data/test_a.py", "error")])
def test_a_test_s_data_does_not_block(project, path, severity):
    assert severities(project, {path: "print(rank)\n"}) == [severity]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f(time):\n    model = 1\n    time(lambda: model)\n    del model", []),
        ("def f(run):\n    try:\n        run()\n    except OSError as error:\n        run(lambda: error)", []),
        ("TABLE = 1\ndef fill():\n    return TABLE\nfill()\ndel TABLE", ["warning"]),
        ("def f(v):\n    try:\n        v.run()\n        del v\n    except OSError:\n        return v", []),
        ("def f(v):\n    try:\n        del v\n        input()\n    except OSError:\n        return v", ["warning"]),
        ("def f(v):\n    try:\n        del v\n    finally:\n        print(v)", ["error"]),
        ("def f():\n    model = 1\n    del model\n    return model", ["error"]),
        ("def f():\n    model = 1\n    del model\n    return lambda: model", ["error"]),
    ],
)
def test_a_closure_may_run_before_its_variable_is_deleted(project, code, expected):
    assert severities(project, {"a.py": f"{code}\n"}) == expected


@pytest.mark.parametrize(
    ("compat", "code", "lines"),
    [
        ("from typing import Literal", "from .compat import Literal\nmode: Literal['train', 'a b', 'x.y']", []),
        (
            "from typing_extensions import Literal as Of",
            "from pkg import compat\ndef f(a: compat.Of['train']): ...",
            [],
        ),
        (
            "try:\n    from typing import Literal\nexcept ImportError:\n    from typing_extensions import Literal",
            "from pkg.compat import Literal as L\nmode: list[L[\n    'train',\n    'test',\n]]",
            [],
        ),
        ("", "from typing import List\nmode: List['Gone']", [2]),
    ],
)
def test_strings_in_a_literal_that_another_module_passes_on_are_values(project, compat, code, lines):
    files = {"pkg/__init__.py": "", "pkg/compat.py": f"{compat}\n", "pkg/a.py": f"{code}\n"}
    assert [line for _, _, line in project.audit(files, "--select", "ruff").places] == lines


def test_the_nearest_name_in_scope_is_offered(project):
    code = "def f(batch_size):\n    return batch_sise\n\ndef g():\n    return batch_sizes, enumerat\n"
    findings = project.audit({"a.py": code}, "--select", "ruff").findings
    hints = sorted(one["message"].partition("`NameError`.")[2] for one in findings)
    assert hints == ["", " Did you mean `batch_size`?", " Did you mean `enumerate`?"]
