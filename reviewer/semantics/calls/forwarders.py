"""The call that a library makes on its caller's behalf, as an executor or a thread does."""

from collections.abc import Iterator

from reviewer.semantics.calls.binding import ANY_OTHERS, SUPPLIED, Argument, Arguments, bind
from reviewer.semantics.libraries.forwarding import FORWARDERS, PARTIAL
from reviewer.syntax.python.outline import Parameter


def forwarded(route: str, arguments: Arguments) -> tuple[Argument, Arguments] | None:
    """What a library's function calls, and with what. None if it is no forwarder, or its callee is not plain."""
    forwarder = FORWARDERS.get(route.replace(".__enter__()", ""))
    if forwarder is None:
        return None
    own = [Parameter(name, "ordinary" if name else "positional-only", "", None) for name in forwarder.takes]
    binding = bind(own, arguments)
    if forwarder.callee not in binding.passed:
        return None
    if not forwarder.args:
        passed = [one for one in binding.rest if one.keyword not in forwarder.keeps]
    elif binding.unpacks:
        passed = list(ANY_OTHERS)
    else:
        packed = ((binding.passed.get(forwarder.args), "*"), (binding.passed.get(forwarder.kwargs), "**"))
        passed = [one for container, star in packed if container for one in _unpacked(container, star)]
    later = ANY_OTHERS if route == PARTIAL else ()
    return binding.passed[forwarder.callee], (*[SUPPLIED] * forwarder.supplied, *passed, *later)


def _unpacked(container: Argument, star: str) -> Iterator[Argument]:
    """Only what is written out in the call: a container in a variable may have been changed since."""
    if container.value.kind != "display":
        yield container._replace(keyword="", star=star)
        return
    for part in container.value.parts:
        if part.kind == "pair" and part.parts[0].kind == "string":
            yield container._replace(value=part.parts[1], keyword=part.parts[0].text)
        elif part.kind in ("pair", "star"):
            yield container._replace(value=part.parts[-1], keyword="", star=star)
        else:
            yield container._replace(value=part, keyword="")
