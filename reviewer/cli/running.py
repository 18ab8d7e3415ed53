"""Carrying out a job as the command line asks: report, fix or write a baseline."""

import sys
from contextlib import closing
from pathlib import Path

import click

from reviewer.cli.options import Invocation
from reviewer.cli.progress import ProgressBar
from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Report
from reviewer.core.wording import counted, printable
from reviewer.engine.accepting import accepted
from reviewer.engine.fixing import fix_all
from reviewer.engine.jobs import opened
from reviewer.engine.pipeline import run
from reviewer.engine.review import Job, Review
from reviewer.engine.triage.baseline import Baseline, parse_baseline, render_baseline
from reviewer.repo.writing import is_on_disk, write_files, write_fixed
from reviewer.report.escaping import for_log, for_stdout, patch_for_stdout
from reviewer.report.formats import render
from reviewer.report.patch import patch, withheld


def carry_out(job: Job, invocation: Invocation, root: Path | None) -> int:
    """Return the exit status. `root` is where the head's files are on disk, if they are."""
    _check_flags(invocation, root)
    with closing(ProgressBar()) as bar, opened(job, bar.draw) as opened_review:
        review, output, remarks = opened_review, None, []
        if invocation.fix or invocation.show_diff:
            fixed = fix_all(review, invocation.unsafe_fixes, lambda path: not root or is_on_disk(root, job.head, path))
            remarks += [f"Left out a fix to {path}, since {reason}." for path, reason in fixed.left_out]
            if root and not invocation.show_diff:
                write_fixed(root, job.head, fixed.files)
                remarks.append(f"Made {counted(fixed.made, 'fix', 'fixes')} in {counted(len(fixed.files), 'file')}.")
                review = fixed.review
            else:
                output = patch(job.head, fixed.files)
                hidden = withheld(job.head, fixed.files)
                remarks += [f"Left out the fixes to {path}, since the patch would show a secret." for path in hidden]
        if invocation.write_baseline:
            review, remark = _write_baseline(review, invocation.write_baseline, root)
            remarks.append(remark)
        report = run(review)
        bar.close()
        _deliver(report, review, invocation, output)
    if invocation.output and not report.gate.passed:
        remarks.append(f"Failed: {'; '.join(report.gate.reasons)}. See {invocation.output}.")
    for remark in remarks:
        click.echo(for_log(printable(remark)), err=True)
    return 0 if report.gate.passed else 1


def _check_flags(invocation: Invocation, root: Path | None) -> None:
    if invocation.unsafe_fixes and not (invocation.fix or invocation.show_diff):
        raise ReviewerError("--unsafe-fixes does nothing alone; add --fix or --diff")
    if invocation.fix and root is None and not invocation.show_diff:
        raise ReviewerError("--fix changes the files on disk, not a commit or the index; use --diff to get a patch")
    if invocation.show_diff and (invocation.write_baseline or invocation.format_name != "text"):
        raise ReviewerError("--diff prints only a patch; drop --format and --write-baseline")
    require_folders(invocation.output, invocation.write_baseline)


def require_folders(*files: Path | None) -> None:
    """Refuse a file that could not be written, before the work is done."""
    for file in filter(None, files):
        if not file.parent.is_dir():
            raise ReviewerError(f"cannot write {file}, since there is no folder {file.parent}; create it first")


def _write_baseline(review: Review, file: Path, root: Path | None) -> tuple[Review, str]:
    # Reading it first also keeps us from overwriting a file that is no baseline.
    earlier = Baseline(parse_baseline(file.read_bytes(), str(file)) if file.is_file() else {})
    entries = accepted(review, earlier)
    write_files({file.resolve(): render_baseline(entries)})
    remark = f"Wrote {counted(len(entries), 'entry', 'entries')} to {file}."
    if root and file.resolve() != (usual := (root / review.settings.baseline).resolve()):
        remark += f" Name it with --baseline, or move it to {usual}, where it is read by default."
    return review.with_job(baseline=Baseline(dict(enumerate(entries)))), remark


def _deliver(report: Report, review: Review, invocation: Invocation, output: bytes | None) -> None:
    if output is None and invocation.format_name == "text" and not invocation.output:
        from rich.console import Console

        from reviewer.report.text import as_text

        Console().print(as_text(report, review, invocation.show_all), soft_wrap=True)
        return
    if output is None:
        text = render(invocation.format_name, report, review)
        is_exact = invocation.output or invocation.format_name == "github"
        output = (text if is_exact else for_stdout(text)).encode(errors="backslashreplace")
    elif not invocation.output:
        output = patch_for_stdout(output)
    if invocation.output:
        invocation.output.write_bytes(output)
    else:
        sys.stdout.buffer.write(output)
        sys.stdout.flush()
