"""`reviewer rules`."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from reviewer.cli.options import config_option, directory_option, trust_option
from reviewer.core.errors import ReviewerError
from reviewer.core.rule_ids import family, names
from reviewer.core.wording import counted, printable
from reviewer.engine.catalogue import built_in_rules, require_known
from reviewer.engine.custom_rules import custom_rules
from reviewer.engine.examples import failing_examples
from reviewer.engine.jobs import Options, settings_for
from reviewer.engine.manual import manual_page, summary
from reviewer.facts.analyser import Analyser
from reviewer.facts.cache import Cache
from reviewer.repo.place import place_at
from reviewer.rule import Rule


@click.command()
@click.argument("rule_id", metavar="[ID | test]", required=False)
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="The list's format.")
@directory_option
@config_option
@trust_option
def rules(rule_id: str | None, format_name: str, directory: Path, config: Path | None, trust_repo: bool) -> int:
    """List the rules, or show one's manual. `reviewer rules test` runs the examples of the repository's own."""
    built_in = built_in_rules()
    own = _own_rules(directory, config, built_in) if trust_repo else []
    if rule_id == "test":
        if not trust_repo:
            raise ReviewerError("testing the repository's rules runs their code; add --trust-repo")
        return _test(own)
    listed = sorted([*built_in, *own], key=lambda rule: rule.id)
    if rule_id:
        require_known([rule_id], listed, "reviewer rules")
        listed = [rule for rule in listed if names(family(rule_id), rule.id)]
        if not listed:
            raise ReviewerError(f"`{rule_id}` findings come from no rule; see docs/model.md and docs/checks.md")
    if format_name == "json":
        click.echo(json.dumps({"version": 1, "rules": [_as_json(rule) for rule in listed]}, indent=1))
    elif rule_id:
        _show_manuals(listed)
    else:
        width = max(len(rule.id) for rule in listed)
        click.echo("\n".join(f"{rule.id:<{width}}  {rule.severity:<7}  {summary(rule)}" for rule in listed))
    return 0


def _own_rules(directory: Path, config: Path | None, built_in: Sequence[Rule]) -> list[Rule]:
    place = place_at(directory)
    try:
        snapshot = place.snapshot()
        return custom_rules(snapshot, settings_for(snapshot, Options(config=config)).custom_rules, built_in)
    finally:
        if place.git:
            place.git.close()


def _test(own: Sequence[Rule]) -> int:
    if not own:
        raise ReviewerError("this repository has no rules of its own; name their folder in the `custom-rules` setting")
    with closing(Analyser(Cache(None))) as analyser:
        problems = [problem for rule in own for problem in failing_examples(rule, analyser)]
    problems += [f"{rule.id}: it has no example in `flags`" for rule in own if not rule.flags]
    examples = sum(len(rule.flags) + len(rule.allows) for rule in own)
    for problem in problems:
        click.echo(printable(problem))
    click.echo(f"{counted(examples, 'example')} of {counted(len(own), 'rule')}: {len(problems)} failed.")
    return 1 if problems else 0


def _as_json(rule: Rule) -> dict[str, str]:
    return {"id": rule.id, "severity": rule.severity, "summary": summary(rule), "manual": rule.manual}


def _show_manuals(listed: Sequence[Rule]) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    pages, console = "\n".join(map(manual_page, listed)), Console()
    if console.is_terminal:
        console.print(Markdown(pages, code_theme="ansi_dark"))
    else:
        click.echo(pages, nl=False)
