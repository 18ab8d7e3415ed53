from collections import defaultdict
from collections.abc import Iterator

from reviewer import Change, Fact, Finding, RepositoryRule, Severity, Tree
from reviewer.tools.enforcement import Enforcement, as_unenforced
from reviewer.tools.hunks import Rewrite, with_fixes
from reviewer.tools.mdformat import MdformatSetups, formatting
from reviewer.tools.programs import ToolError


class Mdformat(RepositoryRule):
    """mdformat would format a Markdown file differently.

    One warning a file, with the formatter's own output as proof and fix. It runs only where the repository has an
    `mdformat` pre-commit hook, an `.mdformat.toml` or a `[tool.mdformat]` table, with the options, excludes and
    plugins named there. As with [ruff](#ruff), what CI would let pass is a note of the assertive profile. So is a
    file that the change itself excludes, unless warnings fail the gate.

    We have the plugins for GitHub's Markdown, tables, front matter and footnotes. If the repository uses another that
    changes the syntax, or does not say which it uses, only trailing spaces and surplus blank lines are reported.

    Code blocks are not formatted. A change that adds or removes backslashes is never suggested, since that is how
    mdformat damages maths and wiki links, and front matter is left alone unless its plugin is in use. A fix is offered
    only if the page renders the same with it, and keeps its link definitions.
    """

    id = "mdformat"

    flags = [{".mdformat.toml": "extensions = []", "README.md": "# Recipes\n* ESM-2"}]
    allows = [{"README.md": "# Recipes\n* ESM-2"}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        by_options = defaultdict(list)
        for path in tree.focused(".md", ".markdown"):
            try:
                if options := tree.shared(MdformatSetups).of(path):
                    by_options[options].append(path)
            except ToolError as error:
                tree.fail(path, str(error))
        for options, paths in by_options.items():
            fact: Fact[list[Rewrite]] = Fact(formatting, list[Rewrite], python=False, options=options)
            for path, rewrites in tree.facts(fact, paths).items():
                found = with_fixes([(self._finding(one, path), one) for one in rewrites], "mdformat", safe=True)
                yield from (as_unenforced(one, _why_not(path, tree)) for one in found)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        if change.head.settings.fail_on == "warning" or finding.severity is not Severity.WARNING:
            return finding
        try:
            is_left_out = change.head.shared(_own_setups).of(finding.location.path) is None
        except ToolError:
            return finding
        reason = "The config that this change brings leaves this file out." if is_left_out else ""
        return as_unenforced(finding, reason)

    def _finding(self, rewrite: Rewrite, path: str) -> Finding:
        return self.finding(
            rewrite.locate(path),
            "`mdformat` would rewrite these lines, so the formatting check fails.",
            evidence=[rewrite.evidence(path, "mdformat")],
            group=path,
        )


def _own_setups(head: Tree) -> MdformatSetups:
    return MdformatSetups(Tree(head.snapshot, head.settings, head.snapshot, head.analyser, None))


def _why_not(path: str, tree: Tree) -> str:
    return tree.shared(Enforcement).why_not(Mdformat.id, path, tree.shared(MdformatSetups).run)
