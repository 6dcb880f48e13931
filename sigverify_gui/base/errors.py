"""The errors that users are meant to read."""


class SigverifyError(Exception):
    """Something cannot be done. The message is one plain sentence that names the cause."""


class NotAssessable(SigverifyError):
    """One item cannot be judged. The others still can."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def explained(error: BaseException) -> str:
    """Return what to tell the user about any error."""
    if isinstance(error, SigverifyError):
        return str(error)
    return f"Something went wrong inside Sigverify ({type(error).__name__}: {error}). Nothing was changed."
