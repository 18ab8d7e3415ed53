"""A replay as JSON. Programs depend on this shape: fields may be added, never changed or removed."""

import json
from collections import Counter
from typing import Any, get_args

from reviewer.engine.replay.endings import Outcome
from reviewer.engine.replay.results import Replay, RuleSum, Story
from reviewer.report.escaping import json_for_log
from reviewer.report.replay.phrases import answer

VERSION = 1


def render(replay: Replay) -> str:
    """The whole replay."""
    ids = dict(enumerate(commit.id for commit in replay.commits))
    document = {
        "version": VERSION,
        "answer": answer(replay),
        "shallow": replay.is_shallow,
        "fixed_bugs": len(replay.fixed_bugs),
        "comments": len(replay.comments),
        "blocked_commits": replay.blocked_commits,
        "rules": list(map(_rule, replay.rules)),
        "findings": [_finding(story, replay) for story in replay.stories],
        "commits": [{"id": one.id, "time": one.time.isoformat(), "title": one.title} for one in replay.commits],
        "skipped": [
            {
                "commit": None if number is None else ids[number],
                "path": item.path,
                "rule": item.rule,
                "reason": item.reason,
            }
            for number, item in replay.skipped
        ],
    }
    return json_for_log(json.dumps(document, indent=1)) + "\n"


def _rule(one: RuleSum) -> dict[str, Any]:
    return one._asdict() | {"outcomes": _each_outcome(one.outcomes), "fix_rate": one.fix_rate}


def _finding(story: Story, replay: Replay) -> dict[str, Any]:
    return {
        "rule": story.rule,
        "severity": story.severity,
        "bug": story.is_bug,
        "blocked": story.blocks,
        "commit": replay.commits[story.origin].id,
        "path": story.spot.path,
        "line": story.spot.line,
        "message": story.message,
        "outcome": story.outcome,
        "ended_by": None if story.end is None else replay.commits[story.end].id,
        "days": None if story.outcome == "repeated" else round(replay.days(story), 2),
        "now": story.now and {"path": story.now.path, "line": story.now.line},
        "places": _each_outcome(story.places),
    }


def _each_outcome(counts: Counter[Outcome]) -> dict[str, int]:
    return {outcome: counts[outcome] for outcome in get_args(Outcome)}
