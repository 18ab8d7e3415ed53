"""What only the person or workflow that starts a run may choose. No repository's settings reach these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ModelOptions:
    """A key alone switches nothing on. An empty `endpoint` is the provider's own, and `cloud` has its settings."""

    ai: bool = False
    key: str = field(default="", repr=False)
    endpoint: str = ""
    token_ceiling: int = 2_000_000
    sandbox_python: Path | None = None
    provider: str = "anthropic"
    cloud: Mapping[str, str] = field(default_factory=dict)
