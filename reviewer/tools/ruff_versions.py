"""Which ruff a repository runs, and what of our ruff's output holds in that one too."""

import io
import posixpath
import re
import tokenize
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.tools.hunks import Rewrite
from reviewer.tools.pins import admits, lowest, release
from reviewer.tools.policy import Hook, Policy
from reviewer.tools.programs import version_of
from reviewer.tree import Tree

# How these are laid out has changed between ruff's versions.
_RESTYLED = frozenset({"lambda", "assert", "match", "case", "with", "except", "..."})
_MAY_BE_RESTYLED = re.compile("|".join(map(re.escape, [*sorted(_RESTYLED), *"#'\""])))
# Versions differ on which `noqa` is needed, and on whether pytest's decorators take empty parentheses.
_REVERSED = ("RUF100", "PT001", "PT023")
# These come from tools that no longer change. Ruff widens most of its other rules from one release to the next.
_SETTLED = re.compile(r"format|invalid-syntax|(E|W|F|D|N|Q|I|T20|C90|TID|EXE)\d+")
_SINCE_SRC_IS_FIRST_PARTY = (0, 6)


class Version(NamedTuple):
    """`pin` is None if the repository runs our ruff, else its version, which is empty if we cannot tell it.

    `rules_ours_out` is false where it names no version, and so runs whichever is installed.
    """

    pin: str | None
    rules_ours_out: bool = False


def version_run(hooks: Iterable[Hook], tables: Iterable[dict[str, Any]], policy: Policy) -> Version:
    """What the hooks, the requirements, CI and the configs' `required-version` say."""
    named = [hook.version for hook in hooks if hook.version is not None]
    named += policy.versions("ruff")
    named += [str(table["required-version"]) for table in tables if "required-version" in table]
    if others := [bounds for bounds in named if not admits(bounds, version_of("ruff"))]:
        return Version(lowest(others[0]), rules_ours_out=True)
    return Version(None if named else "")


def holding_in_any_version(found: Sequence[Rewrite], lines: Sequence[str]) -> list[Rewrite]:
    """Every version makes the same changes within a line, and splits or joins a plain call in the same way."""
    restyled = cache(partial(_restyled_lines, lines))

    def holds(rewrite: Rewrite) -> bool:
        if [line.rstrip() for line in rewrite.old] == list(rewrite.new):
            return True
        is_top_level = not any(line[:1].isspace() for line in rewrite.old)
        blank_lines_hold = is_top_level or rewrite.old.count("") == rewrite.new.count("")
        same_parentheses = "".join(rewrite.old).count("(") == "".join(rewrite.new).count("(")
        touched = range(rewrite.line, rewrite.end_line + 1)
        if any(line.lstrip().startswith("#") for line in rewrite.old):
            return False
        # Reading a file's tokens is slow, and these two tests settle most rewrites without.
        is_plain = not _MAY_BE_RESTYLED.search("\n".join(rewrite.old))
        return blank_lines_hold and same_parentheses and (is_plain or restyled().isdisjoint(touched))

    return list(filter(holds, found))


def _restyled_lines(lines: Sequence[str]) -> set[int]:
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO("\n".join([*lines, ""])).readline))
    except (tokenize.TokenError, SyntaxError):
        return set(range(1, len(lines) + 1))
    restyled = list(filter(_is_restyled, tokens))
    for pair in pairwise(token for token in tokens if token.type != tokenize.NL):
        restyled += pair if pair[0].type == pair[1].type == tokenize.STRING else ()
    return {row for token in restyled for row in (token.start[0], token.end[0])}


def _is_restyled(token: tokenize.TokenInfo) -> bool:
    if token.type == tokenize.STRING:
        return token.string.lower().lstrip("r").startswith("f") or token.string.endswith('"""')
    return token.string in _RESTYLED or tokenize.tok_name[token.type] in ("COMMENT", "FSTRING_START", "TSTRING_START")


def holds_in(version: Version, code: str) -> bool:
    """Whether the repository's ruff, which has the rule, can be relied on to report all that ours does."""
    if not (version.rules_ours_out and version.pin):
        return True
    return bool(_SETTLED.fullmatch(code)) and (code != "I001" or release(version.pin) >= _SINCE_SRC_IS_FIRST_PARTY)


def depends_on_version(code: str, path: str, tree: Tree) -> bool:
    """Whether another ruff may judge this otherwise, as it does whether all of a namespace package is first-party."""
    if code != "I001" or (outline := tree.outline(path)) is None:
        return code in _REVERSED
    roots = [root for folder in parents(path) for root in (folder, posixpath.join(folder, "src"))]
    names = {full.partition(".")[0] for full in (*outline.imports.values(), *outline.star_imports)} - {""}
    packages = (posixpath.join(root, name) for name in names for root in roots)
    return any(one in tree.snapshot.folders and f"{one}/__init__.py" not in tree.snapshot for one in packages)
