"""Calls whose result is made of their arguments, as the term that says so."""

from collections.abc import Callable

from reviewer.semantics.values.terms import NONE, UNKNOWN, Term, attribute, either, entry, item, sequence_of, tuple_of

_SAME_KIND_OF_OBJECT = (
    *("copy.copy", "copy.deepcopy", "dataclasses.replace", "attr.evolve", "attrs.evolve", "contextlib.closing"),
    *("torch.jit.script", "weakref.proxy", "functools.wraps()", "functools.update_wrapper", "ray.remote()"),
)
_SAME_ITEMS = (
    *("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "collections.deque", "itertools.cycle"),
    *("itertools.islice", "tqdm.tqdm", "tqdm.auto.tqdm", "torch.nn.ModuleList"),
)
_SAME_ENTRIES = ("dict", "collections.OrderedDict", "torch.nn.ModuleDict")

RETURN_THEIR_MODULE = frozenset(
    {"to", "to_empty", "cuda", "cpu", "eval", "train", "half", "float", "double", "bfloat16", "requires_grad_"}
)
"""Methods of `torch.nn.Module` that give back the module."""

CONTEXT_MANAGERS = frozenset({"contextlib.contextmanager", "contextlib.asynccontextmanager"})
"""Decorators after which a call gives a context manager, which gives what the function yields."""


def _first(call: Term) -> Term:
    return call.argument(0) or UNKNOWN


def _items(call: Term) -> Term:
    return sequence_of(item(_first(call))) if call.parts[1:] else Term("display", "list")


def _entries(call: Term) -> Term:
    named = (Term("pair", parts=(Term("string", one.text), *one.parts)) for one in call.parts if one.kind == "keyword")
    spread = (
        one if one.kind == "star" else Term("star", "*", (one,)) for one in call.parts[1:] if one.kind != "keyword"
    )
    return Term("display", "dict", (*spread, *named))


def _zipped(call: Term) -> Term:
    is_plain = all(one.kind != "star" for one in call.parts)
    return sequence_of(tuple_of(*map(item, call.positional)) if is_plain else UNKNOWN)


def _looked_up(call: Term) -> Term:
    name, default = call.argument(1), call.argument(2)
    if name is None or name.kind != "string":
        return UNKNOWN
    return either([attribute(_first(call), name.text), *([default] if default else [])])


def _field(call: Term) -> Term:
    factory = call.argument(None, "default_factory")
    return Term("call", parts=(factory,)) if factory else call.argument(None, "default") or UNKNOWN


RESULTS: dict[str, Callable[[Term], Term]] = {
    **dict.fromkeys(_SAME_KIND_OF_OBJECT, _first),
    **dict.fromkeys(_SAME_ITEMS, _items),
    **dict.fromkeys(_SAME_ENTRIES, _entries),
    "next": lambda call: either([item(_first(call)), *call.positional[1:]]),
    "enumerate": lambda call: sequence_of(tuple_of(UNKNOWN, item(_first(call)))),
    "zip": _zipped,
    "getattr": _looked_up,
    "typing.cast": lambda call: Term("declared", parts=(_first(call), call.argument(1) or UNKNOWN)),
    "dataclasses.field": _field,
}
"""By the callee's canonical name."""


def _fetched(container: Term, call: Term) -> Term:
    return either([entry(container, _first(call)), call.argument(1, "default") or NONE])


CONTAINER_METHODS: dict[str, Callable[[Term, Term], Term]] = {
    "keys": lambda container, call: sequence_of(item(container)),
    "values": lambda container, call: sequence_of(entry(container)),
    "items": lambda container, call: sequence_of(tuple_of(item(container), entry(container))),
    "copy": lambda container, call: container,
    "get": _fetched,
    "pop": lambda container, call: either([entry(container, _first(call)), *call.positional[1:]]),
}
"""By the name of a method of a list, dict or the like. Each is given the container and the call."""
