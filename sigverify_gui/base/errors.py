"""The errors that users are meant to read."""


class SigverifyError(Exception):
    """Something cannot be done. The message is one plain sentence that names the cause."""


class NotAssessable(SigverifyError):
    """One item cannot be judged. The others still can."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
