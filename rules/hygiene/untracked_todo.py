import re
from collections import Counter
from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Change, ChangeRule, Evidence, Fact, Finding, Location, PythonFile, Severity, Tree
from reviewer.tree import PYTHON

_OTHER_FILES = (".sh", ".yaml", ".yml", ".toml", "Dockerfile")
_WORDS = ("TODO", "FIXME")
_MARK = re.compile(r"#+\s*(TODO|FIXME)\b|\b(TODO|FIXME)[:(]")
_COMMENT = re.compile(r"(?:^|\s)(#.*)")
_ISSUE = re.compile(
    r"#\d+|https?://|\b(?!GPT-|UTF-|SHA-)[A-Z][A-Z0-9]+-\d+|\b(?i:issue|bug|ticket|pr|gh)[ /-]?\d+|\bb/\d+|\bT\d{5,}"
)


def _python_comments(file: PythonFile) -> dict[int, str]:
    if not any(word in file.text for word in _WORDS):
        return {}
    return {file.line(one): one.value for one in file.find(cst.Comment)}


_COMMENTS: Fact[dict[int, str]] = Fact(_python_comments, dict[int, str])


class UntrackedTodo(ChangeRule):
    """A new TODO names no issue, so nothing will bring anyone back to it.

    `#123`, a link or a key such as `ABC-123` counts, in the comment or in the comment lines that continue it.
    Python, shell, YAML, TOML and Docker files are read. It is reported in the assertive profile only, and a TODO
    that the change only moves is left alone.
    """

    id = "untracked-todo"
    severity = Severity.NOTE
    question = "Does the comment describe work that is still to be done, with nothing to track it?"
    facts = [_COMMENTS]

    flags = ["batch_size = 8  # TODO: read this from the config"]
    allows = ["batch_size = 8  # TODO(#214): read this from the config"]

    def check(self, change: Change) -> Iterator[Finding]:
        old_paths = [diff.old_path for diff in change.files if diff.old_path]
        before = Counter(place.subject for place in _untracked(change.base, old_paths))
        # Those on untouched lines come first, so that each uses up its own entry at base.
        for place in sorted(_untracked(change.head, list(change.by_path)), key=change.adds):
            before[place.subject] -= 1
            if before[place.subject] < 0 and change.adds(place):
                yield self.finding(
                    place,
                    "Nothing will bring anyone back to this TODO, because it names no issue. Link one, or do it now.",
                    assertive_only=True,
                    evidence=[Evidence("the change adds this comment", place.path, place.line)],
                    group="todo",
                )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return f"Nothing will bring anyone back to these {len(occurrences)} TODOs, because they name no issue."


def _untracked(tree: Tree, paths: list[str]) -> Iterator[Location]:
    paths = tree.mentioning(_WORDS, (path for path in paths if path.endswith((*PYTHON, *_OTHER_FILES))))
    by_path = tree.facts(_COMMENTS, (path for path in paths if tree.is_of_kind(path, PYTHON)))
    for path in paths:
        if path.endswith(_OTHER_FILES) and (source := tree.source(path)):
            by_path[path] = {n: found[1] for n, line in enumerate(source.lines, 1) if (found := _COMMENT.search(line))}
    for path, comments in by_path.items():
        for line, comment in comments.items():
            if mark := _MARK.search(comment):
                text, following = comment, line + 1
                while following in comments and not _MARK.search(comments[following]):
                    text, following = f"{text} {comments[following]}", following + 1
                if not _ISSUE.search(text):
                    yield Location(path, line, line, subject=" ".join(re.findall(r"\w+", comment[mark.start() :])))
