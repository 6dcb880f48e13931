import codecs
import csv
import io

import pytest

from sigverify_gui.base.tables import to_csv


def read_back(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_awkward_text_survives_and_excel_is_told_the_encoding():
    rows = [["Zoë, 署名.png", 'a "b"', "two\nlines"], ["", "a=b", "c"]]
    assert to_csv(rows).startswith(codecs.BOM_UTF8)
    assert read_back(to_csv(rows)) == rows


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1.png", "@A1", " =1", "\t=1"])
def test_a_formula_becomes_text_but_a_negative_number_stays_a_number(text):
    assert read_back(to_csv([[text, -1.5, None]])) == [["'" + text, "-1.5", ""]]
