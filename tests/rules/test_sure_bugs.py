import pytest

from reviewer.tools.ruff_config import RAISING
from tests.rules.marked import check, found

RAISES = {
    "F501": "'%' % (1,)",
    "F502": "'%(a)s' % (1,)",
    "F505": "'%(a)s %(b)s' % {'a': 1}",
    "F507": "'%s %s' % (1,)",
    "F508": "'%(a)*s' % {'a': 1}",
    "F509": "'%y' % (1,)",
    "F521": "'{'.format(1)",
    "F525": "'{} {1}'.format(1, 2)",
    "PLE0241": "class Twice(int, int): ...",
    "PLE0643": "[1, 2][2]",
    "PLE1507": "import os; os.getenv(1)",
    "PLW0245": "class Child:\n    def run(self):\n        super.run()\nChild().run()",
    "PLW1501": "open('a', 'rw')",
    "RUF016": "[1, 2]['a']",
}


def test_each_error_raises_what_it_says_although_the_config_ignores_it():
    files = {f"{code}.py": f"{text}\n" for code, text in RAISES.items()}
    findings = found("ruff", files | {"ruff.toml": "lint.select = []\nlint.ignore = ['F', 'PL', 'RUF']"})
    said = {one.rule: one for one in findings if one.rule == f"ruff:{one.location.path[:-3]}"}
    assert sorted(said) == sorted(f"ruff:{code}" for code in RAISING)
    for code, text in RAISES.items():
        with pytest.raises(Exception, match=r".") as raised:
            exec(text, {})
        assert said[f"ruff:{code}"].severity == "error"
        assert said[f"ruff:{code}"].message.startswith(f"This line raises `{raised.typename}`.")


def test_warnings_and_what_only_looks_like_them():
    check(
        "ruff",
        {
            "plain.py": "__all__ = ['gone']  # <- warning\n",
            "objects.py": "import os\n\n__all__ = [os]  # <- warning\n",
            "lazy.py": "__all__ = ['later']\n\ndef __getattr__(name): ...\n",
            "logs.py": "import logging\n\nlogger = logging.getLogger()\nlogger.info('step {}', 1)  # <- warning\n",
            "braces.py": "from loguru import logger as base\n\nlogger = base.bind()\nlogger.info('step {}', 1)\n",
            "caught.py": "try:\n    open('a', 'rw')  # <- warning\nexcept ValueError:\n    print()\n",
            "rows.py": "def rows():\n    yield 1\n    raise StopIteration  # <- warning\n",
        },
    )


@pytest.mark.parametrize("code", ["print(end='', end='')", "def scale(x, x): ..."])
def test_a_name_given_twice_compiles_on_no_python(project, code):
    [finding] = project.audit({"a.py": f"{code}\n"}, "--select", "ruff").findings
    assert (finding["rule"], finding["severity"]) == ("ruff:invalid-syntax", "error")


@pytest.mark.parametrize(
    ("result", "config", "count"),
    [("super().__init__()", "", 0), ("super().__init__()", 'lint.select = ["PLE"]', 1), ("self", "", 1)],
)
def test_a_constructor_may_return_the_none_of_another(result, config, count):
    files = {"a.py": f"class A(dict):\n    def __init__(self):\n        return {result}\n", "ruff.toml": config}
    assert len(found("ruff:PLE0101", files)) == count
