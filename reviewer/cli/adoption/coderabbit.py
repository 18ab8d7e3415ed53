"""A team's `.coderabbit.yaml`, in version 2 of its schema, as our settings."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.cli.adoption.globs import patterns_for
from reviewer.core.errors import UnreadableError
from reviewer.core.wording import printable
from reviewer.repo.paths import matches
from reviewer.settings.checks import Checks
from reviewer.syntax.source import Source
from reviewer.syntax.yaml import read_yaml
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree

_NAMES = (".coderabbit.yaml", ".coderabbit.yml")
_PROFILES = {"chill": "chill", "quiet": "chill", "assertive": "assertive"}
# YAML reads a bare `off` as false.
_MODES = {"off": "off", "false": "off", "warning": "warning", "error": "error"}
_SWITCH = {"true": True, "false": False}
_CHECKS = ("reviews", "pre_merge_checks")
_NO_PATTERN = "a .gitignore pattern cannot say this"
_REMEDIES = {
    "inheritance": "what it inherits is not in this file",
    "remote_config": "what it names is not in this file",
    "reviews.pre_merge_checks.title.requirements": "write them as the regular expression `checks.title-pattern`",
    "reviews.request_changes_workflow": "to block merges, require the `review` check in the branch's rules",
    "reviews.tools": "ruff, pydocstyle and mdformat run where the repository itself uses them",
    "tone_instructions": "the model takes instructions from `[[paths]]`",
}


class Translation:
    """`top`, `github`, `checks`, `custom` and `paths` are our tables. `left` says what has no place in them."""

    def __init__(self, tree: Tree) -> None:
        self.path = next((name for name in _NAMES if name in tree.snapshot.entries), None)
        self.top: dict[str, Any] = {}
        self.github: dict[str, Any] = {}
        self.checks: dict[str, Any] = {}
        self.custom: dict[str, dict[str, str]] = {}
        self.paths: list[dict[str, Any]] = []
        self.left: list[str] = []
        self._tree = tree
        self._done: set[Keys] = set()
        self._reasons: dict[Keys, str] = {}
        try:
            self._root = self._read()
        except UnreadableError as error:
            self.left = [printable(f"all of it, since {error}")]
            return
        self._translate()
        self.left = list(map(printable, self._left_over(self._root, ())))

    def _read(self) -> Node:
        snapshot = self._tree.snapshot
        data = snapshot.read(snapshot.resolve(self.path) or "") if self.path else b""
        root, *others = read_yaml(Source(data, self.path or "")).documents or [Node("mapping", 1, 1)]
        if root.kind != "mapping" or others:
            raise UnreadableError("it is not one mapping of settings")
        return root

    def _translate(self) -> None:
        self._take({}, "", ("version",), {"2": 2})
        self._take(self.top, "profile", ("reviews", "profile"), _PROFILES)
        self._take(
            self.github, "mode", ("reviews", "auto_review", "enabled"), {"true": "automatic", "false": "on-request"}
        )
        self._take(self.github, "drafts", ("reviews", "auto_review", "drafts"), _SWITCH)
        self._take(self.github, "diagram", ("reviews", "sequence_diagrams"), _SWITCH)
        for name in ("title", "description", "docstrings"):
            if (check := self._root.at((*_CHECKS, name))) and check.entries and "mode" not in check.entries:
                self.checks[name] = "warning"
            self._take(self.checks, name, (*_CHECKS, name, "mode"), _MODES)
        percents = {spelling: number for number in range(101) for spelling in (str(number), f"{number}.0")}
        self._take(self.checks, "min-docstring-percent", (*_CHECKS, "docstrings", "threshold"), percents)
        self._path_filters()
        for keys in self._items("reviews", "path_instructions"):
            self._path_instructions(keys)
        for keys in self._items(*_CHECKS, "custom_checks"):
            self._custom_check(keys)

    def _take(self, table: dict[str, Any], name: str, keys: Keys, meanings: Mapping[str, object]) -> None:
        if (node := self._root.at(keys)) and node.text in meanings:
            table[name] = meanings[node.text]
            self._done.add(keys)
        elif node:
            self._reasons[keys] = "reviewer does not know this value"

    def _items(self, *keys: str) -> list[Keys]:
        node = self._root.at(keys)
        return [(*keys, str(index)) for index in range(len(node.items) if node else 0)]

    def _text(self, *keys: str) -> str:
        node = self._root.at(keys)
        return node.text.strip() if node and node.kind == "string" else ""

    def _path_filters(self) -> None:
        """One filter that includes makes the list an allowlist, and an exclusion always wins."""
        included: dict[Keys, list[str] | None] = {}
        excluded: list[str] = []
        for keys in self._items("reviews", "path_filters"):
            glob, self._reasons[keys] = self._text(*keys), _NO_PATTERN
            if not glob:
                self._reasons[keys] = "it is not text; in YAML, a leading `!` needs quotes"
            elif not glob.startswith("!"):
                included[keys] = patterns_for(glob, self._tree.snapshot.folders)
            elif patterns := patterns_for(glob[1:], self._tree.snapshot.folders, narrowly=True):
                excluded += patterns
                self._done.add(keys)
        allowlist = ["*", *(f"!{pattern}" for patterns in included.values() for pattern in patterns or ())]
        code = self._tree.paths(".py")
        if not all(included.values()):
            self._reasons |= {
                keys: "the other files to include cannot all be named" for keys in included if included[keys]
            }
        elif code and all(matches(tuple(allowlist), path) for path in code):
            self._reasons |= dict.fromkeys(included, "no Python file would be left to review")
        elif included:
            excluded = [*allowlist, *excluded]
            self._done.update(included)
        if excluded:
            self.top["exclude"] = excluded

    def _path_instructions(self, keys: Keys) -> None:
        glob, instructions = self._text(*keys, "path"), self._text(*keys, "instructions")
        if instructions and (patterns := patterns_for(glob, self._tree.snapshot.folders)):
            self.paths.append({"match": patterns, "instructions": instructions})
            self._done |= {(*keys, "path"), (*keys, "instructions")}
        else:
            self._reasons[keys] = _NO_PATTERN if glob and instructions else "it needs a path and instructions"

    def _custom_check(self, keys: Keys) -> None:
        if not (instructions := self._text(*keys, "instructions")):
            self._reasons[keys] = "it has no instructions"
            return
        name = wanted = "-".join(re.findall(r"\w+", self._text(*keys, "name").lower())) or "check"
        while name in self.custom or name in Checks().levels():
            name = f"{wanted}-{len(self.custom) + 1}" if name == wanted else f"{name}-2"
        self.custom[name] = {"instructions": instructions}
        self._take(self.custom[name], "level", (*keys, "mode"), _MODES)
        self._done |= {(*keys, "name"), (*keys, "instructions")}

    def _left_over(self, node: Node, keys: Keys) -> Iterator[str]:
        """The largest parts of which nothing was taken. An empty value says nothing, so it is not missed."""
        if keys in self._done or node.kind == "null" or not (node.text or node.entries or node.items):
            return
        name = ".".join(keys)
        known = (*self._done, *self._reasons, *(tuple(one.split(".")) for one in _REMEDIES))
        if (node.entries or node.items) and any(len(one) > len(keys) and one[: len(keys)] == keys for one in known):
            for key, child in node.children():
                yield from self._left_over(child, (*keys, key))
        else:
            reason = self._reasons.get(keys) or _REMEDIES.get(name)
            yield f"line {node.line}: {name}{f': {reason}' if reason else ''}"
