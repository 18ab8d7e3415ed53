"""A replay for a terminal."""

from collections.abc import Iterator

from rich.text import Text

from reviewer.core.wording import counted
from reviewer.engine.replay.results import Replay, Story
from reviewer.report.escaping import first_sentence, for_log
from reviewer.report.replay.phrases import answer, details, extent, lifetime, named, proposal, rule_table
from reviewer.report.text_findings import COLOURS, prose, styled

_MOST_LISTED = 15


def render(replay: Replay) -> str:
    """The whole report, without colour."""
    return f"{as_text(replay, complete=True).plain}\n"


def as_text(replay: Replay, complete: bool) -> Text:
    """The report. Unless it is to be complete, each list is cut short."""
    lines = [styled((answer(replay), "bold")), *(prose("", one) for one in details(replay))]
    lines += [styled((f"Replayed {extent(replay)}.", "dim"))]
    if replay.rules:
        lines += [Text(), *_table(rule_table(replay))]
    most = None if complete else _MOST_LISTED
    for title, outcome in (("Later fixed", "fixed"), ("Still standing", "standing")):
        stories = [story for story in replay.comments if story.outcome == outcome]
        stories.sort(key=lambda story: (not story.is_bug, -story.severity.rank, -story.origin))
        lines += _section(title, [Text("\n").join(_story(story, replay)) for story in stories], most)
    lines += _section("Not checked", list(_skipped(replay)), most)
    if settings := proposal(replay):
        lines += [Text(), styled(("Nobody acted on these rules. To hear less of them, add to reviewer.toml:", "bold"))]
        lines += [styled((line, "cyan")) for line in settings.split("\n")]
    return Text("\n").join(line if for_log(line.plain) == line.plain else Text(for_log(line.plain)) for line in lines)


def _table(rows: list[list[str]]) -> Iterator[Text]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        yield styled(("  ".join(cells), "bold" if row is rows[0] else ""))


def _section(title: str, items: list[Text], most: int | None) -> list[Text]:
    if not items:
        return []
    hidden = len(items) - len(items[:most])
    rest = [prose("", f"`--output FILE` or `--format html` lists the other {hidden:,}.")] * bool(hidden)
    return [Text(), styled((f"{title} ({len(items):,})", "bold underline")), *items[:most], *rest]


def _story(story: Story, replay: Replay) -> Iterator[Text]:
    spot, others = story.now or story.spot, story.places[story.outcome] - 1
    yield styled(
        (story.severity.value, COLOURS[story.severity]),
        (f" {story.rule} ", "dim"),
        (f"{spot.path}:{spot.line}", "bold"),
        (f" and {counted(others, 'more place')}" * bool(others), "dim"),
    )
    yield prose("  ", first_sentence(story.message)[0])
    yield styled(("  blocked at " if story.blocks else "  said at ", "dim"), (named(replay.commits[story.origin]), ""))
    if story.end is not None:
        after = f" after {lifetime(story, replay)}"
        yield styled(("  fixed by ", "green"), (named(replay.commits[story.end]), ""), (after, "dim"))


def _skipped(replay: Replay) -> Iterator[Text]:
    for number, item in replay.skipped:
        what = " on ".join(filter(None, (item.rule, item.path))) or "everything"
        where = "" if number is None else f" at {replay.commits[number].id[:9]}"
        yield styled((f"{what}{where}: ", "yellow"), (item.reason, ""))
