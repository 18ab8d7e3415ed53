"""The version of Python 3 that first had each of the names which code most often uses too early."""

_NAMES = {
    8: """importlib.metadata functools.cached_property math.prod shlex.join
        typing.Literal typing.Protocol typing.TypedDict typing.Final typing.get_args typing.get_origin""",
    9: "zoneinfo graphlib functools.cache asyncio.to_thread ast.unparse math.lcm typing.Annotated",
    10: """itertools.pairwise contextlib.aclosing dataclasses.KW_ONLY types.UnionType types.NoneType
        inspect.get_annotations importlib.metadata.packages_distributions
        typing.ParamSpec typing.Concatenate typing.TypeAlias typing.TypeGuard typing.is_typeddict""",
    11: """tomllib enum.StrEnum datetime.UTC contextlib.chdir hashlib.file_digest logging.getLevelNamesMapping
        asyncio.TaskGroup asyncio.timeout asyncio.Runner asyncio.Barrier http.HTTPMethod math.cbrt math.exp2
        typing.Self typing.Never typing.LiteralString typing.Required typing.NotRequired typing.Unpack
        typing.TypeVarTuple typing.assert_never typing.assert_type typing.dataclass_transform""",
    12: "itertools.batched collections.abc.Buffer math.sumprod typing.override typing.TypeAliasType",
    13: "copy.replace warnings.deprecated os.process_cpu_count typing.ReadOnly typing.TypeIs typing.NoDefault",
    14: "annotationlib string.templatelib functools.Placeholder",
}
ADDED_IN = {name: minor for minor, names in _NAMES.items() for name in names.split()}
"""By full name."""

KEYWORDS_ADDED_IN = {
    ("zip", "strict"): 10,
    ("dataclasses.dataclass", "kw_only"): 10,
    ("dataclasses.dataclass", "slots"): 10,
    ("dataclasses.field", "kw_only"): 10,
}
"""By function and keyword."""

UNIONS_ADDED_IN = 10
"""For `int | None` where it is evaluated."""
