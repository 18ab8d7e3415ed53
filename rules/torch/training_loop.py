from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, Severity
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.program import Program
from reviewer.semantics.training.gradients import uncleared_steps
from reviewer.semantics.training.loops import TRAINING_LOOPS, Loop
from reviewer.semantics.training.losses import activated_twice
from reviewer.semantics.training.samplers import unshuffled_epochs
from reviewer.semantics.values.summary import SUMMARY


class TrainingLoop(ProgramRule):
    """Training runs without an error, and learns worse than it should.

    - A loop goes through a loader in every epoch, and its shuffling `DistributedSampler` never gets `set_epoch`,
      so every epoch has the same order.
    - A loop calls `backward` and an optimiser's `step`, and neither it nor what it calls has a `zero_grad`, so each
      step applies the sum of all gradients so far.
    - `cross_entropy` is given the result of `softmax`, or a binary loss for logits that of `sigmoid`. The loss
      applies it again, which flattens the gradients.

    Values are followed through variables, attributes, helpers, a model's `forward` and the calls within a file.

    Left alone: a loader that a framework prepares or iterates, an evaluation whose sampler shuffles only by default,
    a loop that touches `.grad` or hands its optimiser to unseen code, an engine's own `step`, and tests.
    """

    id = "training-loop"
    severity = Severity.WARNING
    question = "Does other code, such as a hook or a framework, make up for what is missing here?"
    facts = [CALLS, SUMMARY, TRAINING_LOOPS]
    checks_tests = False

    flags = [
        """
        from torch.utils.data import DataLoader, DistributedSampler

        def fit(rows, learn):
            sampler = DistributedSampler(rows, shuffle=True)
            for epoch in range(3):
                for batch in DataLoader(rows, sampler=sampler):
                    learn(batch)
        """,
        """
        import torch

        def fit(model, batches):
            optimizer = torch.optim.AdamW(model.parameters())
            for batch in batches:
                model(batch).backward()
                optimizer.step()
        """,
        """
        import torch.nn.functional as F

        def loss(logits, labels):
            return F.cross_entropy(logits.softmax(-1), labels)
        """,
    ]
    allows = [
        """
        import torch
        from torch.utils.data import DataLoader, DistributedSampler

        def fit(model, rows):
            optimizer = torch.optim.AdamW(model.parameters())
            sampler = DistributedSampler(rows)
            for epoch in range(3):
                sampler.set_epoch(epoch)
                for batch, labels in DataLoader(rows, sampler=sampler):
                    optimizer.zero_grad()
                    torch.nn.functional.cross_entropy(model(batch), labels).backward()
                    optimizer.step()
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, loops in program.tree.facts(TRAINING_LOOPS, paths).items():
            yield from self._samplers(loops, path, program)
            yield from self._steps(loops, path, program)
            yield from self._losses(path, program)

    def _samplers(self, loops: list[Loop], path: str, program: Program) -> Iterator[Finding]:
        for loop, sampler in unshuffled_epochs(loops, path, program):
            if (file := program.tree.python(path)) and isinstance(node := file.nodes[loop.number], cst.For):
                yield self.finding(
                    file.locate(node.iter),
                    "Every epoch sees the same batches in the same order. Call `set_epoch(epoch)` on the "
                    "`DistributedSampler` before this loop.",
                    evidence=[
                        Evidence("this sampler shuffles by its epoch, which stays 0", sampler.path, sampler.term.line)
                    ],
                )

    def _steps(self, loops: list[Loop], path: str, program: Program) -> Iterator[Finding]:
        for step, backward in uncleared_steps(loops, path, program):
            if file := program.tree.python(path):
                yield self.finding(
                    file.locate(step.node_in(file)),
                    "Each step applies the sum of all gradients so far, because nothing in the loop clears them. "
                    "Call `zero_grad()` after the step.",
                    evidence=[Evidence("this adds to the gradients on every pass", path, backward.term.line)],
                )

    def _losses(self, path: str, program: Program) -> Iterator[Finding]:
        for site, activation, applied in activated_twice(path, program):
            if file := program.tree.python(path):
                call = site.node_in(file)
                yield self.finding(
                    file.locate(call.func, through=call),
                    f"`{activation}` is applied twice, which flattens the gradients. This loss applies it itself, "
                    "so give it the logits.",
                    evidence=[Evidence(f"its input comes from this `{activation}`", applied.path, applied.term.line)],
                )
