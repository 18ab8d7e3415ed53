"""The type and value of a YAML scalar, as OmegaConf reads it: YAML 1.1 with no dates, and `1e-4` a number."""

import re

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from reviewer.syntax.yaml_nodes import Kind

STANDARD_TAG = "tag:yaml.org,2002:"

_EXPONENT = re.compile(r"[-+]?[0-9]+(?:_[0-9]+)*(?:\.[0-9_]*)?[eE][-+]?[0-9]+")
_LONGEST_NUMBER = 400
_CONSTRUCTOR = SafeConstructor()


def scalar(text: str, tag: str | None, is_plain: bool) -> tuple[Kind, str]:
    """A scalar's kind and its one spelling."""
    name = tag.removeprefix(STANDARD_TAG) if tag else _implied_type(text) if is_plain else "str"
    try:
        match name:
            case "null":
                return "null", "null"
            case "bool":
                return "bool", str(SafeConstructor.bool_values[text.lower()]).lower()
            case "int":
                return "int", str(_CONSTRUCTOR.construct_yaml_int(yaml.ScalarNode(name, text)))
            case "float":
                return "float", repr(_CONSTRUCTOR.construct_yaml_float(yaml.ScalarNode(name, text)))
    except (ValueError, LookupError, OverflowError):
        return "opaque", text
    return ("opaque", f"{tag} {text}") if tag and name not in ("str", "!") else ("string", text)


def is_text_to_pyyaml(text: str) -> bool:
    """Whether a plain scalar is a number only in YAML 1.2, as `3e-4` is."""
    return _EXPONENT.fullmatch(text) is not None and _type_in_pyyaml(text) is None


def _implied_type(text: str) -> str:
    if len(text) > _LONGEST_NUMBER:
        return "str"
    return _type_in_pyyaml(text) or ("float" if _EXPONENT.fullmatch(text) else "str")


def _type_in_pyyaml(text: str) -> str | None:
    for tag, pattern in Resolver.yaml_implicit_resolvers.get(text[:1], ()):
        if pattern.match(text):
            return str(tag).removeprefix(STANDARD_TAG)
    return None
