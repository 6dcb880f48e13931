"""A warning that belongs to a finding, and so reaches the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caveat:
    code: str
    message: str
    withholds: bool = False  # no verdict and no ratio are given while it stands

    @property
    def of_references(self) -> bool:
        """Whether it is about the references, and so is the same for every questioned signature."""
        return self.code.startswith("reference-")
