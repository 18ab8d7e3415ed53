"""The entries of a Hydra defaults list, and the group and package that each stands for where it is included."""

import posixpath
from typing import NamedTuple

from reviewer.configs.files import ConfigFile
from reviewer.syntax.yaml_nodes import Node

GLOBAL = "_global_"


class Entry(NamedTuple):
    """`group: option` or, where `is_choice` is false, the config `group/option`. A null choice has no options."""

    group: str
    options: tuple[str, ...]
    package: str | None = None
    line: int = 0
    is_choice: bool = False
    is_list: bool = False
    optional: bool = False
    override: bool = False

    @property
    def is_self(self) -> bool:
        """Whether this marks the place of the file's own keys."""
        return self.options == ("_self_",)

    @property
    def is_computed(self) -> bool:
        """Whether an option is made from other choices, as `${dataset}_${model}` is."""
        return "${" in "".join(self.options)

    def written(self, option: str) -> str:
        """How the entry reads with this option."""
        return f"{self.group}: {option}" if self.is_choice else posixpath.join(self.group, option)


SELF = Entry("", ("_self_",))


class Place(NamedTuple):
    """Where a config is included: the group that its relative entries start from, and its package."""

    group: str = ""
    package: str = ""

    def group_of(self, entry: Entry) -> str:
        """An entry's group, from the root."""
        if entry.group.startswith("/"):
            return entry.group[1:]
        return "/".join(filter(None, (self.group, entry.group)))

    def package_of(self, entry: Entry, header: str | None = None, option: str = "") -> str:
        """Where an entry's keys go: its `@package`, else the file's header, else its group."""
        default = self.group_of(entry).replace("/", ".")
        if entry.package is not None:
            package = f"{GLOBAL}.{entry.package}" if "_group_" in entry.package else entry.package
        elif header is not None and header != "_group_":
            package = f"{GLOBAL}.{header}"
        else:
            package = entry.group.removeprefix("/").replace("/", ".")
        package = package.replace("_group_", default).replace("_name_", option or "_name_")
        return ".".join(filter(None, (self.package, package))).rpartition(GLOBAL)[2].removeprefix(".")

    def key_of(self, entry: Entry) -> str:
        """The name by which an override or the command line addresses a choice."""
        group, package = self.group_of(entry), self.package_of(entry)
        return group if package == group.replace("/", ".") else f"{group}@{package or GLOBAL}"


def entries_of(file: ConfigFile) -> list[Entry]:
    """A file's defaults list, with `_self_` last if it is not given."""
    entries = [_entry(item) for item in file.parents] if file.has_defaults_list else []
    return entries if any(entry.is_self for entry in entries) else [*entries, SELF]


def config_entry(name: str, package: str | None = None, line: int = 0) -> Entry:
    """The entry that includes a config by its path."""
    group, slash, option = name.rpartition("/")
    return Entry(group or slash, (option,), package, line)


def _entry(item: Node) -> Entry:
    if item.kind == "string":
        return config_entry(*_split_package(item.text), item.line)
    key, value = next(pair for pair in item.entries.items() if pair[0] != "optional")
    name, package = _split_package(key)
    *keywords, group = name.split(" ")
    options = tuple(
        option.text for option in (value.items if value.kind == "list" else (value,)) if option.kind != "null"
    )
    optional = "optional" in keywords or "optional" in item.entries
    return Entry(group, options, package, item.line, True, value.kind == "list", optional, "override" in keywords)


def _split_package(text: str) -> tuple[str, str | None]:
    name, at, package = text.partition("@")
    return name, ("" if package == "_here_" else package) if at else None
