import textwrap

import pytest

from tests.rules.marked import check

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
        ("if a:\n    x = 1\nx += b", 4, "`x` is assigned only in a branch of this."),
        ("for i in b:\n    if a.mean:\n        x = i\n    print(x)", 5, "`x` is assigned only in a branch of this."),
        ("x: int\nif a:\n    x = 1\nprint(x)", 5, "`x` is assigned only in a branch of this."),
        (
            "for i in a:\n    if i.ok:\n        x = i\n        break\nprint(x)",
            6,
            "`x` is assigned only if this loop runs.",
        ),
        ("match a:\n    case 1: x = 1\n    case _: b()\nprint(x)", 5, "`x` is assigned only in a branch of this."),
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
        "if a == 'sum':\n    x = 1\nif a == 'mean':\n    x = 2\nprint(x)",
        "is_main = a == 0\nif is_main:\n    x = 1\nif a == 0:\n    print(x)",
        "from sys import exit as stop\nif a:\n    x = 1\nelse:\n    stop('unknown')\nprint(x)",
        "try:\n    x = a()\nfinally:\n    b()\nprint(x)",
        "while a.may_retry():\n    try:\n        x = b()\n    except OSError:\n        continue\n    break\nprint(x)",
        "from tqdm import tqdm\nfor _, x in enumerate(tqdm(reversed(range(a)))):\n    pass\nprint(x)",
        "try:\n    for x in a:\n        b(x)\nexcept OSError:\n    print(x)",
        "for x in range(a):\n    pass\nprint(x)",
        "try:\n    import x\nexcept ImportError:\n    pass\nprint(x)",
    ],
)
def test_a_path_that_the_author_ruled_out_is_left_alone(project, body):
    assert project.review({}, function(body), *SELECT).findings == []


def test_outside_a_function_the_error_is_a_name_error(project):
    [finding] = project.review({}, {"a.py": "if input():\n    x = 1\nprint(x)\n"}, *SELECT).findings
    assert finding["message"].endswith("raises `NameError`.")


def test_an_old_one_is_not_reported_when_its_function_is_edited(project):
    before, after = (function(f"if a:\n    x = 1\n{read}") for read in ("print(x)", "b()\nreturn x"))
    assert [one["status"] for one in project.review(before, after, *SELECT).findings] == ["existing"]


def test_a_handler_that_carries_on_is_certain_unless_its_helper_never_returns():
    code = """
        from errors import give_up, report_error

        def first(path):
            try:
                rows = open(path)
            except OSError:
                report_error(path)
            return rows  # <- warning

        def second(path):
            try:
                rows = open(path)
            except OSError:
                give_up(path)
            return rows
        """
    errors = "def give_up(path):\n    raise SystemExit(path)\ndef report_error(path):\n    print(path)\n"
    check("possibly-unbound", {"a.py": code, "errors.py": errors})


def test_a_path_that_the_code_itself_foresees_is_certain():
    code = """
        def own_branch(name, mixture):
            if name and mixture:
                print("the name is ignored")
            elif name:
                rows = open(name)
            else:
                rows = mixture
            return rows  # <- warning

        def no_branch_of_its_own(role):
            if role.is_actor:
                model = open(role)
            elif role.is_critic:
                return None
            return model  # <- suspected

        def never_taken(**options):
            if options is not None:
                adapter = options.get("adapter")
            else:
                print("no options")
            return adapter  # <- suspected

        def by_default(path, resume=False):
            if resume:
                state = open(path)
            return state  # <- warning

        def not_by_default(path, fresh=True):
            if fresh:
                state = open(path)
            return state  # <- suspected

        def under_another_test(mean, verbose):
            if mean:
                loss = 1
            else:
                total = 2
            if verbose:
                print(loss)  # <- suspected
        """
    check("possibly-unbound", code)
