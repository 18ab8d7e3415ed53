"""The calls that can run code from what they read, and where that comes from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.libraries import unpickling as known
from reviewer.semantics.loading.ingredients import ingredients
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Written
from reviewer.semantics.values.terms import UNKNOWN, Term

Format = Literal["pickle", "bytes", "yaml"]
Whence = Literal["download", "request", "command line", "caller"]

_LOADS = (
    known.UNPICKLE_A_FILE
    | known.UNPICKLE_BYTES
    | known.UNPICKLE_IF_ALLOWED
    | known.UNSAFE_YAML
    | known.TAKE_A_YAML_LOADER
)
_LAST_NAMES = {route.rpartition(".")[2] for route in _LOADS}
_PLACES = ("variable", "parameter", "attribute", "string")


class OpenLoad(NamedTuple):
    """A load of something that the program did not write. `origin` is the term that shows `whence`."""

    site: CallSite
    route: str
    format: Format
    whence: Whence
    origin: Written


def open_loads(path: str, program: Program) -> Iterator[OpenLoad]:
    """Those of a file, less the loads of a fixed path."""
    sites = program.tree.shared(Calls).sites(path)
    for site in (one for one in sites if one.term.parts[0].name in _LAST_NAMES and one.term.parts[1:]):
        for route in _LOADS.intersection(routes_of(site.term.parts[0], path, program)):
            if form := _format(route, site.term, path, program):
                made_of = ingredients(site.term.parts[1], path, program)
                found = _fetched(made_of, sites, path, program)
                if found := found or (None if _is_own(made_of, sites, path, program) else _given(made_of, program)):
                    yield OpenLoad(site, route, form, *found)


def routes_of(term: Term, path: str, program: Program) -> list[str]:
    """The things of a library's that a term may be."""
    return [one.name for one in program.values(term, path) if isinstance(one, Foreign)]


def is_true(term: Term | None, path: str, program: Program) -> bool:
    """Whether a term can only be the constant."""
    values = program.values(term, path) if term else ()
    return bool(values) and all(isinstance(one, Written) and one.term == Term("constant", "True") for one in values)


def _format(route: str, call: Term, path: str, program: Program) -> Format | None:
    if route in known.UNPICKLE_IF_ALLOWED:
        return "pickle" if is_true(call.argument(2, "allow_pickle"), path, program) else None
    if route in known.TAKE_A_YAML_LOADER:
        loaders = routes_of(call.argument(1, "Loader") or UNKNOWN, path, program)
        return "yaml" if known.UNSAFE_YAML_LOADERS.intersection(loaders) else None
    return "yaml" if route in known.UNSAFE_YAML else "bytes" if route in known.UNPICKLE_BYTES else "pickle"


def _fetched(
    made_of: list[Written], sites: list[CallSite], path: str, program: Program
) -> tuple[Whence, Written] | None:
    for one in made_of:
        is_call = one.term.kind == "call"
        routes = routes_of(one.term.parts[0] if is_call else one.term, one.path, program)
        if is_call and known.DOWNLOADS.intersection(routes) and not _is_checked(one.term):
            return "download", one
        if any(route.startswith(known.REQUESTS) for route in routes):
            return "request", one
    for call in (site.term for site in sites if not _is_checked(site.term)):
        for route in known.DOWNLOADS_TO.keys() & routes_of(call.parts[0], path, program):
            if Written(call.argument(*known.DOWNLOADS_TO[route]) or Term("star"), path) in made_of:
                return "download", Written(call, path)
    return None


def _is_checked(download: Term) -> bool:
    given = (download.argument(None, keyword) for keyword in known.CHECKSUMS)
    return any(one and one.text != "None" for one in given)


def _is_own(made_of: list[Written], sites: list[CallSite], path: str, program: Program) -> bool:
    """Whether the file also writes to where it reads from."""
    read = _places(made_of)
    for call in (site.term for site in sites):
        if routes := known.WRITERS.intersection(routes_of(call.parts[0], path, program)):
            target = call.argument(0 if min(routes).startswith("numpy.") else 1, "file")
            if Written(call, path) in made_of or (target and read & _places(ingredients(target, path, program))):
                return True
    return False


def _places(made_of: list[Written]) -> set[Term | str]:
    """A parameter goes by its name, since one function saves and another loads."""
    callees = {one.term.parts[0] for one in made_of if one.term.kind == "call"}
    terms = (one.term for one in made_of if one.term.kind in _PLACES and one.term not in callees)
    named = (term for term in terms if not any(part.kind == "import" for part in term.walk()))
    return {
        term.name if term.kind == "parameter" else term for term in named if term.kind != "string" or "." in term.text
    }


def _given(made_of: list[Written], program: Program) -> tuple[Whence, Written] | None:
    for one in made_of:
        if any(route.startswith(known.COMMAND_LINES) for route in routes_of(one.term, one.path, program)):
            return "command line", one
    return next((("caller", one) for one in made_of if one.term.kind == "parameter"), None)
