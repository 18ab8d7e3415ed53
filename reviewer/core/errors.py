"""The two failures that users see: one stops the review, the other costs it a file."""


class ReviewerError(Exception):
    """The review cannot run. The message is one line: the cause, then the remedy."""


class UnreadableError(Exception):
    """One file cannot be read or parsed. It is listed as skipped and the review goes on."""

    def __init__(self, reason: str, syntax_line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.syntax_line = syntax_line


class UnavailableError(UnreadableError):
    """Git did not hand over a file's bytes. That says nothing about the file, and another run may get them."""
