"""What Python's and libraries' functions give and take: bools, and arguments that cannot be None."""

GIVE_A_BOOL = frozenset(
    {
        *("bool", "isinstance", "issubclass", "hasattr", "callable", "any", "all"),
        *(f"os.path.{name}" for name in ("exists", "isfile", "isdir", "isabs", "islink")),
        *(f"torch.{name}" for name in ("is_tensor", "is_grad_enabled", "equal", "allclose")),
        *(f"torch.{part}.is_{name}" for part in ("cuda", "distributed") for name in ("available", "initialized")),
    }
)
"""By the callee's full name."""

METHODS_THAT_GIVE_A_BOOL = frozenset({"startswith", "endswith", "isdigit", "is_file", "is_dir"})
"""Of `str` and `pathlib.Path`."""

REFUSE_NONE = frozenset(
    {
        *("len", "int", "float", "abs", "round", "list", "tuple", "set", "frozenset", "dict", "sorted", "reversed"),
        *("enumerate", "zip", "range", "open", "sum", "iter", "next", "any", "all", "min", "max", "vars"),
        *("os.makedirs", "os.path.join", "os.path.exists", "os.path.isdir", "os.path.isfile", "os.path.dirname"),
        *("os.path.basename", "os.path.abspath", "os.path.expanduser", "pathlib.Path", "json.loads"),
    }
)
"""These raise TypeError when their first argument is None."""

REFUSE_NONE_SECOND = frozenset(
    {"torch.save", "json.dump", "pickle.dump", "os.path.join", "os.rename", "os.replace", "shutil.copy", "shutil.move"}
)
"""These raise when their second argument is None."""

GIVE_NONE_FOR_A_MISS = {"get": 1, "getenv": 1, "match": 2, "search": 2, "fullmatch": 2}
"""By their last names, with the number of arguments that come before any default."""

EXPECT_NONE = frozenset({"exit", "quit", "SystemExit", "assertIsNone", "assertIs", "assertFalse", "assertEqual"})
"""By their last names: these are given None to say that all went well, or to check that it is None."""

ADMIT_NONE = frozenset({"typing.Hashable", "types.NoneType", "typing.NoReturn", "typing.Never"})
"""Return types that None does not contradict."""

RESULT_IS_NOT_NEEDED = frozenset(
    {
        *("__init__", "__post_init__", "__del__", "__exit__", "__aexit__", "__setitem__", "__delitem__"),
        *("__setattr__", "__delattr__", "__setstate__"),
    }
)
"""Python calls these methods, and can do without their results."""
