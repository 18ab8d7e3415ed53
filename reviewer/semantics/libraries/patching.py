"""The calls with which tests replace a thing by its dotted name."""

PATCHERS = frozenset({"unittest.mock.patch", "mock.patch", "mocker.patch", "monkeypatch.setattr"})
