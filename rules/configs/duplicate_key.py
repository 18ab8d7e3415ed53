import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree
from reviewer.configs.deletion import comment_on
from reviewer.facts.fact import YAML
from reviewer.semantics.libraries.config_formats import REFUSE_A_REPEATED_KEY
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.words import Words
from reviewer.syntax.source import YAML_SUFFIXES, Source
from reviewer.syntax.yaml_nodes import Duplicate, same

_BLOCK_ENTRY = re.compile(r"\s*[\w./-]+:[^,{}\[\]]*")
_TEMPLATE_BRANCH = re.compile(r"(\{[{%]-?|<%-?|#@)\s*(if|else|elif|end|endif)\b")


class DuplicateKey(RepositoryRule):
    """A YAML mapping has the same key twice.

    PyYAML keeps the last value and drops the first without a word, so a whole section can vanish. OmegaConf and
    Hydra refuse the file. Where both values are equal, the fix deletes the second, and an audit gives only a note
    unless the repository's code names a loader that refuses it.

    A key that overrides one merged in with `<<` is no duplicate, nor are keys in the branches of a template.
    """

    id = "duplicate-key"
    severity = Severity.ERROR

    flags = [{"run.yaml": "loader:\n  batch_size: 8\nsteps: 10\nloader:\n  workers: 2"}]
    allows = [{"run.yaml": "small: &small\n  layers: 2\nlarge:\n  <<: *small\n  layers: 24"}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        for path, file in tree.facts(YAML, tree.focused(*YAML_SUFFIXES)).items():
            if file.duplicates and (source := tree.source(path)):
                for duplicate in file.duplicates:
                    between = "\n".join(source.lines[duplicate.earlier.line : duplicate.later.line - 1])
                    if not _TEMPLATE_BRANCH.search(between):
                        finding = self._finding(duplicate, source)
                        is_harmless = same(duplicate.earlier, duplicate.later) and _is_tolerated(tree)
                        yield replace(finding, severity=Severity.NOTE) if is_harmless else finding

    def _finding(self, duplicate: Duplicate, source: Source) -> Finding:
        earlier, later = duplicate.earlier, duplicate.later
        *section, key = duplicate.keys
        name = ".".join(duplicate.keys)
        if same(earlier, later):
            message = f"`{name}` is set twice, so OmegaConf refuses this file and an edit to the first has no effect."
        else:
            message = f"`{name}` is set twice, so its first value is silently dropped, or the file is refused."
            message += " Sections with one name are not merged." * (earlier.kind == later.kind == "mapping")
        symbol = ".".join(part for part in section if not part.isdigit())
        return self.finding(
            Location(source.path, later.line, later.line, symbol or "(top)", key),
            message,
            evidence=[Evidence(f"`{key}` is first set here, to `{earlier.shown()}`", source.path, earlier.line)],
            fix=_deleting_the_second(duplicate, source),
            group=source.path,
        )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        names = ", ".join(dict.fromkeys(f"`{item.location.subject}`" for item in occurrences[:6]))
        outcome = "so what their first occurrences say is silently dropped, or the file is refused"
        return f"{len(occurrences)} keys are set twice, {outcome}. They include {names}."


def _is_tolerated(tree: Tree) -> bool:
    return are_choices_settled(DuplicateKey.id, tree) and not tree.shared(Words).among(REFUSE_A_REPEATED_KEY)


def _deleting_the_second(duplicate: Duplicate, source: Source) -> Fix | None:
    later = duplicate.later
    lines = source.lines[later.line - 1 : later.end_line]
    would_lose = any(map(comment_on, lines)) or any(node.anchor for _, node in later.walk())
    if same(duplicate.earlier, later) and _BLOCK_ENTRY.fullmatch(lines[0]) and "}" not in lines[-1] and not would_lose:
        return Fix("Delete the repeated key", (Edit(source.path, later.line, later.end_line, ""),), safe=True)
    return None
