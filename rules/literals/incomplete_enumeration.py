from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Severity, Tree, is_test
from reviewer.facts.fact import OUTLINE
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.words import words_in, words_outside_tests
from reviewer.tree import PYTHON

from ..calls.dependants import CrossFileRule, focused_code
from .enumerations import ENUMERATIONS, Enumeration
from .families import Fields, annotated_fields, differ_by_number, left_out

_FEWEST_FIELDS = 3
_VAGUE = ("name", "type", "kind", "key", "mode", "dtype")
# These stand for a choice that is made before the shorter list is consulted.
_RESOLVED_EARLIER = ("auto", "none", "all", "default")
_Listed = list[tuple[str, Enumeration]]


class IncompleteEnumeration(CrossFileRule):
    """A list names all but one of a family.

    Either it names the fields of a class and leaves out one that is named and typed like the rest. Or it says
    which values something may have, as a `Literal`, `choices`, a validation or branches that end in an error do,
    and another list for the same name has the same values and one more. That happens when a field or an option is
    added in one place only, so a review also checks the lists in unchanged files.

    A warning when the fields share a part of their names and a type of the project's own, or when a declaration lacks a
    value that differs from the others only by a number, or that the change taught the code to handle. Otherwise it
    is suspected.

    Left alone: lists that leave out two or more, fields whose names are alike and whose types are not, a name that
    the code around the list deals with separately, and tests.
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

    def findings(self, tree: Tree) -> Iterator[Finding]:
        paths = _with_related(tree)
        listed = [(path, one) for path, found in tree.facts(ENUMERATIONS, paths).items() for one in found]
        yield from self._fields_left_out(listed, paths, tree)
        yield from self._values_left_out(listed, tree)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        finding = super().in_change(finding, change)
        return replace(finding, suspected=False) if finding.cause and _grew_alone(finding, change) else finding

    def _fields_left_out(self, listed: _Listed, paths: list[str], tree: Tree) -> Iterator[Finding]:
        owners: defaultdict[str, list[tuple[str, str, Fields]]] = defaultdict(list)
        for path, outline in tree.facts(OUTLINE, paths).items():
            for owner, fields in annotated_fields(outline).items():
                for name in fields:
                    owners[name].append((path, owner, fields))
        for path, one in listed:
            classes = [each for each in owners.get(one.members[0], []) if each[2].keys() >= set(one.members)]
            if len(one.members) < _FEWEST_FIELDS:
                continue
            gaps = [left_out(one.members, fields) for _, _, fields in classes]
            if gaps and all(others == gaps[0][0] and len(others) == 1 for others, _ in gaps):
                ([missing], telling), (where, owner, fields) = gaps[0], classes[0]
                if _is_edited((*one.members, missing), tree) and not _dealt_with(missing, path, one, tree):
                    proof = f"`{owner}.{missing}` is named and typed like the {len(one.members)} that are listed"
                    message = f"`{missing}` is left out: this names every other field of its kind in `{owner}`."
                    yield self._gap(path, one, missing, message, Evidence(proof, where, fields[missing].line), telling)

    def _values_left_out(self, listed: _Listed, tree: Tree) -> Iterator[Finding]:
        # Each list is filed under every set that is one member short of it.
        fuller = defaultdict(list)
        for path, one in listed:
            for member in one.members:
                fuller[frozenset(one.members) - {member}].append((path, one, member))
        for path, one in listed:
            for where, other, missing in fuller.get(frozenset(one.members), []):
                if missing in _RESOLVED_EARLIER or not _are_parallel(one, other, where == path):
                    continue
                if _is_edited(other.members, tree) and not _dealt_with(missing, path, one, tree):
                    proof = Evidence(f"this has the same values and `{missing}`", where, other.location.line)
                    message = f"`{missing}` is missing from `{one.about}` here, though a parallel list has it."
                    sure = one.role == "declares" and one.about == other.about and differ_by_number(other.members)
                    yield self._gap(path, one, missing, message, proof, sure)
                    break

    def _gap(self, path: str, one: Enumeration, missing: str, message: str, proof: Evidence, sure: bool) -> Finding:
        place = replace(one.location, path=path, subject=f"{one.about}:{missing}")
        return self.finding(place, message, suspected=not sure, evidence=[proof])


def _is_edited(members: Iterable[str], tree: Tree) -> bool:
    """Whether a changed line has one of the members. Only then can a gap among them be new."""
    return tree.focus is None or any(words_in(member) <= tree.edited_words(*PYTHON) for member in members)


def _with_related(tree: Tree) -> list[str]:
    """The files in focus, and those with the words to share a list or a family of fields with one of them."""
    if tree.focus is None:
        return [path for path in tree.paths(*PYTHON) if not is_test(path)]
    paths = focused_code(tree)
    wanted = {
        (words_in(" ".join(one.members)), len(one.members) > 2)
        for found in tree.facts(ENUMERATIONS, paths).values()
        for one in found
        if (len(one.members) > 2 or one.role == "declares") and _is_edited(one.members, tree)
    }
    classes = [
        fields.keys()
        for outline in tree.facts(OUTLINE, paths).values()
        for fields in annotated_fields(outline).values()
        if len(fields) > _FEWEST_FIELDS and _is_edited(fields, tree)
    ]
    if not wanted and not classes:
        return paths
    related = (
        path
        for path, words in tree.shared(words_outside_tests).items()
        if any(len(members - words) <= may_lack_one for members, may_lack_one in wanted)
        or any(len(names & words) >= _FEWEST_FIELDS for names in classes)
    )
    return sorted({*paths, *related})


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


def _topic(name: str) -> set[str]:
    filler = {"valid", "supported", "allowed", "available", "all", "known", "choices", "registry", "map", "to"}
    return {word.removesuffix("s") for word in words_of(name) if word not in filler}


def _are_parallel(short: Enumeration, long: Enumeration, same_file: bool) -> bool:
    """Whether two lists are about the same thing, and the shorter one is meant to be complete."""
    if not short.about or _topic(short.about) != _topic(long.about):
        return False
    if differ_by_number(long.members):
        return short.role != "handles"
    if short.about in _VAGUE and not same_file:
        return False
    if short.role == "declares":
        return len(short.members) > 2 or long.role in ("checks", "handles")
    if short.role == "checks":
        return len(short.members) > 2 and (same_file or long.role == "declares")
    return short.role == "lists" and len(short.members) > 2 and (long.role == "declares" or same_file)


def _dealt_with(missing: str, path: str, one: Enumeration, tree: Tree) -> bool:
    """Whether the function or statement around a list names the missing member anyway."""
    outline, source = tree.outline(path), tree.source(path)
    if outline is None or source is None:
        return False
    functions = [around for around in outline.around(one.location.line) if around.kind == "function"]
    first, last = (
        (functions[-1].line, functions[-1].end_line) if functions else (one.location.line, one.location.end_line)
    )
    text = "\n".join(source.lines[max(first - 2, 0) : last])
    return any(mark in text for mark in (f'"{missing}"', f"'{missing}'", f".{missing}"))
