"""mdformat, with the options and plugins that the repository gives it."""

import posixpath
import re
from functools import cache
from typing import Any

from msgspec import Struct

from reviewer.core.errors import UnreadableError
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import parents
from reviewer.settings.loading import PYPROJECT
from reviewer.syntax.markdown import front_matter
from reviewer.syntax.meaning import MARKDOWN
from reviewer.syntax.source import Source
from reviewer.tools.enforcement import Run
from reviewer.tools.hunks import Rewrite, in_batches, rewrites
from reviewer.tools.pins import release
from reviewer.tools.policy import Hook, Policy, flags_in, relative_to, subtable, words
from reviewer.tools.programs import ToolError
from reviewer.tree import Tree

_OUR_RELEASE = (1, 0)
_EXTENSIONS_OF_PLUGIN = {
    "gfm": ("gfm", "tables"),
    "tables": ("tables",),
    "frontmatter": ("frontmatter",),
    "footnote": ("footnote",),
}
# These read a config or rewrite code blocks, and change nothing that we would.
_HARMLESS_PLUGINS = ("pyproject", "black", "ruff", "beautysh", "shfmt", "config", "web", "gofmt", "rustfmt", "toc")
_OTHER_DIALECT = re.compile(r"^\s*(!!!|\?\?\?|:::|\$\$|=== )", re.MULTILINE)


class Options(Struct, frozen=True):
    """`same_version` and `same_plugins` say whether we have what the repository runs."""

    extensions: tuple[str, ...]
    wrap: str
    number: bool
    compact_tables: bool
    same_version: bool
    same_plugins: bool


class MdformatSetups:
    """Get one with `tree.shared(MdformatSetups)`."""

    def __init__(self, tree: Tree) -> None:
        self._policy = tree.shared(Policy)
        self._hooks = self._policy.hooks("mdformat", "mdformat")
        self.run = Run("mdformat", self._hooks)
        self._options = cache(self._make_options)

    def of(self, path: str) -> Options | None:
        """The options for a file; None if the repository does not format it. Raises ToolError for a bad one."""
        hook = next((hook for hook in self._hooks if hook.covers(path)), None)
        folder = next((folder for folder in parents(path) if self._config_in(folder) is not None), None)
        if hook is None and (self._hooks or folder is None):
            return None
        patterns = words((self._config_in(folder or "") or {}).get("exclude"))
        patterns += [value for _, value in flags_in(hook.arguments if hook else (), ["exclude"])]
        excluded = matches(tuple(f"/{pattern}" for pattern in patterns), relative_to(folder or "", path))
        return None if excluded else self._options(folder or "", hook)

    def _config_in(self, folder: str) -> dict[str, Any] | None:
        own = self._policy.toml(posixpath.join(folder, ".mdformat.toml"))
        return self._policy.toml(posixpath.join(folder, PYPROJECT), "tool", "mdformat") if own is None else own

    def _make_options(self, folder: str, hook: Hook | None) -> Options:
        config = self._config_in(folder) or {}
        arguments = hook.arguments if hook else ()
        flags = list(flags_in(arguments, ["wrap", "extensions"], ["number", "compact-tables", "no-extensions"]))
        given = dict(flags)
        own_environment = hook is not None and (hook.version is not None or bool(hook.dependencies))
        installed = " ".join(hook.dependencies) if hook and own_environment else self._policy.requirements
        plugins = {name.replace("_", "-") for name in re.findall(r"mdformat[-_]([\w-]+)", installed.lower())}
        version = hook.version if hook and hook.version is not None else self._policy.pinned("mdformat")
        if "extensions" in given or "no-extensions" in given:
            plugins = {value for name, value in flags if name == "extensions"}
        elif "extensions" in config:
            plugins = set(words(config["extensions"]))
        plugins -= set(_HARMLESS_PLUGINS)
        plugins_are_known = own_environment or "mdformat" in installed or "extensions" in config
        wrap = str(given.get("wrap", config.get("wrap", "keep")))
        if not re.fullmatch(r"keep|no|[2-9]|[1-9]\d+", wrap):
            raise ToolError(f"mdformat's wrap option cannot be {wrap}")
        return Options(
            tuple(sorted({name for plugin in plugins for name in _EXTENSIONS_OF_PLUGIN.get(plugin, ())})),
            wrap,
            "number" in given or config.get("number") is True,
            "compact-tables" in given or subtable(subtable(config, "plugin"), "tables").get("compact_tables") is True,
            same_version=version is None or release(version) == _OUR_RELEASE,
            same_plugins=plugins_are_known and plugins <= set(_EXTENSIONS_OF_PLUGIN),
        )


def formatting(source: Source, options: Options) -> list[Rewrite]:
    """What the repository's mdformat surely changes in a file, less anything that would damage it."""
    from mdformat._util import is_md_equal

    from reviewer.tools.mdformat_rendering import formatted_page

    text = "".join(f"{line}\n" for line in source.lines)
    # Without its plugin, mdformat makes a rule and a heading of front matter.
    header = "" if "frontmatter" in options.extensions else front_matter(text)
    settings = {
        "wrap": int(options.wrap) if options.wrap.isdigit() else options.wrap,
        "number": options.number,
        "plugin": {"tables": {"compact_tables": options.compact_tables}},
    }
    body = text.removeprefix(header)
    formatted = formatted_page(body, settings, options.extensions)
    if formatted == body:
        return []
    if not is_md_equal(body, formatted, options=settings, extensions=options.extensions):
        raise UnreadableError("mdformat would change how it renders")
    found = rewrites(source.lines, (header + formatted).split("\n")[:-1])
    return in_batches([one for one in found if _is_sure(one, options)], source.lines, MARKDOWN)


def _is_sure(rewrite: Rewrite, options: Options) -> bool:
    old, new = "\n".join(rewrite.old), "\n".join(rewrite.new)
    # Escapes differ between versions, and break maths, wiki links and footnotes.
    if old.count("\\") != new.count("\\") or _OTHER_DIALECT.search(old):
        return False
    if not options.same_plugins:
        return [line.rstrip() for line in rewrite.old if line.strip()] == [
            line for line in rewrite.new if line
        ] and len(rewrite.new) <= len(rewrite.old)
    # Versions measure wide characters differently when they pad a table or wrap a line.
    return options.same_version or old.isascii() or ("|" not in old and options.wrap == "keep")
