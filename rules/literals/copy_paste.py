from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Evidence, Finding, PythonFile, PythonRule, Severity, Tree
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.patterns.rows import slips_in, word_of

_OF_ONE_KIND = Evidence("the two names share a word, so one value may do for both")


class CopyPaste(PythonRule):
    """One name breaks the pattern of parallel lines, as if a copied line was not fully edited.

    The rule compares neighbouring statements, keyword arguments and dict entries. It reports a value that
    repeats its neighbour's, as in `width=height, height=height`, and a line that swaps one word for another
    except in one place, as in `val_loss = val_total / train_count` below the same line for `train`.
    The name that fits the pattern must exist, and the fix puts it in.

    It is a warning when the name that fits is a parameter, variable or attribute whose value is never read, and when a
    keyword or entry repeats its neighbour's value while two others take the value of their own name. Otherwise it is
    suspected, since sharing a value can be meant. So, in an audit, is a repeat such as `hidden_dim=embed_dim`.

    Left alone: a line that uses its neighbour's result, a name that the same lines also use in the expected form, a
    layer with as many outputs as inputs, and tests.
    """

    id = "copy-paste"
    severity = Severity.WARNING
    checks_tests = False
    question = "Is the value shared on purpose, or should this line use the name that fits the pattern?"

    flags = [
        """
        def loaders(train_set, val_set):
            train_loader = DataLoader(train_set)
            val_loader = DataLoader(train_set)
            return train_loader, val_loader
        """,
        """
        def crop(image, width, height):
            return resize(image, width=height, height=height)
        """,
    ]
    allows = [
        """
        def crop(image, height):
            return resize(image, width=height, height=height)
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        for slip in slips_in(file):
            stale, expected = word_of(slip.stale), slip.expected
            evidence = [file.evidence(slip.model.node, f"the line for `{slip.model.label}` uses `{stale}` too")]
            if slip.unread:
                evidence.append(file.evidence(slip.unread, f"the value that `{expected}` has here is never read"))
            elif slip.namesake:
                evidence.append(file.evidence(slip.namesake.node, f"`{slip.namesake.label}` takes its own value"))
                evidence += [_OF_ONE_KIND] if set(words_of(stale)) & set(words_of(expected)) else []
            yield self.finding(
                file.locate(slip.stale),
                f"The line for `{slip.row.label}` uses `{stale}` where its neighbour's pattern calls for "
                f"`{expected}`. It looks copied and not fully edited.",
                suspected=not (slip.unread or slip.namesake),
                evidence=evidence,
                fix=self.fix(
                    f"Use `{expected}`", file.replace(slip.stale, file.code(slip.stale).replace(stale, expected))
                ),
                group=str(slip.table),
            )

    def in_context(self, finding: Finding, tree: Tree) -> Finding:
        may_be_meant = _OF_ONE_KIND in finding.evidence and are_choices_settled(self.id, tree)
        return replace(finding, suspected=True) if may_be_meant else finding
