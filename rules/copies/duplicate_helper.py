from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.core import subjects
from reviewer.repo.roles import is_vendored
from reviewer.semantics.copies.declared import DeclaredCopies
from reviewer.semantics.copies.functions import FUNCTIONS, Function, Functions
from reviewer.semantics.copies.inlined import Inlined, inlined_helpers
from reviewer.semantics.copies.kinship import home_of
from reviewer.semantics.copies.search import Search
from reviewer.semantics.copies.upkeep import Copy
from reviewer.semantics.copies.worth import Weighed, Worth, weigh
from reviewer.semantics.ownership import is_borrowed
from reviewer.semantics.waivers import waivers_in

_MOST_TWINS_SHOWN = 3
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


class DuplicateHelper(RepositoryRule):
    """A function stands in more than one place, so a fix to one will miss the others.

    Functions of five or more statements are compared with their names, docstrings, comments, annotations and layout
    set aside. All that one set of files has in common is one finding.

    | The copies are | Level |
    | -- | -- |
    | within one package, and new, with twenty statements or more in all | warning: keep one and import it |
    | old, with as many that an import or a copy in the same file could replace | the same, if git shows upkeep |
    | within one package, and git shows that an edit reached one of them days late | the same |
    | otherwise within one package, or in tests | note |
    | in different recipes, models or scripts, or a guide for contributors accepts copies | note: declare the copy |
    | outside one package or in tests, with under eight statements | note, in the assertive profile |
    | in adapted or generated files, unless sixty statements are repeated | note, in the assertive profile |
    | a block that repeats the body of a helper which is in scope there | suspected warning |

    Upkeep is an edit within a year, or the same edit in two copies.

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
        by_files = defaultdict(list)
        for family in sorted(repeated, key=lambda family: -family[0].function.size):
            if not all((path, function.symbol.rpartition(".")[0]) in outer for path, function in family):
                by_files[frozenset(path for path, _ in family)].append(family)
        for families in by_files.values():
            weighed = weigh(families, tree)
            for family in families:
                yield from self._unless_waived([self._copy(copy, family, weighed, tree) for copy in family], tree)
        for found in inlined_helpers(files, tree):
            if declared.original(found.path) == found.path and not (
                is_test(found.path) or is_borrowed(found.path, tree)
            ):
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

    def _copy(self, copy: Copy, family: list[Copy], weighed: Weighed, tree: Tree) -> Finding:
        path, function = copy
        home = home_of(path, tree)
        twins = sorted((twin for twin in family if twin is not copy), key=lambda twin: home_of(twin.path, tree) != home)
        others = "its copy" if len(twins) == 1 else f"its {len(twins)} copies"
        can_share = copy in weighed.sharing
        advice = "Keep one and use it in every place." if can_share else _DECLARE
        is_pressing = weighed.worth is Worth.PRESSING and can_share and not is_test(path)
        same = [
            Evidence(f"`{twin.symbol}` has the same {function.size} statements", twin_path, twin.line)
            for twin_path, twin in twins[:_MOST_TWINS_SHOWN]
        ]
        return self.finding(
            # The name, and not the body, is the subject: making the same edit in every copy is no new finding.
            Location(path, function.line, function.end_line, function.symbol, function.name),
            f"A fix to `{function.symbol}` will miss {others}. {advice}",
            severity=Severity.WARNING if is_pressing else Severity.NOTE,
            assertive_only=weighed.worth is Worth.SLIGHT,
            evidence=[*same, *weighed.evidence],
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


def _families(files: Mapping[str, Functions], search: Search, declared: DeclaredCopies) -> list[list[Copy]]:
    """The sets of equal functions. A declared copy counts once, as its source where that has the function too."""
    families: defaultdict[str, dict[tuple[str, str], Copy]] = defaultdict(dict)
    for path in sorted(files, key=lambda path: declared.original(path) != path):
        original = declared.original(path)
        for function in files[path].functions:
            if search.wants(function) and not function.is_declared and not _is_test_case(function, path):
                families[function.digest].setdefault((original, function.symbol), Copy(path, function))
    return [list(family.values()) for family in families.values() if len(family) > 1]


def _is_test_case(function: Function, path: str) -> bool:
    """Two tests with one body differ in their fixtures and marks, which is what they are for."""
    return is_test(path) and any(name.startswith("test") for name in function.symbol.split("."))
