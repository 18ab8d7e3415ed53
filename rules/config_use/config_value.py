from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Finding, Location, RepositoryRule, Severity, Tree
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.misfits import Misfit, misfits_in
from reviewer.configs.linked.renames import respelling
from reviewer.configs.linked.sections import affected_sections
from reviewer.semantics.history import edit_behind
from reviewer.semantics.values.summary import SUMMARY

_TRAIN = """
    from typing import Literal

    import yaml
    from pydantic import BaseModel

    class Job(BaseModel):
        steps: int = 1
        schedule: Literal["cosine", "linear"] = "cosine"

    job = Job(**yaml.safe_load(open("run.yaml")))
"""
_PLAIN = """
    import torch
    import yaml

    def optimiser(model):
        return torch.optim.SGD(model.parameters(), lr=yaml.safe_load(open("run.yaml"))["lr"])
"""


class ConfigValue(RepositoryRule):
    """A config's value has the wrong type, is not among the choices, or is out of bounds.

    The value is judged as its [loader](configs.md#schemas) converts it, so `"8"` is a fine `int` for pydantic. It is
    an error if the loader surely refuses it. Where the loader checks nothing, or none is known, only a misspelt or
    unheard-of choice is reported.

    PyYAML reads `3e-4` as a string. That is reported where the program uses the value with no conversion.

    Left alone: interpolations, `???`, and fields that a validator or the program changes first.
    """

    id = "config-value"
    raises_errors = True
    facts = (SUMMARY,)
    question = "Does this value reach its option unchanged, and is it then refused or misread?"

    flags = [
        {"train.py": _TRAIN, "run.yaml": "steps: ten"},
        {"train.py": _TRAIN, "run.yaml": "schedule: cosin"},
        {"train.py": _PLAIN, "run.yaml": "lr: 3e-4"},
    ]
    allows = [{"train.py": _TRAIN, "run.yaml": "steps: '10'"}, {"train.py": _PLAIN, "run.yaml": "lr: 3.0e-4"}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        tree.shared(link_by_commands)
        misfits = [misfit for section in tree.shared(affected_sections) for misfit in misfits_in(section, tree)]
        # One line is seen through every config that includes it.
        by_line: dict[Location, Misfit] = {}
        for misfit in sorted(misfits, key=lambda one: not one.raises):
            by_line.setdefault(replace(misfit.location, symbol=""), misfit)
        for keys, place, written, verdict, evidence, raises in by_line.values():
            problem = f"`{'.'.join(keys)}` is `{written}`, and {verdict.reason}."
            hint = f" Did you mean `{verdict.near}`?" if verdict.near else ""
            outcome = "A run with this config fails" if verdict.outcome == "refused" else "A run misreads this value"
            yield self.finding(
                place,
                f"{outcome}: {problem}{hint}",
                severity=Severity.ERROR if raises else None,
                evidence=evidence,
                fix=respelling(place, written.strip('"'), verdict.near, tree) if verdict.near else None,
            )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=edit_behind(finding, change))
