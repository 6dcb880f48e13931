import pytest
from PySide6.QtCore import QLocale, QPoint, Qt

from sigverify_gui.engine.verification.verdict import OperatingPoint, guarded
from sigverify_gui.figures.verification import roc
from sigverify_gui.text import wording

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def panel(judged):
    return judged.finding.threshold


@pytest.fixture
def type_limit(panel, qtbot):
    def enter(text):
        panel.limit.selectAll()
        qtbot.keyClicks(panel.limit, text)
        qtbot.keyClick(panel.limit, Qt.Key.Key_Return)
        return panel.workspace.now

    return enter


@pytest.fixture(params=["en_GB", "de_DE"])
def locale(request):
    usual = QLocale()
    QLocale.setDefault(QLocale(request.param))
    yield
    QLocale.setDefault(usual)


def test_every_slider_step_updates_the_votes_and_the_verdict_at_once(judged, panel):
    judged.workspace.select(questioned=(item := judged.workspace.now.state.questioned[1]))
    rates, finding, tallies = judged.workspace.now.rates(item), judged.finding, []
    assert (panel.slider.minimum(), panel.slider.maximum()) == (rates.first, rates.last)
    for step in range(rates.first, rates.last + 1):
        panel.slider.setValue(step)
        ballots = [vote.ballot for vote in finding.votes.seen.votes if vote.member]
        accepting, rejecting = ballots.count("accept"), ballots.count("reject")
        assert judged.workspace.now.threshold(item).step == step
        assert finding.headline.text().startswith("Consistent" if accepting >= rejecting else "Not consistent")
        assert f"{accepting} of the {accepting + rejecting} " in finding.explanation.text()
        assert wording.consequences(judged.workspace.now.threshold(item)) in panel.consequences.text().lower()
        tallies.append(accepting)
    assert tallies == sorted(tallies, reverse=True)
    assert tallies[0] > tallies[-1]
    assert not judged.workspace.jobs.running()


def test_a_slider_that_comes_to_rest_is_one_action(panel, qtbot):
    case, start = panel.workspace.case, panel.slider.value()
    for step in (1, 2, 3):
        panel.slider.setValue(start + step)
    qtbot.waitUntil(lambda: case.undoable.name == "move the threshold")
    assert panel.preset.currentIndex() == -1
    case.undo()
    assert (panel.slider.value(), panel.preset.currentText()) == (start, "Equal error rates")


def test_dragging_on_the_curve_moves_the_threshold_and_stops_where_support_ends(panel, spot, qtbot):
    rates, surface = panel.workspace.now.rates(), panel.curve.plot.viewport()
    points, start = roc.points(rates.curve), panel.slider.value()
    qtbot.mousePress(surface, LEFT, pos=spot(panel.curve, *points[start - 15]))
    assert panel.slider.value() == pytest.approx(start - 15, abs=2)
    qtbot.mouseMove(surface, spot(panel.curve, *points[start + 15]))
    assert panel.slider.value() == pytest.approx(start + 15, abs=2)
    qtbot.mouseMove(surface, spot(panel.curve, 0, 0))
    qtbot.mouseRelease(surface, LEFT, pos=spot(panel.curve, 0, 0))
    qtbot.mouseMove(surface, spot(panel.curve, *points[start]))
    assert panel.workspace.now.threshold().step == panel.slider.value() == rates.last


def test_the_presets_keep_their_promise(panel, qtbot, type_limit):
    assert not panel.limit.isEnabled()
    rates = panel.workspace.now.rates()
    for limited, interval, looser in (
        ("forgeries_accepted", rates.forgeries_interval, -1),
        ("genuine_rejected", rates.genuine_interval, 1),
    ):
        qtbot.keyClick(panel.preset, Qt.Key.Key_Down)
        threshold = type_limit("3").threshold()
        promised = guarded(getattr(rates.curve, limited), interval, rates.margin)
        assert getattr(threshold, limited).expected <= 0.03 < promised[threshold.step + looser]
        assert panel.slider.value() == threshold.step
    qtbot.keyClick(panel.preset, Qt.Key.Key_Home)
    assert panel.workspace.now.state.operating_point == OperatingPoint()


def test_a_limit_that_cannot_be_supported_says_so(panel, qtbot, type_limit):
    qtbot.keyClick(panel.preset, Qt.Key.Key_Down)
    assert not type_limit("0.1").threshold().met
    assert "too few errors" in panel.consequences.text()


def test_a_comma_and_a_point_are_both_decimal_marks(locale, panel, qtbot, type_limit):
    qtbot.keyClick(panel.preset, Qt.Key.Key_Down)
    for text in ("1,5", "1.5"):
        assert type_limit("9").state.operating_point.value == 0.09
        assert type_limit(text).state.operating_point == OperatingPoint("forgeries-accepted", 0.015)
        assert panel.limit.value() == 1.5


def test_the_slider_stays_under_the_pointer_while_a_longer_sentence_comes_below_it(panel, qtbot):
    qtbot.wait(20)
    top, label = panel.slider.mapTo(panel.window(), QPoint()).y(), panel.consequences
    panel.slider.setSliderDown(True)
    panel.slider.setValue(panel.slider.maximum())
    qtbot.wait(20)
    assert "cannot rule out" in label.text()
    assert panel.slider.mapTo(panel.window(), QPoint()).y() == top
    panel.slider.setSliderDown(False)
    qtbot.waitUntil(lambda: label.height() >= label.heightForWidth(label.width()))
