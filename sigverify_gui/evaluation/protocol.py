"""Which signatures are the references, and which are questioned."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

FULL_SHARE_WRITERS = 22
FEWEST_EARLIER = 3  # usable signatures in the first sitting
TWO_SITTINGS_FROM = 16
"""A writer with this many genuine signatures is taken to have given the later half, in file order, on another day."""


@dataclass(frozen=True)
class Drawn:
    """One draw, as indices into a writer's files."""

    references: list[int]
    questioned: list[int]
    later: bool = False  # the references are from the first sitting, and the questioned signatures from the second


@dataclass(frozen=True)
class Protocol:
    """Per writer, `references` genuine signatures are drawn at random, and all the others are questioned.

    Random draws mix sittings, which flatters a result. So a writer with two sittings gets one more draw, with
    references from the first and questioned signatures from the second. With `earliest`, there is instead a single
    draw, whose references are the first files.
    """

    references: int
    draws: int = 3
    seed: int = 0
    strangers: int = 0  # other writers' signatures that are questioned too, as random forgeries
    earliest: bool = False
    most: int | None = None  # genuine signatures that are questioned in a draw, and as many forgeries
    exhibits: int = 0  # genuine signatures that are also questioned under some condition, and as many forgeries
    sittings: bool = True  # the files are in the order in which they were written

    def shared_among(self, writers: int) -> "Protocol":
        """Return the protocol with fewer draws and exhibits for each writer of a large corpus, if it limits `most`."""
        if self.most is None:
            return self
        draws, exhibits = (
            -(-count * FULL_SHARE_WRITERS // max(writers, FULL_SHARE_WRITERS)) for count in (self.draws, self.exhibits)
        )
        return replace(self, draws=draws, exhibits=exhibits)

    def drawn(self, writer: str, genuine: list[int], usable: list[int]) -> list[Drawn]:
        """Return each draw's genuine signatures. Under one seed, smaller sets of references lie within larger ones."""
        if len(usable) <= self.references:
            return []

        def draw(order: list[int], pool: list[int], later: bool = False) -> Drawn:
            references = sorted(order[: self.references])
            return Drawn(references, [index for index in pool if index not in references], later)

        if self.earliest:
            return [draw(usable, genuine)]
        random = np.random.default_rng([self.seed, zlib.crc32(writer.encode())])
        draws = [draw(random.permutation(usable).tolist(), genuine) for _ in range(self.draws)]
        later = genuine[len(genuine) // 2 :]
        first = [index for index in usable if index < later[0]]
        if self.sittings and len(genuine) >= TWO_SITTINGS_FROM and FEWEST_EARLIER <= len(first) < len(usable):
            draws.append(draw(random.permutation(first).tolist(), later, later=True))
        return draws
