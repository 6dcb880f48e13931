from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.dates import PartialDate, possible_dates

TODAY = date(2027, 1, 4)
past_days = st.dates(date(1500, 1, 1), TODAY)


def read(text):
    return [found.iso for found in possible_dates(text, TODAY)]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("14 May 2019", ["2019-05-14"]),
        ("the 3rd day of Sept. 1998", ["1998-09-03"]),
        ("May 14, 2019", ["2019-05-14"]),
        ("14-may-19", ["2019-05-14"]),
        ("14.5.98", ["1998-05-14"]),
        ("5/14/2019", ["2019-05-14"]),
        ("5/5/2019", ["2019-05-05"]),
        ("2019-03-04", ["2019-03-04"]),
        ("20190304", ["2019-03-04"]),
        ("14052019", ["2019-05-14"]),
        ("Monday, 13 May 2019", ["2019-05-13"]),
        ("2011-12", ["2011-12"]),
        ("3/4/2019", ["2019-04-03", "2019-03-04"]),
        ("2/1/2027", ["2027-01-02"]),
        ("05/2019", ["2019-05"]),
        ("February 2020", ["2020-02"]),
        (" 2019 ", ["2019"]),
    ],
)
def test_a_date_is_read_as_people_type_it(text, meant):
    assert read(text) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("31 Febuary 2031", "“febuary” is not a month"),
        ("31 February 2021", "calendar has no"),
        ("29.2.1900", "calendar has no"),
        ("0 May 2019", "calendar has no"),
        ("1 February 2031", "in the future"),
        ("10-12 May", "not a date"),
        ("2011/12", "could be two years"),
        ("14 May", "not a date"),
        ("2018-2019", "not a date"),
        ("2019?", "not a date"),
    ],
)
def test_what_is_no_date_is_refused_with_the_cause(text, cause):
    with pytest.raises(SigverifyError, match=cause):
        read(text)


@given(past_days)
def test_the_librarys_ways_of_writing_a_day_are_read_back(day):
    for form in ("%d %B %Y", "%b %d, %Y", "%Y-%m-%d"):
        assert read(day.strftime(form)) == [day.isoformat()]
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        assert day.isoformat() in read(day.strftime(form))


@given(st.text(max_size=14) | st.text("0123456789/ -may", max_size=12))
def test_any_text_gives_past_dates_or_a_clear_error(text):
    try:
        found = possible_dates(text, TODAY)
    except SigverifyError:
        return
    assert found and all(partial.first <= TODAY for partial in found)


def test_a_partial_date_is_as_near_as_its_nearest_day():
    signed = PartialDate(2019, 5, 14)
    assert PartialDate(2016).is_within(3, signed) and PartialDate(2016, 5, 14).is_within(3, signed)
    assert not PartialDate(2016, 5, 13).is_within(3, signed) and not signed.is_within(3, PartialDate(2022, 6))
    assert PartialDate(2019).years_from(signed) == 0
    assert PartialDate(2017).years_from(signed) == pytest.approx(499 / 365.25)
