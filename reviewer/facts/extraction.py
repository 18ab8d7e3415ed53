"""What a worker does with one file."""

from collections.abc import Sequence
from typing import Any

import msgspec

from reviewer.core.errors import UnreadableError
from reviewer.facts.fact import Fact
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

FAILURE_MARK = b"!"


class Failure(msgspec.Struct, frozen=True):
    """Why a fact is missing. `of_file` means that no fact can be had.

    `unfinished` means that the work broke off, so this is no answer about the file, and is never cached.
    """

    reason: str
    of_file: bool = True
    syntax_line: int | None = None
    unfinished: bool = False

    def encode(self) -> bytes:
        """The cached form, which no JSON value can be mistaken for."""
        return FAILURE_MARK + msgspec.json.encode(self)


def extract(data: bytes, file_name: str, facts: Sequence[Fact[Any]]) -> list[bytes]:
    """Each fact's JSON, or its failure. The file is parsed once, and one fact's crash does not cost the others."""
    try:
        source = Source(data, file_name)
        file = parse_python(source) if any(fact.python for fact in facts) else None
    except Exception as error:
        return [_failure(error, of_file=True)] * len(facts)
    source.path = ""
    results = []
    for fact in facts:
        options = () if fact.options is None else (fact.options,)
        try:
            results.append(msgspec.json.encode(fact.extract(file if fact.python else source, *options)))
        except Exception as error:
            results.append(_failure(error, of_file=False))
    if file:
        # What rules keep on a file refers back to it, and a tree is far cheaper to free than to collect.
        vars(file).clear()
    return results


def _failure(error: Exception, of_file: bool) -> bytes:
    match error:
        case UnreadableError():
            return Failure(error.reason, of_file, error.syntax_line).encode()
        case RecursionError():
            return Failure("it is nested too deeply", of_file).encode()
        case MemoryError():
            return Failure("it needs more memory than one file may use", of_file, unfinished=True).encode()
    return Failure(crash_reason(error), of_file, unfinished=True).encode()


def crash_reason(error: BaseException) -> str:
    """One line on an exception that is our fault, or a custom rule's."""
    detail = str(error).partition("\n")[0][:200].encode(errors="replace").decode()
    return f"the check crashed ({type(error).__name__}: {detail})"
