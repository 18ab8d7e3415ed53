from collections.abc import Iterator

from reviewer import Edit, Finding, Location, Severity, Tree
from reviewer.core.rule_ids import family, names
from reviewer.core.wording import nearest
from reviewer.rule import Debt, DebtRule
from reviewer.semantics.waivers import Waiver, waivers_in
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES

_COMMENTED_FILES = (".py", ".ipynb", *YAML_SUFFIXES, *MARKDOWN_SUFFIXES)


class UnusedWaiver(DebtRule):
    """A waiver silences nothing.

    The finding is gone, or the rule's id is misspelt. A leftover waiver would hide the next fault on its
    line, so `reviewer audit --fix` removes it, and leaves any other comment that shares its line.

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
    if source is None or waiver.path.endswith(".ipynb"):
        return None
    line = source.lines[waiver.line - 1]
    is_markdown = waiver.path.endswith(MARKDOWN_SUFFIXES)
    if line.count(waiver.text) != 1 or "\r" in line or (is_markdown and not waiver.text.endswith("-->")):
        return None
    before, _, after = line.partition(waiver.text)
    if after.strip() and not is_markdown:
        rest = before + after.lstrip()
    else:
        rest = before.rstrip() + after if before.strip() else before + after.lstrip()
    # In Markdown, a comment on a line of its own also keeps two paragraphs apart.
    around = source.lines[max(waiver.line - 2, 0) : waiver.line + 1]
    parts_blocks = is_markdown and line.startswith("<!--") and len(around) == 3 and all(map(str.strip, around))
    return Edit(waiver.path, waiver.line, waiver.line, f"{rest}\n" if rest.strip() else "\n" * parts_blocks)
