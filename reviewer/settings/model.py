"""The model and the commands that it may run."""

from typing import Annotated

from msgspec import Meta

from reviewer.settings.table import Table


class Model(Table, frozen=True):
    """`[model]`: how the model works once `--ai` or the Action's key input has switched it on."""

    id: Annotated[str, Meta(description="The Claude model. No other is tried if it fails.", min_length=1)] = (
        "claude-sonnet-5-6"
    )
    token_budget: Annotated[int, Meta(description="Tokens for one review, up to the operator's ceiling.", ge=1)] = (
        1_000_000
    )
    call_budget: Annotated[int, Meta(description="Requests for one review.", ge=1)] = 200
    time_budget: Annotated[
        int, Meta(description="Seconds for all that the model does in one run.", ge=1, le=86_400)
    ] = 600
    can_block: Annotated[bool, Meta(description="Let the model's own confirmed findings fail the gate.")] = False


class Hook(Table, frozen=True):
    """`[hooks.NAME]`: a command that runs in the sandbox."""

    run: Annotated[str, Meta(description="A shell command, run at the root of a throwaway copy.", min_length=1)]
    description: Annotated[str, Meta(description="What the command checks, for the model and for readers.")] = ""
    paths: Annotated[
        tuple[str, ...], Meta(description="The files that it checks, as .gitignore patterns. By default, all.")
    ] = ()
    timeout: Annotated[int, Meta(description="Seconds until it is stopped.", ge=1, le=3600)] = 120
    required: Annotated[
        bool, Meta(description="Run it whenever its files change, model or no model, and fail the gate if it fails.")
    ] = False
