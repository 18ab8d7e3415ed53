"""What makes an occurrence the same one after its lines have moved."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core.credentials import credentials_in, holds_a_stand_in
from reviewer.core.findings import Finding, Location
from reviewer.facts.fact import OUTLINE
from reviewer.syntax.python.file import normalise
from reviewer.tree import PYTHON, Tree


class Identity(NamedTuple):
    """`subject` is a digest. Baselines and posted comments store these, so their derivation must not change."""

    rule: str
    path: str
    symbol: str
    subject: str


def identity(finding: Finding) -> Identity:
    """An occurrence's identity, which never depends on its line or message."""
    location = finding.location
    return Identity(finding.rule, location.path, location.symbol, _digest(location.subject))


def identified(findings: Iterable[Finding], tree: Tree) -> list[Finding]:
    """The occurrences in order of place, each with a symbol, a subject and a fingerprint."""
    ordered = sorted(
        dict.fromkeys(findings), key=lambda finding: (finding.location.path, finding.location.line, finding.rule)
    )
    unnamed = {finding.location.path for finding in ordered if not finding.location.symbol}
    tree.facts(OUTLINE, (path for path in unnamed if tree.is_of_kind(path, PYTHON)))
    seen: Counter[Identity] = Counter()
    result = []
    for finding in ordered:
        placed = replace(finding, location=_completed(finding.location, tree))
        seen[key := identity(placed)] += 1
        result.append(replace(placed, fingerprint=_digest("\0".join([*key, str(seen[key])]))))
    return result


def _completed(location: Location, tree: Tree) -> Location:
    symbol, subject = location.symbol, location.subject
    if not symbol and tree.is_of_kind(location.path, PYTHON) and (outline := tree.outline(location.path)):
        symbol = next((definition.name for definition in reversed(outline.around(location.line))), "")
    if not subject and (source := tree.source(location.path)):
        subject = normalise("".join(source.lines[location.line - 1 : location.end_line]))
    if holds_a_stand_in(subject) and tree.source(location.path):
        # Stored identities are digests of the code as it is written. Nothing but that digest leaves the process.
        for token in credentials_in(tree.snapshot.exact(location.path)):
            subject = subject.replace(token.stand_in, token.secret)
    return replace(location, symbol=symbol, subject=subject)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
