"""Reading the Python files before any rule runs, and listing what cannot be read."""

from collections.abc import Iterator, Sequence
from typing import Any

from reviewer.configs.hydra_code import HYDRA_USE
from reviewer.configs.linked.documents import NAMED_FILES
from reviewer.core.findings import Skipped
from reviewer.facts.analyser import Request
from reviewer.facts.fact import OUTLINE, Fact
from reviewer.repo.roles import is_test
from reviewer.rule import PythonRule, Rule
from reviewer.semantics.calls.relays import RELAYS
from reviewer.semantics.classes.setters import SETTERS
from reviewer.semantics.commands.catalogue import COMMANDS, MAY_HOLD_COMMANDS, PYTHON_COMMANDS
from reviewer.semantics.imports.path_edits import PATH_EDITS
from reviewer.semantics.imports.scan import CELLS, SCAN
from reviewer.semantics.references.hints import hints_fact
from reviewer.semantics.references.mentions import IN_PAGE
from reviewer.semantics.schemas.mentions import MENTIONS
from reviewer.semantics.values.endings import ENDINGS
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.words import LISTED
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.tree import PYTHON, Change, Tree

# What the model asks of a file that it only consults. All but the summary cost next to nothing.
_CONSULTED: tuple[Fact[Any], ...] = (SUMMARY, ENDINGS, MENTIONS, RELAYS, SETTERS)
# These are asked of many files and concern few. Where the whole tree is at hand, they need no excerpt.
_FROM_EXCERPTS: tuple[Fact[Any], ...] = (HYDRA_USE, PATH_EDITS, PYTHON_COMMANDS)


def read_python(tree: Tree, rules: Sequence[Rule]) -> None:
    """Parse each Python file in focus once, for all the rules together."""
    companions, of_tests = tree.analyser.companions, [rule for rule in rules if rule.checks_tests]
    asked, paths = _companions(rules), tree.focused(*PYTHON)
    consulted = [fact for fact in _CONSULTED if fact in asked or fact in companions.of_any_file]
    companions.of_any_file = [*consulted, *_FROM_EXCERPTS] if consulted else []
    companions.of_text = _about_text(tree) if consulted else {}
    companions.set_for_rules(tree.snapshot, asked, _companions(of_tests))
    companions.expect_checks(tree.snapshot, paths)
    tree.analyser.keeps_trees = tree.change is not None
    if _reads_python(tree, rules):
        in_code, in_tests = _file_facts(rules), _file_facts(of_tests)
        tree.analyser.answer([Request(tree.snapshot, path, in_tests if is_test(path) else in_code) for path in paths])


def list_unread(tree: Tree, rules: Sequence[Rule]) -> None:
    """List as skipped the files and folders that no rule will see."""
    if _reads_python(tree, rules):
        outlines = tree.facts(OUTLINE, tree.focused(*PYTHON))
        tree.skipped += [Skipped(path, outline.unread) for path, outline in outlines.items() if outline.unread]
    tree.skipped += [
        Skipped(path, "this folder cannot be opened")
        for path, entry in tree.snapshot.entries.items()
        if entry.kind == "unlisted"
    ]
    if tree.change and tree is tree.change.head:
        tree.skipped += [
            Skipped(path, "it is a link to no Python file of this tree") for path in _stray_links(tree.change)
        ]


def _about_text(tree: Tree) -> dict[str, list[Fact[Any]]]:
    """What is asked of nearly every file of a kind."""
    return {
        ".py": [LISTED, SCAN, MAY_HOLD_COMMANDS["python"], NAMED_FILES, hints_fact(tree)],
        NOTEBOOK_SUFFIX: [LISTED, SCAN, CELLS],
        ".md": [COMMANDS["markdown"], IN_PAGE],
    }


def _companions(rules: Sequence[Rule]) -> list[Fact[Any]]:
    """What may be asked of a file that was not changed, so that it is not parsed a second time."""
    file_rules = (rule for rule in rules if isinstance(rule, PythonRule))
    reaching = (rule.as_fact for rule in file_rules if type(rule).also_affected is not PythonRule.also_affected)
    return list(dict.fromkeys([*(fact for rule in rules for fact in rule.facts), *reaching]))


def _file_facts(rules: Sequence[Rule]) -> list[Fact[Any]]:
    return [OUTLINE, *(rule.as_fact for rule in rules if isinstance(rule, PythonRule))]


def _reads_python(tree: Tree, rules: Sequence[Rule]) -> bool:
    return tree.focus is not None or any(isinstance(rule, PythonRule) for rule in rules)


def _stray_links(change: Change) -> Iterator[str]:
    """Modules that the change turned into links, or added as links, whose code no rule will see."""
    base, head = change.base.snapshot, change.head.snapshot
    for path, entry in head.entries.items():
        if (
            entry.kind == "link"
            and path.endswith(".py")
            and (path not in base.entries or base.entries[path].blob != entry.blob)
        ):
            target = head.resolve(path) or ""
            if not (target in head and target.endswith(".py")):
                yield path
