"""The options of a Hydra group that lack the `# @package` header on which their keys rely."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.configs.composer import Composer
from reviewer.configs.files import ConfigFile
from reviewer.configs.hydra_entries import Entry, Place
from reviewer.configs.merging import EMPTY, under
from reviewer.repo.snapshot import parents

_FEWEST_SIBLINGS = 2


class Headerless(NamedTuple):
    """The file at `path` has its `key` put under `package`, where `sibling` has `header`."""

    path: str
    key: str
    package: str
    header: str
    sibling: str


def headerless_options(composer: Composer) -> Iterator[Headerless]:
    """The files with no header, in groups where most have the same one, whose keys belong where that would put them."""
    folders = defaultdict(list)
    for path, file in composer.files.items():
        if not file.unusable:
            folders[posixpath.dirname(path)].append(file)
    for folder, files in folders.items():
        header, count = Counter(file.yaml.package for file in files).most_common(1)[0]
        bare = [file for file in files if file.yaml.package is None]
        if header and bare and count >= _FEWEST_SIBLINGS * len(bare):
            siblings = [file for file in files if file.yaml.package == header]
            if (root := _root_of_group(folder, siblings, composer)) is not None:
                yield from _misplaced(bare, siblings, header, folders.get(root, []), root, composer)


def _root_of_group(folder: str, siblings: list[ConfigFile], composer: Composer) -> str | None:
    """None if the folder may be a root itself, where a header changes nothing."""
    roots = next((composer.hosts(file.path)[0].search_path for file in siblings if composer.is_option(file.path)), ())
    named = {start.root for start in composer.sources.code.entry_points}
    if not roots and (folder in named or folder in composer.roots):
        return None
    return next((around for around in parents(folder) if around in (roots or named) and around != folder), None)


def _misplaced(
    bare: list[ConfigFile],
    siblings: list[ConfigFile],
    header: str,
    primaries: list[ConfigFile],
    root: str,
    composer: Composer,
) -> Iterator[Headerless]:
    group = Entry(posixpath.relpath(posixpath.dirname(bare[0].path), root or "."), ())
    actual, meant = (tuple(filter(None, Place().package_of(group, one).split("."))) for one in (None, header))
    configs = [composer.compose(composer.run(file.path)) for file in primaries]
    configs += [under(meant, file.body) for file in siblings]
    wanted, taken = ({key for one in configs for key in (one.at(place) or EMPTY).entries} for place in (meant, actual))
    for file in bare:
        entries = composer.sources.entries(file.path)
        keys = [*file.body.entries, *(entry.group.strip("/").partition("/")[0] for entry in entries if entry.override)]
        astray = [key for key in keys if key in wanted and key not in taken]
        layers = (layer for run in composer.hosts(file.path) for layer in run.layers if layer.path == file.path)
        if 2 * len(astray) > len(keys) and all(layer.package == actual for layer in layers):
            yield Headerless(file.path, astray[0], ".".join(actual), header, siblings[0].path)
