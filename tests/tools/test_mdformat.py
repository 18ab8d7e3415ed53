import json
import random
import string

import mdformat
import pytest

from reviewer.tools.hunks import rewrites
from reviewer.tools.mdformat_rendering import formatted_page

MDFORMAT = ("--select", "mdformat")
TABLE = "| a | long |\n| -- | -- |\n| wide | b |\n"
PADDED = "| a    | long |\n| ---- | ---- |\n| wide | b    |\n"


def hook(*plugins, rev="1.0.0", **keys):
    entry = {"id": "mdformat", "additional_dependencies": plugins, **keys}
    return {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "mdformat", "rev": rev, "hooks": [entry]}]})}


def lines(outcome):
    assert outcome.report["skipped"] == []
    return [line for _, _, line in outcome.places]


@pytest.mark.parametrize(
    ("setup", "text", "expected"),
    [
        (hook("mdformat-gfm"), TABLE, [1]),
        (hook("mdformat-gfm"), PADDED, []),
        (hook("mdformat_tables==1.0", args=["--compact-tables"]), TABLE, []),
        (hook("mdformat-gfm") | {".mdformat.toml": "[plugin.tables]\ncompact_tables = true"}, PADDED, [1]),
        (hook(), TABLE, []),
        (hook(), "1. a\n2. b\n", [2]),
        (hook(args=["--number"]), "1. a\n2. b\n", []),
        (hook() | {".mdformat.toml": "number = true"}, "1. a\n1. b\n", [2]),
        (hook(args=["--wrap", "10"]), "one two three four\n", [1]),
        (hook(exclude="README"), "* a\n", []),
        (hook() | {".mdformat.toml": 'exclude = ["*.md"]'}, "* a\n", []),
        (hook("mdformat-black", rev="0.7.22"), "* a\n\n```python\nx=1\n```\n", [1]),
        ({"pyproject.toml": 'dependency-groups.dev = ["mdformat-gfm"]\n[tool.mdformat]'}, TABLE, [1]),
    ],
)
def test_it_runs_with_the_repository_s_options_and_plugins(project, setup, text, expected):
    assert lines(project.audit(setup | {"README.md": text}, *MDFORMAT)) == expected


@pytest.mark.parametrize("setup", [hook(), hook("mdformat-frontmatter"), {".mdformat.toml": ""}])
def test_front_matter_and_maths_are_never_rewritten(project, setup):
    text = "---\ntitle: Loss\n---\n\nThe loss is $a_{i} * \\alpha_{j}$ and \\[x\\] or [[Wiki]].\n\nA\n\nB\n\nEnd. \n"
    assert lines(project.audit(setup | {"README.md": text}, *MDFORMAT)) == [11]


def test_with_a_plugin_that_we_lack_only_spacing_is_reported(project):
    text = "- a\n    - b\n\nA\n\nB\n\n!!! note\n\n    Kept.\n\nC\n\nD\n\nEnd. \n"
    assert lines(project.audit(hook("mdformat-mkdocs") | {"README.md": text}, *MDFORMAT)) == [16]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_fix_is_the_formatter_s_output(project, encoding):
    [finding] = project.audit(hook() | {"README.md": "# Title\r\n* é\r\n".encode(encoding)}, *MDFORMAT).findings
    assert [edit["text"] for edit in finding["fix"]["edits"]] == ["\n- é\n"]


def test_a_bad_option_is_disclosed(project):
    outcome = project.audit(hook(args=["--wrap=wide"]) | {"README.md": "a\n"}, *MDFORMAT)
    assert "wrap" in outcome.report["skipped"][0]["reason"]


def test_a_changed_option_is_not_served_from_the_cache(project):
    assert lines(project.audit(hook() | {"README.md": "1. a\n2. b\n"}, *MDFORMAT)) == [2]
    assert lines(project.audit({".mdformat.toml": "number = true"}, *MDFORMAT)) == []


@pytest.mark.parametrize("wrap", ["keep", 12])
def test_our_rendering_is_mdformat_s_own(wrap):
    parts = [
        "* a\n* b",
        "- a\n\n- b",
        "+ a\n  > b\n  - c",
        "1. a\n2. b",
        "3) a",
        "- [x] done",
        "one two three ![a]",
        TABLE,
    ]
    parts += ["Hi![b](c) [^1]", "[^1]: note", "[a]: b.md", "***"]
    rng, options, extensions = random.Random(0), {"wrap": wrap, "number": True}, ("gfm", "tables", "footnote")
    for _ in range(30):
        text = "\n\n".join(rng.choices(parts, k=8))
        assert formatted_page(text, options, extensions) == mdformat.text(text, options=options, extensions=extensions)


def test_text_is_escaped_as_mdformat_escapes_it():
    rng, extensions = random.Random(0), ("gfm", "tables", "footnote")
    signs = [*string.punctuation, *"ab1  ", "a_b", "\n", "www.a.org", "http://a.org"]
    for _ in range(400):
        text = "".join(rng.choices(signs, k=6))
        assert formatted_page(text, {"wrap": "keep"}, extensions) == mdformat.text(text, extensions=extensions)


def test_a_long_page_is_matched_in_pieces_that_rebuild_it():
    old = ["[moved]: a.md", *(line for number in range(1500) for line in (f"* {number}", "", f"Text {number}", ""))]
    new = [*(line.replace("*", "-") for line in old[1:]), old[0]]
    found = rewrites(old, new)
    for rewrite in reversed(found):
        old[rewrite.line - 1 : rewrite.end_line] = rewrite.new
    assert old == new
    assert len(found) > 1000


@pytest.mark.parametrize(("settings", "count"), [("", 0), ('fail-on = "warning"', 1)])
def test_a_page_that_the_change_excludes_is_let_pass_unless_warnings_block(project, settings, count):
    before = {".mdformat.toml": "extensions = []\n", "index.md": "- a\n", "reviewer.toml": settings}
    after = {".mdformat.toml": 'extensions = []\nexclude = ["index.md"]\n', "index.md": "-   a\n"}
    assert len(project.review(before, after, *MDFORMAT).findings) == count
