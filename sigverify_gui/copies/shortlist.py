"""For each of many imprints, the few others that it might be a copy of, without comparing all with all.

Sorting every chord's code by a random choice of its bits brings like codes together. After several such sorts each
chord has met some similar chords, and votes for the signature of the most similar.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sigverify_gui.base.arrays import Indices
from sigverify_gui.base.kernels import kernel
from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.copies.chords import BITS, ones
from sigverify_gui.copies.imprint import Imprint

FEW = 32
CANDIDATES = 4
SORTS = 16
NEIGHBOURS = 4
BLOCK = 4096
FARTHEST_BITS = 24
OWNER_BITS = 24


def shortlist(imprints: Sequence[Imprint], stage: str, progress: Progress) -> list[tuple[int, int]]:
    """Return pairs (i < j): all of them for a few imprints, and about n (`CANDIDATES` + ln n) for many."""
    if len(imprints) <= FEW:
        return list(combinations(range(len(imprints)), 2))
    counts = np.array([len(entry.chords) for entry in imprints])
    codes = np.concatenate([entry.codes.T for entry in imprints])
    owners = np.repeat(np.arange(len(imprints), dtype=np.int32), counts)
    index_bits = max(OWNER_BITS, len(codes).bit_length())

    def meet(seed: int) -> Indices:
        # The legacy generator's stream is the one that numpy promises never to change.
        keys = _keys(codes, np.random.RandomState(seed).permutation(BITS)[: 64 - index_bits])
        keys.sort()
        keys &= np.uint64(2**index_bits - 1)
        return _nearest_codes(codes, owners, keys.view(np.int64))

    nearest = np.full(len(codes), FARTHEST_BITS << OWNER_BITS, np.int32)
    for met in in_parallel(meet, range(SORTS), stage, progress):
        np.minimum(nearest, met, out=nearest)
    # Among hundreds by one steady hand, an overwritten copy votes almost at random. It also stands out as the one
    # least like any other, so the r-th oddest is compared with a further 1/r of the batch.
    oddness = np.bincount(owners, nearest >> OWNER_BITS, len(imprints)) / np.maximum(counts, 1)
    ranks = 1 + np.argsort(np.argsort(-oddness, kind="stable"))
    allowed = np.minimum(CANDIDATES + len(imprints) // ranks, len(imprints) - 1)
    voters = np.repeat(np.arange(len(imprints)), allowed)
    chosen = _most_voted(nearest, counts, allowed)
    return sorted(set(zip(np.minimum(voters, chosen).tolist(), np.maximum(voters, chosen).tolist(), strict=True)))


@kernel
def _keys(codes: Indices, bits: Indices) -> Indices:
    """Return, for each code, the chosen bits followed by its index. Tables move a byte's worth at a time."""
    tables = np.zeros((BITS // 8, 256), np.int64)
    for rank in range(len(bits)):
        for byte in range(256):
            tables[bits[rank] // 8, byte] |= (byte >> bits[rank] % 8 & 1) << 63 - rank
    keys = np.empty(len(codes), np.uint64)
    for at in range(len(codes)):
        key = at
        for part in range(BITS // 8):
            key |= tables[part, np.int64(codes[at, part // 8]) >> part % 8 * 8 & 255]
        keys[at] = key
    return keys


@kernel
def _nearest_codes(codes: Indices, owners: Indices, order: Indices) -> Indices:
    """Return, for each chord, its nearest code among its neighbours in `order`.

    Each result holds the Hamming distance in its high bits, and that neighbour's imprint in its low `OWNER_BITS`.
    """
    nearest = np.full(len(order), FARTHEST_BITS << OWNER_BITS, np.int32)
    for start in range(0, len(order), BLOCK):
        block = order[start : start + BLOCK + NEIGHBOURS]
        count = len(block)
        along, across = np.empty(count, np.uint64), np.empty(count, np.uint64)
        whose, best = np.empty(count, np.int32), np.empty(count, np.int32)
        for at, chord in enumerate(block):
            along[at] = codes[chord, 0]
            across[at] = codes[chord, 1]
            whose[at] = owners[chord]
            best[at] = nearest[chord]
        for at in range(count):
            for later in range(at + 1, min(at + 1 + NEIGHBOURS, count)):
                if whose[at] != whose[later]:
                    apart = ones(along[at] ^ along[later]) + ones(across[at] ^ across[later]) << OWNER_BITS
                    best[at] = min(best[at], apart | whose[later])
                    best[later] = min(best[later], apart | whose[at])
        for at, chord in enumerate(block):
            nearest[chord] = best[at]
    return nearest


@kernel
def _most_voted(nearest: Indices, counts: Indices, allowed: Indices) -> Indices:
    """Return, imprint after imprint, the `allowed` others for which its chords cast most votes."""
    chosen = np.empty(allowed.sum(), np.int64)
    filled = 0
    first = 0
    votes = np.zeros(len(counts))
    taken_by = np.full(len(counts), -1, np.int64)
    for voter in range(len(counts)):
        ballots = nearest[first : first + counts[voter]]
        unvoted = voter
        first = first + counts[voter]
        taken_by[voter] = voter
        for ballot in ballots:
            votes[ballot % 2**OWNER_BITS] += (FARTHEST_BITS - (ballot >> OWNER_BITS)) ** 2
        for _ in range(allowed[voter]):
            best, most = -1, 0.0
            for ballot in ballots:
                if votes[ballot % 2**OWNER_BITS] > most:
                    best = ballot % 2**OWNER_BITS
                    most = votes[ballot % 2**OWNER_BITS]
            while best < 0 or taken_by[best] == voter:
                best = unvoted = (unvoted + 1) % len(counts)
            chosen[filled] = best
            votes[best] = 0
            taken_by[best] = voter
            filled += 1
        for ballot in ballots:
            votes[ballot % 2**OWNER_BITS] = 0
    return chosen
