import random
import textwrap

import pytest

from reviewer.syntax.python.docstrings import docstrings
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

SELECT = ("--select", "docstring-signature")


def function(docstring, signature="path, strict", above="", body="return 1"):
    text = textwrap.indent(f'"""Load it.\n\n{docstring}\n"""\n{body}\n', "    ")
    return f"{above}\ndef load({signature}):\n{text}".lstrip()


@pytest.mark.parametrize(
    "docstring",
    [
        "Args:\n    file: Where.\n    strict: How.",
        "Arguments:\n    file (dict[str, tuple(int)], optional):\n        Where: here.\n    strict (bool): How.",
        "Args:\n- `file`: Where.\n- `strict`: How.\nReturns:\n    one: A number.",
        "Parameters\n----------\nfile, strict : str\n    Where.\n\nReturns\n-------\nstate : dict",
        ":param str file: Where.\n:param strict: How.\n:returns: It.",
    ],
)
def test_a_renamed_parameter_is_one_warning_with_its_line(project, docstring):
    code = function(docstring, "file_path, strict")
    [finding] = project.audit({"a.py": code}, *SELECT).findings
    line = code.splitlines()[finding["line"] - 1]
    assert finding["message"] == (
        "The docstring describes `file`, but `load` has no such parameter. Did you mean `file_path`?"
    )
    assert finding["fix"]["edits"][0]["text"] == line.replace("file", "file_path") + "\n"


@pytest.mark.parametrize(
    "code",
    [
        function("Args:\n    path: Where.\n    strict: How.\n\nBeware: this is slow.\nspeed: low"),
        function("Args:\n    path: Where.\n    strict: How.\n\n    Note: this is slow.\n    See https://example.org"),
        function("Args:\n    path: Where.\n\nKeyword Args:\n    strict: How.", "path, *, strict"),
        function("Args:\n    path: Where.\n\nKeyword Args:\n    device: Which.", "path, **options"),
        function("Args:\n    path: Where.\n    *rest: More.\n    **options: More.", "path, *rest, **options"),
        function("Args:\n    config: Keys:\n        lr: The rate.", "config"),
        function("Args:\n    config: Keys:\n    lr: The rate.", "config", body="return config['lr']"),
        function("Args:\n    path: Where.\n    device: Injected.", "path", above="@with_device"),
        function("Args:\n    other: What.", above="@overload  # the first form", body="..."),
        function("Args:\n    other: What.\n\nYields:\n    It.\n\nRaises:\n    OSError: Bad.", above="@abstractmethod"),
        function("Args:\n    other: What.", body="raise NotImplementedError"),
        function("Args:\n    path: Where.", "self, path, _unused"),
        function("Args:\n    See `load_state`."),
        function("Args:\n    path: Where.\n    lambda\\_ (float): How hard.", "path, lambda_").replace('"""L', 'r"""L'),
        function("Args:\n    path: Where to\n    look (on every rank).\n    strict: Is the\n    first - rarely."),
        function("Args:\n    path: Where.\n    strict: One of\n    - keys: Names only.\n    - shapes: Sizes too."),
        function("Args:\n    path: Where.\n    strict: How.\n\n    IMPORTANT: slow.\n    HF_TOKEN: read if set."),
        function("Args:\n    path: Where.\n    strict: How.\n    Returns:\n    state: It."),
        function("Parameters\n----------\npath, strict : str\n\nReturns\n=======\nstate : dict"),
        function("Parameters\n----------\npath, strict : str\n\nReturns:\nstate : dict"),
        function("Args:\n    path: Where.\n    file: Old.", "path", above='@deprecated_alias(file="path")'),
        function("Args:\n    path: Where.\n    device: Injected.", "path", above="@inject(torch.device)"),
        function(
            ":param path: Where.\n\nExample::\n\n    def hook(state):\n        '''\n        :param state: It.'''",
            "path",
        ),
    ],
)
def test_what_is_left_alone(project, code):
    assert project.audit({"a.py": code}, *SELECT, "--profile", "assertive").findings == []


def test_a_class_s_docstring_is_held_against_its_constructor(project):
    code = 'class Router:\n    """Route.\n\n    Args:\n        gate: It.\n    """\n'
    code += "    def __init__(self):\n        self.top_k = 1\n"
    assert project.audit({"a.py": code}, *SELECT).places == [("docstring-signature", "a.py", 5)]


@pytest.mark.parametrize("rest", ["        self.gate = make()\n", "    def forward(self, gate):\n        return 1\n"])
def test_a_module_s_docstring_may_describe_its_weights_or_its_call(project, rest):
    code = 'class Router:\n    """Route.\n\n    Parameters:\n        gate: It.\n    """\n'
    code += f"    def __init__(self, top_k):\n        self.top_k = top_k\n{rest}"
    assert project.audit({"a.py": code}, *SELECT).findings == []


@pytest.mark.parametrize(
    "code",
    [
        function("Args:\n    path, TILE: Where.\n    BLOCK: Size.", "path, TILE", above="@triton.jit"),
        function("Args:\n    path (str) Where.\n    mode (str) - How.", "path", above="@torch.no_grad()"),
        function("Args:\n    - path: Where.\n    - mode: How.", "path", above="@functools.lru_cache(maxsize=1)"),
    ],
)
def test_a_removed_parameter_is_found_under_a_known_decorator(project, code):
    assert project.audit({"a.py": code}, *SELECT).places == [("docstring-signature", "a.py", 7)]


@pytest.mark.parametrize(("first", "count"), [("print(args)", 1), ("kwargs.pop('mode')", 0)])
def test_a_decorator_of_the_project_is_followed(project, first, count):
    wrapper = f"    def wrapper(*args, **kwargs):\n        {first}\n        return inner(*args, **kwargs)\n"
    files = {
        "timing.py": f"def timed(inner):\n{wrapper}    return wrapper\n",
        "a.py": function("Args:\n    path: Where.\n    mode: How.", "path", above="from timing import timed\n@timed"),
    }
    assert len(project.audit(files, *SELECT).findings) == count


@pytest.mark.parametrize(
    ("path", "config", "expected"),
    [("a.py", "", ["note"]), ("test_a.py", "", []), ("a.py", 'lint.ignore = ["D417"]', [])],
)
def test_a_parameter_that_is_left_out_is_a_note(project, path, config, expected):
    findings = project.audit({path: function("Args:\n    path: Where."), "ruff.toml": config}, *SELECT).findings
    assert [finding["severity"] for finding in findings] == expected


def test_missing_sections_show_only_when_assertive_and_unusual(project):
    full, bare = function("Args:\n    path: Where.", "path"), function("It is slow.", "path")
    files = {"usual.py": full * 2 + bare, "mixed.py": full * 2 + bare * 3}
    assert project.audit(files, *SELECT).findings == []
    assert [one["path"] for one in project.audit({}, *SELECT, "--profile", "assertive").findings] == ["usual.py"]


PIECES = [
    *"\n\n\t\r :,/-*`([])é",
    *("\n    ", "\n        ", "\n    Args:\n", "\n    Parameters\n    ---\n", "\n    Returns:\n", "\n    :param "),
    *("path", "mode: ", "strict (bool): ", "**", " and ", "- ", "1. A. ", "2. B. "),
]


def test_every_entry_of_any_docstring_stands_where_it_is_said_to():
    chance, found = random.Random(0), 0
    for _ in range(500):
        noise = "".join(chance.choices(PIECES, k=chance.randint(0, 25)))
        file = parse_python(Source(f'def load(path):\n    r"""{noise}"""\n    return 1\n'.encode()))
        for docstring in docstrings(file).values():
            assert all(file.text.startswith(line.text, line.offset) for line in docstring.lines), noise
            assert all(file.text.startswith(entry.name, entry.offset) for entry in docstring.entries or ()), noise
            found += len(docstring.entries or ())
    assert found


def test_a_stale_entry_matters_less_in_a_test_and_in_another_project_s_file(project):
    code = function("Args:\n    path: Where.\n    strict: Whether.", "path")
    files = {"a.py": code, "tests/test_a.py": code, "b.py": f"# Adapted from another trainer\n{code}"}
    findings = project.audit(files, "--select", "docstring-signature").findings
    assert [(one["path"], one["severity"]) for one in findings] == [("a.py", "warning"), ("tests/test_a.py", "note")]


def test_an_underscore_escaped_in_a_plain_string_is_one(project):
    code = function("Args:\n    path: Where.\n    lambda\\\\_ (float): How hard.", "path, lambda_")
    assert project.audit({"a.py": code}, *SELECT).findings == []
