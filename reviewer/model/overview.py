"""The whole change in one prompt, for tasks that cannot be split."""

from typing import NamedTuple

from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError
from reviewer.model.excerpts import Excerpt, parts_of, paths_in
from reviewer.model.prompts import description_of, guidance_for
from reviewer.tree import Change


class Overview(NamedTuple):
    """What `prompts/change.md.j2` shows. `part` is the riskiest; the model can ask for the rest."""

    description: str
    change: Change
    part: list[Excerpt]
    guidance: dict[str, str]


def overview(assistant: Assistant, review: Review) -> Overview:
    """Raises ModelError in an audit."""
    if review.change is None:
        raise ModelError("there is no change to look at")
    parts, _ = parts_of(review.change, (), 1)
    part = parts[0] if parts else []
    return Overview(description_of(assistant, review), review.change, part, guidance_for(paths_in(part), review))
