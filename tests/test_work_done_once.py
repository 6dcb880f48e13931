"""From file to report through the API, nothing is decoded, enrolled or measured twice."""

from collections import Counter

import pytest

from sigverify_gui import Verifier
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.imaging.files.page import read_page


@pytest.mark.parametrize("kind", ["crop", "page"])
def test_a_signature_and_each_reference_are_decoded_once_and_it_is_measured_once(
    kind, scans, documents, calls_to, tmp_path
):
    questioned = scans.genuine if kind == "crop" else documents.will.path
    decoded, worked = calls_to(read_page), calls_to(enrol, measure)
    with Verifier(documents.others) as verifier:
        (result,) = verifier.verify(questioned)
        verifier.write_report(tmp_path / "report.pdf")
    assert result.decision == "accept"
    assert Counter(call.first.name for call in decoded) == {path.name: 1 for path in (*documents.others, questioned)}
    assert [call.name for call in worked] == ["enrol", "measure"]
