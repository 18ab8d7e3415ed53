import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from msgspec.structs import replace

from reviewer import Change, Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.repo.roles import is_vendored
from reviewer.repo.snapshot import parents
from reviewer.semantics.causes import line_that_broke
from reviewer.syntax.source import MARKDOWN_SUFFIXES, Source

from .hints import hints_in_code
from .mentions import IN_PROGRAM, SCRIPTS, mentions
from .removed_names import edited_names, lost_its_definition, removed_names
from .stale import Stale
from .stale_files import stale_files
from .stale_flags import PARSER, stale_flags
from .stale_names import folder_bound_import, stale_names

_RECORD_OF_THE_PAST = re.compile(
    r"change-?log|(^|/)(changes|history|news)\b|release[-_]?notes|migrat|breaking|deprecat|(^|/)v?\d+\.\d+[^/]*/"
    r"|20\d\d-?[01]\d|(^|/)(blog|rfcs?|proposals?|archived?)/|_template",
    re.IGNORECASE,
)
_SAYS_IT_IS_GONE = re.compile(
    r"\b(deprecated|removed|renamed|no longer|formerly|previously|legacy|moved|replaced|upstream)\b", re.IGNORECASE
)
_DOTTED_FLAG = re.compile(r"--[a-z][\w-]*\.(?:no[-_])?([\w-]+)")


class StaleReference(RepositoryRule):
    """A link, command, snippet or message names a file, symbol or flag that is gone.

    Nothing runs documentation, so it is the first thing that a move or a rename breaks. The rule reads
    Markdown pages, shell scripts, the commands in config headers and module docstrings, and the messages
    that code raises, logs or gives as help. It checks:

    - relative links and images, and links to the main branch of a repository named in `[project.urls]`;
    - the scripts, modules and configs in a command, and its flags where the script uses argparse alone;
    - `--section.key` flags, where a parser such as tyro makes them from dataclasses;
    - the first-party imports and `_target_` values in snippets;
    - in a review, inline code that names a function, class or key whose last use the change removes.

    A name that may be an example or another project's is suspected, unless the change itself removed it.
    A snippet that imports a loose module beside the page, without saying where to run it, is a note.

    Left alone: changelogs, versioned and dated pages, placeholders, output paths, files that git ignores
    or that the page has the reader create, and sentences which say that the thing is gone.
    """

    id = "stale-reference"
    facts = [IN_PROGRAM, PARSER]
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
        for page, found in mentions(tree, _pages(tree)).items():
            source = tree.source(page)
            assert source
            every = chain(
                stale_files(tree, page, found),
                stale_names(tree, page, found),
                stale_flags(tree, page, found),
                removed_names(tree, page),
            )
            seen = set()
            for stale in every:
                place = (stale.line, stale.text)
                if place not in seen and not _SAYS_IT_IS_GONE.search(source.lines[stale.line - 1]):
                    seen.add(place)
                    yield self._stale(stale, source)
            if bound := folder_bound_import(tree, page, found):
                reference, module = bound
                yield self.finding(
                    Location(page, reference.line, reference.line, subject=module),
                    f"This snippet runs only from `{posixpath.dirname(module)}/`, and the page does not say so.",
                    severity=Severity.NOTE,
                    evidence=[Evidence("it imports this file, which is in no package", module)],
                )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        word = re.split(r"/|^--[\w-]+\.", finding.location.subject.rstrip("/"))[-1]
        cause = line_that_broke(finding, word, change)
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


def _pages(tree: Tree) -> Iterator[str]:
    """The files whose references the change can have broken."""
    words = _words_for(tree.focus or frozenset())
    edited = tree.edited_words(".py")
    paths = tree.paths(*MARKDOWN_SUFFIXES, *SCRIPTS, ".py")
    paths = [path for path in paths if not tree.is_excluded(path) and not _is_record_of_the_past(path)]
    hints = hints_in_code(tree, [path for path in paths if path.endswith(".py") and not is_test(path)])
    for path in paths:
        if path.endswith(".py"):
            text = hints.get(path, "")
        elif source := tree.source(path):
            text = source.text
        else:
            # Asking for a page's mentions lists it as skipped, with the reason.
            if tree.in_focus(path) and path.endswith(MARKDOWN_SUFFIXES):
                yield path
            continue
        if not text:
            continue
        fields = (key.replace("-", "_") for key in _DOTTED_FLAG.findall(text))
        if (
            tree.in_focus(path)
            or any(map(text.__contains__, words))
            or not edited.isdisjoint(fields)
            or (path.endswith(MARKDOWN_SUFFIXES) and any(edited_names(tree, text)))
        ):
            yield path


@cache
def _is_record_of_the_past(path: str) -> bool:
    return is_vendored(path) or _RECORD_OF_THE_PAST.search(path) is not None


def _words_for(changed: frozenset[str]) -> set[str]:
    """What a page must hold if it refers to any of these files, or to a folder or module around them."""
    words = set()
    for path in changed:
        words.add(posixpath.basename(path))
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        if path.endswith(".py"):
            words |= {
                ".".join(parts[-2:]),
                f"import {parts[-1]}",
                f"from {parts[-1]}",
                f"{''.join(parts[-2:-1])} import",
            }
        words |= {f"{posixpath.basename(folder)}{end}" for folder in parents(path)[:-1] for end in (")", "/)")}
    return words
