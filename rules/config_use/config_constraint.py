import textwrap
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree
from reviewer.configs.constraints.recipes import Trust
from reviewer.configs.constraints.values import Held
from reviewer.configs.constraints.verdicts import Verdict, failures
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.documents import place_of
from reviewer.core.findings import ACROSS_RULES
from reviewer.semantics.history import edit_behind
from reviewer.semantics.tracing.formulas import Found

_MOST_SHOWN = 6
_TRAIN = """
    import hydra

    @hydra.main(config_path="conf", config_name="train")
    def main(cfg):
        if not cfg.dynamic:
            assert cfg.batch % cfg.micro_batch == 0

    main()
"""
_CONFIG = "dynamic: false\nbatch: 64\nmicro_batch: 8"


class ConfigConstraint(RepositoryRule):
    """A run's values fail an assertion or a raising guard of its own program.

    A run is a command with its config and overrides, or a config that no command names and no other extends. The
    rule works out the [checks](configs.md#constraints) that the run comes to, in the program and in its schemas'
    validators, and shows the line and the values. It is an error if every step is followed.

    Left alone: values that code may set first, checks behind a test that the settings do not decide, and the world
    size unless the command gives it.
    """

    id = "config-constraint"
    raises_errors = True
    question = "Does this run come to the check with these values unchanged?"

    flags = [
        {"train.py": _TRAIN, "conf/train.yaml": _CONFIG.replace("8", "5")},
        {"train.py": _TRAIN, "conf/train.yaml": _CONFIG, "run.sh": "python train.py batch=60"},
    ]
    allows = [
        {"train.py": _TRAIN, "conf/train.yaml": _CONFIG},
        {"train.py": _TRAIN, "conf/train.yaml": _CONFIG, "run.sh": "python train.py batch=60 dynamic=true"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        tree.shared(link_by_commands)
        # One line of a config is seen through every run that includes it.
        failed = sorted(tree.shared(failures), key=lambda one: one.trust)
        by_line = {(_place(one), one.path, one.line): one for one in failed}
        for (place, path, line), verdict in by_line.items():
            shown = [(".".join(keys), held) for keys, held in verdict.values.items()][-_MOST_SHOWN:]
            values = ", ".join(f"`{name}` {_stated(held)}" for name, held in shown)
            link = verdict.recipe.inputs[0].link
            yield self.finding(
                place,
                f"This run fails the check at `{path}:{line}`: {values}.",
                severity=Severity.ERROR if verdict.trust == Trust.CERTAIN else None,
                evidence=[
                    Evidence(f"the run stops at `{_code_at(path, line, tree)}`", path, line),
                    *filter(None, (_origin(name, held) for name, held in shown)),
                    *([link.why] if link else []),
                ],
                group=f"{ACROSS_RULES}check at {path}:{line}",
            )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        if change.adds(finding.location):
            return finding
        places = (Location(one.path, one.line, one.line) for one in finding.evidence if one.path and one.line)
        return replace(finding, cause=next(filter(change.adds, places), None) or edit_behind(finding, change))

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return occurrences[0].message.replace("This run fails", f"This run and {len(occurrences) - 1} more fail", 1)


def _place(verdict: Verdict) -> Location:
    """The last value that the run's own files give, the command's before the config's; else the command."""
    command, config = verdict.recipe.command, verdict.recipe.config
    written = [place_of(held.node, keys) for keys, held in verdict.values.items() if held.node and held.node.path]
    if not written and command:
        return Location(command.path, command.line, command.line)
    return max(
        reversed(written), key=lambda one: (command is not None and one.path == command.path, one.path == config)
    )


def _stated(held: Held) -> str:
    if held.value is Found.ABSENT:
        return "is not set"
    return f"is `{held.node.shown() if held.node else repr(held.value)}`{' by default' * bool(held.option)}"


def _origin(name: str, held: Held) -> Evidence | None:
    home = held.node or held.option
    return Evidence(f"`{name}` {_stated(held)}", home.path, home.line) if home and home.path else None


def _code_at(path: str, line: int, tree: Tree) -> str:
    source = tree.source(path)
    return textwrap.shorten(source.lines[line - 1], 120, placeholder=" ...") if source else ""
