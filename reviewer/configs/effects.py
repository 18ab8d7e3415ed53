"""The effective change, in words."""

from collections.abc import Iterator

from reviewer.configs.comparison import Comparison, ValueChange
from reviewer.configs.defaults import DefaultChange, changed_defaults
from reviewer.core.findings import Notice
from reviewer.core.wording import counted, joined
from reviewer.tree import Change

_KEYS_NAMED = 3
_RUNS_NAMED = 3
_DETAILS_SHOWN = 20


def config_effects(change: Change) -> Iterator[Notice]:
    """What a change does to the values of runs, by editing configs or the defaults of their schemas."""
    yield from _edited_configs(Comparison(change))
    yield from map(_changed_default, changed_defaults(change))


def _edited_configs(comparison: Comparison) -> Iterator[Notice]:
    """For each edited config that is composed with others: what the edit changes, or that it changes nothing."""
    for path in sorted({*comparison.compared, *comparison.unknown}):
        own = [item for item in comparison.changes if item.path == path]
        doubt = comparison.unknown.get(path)
        if own:
            details = [*map(_detail, own[:_DETAILS_SHOWN])]
            details += [f"And {len(own) - _DETAILS_SHOWN} more."] * (len(own) > _DETAILS_SHOWN)
            details += [f"Some runs could not be compared: {doubt}."] * bool(doubt)
            yield Notice("config", _headline(own), path, own[0].line, tuple(details))
        elif doubt:
            yield Notice("config", f"What this edit changes is not known: {doubt}.", path)
        else:
            runs = counted(len(comparison.compared[path]), "run")
            yield Notice("config", f"This edit changes no composed value ({runs} compared).", path)


def _changed_default(item: DefaultChange) -> Notice:
    inheriting, setting = ([f"`{run}`" for run in runs] for runs in (item.inheriting, item.setting))
    outcome = f"which changes {counted(len(inheriting), 'run')}" if inheriting else "and no run inherits it"
    details = [f"It is inherited by {_listed(inheriting, _DETAILS_SHOWN)}."] if inheriting else []
    details += [f"It is overridden in {_listed(setting, _RUNS_NAMED)}."] if setting else []
    text = f"The default of `{item.name}` goes from `{item.old}` to `{item.new}`, {outcome}."
    return Notice("config", text, item.path, item.line, tuple(details))


def _headline(changes: list[ValueChange]) -> str:
    keys = _listed([f"`{key}`" for key in dict.fromkeys(item.key for item in changes)], _KEYS_NAMED)
    return f"This changes {keys} for {counted(len({run for item in changes for run in item.runs}), 'run')}."


def _detail(item: ValueChange) -> str:
    if item.old is None or item.new is None:
        what = f"is now set to `{item.new}`" if item.old is None else f"is no longer set (it was `{item.old}`)"
    else:
        what = "changes" if item.old == item.new else f"goes from `{item.old}` to `{item.new}`"
    text = f"`{item.key}` {what} in {_listed([f'`{run}`' for run in item.runs], _RUNS_NAMED)}."
    if item.followers:
        text += f" It feeds {_listed([f'`{key}`' for key in item.followers], _KEYS_NAMED)}."
    return text


def _listed(names: list[str], most: int) -> str:
    shown = names if len(names) <= most else [*names[:most], f"{len(names) - most} more"]
    return joined(shown)
