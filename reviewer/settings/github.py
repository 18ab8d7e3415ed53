"""How the bot behaves on a pull request."""

from typing import Annotated, Literal

from msgspec import Meta

from reviewer.settings.table import Table

MOST_COMMENTS = 50


class GitHub(Table, frozen=True):
    """`[github]`."""

    mode: Annotated[
        Literal["automatic", "on-request"],
        Meta(description="on-request comments only after `/reviewer review`. The gate runs either way."),
    ] = "automatic"
    drafts: Annotated[bool, Meta(description="Comment on draft pull requests too.")] = False
    max_comments: Annotated[
        int,
        Meta(description="The most inline threads open at once. The rest go to the summary.", ge=0, le=MOST_COMMENTS),
    ] = 10
    diagram: Annotated[bool, Meta(description="Ask the model for a Mermaid diagram in the walkthrough.")] = False
