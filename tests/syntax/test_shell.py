import random
import shutil
import subprocess
import textwrap

import pytest

from reviewer.syntax.shell import blocks
from reviewer.syntax.shell.words import HOLE
from reviewer.syntax.source import Source


def read(text, reader=blocks.in_script, head="run"):
    found = blocks.invocations_in(reader(Source(textwrap.dedent(text).encode())))
    return [(one, setting) for one, setting in found if one.words[0].text == head]


def shown(text, reader=blocks.in_script):
    return [" ".join(word.text.replace(HOLE, "?") for word in one.words[1:]) for one, _ in read(text, reader)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("A=1; run $A ${B:-2} ${C} x$C", ["1 2 ? x?"]),
        ('A=(--x 1); A+=(--y); run "${A[@]}"', ["--x 1 --y"]),
        ("for s in 1 2; do run --seed $s; done", ["--seed 1", "--seed 2"]),
        ('f() { local n=$1; run $n "$@"; }; n=0; f a b; run $n', ["a a b", "0"]),
        ("A=a; B=b; C=$A/$B/c\nrun $A/$B/c $C", ["a/b/c a/b/c"]),
        (': "${A:=$(( 2 * (C + 1) ))}"\nB="${B:-[$C]}"\nrun --a $A --b $B \\', ["--a ? --b ?"]),
        ('export C="cd a && run a.py \\\n  --x 1"; sbatch job.sub', ["a.py --x 1 ?"]),
        ("f() { run --x $1; }", ["--x ?"]),
        ("A=1; if c; then A=2; fi; run --a=$A", ["--a=? 2 ? 1 ?"]),
        ('A="--x"; c && A="$A --y"; run $A', ["--x ? --y ?"]),
        ("(A=1); run $A", ["?"]),
        ("A=1; read A; run $A", ["?"]),
        ("read -r -d '' A <<EOF\n--x 1 \\\n  --y $B\nEOF\nrun $A", ["--x 1 --y ?"]),
        ('C="run --x 1"; eval "$C"; srun bash -c "$C --y $Z"', ["--x 1", "--x 1 --y ?"]),
        ("run a > log 2>&1 --late | tee b", ["a --late"]),
        ("run \\\n  `# why` \\\n  --x", ["--x"]),
        ("A=$(run --x *.pt)", ["--x ?.pt"]),
    ],
)
def test_words_are_followed(script, expected):
    assert shown(script) == expected


def test_a_word_stands_where_it_is_written():
    ((one, _),) = read('A=(\n  --x 1\n)\nB="--y \\\n  --z"\nC=1\nrun "${A[@]}" $B \\\n  k=$C')
    assert [(word.text, word.line) for word in one.words[1:]] == [
        ("--x", 2),
        ("1", 2),
        ("--y", 4),
        ("--z", 5),
        ("k=1", 8),
    ]


@pytest.mark.parametrize(
    ("reader", "text", "setting"),
    [
        (blocks.in_makefile, "X ?= 1\nall:\n\t@run --x $(X)", "script"),
        (blocks.in_dockerfile, "RUN --mount=a run \\\n# why\n  --x 1", "script"),
        (blocks.in_config, "steps:\n  - run: |\n      X=1\n      run --x $X\n    name: a", "script"),
        (blocks.in_config, "# Usage: run \\\n#   --x 1\na: 1", "prose"),
        (blocks.in_rest, "It's so:\n\n.. code-block:: bash\n\n   run --x 1\n\nMore.", "example"),
        (blocks.in_markdown, "```console\n$ run --x 1\n```", "example"),
        (blocks.in_markdown, "```sh\nrun --x 1\nloss: 2 (falling\n```", "prose"),
        (blocks.in_script, "run --x 1\nif then (", "unparsed"),
        (blocks.in_script, "\ufeffrun \\\r\n  --x 1\r\n", "script"),
    ],
)
def test_commands_are_found_wherever_they_stand(reader, text, setting):
    assert shown(text, reader) == ["--x 1"]
    assert read(text, reader)[0][1] == setting


def test_what_a_reader_fills_in_is_unknown():
    assert shown("`run --x <your path> [--y 1] ... --z`", blocks.in_markdown) == ["--x ? ? ? --z"]


@pytest.mark.parametrize(
    "script",
    [
        "A=x\n" + 'A="$A $A"\n' * 60 + "run $A",
        "for a in 1 2 3 4 5 6 7 8; do " * 12 + "run $a; " + "done; " * 12,
        "f() { f; f; f; run; }; f",
        'A=\'eval "$A"; eval "$A"\'; eval "$A"; run',
        "run\n" + "(" * 3000 + "a" + ")" * 3000,
    ],
    ids=["doubling", "loops", "recursion", "eval", "nesting"],
)
def test_expansion_is_bounded(script):
    assert 0 < len(read(script)) < 20


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_words_are_those_that_bash_gives():
    chance = random.Random(0)
    start = 'A=\'a b\'\nB=(x "y z")\nC="--c=$A"\n'
    parts = [
        "--lr",
        "k=1",
        "a#b",
        '"a b"',
        "'a; $A'",
        "é",
        "$A/",
        '"$A"',
        '"p $A q"',
        "${D:-d}",
        '"${B[@]}"',
        "${B[@]}",
    ]
    parts += ["${C}", '"\\$A\\""', "''", "x=[1,2]", "a\\ b", '"$A $C"']
    lines = []
    for _ in range(300):
        words = ("".join(chance.choices(parts, k=chance.randint(1, 2))) for _ in range(chance.randint(1, 5)))
        lines.append("run" + "".join(chance.choice([" ", "\t", " \\\n  "]) + word for word in words))
    script = "run() { printf '%s|' \"$@\"; echo; }\n" + start + "\n".join(lines)
    printed = subprocess.run(["bash", "-f"], input=script, capture_output=True, encoding="utf-8", check=True).stdout
    for line, expected in zip(lines, printed.splitlines(), strict=True):
        ((one, _),) = read(start + line)
        assert "".join(f"{word.text}|" for word in one.words[1:]) == expected, line


def test_any_text_is_read_and_its_words_have_lines():
    chance, found = random.Random(0), 0
    pieces = [
        *"\n\r\t \\#&|;$(){}[]<>=\"'`é@",
        "\nrun ",
        "if a; then ",
        "; fi",
        "cd ",
        " --b",
        "X=1 ",
        "${X:-",
        "<<E\n",
    ]
    for _ in range(1500):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 20)))
        for one, _ in read(text, chance.choice([blocks.in_script, blocks.in_config, blocks.in_makefile])):
            assert all(1 <= word.line <= text.count("\n") + 1 for word in one.words), text
            found += 1
    assert found


def test_branches_may_give_one_text_plainly_and_through_a_variable():
    assert shown('B=1; if [ -f a ]; then A=1; else A=$B; fi; run --a "$A"') == ["--a 1"]
