from collections.abc import Iterator

from reviewer import Edit, Finding, Location, Severity, Tree
from reviewer.core.rule_ids import family, names
from reviewer.core.wording import nearest
from reviewer.rule import Debt, DebtRule
from reviewer.semantics.waivers import WAIVER, Waiver, waivers_in
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES

_COMMENTED_FILES = (".py", ".ipynb", *YAML_SUFFIXES, *MARKDOWN_SUFFIXES)


class UnusedWaiver(DebtRule):
    """A waiver silences nothing.

    The finding is gone, or the rule's id is misspelt. A leftover waiver would hide the next fault on its
    line, so `reviewer audit --fix` removes it.

    Only an audit reports this. A waiver for a rule that did not run on its file is left alone, and so is one
    for the model or for a rule that needs a change to look at.
    """

    id = "unused-waiver"
    severity = Severity.NOTE

    flags = ["size = 8  # reviewer: ignore[no-such-rule] a misspelt id"]
    allows = ['hint = "# reviewer: ignore[no-such-rule] is only text here"']

    def check(self, debt: Debt) -> Iterator[Finding]:
        for path in debt.tree.focused(*_COMMENTED_FILES):
            for waiver in waivers_in(path, debt.tree):
                place = Location(path, waiver.line, waiver.line, subject=",".join(waiver.rules))
                if unknown := _unknown_id(waiver, debt):
                    remedy = nearest(family(unknown), debt.known_ids)
                    yield self.finding(place, f"This waiver does nothing, since no rule is named `{unknown}`; {remedy}")
                elif waiver not in debt.used_waivers and all(debt.was_audited(name, path) for name in waiver.rules):
                    yield self.finding(
                        place,
                        f"This waiver would hide a future `{', '.join(waiver.rules)}` finding, and hides none today.",
                        fix=self.fix("Remove the waiver.", _removal(waiver, debt.tree), safe=True),
                    )


def _unknown_id(waiver: Waiver, debt: Debt) -> str | None:
    known = debt.known_ids
    return next((name for name in waiver.rules if known and not any(names(family(name), one) for one in known)), None)


def _removal(waiver: Waiver, tree: Tree) -> Edit | None:
    source = tree.source(waiver.path)
    line = source.lines[waiver.line - 1] if source else ""
    found = list(WAIVER.finditer(line))
    if len(found) != 1 or "\r" in line or waiver.path.endswith(".ipynb"):
        return None
    # Another tool's comment may follow on the same line.
    others = "" if waiver.path.endswith(MARKDOWN_SUFFIXES) else "".join(found[0]["reason"].partition("  #")[1:])
    before, after = line[: found[0].start()], others + line[found[0].end() :]
    rest = before.rstrip() + after if before.strip() else before + after.lstrip()
    return Edit(waiver.path, waiver.line, waiver.line, f"{rest}\n" if rest.strip() else "")
