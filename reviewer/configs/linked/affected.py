"""The configs about which a change can alter what we say."""

from collections.abc import Hashable, Iterator

from reviewer.configs.composer import Composer
from reviewer.configs.linked.documents import CONFIG_SUFFIXES, FILE_NAME, Documents
from reviewer.repo.roles import is_test
from reviewer.semantics.schemas.mentions import CodeNames, respellings
from reviewer.semantics.words import words_in
from reviewer.syntax.source import MARKDOWN_SUFFIXES
from reviewer.tree import Change, Tree

_ALL = "*"
_MAY_HOLD_COMMANDS = (*MARKDOWN_SUFFIXES, ".sh", ".bash", ".slurm", ".sbatch", ".sub", "Makefile")


def edited_configs(tree: Tree) -> list[str]:
    """The configs that the change edits, gives other parents, or names in a command; in an audit, all.

    Use `tree.shared(edited_configs)`.
    """
    if tree.focus is not None and not any(
        path.endswith((*CONFIG_SUFFIXES, *_MAY_HOLD_COMMANDS)) for path in tree.focus
    ):
        return []
    documents, in_commands = tree.shared(Documents), tree.edited_words(*_MAY_HOLD_COMMANDS)
    return [
        path
        for path in documents.paths
        if tree.in_focus(path)
        or any(map(tree.in_focus, documents.parents(path)))
        or words_in(path.rpartition("/")[2].rpartition(".")[0]) | {path.rpartition(".")[2]} <= in_commands
    ]


def affected_configs(tree: Tree) -> list[str]:
    """With those, the configs that hold a name whose declaration changed. Use `tree.shared(affected_configs)`."""
    paths = set(tree.shared(edited_configs))
    if tree.change and (names := tree.change.head.shared(_changed_names)):
        documents = tree.shared(Documents)
        words = documents.words
        holding = {
            path
            for path in words.paths
            if names & {_ALL, path.rpartition("/")[2]} or _holds_one_of(names & words.of(path), path, tree)
        }
        paths |= holding | {path for path in words.paths if not holding.isdisjoint(documents.parents(path))}
    return sorted(paths)


def _holds_one_of(names: set[str], path: str, tree: Tree) -> bool:
    """A word in a comment counts only if it names a changed module, as a header names its program."""
    if not names:
        return False
    modules = (words_in(one.rpartition("/")[2]) for one in tree.focus or () if one.endswith(".py"))
    file = tree.shared(Composer).files.get(path)
    tops = (tree.shared(Documents).own(path), *(file.parents if file else ()))
    texts = (text for top in tops for _, node in top.walk() for text in (node.text, *node.entries))
    return not all(map(names.isdisjoint, (*modules, words_in(" ".join(texts)))))


def _changed_names(head: Tree) -> set[str]:
    assert head.change
    return {name for path in head.focus or () if path.endswith(".py") for name in _changed_in(path, head.change)}


def _changed_in(path: str, change: Change) -> Iterator[str]:
    """The words that a file lost, the names that it declares otherwise, and the configs that it names.

    A word that it gains may make a typo of a key. A file that comes or goes has its own name, which a target may hold.
    """
    if is_test(path):
        return
    sides = (change.base, change.head)
    texts = [source.text if (source := side.source(path)) else "" for side in sides]
    before, after = map(words_in, texts)
    yield from before - after
    yield from (name for text in texts for name in FILE_NAME.findall(text))
    in_old_code = change.base.shared(CodeNames).words
    for word in (word for word in after - before if "_" in word and word not in in_old_code):
        yield from (typo for side in sides for typo in side.shared(Documents).words.among(respellings(word)))
    old, new = (set(_declarations(path, side)) for side in sides)
    yield from (name for name, _ in old - new)
    outline = change.head.outline(path) if path in change.head.snapshot else None
    fields = {one.name.rpartition(".")[2] for one in (outline.definitions if outline else ()) if one.annotation}
    yield from fields.intersection(name for name, _ in new - old)
    if {name for name, _ in new - old} & {_ALL} and before:
        yield _ALL
    if path not in change.head.snapshot or path not in change.base.snapshot:
        yield path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def _declarations(path: str, tree: Tree) -> Iterator[tuple[str, Hashable]]:
    outline = tree.outline(path) if path in tree.snapshot else None
    yield from outline.imports.items() if outline else ()
    yield from ((_ALL, module) for module in (outline.star_imports if outline else ()))
    for one in outline.definitions if outline else ():
        owner, _, name = one.name.rpartition(".")
        yield name, (owner, one.annotation, one.value, one.bases, one.decorators)
        if name in ("model_config", "extra"):
            yield _ALL, (owner, one.value)
        if one.kind == "variable" and not owner:
            # An alias of a type, or an enum's member, has its choices as words.
            yield from ((word, name) for word in words_in(one.value or ""))
        called = owner.rpartition(".")[2] if name == "__init__" else name
        for parameter in one.parameters:
            yield called if parameter.kind == "**" else parameter.name, (one.name, parameter)
