"""Parents named by path: `defaults: ../base.yaml`. Later parents win, and the file's own keys come last."""

import posixpath
from collections.abc import Mapping

from reviewer.configs.files import ConfigFile
from reviewer.configs.runs import MOST_ANCESTORS, MOST_LAYERS, Include, Layer, Plan, Problem, Run
from reviewer.repo.snapshot import Snapshot, parents
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Node


def path_run(path: str, files: Mapping[str, ConfigFile], snapshot: Snapshot) -> Run:
    """The run of a file whose parents are paths."""
    includes: list[Include] = []
    problems: list[Problem] = []

    def plan(chain: tuple[str, ...]) -> Plan:
        file = files[chain[-1]]
        steps: list[Layer | Plan] = []
        for entry in file.parents:
            written = posixpath.join(posixpath.dirname(file.path), entry.text)
            candidates = [snapshot.resolve(written + suffix) for suffix in ("", *YAML_SUFFIXES)]
            parent = next((candidate for candidate in candidates if candidate in files), candidates[0])
            problem = Problem("unknown", file.path, entry.line, entry.text, "", parent or "")
            if parent is None or parent not in files:
                problems.append(_absent(problem, entry, snapshot))
            elif parent in chain:
                problems.append(
                    problem._replace(kind="cycle", reason=" -> ".join([*chain[chain.index(parent) :], parent]))
                )
            elif len(includes) >= MOST_LAYERS or len(chain) >= MOST_ANCESTORS:
                problems.append(problem._replace(reason="it has too many ancestors"))
            elif reason := files[parent].unusable or _other_dialect(files[parent]):
                problems.append(problem._replace(reason=reason))
            else:
                includes.append(Include(file.path, entry.line, parent))
                steps.append(plan((*chain, parent)) if files[parent].parents else Layer(parent))
        return (*steps, Layer(file.path))

    steps = plan((path,))
    return Run(path, "paths", steps, tuple(dict.fromkeys(includes)), tuple(dict.fromkeys(problems)))


def _other_dialect(file: ConfigFile) -> str | None:
    return "it has a Hydra defaults list" if file.parents and not file.path_key else None


def _absent(problem: Problem, entry: Node, snapshot: Snapshot) -> Problem:
    if not entry.text.endswith(YAML_SUFFIXES):
        return problem._replace(reason="it is not a YAML file")
    if not problem.wanted or entry.text.startswith(("~", "@")) or any(sign in entry.text for sign in "$:{*"):
        return problem._replace(reason="it is not a path in this repository")
    if is_in_submodule(problem.wanted, snapshot):
        return problem._replace(reason="it is in a submodule")
    # Some loaders start from the working directory, and such paths do not begin with a dot.
    from_above = (snapshot.resolve(posixpath.join(folder, entry.text)) for folder in parents(problem.path))
    if "/" in entry.text and not entry.text.startswith(".") and any(path and path in snapshot for path in from_above):
        return problem._replace(reason="it is not relative to the file that names it")
    return problem._replace(kind="missing", reason=f"`{problem.wanted}` does not exist")


def is_in_submodule(path: str, snapshot: Snapshot) -> bool:
    """Whether a path leads into another repository, whose files we cannot see."""
    return any((entry := snapshot.entries.get(folder)) and entry.kind == "submodule" for folder in parents(path))
