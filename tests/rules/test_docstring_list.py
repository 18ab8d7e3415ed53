import pytest

SELECT = ("--select", "docstring-list")


def documented(text):
    return {"a.py": f'def f():\n    """Do it.\n\n    {text}\n    """\n'}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1. Pad the batch.", "2. Split it."),
        ("3) pad the batch", "4) Split it"),
        ("1. Pad the batch", "2. Split it"),
        ("- Pad the batch.", "- Split it."),
        ("* `ids`: the tokens", "* `mask` (bool): the padding"),
    ],
)
def test_the_fix_puts_the_second_item_on_its_own_line(project, first, second):
    [finding] = project.audit(documented(f"{first} {second}"), *SELECT).findings
    assert finding["line"] == 4
    assert finding["fix"]["edits"][0]["text"] == f"    {first}\n    {second}\n"


def test_an_item_buried_in_a_continuation_line(project):
    [finding] = project.audit(documented("- Pad the\n      batch. - Split it."), *SELECT).findings
    assert finding["fix"]["edits"][0]["text"] == "      batch.\n    - Split it.\n"


@pytest.mark.parametrize(
    "text",
    [
        "1. Divide by 2. Then pad.",
        "1. Use version 2. Then pad.\n    2. Split.",
        "1. Pad.\n    2. Requires Python 3. Older ones fail.",
        "1. Pad.\n    2. Apply Eq. 3. The result is scaled.",
        "1. Add length + 2. The rest is padding.",
        "- size: length - offset",
        "- weights: scale * values",
        "- Run `a. - b` first.",
        "First 1. Pad. 2. Split.",
        "```\n    - a. - b\n    ```",
    ],
)
def test_arithmetic_prose_and_code_are_left_alone(project, text):
    assert project.audit(documented(text), *SELECT).findings == []
