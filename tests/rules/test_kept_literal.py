import pytest

from tests.rules.marked import found

CALL = "def train_{0}(args):\n    {0} = build(args.{0})\n    return optimizer({0}, betas={1})\n"
OLD = {f"{name}.py": CALL.format(name, "(0.9, 0.95)") for name in ("sft", "dpo", "ppo")}


def places(value, edited, before=OLD):
    after = {f"{name}.py": CALL.format(name, value) for name in edited}
    return [(one.location.path, one.location.line) for one in found("missed-copy", after, before) if not one.suspected]


def test_one_call_keeps_the_literal_that_became_a_setting():
    assert places("args.betas", ["sft", "dpo"]) == [("ppo.py", 3)]


@pytest.mark.parametrize(
    ("value", "edited"),
    [("args.betas", ["sft"]), ("args.betas", ["sft", "dpo", "ppo"]), ("args.BETAS", ["sft", "dpo"])],
)
def test_one_edit_all_edits_or_a_named_constant(value, edited):
    assert places(value, edited) == []


def test_a_call_that_has_no_such_settings():
    before = OLD | {"ppo.py": "def tune(model):\n    return optimizer(model, betas=(0.9, 0.95))\n"}
    assert places("args.betas", ["sft", "dpo"], before) == []
