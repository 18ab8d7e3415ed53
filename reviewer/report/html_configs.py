"""Config inheritance as the page's data."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from reviewer.configs.composer import Composer
from reviewer.configs.merging import EMPTY
from reviewer.configs.runs import Run
from reviewer.engine.review import Review
from reviewer.syntax.yaml_nodes import same


class Override(Struct):
    """A key that a file sets although it inherits one. It `repeats` if the two values are equal."""

    key: str
    value: str
    inherited: str
    origin: str
    repeats: bool


class Config(Struct):
    """`parents` are those that the file names itself."""

    path: str
    parents: list[str]
    overrides: list[Override]


def inheritance(review: Review) -> list[Config]:
    """The configs that inherit from or are among the files that the report is about, and all their ancestors."""
    tree, composer = review.head, review.head.shared(Composer)
    runs = [run for run in composer.inheriting if any(tree.in_focus(p) and review.reports_on(p) for p in run.files)]
    parents: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for include in (include for run in runs for include in run.includes):
        parents[include.path][include.parent] = None
    paths = {*parents, *(parent for of_file in parents.values() for parent in of_file)}
    return [Config(path, [*parents[path]], [*_overrides(composer.run(path), composer)]) for path in sorted(paths)]


def _overrides(run: Run, composer: Composer) -> Iterator[Override]:
    if run.problems or len(run.files) < 2:
        return
    inherited = composer.merged_with(run, {run.path: EMPTY}).config
    for keys, value in composer.compose(run).leaves():
        if value.path == run.path and (old := inherited.at(keys)):
            yield Override(".".join(keys), value.shown(), old.shown(), f"{old.path}:{old.line}", same(value, old))
