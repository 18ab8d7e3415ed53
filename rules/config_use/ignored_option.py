from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Change, Evidence, Fact, Finding, Location, PythonFile, RepositoryRule, Tree
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.unread import lost_reads, unread_options
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term

_TRAIN = """
    import argparse

    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int)
    args = parser.parse_args()
    print(args.steps)
"""


def _parsed_as_bool(file: PythonFile) -> list[Location]:
    """A parser that is not argparse's, such as jsonargparse's, may understand `bool`."""
    if not file.mentions("add_argument"):
        return []
    imports = {(one.imported or "").partition(".")[0] for one in file.scopes.all_bindings()}
    if "argparse" not in imports or "jsonargparse" in imports:
        return []
    return [
        file.locate(argument)
        for call in file.find(cst.Call)
        if (term := term_of(call, file)).kind == "call"
        and term.parts[0].name == "add_argument"
        and not term.argument(None, "action")
        for argument in call.args
        if argument.keyword
        and argument.keyword.value == "type"
        and term_of(argument.value, file) == Term("builtin", "bool")
    ]


_PARSED_AS_BOOL: Fact[list[Location]] = Fact(_parsed_as_bool, list[Location])


class IgnoredOption(RepositoryRule):
    """An option can be set, and setting it does not have the effect that it promises.

    Either the change removes the last read of a flag, field or config key that is still offered, or argparse is given
    `type=bool`, for which any text is true, `False` included.

    Left alone: an option whose section is passed on whole, as by `vars(args)` or `**cfg.optim`, one that an
    interpolation uses, and one that is marked with `deprecated=` or `argparse.SUPPRESS`.
    """

    id = "ignored-option"
    facts = (_PARSED_AS_BOOL,)
    question = "Does a value that is given to this option still take effect?"

    flags = [
        {"train.py": _TRAIN.replace("int", "bool", 1)},
        ({"train.py": _TRAIN}, {"train.py": _TRAIN.replace("args.steps", "100")}),
    ]
    allows = [
        {"train.py": _TRAIN},
        ({"train.py": _TRAIN}, {"train.py": _TRAIN.replace("print(args.steps)", "launch(**vars(args))")}),
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        names = tree.shared(CodeNames)
        paths = [path for path in names.files_with("add_argument") if tree.in_focus(path)]
        for path, places in tree.readable_facts(_PARSED_AS_BOOL, tree.mentioning(["bool"], paths)).items():
            for place in places:
                yield self.finding(
                    Location(path, place.line, place.end_line, place.symbol, place.subject),
                    "Passing `False` turns this option on: `type=bool` makes any text true. "
                    "Use `action=argparse.BooleanOptionalAction`.",
                    group=f"type=bool in {path}",
                )
        if tree.change and tree is tree.change.head:
            yield from self._unread(tree.change)

    def _unread(self, change: Change) -> Iterator[Finding]:
        for lost in lost_reads(change):
            change.head.shared(link_by_commands)
            for written, place, program, cause in {one.location: one for one in unread_options(lost, change)}.values():
                yield self.finding(
                    place,
                    f"Setting `{written}` has no effect: this change removes its last read.",
                    evidence=[Evidence(f"`{program}` read it at `{lost.path}:{lost.line}` before this change")],
                    cause=cause,
                    group=lost.name,
                )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return f"{occurrences[0].message} This holds in {len(occurrences)} places."
