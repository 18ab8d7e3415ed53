"""The vocabulary of annotations."""

_BUILTIN = ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")
_BY_A_STAR_IMPORT = (*_BUILTIN, "Any", "Optional", "Union", "Literal")
_COLLECTIONS = {"DefaultDict": "defaultdict", "OrderedDict": "OrderedDict", "Deque": "deque", "Counter": "Counter"}

ANYTHING = frozenset({"typing.Any", "object", "typing.Self", "typing.TypeAlias", "typing.Final", "typing.ClassVar"})
"""Annotations that name no class by themselves."""

PLAIN_TYPES = frozenset({"int", "float", "str", "bool", "list", "dict", "tuple", "set", "Path", "Tensor"})
"""The last names of classes so general that two values of one need have nothing to do with each other."""

FIRST_ARGUMENT = frozenset(
    {
        *("typing.Annotated", "typing.Final", "typing.ClassVar", "typing.Required", "typing.NotRequired"),
        *("typing.ReadOnly", "dataclasses.InitVar"),
    }
)
"""Forms that stand for their first argument."""

SEQUENCES = frozenset(
    {
        *("list", "set", "frozenset", "collections.deque", "typing.Sequence", "typing.MutableSequence"),
        *("typing.Iterable", "typing.Iterator", "typing.Collection", "typing.Generator", "typing.AsyncIterator"),
        *("typing.AsyncGenerator", "typing.AsyncIterable"),
    }
)
"""Generics whose first argument is the type of their items."""

MAPPINGS = frozenset(
    {"dict", "collections.defaultdict", "collections.OrderedDict", "typing.Mapping", "typing.MutableMapping"}
)
"""Generics whose arguments are the types of their keys and values."""

ENUMS = frozenset({"enum.Enum", "enum.IntEnum", "enum.StrEnum"})
"""Bases of a class whose only instances are the members that its body names."""


def canonical(name: str) -> str:
    """The one name that the tables use for something that several modules offer."""
    module, _, last = name.rpartition(".")
    if name not in _BY_A_STAR_IMPORT and module not in ("typing", "typing_extensions", "collections.abc"):
        return name
    if last in _COLLECTIONS:
        return f"collections.{_COLLECTIONS[last]}"
    return last.lower() if last in _BUILTIN else f"typing.{last}"
