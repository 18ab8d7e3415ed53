import pytest

from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.examples import failing_examples


@pytest.mark.parametrize("rule", built_in_rules(), ids=lambda rule: rule.id)
def test_examples_beside_each_rule_hold(rule, analyser):
    assert rule.flags
    assert rule.allows
    assert list(failing_examples(rule, analyser)) == []
