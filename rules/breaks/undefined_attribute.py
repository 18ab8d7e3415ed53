from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from reviewer import Evidence, Finding, Location, Severity, Tree
from reviewer.rule import ProgramRule
from reviewer.semantics.attributes.absence import Absence, Absences, Sureness
from reviewer.semantics.attributes.reads import READS, Read, Reads, Site, sites_of
from reviewer.semantics.classes.members import Members
from reviewer.semantics.classes.setters import SETTERS
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.tools import ty
from reviewer.tools.ty_receivers import TyReceivers


class _Suspect(NamedTuple):
    """`outlasts_a_test` says that the evidence holds even where the function tests the object's class."""

    read: Read
    name: str
    absence: Absence
    outlasts_a_test: bool


class UndefinedAttribute(ProgramRule):
    """Code reads an attribute that its class or module does not have.

    The name is misspelt, a constructor reads it before it is set, or the change removed it and missed a reader. A
    removal or a rename is one comment, on the line that made it, which lists the readers.

    - **Error:** the object's class and all its members are known, so the line must raise.
    - **Warning:** only an annotation gives the class. Or the class is not known, or may have more members than we see,
      as with a third party's base or `setattr` with a computed name, and there is other evidence: the change removed
      the attribute, or the name occurs nowhere else in the repository and is one typo from a member. So it
      is for a method that no class defines, on a handle whose other calls show it to be one of our Ray actors.
    - **Suspected:** a decorator, a helper or a user's subclass may add the attribute, or no class defines the method
      that is called on some other actor.

    Only this repository's classes and modules are checked. The members of Python's own bases, pydantic's `BaseModel`
    and torch's `Module` and `Dataset` are known. Left alone: an attribute that a subclass has or that other code sets,
    a test's fakes, and reads under `hasattr`, `except AttributeError` or a type-ignore comment.
    """

    id = "undefined-attribute"
    needs_a_run = True
    raises_errors = True
    question = "Does anything give this object the attribute at run time: a subclass, a third party's base, or setattr?"
    facts = (SUMMARY, READS, SETTERS)

    flags = [
        """
        from torch import nn

        class Router(nn.Module):
            def __init__(self, score_func):
                self.score_func = score_func

            def forward(self, logits):
                return self.score_function(logits)
        """,
        """
        from transformers import Trainer

        class Distiller(Trainer):
            def __init__(self, temperature):
                self.temperature = temperature

            def soften(self, logits):
                return logits / self.temprature
        """,
        """
        class Sampler:
            def __init__(self, dataset):
                self.size = len(self.dataset)
                self.dataset = dataset
        """,
    ]
    allows = [
        """
        class Trainer:
            def run(self):
                return self.steps

        class Pretrainer(Trainer):
            steps = 1000
        """
    ]

    def begin(self, tree: Tree) -> bool:
        if tree.change is None or tree is tree.change.head:
            ty.begin(tree)
        return True

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        checked = sorted({*paths, *tree.shared(TyReceivers).paths})
        problems = defaultdict(list)
        for path, reads in tree.facts(READS, checked).items():
            suspects = list(_suspects(reads, path, program))
            if suspects and not is_never_run(path, tree):
                sites = sites_of((one.read for one in suspects), path, tree)
                for read, name, absence, outlasts_a_test in suspects:
                    site = sites.get(read)
                    if site and (outlasts_a_test or not site.is_narrowed) and not _is_for_others(site, absence, tree):
                        problems[absence.removal or (site.location, name)].append((site.location, name, absence))
        for readers in problems.values():
            # The readers of one removed attribute are one comment, as sure as the surest of them.
            _, name, absence = max(readers, key=lambda reader: reader[2].sureness)
            yield from (self._finding(location, name, absence, tree) for location, _, _ in readers)

    def _finding(self, location: Location, name: str, absence: Absence, tree: Tree) -> Finding:
        owner, removal = absence.owner, absence.removal
        holder = (owner.definition.name if owner.definition else owner.path) if owner else ""
        is_old_line = tree.change and not tree.change.adds(location)
        return self.finding(
            location,
            _message(holder, name, absence),
            severity=Severity.ERROR if absence.sureness is Sureness.MUST_RAISE else Severity.WARNING,
            suspected=absence.sureness is Sureness.SUSPECTED,
            evidence=_evidence(holder, name, absence, location, tree),
            cause=removal.replacement if removal and is_old_line else None,
            group=f"{owner.path if owner else ''}:{holder}:{name}",
        )


def _suspects(reads: Reads, path: str, program: Program) -> Iterator[_Suspect]:
    absences, by_ty = program.tree.shared(Absences), program.tree.shared(TyReceivers)
    for receiver in reads.receivers:
        values = program.values(receiver.term, path)
        for name, places in receiver.reads.items():
            absence = absences.of(receiver, name, values, path)
            for read in places:
                typed = by_ty.lacking(path, read.line, name, values)
                found = absences.of(receiver, name, typed, path) if typed and _is_open_to_ty(absence) else None
                if best := max(filter(None, (absence, found)), key=lambda one: one.sureness, default=None):
                    yield _Suspect(read, name, best, bool(typed or best.removal or best.meant))
    for early in reads.early:
        if absence := absences.of_early(early, path):
            yield _Suspect(early.read, early.name, absence, True)


def _is_for_others(site: Site, absence: Absence, tree: Tree) -> bool:
    """Whether a read runs only for objects that lack something which this class has."""
    owner = absence.owner
    return bool(site.lacks and owner and owner.definition and tree.shared(Members).names(owner) & set(site.lacks))


def _is_open_to_ty(absence: Absence | None) -> bool:
    """ty may know a class that the model does not, but it knows less of what can replace or add to an object."""
    return absence is None or (absence.removal is not None and absence.sureness is not Sureness.MUST_RAISE)


def _message(holder: str, name: str, absence: Absence) -> str:
    if absence.owner is None:
        return f"No class in this repository defines `{name}`, so this call raises `AttributeError`."
    if absence.set_at:
        return f"`{name}` is not set yet at this point, so reading it raises `AttributeError`."
    has_not = "no longer has" if absence.removal else "has no"
    lack = f"`{holder}` {has_not} `{name}`, so reading it raises `AttributeError`."
    return f"{lack} Did you mean `{absence.meant}`?" if absence.meant else lack


def _evidence(holder: str, name: str, absence: Absence, read: Location, tree: Tree) -> Iterator[Evidence]:
    owner, removal = absence.owner, absence.removal
    if owner is None:
        yield Evidence(f"`{name}` is called on an actor here.", read.path, read.line)
        return
    if absence.set_at:
        yield Evidence(f"`{name}` is set later, here.", *absence.set_at)
        return
    if removal and removal.successor and removal.replacement:
        yield Evidence(f"`{removal.successor}` takes its place.", removal.replacement.path, removal.replacement.line)
    if owner.definition:
        yield Evidence(f"Neither `{holder}` nor any subclass defines `{name}`.", owner.path, owner.definition.line)
    else:
        yield Evidence(f"`{owner.path}` neither defines nor imports `{name}`.")
    outline, prefix = tree.outline(owner.path), f"{holder}." if owner.definition else ""
    lines = (
        {one.name.removeprefix(prefix): one.line for one in outline.definitions if one.name.startswith(prefix)}
        if outline
        else {}
    )
    for close in () if removal else get_close_matches(absence.meant or name, lines, 1, 0.75):
        yield Evidence(f"It has `{close}`.", owner.path, lines[close])
    if absence.meant:
        yield Evidence(f"`{name}` occurs nowhere else in the repository.")
    if absence.doubt:
        yield Evidence(f"This is not certain, because {absence.doubt}.")
