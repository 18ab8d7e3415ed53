"""The configs that pages show, where they set a field that a change took away."""

import re
from collections.abc import Iterator

from reviewer.configs.linked.renames import Rename, all_renames
from reviewer.core.findings import Location
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.syntax.markdown import parse_markdown
from reviewer.syntax.source import MARKDOWN_SUFFIXES
from reviewer.tree import Tree

_LANGUAGES = ("yaml", "yml", "toml", "json")


def shown_with_lost_fields(lost: set[Rename], tree: Tree) -> Iterator[tuple[Location, Rename]]:
    """The lines of fenced blocks that set one of some options, if no code still declares such a name."""
    for name, renames in tree.shared(all_renames).items() if lost else ():
        rename = next((one for one in renames if one in lost), None)
        if rename is None or tree.shared(CodeNames).has(name, "declared"):
            continue
        setting = re.compile(rf"""[\s"-]*{re.escape(name)}"?\s*[:=]""")
        for source in filter(None, map(tree.source, tree.mentioning([name], tree.paths(*MARKDOWN_SUFFIXES, ".qmd")))):
            for block in (one for one in parse_markdown(source).blocks if one.language in _LANGUAGES):
                lines = (line for line, text in enumerate(block.text.split("\n"), block.line) if setting.match(text))
                yield from ((Location(source.path, line, line, "", name), rename) for line in lines)
