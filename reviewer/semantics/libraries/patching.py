"""The calls with which tests replace a thing by its dotted name."""

PATCHERS = frozenset({"unittest.mock.patch", "mock.patch", "mocker.patch", "monkeypatch.setattr"})

PATCH_BY_PATH = frozenset({"patch", "setattr"})
PATCH_AN_ATTRIBUTE = frozenset({"object", "setattr"})
"""The last names of those that take a dotted path, and of those that take an object and a name."""

GIVE_THE_STAND_IN = {"new": False, "value": False, "side_effect": True, "wraps": True}
"""Their keywords for a function, with whether a mock stands in front of it."""
