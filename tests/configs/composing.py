"""Composing files held in memory, and the same with real Hydra and OmegaConf."""

import textwrap
import warnings

import hydra
from omegaconf import DictConfig, OmegaConf

from reviewer.configs.composer import Composer
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.loading import settings_in
from reviewer.tree import Tree


def tree_of(files, analyser):
    encoded = {path: textwrap.dedent(text).lstrip("\n").encode() for path, text in files.items()}
    snapshot = Snapshot.of(encoded)
    return Tree(snapshot, settings_in(snapshot), snapshot, analyser, None)


def composer_of(files, analyser):
    return tree_of(files, analyser).shared(Composer)


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data if isinstance(data, bytes) else data.encode())


def typed(value):
    """Plain data in which 1, 1.0 and True all differ."""
    if isinstance(value, dict):
        return {str(key): typed(inner) for key, inner in value.items()}
    return [typed(item) for item in value] if isinstance(value, list) else repr(value)


def by_hydra(root, name, choices=()):
    with warnings.catch_warnings(), hydra.initialize_config_dir(str(root), version_base="1.3"):
        warnings.simplefilter("ignore")
        config = hydra.compose(name, [f"{group}={option}" for group, option in choices])
    return typed(OmegaConf.to_container(config))


def by_omegaconf(file):
    return typed(OmegaConf.to_container(_with_parents(file)))


def _with_parents(file):
    own = OmegaConf.load(file)
    if "defaults" not in own:
        return own
    named = own.pop("defaults")
    parents = [_with_parents(file.parent / name) for name in ([named] if isinstance(named, str) else named)]
    config = OmegaConf.create()
    for layer in (*parents, own):
        for key, section in layer.items_ex(resolve=False):
            if isinstance(section, DictConfig) and section.pop("_override_", False) and key in list(config):
                del config[key]
        config = OmegaConf.merge(config, layer)
    return config
