"""Whether a value fits an option, after the conversions that its loader makes."""

import math
from contextlib import suppress
from typing import Literal, NamedTuple

from reviewer.semantics.libraries.declarations import FALSE_WORDS, NULL_WORDS, TRUE_WORDS
from reviewer.semantics.libraries.loaders import Loader
from reviewer.semantics.schemas.schema import Bound, Option, Shape
from reviewer.semantics.vocabulary import near_spelling
from reviewer.syntax.yaml_nodes import Node

_MOST_CHOICES_SHOWN = 8
_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "text", "list": "a list"}
_RELATIONS = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}


class Verdict(NamedTuple):
    """`reason` completes a sentence that starts with the option's name, and `near` is the choice that may be meant.

    A loader that checks nothing refuses nothing: a value outside the declared choices is then "undeclared".
    """

    outcome: Literal["fits", "refused", "undeclared", "unknown"]
    reason: str = ""
    near: str | None = None


FITS, UNKNOWN = Verdict("fits"), Verdict("unknown")


def judge(value: Node | str, option: Option, loader: Loader) -> Verdict:
    """The verdict on a config's value, or on one word of a command line. A section's own keys are not judged."""
    node = Node("string", 0, 0, value) if isinstance(value, str) else value
    # Most loaders parse a word first, and may take several for a list.
    is_parsed = isinstance(value, str) and loader.flags != "declared"
    is_compound = any(shape.kind in ("list", "mapping", "section") for shape in option.shapes)
    if option.converted or (is_parsed and (is_compound or node.text.lower() in NULL_WORDS)):
        return UNKNOWN
    return _judge(node, option.shapes, loader)


def _judge(node: Node, shapes: tuple[Shape, ...], loader: Loader) -> Verdict:
    if node.kind == "opaque" or node.is_interpolation or node.is_missing:
        return UNKNOWN
    fits = [_fits(node, shape, loader) for shape in shapes]
    if True in fits or None in fits:
        return FITS if True in fits else UNKNOWN
    if node.items and len(lists := [shape for shape in shapes if shape.kind == "list"]) == 1:
        inner = (_judge(item, lists[0].items, loader) for item in node.items)
        worst = next((one for one in inner if one.reason), UNKNOWN)
        return worst._replace(reason=f"holds an item that {worst.reason}") if worst.reason else worst
    choices = [
        one for shape in shapes for one in (shape.names if loader.checks == "omegaconf" else ()) or shape.choices
    ]
    near = near_spelling(node.text, (one for one in choices if isinstance(one, str)))
    wanted = dict.fromkeys(_wanted(shape, choices) for shape in shapes if shape.kind != "none")
    reason = f"must be {' or '.join(wanted) or 'null'}"
    if loader.checks != "nothing":
        return Verdict("refused", reason, near)
    is_a_choice = node.kind == "string" and choices and {shape.kind for shape in shapes} <= {"choice", "none"}
    return Verdict("undeclared", reason, near) if is_a_choice else UNKNOWN


def _wanted(shape: Shape, choices: list[str | int | float | bool | None]) -> str:
    if shape.kind != "choice":
        bounds = " and ".join(f"{_RELATIONS[bound.relation]} {bound.limit}" for bound in shape.bounds)
        return _WANTED.get(shape.kind, "a mapping") + (bounds and f" that is {bounds}")
    shown = ", ".join(f"`{one}`" for one in choices[:_MOST_CHOICES_SHOWN])
    rest = len(choices) - _MOST_CHOICES_SHOWN
    return shown if len(choices) == 1 else f"one of {shown}{f' and {rest} more' * (rest > 0)}"


def _fits(node: Node, shape: Shape, loader: Loader) -> bool | None:
    """None where that depends on the library's version or settings."""
    is_exact = loader.checks in ("pydantic", "omegaconf")
    is_scalar = node.kind not in ("list", "mapping")
    if shape.kind == "any":
        return True
    if node.kind == "null":
        return shape.kind == "none" or (False if is_exact else None)
    if loader.checks == "text" and loader.flags != "declared" and node.line:
        # HfArgumentParser hands a file's values to its classes unchecked.
        return None
    match shape.kind:
        case "none":
            return False
        case "choice":
            return is_scalar and _is_among(node, shape, loader)
        case "str":
            return node.kind == "string" or (None if is_scalar or not is_exact else False)
        case "bool":
            return is_scalar and _is_a_truth(node, loader)
        case "int" | "float":
            is_within = loader.checks != "pydantic" or all(_keeps(node, bound) for bound in shape.bounds)
            return is_scalar and is_within and _is_a_number(node, shape.kind == "int", loader)
        case "list" if node.kind == "list":
            return all(_judge(item, shape.items, loader) == FITS for item in node.items)
        case "mapping" | "section" if node.kind == "mapping":
            return True
    return False if is_exact else None


def _is_among(node: Node, shape: Shape, loader: Loader) -> bool | None:
    number, texts = _number(node), [str(one) for one in shape.choices]
    if loader.checks == "omegaconf" and shape.names:
        return node.text.rpartition(".")[2] in shape.names or (number is not None and number in shape.choices)
    if node.kind == "string" and node.text in shape.choices:
        return True
    if node.kind != "string" and node.plain() in shape.choices:
        return True
    # Conversions between text and numbers, and of an enum's names, differ among loaders.
    is_numbered = number is not None and number in shape.choices
    is_a_word = node.text.lower() in TRUE_WORDS | FALSE_WORDS and any(isinstance(one, bool) for one in shape.choices)
    spellings = (*shape.names, *texts) if shape.names and loader.checks != "pydantic" else ()
    is_named = node.text.lower() in map(str.lower, spellings)
    return None if is_numbered or is_a_word or is_named or node.text in texts else False


def _is_a_truth(node: Node, loader: Loader) -> bool | None:
    if node.kind == "bool" or node.text.lower() in TRUE_WORDS | FALSE_WORDS:
        return True
    number = _number(node)
    return False if number is None or (loader.checks == "pydantic" and number not in (0, 1)) else None


def _is_a_number(node: Node, is_whole: bool, loader: Loader) -> bool | None:
    if node.kind == "bool":
        return False if loader.checks == "omegaconf" else None
    if (number := _number(node)) is None:
        # jsonargparse, draccus and Hydra's command line read more spellings than Python does.
        return None if loader.checks == "types" and any(map(str.isdigit, node.text)) else False
    if not is_whole or isinstance(number, int):
        return True
    return None if number.is_integer() and loader.checks in ("pydantic", "types") else False


def _number(node: Node) -> int | float | None:
    if node.kind in ("int", "float", "string"):
        with suppress(ValueError):
            return int(node.text)
        with suppress(ValueError):
            return float(node.text)
    return None


def _keeps(node: Node, bound: Bound) -> bool:
    if (number := _number(node)) is None or (isinstance(number, float) and math.isnan(number)):
        return True
    return (number == bound.limit and "=" in bound.relation) or (
        number > bound.limit if ">" in bound.relation else number < bound.limit
    )
