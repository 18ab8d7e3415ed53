"""What the first prompt holds, and what it leaves out."""

import json
import textwrap

from tests.model.messages_server import submit
from tests.model.scenes import DROPS_A_BATCH, WAS, review_floored, verdict

PACKER = """
    from sizes import padded


    class Packer:
        def pack_rows(self, rows, config):
            return len(rows)
"""
AROUND = {
    "packer.py": PACKER,
    "sizes.py": "def padded(count, multiple):\n    return -(-count // multiple) * multiple\n\n\nUNUSED = 1\n",
    "heir.py": "from packer import Packer\n\n\nclass Fast(Packer):\n    def pack_rows(self, rows, config): ...\n",
    "loop.py": """
        from packer import Packer


        def step(rows, config, rank):
            unrelated = 1
            if rank:
                pass
            else:
                return Packer().pack_rows(
                    rows, config
                )


        def other(worker, config):
            worker.pack_rows([], config)
            return config.use_cache
        """,
    "exports.py": '__all__ = ["use_cache"]\n',
    "conf/a.yaml": "data:\n  pad_multiple: 8\n  seed: 1\n",
    "conf/b.yaml": "data:\n  pad_multiple: 8\n",
    "conf/c.yaml": "data:\n  pad_multiple: null\n",
}


def prompt_for(project, server, before, after):
    outcome = project.review(before, after, "--ai", "--select", "model")
    assert [item for item in outcome.report["skipped"] if item["rule"] == "model"] == []
    return server.prompt("review") if server.requests else ""


def test_callers_callees_overrides_and_settings_come_with_the_change(project, server):
    after = {
        "packer.py": PACKER.replace("len(rows)", "padded(len(rows), config.pad_multiple)"),
        "README.md": "Run `train.py use_cache=false`.\n",
    }
    related = prompt_for(project, server, AROUND, after).partition("# Around the change")[2]
    passages = related.partition(">\n")[2].partition("\n</data")[0].split("\n\n")
    assert {head: [int(row.split()[0]) for row in rows] for head, *rows in map(str.splitlines, passages)} == {
        "loop.py: calls `Packer.pack_rows`": [4, 6, 8, 9, 10, 11],
        "loop.py: may call `Packer.pack_rows`": [14, 15],
        "heir.py: overrides `Packer.pack_rows`": [5],
        "sizes.py: is called by the change": [1, 2],
        "conf/a.yaml: sets `data.pad_multiple`": [2],
        "conf/c.yaml: sets `data.pad_multiple`": [2],
        "loop.py: reads `use_cache`": [14, 16],
    }


def test_only_hunks_that_change_the_syntax_tree_are_shown(project, server):
    edits = {
        "quotes": ("x = f('a', b)", 'x = f(\n    "a",\n    b,\n)', False),
        "comment": ("x = 1\ny = 2", "x = 1\n# Why.\ny = 2", False),
        "one_tuple": ("x = (a,)", "x = (a)", True),
        "dedent": ("if a:\n    b()\n    c()", "if a:\n    b()\nc()", True),
        "otherwise": ("if a:\n    b()\n    # Or.\n    c()", "if a:\n    b()\nelse:\n    # Or.\n    c()", True),
        "doubled": ("a()\nb()", "a()\nb()\nb()", True),
        "argument": ("f(\n    a,\n    b,\n)", "f(\n    a,\n    c,\n    b,\n)", True),
        "decorator": ("@a\n@b\ndef f(): ...", "@a\ndef f(): ...", True),
    }

    def module(side):
        functions = (f"def {name}():\n{textwrap.indent(texts[side], '    ')}\n" for name, texts in edits.items())
        return ("\n" * 20).join(functions)

    before, after = {"a.py": module(0), "b.py": "A = 'b'\n"}, {"a.py": module(1), "b.py": 'A = "b"\n'}
    prompt = prompt_for(project, server, before, after)
    assert {name: f"def {name}(" in prompt for name in edits} == {name: shown for name, (_, _, shown) in edits.items()}
    assert "File b.py" not in prompt


def test_a_change_of_layout_alone_costs_nothing(project, server):
    assert prompt_for(project, server, {"a.py": "A = 'a'\n"}, {"a.py": 'A = "a"  # Why.\n'}) == ""


def test_one_edit_is_shown_twice_and_then_by_its_line(project, server):
    def files(name):
        return {f"m{n}.py": f"def step_{n}(x):\n    x += {n}\n    return {name}(x, {n})\n" for n in range(5)}

    after = files("fit")
    after["m4.py"] = after["m4.py"].replace("fit(x, 4)", "fit(4, x)")
    prompt = prompt_for(project, server, files("train"), after)
    assert [f"def step_{n}" in prompt for n in range(5)] == [True, True, False, False, True]
    assert "They start at:\n+    3 |     return fit(x, 3)\n" in prompt


def test_a_statement_at_the_edge_of_an_excerpt_is_whole(project, server):
    table = "FAR = 0\nTABLE = [\n" + "".join(f"    {n},\n" for n in range(20)) + "]\n"
    prompt = prompt_for(project, server, {"a.py": f"{table}B = 1\n"}, {"a.py": f"{table}B = 2\n"})
    assert ("TABLE = [" in prompt, "FAR" in prompt) == (True, False)


def test_each_task_is_told_only_what_it_can_use(project, server, sandbox):
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    server.script("verify", verdict("confirmed", WAS))
    review_floored(project, files={"AGENTS.md": "Reduce in float32.", "docs/CONTRIBUTING.md": "Fork us first."})
    proposer, verifier = (json.dumps([request["system"], request["tools"]]) for request in server.requests)
    for text in ("assumptions", "Observation N", "A fix must", "with your fix", "docs/CONTRIBUTING.md\\n</"):
        assert (text in proposer, text in verifier) == (False, True)
    assert ("Fork us first." in proposer, "Fork us first." in verifier) == (True, False)
    assert "Reduce in float32." in proposer and "Reduce in float32." in verifier
    assert "under `absent`" in server.prompt("review")
    for padding in ('"title"', '"default": ""', '"default": []', '"$defs": {}'):
        assert padding not in verifier
    assert '"default": "head"' in verifier
