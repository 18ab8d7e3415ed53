"""What the stages and the commands of one run share: a client with its budget, a deadline, and the sandbox."""

from functools import cached_property

from reviewer.core.findings import Usage
from reviewer.model.budget import Budget
from reviewer.model.client import Client
from reviewer.model.deadline import Deadline
from reviewer.model.errors import ModelError
from reviewer.model.options import ModelOptions
from reviewer.model.providers import has_credentials
from reviewer.model.sandbox import Sandbox
from reviewer.settings.model import Model


class Assistant:
    """`description` is the pull request's title and body. Nothing is started until it is needed."""

    def __init__(self, options: ModelOptions, description: str = "") -> None:
        self.options = options
        self.description = description
        self.deadline = Deadline()
        self._client: Client | None = None

    @property
    def available(self) -> bool:
        """Whether the model was asked for and there is a key."""
        return self.options.ai and has_credentials(self.options)

    @property
    def usage(self) -> Usage | None:
        """What has been spent so far, or None if the model was never needed."""
        return self._client.budget.usage if self._client else None

    @cached_property
    def sandbox(self) -> Sandbox:
        """Where hooks and scripts run."""
        return Sandbox(self.options.sandbox_python, self.deadline)

    def client(self, settings: Model) -> Client:
        """The one client of this run. Raises ModelError."""
        if not self.options.ai:
            raise ModelError("the model is off; pass --ai, or give the Action a key")
        self.deadline.start(settings.time_budget)
        if self._client is None:
            tokens = min(settings.token_budget, self.options.token_ceiling)
            self._client = Client(self.options, Budget(settings.id, tokens, settings.call_budget), self.deadline)
        return self._client
