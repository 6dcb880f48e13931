import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.retinas.settings import RetinaSettings


def test_the_number_of_retinas():
    assert (RetinaSettings().grid, RetinaSettings().retinas) == ((3, 5), 16)
    assert RetinaSettings(row_shares=(50,), column_shares=(0,)).grid == (2, 1)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("zoning", ["polar"], "zoning"),
        ("row_shares", [(), (50, 0), (5, 5), (-1,), (101,), (float("nan"),)], "shares"),
        ("local_beams", [1, 4096], "sizes"),
        ("pen_px", [0, 33], "pen"),
        ("angles", [1, 721], "angles"),
        ("states", [1, 257], "states"),
        ("stay", [0, 1, float("nan")], "staying"),
        ("passes", [-1, 101], "passes"),
        ("least_spread", [0, 1.1], "spread"),
    ],
)
def test_an_unusable_setting_is_refused_with_its_rule(name, values, cause):
    for value in values:
        with pytest.raises(SigverifyError, match=cause):
            RetinaSettings(**{name: value})
