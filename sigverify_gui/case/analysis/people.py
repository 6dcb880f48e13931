"""Proposing whose name a questioned signature bears, in a case of several people."""

from collections.abc import Iterator

from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.case.analysis.results import TemplateMade
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import NOBODY
from sigverify_gui.engine.global_descriptor import index_sketches
from sigverify_gui.engine.identification.identifier import bearer, default_identifier
from sigverify_gui.engine.identification.template import MOST_COMPARED, Probe, make_template, template_of
from sigverify_gui.imaging.ink import Ink


def make_templates(now: Snapshot, progress: Progress) -> Iterator[TemplateMade]:
    """Yield a template for each enrolled person who lacks one."""
    settings = default_identifier().settings

    def make(known: ReferenceSet) -> TemplateMade:
        assert known.model and known.results.enrolled
        if known.distinct <= MOST_COMPARED and known.model.settings == settings:
            return TemplateMade(known.key, template_of(known.model))
        return TemplateMade(known.key, make_template(list(known.results.enrolled.inks.values()), settings)[0])

    lacking = [known for known in now.reference_sets.values() if known.model and not known.results.template]
    return in_parallel(make, lacking, "Learning each person's name", progress)


class Proposer:
    """The case's people as a gallery."""

    def __init__(self, now: Snapshot) -> None:
        sets = now.reference_sets.items()
        self._templates = {number: known.results.template for number, known in sets if known.results.template}
        sketches = [template.sketches for template in self._templates.values()]
        self._index = index_sketches(sketches) if sketches else None

    def person_for(self, ink: Ink) -> int:
        """Return the number of the person whose name a signature bears, well or badly written, or `NOBODY`."""
        if self._index is None:
            return NOBODY
        place = bearer(Probe.of(ink), list(self._templates.values()), self._index, default_identifier())
        return NOBODY if place is None else list(self._templates)[place]
