import pytest

from reviewer.configs.hydra_code import HYDRA_USE
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source


@pytest.mark.parametrize(
    ("head", "decorator"),
    [
        ("import hydra", "hydra.main"),
        ("import hydra as app", "app.main"),
        ("from hydra import main as start", "start"),
        ("from hydra import compose, main as start", "start"),
        ("from hydra import (  # the (one) entry\n    compose,\n    main as start,\n)", "start"),
        ("from hydra import compose, \\\n    main as start", "start"),
        ("from hydra.main import main as start", "start"),
        ("from runner import hydra_runner as start", "start"),
        ("import hydra\nstart = hydra.main", "start"),
        ("import hydra\nfrom train import main as train", "hydra.main"),
    ],
)
def test_an_excerpt_starts_hydra_where_the_whole_file_does(head, decorator):
    source = Source(
        f"{head}\n\n@{decorator}(config_path='conf', config_name='a')\ndef run(cfg): ...\n".encode(), "a.py"
    )
    expected = [(head.count("\n") + 3, "conf", "a", True)]
    assert HYDRA_USE.extract(parse_python(source)).starts == expected
    assert HYDRA_USE.extract(HYDRA_USE.excerpt(source)).starts == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_decorator_is_told_from_a_call_whatever_ends_the_lines(ending):
    lines = ["import hydra", "@hydra.main('conf', 'a')", "def run(cfg): ...", "hydra.initialize('other')", ""]
    starts = HYDRA_USE.extract(HYDRA_USE.excerpt(Source(ending.join(lines).encode(), "a.py"))).starts
    assert [start[1:] for start in starts] == [("conf", "a", True), ("other", "", False)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("config_path=None, config_name='stored'", [("", "stored")]),
        ("config_path='conf', config_name=NAME", [("conf", "")]),
        ("config_path=FOLDER, config_name='a'", []),
        ("config_name=NAME", []),
    ],
)
def test_a_start_needs_a_folder_or_else_a_name_that_is_written_out(arguments, expected):
    source = Source(f"import hydra\n@hydra.main({arguments})\ndef run(cfg): ...\n".encode(), "a.py")
    assert [(start.folder, start.config_name) for start in HYDRA_USE.extract(parse_python(source)).starts] == expected
