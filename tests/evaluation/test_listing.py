import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.listing import read_listing

HEADER = "file,writer,label\n"
PLAIN = f"{HEADER}a/1.png,José,genuine\na/2.png,José,forged\n"


def read(folder, content):
    (folder / "list.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_listing(folder / "list.csv")


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("/", "\\"),
        f"sep=,\nSignatures of 2024,,\n\n{PLAIN},,\n\n{HEADER}",
        '"Label";"Note";"WRITER";"File"\nOriginal;"faint,\ngenuine, I say";José;a/1.png\nFORGERY;5" wide;José;a/2.png',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [("José", True, tmp_path / "a/1.png"), ("José", False, tmp_path / "a/2.png")]


def test_a_file_may_be_given_by_its_whole_path(tmp_path, scans):
    assert read(tmp_path, f"{HEADER}{scans.genuine},7,genuine") == [("7", True, scans.genuine)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no row names the columns"),
        (HEADER, "no rows"),
        (PLAIN.encode("cp1252"), "CSV UTF-8"),
        (PLAIN.encode("utf-16"), "CSV UTF-8"),
        (PLAIN.replace("label", "label,file"), "row 1 names one of the columns"),
        (f"{PLAIN}b.png,,genuine", "row 4 has no writer"),
        (f"{PLAIN},Ann,genuine", "row 4 has no file"),
        (f"{PLAIN}b.png,Ann,1", "row 4 has the label “1”"),
        (f"{PLAIN}b.png,Ann", "row 4 has the label “”"),
        (f"{PLAIN}b\0.png,Ann,genuine", "row 4 has a line break or another control character"),
        (f"{PLAIN}a/1.png,Ann,forged", "rows 2 and 4 both list"),
        (f"{PLAIN}b/../a/1.png,Ann,genuine", "rows 2 and 4 both list"),
        ('file,writer,label,note\n1.png,A,genuine,"faint\n2.png,A,forged,\n', "row 2 opens a quotation mark"),
        ('file;writer;label;note\n1.png;A;genuine;"\n2.png;A;forged;"\n3.png;A;forged;', "row 2 opens a quotation"),
    ],
)
def test_a_list_that_could_be_misread_is_refused_with_its_row(tmp_path, content, cause):
    with pytest.raises(SigverifyError, match=f"^list.csv: .*{cause}"):
        read(tmp_path, content)
