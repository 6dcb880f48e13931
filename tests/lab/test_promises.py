import pytest

import sigverify_gui as sigverify
from sigverify_gui.lab.promises import at_the_case_threshold, promises_in_words


def test_the_errors_at_the_case_threshold_are_those_that_cases_make(make_study, lab):
    study = make_study(lab.flawed)
    wrong = {"forged": [], "genuine": []}
    writers = {writer.name: writer for writer in study.corpus.writers}
    for draw in study.trials.draws:
        writer = writers[draw.writer]
        others = [file for file in writer.genuine if file not in draw.references]
        verifier = sigverify.Verifier(draw.references, method="retina-vote", keep_odd_references=True)
        for kind, files in (("forged", writer.forged), ("genuine", others)):
            scored = [result.as_dict() for result in verifier.verify(files) if result.score is not None]
            wrong[kind] += [(row["score"] >= row["threshold"]) == (kind == "forged") for row in scored]
    rows = at_the_case_threshold(study).records()
    assert any(wrong["forged"])
    for row, errors in zip(rows, wrong.values(), strict=True):
        assert (row["Here"], row["Trials"]) == (pytest.approx(sum(errors) / len(errors)), len(errors))
    said = promises_in_words(sigverify.experiment(study, "summary"))
    assert f"skilled forgeries accepted {rows[0]['Here']:.1%}, where {rows[0]['Promised']:.1%}" in said
