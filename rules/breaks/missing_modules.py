"""Whether something that ty cannot import is really gone, or only made or installed at another time."""

import posixpath
import re
from typing import NamedTuple

from reviewer import Tree
from reviewer.modules import Modules, Symbol
from reviewer.repo.snapshot import parents
from reviewer.tools.import_roots import ImportRoots

from ..recipes.places import Places

_GENERATED = re.compile(r"_?_?version_?_?|_[A-Z]\w*|\w+_(pb2\w*|cuda|cpp|ext)|_\w*(ext|lib|native|core)\w*")
_MAKES_MODULES = re.compile(r"__path__\s*(=|\.)|declare_namespace|sys\.(modules\s*(\[.*\]\s*=|\.setdefault)|meta_path)")
_SETS_NAMES = re.compile(r"\b(locals|vars)\(\)|\bexec\(|global_enum")
_BUILD_FILES = ("setup.py", "pyproject.toml", "CMakeLists.txt", "Cargo.toml", "meson.build")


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
    roots, top_level = tree.shared(ImportRoots), module.partition(".")[0]
    if (found := roots.of(top_level, importer)) or roots.is_foreign(top_level):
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
        if deleted_module(stems[depth + 1], tree) or deleted_module(stems[-1], tree) or is_closed:
            places.append(Place(stems[depth], parts[depth]))
    return next((place for place in places if not may_be_made(place, tree)), None)


def may_be_made(place: Place, tree: Tree) -> bool:
    """Whether a build, a link or code that runs at import may supply a module."""
    entries, stem = tree.snapshot.entries, place.stem
    around = parents(stem)
    if stem in tree.snapshot.folders and not deleted_module(stem, tree):
        return True
    if any(path in entries and path not in tree.snapshot for path in (stem, *around)):
        return True
    if any(path.startswith(f"{stem}.") and not path.endswith((".md", ".rst", ".txt", ".yaml")) for path in entries):
        return True
    owners = [path for folder in around for path in (posixpath.join(folder, "__init__.py"), f"{folder}.py")]
    for source in filter(None, map(tree.source, owners)):
        is_parent = source.path in owners[:2]
        if _MAKES_MODULES.search(source.text) and (is_parent or place.name in source.text):
            return True
    if tree.shared(Places).is_untracked(f"{stem}.py"):
        return True
    if deleted_module(stem, tree):
        return False
    package = posixpath.basename(place.folder)
    build_files = [posixpath.join(folder, name) for folder in around for name in _BUILD_FILES]
    mentions = [f"{package}{mark}{place.name}{end}" for mark in "./" for end in ('"', "'", ".py")]
    return bool(_GENERATED.fullmatch(place.name) or tree.mentioning([*mentions, f'"{place.name}"'], build_files))


def may_hold(module: Symbol, name: str, tree: Tree) -> bool:
    """Whether a module has a name, or may have it by means that cannot be followed."""
    modules = tree.shared(Modules)
    if modules.member(module, name) or modules.may_have(module, name):
        return True
    is_package = not module.path.endswith(".py") or module.path.endswith("__init__.py")
    if is_package and may_be_made(Place(module.path.removesuffix("/__init__.py"), name), tree):
        return True
    if not module.path.endswith(".py"):
        in_package = any(f"{folder}/__init__.py" in tree.snapshot for folder in parents(module.path))
        return not in_package and not deleted_module(f"{module.path}/{name}", tree)
    source = tree.source(module.path)
    return not source or _SETS_NAMES.search(source.text) is not None
