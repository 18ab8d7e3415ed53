"""The option that a flag stands for, by the rules of the loader that parses it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewer.semantics.libraries import launchers, loaders
from reviewer.semantics.libraries.loaders import Loader
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Option, Schema

_NEGATIONS = ("no_", "no")


class Gap(NamedTuple):
    """No one of `schemas` has `key`. `known` holds the names that may stand in its place, spelt as it is."""

    schemas: Sequence[Schema]
    key: str
    known: Mapping[str, Option]


def option_for(flag: str, schema: Schema, loader: Loader, schemas: Schemas) -> Option | Gap | None:
    """None where the flag may be taken, and it is not known by what."""
    declared = schema.by_flag
    if flag in declared:
        return declared[flag]
    if not flag.startswith("--"):
        return None
    longer = [option for name, option in declared.items() if name.startswith(flag) and schema.allows_prefixes]
    if longer:
        return longer[0] if len(longer) == 1 and loader.flags == "declared" else None
    if loader.flags == "declared":
        return Gap([schema], flag[2:], {name[2:]: one for name, one in declared.items() if name.startswith("--")})
    keys = flag[2:].removesuffix("+").split(".")
    if _is_the_start_of(keys[0], launchers.OWN_FLAGS, loader) and keys[0] not in schema.by_key:
        return None
    if loader.flags == "dotted":
        return _field(keys, [schema], loader, schemas)
    is_nested = loader.nests and any(shape.kind == "section" for one in schema.options.values() for shape in one.shapes)
    return None if is_nested else _field([".".join(keys)], [schema], loader, schemas)


def _field(keys: Sequence[str], owners: Sequence[Schema], loader: Loader, schemas: Schemas) -> Option | Gap | None:
    key, *rest = keys
    name = key.replace("-", "_")
    fields = {one: option for owner in owners for one, option in owner.by_key.items()}
    options = [owner.by_key[name] for owner in owners if name in owner.by_key]
    if not options:
        negated = (name.removeprefix(start) for start in _NEGATIONS)
        is_own = name in launchers.SECTION_KEYS or name.isdecimal() or not fields.keys().isdisjoint(negated)
        if is_own or _is_the_start_of(name, fields, loader):
            return None
        spelt = {one.replace("_", "-") if "-" in key else one: option for one, option in fields.items()}
        return Gap(owners, key, spelt)
    if not rest:
        return options[0] if all(one.shapes == options[0].shapes for one in options) else None
    inner = [schemas.inner(option.shapes, loader) for option in options if not option.converted]
    is_known = len(inner) == len(options) and all(inner)
    return _field(rest, [one for some in inner for one in some], loader, schemas) if is_known else None


def _is_the_start_of(name: str, others: Mapping[str, Option] | frozenset[str], loader: Loader) -> bool:
    """Most loaders are built on argparse, which takes a flag's start for the flag."""
    name = name.replace("-", "_")
    if loader in (loaders.TYRO, loaders.FIRE):
        return name in others or len(name) == 1
    return any(other.startswith(name) or f"no_{other}".startswith(name) for other in others)
