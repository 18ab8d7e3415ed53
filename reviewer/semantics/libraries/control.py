"""Calls that decide what runs next. A method goes by its route, as in `argparse.ArgumentParser().error`."""

_PARSERS = (
    *("argparse.ArgumentParser", "optparse.OptionParser", "jsonargparse.ArgumentParser"),
    *("transformers.HfArgumentParser", "argparse._SubParsersAction().add_parser"),
    "argparse.ArgumentParser().add_subparsers().add_parser",
)

NEVER_RETURN = frozenset(
    {
        *("exit", "quit", "builtins.exit", "builtins.quit", "sys.exit", "os._exit", "os.abort", "_thread.exit"),
        *(f"os.exec{form}" for form in ("l", "le", "lp", "lpe", "v", "ve", "vp", "vpe")),
        *("typing.assert_never", "typing_extensions.assert_never", "six.reraise", "flask.abort"),
        *("pytest.exit", "pytest.fail", "pytest.skip", "pytest.xfail", "absl.app.run", "ray.actor.exit_actor"),
        *(f"{parser}().{method}" for parser in _PARSERS for method in ("error", "exit")),
        *(f"click.Context().{method}" for method in ("abort", "exit", "fail")),
        *("unittest.TestCase().fail", "unittest.TestCase().skipTest", "grpc.ServicerContext().abort"),
    }
)
"""These raise, or end the process."""

METHODS_THAT_MAY_NOT_RETURN = frozenset(name.rpartition(".")[2] for name in NEVER_RETURN if "()." in name)
"""On an object of unknown class, these may be the methods above."""

NO_RETURN = frozenset({"typing.NoReturn", "typing.Never"})
"""The annotations of a function that never returns."""

ENDLESS = frozenset({"itertools.count", "itertools.cycle"})
"""A loop over one of these goes on until it is left."""

SWALLOW_ERRORS = frozenset({"contextlib.suppress", "pytest.raises"})
"""Context managers after which the code goes on although their block raised."""

FALSE_OF_NONE = frozenset({"isinstance", "hasattr", "callable"})
"""Builtins that, as they are used, are true only if their first argument is not None."""

BUILTINS_WITH_EFFECTS = frozenset({"setattr", "delattr", "exec", "eval", "next", "super", "vars", "globals"})
"""Builtins through which a variable or attribute can change."""

KEEP_THE_ITEMS = frozenset(
    {
        *("enumerate", "list", "tuple", "sorted", "reversed", "iter"),
        *("tqdm.tqdm", "tqdm.auto.tqdm", "tqdm.notebook.tqdm", "rich.progress.track"),
    }
)
"""A loop over one of these makes a pass for each item of its first argument."""

COUNT_PASSES = frozenset({"range", "tqdm.trange", "tqdm.auto.trange", *ENDLESS})
"""A loop over one of these makes as many passes as its author asks for."""

BUILD_ANY_ITEMS = frozenset(
    {*COUNT_PASSES, "zip", "open", "dict", "set", "getattr", "map", "filter", "itertools.product", "itertools.chain"}
)
"""What these give depends wholly on their arguments, so two calls have nothing in common."""

SKIPPING_A_TEST = frozenset({"pytest.mark.skip", "unittest.skip"})
CALLED_BY_TEST_RUNNERS = ("test", "pytest_", "setup", "teardown", "load_tests", "__")
"""How the names start, in lower case, that pytest, unittest or Python itself looks for in a module."""
