"""The libraries that make a class's fields, and its constructor, from its annotations."""

from typing import Literal

RecordKind = Literal["dataclass", "attrs", "pydantic", "namedtuple", "typeddict", "msgspec"]

CLASSIC_ATTRS = frozenset({"attr.s", "attr.attrs", "attr.attributes"})
"""Without `auto_attribs`, these take no notice of annotations."""

RECORD_DECORATORS: dict[str, RecordKind] = {
    **dict.fromkeys(("dataclasses.dataclass", "pydantic.dataclasses.dataclass", "flax.struct.dataclass"), "dataclass"),
    **dict.fromkeys((*CLASSIC_ATTRS, "attr.dataclass", "attr.define", "attr.frozen", "attr.mutable"), "attrs"),
    **dict.fromkeys(("attrs.define", "attrs.frozen", "attrs.mutable"), "attrs"),
}

RECORD_BASES: dict[str, RecordKind] = {
    **dict.fromkeys(("pydantic.BaseModel", "pydantic.main.BaseModel", "pydantic.v1.BaseModel"), "pydantic"),
    **dict.fromkeys(("pydantic.BaseSettings", "pydantic_settings.BaseSettings"), "pydantic"),
    "typing.NamedTuple": "namedtuple",
    "typing.TypedDict": "typeddict",
    "msgspec.Struct": "msgspec",
}

ATTRS_SPECIFIERS = frozenset({"attr.ib", "attr.attrib", "attr.attr", "attr.field", "attrs.field"})

DEFAULT_COMES_FIRST = frozenset(
    {"pydantic.Field", "pydantic.fields.Field", "pydantic.v1.Field", "attr.ib", "attr.attrib", "attr.attr"}
)
"""Specifiers that also take the default by position."""

SPECIFIERS = ATTRS_SPECIFIERS | DEFAULT_COMES_FIRST | {"dataclasses.field", "msgspec.field", "flax.struct.field"}
"""Calls that describe a field, in the place of its default."""

BASES_WITHOUT_FIELDS = frozenset(
    {"abc.ABC", "typing.Generic", "typing.Protocol", "Exception", "torch.nn.Module", *RECORD_BASES}
)
