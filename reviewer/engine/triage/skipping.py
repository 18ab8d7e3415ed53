"""What was not checked, and which of that the gate cannot pass without."""

from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.core.findings import Severity, Skipped
from reviewer.core.rule_ids import family, names
from reviewer.engine.review import Review
from reviewer.engine.triage.levels import configured_level
from reviewer.engine.triage.notices import NOTICES
from reviewer.repo.roles import is_written_by_a_tool, manifest_folder
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import PYTHON, Tree

_PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp4")


def skips(review: Review) -> tuple[Skipped, ...]:
    """What was not checked at head, and the work that broke off on either side."""
    listed = [*review.head.skipped, *_broken_off(review.head)]
    if change := review.change:
        at_base = [*change.base.skipped, *_broken_off(change.base)]
        listed += (item for item in at_base if item.required)
    judged = [*review.job.left_out, *(replace(item, required=_gate_needs(item, review)) for item in listed)]
    required = {replace(item, required=False) for item in judged if item.required}
    skipped = dict.fromkeys(replace(item, required=False) for item in judged)
    return tuple(
        replace(item, required=item in required)
        for item in skipped
        if _concerns_the_report(item.path, item in required, review)
        # What is said of a whole file is not said again for each rule.
        and not (item.path and item.rule and _is_said_of_the_file(item, skipped, required))
    )


def _concerns_the_report(path: str | None, is_required: bool, review: Review) -> bool:
    """A file that was not asked for may still define what those that were asked for use."""
    return path is None or review.reports_on(path) or (is_required and not review.head.is_excluded(path))


def _is_said_of_the_file(item: Skipped, skipped: dict[Skipped, None], required: set[Skipped]) -> bool:
    whole = replace(item, rule=None)
    return whole in skipped and (whole in required or item not in required)


def _broken_off(tree: Tree) -> Iterator[Skipped]:
    """The failures of git and of workers, whether or not the code that met them spoke of it."""
    failures = tree.snapshot.unavailable | tree.analyser.unfinished[tree.snapshot]
    return (Skipped(path, reason, required=_can_bear_an_error(path, tree)) for path, reason in sorted(failures.items()))


def _can_bear_an_error(path: str, tree: Tree) -> bool:
    """Lock files, data and pages are mostly searched for words, and a clone may lack the large ones."""
    if is_written_by_a_tool(path) or path.lower().endswith(_PICTURES):
        return tree.is_of_kind(path, PYTHON)
    is_changed = tree.focus is not None and path in tree.focus
    return is_changed or tree.is_of_kind(path, (*PYTHON, ".pyi", *YAML_SUFFIXES)) or manifest_folder(path) is not None


def _gate_needs(item: Skipped, review: Review) -> bool:
    if not item.required:
        return _hides_changed_code(item, review)
    # What a change does to its own review must be listed, even though that never blocks.
    if item.rule == NOTICES:
        return True
    rule_ids = [item.rule] if item.rule else list(review.rules)
    return any(_could_block(rule_id, item.path, review) for rule_id in rule_ids)


def _could_block(rule_id: str, path: str | None, review: Review) -> bool:
    if (rule := review.rules.get(family(rule_id))) is None:
        return False
    settings = review.settings
    own = Severity.ERROR if rule.raises_errors else rule.severity
    # A level may also be set for one of a tool's codes and, where the whole rule failed, for some of the files.
    narrower = (
        level
        for pattern, level in settings.all_levels()
        if names(family(pattern), rule.id) and (path is None or ":" in pattern)
    )
    levels = {configured_level(rule_id, path or "", settings) or own, *narrower}
    return not levels.isdisjoint(("error", settings.fail_on))


def _hides_changed_code(item: Skipped, review: Review) -> bool:
    """A changed Python file or notebook must be seen by every rule that could block it."""
    if not (review.change and item.path and review.head.is_of_kind(item.path, PYTHON)):
        return False
    if item.path in review.head.snapshot and item.path not in review.change.by_path:
        return False
    if (rule := review.rules.get(family(item.rule or ""))) is None:
        # A cell that does not parse does not run either, and the notebook's other cells were checked.
        outline = review.head.outline(item.path)
        return not (outline and outline.unread == item.reason)
    level = configured_level(item.rule or "", item.path, review.settings) or rule.severity
    return level in ("error", review.settings.fail_on)
