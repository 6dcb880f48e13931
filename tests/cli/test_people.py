import pytest


@pytest.fixture
def people(will):
    return [word for name in will.names for word in ("--person", f"{name}={will.folder / name}")]


def test_each_signature_goes_to_the_person_whose_name_it_bears_and_the_case_replays(sigverify, will, people):
    outcome = sigverify("verify", *people, will.page, will.imitation, will.stranger, "--json", "--save", "w.sigcase")
    *signed, imitation, stranger = outcome.lines
    assert [row["person"] for row in signed] == will.names
    assert [row["decision"] for row in signed] == ["accept"] * 3
    assert imitation["person"] == "B witness"
    assert (stranger["person"], stranger["decision"], stranger["log10_lr"]) == (None, "none", None)
    alone = sigverify("verify", will.folder / "B witness", will.imitation, "--json").lines[0]
    assert (alone["score"], alone["person"]) == (imitation["score"], None)
    assert [row["person"] for row in sigverify("verify", "w.sigcase", "--json").lines[:3]] == will.names
    assert sigverify("replay", "w.sigcase").status == 0


@pytest.mark.parametrize("person", ["Ann", "=folder"])
def test_a_person_needs_a_name_and_references(sigverify, will, person):
    assert "such as Testator=known" in sigverify("verify", "--person", person, will.page).refusal
