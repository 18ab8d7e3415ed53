"""What becomes of `section.key=value` overrides that are laid over a class."""

import re
from collections.abc import Iterator, Sequence

from reviewer.configs.composer import Composer
from reviewer.configs.launches.launch import Launch
from reviewer.configs.launches.misuse import Misuse, Outcome
from reviewer.configs.linked.renames import renames_of
from reviewer.configs.linked.strays import closest
from reviewer.configs.merging import EMPTY
from reviewer.core.findings import Evidence
from reviewer.semantics.commands.flags import Gap
from reviewer.semantics.commands.overrides import Override
from reviewer.semantics.libraries import loaders
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.judging import judge
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Load, Option, Shape
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

# Anything else may be a sweep, a container or an interpolation.
_PLAIN_VALUE = re.compile(r"[\w.+-]+")


def fitted(launch: Launch, tree: Tree) -> Outcome:
    """Only Hydra surely hands an override to its class. Other code may take one out or convert it first."""
    config = tree.shared(Composer).compose(launch.run) if launch.run else EMPTY
    taken, misuses, added = set(), list[Misuse](), list[Keys]()
    for override in launch.overrides:
        keys = tuple(override.name.split("."))
        if override.prefix.startswith("+"):
            added.append(keys)
        if override.prefix or keys[0] == "hydra" or any(keys[: len(one)] == one[: len(keys)] for one in added):
            continue
        loads = [load for load in launch.classes if keys[:-1][: len(load.keys)] == load.keys]
        found = [_field(keys[len(load.keys) :], load, tree.shared(Schemas)) for load in loads]
        if len(found) != 1:
            continue
        if isinstance(found[0], Option):
            taken.add(override.word)
            misuses += _bad_value(override, found[0], loads[0], launch, tree)
        elif found[0] and config.at(keys) is None:
            misuses += _bad_key(override, found[0], loads[0], launch, tree)
    return Outcome(frozenset(taken), tuple(misuses))


def _field(keys: Sequence[str], load: Load, schemas: Schemas) -> Option | Gap | None:
    """A subclass may stand in for the class of any section, or of the whole."""
    options = [Option("", "", 0, shapes=(Shape("section", symbol=load.schema.symbol),))]
    for key in keys:
        inner = [schemas.inner(option.shapes, load.loader) for option in options]
        if not all(inner) or any(option.converted for option in options):
            return None
        owners = [schema for some in inner for schema in some]
        if not (options := [owner.by_key[key] for owner in owners if key in owner.by_key]):
            known = {name: option for owner in reversed(owners) for name, option in owner.by_key.items()}
            return None if any(one.opening or one.unknown_keys == "kept" for one in owners) else Gap(owners, key, known)
    return options[0] if all(one.shapes == options[0].shapes for one in options) else None


def _bad_key(override: Override, gap: Gap, load: Load, launch: Launch, tree: Tree) -> Iterator[Misuse]:
    schema, near = gap.schemas[0], closest(gap.key, gap.known)
    homes = {option.path for option in gap.known.values()}
    rename = next((one for one in renames_of(gap.key, tree) if one.path in homes), None)
    # A class's own `defaults` may bring in a config with further keys.
    is_closed = load.loader == loaders.HYDRA and "defaults" not in load.schema.options
    if is_closed or rename or not tree.shared(CodeNames).has(gap.key, "named"):
        step = Evidence(f"overrides are laid over `{load.schema.name}` here", load.path, load.line)
        steps = (Evidence(f"`{schema.name}` is defined here", schema.path, schema.line), step)
        problem = f"`{override.written}` is no field of `{schema.name}`"
        raises = is_closed and not (launch.is_partial or launch.choices)
        yield Misuse(override.word, override.written, problem, steps, gap.key, near, raises, rename)


def _bad_value(override: Override, option: Option, load: Load, launch: Launch, tree: Tree) -> Iterator[Misuse]:
    value = override.value
    if not (value and _PLAIN_VALUE.fullmatch(value.text)):
        return
    verdict = judge(value.text, option, load.loader)
    is_refused = verdict.outcome == "refused" and (launch.command.setting == "script" or value.text[0].isdigit())
    if is_refused or (verdict.near and not tree.shared(CodeNames).has(value.text, "quoted")):
        problem = f"`{override.written}` {verdict.reason}, and is given `{value.text}`"
        steps = (Evidence("it is declared here", option.path, option.line),)
        raises = is_refused and load.loader == loaders.HYDRA
        yield Misuse(value, override.written, problem, steps, value.text, verdict.near, raises)
