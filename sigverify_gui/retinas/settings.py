"""The parameters of the retina matcher."""

from dataclasses import dataclass
from typing import Literal

from sigverify_gui.base.errors import SigverifyError


@dataclass(frozen=True)
class RetinaSettings:
    """A default with a section number is the value in that section of Panton (2011).

    The thesis had tablet signatures of one pen width and 15 references, so it needed neither `pen_px`
    nor `least_spread`. docs/reference/method.md says why scans need them.
    """

    side_px: int = 512  # the longer side after scaling (3.2)
    pen_px: int = 13  # the constant pen that every signature is redrawn with
    zoning: Literal["flexible", "rigid"] = "flexible"  # (3.3.3, 3.3.2)
    row_shares: tuple[float, ...] = (0, 99)  # Z_h, in percent of the ink on each side (9.6)
    column_shares: tuple[float, ...] = (0, 50, 99)  # Z_v
    radius_px: int = 120  # (3.3.4)
    angles: int = 128  # over half a turn (3.4)
    local_beams: int = 240
    global_beams: int = 512
    states: int = 64  # (4.4)
    stay: float = 0.8  # the chance of staying in a state; the rest is that of advancing (4.5.1)
    passes: int = 4  # of Viterbi re-estimation (4.5.2)
    least_spread: float = 0.15  # the floor of Z_P's deviation, as a share of the references' mean

    def __post_init__(self) -> None:
        # So that equal settings are written, and hashed, alike.
        for name in ("row_shares", "column_shares"):
            object.__setattr__(self, name, tuple(map(float, getattr(self, name))))
        object.__setattr__(self, "least_spread", float(self.least_spread))
        shares = (self.row_shares, self.column_shares)
        rules = {
            "zoning must be flexible or rigid": self.zoning in ("flexible", "rigid"),
            "shares must be rising percentages": all(
                0 < len(z) <= 8 and list(z) == sorted(set(z)) and 0 <= z[0] <= z[-1] <= 100 for z in shares
            ),
            "sizes must lie between 8 and 2048": all(
                8 <= size <= 2048 for size in (self.side_px, self.radius_px, self.local_beams, self.global_beams)
            ),
            "the pen must be 1 to 32 px wide": 1 <= self.pen_px <= 32,
            "there must be 2 to 720 angles": 2 <= self.angles <= 720,
            "there must be from 2 states to one per frame": 2 <= self.states <= 2 * self.angles,
            "the chance of staying must lie between 0 and 1": 0 < self.stay < 1,
            "there must be 0 to 100 passes": 0 <= self.passes <= 100,
            "the least spread must be above 0 and at most 1": 0 < self.least_spread <= 1,
        }
        for rule, holds in rules.items():
            if not holds:
                raise SigverifyError(f"The retina settings are not valid: {rule}.")

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of local retinas. A share of zero is the gravity centre, which counts once."""
        rows, columns = (2 * len(z) - (z[0] == 0) for z in (self.row_shares, self.column_shares))
        return rows, columns

    @property
    def retinas(self) -> int:
        """The number of retinas. The local ones go by rows from the top left, and the global one is last."""
        return self.grid[0] * self.grid[1] + 1
