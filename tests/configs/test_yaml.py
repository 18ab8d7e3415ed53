import pytest
from omegaconf import OmegaConf

from reviewer.core.errors import UnreadableError
from reviewer.syntax.source import Source
from reviewer.syntax.yaml import read_yaml
from reviewer.syntax.yaml_nodes import same
from tests.configs.composing import typed


def read(text):
    return read_yaml(Source(text if isinstance(text, bytes) else text.encode(), "a.yaml"))


def document(text):
    (only,) = read(text).documents
    return only


SCALARS = "1 1.0 1e-4 1.5E3 1_000 0x1f 010 09 1:30 .5 -.inf .nan yes Off ~ null 2024-01-02 '1' 1e 1.2.3 = ??? ${a.b}"


@pytest.mark.parametrize("text", [*SCALARS.replace(" = ", " ").split(), "", "!!str 1", "!!float 1", "|\n  a\n"])
def test_scalars_are_typed_as_omegaconf_types_them(text):
    real = OmegaConf.to_container(OmegaConf.create(f"key: {text}"))
    assert typed(document(f"key: {text}").plain()) == typed(real)


def test_equal_values_are_the_same_whatever_their_spelling():
    values = document("{a: 1e-4, b: 0.0001, c: 1, d: 1.0, e: true, f: '1'}").entries
    assert [(x, y) for x in values for y in values if x < y and same(values[x], values[y])] == [("a", "b")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_value_spans_from_its_key_to_its_last_line(ending, encoding):
    text = "a:\n  - é\n  - &x [1,\n    2]\n\n# aside\nb: |\n  one\n\nc:\n  d: *x\n\ne:\n\nf: >\n  last"
    entries = document(text.replace("\n", ending).encode(encoding)).entries
    spans = {key: (node.line, node.end_line) for key, node in entries.items()}
    assert spans == {"a": (1, 4), "b": (7, 8), "c": (10, 11), "e": (13, 13), "f": (15, 16)}


def test_a_key_with_no_value_ends_on_its_own_line():
    assert [(node.line, node.end_line) for node in document("? a\n\n? b\n").entries.values()] == [(1, 1), (3, 3)]


def test_lines_are_counted_as_git_counts_them():
    entries = document('a: 1\rb: "x\u2028y"\r\nc: 3\n').entries
    assert [node.line for node in entries.values()] == [1, 1, 2]


def test_the_first_merged_mapping_wins_and_own_keys_win_over_all():
    merged = document("a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc:\n  y: 3\n  <<: [*a, *b]").entries["c"]
    assert merged.plain() == {"x": 1, "y": 3, "z": 2}
    assert merged.entries["y"].beneath.text == "1"


def test_custom_tags_and_template_holes_are_opaque():
    entries = document("a: !ref <x>\nb: !!python/object/apply:os.getcwd []\nc: {{ name }}\nd: !!int x").entries
    assert {node.kind for node in entries.values()} == {"opaque"}


def test_each_document_is_read():
    assert [node.plain() for node in read("a: 1\n---\n---\nb: 2\n").documents] == [{"a": 1}, {"b": 2}]


def growing(levels, copies):
    rows = (f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * copies)}]" for n in range(1, levels))
    return "\n".join(["k0: &k0 x", *rows])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        pytest.param("a: &a\n  b: *a", "contains it", id="alias cycle"),
        pytest.param("a: *gone", "no anchor", id="unknown alias"),
        pytest.param(growing(12, 9), "too large", id="alias blow-up"),
        pytest.param(growing(100, 1), "levels deep", id="deep through aliases"),
        pytest.param("[" * 70 + "]" * 70, "levels deep", id="deep"),
        pytest.param("[" * 100_000, "nest", id="very deep"),
        pytest.param("{% if x %}\na: 1\n{% endif %}", "template", id="template"),
        pytest.param("a: 1\n b: 2", "not valid YAML: line 2", id="invalid"),
        pytest.param("a: \x07", "control character", id="control"),
        pytest.param("#" * 3_000_000, "the limit of 2 MB", id="huge"),
    ],
)
def test_bad_input_is_refused_with_its_cause(text, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(text)
