"""The classes around a class: those that derive from it, and the bases that add nothing of their own."""

import re
from collections import defaultdict

from reviewer import Tree
from reviewer.semantics.modules import EMPTY_BASES, Modules, Symbol

PLAIN_BASES = EMPTY_BASES | {"typing.NamedTuple", "typing_extensions.Protocol"}

_CLASS_HEADER = re.compile(r"^[ \t]*class +(\w+)(?:\[.*?\])?(\([^:]*)?", re.MULTILINE)


class ClassIndex:
    """The files that define a class of some name, and those that derive from one, from a quick scan of the text."""

    def __init__(self, tree: Tree) -> None:
        self.defining: defaultdict[str, set[str]] = defaultdict(set)
        self.deriving: defaultdict[str, set[str]] = defaultdict(set)
        for source in filter(None, map(tree.source, tree.paths(".py"))):
            for name, bases in _CLASS_HEADER.findall(source.text):
                self.defining[name].add(source.path)
                for base in re.findall(r"[\w.]+", bases):
                    # A nested class is looked up with its outer one, since many share a name such as Config.
                    for length in (1, 2):
                        self.deriving[".".join(base.split(".")[-length:])].add(source.path)


def subclasses(owner: Symbol, tree: Tree) -> list[Symbol]:
    """The first-party classes that derive from a class, however indirectly."""
    modules, index = tree.shared(Modules), tree.shared(ClassIndex)
    family = [owner]
    for parent in family:
        assert parent.definition
        name = parent.definition.name
        for path in sorted(index.deriving[".".join(name.split(".")[-2:])]):
            outline = tree.outline(path)
            for definition in outline.definitions if outline else ():
                bases = (base for base in definition.bases if base.endswith(name.rpartition(".")[2]))
                # A base that cannot be resolved may well be this one.
                derives = any(modules.resolve(base, path) in (parent, None) for base in bases)
                if derives and Symbol(path, definition) not in family:
                    family.append(Symbol(path, definition))
    return family[1:]
