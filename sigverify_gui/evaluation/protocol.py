"""Which signatures are the references, and which are questioned."""

import zlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Protocol:
    """Per writer, `references` genuine signatures are drawn at random; all the others are questioned."""

    references: int
    draws: int = 3
    seed: int = 0
    strangers: int = 0  # other writers' signatures that are questioned too, as random forgeries

    def drawn(self, writer: str, usable: list[int]) -> list[list[int]]:
        """Return each draw's references. Under one seed, the smaller sets are subsets of the larger."""
        if len(usable) <= self.references:
            return []
        random = np.random.default_rng([self.seed, zlib.crc32(writer.encode())])
        return [sorted(random.permutation(usable)[: self.references].tolist()) for _ in range(self.draws)]
