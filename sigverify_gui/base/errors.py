"""The errors that users are meant to read."""

import traceback

from sigverify_gui.base.messages import Message


class SigverifyError(Exception):
    """Something cannot be done. The message is one plain sentence that names the cause."""


class NotAssessable(SigverifyError):
    """One item cannot be judged. The others still can."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def explained(error: BaseException) -> str:
    """Return what to tell the user about any error."""
    if isinstance(error, SigverifyError):
        return str(error)
    return f"Something went wrong inside Sigverify ({type(error).__name__}: {error}). Your files are intact."


def where_raised(error: BaseException) -> list[str]:
    """Return the calls that led to an error, outermost first, with no path and no value in them."""
    calls = traceback.walk_tb(error.__traceback__)
    return [f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}" for frame, line in calls]
