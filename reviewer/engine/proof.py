"""Checking that some fixes, made together, do only what they claim."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import TypeVar

import libcst as cst

from reviewer.configs.composer import Composer
from reviewer.configs.deletion import confirmed
from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Finding
from reviewer.core.rule_ids import family
from reviewer.engine.catalogue import built_in_rules
from reviewer.facts.extraction import Failure
from reviewer.facts.fact import OUTLINE, YAML, Fact
from reviewer.repo.edits import fixed_files
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.exports import why_needed
from reviewer.semantics.waivers import is_waiver, remarks_in
from reviewer.syntax.meaning import MARKDOWN, PYTHON_CODE
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.source import MARKDOWN_SUFFIXES, PYTHON_SUFFIXES, YAML_SUFFIXES, Source
from reviewer.syntax.yaml_nodes import all_same
from reviewer.tree import SCRIPT, Tree

Value = TypeVar("Value")
_Remark = tuple[int, str]

_PYTHON = (*PYTHON_SUFFIXES, SCRIPT)
_FORMATTERS = ("ruff:format", "mdformat")
_ABOUT_COMMENTS = tuple(f"ruff:{code}" for code in ("RUF100", "RUF101", "RUF102", "UP009", "PYI033", "ERA001"))


def keeps_meaning(finding: Finding) -> bool:
    """Whether a fix claims to leave the syntax tree, the rendering or the composed values as they are.

    A fix of ruff's linter rewrites code, and so may a custom rule's. That it is safe is its author's word.
    """
    if finding.rule in _FORMATTERS:
        return True
    is_safe = finding.fix is not None and finding.fix.safe
    return is_safe and family(finding.rule) != "ruff" and family(finding.rule) in _built_in_ids()


def flaw_in(findings: Sequence[Finding], tree: Tree) -> str | None:
    """Why the fixes of these occurrences, which do not overlap, must not be made together. None if they may."""
    claimed = [finding for finding in findings if keeps_meaning(finding)]
    try:
        files = _written(findings, tree)
        fixed = Snapshot.of(files)
        damage = (flaw for path in files for flaw in _damage(path, fixed, findings, tree))
        return next(chain(_changed_meaning(claimed, tree), damage), None)
    except UnreadableError as error:
        return error.reason


def _written(findings: Sequence[Finding], tree: Tree) -> dict[str, bytes]:
    """The new bytes of the files that are edited, and neither made nor deleted."""
    files = fixed_files(tree.snapshot, [finding.fix for finding in findings if finding.fix])
    return {path: data for path, data in files.items() if data is not None and path in tree.snapshot}


def _changed_meaning(findings: Sequence[Finding], tree: Tree) -> Iterator[str]:
    files = _written(findings, tree)
    for path, data in files.items():
        if tree.is_of_kind(path, (*_PYTHON, *MARKDOWN_SUFFIXES)):
            language = MARKDOWN if path.endswith(MARKDOWN_SUFFIXES) else PYTHON_CODE
            before = language.read(Source(tree.snapshot.exact(path), path).text.replace("\r\n", "\n"))
            if not language.agrees(before, Source(data, path).text.replace("\r\n", "\n")):
                yield f"it would change the {language.meaning}"
    if _changes_values({path: data for path, data in files.items() if path.endswith(YAML_SUFFIXES)}, findings, tree):
        yield "it would change a composed value"


def _changes_values(files: Mapping[str, bytes], findings: Sequence[Finding], tree: Tree) -> bool:
    """A file that holds other values may still compose to the same, in each run that has it."""
    before, after = (tree.analyser.facts(YAML, side, files) for side in (tree.snapshot, Snapshot.of(files)))
    differing = []
    for path in files:
        old, new = before[path], after[path]
        if isinstance(old, Failure) or isinstance(new, Failure) or old.package != new.package:
            return True
        if not all_same(old.documents, new.documents):
            differing.append(path)
    if not differing:
        return False
    composer = tree.shared(Composer)
    edits = [edit for finding in findings if finding.fix for edit in finding.fix.edits]
    keeps_order = confirmed(
        composer,
        {path: {edit for edit in edits if edit.path == path} for path in differing},
        {path: [run for run in composer.runs_with(path) if not (run.needs_host or run.is_open)] for path in differing},
    )
    return not all(keeps_order.get(path) for path in differing)


def _damage(path: str, fixed: Snapshot, findings: Sequence[Finding], tree: Tree) -> Iterator[str]:
    if path.endswith(YAML_SUFFIXES):
        _before_and_after(YAML, path, fixed, tree)
    if not (tree.is_of_kind(path, _PYTHON) and (outlines := _before_and_after(OUTLINE, path, fixed, tree))):
        return
    before, after = (
        {*one.imports, *(item.name for item in one.definitions if "." not in item.name)} for one in outlines
    )
    yield from filter(None, (why_needed(name, path, tree) for name in sorted(before - after)))
    # A custom rule's fix, like an unsafe one, may be meant to rewrite a comment.
    here = [finding for finding in findings if finding.fix and path in finding.fix.paths]
    is_ours = all(keeps_meaning(one) or (family(one.rule) == "ruff" and one.fix and one.fix.safe) for one in here)
    if is_ours and (remarks := _before_and_after(_REMARKS, path, fixed, tree)):
        yield from (f"it would lose the comment `{remark}`" for remark in _lost(*remarks, here))


def _before_and_after(fact: Fact[Value], path: str, fixed: Snapshot, tree: Tree) -> tuple[Value, Value] | None:
    """None for a file that could not be read before. Raises UnreadableError if the fixes make it so."""
    before, after = (tree.analyser.facts(fact, side, [path])[path] for side in (tree.snapshot, fixed))
    if isinstance(before, Failure):
        return None
    if isinstance(after, Failure):
        raise UnreadableError(f"it would break the file: {after.reason}")
    return before, after


def _lost(before: Sequence[_Remark], after: Sequence[_Remark], findings: Sequence[Finding]) -> Iterator[str]:
    """The remarks that are gone, apart from those that the findings are about."""
    waivers = {one.location.line for one in findings if one.rule == "unused-waiver"}
    flagged = {one.location.line for one in findings if one.rule in _ABOUT_COMMENTS}
    kept = Counter(_wording(text) for _, text in after)
    for line, text in before:
        if line not in flagged and not (line in waivers and is_waiver(text)) and (wording := _wording(text)):
            kept[wording] -= 1
            if kept[wording] < 0:
                yield text


def _wording(remark: str) -> str:
    return "".join(remark.split()).lstrip("#")


def _remarks(file: PythonFile) -> list[_Remark]:
    return [(file.line(comment), text) for comment in file.find(cst.Comment) for text in remarks_in(comment.value)]


@cache
def _built_in_ids() -> frozenset[str]:
    return frozenset(rule.id for rule in built_in_rules())


_REMARKS: Fact[list[_Remark]] = Fact(_remarks, list[_Remark])
