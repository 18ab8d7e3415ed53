from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Evidence, Finding, PythonFile, Severity, Tree
from reviewer.core.wording import listed
from reviewer.repo.roles import is_test
from reviewer.rule import ProgramRule
from reviewer.semantics.dependants import affected_code
from reviewer.semantics.ownership import is_generated
from reviewer.semantics.program import Program
from reviewer.semantics.texts.choices import CHOICES, Choice, Closed, closed_set
from reviewer.semantics.texts.roles import SPELLINGS
from reviewer.semantics.texts.seams import SEAMS, Seam, makes_no_word
from reviewer.semantics.texts.typos import Typo, left_with_a_lone_word, typos_in
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.vocabulary import near_spelling

_MOST_SHOWN = 8
_CONSEQUENCES = {
    "compared": "Nothing else in the repository has `{text}`, so this comparison will not match.",
    "looked up": "Nothing else in the repository has `{text}`, so this lookup will not find it.",
    "stored": "Nothing else in the repository has the key `{text}`, so nothing reads this entry.",
    "given": "Nothing else in the repository has `{text}`, so nothing recognises this value.",
    "declared": "Nothing else in the repository has `{text}`, so nothing handles this choice.",
}


class MisspeltLiteral(ProgramRule):
    """A string is misspelt, or is not among the values that it is held against.

    No tool checks a string that acts as a name, so a branch is never taken, or the lookup quietly gives its default.

    - **Error:** an enum is called or indexed with a string that it lacks, which raises.
    - **Warning:** a parameter or field is compared with a string outside its `Literal`, or a constant table is
      indexed with a key that it lacks and that no other code stores.
    - **Warning:** a string that is compared, looked up, stored as a key or given as a value has a word that stands
      nowhere else in the code, configs, scripts and docs, and is one letter away from a string that the code has in
      the same role, or from the variable that takes the entry.
    - **Warning:** a sentence is split over two literals with no space between them, so two words run together.

    Left alone: numbered variants and plurals, words under five letters, two spellings that the code lists together or
    tests in turn, a real word such as `mixtral` beside `MixtralConfig`, and tests. A variant such as `adamw` beside
    `adam` may come from outside data, and is reported only if the same variable is twice held against the other.
    """

    id = "misspelt-literal"
    question = "Can anything outside the repository produce or expect this very string, or was the other one meant?"
    facts = [CHOICES, SEAMS, SPELLINGS, SUMMARY]
    checks_tests = False
    raises_errors = True

    flags = [
        """
        def prompts(messages):
            return [message for message in messages if message["role"] != "assistant"]

        def answer(text):
            return {"role": "assistant", "content": text}

        def is_answer(message):
            return message["role"] == "assitant"
        """,
        """
        from typing import Literal

        def reduce(losses, how: Literal["mean", "sum"]):
            return losses.mean() if how == "average" else losses.sum()
        """,
    ]
    allows = [
        """
        def is_supported(config):
            return config.model_type in ("mistral", "mixtral")

        def has_sliding_window(config):
            return config.model_type == "mistral"
        """
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        left = tree.change.head.shared(left_with_a_lone_word) if tree.change else []
        paths = {*affected_code(tree, tests=False), *(one for one in left if tree.reports_on(one) and not is_test(one))}
        return self.check_files(sorted(paths), tree.shared(Program))

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree, said = program.tree, set()
        for path, choices in tree.facts(CHOICES, paths).items():
            for one in choices:
                if (closed := closed_set(one, path, program)) and one.text not in closed.values:
                    said.add((path, one.order))
                    yield from (self._outside(one, closed, file) for file in filter(None, [tree.python(path)]))
        for path, spellings in tree.facts(SPELLINGS, paths).items():
            for typo in typos_in(path, spellings, tree):
                # A generator makes no typos, and its names may come from data that is not text, as protobuf's do.
                is_to_be_said = (path, typo.uses[0].order) not in said and not is_generated(path, tree)
                if is_to_be_said and (file := tree.python(path)):
                    yield from self._misspelt(typo, file)
        for path, seams in tree.facts(SEAMS, paths).items():
            for seam in seams:
                if makes_no_word(seam, tree) and (file := tree.python(path)):
                    yield self._run_together(seam, file)

    def _run_together(self, seam: Seam, file: PythonFile) -> Finding:
        left, right = (file.nodes[order] for order in (seam.left, seam.right))
        end = file.span(left)[0] + len(file.code(left).rstrip("\"'"))
        return self.finding(
            replace(file.locate(left, through=right), subject=seam.before + seam.after),
            f"These literals are joined with no space, so the text reads `{seam.before}{seam.after}`.",
            evidence=[file.evidence(right, f"the next literal starts with `{seam.after}`")],
            fix=self.fix("Add the space", file.edit(end, end, " ")),
            group=file.path,
        )

    def _outside(self, choice: Choice, closed: Closed, file: PythonFile) -> Finding:
        node, text, name = file.nodes[choice.order], choice.text, closed.name
        if closed.kind == "Literal":
            message = f"`{name}` is declared never to be `{text}`. Correct the string, or add it to the `Literal`."
        else:
            error = "KeyError" if choice.use == "index" else "ValueError"
            message = f"This raises `{error}`, because `{name}` has no `{text}`."
        near = near_spelling(text, closed.values)
        values = listed(closed.values) if len(closed.values) <= _MOST_SHOWN else f"{len(closed.values)} other values"
        return self.finding(
            file.locate(node),
            f"{message} Did you mean `{near}`?" if near else message,
            severity=Severity.ERROR if closed.kind == "enum" else Severity.WARNING,
            evidence=[Evidence(f"`{name}` has only {values}", closed.path, closed.line or file.line(node))],
            fix=self.fix(f"Use `{near}`", file.replace(node, file.code(node).replace(text, near))) if near else None,
        )

    def _misspelt(self, typo: Typo, file: PythonFile) -> Iterator[Finding]:
        evidence = [Evidence(f"`{typo.meant}` is {one.role} here", path, one.line) for path, one in typo.models[:2]]
        hint = f"Did you mean `{typo.meant}`?" if evidence else f"It is one letter away from `{typo.meant}`."
        for use in typo.uses:
            node = file.nodes[use.order]
            edit = file.replace(node, file.code(node).replace(use.text, typo.meant)) if evidence else None
            yield self.finding(
                file.locate(node),
                f"{_CONSEQUENCES[use.role].format(text=use.text)} {hint}",
                evidence=evidence or [file.evidence(node, f"the entry is kept as `{typo.meant}`")],
                fix=self.fix(f"Use `{typo.meant}`", edit),
                group=use.text,
            )
