"""What a profile records of its own validation."""

from sigverify_gui.engine.profile.model import Basis, Profile
from sigverify_gui.lab.section import Table, table

SCORES = {
    "combined": Basis(True),
    "originals": Basis(True, "ink"),
    "shape only": Basis(True, "shape"),
    "retina vote": Basis(False),
}
"""The middle two are in profiles of engine 1."""


def profile_tables(profile: Profile) -> list[Table]:
    """Return the equal error rates and the Cllr of each score, for each corpus and number of references."""
    rows = [
        (name, tier.references, {one.name: one for one in validation.populations})
        for name, basis in SCORES.items()
        for tier in profile.tiers
        if (validation := tier.validation(basis))
    ]
    corpora = sorted({name: None for row in rows for name in row[2]}, key=lambda name: name.endswith(", later"))
    note = "On writers that the fitting did not see, with one threshold for each corpus."
    return [
        table(
            title,
            note,
            {"Score": "", "References": "d"} | dict.fromkeys(corpora, form),
            (
                (name, count, *(getattr(found.get(corpus), measure, None) for corpus in corpora))
                for name, count, found in rows
                if any(getattr(one, measure) is not None for one in found.values())
            ),
        )
        for title, measure, form in (("Equal error rate", "eer", ".1%"), ("Cllr", "cllr", ".2f"))
    ]
