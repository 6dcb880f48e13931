"""A warning that belongs to a finding, and so reaches the report."""

from dataclasses import dataclass

from sigverify_gui.base.messages import Argument, Message


@dataclass(frozen=True)
class Caveat:
    """A warning on a finding: its code, its message, and whether it withholds the verdict."""

    code: str  # as the docs list it
    content: Message
    withholds: bool = False  # no verdict and no ratio are given while it stands

    @property
    def message(self) -> str:
        return str(self.content)

    @property
    def observed(self) -> str:
        """The message without its advice."""
        return self.content.observed

    @property
    def of_references(self) -> bool:
        """Whether it is about the references, and so is the same for every questioned signature."""
        return self.code.startswith("reference-")


def warning(code: str, variant: str = "", /, *, withholds: bool = False, **arguments: Argument) -> Caveat:
    """Return a caveat whose words are under its code in the catalogue, or under the code and a variant of it."""
    return Caveat(code, Message(f"warning.{code}-{variant}" if variant else f"warning.{code}", arguments), withholds)
