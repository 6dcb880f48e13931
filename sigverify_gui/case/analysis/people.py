"""Proposing whose name a questioned signature bears, in a case of several people."""

from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import NOBODY
from sigverify_gui.engine.global_descriptor import index_sketches
from sigverify_gui.engine.identification.identifier import default_identifier, rank
from sigverify_gui.engine.identification.template import Probe, Template, make_template
from sigverify_gui.imaging.ink import Ink


class Proposer:
    """The case's people as a gallery."""

    def __init__(self, now: Snapshot, progress: Progress) -> None:
        self._identifier = default_identifier()
        enrolled = [known for known in now.reference_sets.values() if known.model]
        self._numbers = [known.person.number for known in enrolled]
        self._templates = list(in_parallel(self._template, enrolled, "Learning each person's name", progress))
        self._index = index_sketches([template.sketches for template in self._templates]) if enrolled else None

    def _template(self, known: ReferenceSet) -> Template:
        assert known.results.enrolled is not None
        return make_template(list(known.results.enrolled.inks.values()), self._identifier.settings)[0]

    def person_for(self, ink: Ink) -> int:
        """Return the number of the person whose signature it looks like, or `NOBODY`."""
        if self._index is None:
            return NOBODY
        place, score = rank(Probe.of(ink), self._templates, self._index, self._identifier)[0]
        return self._numbers[place] if score >= 0 else NOBODY
