"""Testing for folders, and making them."""

MAKE_A_FOLDER = frozenset({"makedirs", "mkdir"})
TEST_FOR_A_PATH = frozenset({"exists", "isdir", "is_dir", "lexists"})
SAME_PATH = frozenset({"Path", "str", "fspath"})
CATCH_AN_EXISTING_FOLDER = frozenset({"FileExistsError", "OSError", "IOError", "Exception", "BaseException"})
NEVER_LOCK = ("open", "torch.", "contextlib.nullcontext")
"""How the context managers start that neither keep ranks apart nor swallow an error."""
