from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Evidence, Finding, Tree, is_test
from reviewer.rule import ProgramRule
from reviewer.semantics.imports.answers import Verdict
from reviewer.semantics.imports.scan import Request, Scans
from reviewer.semantics.loading.checkpoints import CHECKPOINTS, Load, Refused, Save, link, refused_in
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.versions import restricted_loads
from reviewer.semantics.words import Words

_ALLOWS = "safe_globals"


class UnloadableCheckpoint(ProgramRule):
    """A checkpoint is saved with an object that its own load refuses.

    With `weights_only=True`, which is the default from torch 2.6, `torch.load` takes only tensors and plain
    containers. It raises `UnpicklingError` for an `argparse.Namespace`, a path, an OmegaConf config, a NumPy array or
    random state, or an object of one of the repository's classes. Saving works, so the fault shows at the first resume.

    A load belongs to a save if both name the same file or use the same path, if it reads only keys that the save
    writes, or if they are a module's only two and the load's result is returned.

    Left alone: a class that a file names beside `safe_globals`, a load whose own file allows any class or catches the
    error, and tests.
    """

    id = "unloadable-checkpoint"
    question = "Does this load read the file that this save writes, with nothing to allow the object's class?"
    facts = [CHECKPOINTS, SUMMARY]
    checks_tests = False

    flags = [
        """
        import numpy as np
        import torch

        def save(model, path):
            torch.save({"model": model.state_dict(), "rng": np.random.get_state()}, path)

        def resume(model, path):
            model.load_state_dict(torch.load(path, weights_only=True)["model"])
        """
    ]
    allows = [
        """
        import torch

        def save(model, path):
            torch.save({"model": model.state_dict(), "rng": torch.get_rng_state()}, path)

        def resume(model, path):
            model.load_state_dict(torch.load(path, weights_only=True)["model"])
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree, affected = program.tree, set(paths)
        near = tree.facts(CHECKPOINTS, _mentioning(paths, tree))
        loads_nearby = any(_is_restricted(load, path, tree) for path, own in near.items() for load in own.loads)
        savers = tree.readable_facts(CHECKPOINTS, _everywhere("save", tree)) if loads_nearby else near
        for saver, own in savers.items():
            for save in own.saves:
                refused = dict.fromkeys(refused_in(save.content, saver, program))
                if objects := [one for one in refused if not tree.mentioning([one.kind], _allowing(tree))]:
                    loaders = _everywhere("load", tree) if saver in affected else list(near)
                    yield from self._unloadable(save, saver, objects, loaders, program)

    def _unloadable(
        self, save: Save, saver: str, objects: list[Refused], loaders: list[str], program: Program
    ) -> Iterator[Finding]:
        tree = program.tree
        for loader, own in tree.readable_facts(CHECKPOINTS, sorted(loaders, key=saver.__ne__)).items():
            for load in own.loads:
                if _is_restricted(load, loader, tree) and (reason := link(save, saver, load, loader, program)):
                    how = "`weights_only=True`" if load.weights_only == "True" else "the default of torch 2.6"
                    for kind, key in objects:
                        yield self.finding(
                            replace(save.place, path=saver, subject=f"{key}:{kind}"),
                            f"Loading this checkpoint raises `UnpicklingError`, because it holds a `{kind}`"
                            f"{f' under `{key}`' if key else ''}. Save plain data, or allow the class with "
                            "`torch.serialization.safe_globals`.",
                            evidence=[Evidence(f"it is loaded here with {how}: {reason}", loader, load.place.line)],
                        )
                    return


def _is_restricted(load: Load, path: str, tree: Tree) -> bool:
    by_default = load.weights_only == "None" and tree.shared(restricted_loads).of(path).verdict is Verdict.YES
    return (by_default or load.weights_only == "True") and not tree.mentioning([_ALLOWS], [path])


def _mentioning(paths: Sequence[str], tree: Tree) -> list[str]:
    return tree.mentioning(["save", "load"], tree.mentioning(["torch"], paths))


def _everywhere(function: str, tree: Tree) -> list[str]:
    paths = sorted(path for path in tree.shared(Words).files_with(function) if not is_test(path))
    naming = tree.mentioning([f"torch.{function}", "torch as ", "serialization"], paths)
    asked = {Request("torch", function), Request("torch.serialization", function)}
    importing = (path for path in paths if not asked.isdisjoint(tree.shared(Scans).of(path).requests))
    return sorted({*tree.mentioning([f".{function}("], naming), *importing})


def _allowing(tree: Tree) -> list[str]:
    return sorted(tree.shared(Words).files_with_any((_ALLOWS, f"add_{_ALLOWS}")))
