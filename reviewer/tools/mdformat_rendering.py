"""mdformat's own output, in time that grows with a page's length and no faster.

Its renderers search a node's siblings for the one before it, and look through a whole list for each of its items.
"""

import copy
import re
from collections.abc import Mapping, MutableMapping, Sequence
from itertools import pairwise
from typing import Any, Self

from markdown_it.token import Token
from mdformat._util import build_mdit
from mdformat.renderer import MDRenderer, RenderContext, RenderTreeNode
from mdformat.renderer._util import is_tight_list

_PLAIN = re.compile(r"""(?:[A-Za-z0-9]++(?:_[A-Za-z0-9]++)*+|[-.,:;()/'"=+?%]| (?! ))*+""")


def formatted_page(text: str, options: Mapping[str, Any], extensions: Sequence[str]) -> str:
    """What `mdformat.text` gives."""
    parser = build_mdit(_Renderer, mdformat_opts={**options, "filename": ""}, extensions=extensions)
    # Escapes depend on where lines end, so mdformat renders wrapped text a second time.
    for _ in range(1 if options["wrap"] == "keep" else 2):
        text = parser.render(text)
    return text


class _Node(RenderTreeNode):
    before: Self | None = None
    after: Self | None = None

    @property
    def previous_sibling(self) -> Self | None:
        return self.before

    @property
    def next_sibling(self) -> Self | None:
        return self.after

    def render(self, context: RenderContext) -> str:
        # Looking for what to escape takes most of the time, and most text has nothing.
        if self.token and self.token.type == "text" and _PLAIN.fullmatch(self.token.content) and not context.do_wrap:
            return self.token.content
        return super().render(context)


class _Renderer(MDRenderer):
    def render(
        self,
        tokens: Sequence[Token],
        options: Mapping[str, Any],
        env: MutableMapping[str, Any],
        *,
        finalize: bool = True,
    ) -> str:
        tree = _Node(tokens)
        for node in tree.walk():
            for one, following in pairwise(node.children):
                one.after, following.before = following, one
            if node.type in ("bullet_list", "ordered_list") and is_tight_list(node):
                # An item asks its list only whether it is tight, which an empty list is too.
                emptied = copy.copy(node)
                emptied.children = []
                for item in node.children:
                    item.parent = emptied
        return self.render_tree(tree, options, env, finalize=finalize)
