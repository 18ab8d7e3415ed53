"""`--fix` on generated trees, judged by Python's parser, markdown-it and Hydra."""

import ast
import random
import re

import pytest
from markdown_it import MarkdownIt

from reviewer.tools.programs import version_of
from tests.configs.composing import by_hydra
from tests.configs.random_trees import hydra_tree

FIX = ("--select", "ruff,mdformat,redundant-override,duplicate-key,unused-waiver,torch-load", "--fix")
SETUP = {
    "ruff.toml": f'required-version = "{version_of("ruff")}"\nlint.select = ["F401", "W"]\n[format]',
    ".mdformat.toml": "extensions = []",
}
WAIVER = "reviewer: ignore[torch-load] stale"
STATEMENTS = (
    *("print( 1 )", "print(1)", "print(1)", "a=b=0XFF;print(a,b)", "print('(', \"it's\")", "print([1,\n2,\n      3,])"),
    *("print('''\none\n  two \nthree\n''')", 'print("""\n\n\n\n""", f\'{1+1=}\')', "print(1, \\\n  2)"),
    *(f"print(2)  # {WAIVER}", f"import os  # {WAIVER} # noqa: F401", f"print({', '.join(['123456789'] * 10)})"),
)
HEADS = ("for _ in 'ab':", "if (input()):", "while input( ):", "def f( *_ ):", "with open('a') :")
BLOCKS = (
    *("Plain text.", "Trailing. ", "Hard  \nbreak", "2 * 3 *", "__bold__ and *slanted*", "Title\n=====", "#  Head #"),
    *("* a\n* b", "+ a\n\n+ b", "- a\n    - b", "1) a\n2) b", "> quote\nlazy", "***", "See [g] and [text][H]."),
    *("[g]: one.md", "[h]: <two.md> 'Two'", "[g]: shadowed.md", "~~~\na  b\n~~~", "| a | b |\n|-|-|\n| 1 | 2 |"),
    *("<!-- WAIVER -->", "Text <!-- WAIVER -->", "    <!-- WAIVER -->", "````\n```\n<!-- WAIVER -->\n```\n````"),
)


def block(rng, indent, step, depth):
    lines = []
    for _ in range(rng.randint(1, 4)):
        if depth and rng.random() < 0.5:
            lines += [indent + rng.choice(HEADS), *block(rng, indent + step, step, depth - 1)]
        else:
            lines += [indent + rng.choice(STATEMENTS), *[""] * rng.choice((0, 0, 3))]
    return lines


def module(rng):
    text = "\n".join([*block(rng, "", rng.choice(("  ", "    ", "\t")), 3), ""])
    return text.replace("\n", rng.choice(("\n", "\n", "\r\n")))


def page(rng):
    parts = (part + rng.choice(("\n\n", "\n\n", "\n", "\n\n\n")) for part in rng.choices(BLOCKS, k=10))
    return "".join(parts).replace("WAIVER", WAIVER)


def rendering(text):
    html = re.sub(r"<!-- reviewer:.*?-->", "", MarkdownIt().enable("table").render(text))
    return re.findall(r"<pre>.*?</pre>|<[^>]*>|[^\s<]+", html, re.DOTALL)


def fixed_twice(project, files):
    """The files after `--fix`, which a second run leaves as they are."""
    project.audit({path: text.encode() for path, text in (SETUP | files).items()}, *FIX)
    fixed = {path: (project.root / path).read_bytes().decode() for path in files}
    assert "Made 0 fixes in 0 files." in project.audit({}, *FIX).err
    assert fixed != files
    return fixed


@pytest.mark.parametrize("seed", range(2))
def test_python_keeps_its_syntax_tree_and_its_noqa(project, seed):
    rng = random.Random(seed)
    files = {f"m{number}.py": module(rng) for number in range(15)}
    for path, text in fixed_twice(project, files).items():
        assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(files[path])), files[path]
        assert text.count("# noqa: F401") == files[path].count("# noqa: F401")
        assert WAIVER not in text


@pytest.mark.parametrize("seed", range(2))
def test_markdown_keeps_its_rendering(project, seed):
    rng = random.Random(seed)
    files = {f"p{number}.md": page(rng) for number in range(25)}
    for path, text in fixed_twice(project, files).items():
        assert rendering(text) == rendering(files[path]), files[path]


@pytest.mark.parametrize("seed", range(2))
def test_configs_compose_to_the_same_values(project, seed):
    def composed():
        runs = [(("model", model), ("experiment", experiment)) for model in "pq" for experiment in "pq"]
        return [repr(by_hydra(project.root / "conf", name, choices)) for name in ("train", "quick") for choices in runs]

    rng = random.Random(seed)
    files = {path: text + f"# {WAIVER}\n" * rng.randrange(2) for path, text in hydra_tree(rng).items()}
    project.write(files)
    before = composed()
    fixed_twice(project, files)
    assert composed() == before
