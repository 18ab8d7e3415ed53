from tests.rules.marked import check, found

RULE = "untracked-todo"


def test_new_comments():
    files = {
        "train.py": """
            a = 1  # TODO: tune  # <- note
            b = "# TODO: not a comment"
            # FIXME(someone): remove once
            # https://example.invalid/issues/3 is closed
            c = 3
            # TODO(PROJ-12): tracked
            """,
        "run.yaml": "steps: 1  # TODO raise  # <- note\n",
    }
    assert all(finding.assertive_only for finding in check(RULE, files, before={}))


def test_a_moved_todo_is_not_new_but_a_second_one_is():
    before = {"a.py": "x = 1  # TODO: tune\ny = 2\n", "b.py": "z = 3\n"}
    moved = {"a.py": "y = 2\n", "b.py": "z = 3\nif z:\n    x = 1  # TODO: tune\n"}
    assert not found(RULE, moved, before)
    assert [one.location.path for one in found(RULE, {"b.py": moved["b.py"]}, before)] == ["b.py"]
