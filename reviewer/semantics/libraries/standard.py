"""What Python's own library gives and takes, where its stubs hold at run time and in every version."""

GIVE_ONE_TYPE = frozenset(
    {
        *("str", "bytes", "int", "float", "bool", "list", "tuple", "set", "frozenset", "dict", "len", "range", "repr"),
        *("sorted", "map", "filter", "zip", "enumerate", "open", "input", "isinstance", "any", "all"),
        *(f"os.path.{name}" for name in ("join", "dirname", "basename", "abspath", "expanduser", "split", "splitext")),
        *("os.getcwd", "os.listdir", "os.getpid", "os.path.exists", "glob.glob", "json.dumps", "pathlib.Path"),
        *("time.time", "time.perf_counter", "time.monotonic", "datetime.datetime.now", "argparse.ArgumentParser"),
        *("collections.defaultdict", "collections.OrderedDict", "collections.Counter", "collections.deque"),
    }
)
"""The class of their result does not depend on that of their arguments."""

READ_THE_ENVIRONMENT = frozenset({"os.getenv", "os.environ.get"})
"""These give a string or their default."""

METHODS_THAT_GIVE_ONE_TYPE = frozenset(
    {
        *("format", "join", "split", "rsplit", "splitlines", "strip", "lstrip", "rstrip", "replace", "lower", "upper"),
        *("encode", "decode", "keys", "values", "items", "copy", "read", "readline", "readlines", "read_text"),
        *("resolve", "absolute", "expanduser", "glob", "rglob", "iterdir", "parse_args", "strftime"),
    }
)
"""The same, for methods of what those give."""

CHECK_THEIR_ARGUMENTS = frozenset(
    {
        *("len", "range", "int", "float", "abs", "list", "tuple", "set", "enumerate", "next", "any", "all"),
        *("json.loads", "pickle.loads", "os.makedirs", "os.path.exists", "os.path.isdir", "os.path.isfile"),
        *("pathlib.Path", "time.sleep", "math.sqrt", "math.log", "math.exp", "random.shuffle", "random.choice"),
    }
)
"""These raise TypeError for a first argument of a class that their stub refuses."""

TAKE_AN_OPEN_FILE = {"json.load": 0, "json.dump": 1, "pickle.load": 0, "pickle.dump": 1, "tomllib.load": 0}
"""By that argument's position. A path or text in its place raises."""

VIEWS = frozenset(f"{mapping}_{part}" for mapping in ("dict", "odict") for part in ("keys", "values", "items"))
"""What a mapping's `keys`, `values` and `items` give. No mapping's can be indexed."""

JOINING_OPERATORS = {"dict": {"|"}, "list": {"+"}, "tuple": {"+"}, "set": {"|", "&", "-", "^"}}
"""Two containers of one kind take these, whatever their items are."""

CLOSED_CLASSES = frozenset(
    {"str", "bytes", "int", "float", "bool", "list", "tuple", "set", "dict", "range", "map", "zip", "generator", *VIEWS}
)
"""No code can give their objects another attribute."""

SETTLED_MODULES = frozenset({"datetime", "json", "math", "random", "re", "glob", "copy", "itertools", "functools"})
"""Their public names are the same on every platform, and no recent version has dropped one."""
