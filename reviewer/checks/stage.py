"""Running the checks that the settings ask for."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from reviewer.checks import code, one_thing, words
from reviewer.checks.proposal import CannotCheckError, Failure, Proposal, PullRequest
from reviewer.checks.walkthrough.files import changed_files
from reviewer.core.findings import NOWHERE, Finding, Report, Severity, Skipped
from reviewer.engine.review import Review, Stage
from reviewer.engine.triage.admission import add_new
from reviewer.settings.checks import CheckLevel, CustomCheck

_CHECKS: dict[str, Callable[[Proposal], Failure | None]] = {
    "title": words.check_title,
    "description": words.check_description,
    "sign-off": words.check_sign_off,
    "tests": code.check_tests,
    "docstrings": code.check_docstrings,
    "size": code.check_size,
    "one-thing": one_thing.check_one_thing,
}


def pre_merge_checks(pull_request: PullRequest | None = None) -> Stage:
    """The stage that runs the checks. Without a pull request there is no title or description to check.

    It lists each custom check as skipped, until a later stage answers it with `with_answer`.
    """
    return partial(_run, pull_request)


def custom_checks(review: Review) -> dict[str, CustomCheck]:
    """The checks in plain words that this review has to answer."""
    custom = review.settings.checks.custom
    return {name: check for name, check in custom.items() if _is_wanted(review, name, check.level)}


def with_answer(report: Report, review: Review, name: str, failure: Failure | None) -> Report:
    """The report once a custom check has passed or failed."""
    report = replace(report, skipped=tuple(item for item in report.skipped if item.rule != f"check:{name}"))
    return _with_failure(report, review, name, review.settings.checks.custom[name].level, failure)


def _run(pull_request: PullRequest | None, review: Review, report: Report) -> Report:
    skipped = [
        Skipped(None, "a check in plain words needs the model", f"check:{name}") for name in custom_checks(review)
    ]
    levels = {name: level for name, level in review.settings.checks.levels().items() if _is_wanted(review, name, level)}
    if review.change and levels:
        files = [file for file in changed_files(review.change) if not review.head.is_excluded(file.path)]
        proposal = Proposal(review.job, review.change, files, pull_request)
        for name, level in levels.items():
            try:
                report = _with_failure(report, review, name, level, _CHECKS[name](proposal))
            except CannotCheckError as error:
                skipped.append(Skipped(None, str(error), f"check:{name}", required=level == "error"))
    return replace(report, skipped=(*report.skipped, *skipped))


def _is_wanted(review: Review, name: str, level: CheckLevel) -> bool:
    return review.change is not None and level != "off" and review.selects(f"check:{name}")


def _with_failure(report: Report, review: Review, name: str, level: CheckLevel, failure: Failure | None) -> Report:
    if failure is None:
        return report
    finding = Finding(f"check:{name}", Severity(level), NOWHERE, failure.message, evidence=tuple(failure.evidence))
    return add_new(report, review, [finding])
