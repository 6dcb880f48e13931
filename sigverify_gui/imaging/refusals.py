"""Why a picture cannot be judged, and the kinds of refusal that other code tells apart."""

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.messages import Argument, Message

_NO_SIGNATURE = {"refusal.no-signature", "refusal.recorded-no-signature"}
_NO_WRITING = {f"refusal.{key}" for key in ("blank", "specks", "only-print", "only-a-line", "recorded-no-writing")}
_CHOICE = {"refusal.doubtful", "refusal.several-signatures", "refusal.recorded-choice"}


def refused(key: str, subject: str = "", /, **arguments: Argument) -> NotAssessable:
    """Return the error for a key of the catalogue's refusals. `subject` names the file or the page."""
    return NotAssessable(Message(f"refusal.{key}", arguments, subject))


def needs_choice(reason: Message | None) -> bool:
    """Say whether a page was refused only because the examiner must choose a box."""
    return reason is not None and reason.code in _CHOICE


def has_no_signature(reason: Message | None) -> bool:
    """Say whether a page was searched, and no signature was found on it."""
    return reason is not None and reason.code in _NO_SIGNATURE


def is_unsigned(reason: Message | None) -> bool:
    """Say whether a picture was read, and refused because it holds no signature or no writing at all."""
    return reason is not None and (reason.code in _NO_SIGNATURE or reason.code in _NO_WRITING)
