import textwrap

import pytest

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
    assert finding["message"] == "The docstring describes `file`, but `load` has no such parameter."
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
    ],
)
def test_what_is_left_alone(project, code):
    assert project.audit({"a.py": code}, *SELECT, "--profile", "assertive").findings == []


def test_a_class_s_docstring_is_held_against_its_constructor(project):
    code = 'class Router:\n    """Route.\n\n    Args:\n        gate: It.\n    """\n'
    code += "    def __init__(self):\n        self.top_k = 1\n"
    assert project.audit({"a.py": code}, *SELECT).places == [("docstring-signature", "a.py", 5)]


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
