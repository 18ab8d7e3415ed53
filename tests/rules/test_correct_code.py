"""Correct code, in shapes that published packages use, which a rule could take for a fault."""

import pytest

PREFETCH = """
    def prefetch(loader):
        first = True
        for upcoming, label in loader:
            if not first:
                yield input, target
            first = False
            input = upcoming
            target = label
"""
OPTIONAL_MODULE = """
    import os

    if os.path.isfile(os.path.join(os.path.dirname(__file__), "__about__.py")):
        from lab.__about__ import *
"""
PLANNED_ITEM = '''
    """Readers.

    1. Map style
    TODO: 2. Iterable style
    """
'''
CALLBACK = """
    import torch.distributed as dist

    def search(study, trials):
        if dist.get_rank() == 0:
            def objective(trial):
                dist.broadcast_object_list([trial], src=0)

            study.optimize(objective)
        else:
            for _ in range(trials):
                dist.broadcast_object_list([None], src=0)
"""


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("ruff", PREFETCH),
        ("unresolved-import", OPTIONAL_MODULE),
        ("docstring-list", PLANNED_ITEM),
        ("rank-guarded-collective", CALLBACK),
    ],
)
def test_is_left_alone(project, rule, code):
    assert project.audit({"lab/__init__.py": code}, "--select", rule).findings == []


def test_a_name_that_every_turn_reads_before_assigning_is_still_an_error(project):
    code = "def total(rows):\n    for row in rows:\n        print(last)\n        last = row\n"
    assert project.audit({"a.py": code}, "--select", "ruff:F821").places == [("ruff:F821", "a.py", 3)]
