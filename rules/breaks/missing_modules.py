"""Whether something that ty cannot import is really gone, or only made or installed at another time."""

import posixpath
import re
from typing import NamedTuple

from reviewer import Tree
from reviewer.repo.snapshot import parents
from reviewer.semantics.modules import Modules, Symbol, makes_modules
from reviewer.tools.import_roots import ImportRoots

from ..recipes.places import Places

_GENERATED = re.compile(r"_?_?version_?_?|_[A-Z]\w*|\w+_(pb2\w*|cuda|cpp|ext)|_\w*(ext|lib|native|core)\w*")
_PROJECT_BUILDS = ("setup.py", "pyproject.toml")
_NATIVE_BUILDS = ("CMakeLists.txt", "Cargo.toml", "meson.build")


class Place(NamedTuple):
    """The first part of a dotted name that is missing, and the folder in which it would be."""

    folder: str
    name: str

    @property
    def stem(self) -> str:
        """The missing module's path without a suffix."""
        return posixpath.join(self.folder, self.name)


def search_folders(module: str, importer: str, tree: Tree) -> list[str]:
    """The folders below which the parts of an imported module's name are looked for; none if it is not ours."""
    if dots := len(module) - len(module.lstrip(".")):
        return parents(importer)[dots - 1 : dots]
    top_level = module.partition(".")[0]
    if (found := tree.shared(ImportRoots).of(top_level, importer)) or tree.shared(Modules).is_foreign(top_level):
        return list(found)
    # Only a review can tell a deleted module from a third party's.
    around = (root for folder in parents(importer) for root in (folder, posixpath.join(folder, "src")))
    outside_packages = (root for root in around if f"{root}/__init__.py" not in tree.snapshot)
    return [root for root in outside_packages if deleted_module(posixpath.join(root, top_level), tree)][:1]


def deleted_module(stem: str, tree: Tree) -> str | None:
    """The file that was the module at a path without its suffix, if the change under review deleted it."""
    files = (f"{stem}.py", f"{stem}/__init__.py")
    return next((path for path in files if path in (tree.focus or ()) and path not in tree.snapshot), None)


def missing_module(module: str, importer: str, tree: Tree) -> Place | None:
    """Where a first-party module should be and is not."""
    modules, parts = tree.shared(Modules), module.lstrip(".").split(".")
    places = []
    for folder in search_folders(module, importer, tree):
        stems = [posixpath.join(folder, *parts[:length]) for length in range(len(parts) + 1)]
        depth = next((depth for depth in range(len(parts)) if not modules.module_at(stems[depth + 1])), None)
        if depth is None:
            return None
        # Other distributions may add to a top-level folder that has no `__init__.py`.
        is_closed = module.startswith(".") or any(
            (modules.module_at(stem) or "").endswith(".py") for stem in stems[1 : depth + 1]
        )
        is_deleted = deleted_module(stems[depth + 1], tree) or deleted_module(stems[-1], tree)
        if is_deleted or (is_closed and not _GENERATED.fullmatch(parts[-1])):
            places.append(Place(stems[depth], parts[depth]))
    return next((place for place in places if not _may_be_made(place, tree)), None)


def _may_be_made(place: Place, tree: Tree) -> bool:
    """Whether a build, a link or code that runs at import may supply a module."""
    stem, around = place.stem, parents(place.stem)
    is_deleted = deleted_module(stem, tree) is not None
    if stem in tree.snapshot.folders and not is_deleted:
        return True
    if tree.shared(Modules).has_source_at(stem) or _is_untracked(place, tree):
        return True
    owners = [path for folder in around for path in (posixpath.join(folder, "__init__.py"), f"{folder}.py")]
    for source in filter(None, map(tree.source, owners)):
        if (source.path in owners[:2] or place.name in source.text) and makes_modules(source.text):
            return True
    return not is_deleted and (_GENERATED.fullmatch(place.name) is not None or _is_named_by_a_build(place, tree))


def _is_untracked(place: Place, tree: Tree) -> bool:
    """Whether git would not list the module. An extension must be named, since nearly everyone ignores `*.so`."""
    if tree.shared(Places).is_untracked(f"{place.stem}.py"):
        return True
    rules = [posixpath.join(folder, ".gitignore") for folder in parents(place.stem)]
    named = re.compile(rf"(^|/){re.escape(place.name)}[.*][^/\s]*(so|pyd|c|cpp|\*)\s*$", re.MULTILINE)
    return any(one and named.search(one.text) for one in map(tree.source, rules))


def _is_named_by_a_build(place: Place, tree: Tree) -> bool:
    package, name = re.escape(posixpath.basename(place.folder)), re.escape(place.name)
    mention = re.compile(rf"""({package}[./]|["']){name}(["']|\.py)|module\(\s*{name}\b""")
    around = [posixpath.join(folder, file) for folder in parents(place.stem) for file in _PROJECT_BUILDS]
    return any(one and mention.search(one.text) for one in map(tree.source, [*around, *tree.paths(*_NATIVE_BUILDS)]))


def may_be_an_ignored_package(stem: str, tree: Tree) -> bool:
    """Either a build writes it, or a pattern such as `data/` kept it out of the commit by mistake."""
    is_in_a_module = posixpath.dirname(stem).endswith(".py")
    return not (is_in_a_module or deleted_module(stem, tree)) and tree.shared(Places).is_untracked(
        f"{stem}/__init__.py"
    )


def may_hold(module: Symbol, name: str, tree: Tree) -> bool:
    """Whether a module may have a name: by its own code, from a build, or from another distribution."""
    modules = tree.shared(Modules)
    if modules.member(module, name) or modules.may_have(module, name):
        return True
    is_package = not module.path.endswith(".py") or module.path.endswith("__init__.py")
    if is_package and _may_be_made(Place(module.path.removesuffix("/__init__.py"), name), tree):
        return True
    is_namespace = not module.path.endswith(".py") and not any(
        f"{folder}/__init__.py" in tree.snapshot for folder in parents(module.path)
    )
    return is_namespace and not deleted_module(f"{module.path}/{name}", tree)
