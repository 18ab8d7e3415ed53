import json
import tomllib

import pytest

from reviewer.core.errors import UnreadableError
from reviewer.syntax.documents import MOST_CHARACTERS, read_json, read_toml
from reviewer.syntax.source import Source

TOML = '''# A comment with [brackets] and a "quote
name = """
[not.a.table]
"""
optim.lr = 3e-4
[data]
"the size" = [
  1,  # ]
  2,
]
kind = {a = 'x#['}

[[stage]]
steps = 1
[[stage]]
steps = 2
[stage.eval]
on = true
'''
AS_SAVED = [str.encode, lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig")]


@pytest.mark.parametrize("saved", AS_SAVED)
def test_toml_has_its_values_and_their_lines(saved):
    table = read_toml(Source(saved(TOML)))
    assert table.plain() == tomllib.loads(TOML)
    lines = {".".join(keys): node.line for keys, node in table.walk()}
    wanted = {"name": 2, "optim.lr": 5, "data": 6, "data.the size": 7, "data.kind.a": 11, "stage.1.steps": 16}
    assert lines.items() >= {**wanted, "stage.0": 13, "stage.1.eval.on": 18}.items()


@pytest.mark.parametrize("saved", AS_SAVED)
def test_json_has_its_values_and_their_lines(saved):
    value = {"name": "a: b\t#", "optim": {"lr": 1e-05, "on": "yes", "sizes": [1, None]}}
    document = read_json(Source(saved(json.dumps(value, indent="\t"))))
    assert (document.plain(), document.at(["optim", "on"]).line) == (value, 5)


@pytest.mark.parametrize(
    ("read", "text", "reason"),
    [
        (read_toml, "[[", "not valid TOML"),
        (read_json, "a: 1", "not valid JSON"),
        (read_json, "1" * (MOST_CHARACTERS + 1), "limit"),
    ],
    ids=["toml", "json", "large"],
)
def test_what_cannot_be_read_is_named(read, text, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(Source(text.encode()))
