"""What every action has."""

from collections.abc import Iterable
from typing import ClassVar

from sigverify_gui.case.audit.events import Event
from sigverify_gui.case.state import CaseState
from sigverify_gui.imaging.region import SignatureRegion


class Action:
    name: ClassVar[str]  # a few words, to follow "Undo"

    def apply(self, state: CaseState) -> CaseState:
        raise NotImplementedError

    def event(self) -> Event:
        """Return what the log records of it."""
        raise NotImplementedError

    def bears_on_findings(self, before: CaseState) -> bool:
        return True

    @property
    def new_regions(self) -> Iterable[tuple[str, SignatureRegion]]:
        """The labels that it gives other regions, with those."""
        return ()

    @property
    def about(self) -> str:
        """The labels of the only items that it concerns, between spaces; empty if it can concern any."""
        return ""
