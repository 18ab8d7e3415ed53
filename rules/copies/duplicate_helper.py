from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.core import subjects
from reviewer.repo.roles import is_vendored
from reviewer.semantics.copies.declared import DeclaredCopies
from reviewer.semantics.copies.functions import FUNCTIONS, Function, Functions
from reviewer.semantics.copies.inlined import Inlined, inlined_helpers
from reviewer.semantics.copies.kinship import home_of
from reviewer.semantics.copies.search import Search
from reviewer.semantics.waivers import waivers_in

_MOST_TWINS_SHOWN = 3
_WORTH_A_BASE_CLASS = 8
_DECLARE = "These files stand on their own, so declare the copy under `[copies]` to keep it in step."

_EXAMPLE = """
def {name}(batch, pad_id):
    longest = max(len({row}) for {row} in batch)
    padded = []
    for {row} in batch:
        padded.append({row} + [pad_id] * (longest - len({row})))
    return torch.tensor(padded)
"""
_PAD, _COLLATE = _EXAMPLE.format(name="pad", row="row"), _EXAMPLE.format(name="collate", row="tokens")


class _Copy(NamedTuple):
    path: str
    function: Function


class DuplicateHelper(RepositoryRule):
    """A function stands in more than one place, so a fix to one will miss the others.

    Functions of five or more statements are compared with their names, docstrings, comments, annotations and layout
    set aside. All that one set of files has in common is one finding.

    | The copies are | Level |
    | -- | -- |
    | within one recipe or package | warning: keep one and import it |
    | in different recipes, models or stand-alone scripts | note: declare the copy under `[copies]` |
    | in tests, or methods of different classes with fewer than eight statements | note |
    | a block that repeats the body of a helper which is in scope there | suspected warning |

    It leaves alone declared copies, functions under a `# Copied from` comment, vendored folders, test functions,
    imports, overloads, and boilerplate that only stores arguments or declares options. A waiver on any copy covers
    them all.
    """

    id = "duplicate-helper"
    question = "Would one shared function do for every place, with no change in behaviour and no import cycle?"
    facts = [FUNCTIONS]

    flags = [{"train.py": _PAD, "evaluate.py": _COLLATE}]
    allows = [
        {"train.py": _PAD, "evaluate.py": _PAD, "reviewer.toml": '[copies.sources]\n"train.py" = ["evaluate.py"]'}
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        head = tree.change.head if tree.change else tree
        declared, search = head.shared(DeclaredCopies), head.shared(Search)
        files = tree.facts(FUNCTIONS, [path for path in search.paths_in(tree) if not is_vendored(path)])
        repeated = _families(files, search, declared)
        outer = {(path, function.symbol) for family in repeated for path, function in family}
        for family in repeated:
            if not all((path, function.symbol.rpartition(".")[0]) in outer for path, function in family):
                yield from self._unless_waived([self._copy(copy, family, tree) for copy in family], tree)
        for found in inlined_helpers(files, tree):
            if declared.original(found.path) == found.path and not is_test(found.path):
                yield self._inlined(found)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        if finding.location.path in change.by_path:
            return finding
        twins = (Location(step.path, step.line, step.line) for step in finding.evidence if step.path and step.line)
        return replace(finding, cause=next(filter(change.adds, twins), None))

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        first = occurrences[0]
        paths = [occurrence.location.path for occurrence in occurrences]
        names = [f"`{one.location.symbol}`" for one in occurrences if one.location.path == paths[0]]
        if first.suspected or len(names) == 1 or len(set(paths)) == 1:
            return first.message
        listed = ", ".join(names[:_MOST_TWINS_SHOWN]) + (" and more" if len(names) > _MOST_TWINS_SHOWN else "")
        advice = first.message.partition(". ")[2]
        headline = f"A fix to {len(names)} functions will miss their copies: {listed} stand in {len(set(paths))} files."
        return f"{headline} {advice}"

    def _copy(self, copy: _Copy, family: list[_Copy], tree: Tree) -> Finding:
        path, function = copy
        home = home_of(path, tree)
        twins = sorted((twin for twin in family if twin is not copy), key=lambda twin: home_of(twin.path, tree) != home)
        can_share = [twin for twin in twins if home_of(twin.path, tree) == home]
        others = "its copy" if len(twins) == 1 else f"its {len(twins)} copies"
        advice = "Keep one and use it in every place." if can_share else _DECLARE
        is_pressing = not is_test(path) and any(_is_worth_merging(function, twin) for twin in can_share)
        return self.finding(
            # The name, and not the body, is the subject: making the same edit in every copy is no new finding.
            Location(path, function.line, function.end_line, function.symbol, function.name),
            f"A fix to `{function.symbol}` will miss {others}. {advice}",
            severity=Severity.WARNING if is_pressing else Severity.NOTE,
            evidence=[
                Evidence(f"`{twin.symbol}` has the same {function.size} statements", twin_path, twin.line)
                for twin_path, twin in twins[:_MOST_TWINS_SHOWN]
            ],
            group="\0".join(sorted({twin.path for twin in family})),
        )

    def _unless_waived(self, findings: list[Finding], tree: Tree) -> list[Finding]:
        """Where a copy has a waiver, only that one goes on, to be listed as dismissed."""
        waived = [one for one in findings if any(waiver.covers(one) for waiver in waivers_in(one.location.path, tree))]
        return waived or findings

    def _inlined(self, found: Inlined) -> Finding:
        helper = found.helper
        return self.finding(
            Location(found.path, found.line, found.end_line, subject=subjects.inlined_helper(helper.name)),
            f"A fix to `{helper.name}` will miss this block, which repeats its body. Call `{helper.name}` instead.",
            suspected=True,
            evidence=[Evidence(f"`{helper.symbol}` has the same statements", found.helper_path, helper.line)],
        )


def _families(files: Mapping[str, Functions], search: Search, declared: DeclaredCopies) -> list[list[_Copy]]:
    """The sets of equal functions. A declared copy counts once, as its source where that has the function too."""
    families: defaultdict[str, dict[tuple[str, str], _Copy]] = defaultdict(dict)
    for path in sorted(files, key=lambda path: declared.original(path) != path):
        original = declared.original(path)
        for function in files[path].functions:
            if search.wants(function) and not function.is_declared and not _is_test_case(function, path):
                families[function.digest].setdefault((original, function.symbol), _Copy(path, function))
    return [list(family.values()) for family in families.values() if len(family) > 1]


def _is_worth_merging(function: Function, twin: _Copy) -> bool:
    """Methods of two classes need a base class to share, which a few statements do not pay for."""
    owners = {one.symbol.rpartition(".")[0] for one in (function, twin.function)}
    needs_a_base = len(owners) == 2 and "" not in owners
    return not is_test(twin.path) and (not needs_a_base or function.size >= _WORTH_A_BASE_CLASS)


def _is_test_case(function: Function, path: str) -> bool:
    """Two tests with one body differ in their fixtures and marks, which is what they are for."""
    return is_test(path) and any(name.startswith("test") for name in function.symbol.split("."))
