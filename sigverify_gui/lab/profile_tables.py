"""What a profile records of its own validation."""

from sigverify_gui.engine.profile.model import Basis, Profile
from sigverify_gui.lab.section import Table, table

SCORES = {
    "combined": Basis(True),
    "originals": Basis(True, "ink"),
    "shape only": Basis(True, "shape"),
    "retina vote": Basis(False),
}
"""The validations to tabulate. Only profiles of engine 1 have "originals" and "shape only"."""


def profile_tables(profile: Profile) -> list[Table]:
    """Return the equal error rates and the Cllr of each score, for each corpus and number of references."""
    rows = [
        (name, tier.references, {population.name: population for population in validation.populations})
        for name, basis in SCORES.items()
        for tier in profile.tiers
        if (validation := tier.validation(basis))
    ]
    corpora = sorted({name: None for row in rows for name in row[2]}, key=lambda name: name.endswith(", later"))
    note = "On writers that the fitting did not see, with one threshold for each corpus."
    tables = []
    for title, measure, form in (("Equal error rate", "eer", ".1%"), ("Cllr", "cllr", ".2f")):
        columns = {"Score": "", "References": "d"} | dict.fromkeys(corpora, form)
        cells = [
            (name, count, *(getattr(found.get(corpus), measure, None) for corpus in corpora))
            for name, count, found in rows
            if any(getattr(population, measure) is not None for population in found.values())
        ]
        tables.append(table(title, note, columns, cells))
    return tables
