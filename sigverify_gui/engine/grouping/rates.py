"""How often the groups were wrong, on writers who played no part in choosing the constants."""

from dataclasses import dataclass

from sigverify_gui.base.messages import Message, message

FEW = 5  # or fewer signatures show too little of each hand's own variation


@dataclass(frozen=True)
class GroupingRates:
    """Each is a share from 0 to 1. `benchmarks/grouping.py` measures them."""

    writers: int
    writer_split: float  # of writers whose genuine signatures made more than one group
    hands_joined: float  # of pairs of imitations by different hands, put in one group
    lone_joined: float  # of single imitations that shared a group with the genuine signatures
    two_joined: float  # of sets of just two imitations, by different hands, that made one group


MEASURED = GroupingRates(writers=46, writer_split=0.07, hands_joined=0.14, lone_joined=0.74, two_joined=0.77)


def cautions(distinct: int) -> tuple[Message, ...]:
    """Return what must be said wherever the groups of so many distinct signatures are shown."""
    always = message("grouping.lead"), message("grouping.rates", **vars(MEASURED))
    return (*always, message("grouping.few", two_joined=MEASURED.two_joined)) if distinct <= FEW else always
