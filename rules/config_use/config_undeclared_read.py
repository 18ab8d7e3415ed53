from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Severity, Tree
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.arguments import affected_parsers, reads_of_lost_flags
from reviewer.configs.linked.renames import left_behind, renames_of, summary
from reviewer.configs.linked.undeclared import undeclared_reads
from reviewer.semantics.causes import line_that_broke
from reviewer.semantics.schemas.mentions import MENTIONS
from reviewer.semantics.schemas.namespaces import unparsed_reads
from reviewer.semantics.tracing.uses import USES
from reviewer.semantics.values.summary import SUMMARY

_PARSER = """
    import argparse

    parser = argparse.ArgumentParser()
    parser.add_argument("--max-steps", dest="steps")
    args = parser.parse_args()
    print(args.NAME)
"""


class ConfigUndeclaredRead(RepositoryRule):
    """Code reads a key or an argument that no config, schema or parser declares.

    With no default the read fails. With one it is worse: the setting that people write is silently ignored.
    A read with a default is reported only if configs set a near spelling that nothing reads, or if the change
    under review removed the key from the last config that had it.

    The config is followed from its entry points. Elsewhere a parameter or attribute counts as a config if most
    keys read from it are those of one section. A read with no default is suspected unless it is surely reached, or
    a near spelling is set. A key that is read from the wrong section is suspected too, where the same class or function
    also reads it from the section that has it. A review looks for that in edited code, not after an edit to a config.

    `args.name` is followed from the argparse parser that gives it, and is an error if every run comes to it. When a
    change removes the last flag of a name, each attribute of that name that is still read is reported.

    Left alone: keys that code sets, and keys that a page, a script or a comment in a config tells people to set.
    """

    id = "config-undeclared-read"
    raises_errors = True
    facts = (SUMMARY, MENTIONS, USES)
    checks_tests = False
    question = "Does this variable hold the config, and does nothing add the key at run time?"

    flags = [
        {
            "run.yaml": "trainer: {steps: 1, seed: 2, clear_cache_every: 10}",
            "loop.py": """
                def train(cfg):
                    return cfg["steps"], cfg["seed"], cfg.get("empty_cache_every")
            """,
        },
        _PARSER.replace("NAME", "max_steps"),
    ]
    allows = [
        {
            "run.yaml": "trainer: {steps: 1, seed: 2}",
            "loop.py": """
                def train(cfg):
                    return cfg["steps"], cfg["seed"], cfg.get("profile", False)
            """,
        },
        _PARSER.replace("NAME", "steps"),
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        tree.shared(link_by_commands)
        for read, keys, near, evidence, is_sure in undeclared_reads(tree):
            dotted = ".".join(keys)
            outcome = "This read fails" if read.required else "This read always gives its default"
            hint = f" Configs set `{near}`, which nothing reads." if near else ""
            yield self.finding(
                Location(read.path, read.line, read.line, read.symbol, keys[-1]),
                f"{outcome}: no config or schema declares `{dotted}`.{hint}",
                suspected=not is_sure,
                evidence=[evidence],
                group=dotted,
            )
        yield from {finding.location: finding for finding in self._of_arguments(tree)}.values()

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return summary(occurrences) or occurrences[0].message

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=finding.cause or line_that_broke(finding, finding.location.subject, change))

    def _of_arguments(self, tree: Tree) -> Iterator[Finding]:
        """The surest finding on a line comes last."""
        for place, rename in reads_of_lost_flags(tree):
            finding = self.finding(place, f"This read fails: no parser declares `{rename.old}` after this change.")
            yield left_behind(finding, rename, tree)
        unparsed = [one for program in affected_parsers(tree) for one in unparsed_reads(program, tree)]
        for read, parser, near, raises in sorted(unparsed, key=lambda one: one.raises):
            name = read.key.keys[0]
            hint = f" Did you mean `{near}`?" if near else ""
            finding = self.finding(
                Location(read.path, read.line, read.line, read.symbol, name),
                f"This read fails: the parser of `{parser.name}` declares no `{name}`.{hint}",
                severity=Severity.ERROR if raises else None,
                evidence=[Evidence("the parser is made here", parser.path, parser.line)],
            )
            lost = next((one for one in renames_of(name, tree) if one.owner is None), None)
            yield left_behind(finding, lost, tree) if lost else finding
