"""When the model's work must end: at its time budget, or at once if the run is cancelled."""

import math
from time import monotonic

from reviewer.model.errors import ModelError


class Deadline:
    """One for a whole run. Threads may share it. Until it is started there is no limit."""

    def __init__(self) -> None:
        self.cancelled = False
        self._seconds = 0
        self._end = math.inf

    def start(self, seconds: int) -> None:
        """Start the clock, unless it runs already."""
        if not self._seconds:
            self._seconds, self._end = seconds, monotonic() + seconds

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return 0 if self.cancelled else max(self._end - monotonic(), 0)

    @property
    def error(self) -> ModelError:
        """Why there is no time left."""
        spent = f"the budget of {self._seconds:,} s is spent; raise `model.time-budget`"
        return ModelError("the run was cancelled" if self.cancelled else spent)

    def is_within(self, share: float) -> bool:
        """Whether only this share of the budget remains."""
        return self.left <= share * self._seconds

    def check(self) -> None:
        """Raises ModelError if there is no time left."""
        if not self.left:
            raise self.error
