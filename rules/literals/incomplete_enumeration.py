from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, RepositoryRule, Severity, Tree
from reviewer.semantics.history import edit_behind
from reviewer.semantics.patterns.enumerations import ENUMERATIONS, Enumeration
from reviewer.semantics.patterns.gaps import gaps_in


class IncompleteEnumeration(RepositoryRule):
    """A list names all but one of a family.

    Either it names the fields of a class and leaves out one that is named and typed like the rest. Or it says
    which values something may have, as a `Literal`, `choices`, a validation or branches that end in an error do,
    and another list for the same name has the same values and one more. That happens when a field or an option is
    added in one place only, so a review also checks the lists in unchanged files. In a review, two tables of one
    file are parallel whatever their names if they had the same members until the change.

    A warning when the fields share a part of their names and a type of the project's own, or when a declaration lacks a
    value that differs from the others only by a number, or that the change taught the code to handle. Otherwise it
    is suspected.

    Left alone: lists that leave out two or more, fields whose names are alike and whose types are not, a name that
    the code around the list deals with separately, a value such as `auto` that is replaced by another, and tests.
    """

    id = "incomplete-enumeration"
    severity = Severity.WARNING
    question = "Does the missing member need the same treatment as the listed ones, or is the subset deliberate?"
    facts = [ENUMERATIONS]
    checks_tests = False

    flags = [
        """
        class Plan:
            data_mesh: DeviceMesh
            tensor_mesh: DeviceMesh
            context_mesh: DeviceMesh
            expert_mesh: DeviceMesh

        def run_on_one_device(plan):
            for name in ("data_mesh", "tensor_mesh", "context_mesh"):
                setattr(plan, name, None)
        """,
        {
            "options.py": 'parser.add_argument("--encoder", choices=["resnet18", "resnet50"])',
            "build.py": """
                def build(encoder):
                    if encoder in ("resnet18", "resnet50", "resnet101"):
                        return load_resnet(encoder)
                """,
        },
    ]
    allows = [
        """
        class Plan:
            data_mesh: DeviceMesh
            tensor_mesh: DeviceMesh
            context_mesh: DeviceMesh
            log_mesh: bool

        def run_on_one_device(plan):
            for name in ("data_mesh", "tensor_mesh", "context_mesh"):
                setattr(plan, name, None)
        """
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        for gap in gaps_in(tree):
            if tree.in_focus(gap.path) or tree.in_focus(gap.other_path):
                about, missing = gap.listed.about, gap.missing
                if gap.owner:
                    message = f"`{missing}` is left out: this names every other field of its kind in `{gap.owner}`."
                    proof = (
                        f"`{gap.owner}.{missing}` is named and typed like the {len(gap.listed.members)} that are listed"
                    )
                else:
                    message = f"`{missing}` is missing from `{about}` here, though a parallel list has it."
                    proof = f"this has the same values and `{missing}`"
                yield self.finding(
                    replace(gap.listed.location, path=gap.path, subject=f"{about}:{missing}"),
                    message,
                    suspected=not gap.is_sure,
                    evidence=[Evidence(proof, gap.other_path, gap.other_line)],
                )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        finding = replace(finding, cause=edit_behind(finding, change))
        return replace(finding, suspected=False) if finding.cause and _grew_alone(finding, change) else finding


def _grew_alone(finding: Finding, change: Change) -> bool:
    """Whether the change gave code a new value to branch on, where it had just the declared ones before."""
    place, proof = finding.location, finding.evidence[0]

    def lists(tree: Tree, path: str | None) -> list[Enumeration]:
        return tree.facts(ENUMERATIONS, [path or ""]).get(path or "", [])

    declared = [
        one for one in lists(change.head, place.path) if one.location.line == place.line and one.role == "declares"
    ]
    branches = [one for one in lists(change.base, proof.path) if one.role in ("checks", "handles")]
    return any(set(old.members) == set(one.members) and old.about == one.about for one in declared for old in branches)
