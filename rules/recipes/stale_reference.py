import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from msgspec.structs import replace

from reviewer import Change, Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.configs.launches.affected import affected_commands
from reviewer.configs.launches.findings import Misused, findings_for, summary_of_misuses
from reviewer.configs.launches.misuses import Misuses
from reviewer.semantics.causes import line_that_broke
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.references.files import stale_files
from reviewer.semantics.references.flags import stale_flags
from reviewer.semantics.references.mentions import IN_PROGRAM, references_in
from reviewer.semantics.references.names import folder_bound_import, stale_names
from reviewer.semantics.references.pages import affected_pages
from reviewer.semantics.references.removed import lost_its_definition, removed_names
from reviewer.semantics.references.stale import Stale, says_it_is_gone
from reviewer.syntax.source import Source


class StaleReference(RepositoryRule):
    """A link, command, snippet or message names a file, symbol or flag that is gone.

    Nothing runs documentation, so it is the first thing that a move or a rename breaks. The rule reads
    Markdown pages, [commands](recipes.md#commands) wherever they stand, the values of YAML configs, and the
    messages that code raises, logs or gives as help. It checks:

    - relative links and images, and links to the main branch of the repository that the project's metadata names,
      those in Markdown that code writes included;
    - the scripts, modules and configs in a command, and in a command or config any other kind of file that
      is kept in that folder;
    - a command's flags where its program uses argparse. One on which a script must fail is an error;
    - `--section.key` flags, where a parser such as tyro makes them from dataclasses;
    - the first-party imports and `_target_` values in snippets, and dotted names in configs and `mock.patch`;
    - in a review, inline code that names a function, class or key whose last use the change removes.

    A name that may be an example or another project's is suspected, unless the change itself removed it.
    A snippet that imports a loose module beside the page, without saying where to run it, is a note.

    Left alone: changelogs, versioned and dated pages, placeholders, output paths, files that git ignores
    or that the page or its code creates, and sentences which say that the thing is gone. It can be wrong about
    a `--section.key` flag when several programs give that section different classes.
    """

    id = "stale-reference"
    facts = [IN_PROGRAM]
    raises_errors = True
    checks_tests = False
    question = "Is this meant to name something in this repository, rather than an example or another project's file?"

    flags = [
        {"README.md": "See [the loop](src/train.py).", "src/loop/train.py": ""},
        {"README.md": "```sh\npython tools/export.py\n```", "tools/hf/export.py": ""},
        {"README.md": "```python\nfrom lab.data import load\n```", "lab/__init__.py": "", "lab/data.py": "read = 1"},
    ]
    allows = [
        {"README.md": "```sh\npython tools/my_script.py --output tools/run.yaml\n```", "tools/export.py": ""},
        {"CHANGELOG.md": "Added [the loop](src/train.py).", "src/loop/train.py": ""},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        found: dict[Location, Finding] = {}
        for finding in chain(self._flags_of_commands(tree), self._references(tree)):
            found.setdefault(finding.location, finding)
        yield from found.values()

    def _flags_of_commands(self, tree: Tree) -> list[Finding]:
        misused = (
            Misused(command.path, command.line, misuse)
            for command in tree.shared(affected_commands)
            for misuse in tree.shared(Misuses).of(command)
            if misuse.is_a_stale_flag
        )
        return findings_for(misused, self.id, tree)

    def _references(self, tree: Tree) -> Iterator[Finding]:
        pages = list(affected_pages(tree))
        references = references_in(tree, pages)
        with_commands = [page for page in pages if not (is_test(page) and page.endswith(".py"))]
        by_page = groupby(tree.shared(Commands).in_files(with_commands), lambda command: command.path)
        commands = {page: [one for one in some if one.setting != "unparsed"] for page, some in by_page}
        for page in pages:
            source, found, run = tree.source(page), references.get(page, []), commands.get(page, [])
            every = chain(
                stale_files(tree, page, found, run),
                stale_names(tree, page, found, run),
                stale_flags(tree, page, found),
                removed_names(tree, page),
            )
            for stale in every:
                if source and not says_it_is_gone(source.lines[stale.line - 1]):
                    yield self._stale(stale, source)
            if bound := folder_bound_import(tree, page, found):
                reference, module = bound
                yield self.finding(
                    Location(page, reference.line, reference.line, subject=module),
                    f"This snippet runs only from `{posixpath.dirname(module)}/`, and the page does not say so.",
                    severity=Severity.NOTE,
                    evidence=[Evidence("it imports this file, which is in no package", module)],
                )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return summary_of_misuses(occurrences)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        word = re.split(r"/|^--[\w-]+\.", finding.location.subject.rstrip("/"))[-1]
        cause = finding.cause or line_that_broke(finding, word, change)
        names = {posixpath.basename(diff.old_path or "") for diff in change.files if diff.old_path != diff.path}
        was_ours = word in names or lost_its_definition(word, change)
        return replace(finding, suspected=finding.suspected and not was_ours, cause=cause)

    def _stale(self, stale: Stale, source: Source) -> Finding:
        return self.finding(
            Location(source.path, stale.line, stale.line, subject=stale.text),
            stale.message,
            suspected=not stale.sure,
            evidence=stale.evidence,
            fix=self._rewrite(stale, source),
            group=stale.message.partition(": ")[2],
        )

    def _rewrite(self, stale: Stale, source: Source) -> Fix | None:
        line = source.lines[stale.line - 1]
        whole = re.compile(rf"(?:(?<![\w./-])|(?<=/main/)|(?<=/master/)){re.escape(stale.text)}(?![\w/-])")
        rewritten = whole.sub(lambda _: stale.replacement or stale.text, line)
        edit = Edit(source.path, stale.line, stale.line, f"{rewritten}\n")
        return self.fix(f"Write `{stale.replacement}`", edit) if rewritten != line else None
