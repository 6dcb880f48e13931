"""What the report says of an item's cleaning."""

from dataclasses import replace

from sigverify_gui.case.actions.items import SetRegion
from sigverify_gui.imaging.region import Step


def test_corrections_are_stated_even_where_they_left_nothing(make_case, scans, rendered):
    case = make_case(scans.references[:3], method="retina-vote")
    steps = Step("obscure", ((300, 0), (400, 0), (400, 400), (300, 400))), Step("erase", ((0, 0),), 2000)
    for item, step in zip(case.now.state.questioned, steps, strict=True):
        case.do(SetRegion(item, replace(item.region, steps=(step,))))
    text = rendered(case.compute()).text
    assert "Corrected by hand: 1 part marked as obscured." in text
    assert "% of the line is hidden." in text
    assert "Corrected by hand: 1 stroke of the eraser." in text
    assert "mended" not in text.lower()
