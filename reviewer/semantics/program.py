"""The front door: one model of the program in a tree."""

from reviewer.semantics.values.annotations import allowed_by
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.exits import never_returns
from reviewer.semantics.values.kinds import Answer
from reviewer.semantics.values.steps import STEPS
from reviewer.semantics.values.terms import Term
from reviewer.tree import Tree


class Program:
    """Get one with `tree.shared(Program)`. A rule that does so lists `SUMMARY` among its facts."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.evaluator = Evaluator(tree, STEPS)
        self.modules = self.evaluator.modules
        self.bodies = self.evaluator.bodies
        self.classes = self.evaluator.classes

    def values(self, term: Term, path: str) -> Answer:
        """All that an expression of the file at `path` may be."""
        return self.evaluator.values(term, path)

    def never_returns(self, callee: Term, path: str) -> bool:
        """Whether a call to this surely raises, ends the process or goes on for ever."""
        return never_returns(callee, path, self.evaluator)

    def allowed(self, annotation: Term, path: str) -> Answer:
        """The values that an annotation allows."""
        return tuple(dict.fromkeys(allowed_by(annotation, path, self.values)))
