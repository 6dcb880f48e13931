import json
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps

from sigverify_gui.api.identify import Gallery
from sigverify_gui.base.errors import Cancelled, SigverifyError
from sigverify_gui.engine.identification import gallery as enrolling
from sigverify_gui.engine.identification import gallery_file
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer

KEPT = Path(__file__).parent / "engine" / "format-1.siggallery"
ENROLLED = {"Ann": (57, 5), "Bo": (1, 1), "Cé 2": (2, 2), "Cé 10": (3, 12), "Di": (4, 3)}  # seed, references


def signed(path, seed, number):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(png(Writer(seed).genuine(number, scale=0.6)))
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("gallery")
    for name, (seed, count) in ENROLLED.items():
        for number in range(count):
            signed(root / "writers" / name / f"{number}.png", seed, number)
    own = {name: signed(root / f"{seed}.png", seed, 30) for name, (seed, _) in ENROLLED.items()}
    strangers = [signed(root / f"{seed}.png", seed, 30) for seed in range(10, 14)]
    return SimpleNamespace(folder=root / "writers", own=own, strangers=strangers, saved=root / "all.siggallery")


@pytest.fixture(scope="module")
def gallery(files):
    enrolled = Gallery(files.folder)
    enrolled.save(files.saved)
    return enrolled


@pytest.fixture
def small(files, tmp_path):
    """A folder of two writers that a test may change."""
    for name in ("Bo", "Di"):
        shutil.copytree(files.folder / name, tmp_path / "small" / name)
    return tmp_path / "small"


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return target


def with_list(**fields):
    return lambda entries: entries | {"gallery.json": json.dumps(json.loads(entries["gallery.json"]) | fields)}


def test_each_writer_is_named_whatever_their_number_of_references(gallery, files):
    results = gallery.identify(files.own.values())
    assert gallery.writers == {name: count for name, (_, count) in sorted(ENROLLED.items())}
    assert [one.best for one in results] == list(ENROLLED)
    assert [one.candidates[0].references for one in results] == [5, 1, 2, 10, 3]
    assert ["less sure" in " ".join(one.notes) for one in results] == [False, True, True, False, False]
    for result in results:
        scores = [one.score for one in result.candidates]
        assert (len(scores), scores) == (5, sorted(scores, reverse=True))


@pytest.mark.parametrize("names", [["Bo"], ["Cé 10"], ["Ann", "Cé 2"]])
def test_a_stranger_is_none_of_these_even_among_one_or_two(files, names):
    few = Gallery({name: files.folder / name for name in names})
    assert {(one.best, one.outcome) for one in few.identify(files.strangers)} == {(None, "none-of-these")}
    assert few.identify(files.own[names[0]])[0].best == names[0]


def test_a_shortlist_of_two_still_holds_the_writer(gallery, files):
    results = gallery.identify(files.own.values(), shortlist=2)
    assert [(one.best, len(one.candidates)) for one in results] == [(name, 2) for name in ENROLLED]
    with pytest.raises(SigverifyError, match="2 writers or more"):
        gallery.identify(files.strangers, shortlist=0)


def test_a_turned_paler_or_broader_signature_keeps_its_writer(gallery, tmp_path):
    plain = Writer(57).genuine(30)
    changed = [
        plain.rotate(turn, Image.Resampling.BICUBIC, True, fillcolor=plain.getpixel((0, 0))) for turn in (93, 180)
    ]
    changed += [plain.point(lambda level: 110 + level // 2), Writer(57).genuine(30, pen=1.6), plain]
    for number, image in enumerate([*changed, ImageOps.mirror(plain)]):
        image.save(tmp_path / f"{number}.png")
    *results, mirrored = gallery.identify(tmp_path, shortlist=2)
    scores = [one.candidates[0].score for one in results]
    assert ([one.best for one in results], mirrored.best) == (["Ann"] * 5, None)
    assert scores == pytest.approx([scores[-1]] * 5, rel=0.15)


def test_a_writer_filed_twice_is_still_named_and_both_are_mentioned(files):
    twins = Gallery({"Di": files.folder / "Di", "Di again": files.folder / "Di"})
    fresh, known = twins.identify([files.own["Di"], files.folder / "Di" / "0.png"])
    assert (fresh.best, twins.problems) == ("Di", ["The same signature is filed under Di and Di again."])
    assert "also looks like the signature of Di again" in fresh.notes[0]
    assert "the very image" in known.notes[-1]


def test_whatever_cannot_be_judged_gets_a_line_with_the_reason(gallery, unusable, documents):
    *bad, unsigned, will = gallery.identify([*unusable, documents.two_pages])
    assert all(cause in one.reason for one, cause in zip(bad, unusable.values(), strict=True))
    assert {(one.outcome, one.best, one.candidates) for one in [*bad, unsigned]} == {("not-assessable", None, ())}
    assert (unsigned.page, will.page, will.best, will.warnings[0].code) == (1, 2, "Ann", "found-on-page")
    assert "no signature" in unsigned.reason


def test_a_signature_placed_into_a_pdf_is_ranked_but_not_named(gallery, documents, tmp_path):
    with pypdfium2.PdfDocument.new() as document:
        page = document.new_page(595, 842)
        for image, place in (
            (documents.unsigned.image, (595, 842, 0, 0)),
            (Writer(57).genuine(30), (190, 70, 300, 60)),
        ):
            placed = pypdfium2.PdfImage.new(document)
            placed.set_bitmap(pypdfium2.PdfBitmap.from_pil(image))
            placed.set_matrix(pypdfium2.PdfMatrix().scale(*place[:2]).translate(*place[2:]))
            page.insert_obj(placed)
        page.gen_content()
        document.save(tmp_path / "placed.pdf")
    (result,) = gallery.identify(tmp_path / "placed.pdf")
    assert (result.outcome, result.best, result.candidates[0].writer) == ("withheld", None, "Ann")
    assert "comes from a separate image in the PDF" in result.reason


def test_nothing_in_a_gallery_is_dropped_silently(small, files, tmp_path):
    (small / "Empty").mkdir()
    (small / "Bad" / "inner").mkdir(parents=True)
    (small / "Bad" / "letter.png").write_text("Dear Sir")
    for number in range(3, 6):
        signed(small / "Di" / f"{number}.png", 4, number)
    (small / "Di" / "torn.png").write_bytes(b"")
    for name, stray in (("stray.png", files.strangers[0]), ("Di/misfiled.png", files.strangers[1])):
        shutil.copy(stray, small / name)
    enrolled = Gallery(small)
    enrolled.save(tmp_path / "saved")
    assert (enrolled.left_out, list(enrolled.writers)) == (["Bad", "Empty"], ["Bo", "Di"])
    said = " ".join(enrolled.problems)
    assert [
        one for one in ("letter.png", "inner", "no files", "torn", "stray", "misfiled.png") if one not in said
    ] == []
    assert Gallery(tmp_path / "saved").problems == enrolled.problems
    assert "not compared with Bad and Empty" in enrolled.identify(files.strangers[2])[0].notes[-1]


def test_a_folder_that_is_no_gallery_or_too_large_is_refused(files, lab, monkeypatch):
    with pytest.raises(SigverifyError, match="needs a folder of references for each writer"):
        Gallery(files.folder / "Ann")
    with pytest.raises(SigverifyError, match=r"No writer .* usable reference.* inside it was not read"):
        Gallery(lab.clean)
    monkeypatch.setattr(enrolling, "MOST_WRITERS", 4)
    with pytest.raises(SigverifyError, match="limit of 4"):
        Gallery(files.folder)


def test_a_saved_gallery_needs_nothing_outside_itself(small, files, documents, tmp_path, monkeypatch):
    (small / "Ann").mkdir()
    shutil.copy(documents.sheet.path, small / "Ann")
    enrolled, originals = Gallery(small), [path.read_bytes() for path in sorted((small / "Di").iterdir())]
    before, specimens = enrolled.identify(files.own["Ann"]), enrolled.references("Ann")
    enrolled.save(saved := tmp_path / "saved.siggallery")
    shutil.rmtree(small)
    monkeypatch.setattr(enrolling, "make_template", None)
    opened, content = Gallery(saved), saved.read_bytes()
    assert (opened.identify(files.own["Ann"]), before[0].best) == (before, "Ann")
    assert [one.source.content for one in opened.references("Di")] == originals
    assert opened.references("Ann") == specimens == enrolled.references("Ann")
    assert [bool(one.box) for one in specimens] == [True] * len(documents.sheet.boxes)
    opened.save(saved)
    assert saved.read_bytes() == content


def test_saving_is_whole_and_never_touches_an_original(small, tmp_path):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    enrolled, target = Gallery(small), tmp_path / "out" / "kept"
    with pytest.raises(SigverifyError, match="could not be written"):
        enrolled.save(target)
    with pytest.raises(SigverifyError, match="one of the originals"):
        enrolled.save(small / "Bo" / "0.png")
    target.parent.mkdir()
    target.write_text("before")
    with pytest.raises(Cancelled):
        enrolled.save(target, cancel)
    signed(small / "Di" / "1.png", 9, 0)
    for work in (lambda: enrolled.save(target), lambda: enrolled.references("Di")):
        with pytest.raises(SigverifyError, match=r"1\.png was changed"):
            work()
    assert (list(target.parent.iterdir()), target.read_text()) == ([target], "before")


def test_another_engines_gallery_is_enrolled_again(gallery, files, tmp_path, monkeypatch):
    def other_records(entries):
        return entries | {"templates/1": b"\x80"}

    expected = gallery.identify(files.own["Bo"])
    assert Gallery(rewritten(files.saved, tmp_path / "records", other_records)).identify(files.own["Bo"]) == expected
    monkeypatch.setattr(gallery_file, "ENGINE_VERSION", 99)
    opened = Gallery(files.saved)
    assert ("another engine version" in opened.problems[-1], opened.identify(files.own["Bo"])) == (True, expected)
    opened.save(tmp_path / "new")
    assert opened.problems == Gallery(tmp_path / "new").problems == []


def test_a_gallery_of_the_first_format_still_opens(files):
    """It was saved under small settings, which keeps it small. Never write it again."""
    kept = Gallery(KEPT)
    assert (kept.writers, kept.left_out) == ({"Ann": 3, "Di": 3}, ["Nobody"])
    assert [one.best for one in kept.identify([files.own["Di"], files.own["Ann"], files.own["Bo"]])] == [
        "Di",
        "Ann",
        None,
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (with_list(version=2, writers="anything"), "newer Sigverify"),
        (with_list(format="other"), "not a Sigverify gallery"),
        (with_list(writers=[]), "No writer"),
        (lambda entries: {name: content for name, content in entries.items() if "templates" not in name}, "damaged"),
        (lambda entries: entries | {max(name for name in entries if "originals" in name): b"swapped"}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(gallery, files, tmp_path, change, cause):
    with pytest.raises(SigverifyError, match=cause):
        Gallery(rewritten(files.saved, tmp_path / "changed", change))


def test_damage_anywhere_is_refused_or_harmless(small, tmp_path):
    shutil.rmtree(small / "Di")
    Gallery(small).save(tmp_path / "whole")
    whole, random, refused = (tmp_path / "whole").read_bytes(), np.random.default_rng(0), 0
    for place in [*range(0, 60, 3), *random.integers(len(whole), size=20), *range(len(whole) - 270, len(whole), 2)]:
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x5D]) + whole[place + 1 :]):
            (tmp_path / "damaged").write_bytes(content)
            try:
                Gallery(tmp_path / "damaged").save(tmp_path / "again")
            except SigverifyError:
                refused += 1
            else:
                assert (tmp_path / "again").read_bytes() == whole
    assert refused > 250


def test_enrolling_can_be_cancelled(files):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        Gallery(files.folder, progress=cancel)


@pytest.mark.parametrize("ruled", [False, True])
def test_each_signer_of_a_petition_gets_an_answer_in_reading_order(gallery, tmp_path, overlap, ruled):
    sheet = pages.tiled([Writer(seed).genuine(31, scale=0.6) for seed in (4, 11, 57, 3, 57)], columns=2, ruled=ruled)
    (path := tmp_path / "petition.png").write_bytes(png(sheet.image))
    results = gallery.identify(path)
    assert [(one.signature, one.best) for one in results] == [*enumerate(["Di", None, "Ann", "Cé 10", "Ann"], 1)]
    assert all(overlap(one.box, box) > 0.5 for one, box in zip(results, sheet.boxes, strict=True))
    assert all(one.warnings[0].code == "found-on-page" for one in results)
    assert "cut into 5 signatures" in results[0].notes[0]


def test_witnesses_are_identified_too_and_an_unsigned_page_says_so(gallery, documents):
    *signed, unsigned = gallery.identify([documents.witnessed.path, documents.unsigned.path])
    assert sorted((one.outcome, one.best) for one in signed) == [("named", "Ann"), *[("none-of-these", None)] * 2]
    assert (unsigned.outcome, unsigned.signature) == ("not-assessable", None)
