"""The actions that change how every item is judged."""

from dataclasses import dataclass, replace

from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.audit import events
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.engine.profile.model import Profile
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.version import ENGINE_VERSION


@dataclass(frozen=True)
class SetOperatingPoint(Action):
    point: OperatingPoint
    name = "move the threshold"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, operating_point=self.point)

    def event(self) -> events.Event:
        return events.ThresholdSet(self.point)


@dataclass(frozen=True)
class SetOptions(Action):
    options: ComparisonOptions
    name = "change the method or the declarations"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, options=self.options)

    def event(self) -> events.Event:
        return events.OptionsSet(self.options.method, self.options.originals, self.options.script)


@dataclass(frozen=True)
class KeepOddReferences(Action):
    """Confirm references that do not look like the others."""

    items: tuple[Item, ...]
    digests: frozenset[str]
    name = "keep references that do not fit"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, options=replace(state.options, kept=state.options.kept | self.digests))

    def event(self) -> events.Event:
        return events.OddReferencesKept(tuple(item.name for item in self.items))


@dataclass(frozen=True)
class SetProfile(Action):
    profile: Profile
    name = "choose a profile"

    def apply(self, state: CaseState) -> CaseState:
        """A threshold that was set by hand belongs to the old profile's curve, so it goes back to equal errors."""
        by_hand = state.operating_point.criterion == "balance" and self.profile is not state.profile
        point = OperatingPoint() if by_hand else state.operating_point
        return replace(state, profile=self.profile, settings=self.profile.settings, operating_point=point)

    def event(self) -> events.Event:
        return events.ProfileChosen(self.profile.name)


@dataclass(frozen=True)
class Recompute(SetProfile):
    """Give up the findings that another engine version recorded. Its profile cannot serve this one."""

    name = "work the findings out again"

    def apply(self, state: CaseState) -> CaseState:
        return replace(super().apply(state), engine_version=ENGINE_VERSION)

    def event(self) -> events.Event:
        return events.RecomputeAsked(ENGINE_VERSION, self.profile.name)
