"""The signals on which a run cleans up and ends."""

import signal

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Ended(BaseException):
    """Raised on the first such signal. It is no Exception, so nothing that guards against a rule's crash catches it."""
