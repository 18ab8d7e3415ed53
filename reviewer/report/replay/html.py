"""A replay as one page, with a timeline."""

from typing import Any

from reviewer.engine.replay.results import Replay, Story
from reviewer.report.html_page import sealed_page
from reviewer.report.replay.phrases import answer, details, extent, lifetime, proposal, rule_table


def render(replay: Replay) -> str:
    """The page."""
    page = {
        "details": details(replay),
        "commits": [{"id": one.id[:9], "date": one.time.date(), "title": one.title} for one in replay.commits],
        "stories": [_story(story, replay) for story in replay.stories],
        "rules": rule_table(replay),
        "proposal": proposal(replay),
        "skipped": [
            {"commit": number, "rule": item.rule or "", "path": item.path or "", "reason": item.reason}
            for number, item in replay.skipped
        ],
    }
    texts = {"answer": answer(replay), "subject": extent(replay), "page": page}
    return sealed_page("replay.html.j2", ["report.css", "replay.css"], ["elements.js", "replay.js"], texts)


def _story(story: Story, replay: Replay) -> dict[str, Any]:
    spot = story.now or story.spot
    return {
        "rule": story.rule,
        "severity": story.severity,
        "message": story.message,
        "isBug": story.is_bug,
        "blocks": story.blocks,
        "path": spot.path,
        "line": spot.line,
        "places": dict(story.places),
        "outcome": story.outcome,
        "origin": story.origin,
        "end": story.end,
        "lifetime": lifetime(story, replay),
    }
