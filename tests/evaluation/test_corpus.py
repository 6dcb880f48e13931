import shutil

import numpy as np
import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.corpus import open_corpus

LAYOUTS = {
    "folders": ("{0}/genuine/{1}.png", "{0}/forged/{1}.png"),
    "cedar": ("signatures/full_org/original_{0}_{1}.png", "signatures/full_forg/forgeries_{0}_{1}.png"),
    "sigcomp": ("{0}/{0}_{1}.PNG", "{0}_forg/0119{0}_{1}.png"),
    "list": ("scans/g{0}-{1}.png", "scans/f{0}-{1}.png"),
}


def touched(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def contents(corpus):
    return [(one.name, [f.name for f in one.genuine], [f.name for f in one.forged]) for one in corpus.writers]


@pytest.mark.slow
def test_the_four_layouts_give_the_same_result(lab, make_study, tmp_path):
    studies = []
    for layout, patterns in LAYOUTS.items():
        root, rows = tmp_path / layout, ["file,writer,label"]
        for number, writer in enumerate(open_corpus(lab.clean).writers[:3], 9):
            sides = {"genuine": writer.genuine[:5], "forged": writer.forged[:2]}
            for pattern, (label, files) in zip(patterns, sides.items(), strict=True):
                for sample, file in enumerate(files, 8):
                    name = pattern.format(number, sample)
                    shutil.copy(file, touched(root, name) / name)
                    rows.append(f"{name},{number},{label}")
        (root / "list.csv").write_text("\n".join(rows))
        studies.append(make_study(root / "list.csv" if layout == "list" else root))
    for study in studies:
        assert [writer.name for writer in study.corpus.writers] == ["9", "10", "11"]
        np.testing.assert_array_equal(study.scores, studies[0].scores)
        assert study.eer == studies[0].eer


def test_clutter_is_passed_over_and_an_empty_writer_is_kept(tmp_path):
    names = "A/Genuine/10.png", "A/Genuine/2.png", "A/Genuine/Thumbs.db", "A/FORGED/1.png", "A/FORGED/.DS_Store"
    touched(tmp_path, *names, "__MACOSX/A/x.png", "README.txt", "B/loose.png")
    assert contents(open_corpus(tmp_path)) == [("A", ["2.png", "10.png"], ["1.png"]), ("B", [], [])]


@pytest.mark.parametrize(("genuine", "forged"), [("genuine", "forgeries"), ("Originals", "forgery")])
def test_folders_may_have_any_name_that_a_label_may(tmp_path, genuine, forged):
    touched(tmp_path, f"A/{genuine}/1.png", f"A/{forged}/2.png")
    assert contents(open_corpus(tmp_path)) == [("A", ["1.png"], ["2.png"])]


@pytest.mark.parametrize(
    "names",
    [
        ("007", "7"),
        ("12", "12.0"),
        ("12", "\uff11\uff12"),
        ("1200", "1\xa0200"),
        ("Ann Lee", "ann  lee"),
        ("é", "e\u0301"),
    ],
)
def test_one_writer_under_two_spellings_is_refused(tmp_path, names):
    (tmp_path / "list.csv").write_text("file,writer,label\n1.png,{},genuine\n2.png,{},forged".format(*names), "utf-8")
    with pytest.raises(SigverifyError, match="“{}” and “{}”".format(*names)):
        open_corpus(tmp_path / "list.csv")


@pytest.mark.parametrize("files", [("001/a.png", "1_forg/b.png"), ("original_01_1.png", "forgeries_1_1.png")])
def test_forgeries_are_not_silently_parted_from_their_writer(tmp_path, files):
    with pytest.raises(SigverifyError, match="spell them alike"):
        open_corpus(touched(tmp_path, *files))


def test_writers_whose_names_merely_look_alike_stay_apart(tmp_path):
    names = ["0", "1", "1.1", "1.10", "10", "11", "100"]
    touched(tmp_path, *(f"{name}/genuine/1.png" for name in names))
    assert [writer.name for writer in open_corpus(tmp_path).writers] == names


@pytest.mark.parametrize("files", [(), ("1.png",), ("train/A/genuine/1.png", "test/B/genuine/1.png")])
def test_a_folder_that_is_no_corpus_is_refused(tmp_path, files):
    with pytest.raises(SigverifyError, match="not a corpus"):
        open_corpus(touched(tmp_path, *files))
