"""Calls that take the name of an entry or attribute, by their last names."""

LOOK_UP_A_KEY = {"get": 0, "pop": 0, "getenv": 0, "getattr": 1, "hasattr": 1}
"""The position of the name. A default may follow it."""

STORE_A_KEY = {"setdefault": 0, "setattr": 1}
"""The position of the name."""

TEST_TEXT = frozenset({"startswith", "endswith"})
"""These compare their owner with a string."""
