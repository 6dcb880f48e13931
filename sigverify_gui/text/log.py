"""The entries of the log in words."""

from collections.abc import Container, Iterable

from msgspec.structs import asdict

from sigverify_gui.base.messages import say
from sigverify_gui.case.audit import events
from sigverify_gui.case.audit.log import LogEntry
from sigverify_gui.case.state import ItemName, ItemRole, Notes
from sigverify_gui.imaging.region import Box, as_json, page_name
from sigverify_gui.imaging.straightening.finding import Choice
from sigverify_gui.text import wording

SHORT_HASH = 8


def sentence(entry: LogEntry, listed: Container[str] = ()) -> str:
    """Return an entry's words. Hashes that are `listed` in full elsewhere are shortened."""
    if entry.row.fields is None:
        return entry.row.text
    facts = entry.facts
    words = _of_event(facts.event, listed)
    if facts.step != "done":
        words = say(f"log.{facts.step}", entry=words)
    return f"{words} {lost_work(facts.lost)}" if facts.lost else words


def lost_work(lost: events.LostWork) -> str:
    labels = asdict(lost) | {"overlays": tuple(" with ".join(pair) for pair in lost.overlays)}
    return say("lost.sentence", parts=[say(f"lost.{kind}", labels=named) for kind, named in labels.items() if named])


def result(shown: events.Shown) -> str:
    parts = [say("log.score", score=shown.score, basis=say(f"strength.{shown.evidence}"))]
    if shown.log10_lr is not None:
        parts.append(say("log.ratio", log10_lr=shown.log10_lr))
    parts += [say("log.warning", code=code) for code in shown.warnings]
    if shown.threshold is None:
        return say("log.result-unvalidated", parts=parts)
    return say("log.result", parts=parts, verdict=say(f"changes.{shown.decision}"), threshold=shown.threshold)


def _box(box: Box | None) -> str:
    """Return a box as `--box` takes it."""
    return say("log.box", **sides) if (sides := as_json(box)) else say("log.no-box")


def _straightening(choice: Choice) -> str:
    if isinstance(choice, str):
        return say(f"log.straighten-{choice}")
    return say("log.straighten-corners", corners=[f"({x}, {y})" for x, y in choice])


def _hashed(names: Iterable[ItemName], listed: Container[str]) -> list[str]:
    def digits(sha256: str) -> str:
        return f"{sha256[:SHORT_HASH]}…" if sha256 in listed else sha256

    return [
        say("log.hashed" if name.sha256 else "log.unhashed", title=name.title, sha256=digits(name.sha256))
        for name in names
    ]


def _notes(label: str, notes: Notes) -> str:
    kind = say({True: "log.original", False: "log.copy", None: "log.unstated"}[notes.original])
    kind = say("log.noted-scale", kind=kind, dpi=notes.dpi) if notes.dpi else kind
    words = say("log.noted", label=label, provenance=notes.provenance, date=notes.date_in_words, kind=kind)
    has_continuity = notes.exhibit or notes.received
    return _then(
        words, say("log.noted-exhibit", exhibit=notes.exhibit, received=notes.received) if has_continuity else None
    )


def _then(first: str, second: str | None) -> str:
    return f"{first} {second}" if second else first


def _of_event(event: events.Event, listed: Container[str]) -> str:
    """An event with no case below has one sentence, under its tag, that takes its fields as they are."""
    code = f"log.{event.__struct_config__.tag}"
    match event:
        case events.ReferencesAdded(items, replaced) | events.QuestionedAdded(items, replaced):
            person = event.person if isinstance(event, events.ReferencesAdded) else ""
            replacing = say("log.replaced", items=_hashed(replaced, listed)) if replaced else None
            return _then(say(f"{code}-of" if person else code, items=_hashed(items, listed), person=person), replacing)
        case events.DetailsEdited(renamed):
            return " ".join([say(code), *(say("log.details-renamed", before=old, after=new) for old, new in renamed)])
        case events.ItemsRemoved(items):
            return say(code, items=_hashed(items, listed))
        case events.PersonRemoved(_, name, items):
            return _then(say(code, name=name), _of_event(events.ItemsRemoved(items), listed) if items else None)
        case events.PersonAssigned(labels, None):
            return say("log.person-left-open", labels=labels)
        case events.PersonAssigned(labels, 0):
            return say("log.nobody-assigned", labels=labels)
        case events.ReferencesSetAside(aside, back, within):
            parts = [say("log.only-within", years=within[0], label=within[1])] if within else []
            parts += [say(f"log.{key}", labels=named) for key, named in (("aside", aside), ("back", back)) if named]
            return " ".join(parts)
        case events.BoxSet(item, box, choice):
            straightened = say("log.box-straightened", choice=_straightening(choice)) if choice else None
            return _then(say(code, label=item.label, box=_box(box), name=page_name(item.file, item.page)), straightened)
        case events.BoxPutOnPages(count, box, drawn_on):
            return say(code, count=count, box=_box(box), drawn_on=drawn_on)
        case events.CleaningCorrected(item, None):
            return say("log.cleaning-reset", title=item.title)
        case events.CleaningCorrected(item, tool):
            return say(code, title=item.title, tool=say(f"log.tool-{tool}"))
        case events.StraighteningChosen(item, chosen, scale_cleared):
            cleared = say("log.scale-cleared") if scale_cleared else None
            return _then(say(code, title=item.title, choice=_straightening(chosen)), cleared)
        case events.NotesSet(notes):
            return " ".join(_notes(*pair) for pair in notes)
        case events.AlarmAnswered(item, other, True):
            return say("log.lost-alarm-answered", item=item.title, other=other.title)
        case events.AlarmAnswered(item, other):
            removed = _of_event(events.ItemsRemoved((other,)), listed) if other.role == ItemRole.REFERENCE else None
            return _then(say(code, item=item.title, other=other.title), removed)
        case events.ThresholdSet(point):
            return say(code, point=wording.operating_point(point))
        case events.OptionsSet(method, originals, script):
            declared = say("log.declared" if originals else "log.undeclared")
            return say(code, method=method, originals=declared, script=script or say("log.no-script"))
        case events.OddReferencesKept(items):
            return say(code, titles=[item.title for item in items])
        case events.ConclusionSet(label, ""):
            return say("log.conclusion-withdrawn", label=label)
        case events.ReportOptionsSet(annex, page_pictures):
            annexed = say("log.annex-on" if annex else "log.annex-off")
            return _then(annexed, say("log.page-pictures-on" if page_pictures else "log.page-pictures-off"))
        case events.BlindModeSet(blind):
            return say("log.blind-on" if blind else "log.blind-off")
        case events.ViewRecorded(label, text, blind):
            return say("log.view-blind" if blind else "log.view-informed", label=label, text=text)
        case events.ObservationSet(number, None):
            return say("log.observation-removed", number=number)
        case events.ObservationSet(number, ()):
            return say("log.observation-unmarked", number=number)
        case events.OverlaySet(reported=reported, by_hand=by_hand):
            aligned = "log.overlay-by-hand" if by_hand else "log.overlay-automatic"
            return say(aligned if reported else "log.overlay-removed", **asdict(event))
        case events.RowsPicked(()):
            return say("log.rows-unpicked")
        case events.Exported(what):
            return say(f"log.exported-{what}", **asdict(event))
        case events.ResultShown(label, shown, signature, name=name):
            label = say("log.against", label=label, name=name) if name else label
            found = "log.found" if signature == 1 else "log.found-elsewhere"
            return say(found, label=label, signature=signature, result=result(shown))
    return say(code, **asdict(event))
