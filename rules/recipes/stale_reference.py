import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import chain

from msgspec.structs import replace

from reviewer import Change, Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.repo.snapshot import parents
from reviewer.syntax.markdown import MARKDOWN
from reviewer.syntax.source import Source

from .causes import line_that_broke
from .mentions import IN_PROGRAM, SCRIPTS, mentions
from .removed_names import edited_names, lost_its_definition, removed_names
from .stale import Stale
from .stale_files import stale_files
from .stale_flags import stale_flags
from .stale_names import folder_bound_import, stale_names

_RECORD_OF_THE_PAST = re.compile(
    r"change-?log|(^|/)(changes|history|news)\b|release[-_]?notes|migrat|breaking|deprecat|(^|/)v?\d+\.\d+[^/]*/"
    r"|20\d\d-?[01]\d|(^|/)(blog|rfcs?|proposals?|archived?|third[-_]?party|3rdparty|vendor(ed)?)/|_template",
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
    facts = [IN_PROGRAM]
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
    for path in tree.paths(*MARKDOWN, *SCRIPTS, ".py"):
        is_code = path.endswith(".py")
        if tree.is_excluded(path) or _RECORD_OF_THE_PAST.search(path) or (is_code and is_test(path)):
            continue
        if (source := tree.source(path)) is None:
            # Asking for a page's mentions lists it as skipped, with the reason.
            if tree.in_focus(path) and path.endswith(MARKDOWN):
                yield path
            continue
        text = " ".join(tree.shared(_possible_references)(source.text)) if is_code else source.text
        if tree.in_focus(path):
            affected = bool(text)
        else:
            fields = (key.replace("-", "_") for key in _DOTTED_FLAG.findall(text))
            affected = any(word in text for word in words) or not edited.isdisjoint(fields)
            affected = affected or (path.endswith(MARKDOWN) and any(edited_names(tree, text)))
        if affected:
            yield path


def _possible_references(tree: Tree) -> Callable[[str], list[str]]:
    """A quick search of Python text for what may be a path, a flag or a name of ours, to spare parsing the rest."""
    packages = set(map(posixpath.dirname, tree.paths("/__init__.py")))
    tops = {posixpath.basename(folder) for folder in packages if posixpath.dirname(folder) not in packages}
    patterns = [
        re.compile(r"/[\w.-]+\.(?:py|sh|ya?ml|toml|md|ipynb)\b"),
        re.compile(r"--(?<![\"'-]--)[a-zA-Z][\w.-]*"),
        *(
            re.compile(rf"{top}\.(?<=[ `']{top}\.)(?<!from {top}\.)(?<!import {top}\.)[\w.]+")
            for top in map(re.escape, tops)
        ),
    ]
    return lambda text: [found for pattern in patterns for found in pattern.findall(text)]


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
