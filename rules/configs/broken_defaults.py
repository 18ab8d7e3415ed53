import difflib
import posixpath
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree, is_test
from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import EntryPoint
from reviewer.configs.hydra_headers import Headerless, headerless_options
from reviewer.configs.merging import OVERRIDE
from reviewer.configs.reach import changed_cause
from reviewer.configs.runs import Problem, Run
from reviewer.repo.paths import is_within
from reviewer.semantics.ignored import is_untracked
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Keys, Node


class BrokenDefaults(RepositoryRule):
    """A config names a parent that is missing or that inherits from it, or has an `_override_` that is ignored.

    Such a config cannot be loaded. Nor can one that selects a Hydra group a second time without `override`, or has
    another entry after an `override`. `_override_: true` works only directly under a top-level key; deeper down the
    section is merged after all.

    An entry point whose `config_name` does not exist starts only with `--config-name`: a warning, or an error if the
    change removed the file. An option that lacks the `# @package` header of its siblings, yet sets their keys, is a
    warning: the keys land under the group's name, and the run uses the defaults.

    A parent that git ignores, or that may come from the ConfigStore, a plugin, a submodule or a search path outside
    the repository, is not reported, and its file is listed as skipped. A `defaults` list with no other sign of Hydra
    is only suspected. In tests, which often hold broken configs on purpose, it is a note.
    """

    id = "broken-defaults"
    severity = Severity.ERROR
    question = "Is this file loaded as a config with parents, and can the parent come from anywhere else?"

    flags = [
        {"base.yaml": "lr: 0.1", "recipes/run.yaml": "defaults: ./base.yaml"},
        {"conf/model/small.yaml": "layers: 2", "conf/run.yaml": "defaults:\n  - model: smal\n  - _self_"},
        {
            "base.yaml": "env:\n  math:\n    workers: 8",
            "run.yaml": "defaults: base.yaml\nenv:\n  math:\n    _override_: true\n    judge: exact",
        },
    ]
    allows = [{"conf/run.yaml": "defaults:\n  - optional local: default\n  - override hydra/launcher: joblib"}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        # Python decides where Hydra looks, and can register parents.
        if tree.focus is not None and not any(path.endswith((*YAML_SUFFIXES, ".py")) for path in tree.focus):
            return
        composer = tree.shared(Composer)
        for run in composer.inheriting:
            for problem in _problems_in(composer, run):
                is_local = problem.kind == "missing" and is_untracked(problem.wanted, tree)
                if problem.kind != "unknown" and not is_local:
                    yield self._broken_entry(composer, run, problem)
                elif tree.in_focus(run.path):
                    tree.skip(run.path, str(problem._replace(reason="git ignores it") if is_local else problem))
            if run.dialect == "paths" and (tree.focus is None or run.files & tree.focus):
                yield from self._ignored_markers(composer, run)
        for start in composer.sources.code.entry_points:
            if wanted := composer.sources.missing_primary(start):
                yield self._missing_primary(composer, start, wanted)
        yield from map(self._missing_header, headerless_options(composer))

    def _broken_entry(self, composer: Composer, run: Run, problem: Problem) -> Finding:
        evidence = [Evidence(problem.reason, problem.path, problem.line)]
        group = ""
        if problem.kind == "cycle":
            message = f"This config cannot be loaded: it inherits from itself through `{problem.name}`."
            group = " ".join(sorted(set(problem.reason.split(" -> "))))
        elif problem.kind == "missing":
            message = f"This config cannot be loaded: its parent `{problem.name}` does not exist."
            group = problem.wanted
            if near := _nearest(composer, problem.wanted):
                evidence.append(Evidence(f"`{near}` does", near))
        else:
            message = f"Hydra refuses this config: {problem.reason}."
            evidence = [Evidence(f"`{host.name}` fails", host.path) for host in composer.runs_with(run.path)[-1:]]
        return self.finding(
            Location(problem.path, problem.line, problem.line, "defaults", problem.name),
            message,
            severity=Severity.NOTE if is_test(problem.path) else Severity.ERROR,
            suspected=not _surely_inherits(composer, run, problem),
            evidence=evidence,
            group=group,
        )

    def _missing_primary(self, composer: Composer, start: EntryPoint, wanted: str) -> Finding:
        evidence = [Evidence(f"`{wanted}` does not exist", start.path, start.line)]
        if near := _nearest(composer, wanted):
            evidence.append(Evidence(f"`{near}` does", near))
        level = Severity.ERROR if wanted in (composer.tree.focus or ()) else Severity.WARNING
        return self.finding(
            Location(start.path, start.line, start.line, "config_name", start.config_name),
            f"This program cannot start without `--config-name`: its config `{start.config_name}` does not exist.",
            severity=Severity.NOTE if is_test(start.path) else level,
            evidence=evidence,
            group=wanted,
        )

    def _missing_header(self, option: Headerless) -> Finding:
        header = f"# @package {option.header}"
        return self.finding(
            Location(option.path, 1, 1, "defaults", "@package"),
            f"Choosing this option does not set `{option.key}`: with no `{header}` on its first line, "
            f"it sets `{option.package}.{option.key}`.",
            severity=Severity.NOTE if is_test(option.path) else Severity.WARNING,
            evidence=[Evidence(f"the other options start with `{header}`", option.sibling, 1)],
            fix=Fix("Add the header", (Edit(option.path, 1, 0, f"{header}\n"),), safe=False),
        )

    def _ignored_markers(self, composer: Composer, run: Run) -> Iterator[Finding]:
        body = composer.files[run.path].body
        for keys, section in body.walk():
            marker = section.entries.get(OVERRIDE)
            if len(keys) < 2 or marker is None or not marker.is_true or marker.borrowed:
                continue
            name = ".".join(keys)
            kept = _kept_in(composer, run, keys, section)
            outcome = "keeps the inherited keys that it should drop" if kept else "gets the marker as one of its keys"
            yield self.finding(
                Location(run.path, marker.line, marker.line, name, OVERRIDE),
                f"This `_override_` is ignored, so `{name}` {outcome}. It works only directly under a top-level key.",
                severity=Severity.ERROR if kept else Severity.WARNING,
                evidence=[Evidence(f"`{key}` is still inherited", node.path, node.line) for key, node in kept[:3]]
                or [Evidence(f"`{name}._override_` is in the composed config", run.path, marker.line)],
            )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=changed_cause(finding, change))


def _problems_in(composer: Composer, own: Run) -> Iterator[Problem]:
    """The problems on a file's own lines. Those who include it know best where its parents are looked for."""
    hosts = composer.hosts(own.path) or [own]
    seen = set()
    for problem in (problem for run in (*hosts, own) for problem in run.problems):
        if problem.path == own.path and problem.kind != "unmatched" and (entry := problem[:4]) not in seen:
            seen.add(entry)
            if problem.kind == "cycle" or all(any(other[:4] == entry for other in run.problems) for run in hosts):
                yield problem


def _surely_inherits(composer: Composer, run: Run, problem: Problem) -> bool:
    """Whether something besides the key's name shows that this `defaults` lists parents."""
    file = composer.files[run.path]
    return (
        run.dialect == "paths"
        or bool(run.includes or file.yaml.package)
        or any(is_within(run.path, start.root) for start in composer.sources.code.entry_points)
        or any(group.options for group in run.groups)
        or any(entry.text == "_self_" for entry in file.parents)
        or composer.is_included(run.path)
        or problem.kind == "cycle"
        or problem.wanted in (composer.tree.focus or ())
    )


def _nearest(composer: Composer, wanted: str) -> str | None:
    """A file of a like name in the same folder, or the only one of the same name elsewhere."""
    folder, name = posixpath.split(wanted)
    namesakes = [path for path in composer.files if posixpath.basename(path) == name]
    beside = {posixpath.basename(path): path for path in composer.files if posixpath.dirname(path) == folder}
    if len(namesakes) == 1:
        return namesakes[0]
    return next((beside[near] for near in difflib.get_close_matches(name, beside, 1, 0.85)), None)


def _kept_in(composer: Composer, run: Run, keys: Keys, section: Node) -> list[tuple[str, Node]]:
    composed = composer.compose(run).at(keys) or section
    return [(".".join(inner), node) for inner, node in composed.leaves() if node.path != run.path]
