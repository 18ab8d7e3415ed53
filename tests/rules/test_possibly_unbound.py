import textwrap

import pytest

SELECT = ("--select", "possibly-unbound", "--profile", "assertive")


def function(body):
    return {"a.py": f"def f(a, b):\n{textwrap.indent(body, '    ')}\n"}


@pytest.mark.parametrize(
    ("body", "line", "proof"),
    [
        ("if a:\n    x = 1\nif b:\n    print(x)", 5, "`x` is assigned only in a branch of this."),
        (
            "for _ in range(b):\n    for x in a:\n        pass\n    print(x)",
            5,
            "`x` is assigned only if this loop runs.",
        ),
        ("try:\n    x = a()\nexcept OSError:\n    b()\nx.close()", 6, "`x` is assigned only if nothing fails first."),
    ],
)
def test_a_path_with_no_assignment_is_suspected(project, body, line, proof):
    [finding] = project.review({}, function(body), *SELECT).findings
    assert (finding["line"], finding["confidence"], finding["evidence"][0]["text"]) == (line, "suspected", proof)


@pytest.mark.parametrize(
    "body",
    [
        "if a.rank == 0:\n    x = 1\nb()\nif a.rank == 0 and b:\n    print(x)",
        "if a:\n    x = 1\nif not a:\n    return\nprint(x)",
        "found = b()\nif a:\n    x, found = 1, True\nif found:\n    print(x)",
        "if a == 'sum':\n    x = 1\nelif a == 'mean':\n    x = 2\nprint(x)",
        "for x in range(a):\n    pass\nprint(x)",
        "try:\n    import x\nexcept ImportError:\n    pass\nprint(x)",
    ],
)
def test_a_path_that_the_author_ruled_out_is_left_alone(project, body):
    assert project.review({}, function(body), *SELECT).findings == []


def test_an_old_one_is_not_reported_when_its_function_is_edited(project):
    before, after = (function(f"if a:\n    x = 1\n{read}") for read in ("print(x)", "b()\nreturn x"))
    assert project.review(before, after, *SELECT).findings == []
