"""A finding as text, for a laboratory that writes its reports elsewhere."""

from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import standing
from sigverify_gui.case.state import NOBODY, Item
from sigverify_gui.text import disclosures, strength, wording


def compared_with(now: Snapshot, item: Item) -> str | None:
    """Return whose references an item was compared with and, among several people, who chose; None if with none."""
    known, finding = now.known(item), now.finding(item)
    chooser = "proposed" if item.person is None else "chosen"
    if now.person_of(item) == NOBODY and finding and finding.is_nobodys:
        return say(f"compared.nobody-{chooser}")
    if finding is None or finding.rotation_deg is None:
        return None
    if len(now.state.people) == 1:
        chooser = "named" if known.person.name else "unnamed"
    return say(f"compared.{chooser}", count=known.distinct, name=known.person.title)


def finding_as_text(now: Snapshot, item: Item) -> str:
    """Return a questioned item's finding with all that qualifies it, a paragraph to a line, and without advice."""
    finding, verdict, state = now.finding(item), now.verdict(item), now.state
    title = say("finding.exhibit", title=item.title, exhibit=item.notes.exhibit) if item.notes.exhibit else item.title
    if finding is None:
        return f"{title}\n{wording.standing_name(standing(now, item))}"
    lines = [title, compared_with(now, item)]
    if conclusion := now.conclusion(item):
        lines.append(say("conclusion.stated", words=conclusion))
    if finding.log10_lr is not None:
        lines.append(
            say("finding.strength", headline=strength.headline(finding.log10_lr), sentence=strength.sentence(finding))
        )
    if not finding.is_nobodys:
        explanation = wording.explanation(finding, verdict, advice=False)
        lines.append(say("finding.verdict", headline=wording.headline(finding, verdict), explanation=explanation))
    fitted_on = disclosures.fitted_on(state.profile, (item, *now.known(item).items))
    notes: list[str | None] = [caveat.observed for caveat in wording.other_caveats(finding, verdict)]
    if verdict.decision != "none" and verdict.threshold:
        lines.append(say("finding.errors", consequences=wording.consequences(verdict.threshold)))
        lines += wording.upper_ends([verdict.threshold])
        notes.append(None if verdict.threshold.met else wording.unmet(verdict.threshold))
    notes += [disclosures.lost_references(now, [item]), disclosures.search(state), fitted_on]
    lines += [say("finding.note", words=note) for note in notes if note]
    return "\n".join(filter(None, lines))
