"""What every format says of a replay, in the same words."""

from reviewer.core.wording import counted, joined, toml_string
from reviewer.engine.replay.commits import Commit
from reviewer.engine.replay.results import Replay, Story

_HOURS_IN_A_DAY = 24


def answer(replay: Replay) -> str:
    """The sentence with which a report opens."""
    if not replay.commits:
        return "There is no commit to replay."
    if not replay.comments:
        return f"No error or warning would have been raised on {counted(len(replay.commits), 'commit')}."
    bugs, share = replay.fixed_bugs, len(replay.comments) / len(replay.commits)
    rate = f"{share:.{2 if share < 1 else 1}f}".rstrip("0").rstrip(".") if share >= 0.01 else "under 0.01"
    cost = f"{rate} comment{'s' * (rate != '1')} a commit"
    if not bugs:
        return f"No bug that you later fixed would have been caught in review, at {cost}."
    blocked = sum(story.blocks for story in bugs)
    verb = "stopped" if blocked == len(bugs) else "caught"
    of_them = f", {blocked:,} of them blocked" * (0 < blocked < len(bugs))
    return f"{counted(len(bugs), 'bug')} that you later fixed would have been {verb} in review{of_them}, at {cost}."


def details(replay: Replay) -> list[str]:
    """The sentences that follow the answer."""
    said = []
    if replay.comments:
        standing = [story for story in replay.comments if story.outcome == "standing"]
        lesser = sum(story.outcome == "fixed" for story in replay.comments) - len(replay.fixed_bugs)
        parts = [f"{len(standing):,} still stand{'s' * (len(standing) == 1)}"]
        parts += [f"{lesser:,} on style, docs or upkeep {'was' if lesser == 1 else 'were'} also fixed"] * bool(lesser)
        said.append(f"Of {counted(len(replay.comments), 'comment')}, {joined(parts)}.")
        said.append(
            f"The gate would have blocked {replay.blocked_commits:,} of {counted(len(replay.commits), 'commit')}."
        )
    if replay.is_shallow:
        held = f"only {len(replay.commits):,} of the {counted(replay.asked, 'commit')} asked for"
        said.append(f"This clone is shallow, so {held} could be replayed. `git fetch --unshallow` gets the rest.")
    if incomplete := {number for number, _ in replay.skipped if number is not None}:
        said.append(f"{counted(len(incomplete), 'commit')} could not be checked in full.")
    return said


def extent(replay: Replay) -> str:
    """Which commits were replayed."""
    dates = f", {replay.commits[0].time:%Y-%m-%d} to {replay.commits[-1].time:%Y-%m-%d}" if replay.commits else ""
    return f"{counted(len(replay.commits), 'commit')} of {replay.name}{dates}"


def named(commit: Commit) -> str:
    """A commit's short id and title."""
    return f"{commit.id[:9]} {commit.title}"


def lifetime(story: Story, replay: Replay) -> str:
    """How long a finding lasted, in time and in commits."""
    days = replay.days(story)
    hours = round(days * _HOURS_IN_A_DAY)
    time = counted(round(days), "day") if days >= 1 else counted(hours, "hour") if hours else "under an hour"
    last = len(replay.commits) - 1 if story.end is None else story.end
    return f"{time} and {counted(last - story.origin, 'commit')}"


def proposal(replay: Replay) -> str:
    """The settings that would quieten the rules on which nobody acted, if there are any."""
    lines = [
        f"{toml_string(one.rule)} = {toml_string(one.proposed_level)}  # 0 of {counted(one.comments, 'comment')} fixed"
        for one in replay.rules
        if one.proposed_level
    ]
    return "\n".join(["[rules]", *lines]) if lines else ""


def rule_table(replay: Replay) -> list[list[str]]:
    """A row of headings, then one for each rule."""
    rows = [["Rule", "comments", "blocked", "fixed", "standing", "silenced", "deleted", "other", "fix rate", "notes"]]
    for one in replay.rules:
        of = one.outcomes
        counts = [one.comments, one.blocked, of["fixed"], of["standing"], of["silenced"], of["deleted"]]
        cells = [f"{count:,}" if count else "-" for count in (*counts, of["unclear"] + of["repeated"], one.notes)]
        rows.append([one.rule, *cells[:-1], "-" if one.fix_rate is None else f"{one.fix_rate:.0%}", cells[-1]])
    return rows
