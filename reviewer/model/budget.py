"""What one run may spend, however many conversations share it."""

import threading

from msgspec import Struct

from reviewer.core.findings import Usage
from reviewer.model.errors import ModelError

# A token read from the prompt cache costs about a tenth of a fresh one.
_CACHED_TOKENS_PER_TOKEN = 10


class Tokens(Struct, frozen=True):
    """What one reply cost, under the API's names."""

    input_tokens: int
    output_tokens: int
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class Budget:
    """A call reserves the most that it can cost before it is made, so that concurrent calls cannot overspend."""

    def __init__(self, model: str, tokens: int, calls: int) -> None:
        self.tokens = tokens
        self.usage = Usage(model)
        self._calls = calls
        self._started = 0
        self._spent = 0
        self._reserved = 0
        self._settled = threading.Condition()

    @property
    def left(self) -> int:
        """The tokens that are not yet spent."""
        return self.tokens - self._spent

    def reserve(self, tokens: int) -> None:
        """Make room for one call, waiting for others that may give some back. Raises ModelError."""
        with self._settled:
            self._settled.wait_for(lambda: not self._reserved or self._spent + self._reserved + tokens <= self.tokens)
            if self._started >= self._calls:
                raise ModelError(f"the budget of {self._calls:,} calls is spent; raise `model.call-budget`")
            if self._spent + tokens > self.tokens:
                raise ModelError(
                    f"the budget of {self.tokens:,} tokens is spent; raise `model.token-budget` and the token ceiling"
                )
            self._started += 1
            self._reserved += tokens

    def settle(self, reserved: int, *costs: Tokens) -> None:
        """Replace a reservation with what the call really cost, in all its attempts."""
        fresh, output = sum(cost.input_tokens for cost in costs), sum(cost.output_tokens for cost in costs)
        read = sum(cost.cache_read_input_tokens or 0 for cost in costs)
        written = sum(cost.cache_creation_input_tokens or 0 for cost in costs)
        with self._settled:
            self._reserved -= reserved
            self._spent += fresh + output + written + read // _CACHED_TOKENS_PER_TOKEN
            self.usage = Usage(
                self.usage.model,
                self.usage.calls + 1,
                self.usage.input_tokens + fresh,
                self.usage.output_tokens + output,
                self.usage.cache_read_tokens + read,
                self.usage.cache_write_tokens + written,
            )
            self._settled.notify_all()
